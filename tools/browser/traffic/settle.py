"""Waiting until the page has finished with an action, within a bound."""

import asyncio
import time
from contextlib import suppress

from ..errors import DialogOpen, ProtocolError, Refusal
from ..tabs.news import News
from ..tabs.tab import Tab
from ..tabs.tracker import Tabs
from .downloads import Downloads
from .requests import Traffic

# Seconds that each kind of unrest may hold up an action.
_WORKING = 5.0  # requests, short timers and animations
_STIRRING = 0.5  # changes to the page with no such cause
_RESTLESS = 0.06  # the same, on a page that was already changing all the time
_LOADING = 8.0  # a spinner
_SPINNING = 1.0  # a spinner that no timer or request stands behind
_DOWNLOADING = 60.0
_LONGEST = 30.0  # of a chain of pages that each load the next
_POLL = 0.02
_MOST_DOCUMENTS = 6  # in such a chain; more is a page that reloads itself


class Settler:
    def __init__(self, tabs: Tabs, traffic: Traffic, downloads: Downloads, news: News) -> None:
        self._tabs, self._traffic, self._downloads, self._news = tabs, traffic, downloads, news
        self._restless: str | None = None  # the document that never stops changing

    async def begin(self, tab: Tab) -> None:
        """Only what starts after this call is waited for."""
        self._traffic.begin()
        self._downloads.begin()
        if not tab.dialog and not tab.gone:
            await asyncio.gather(*(self._ask(tab, "begin", frame.id) for frame in tab.live_frames()))

    async def settle(self) -> None:
        began = since = last_work = time.monotonic()
        document, documents = None, 0
        while True:
            tab = await self._tabs.current()
            states = await self._unrest(tab)
            if tab.dialog or (tab.gone and self._tabs.is_active(tab)):
                return
            now = time.monotonic()
            documents += tab.main.context not in (document, None)
            if (documents > _MOST_DOCUMENTS or now - began > _LONGEST) and not tab.navigation:
                break
            if tab.main.context != document or "navigating" in states:
                document, since, last_work = tab.main.context, now, now
            if "working" in states:
                last_work = now
            stirring = _RESTLESS if self._restless == document else _STIRRING
            if not (
                "navigating" in states
                or ("working" in states and now - since < _WORKING)
                or ("stirring" in states and now - last_work < stirring and now - since < _WORKING)
                or ("loading" in states and now - since < _LOADING)
                or ("spinning" in states and now - last_work < _SPINNING)
            ):
                self._restless = document if "stirring" in states else None
                await self._stop_waiting(tab, states)
                break
            if states != {"stirring"}:
                await asyncio.sleep(_POLL if now - began > 0.1 else 0.002)
        while self._downloads.is_progressing() and time.monotonic() - began < _DOWNLOADING:
            await asyncio.sleep(_POLL)
        for name in self._downloads.unfinished:
            self._news.note(f"{name} is still downloading")

    async def _unrest(self, tab: Tab) -> set[str]:
        await tab.stop_if_overdue()
        if self._is_navigating(tab):
            return {"navigating"}
        document, was_fetching = tab.main.context, self._traffic.is_awaited(tab)
        states = {await self._ask(tab, "unrest", tab.id, True)}
        children = [frame.id for frame in tab.live_frames() if frame is not tab.main]
        states.update(await asyncio.gather(*(self._ask(tab, "unrest", frame, False) for frame in children)))
        if "download" in states:
            self._downloads.expect()
            states.add("stirring")
        if self._is_navigating(tab) or tab.main.context != document or not self._tabs.is_active(tab):
            return {"navigating"}
        # A reply that has only just come has not been shown yet.
        if was_fetching or self._traffic.is_awaited(tab):
            states.add("working")
        if "spinning" in states and self._traffic.is_open(tab):
            states.add("loading")
        return states - {"quiet"}

    def _is_navigating(self, tab: Tab) -> bool:
        return bool(tab.navigation) or time.monotonic() < tab.expected_until

    async def _stop_waiting(self, tab: Tab, states: set[str]) -> None:
        self._traffic.stop_waiting(tab)
        if "loading" in states:
            self._news.note("the page still shows that it is loading")
        if states & {"loading", "spinning"}:
            await asyncio.gather(*(self._ask(tab, "stopWaiting", frame.id) for frame in tab.live_frames()))

    async def _ask(self, tab: Tab, question: str, frame: str, *args: object) -> str:
        with suppress(ProtocolError, Refusal, DialogOpen, KeyError):
            return await tab.call(question, *args, frame=tab.frames[frame])
        return "stirring"  # the frame went away while it was asked
