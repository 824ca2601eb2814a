"""The seam between the graph and a world. A session must observe, act and tell risk; the rest is optional."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Any, Literal, Protocol, runtime_checkable

from pydantic import JsonValue

from ..actions import Action
from ..state import ActionResult, Command, Observation, Preview, Risk
from .secrets import Secret


class Session(Protocol):
    @property
    def page_loads(self) -> int:
        """Documents fetched so far, previews included."""
        ...

    async def observe(self) -> Observation:
        """Raises SessionLost when there is nothing left to observe."""
        ...

    async def act(self, name: str, /, **args: Any) -> ActionResult:
        """A failed action never raises."""
        ...

    async def risk(self, command: Command) -> Risk:
        """What the command would act on now. Changes nothing."""
        ...


class Environment(Protocol):
    @property
    def description(self) -> str:
        """Tells a model, in a few sentences, how to read this world."""
        ...

    @property
    def actions(self) -> Sequence[Action]: ...

    def session(self) -> AbstractAsyncContextManager[Session]:
        """Raises SetupError when the world cannot be opened."""
        ...


@runtime_checkable
class Shared(Protocol):
    """An environment that serves many callers."""

    @property
    def keep(self) -> Literal["run", "thread"]: ...

    @property
    def idle_timeout(self) -> float | None: ...

    @property
    def max_open(self) -> int | None: ...

    def for_caller(
        self,
        *,
        start_url: str | None = None,
        secrets: Mapping[str, str | Secret] | None = None,
        storage_state: Any = None,
        allowed_domains: Sequence[str] | None = None,
    ) -> Environment: ...


@runtime_checkable
class Previewing(Protocol):
    async def preview(self, url: str) -> Preview | None:
        """None when fetching is not allowed, or would say nothing about what the browser will show."""
        ...


@runtime_checkable
class Visual(Protocol):
    async def screenshot(self, *, refs: bool = False, small: bool = False) -> bytes:
        """The view as PNG, or as a quick JPEG when small. Secrets are masked."""
        ...

    async def scan(self) -> list[bytes]:
        """The whole page from the top, as PNGs. The scroll position is restored."""
        ...


@runtime_checkable
class Restorable(Protocol):
    async def save(self) -> dict[str, JsonValue]:
        """The login, for a session in another process. Its `url` and `tab` say where it was."""
        ...

    async def restore(self, saved: dict[str, JsonValue]) -> bool:
        """True when the very same page was still open; False when it was loaded afresh."""
        ...


@runtime_checkable
class Gated(Protocol):
    async def objection(self, command: Command) -> str | None:
        """The world's own check of a command, used when the `gate` setting is `paper`."""
        ...
