"""What a caller hands to the graph, with placeholders in place of secrets."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, cast, get_args

from langchain_core.messages import convert_to_messages
from langgraph.types import Command
from pydantic import BaseModel

from ..state import Decision
from ..tools.secrets import Vault

_KINDS = (*get_args(Decision.model_fields["type"].annotation), "respond")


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
    if "decision" in clean:
        clean["decision"] = _reply(clean["decision"], vault)
    return clean


def _reply(value: Any, vault: Vault) -> Any:
    if isinstance(value, Decision):
        return Decision.model_validate(_reply(value.model_dump(), vault))
    if isinstance(value, Mapping):
        items = cast(Mapping[str, Any], value).items()
        return {key: each if _is_ours(key, each) else _reply(each, vault) for key, each in items}
    if isinstance(value, list | tuple):
        return [_reply(each, vault) for each in cast(list[Any], value)]
    if isinstance(value, BaseModel):
        return value if (clean := _reply(value.model_dump(), vault)) == value.model_dump() else clean
    if isinstance(value, str | int | float) and (text := vault.redact(str(value))) != str(value):
        return value if isinstance(value, bool) else text
    return cast(Any, value)


def _is_ours(key: str, value: object) -> bool:
    """A kind of decision or a request's id, which a short secret must not garble."""
    return key == "request" or (key == "type" and value in _KINDS)
