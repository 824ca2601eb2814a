"""One attempt at one item, and what the pool asks of the workers that make it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from ...errors import SiraError


@dataclass(frozen=True)
class Outcome:
    value: Any = None
    error: str | None = None
    lost: bool = False  # the worker died

    @classmethod
    def of_error(cls, error: BaseException) -> "Outcome":
        kind = "" if isinstance(error, SiraError) else f"{type(error).__name__}: "
        return cls(error=" ".join(f"{kind}{error}".split()))


def attempt(function: Callable[[Any], Any], item: Any) -> Outcome:
    try:
        return Outcome(function(item))
    except Exception as error:
        return Outcome.of_error(error)


class Workers(Protocol):
    def has_room(self) -> bool: ...

    def start(self, index: int, function: Callable[[Any], Any], item: Any) -> None: ...

    def next_outcome(self) -> tuple[int, Outcome]:
        """Waits for any item that was started."""
        ...

    def close(self) -> None: ...
