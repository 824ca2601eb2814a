"""What a session offers for reading a list whole. It reads and scrolls; whoever asks presses the pager."""

from typing import Any, Literal, NotRequired, Protocol, TypedDict, runtime_checkable

from ..tables.drawn import Drawn

Opening = Literal["new", "same", "empty", "gone"]


class ListError(Exception):
    """Why the list cannot be read now."""


class Found(TypedDict):
    name: str
    rows: int  # that are drawn
    weight: float
    ref: int | None  # a control in it
    shape: NotRequired[dict[str, Any]]  # which finds it again on another page
    others: NotRequired[list["Found"]]


class Turner(TypedDict):
    name: str
    ref: NotRequired[int]
    url: NotRequired[str]  # where the document names its next page, and has no control for it


class Total(TypedDict):
    count: int
    text: str
    isSure: bool  # that it counts this list's rows


class Pager(TypedDict):
    isLater: bool  # than the first page
    isEarlier: bool  # than the last one
    first: Turner | None
    previous: Turner | None
    next: Turner | None
    more: Turner | None
    totals: list[Total]  # the most telling first
    start: int | None  # the number of its first row, where it says so
    mark: str  # where it says that it stands
    passedOver: str  # a link that says "next" or "more", and seems to lead elsewhere
    isCut: bool  # the page is too large for all its controls to be known


class Lists(Protocol):
    """Each method raises ListError, also while a write is held."""

    trouble: str  # the last request of the page that failed

    def abridge(self, is_on: bool) -> None:
        """While it is on, the session may see the page without the rows that were read, which is quicker."""
        ...

    async def find(self, ref: int | None) -> Found:
        """The page's main list, or the one around `ref`. The other methods are about that one."""
        ...

    async def open(self, after: Literal["next", "more"] | None) -> Opening:
        """A new list is scrolled to its top. One to which rows were added is the same."""
        ...

    async def read(self) -> Drawn: ...

    async def scroll(self) -> str:
        """Which way it went: "across", "down", "bottom", or nothing if it was at its end."""
        ...

    async def rewind(self) -> None: ...

    async def settle(self) -> None:
        """Until the page has done what the last scroll set off."""
        ...

    async def pager(self, expected: int) -> Pager:
        """`expected` is the page's number by counting."""
        ...


@runtime_checkable
class Listing(Protocol):
    @property
    def lists(self) -> Lists: ...
