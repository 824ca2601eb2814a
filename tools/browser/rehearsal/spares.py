"""The session's spare tabs: which actions they may try, and the trials of one step."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from ....errors import SessionLost
from ....links import looks_read_only
from ....state import Command
from ...environment import Abstention, Entrance
from ..errors import DialogOpen, ProtocolError, Refusal
from ..options import Options
from ..tabs.connection import Connection, Message
from ..tabs.tab import Tab
from ..tabs.tracker import Tabs
from ..traffic.gate import Gate
from ..writes.driver import Driver
from ..writes.outgoing import Cause
from .limits import address_of, is_plain_link, objection
from .login import SharedLogin
from .spare import Spare

T = TypeVar("T")

_LONGEST_SECONDS = 30.0  # for all the trials of a step
_AT_ONCE = 4


class Spares:
    def __init__(
        self,
        connection: Connection,
        options: Options,
        gate: Gate,
        tabs: Tabs,
        writes: Driver,
        assess: Callable[[Command], Awaitable[Cause]],
    ) -> None:
        self._connection, self._options, self._tabs = connection, options, tabs
        self._writes, self._assess = writes, assess
        self._login = SharedLogin(connection, tabs)
        self._all: list[Spare] = []
        self._idle: list[Spare] = []
        self._closing: set[asyncio.Task[None]] = set()
        self._loads_left = 0
        self._routed: tuple[str, int] | None = None  # the document whose script has changed the address
        gate.diverters.append(self._divert)
        tabs.on("Page.navigatedWithinDocument", self._note_route)

    @property
    def page_loads(self) -> int:
        return sum(spare.page_loads for spare in self._all)

    async def entrance(self, command: Command) -> Entrance | None:
        tab, writes = await self._tabs.current(), self._writes
        if not self._options.rehearse or not writes.is_driven or writes.holder.waiting or tab.dialog:
            return None
        cause = await self._assess(command)
        with suppress(ProtocolError, Refusal, DialogOpen):
            if not await writes.can_tell(command) or await objection(cause):
                return None
            url, has_routes = address_of(cause), self._routed == (tab.id, tab.documents)
            is_another = url is not None and url.partition("#")[0] != tab.url.partition("#")[0]
            is_plain = command.name == "navigate" or (is_another and not has_routes and await is_plain_link(cause))
            link = url if is_plain and url and self._may_open(url) else None
            page = tab.url if tab.method == "GET" and self._may_open(tab.url) else None
            return Entrance(link, page) if link or page else None
        return None

    async def run(self, trials: Sequence[Callable[[Spare], Awaitable[T]]], page_loads: int) -> list[T | None]:
        await self._login.note(await self._tabs.current())
        self._loads_left, turns = page_loads, asyncio.Semaphore(1 if self._login.may_rotate else _AT_ONCE)
        deadline = time.monotonic() + _LONGEST_SECONDS

        async def in_its_turn(trial: Callable[[Spare], Awaitable[T]]) -> T | None:
            async with turns:
                try:
                    return await self._try(trial, deadline) if time.monotonic() < deadline else None
                finally:
                    await self._login.put_back({host for spare in self._all for host in spare.hosts})

        return await asyncio.gather(*map(in_its_turn, trials))

    async def close(self) -> None:
        """Pictures are finished, and the user's browser is left with no tab of ours."""
        await asyncio.gather(*self._closing, return_exceptions=True)

    async def _try(self, trial: Callable[[Spare], Awaitable[T]], deadline: float) -> T | None:
        spare, work = self._idle.pop() if self._idle else self._new_spare(), None
        try:
            await spare.begin()
            work = asyncio.ensure_future(trial(spare))
            patience = deadline - time.monotonic()
            await asyncio.wait([work, spare.refusal], timeout=patience, return_when=asyncio.FIRST_COMPLETED)
            if spare.refusal.done() or not work.done():
                raise Abstention(spare.refusal.result() if spare.refusal.done() else "it takes too long")
            return work.result()
        except (Abstention, ProtocolError, Refusal, DialogOpen, PermissionError, SessionLost) as reason:
            logging.getLogger("sira").debug("Not rehearsed: %s", self._options.vault.redact(str(reason)))
            return None
        finally:
            if work:
                work.cancel()
                await asyncio.gather(work, return_exceptions=True)
            await spare.end()
            self._closing.add(closing := self._connection.start(self._put_away(spare)))
            closing.add_done_callback(self._closing.discard)

    async def _put_away(self, spare: Spare) -> None:
        """A new tab costs a process, so one is opened ahead where nobody would see it."""
        await spare.close()
        if self._options.is_unattended and len(self._idle) < _AT_ONCE:
            await spare.tabs.current()
        self._idle.insert(len(self._idle) if spare.tabs.open else 0, spare)

    def _new_spare(self) -> Spare:
        self._all.append(spare := Spare(self._connection, self._options, self._tabs, self._login, self._may_load))
        return spare

    def _may_open(self, url: str) -> bool:
        has_a_secret = "{{" in url or self._options.vault.redact(url) != url
        return url.startswith("http") and looks_read_only(url) and not has_a_secret

    def _may_load(self) -> bool:
        self._loads_left -= 1
        return self._loads_left >= 0

    def _divert(self, params: Message, session: str) -> bool:
        frame = params.get("frameId", "")
        spare = next((each for each in self._all if each.tabs.has_had(frame) or each.tabs.owning(session)), None)
        if spare:
            spare.take_request(params, session)
        return spare is not None

    def _note_route(self, tab: Tab, params: Message, _: str) -> None:
        if params["frameId"] == tab.id:
            self._routed = tab.id, tab.documents
