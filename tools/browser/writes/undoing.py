"""After a write was dropped, the page must not go on showing what did not happen."""

import asyncio
import time
from contextlib import suppress

from ..errors import DialogOpen, ProtocolError, Refusal
from ..tabs.tab import Tab
from ..tabs.tracker import Tabs
from ..traffic.settle import Settler
from .outgoing import Cause


class Undoer:
    def __init__(self, tabs: Tabs, settler: Settler, timeout: float) -> None:
        self._tabs, self._settler, self._timeout = tabs, settler, timeout

    async def undo(self, cause: Cause | None, *, is_navigation: bool) -> bool:
        """True if the page was loaded afresh."""
        tab = await self._tabs.current()
        if cause and tab.opener is cause.tab and not cause.tab.gone and tab.url == "about:blank":
            await self._tabs.close(tab)  # the form was to answer in a new tab
            tab = await self._tabs.current()
        tab.navigation, tab.expected_until = None, 0
        is_same_document = cause is not None and (tab, tab.documents) == (cause.tab, cause.documents)
        url = cause.url if cause and tab is cause.tab and cause.url.startswith("http") else tab.url
        with suppress(ProtocolError, Refusal, DialogOpen):
            if is_navigation and is_same_document and await tab.call("isAsWhenItLeft"):
                return False
        if not url.startswith("http") or (tab.method != "GET" and (is_same_document or url == tab.url)):
            return False  # loading it again would send its form again
        with suppress(ProtocolError, Refusal, DialogOpen):
            if is_same_document and url != tab.url:  # or only the fragment might change
                await tab.call("readdress", url)
        await self._load(tab, "Page.reload" if is_same_document or url == tab.url else "Page.navigate", url)
        return True

    async def _load(self, tab: Tab, method: str, url: str) -> None:
        documents, deadline = tab.documents, time.monotonic() + self._timeout
        await self._settler.begin(tab)
        tab.connection.post(method, tab.session, **({"url": url} if method == "Page.navigate" else {}))
        while tab.documents == documents and not tab.gone and time.monotonic() < deadline:
            if dialog := tab.dialog:
                tab.dialog = None
                tab.connection.post("Page.handleJavaScriptDialog", dialog.session, accept=dialog.kind == "beforeunload")
            await asyncio.sleep(0.01)
        await self._settler.settle()
