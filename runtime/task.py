"""The task, read from the conversation each time that it is needed, so that an edit is heard."""

from collections.abc import Mapping
from typing import Any, NamedTuple, cast

from langchain_core.messages import AnyMessage

from ..errors import SetupError
from ..state import State
from ..tools.secrets import Vault

_TURNS_KEPT = 20


class Task(NamedTuple):
    goal: str
    data: dict[str, str]
    conversation: list[tuple[str, str]]
    message_id: str | None  # of the goal


def task_of(state: State, vault: Vault) -> Task:
    messages = [message for message in state.get("messages", []) if message.text.strip()]
    asked = max((index for index, message in enumerate(messages) if message.type == "human"), default=None)
    if asked is None or any(m.type == "human" and not m.text.strip() for m in state.get("messages", [])[-1:]):
        raise SetupError('No goal was given: pass one as {"messages": "Find the return policy"}.')
    data = cast(object, state.get("data") or {})
    if not isinstance(data, Mapping):
        raise SetupError(f"`data` must map names to values, but is a {type(data).__name__}.")
    earlier = [*messages[:asked], *messages[asked + 1 :]][-_TURNS_KEPT:]
    return Task(
        goal=vault.redact(messages[asked].text.strip()),
        data={str(key): vault.redact(str(value)) for key, value in cast(Mapping[Any, Any], data).items()},
        conversation=[(message.type, vault.redact(_with_address(message))) for message in earlier],
        message_id=messages[asked].id,
    )


def _with_address(message: AnyMessage) -> str:
    url = message.response_metadata.get("url")
    return f"{message.text} (at {url})" if url else message.text
