"""What is about to leave the browser, and what set it off."""

import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from ....state import Risk
from ..risk.rules import Facts
from ..seeing.snapshot import Snapshot
from ..tabs.tab import Tab


@dataclass
class Cause:
    """An action, and the page as it was before it. Its arguments hold placeholders, not secrets."""

    name: str
    args: Mapping[str, Any]
    tab: Tab
    documents: int  # the tab's, by then
    url: str  # likewise, as it is
    before: Snapshot | None
    facts: Facts | None = None  # of its target
    risk: Risk = field(default_factory=Risk)  # with a reason if the control's words say that it commits
    is_suspect: bool = False  # the model called it risky
    id: str = field(default_factory=lambda: secrets.token_hex(4))
    began: float = field(default_factory=time.monotonic)
    ended: float | None = None


@dataclass(frozen=True)
class Outgoing:
    """As it is on the wire, with its secrets and tokens."""

    method: str  # SOCKET for a WebSocket message
    url: str
    resource: str  # the protocol's type, such as Document, XHR or Ping; or Socket
    headers: Mapping[str, str] = field(default_factory=dict[str, str])  # in lower case
    body: bytes = b""
    tab: Tab | None = None  # None for some workers
    frame: str = ""
    is_redirected: bool = False
    is_routine: bool = False  # a message that a clock sent, or that answers the server's own


@dataclass(frozen=True)
class Verdict:
    kind: Literal["harmless", "basket", "write"]
    reason: str = ""


@dataclass(frozen=True)
class Answer:
    status: int | None = None  # a socket's message has none
    is_refusal: bool = False
    headers: tuple[tuple[str, str], ...] = ()
    text: str | None = None  # where it is short enough to be given again


class Parcel(Protocol):
    """One request or message that waits for a decision."""

    @property
    def outgoing(self) -> Outgoing: ...

    async def send(self) -> bool:
        """False if the page has given it up, so that nothing left."""
        ...

    async def answer(self) -> Answer | None:
        """Once it is sent. None if no answer will come."""
        ...

    async def drop(self) -> None: ...

    async def pretend(self, answer: Answer) -> None:
        """The page gets this answer, and the server nothing."""
        ...
