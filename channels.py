"""How the state is kept. Checkpoints and a server's edits hold plain data, so each channel checks what it is given."""

import sys
from collections.abc import Callable, Sequence
from functools import cache
from typing import Annotated, Any

from langchain_core.messages import AnyMessage
from langgraph.channels import DeltaChannel, LastValue, UntrackedValue
from langgraph.graph import add_messages
from pydantic import TypeAdapter, ValidationError

from .errors import SetupError

Messages = Annotated[list[AnyMessage], add_messages]
Untracked = Annotated[Any, UntrackedValue]


class Checked(LastValue[Any]):
    def update(self, values: Sequence[Any]) -> bool:
        return super().update([_typed(self.typ, self.key, value) for value in values])

    def get(self) -> Any:
        self.value = _typed(self.typ, self.key, super().get())
        return self.value


@cache
def appended(kind: Any) -> DeltaChannel[Any]:
    """A list to which each update adds. None empties it."""
    return _delta(kind, _append)


@cache
def replaced(kind: Any) -> DeltaChannel[Any]:
    return _delta(kind, lambda _, writes: writes[-1])


def _delta(kind: Any, reducer: Callable[[Any, Sequence[Any]], Any]) -> DeltaChannel[Any]:
    """Stored once per change, not once per checkpoint. With no snapshots, a run's checkpoints grow linearly."""

    class CheckedDelta(
        DeltaChannel[Any]
    ):  # a class per kind, since LangGraph's copies keep only `list` of `list[Step]`
        def update(self, values: Sequence[Any]) -> bool:
            changed = super().update(values)
            if changed:
                self.get()  # a bad edit is refused before it is saved
            return changed

        def get(self) -> Any:
            self.value = _typed(kind, self.key, super().get())
            return self.value

    return CheckedDelta(reducer, snapshot_frequency=sys.maxsize)


def _append(items: list[Any], writes: Sequence[list[Any] | None]) -> list[Any]:
    items = list(items)
    for write in writes:
        if write is None:
            items.clear()
        else:
            items += write
    return items


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _typed(kind: Any, key: str, value: object) -> Any:
    try:
        return _adapter(kind).validate_python(value)
    except ValidationError as error:
        problem = error.errors()[0]
        raise SetupError(f"Bad state at {'.'.join(map(str, [key, *problem['loc']]))}: {problem['msg']}.") from None
