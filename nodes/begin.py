"""begin: turn the conversation into a task."""

from collections.abc import Mapping
from typing import Any, cast

from langchain_core.messages import AnyMessage

from ..errors import SetupError
from ..journal.events import Started
from ..runtime.parts import Parts
from ..runtime.run import Run
from ..runtime.visit import close_paused
from ..state import State

_TURNS_KEPT = 20


def task_of(state: State, parts: Parts, run_id: str) -> Started:
    messages = [message for message in state.get("messages", []) if message.text.strip()]
    asked = max((index for index, message in enumerate(messages) if message.type == "human"), default=None)
    if asked is None or any(m.type == "human" and not m.text.strip() for m in state.get("messages", [])[-1:]):
        raise SetupError('No goal was given: pass one as {"messages": "Find the return policy"}.')
    data = cast(object, state.get("data") or {})
    if not isinstance(data, Mapping):
        raise SetupError(f"`data` must map names to values, but is a {type(data).__name__}.")
    redact = parts.vault.redact
    earlier = [*messages[:asked], *messages[asked + 1 :]][-_TURNS_KEPT:]
    return Started(
        run_id=run_id,
        goal=redact(messages[asked].text.strip()),
        mode=parts.mode,
        model=parts.reasoner.name,
        settings=parts.settings.model_dump(mode="json", exclude={"extra_body"}),  # which may hold a key
        data={str(key): redact(str(value)) for key, value in cast(Mapping[Any, Any], data).items()},
        secrets=parts.vault.offered,
        conversation=[(message.type, redact(_with_address(message))) for message in earlier],
    )


def begin(state: State, run: Run) -> State:
    """A thread's state still holds its last run, which is cleared here."""
    if earlier := state.get("run_id"):
        close_paused(earlier)  # a new message takes the place of an answer
    cleared: State = {"run_id": run.task.run_id, "belief": "", "ending": None, "move": None, "request": None}
    if state.get("result"):
        cleared["result"] = None
    return cleared


def _with_address(message: AnyMessage) -> str:
    url = message.response_metadata.get("url")
    return f"{message.text} (at {url})" if url else message.text
