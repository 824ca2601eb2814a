"""The host app's LangChain tools as actions."""

import json
import re
from typing import Any, cast
from uuid import uuid4

from langchain_core.messages import AIMessage
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_function
from langgraph.errors import GraphBubbleUp
from langgraph.prebuilt import ToolNode
from pydantic import ValidationError

from ..actions import Action
from ..state import ActionResult, Command, Risk, State
from .caller import current_runtime, has_async_caller, resolved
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


def call(tool: BaseTool, command: Command, state: State, vault: Vault) -> ActionResult:
    """Through LangGraph's own node for tools, which gives the tool its `ToolRuntime`, state or store."""
    request = AIMessage("", tool_calls=[{"name": tool.name, "args": command.args, "id": f"call_{uuid4().hex}"}])
    node, given = (
        ToolNode([tool], handle_tool_errors=False),
        {**state, "messages": [*state.get("messages", []), request]},
    )
    try:
        if _is_to_be_awaited(tool):
            reply = resolved(node.ainvoke(given, runtime=current_runtime()))
        else:
            reply = node.invoke(given, runtime=current_runtime())
    except GraphBubbleUp:
        raise
    except Exception as error:  # the app's code may raise anything
        cause = error.__cause__ if isinstance(error.__cause__, ValidationError) else error
        return ActionResult.failure(vault.redact(f"{tool.name} failed: {cause}")[:_MAX_OUTPUT])
    return ActionResult(
        summary=f"{tool.name} returned", output=vault.redact(_text_of(reply))[:_MAX_OUTPUT] or "(nothing)"
    )


def _is_to_be_awaited(tool: BaseTool) -> bool:
    return getattr(tool, "func", True) is None or (has_async_caller() and getattr(tool, "coroutine", True) is not None)


def _text_of(reply: Any) -> str:
    """A tool that returns a LangGraph `Command` is heard through its messages, and changes no state."""
    updates: list[Any] = [getattr(each, "update", each) for each in reply] if isinstance(reply, list) else [reply]  # pyright: ignore
    messages = [message for update in updates if isinstance(update, dict) for message in update.get("messages", [])]  # pyright: ignore
    contents: list[Any] = [getattr(message, "content", message) for message in messages]  # pyright: ignore
    return "\n".join(each if isinstance(each, str) else json.dumps(each, ensure_ascii=False) for each in contents)
