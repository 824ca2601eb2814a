"""The seam between the graph and a world. A session must observe, act and tell risk; the rest is optional."""

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol, TypeVar, runtime_checkable

from pydantic import JsonValue

from ..actions import Action
from ..state import ActionResult, Command, Observation, Preview, Risk, Write
from .secrets import Secret

T = TypeVar("T")

# Set while the agent opens a session, so that its first page can write nothing either.
opened_for_the_agent = ContextVar("opened_for_the_agent", default=False)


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


class Abstention(Exception):
    """Why a trial in a spare tab tells nothing."""


class Entrance(NamedTuple):
    """The addresses by which a spare tab can try a command."""

    link: str | None  # where it plainly leads
    page: str | None  # the real page's, if that may be loaded again


class Spare(Session, Protocol):
    """Nothing but reads leave it. What it may not do raises Abstention."""

    async def open(self, url: str, referrer: str = "") -> ActionResult: ...

    def photograph(self, path: Path) -> None:
        """The JPEG is written after the trial, while the run goes on."""
        ...


class Spares(Protocol):
    async def entrance(self, command: Command) -> Entrance | None:
        """None if the command is not to be tried."""
        ...

    async def run(self, trials: Sequence[Callable[[Spare], Awaitable[T]]], page_loads: int) -> list[T | None]:
        """Each in a new tab, side by side, with so many loads in all. None for one that abstains."""
        ...


@runtime_checkable
class Rehearsing(Protocol):
    @property
    def spares(self) -> Spares: ...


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


class Writes(Protocol):
    """While a write is held its action is suspended, and `act` returns early."""

    async def hold(self, *, harmless: Collection[str], strictly: bool) -> None:
        """From now on. `harmless` kinds pass; `strictly` holds even changes to a basket."""
        ...

    def suspect(self, command: Command) -> None:
        """Whatever this command sets off next is held."""
        ...

    async def can_tell(self, command: Command) -> bool:
        """False where what the command changes may not show in a request."""
        ...

    async def will_send(self, command: Command) -> bool:
        """Whether it is a link's or a form's, so that a request is sure to show all that it does."""
        ...

    @property
    def fates(self) -> Mapping[str, Write]:
        """Those that were held or sent, by id."""
        ...

    async def held(self) -> Write | None:
        """The next one to decide on."""
        ...

    async def wait_for_saves(self) -> None:
        """Until what the page is about to save is held."""
        ...

    async def send(self, write: Write) -> ActionResult | None:
        """The action goes on, to its end or its next write. None if the page has given the request up."""
        ...

    async def skip(self, write: Write, like: Write | None = None) -> ActionResult:
        """The request fails, or gets the answer that `like` got, and the action goes on."""
        ...

    async def take_back(self, *, afresh: bool = False) -> bool:
        """Ends the action, and sends nothing. True if the page was loaded afresh."""
        ...

    async def redo(self, command: Command, sent: Sequence[Write], *, only_prepares: bool) -> ActionResult:
        """Acts again. What was sent before gets the answer of then; if it `only_prepares`, nothing leaves at all."""
        ...

    async def before_pause(self) -> bool:
        """Whether a write may stay held while a person is asked."""
        ...

    def leave_to_a_person(self) -> None:
        """Nothing more is held until the next action."""
        ...


@runtime_checkable
class Holding(Protocol):
    @property
    def writes(self) -> Writes: ...


class Embedded(NamedTuple):
    address: str
    says_pdf: bool


class Files(Protocol):
    def listed(self, name: str) -> Path | None:
        """The user's file of that name. It blocks."""
        ...

    def listing(self) -> Sequence[str]:
        """The names of the user's files. It blocks."""
        ...

    async def embedded(self) -> Sequence[Embedded]: ...

    async def fetch(self, address: str) -> str:
        """Adds the PDF there to the downloads, and gives its path. Raises FileError."""
        ...


@runtime_checkable
class HasFiles(Protocol):
    @property
    def files(self) -> Files: ...


@runtime_checkable
class Gated(Protocol):
    async def objection(self, command: Command) -> str | None:
        """The world's own check of a command, used when the `gate` setting is `paper`."""
        ...
