"""The session's own clipboard, shared by its tabs and frames. page/acting/clipboard.js gives it to pages."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager, suppress

from pydantic import TypeAdapter, ValidationError

from ...secrets import Vault
from ..errors import DialogOpen, ProtocolError, Refusal
from ..redaction import shown_value
from ..seeing.snapshot import clip
from ..tabs.connection import Message
from ..tabs.news import News
from ..tabs.tab import Frame, Tab
from ..tabs.tracker import Tabs

_BINDING = "__siraCopied"
_CONTENT = TypeAdapter(dict[str, str])  # by media type


class Clipboard:
    def __init__(self, tabs: Tabs, vault: Vault, news: News) -> None:
        self._vault, self._news = vault, news
        self._content: dict[str, str] = {}
        self._bound: set[str] = set()
        tabs.on("Runtime.executionContextCreated", self._bind)
        tabs.on("Runtime.bindingCalled", self._copied)

    async def lend(self, tab: Tab) -> None:
        """Before input that may paste. A secret is lent only to the origins where it may be typed."""
        if self._content:
            await asyncio.gather(
                *(_tell(tab, frame, "lendClipboard", self._content_for(frame)) for frame in tab.live_frames())
            )

    @asynccontextmanager
    async def taking_shortcuts(self, tab: Tab) -> AsyncGenerator[None]:
        """Around input that the browser itself would answer with the system's clipboard."""
        await self.lend(tab)
        await asyncio.gather(*(_tell(tab, frame, "divertShortcuts", True) for frame in tab.live_frames()))
        try:
            yield
        finally:
            await asyncio.gather(*(_tell(tab, frame, "divertShortcuts", False) for frame in tab.live_frames()))

    def _content_for(self, frame: Frame) -> dict[str, str]:
        try:
            for text in self._content.values():
                self._vault.reveal(shown_value(text, self._vault, is_password=False), frame.origin)
        except PermissionError:
            return {}
        return self._content

    def _bind(self, tab: Tab, _: Message, session: str) -> None:
        if session not in self._bound:
            self._bound.add(session)
            tab.connection.post("Runtime.addBinding", session, name=_BINDING)

    def _copied(self, _tab: Tab, params: Message, _session: str) -> None:
        if params["name"] == _BINDING:
            with suppress(ValidationError):  # the page can call the binding too
                self._content = _CONTENT.validate_json(params["payload"])
                shown = shown_value(self._content.get("text/plain", ""), self._vault, is_password=False)
                self._news.changed = True
                self._news.note(f"copied to the clipboard: {clip(shown, 300)!r}")


async def _tell(tab: Tab, frame: Frame, function: str, argument: object) -> None:
    with suppress(ProtocolError, Refusal, DialogOpen):  # the frame is on its way out
        await tab.call(function, argument, frame=frame)
