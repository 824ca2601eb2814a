"""What a caller hands to the graph, with placeholders in place of secrets."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, cast

from langchain_core.messages import convert_to_messages
from langgraph.types import Command

from ..state import Decision
from ..tools.secrets import Vault


def without_secrets(given: Any, vault: Vault) -> Any:
    """A task, an edit of the state or a `Command`."""
    if not vault.names:
        return given
    if isinstance(given, Command):
        command = cast(Command[Any], given)
        return replace(command, update=without_secrets(command.update, vault), resume=_reply(command.resume, vault))
    if not isinstance(given, dict):
        return given
    clean = dict(cast(dict[str, Any], given))
    if isinstance(messages := clean.get("messages"), str | dict | tuple | list) or hasattr(messages, "content"):
        clean["messages"] = [
            message.model_copy(update={"content": text})
            if (text := vault.redact(message.text)) != message.text
            else message
            for message in convert_to_messages(cast(list[Any], messages if isinstance(messages, list) else [messages]))
        ]
    if isinstance(data := clean.get("data"), dict):
        clean["data"] = {key: vault.redact(str(value)) for key, value in cast(dict[str, Any], data).items()}
    if isinstance(belief := clean.get("belief"), str):
        clean["belief"] = vault.redact(belief)
    return clean


def _reply(value: Any, vault: Vault) -> Any:
    if isinstance(value, Decision):
        value = value.model_dump()
    if isinstance(value, Mapping):
        items = cast(Mapping[str, Any], value).items()
        return {key: each if key == "type" else _reply(each, vault) for key, each in items}
    if isinstance(value, list):
        return [_reply(each, vault) for each in cast(list[Any], value)]
    return vault.redact(value) if isinstance(value, str) else value
