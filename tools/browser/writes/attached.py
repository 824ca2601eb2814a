"""In the user's browser each tab holds its own requests, and sends them when it closes or when we leave."""

import asyncio
from contextlib import suppress

from ..errors import ProtocolError
from ..tabs.connection import Connection, Message
from ..tabs.news import Standstill
from ..tabs.tab import Tab
from ..tabs.tracker import Tabs
from .outgoing import Cause

_BINDING = "__siraClose"
_ASK_TO_CLOSE = f"""window.close = new Proxy(window.close, {{
  apply: (close) => (globalThis.__siraMessage ? {_BINDING}("") : close.call(window)),
}})"""
_BLANK_SECONDS = 10.0
_UNLOAD_SECONDS = 1.0  # no event says that a page which was left has sent its last beacon


class AttachedTabs:
    def __init__(self, connection: Connection, tabs: Tabs, standstill: Standstill) -> None:
        self._connection, self._tabs, self._standstill = connection, tabs, standstill

    def protect(self) -> None:
        self._connection.on("Runtime.bindingCalled", self._asked_to_close)
        self._tabs.for_each_session(self._protect)
        self._tabs.before_closing = self._empty

    async def release(self) -> None:
        """Without this the relay empties the tabs when we go."""
        await self._connection.send("Relay.release")

    def may_miss(self, cause: Cause) -> bool:
        """A tab that the middle button or a held key opens makes its first request before it can be guarded."""
        keys, facts = str(cause.args.get("keys") or "").lower(), cause.facts
        is_modified = cause.args.get("button") == "middle" or (
            bool(keys) if cause.name == "click" else "+enter" in keys
        )
        opens_a_tab = is_modified and bool(facts and (facts.href or facts.submits))
        return opens_a_tab or self._tabs.workers.has_one_from_before(cause.tab)

    def _protect(self, session: str) -> None:
        if (tab := self._tabs.owning(session)) and tab.session == session:
            post = self._connection.post
            post("Relay.protect", session, targetId=tab.id)
            if tab.opener:  # or it cannot close itself
                post("Runtime.addBinding", session, name=_BINDING)
                post("Page.addScriptToEvaluateOnNewDocument", session, source=_ASK_TO_CLOSE, runImmediately=True)

    def _asked_to_close(self, params: Message, session: str) -> None:
        tab = self._tabs.owning(session)
        if (
            params["name"] == _BINDING
            and tab
            and not tab.gone
            and params["executionContextId"] == tab.main.context_number
        ):
            self._tabs.close(tab)

    async def _empty(self, tab: Tab) -> None:
        if tab.url == "about:blank" and not self._standstill.is_on:
            return
        await self._standstill.wait()
        with suppress(ProtocolError, TimeoutError):
            async with asyncio.timeout(_BLANK_SECONDS):
                await self._connection.send("Page.navigate", tab.session, url="about:blank")
                await self._connection.send("Runtime.evaluate", tab.session, expression="0")  # waits for that page
        await asyncio.sleep(_UNLOAD_SECONDS)
        await self._standstill.wait()
