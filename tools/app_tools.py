"""The host app's LangChain tools as actions."""

import json
import re
from typing import Any, cast

from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_function
from langgraph.errors import GraphBubbleUp

from ..actions import Action
from ..state import ActionResult, Command, Risk
from .loop import wait
from .secrets import Vault

_READING = {"get", "list", "search", "read", "find", "lookup", "look", "calculate", "compute", "convert", "count"}
_MAX_OUTPUT = 8000


def action_of(tool: BaseTool) -> Action:
    schema = convert_to_openai_function(tool)["parameters"]
    names, required = cast(dict[str, Any], schema.get("properties", {})), schema.get("required", [])
    kinds = ", ".join(f"{name}: {kind.get('enum') or kind.get('type', 'any')}" for name, kind in names.items())
    return Action(
        tool.name,
        tuple(name for name in names if name in required),
        tuple(name for name in names if name not in required),
        " ".join([*tool.description.split(), f"({kinds})"]),
    )


def risk_of(tool: BaseTool, command: Command) -> Risk:
    """A tool is taken to change something, unless its metadata or its name says that it only reads."""
    metadata = tool.metadata or {}
    name = re.findall(r"[a-z]+", tool.name.lower())
    named_as_reading = bool(name) and name[0] in _READING and not {"and", "or"} & set(name)
    read_only = metadata.get("read_only", metadata.get("readOnlyHint", named_as_reading))
    return Risk(
        reason=None if read_only else "the tool may change something",
        target=f"tool {tool.name}",
        form={key: value if isinstance(value, str) else json.dumps(value) for key, value in command.args.items()},
    )


def call(tool: BaseTool, command: Command, vault: Vault) -> ActionResult:
    is_async_only = getattr(tool, "func", True) is None
    try:
        output = wait(tool.ainvoke(command.args)) if is_async_only else tool.invoke(command.args)
    except GraphBubbleUp:
        raise
    except Exception as error:  # the app's code may raise anything
        return ActionResult.failure(vault.redact(f"{tool.name} failed: {error}")[:_MAX_OUTPUT])
    text = output if isinstance(output, str) else json.dumps(output, ensure_ascii=False, default=str)
    return ActionResult(summary=f"{tool.name} returned", output=vault.redact(text)[:_MAX_OUTPUT] or "(nothing)")
