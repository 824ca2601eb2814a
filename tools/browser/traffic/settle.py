"""Waiting until the page has finished with an action, within a bound, and saying so when it has not."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field

from ..errors import DialogOpen, ProtocolError, Refusal
from ..tabs.news import News
from ..tabs.tab import Tab
from ..tabs.tracker import Tabs
from .downloads import Downloads
from .pending import Pending

# Seconds that each kind of unrest may hold up an action. A server gets the whole timeout instead.
_WORKING = 5.0  # quick requests, short timers and animations
_STIRRING = 0.5  # changes to the page with no such cause
_RESTLESS = 0.06  # the same, on a page that was already changing all the time
_LOADING = 8.0  # a spinner
_SPINNING = 1.0  # a spinner that no timer or request stands behind
_DOWNLOADING = 60.0
_ON_THE_SERVER = {"arriving", "fetching", "replying"}  # the rest of a document, a slow request, a socket's reply
_POLL = 0.02
_LONGEST_ROUND = 0.1  # counted of one look at the page: any more is the machine's slowness
_MOST_DOCUMENTS = 6  # in a chain of pages that each load the next; more is a page that reloads itself
_VERDICTS = {
    "loading": "the page is still loading",
    "changing": "the page is still changing",
    "unanswered": "the page sent a WebSocket message, and no reply has come",
}


@dataclass
class _Clock:
    """The time that one document has had."""

    timeout: float
    began: float = field(default_factory=time.monotonic)
    spent: float = 0.0  # on its own work, since its server last held it up
    idle: float = 0.0  # since the last sign of work

    def advance(self, seconds: float, states: set[str]) -> None:
        seconds = min(seconds, _LONGEST_ROUND)
        self.spent = 0 if self._awaits_server(states) else self.spent + seconds
        self.idle = 0 if self._awaits_server(states) or "working" in states else self.idle + seconds

    def _awaits_server(self, states: set[str]) -> bool:
        late_start = _WORKING if "fetching" in states else 0  # a request keeps its own time
        return bool(states & _ON_THE_SERVER) and time.monotonic() - self.began < self.timeout + late_start

    def allows(self, states: set[str], stirring: float) -> bool:
        return (
            self._awaits_server(states)
            or ("working" in states and self.spent < _WORKING)
            or ("stirring" in states and self.idle < stirring and self.spent < _WORKING)
            or ("loading" in states and self.spent < _LOADING)
            or ("spinning" in states and self.idle < _SPINNING)
        )


class Settler:
    def __init__(self, tabs: Tabs, pending: Pending, downloads: Downloads, news: News, timeout: float) -> None:
        self._tabs, self._pending, self._downloads, self._news, self._timeout = tabs, pending, downloads, news, timeout
        self._restless: str | None = None  # the document that never stops changing
        self._settled: str | None = None  # the last one that was waited for
        self._doubts_signs_until = 0.0  # a spinner that outlasts this is taken for decoration
        self._restarts = 0

    async def begin(self, tab: Tab) -> None:
        """Only what starts after this call is waited for."""
        self._pending.begin(tab)
        self._downloads.begin()
        if not tab.dialog and not tab.gone:
            await asyncio.gather(*(self._ask(tab, "begin", frame.id) for frame in tab.live_frames()))

    def restart(self) -> None:
        """The time that a request was held does not count against its server."""
        self._restarts += 1
        self._pending.restart()
        for tab in self._tabs.open:
            if tab.navigation:
                tab.navigation.began = time.monotonic()

    def has_moved_on(self, tab: Tab) -> bool:
        """The page has set off by itself since it was last waited for."""
        return bool(tab.navigation) or (tab.main.context != self._settled and not tab.dialog and not tab.gone)

    async def settle(self) -> None:
        began = looked = time.monotonic()
        document, documents, clock, restarts = None, 0, _Clock(self._timeout), self._restarts
        while True:
            tab = await self._tabs.current()
            states = await self._unrest(tab)
            if await self._news.standstill.wait() or self._restarts != restarts:
                began, restarts, clock = time.monotonic(), self._restarts, _Clock(self._timeout)
                continue
            if tab.dialog or (tab.gone and self._tabs.is_active(tab)):
                return
            now = time.monotonic()
            documents += tab.main.context not in (document, None)
            if (documents > _MOST_DOCUMENTS or now - began > 3 * max(self._timeout, 10)) and not tab.navigation:
                self._news.note(_VERDICTS["changing"])
                break
            if tab.main.context != document or "navigating" in states:
                document, clock = tab.main.context, _Clock(self._timeout)
            else:
                clock.advance(now - looked, states)
            looked = now
            stirring = _RESTLESS if self._restless == document else _STIRRING
            if "navigating" not in states and not clock.allows(states, stirring):
                self._restless = document if "stirring" in states else None
                await self._stop_waiting(tab, states)
                break
            if states != {"stirring"}:
                await asyncio.sleep(_POLL if now - began > 0.1 else 0.002)
        self._settled = tab.main.context
        while self._downloads.is_progressing() and time.monotonic() - began < _DOWNLOADING:
            await asyncio.sleep(_POLL)
        for name in self._downloads.unfinished:
            self._news.note(f"{name} is still downloading")

    async def cautions(self, tab: Tab) -> list[str]:
        """Why what the page shows now may not be final."""
        advice = "so what it shows may be incomplete or out of date"
        if overdue := self._pending.overdue(tab):
            return [f"The page is still loading ({overdue[0]} has no answer yet), {advice}."]
        state = await self._ask(tab, "unfinished", tab.id, time.monotonic() < self._doubts_signs_until)
        return [f"{_VERDICTS[state].capitalize()}, {advice}."] if state in _VERDICTS else []

    async def _unrest(self, tab: Tab) -> set[str]:
        await tab.stop_if_overdue()
        if self._is_navigating(tab):
            return {"navigating"}
        document, was_working = tab.main.context, self._pending.is_working(tab)
        states = {await self._ask(tab, "unrest", tab.id, True)}
        children = [frame.id for frame in tab.live_frames() if frame is not tab.main]
        states.update(await asyncio.gather(*(self._ask(tab, "unrest", frame, False) for frame in children)))
        if "download" in states:
            self._downloads.expect()
            states.add("stirring")
        if self._is_navigating(tab) or tab.main.context != document or not self._tabs.is_active(tab):
            return {"navigating"}
        # A reply that has only just come has not been shown yet.
        if was_working or self._pending.is_working(tab):
            states.add("working")
        if self._pending.is_server_slow(tab, page_waits=bool(states & {"loading", "spinning", "blank"})):
            states.add("fetching")
        if "spinning" in states and self._pending.is_open(tab):
            states.add("loading")
        return states - {"quiet"}

    def _is_navigating(self, tab: Tab) -> bool:
        return bool(tab.navigation) or time.monotonic() < tab.expected_until

    async def _stop_waiting(self, tab: Tab, states: set[str]) -> None:
        unfinished = self._pending.give_up(tab)
        for exchange in unfinished:
            self._news.note(f"{exchange} is still loading")
        if states & {"loading", "replying"}:
            self._doubts_signs_until = time.monotonic() + self._timeout
            verdict = "loading"
        else:
            verdict = await self._ask(tab, "verdict", tab.id) if states else None
        if verdict in _VERDICTS:
            self._news.note(_VERDICTS[verdict])
        # What is still under way must not pass for an action that does nothing, or its retry would be refused.
        self._news.changed |= (
            bool(states & _ON_THE_SERVER) or verdict == "unanswered" or any(one.is_needed for one in unfinished)
        )
        if tab.timed_out_in == tab.documents and not self._news.problem:
            # Many forms can be sent only once, which says nothing of their button on a fresh page.
            self._news.changed = True
            self._news.note("this page's form timed out before: if it does not send again, load the page afresh")
        if states & {"loading", "spinning", "replying"}:
            await asyncio.gather(*(self._ask(tab, "stopWaiting", frame.id) for frame in tab.live_frames()))

    async def _ask(self, tab: Tab, question: str, frame: str, *args: object) -> str:
        with suppress(ProtocolError, Refusal, DialogOpen, KeyError):
            return await tab.call(question, *args, frame=tab.frames[frame])
        return "stirring"  # the frame went away while it was asked
