"""Reads cookies and web storage out of the browser and puts them back. Secrets are stored as placeholders."""

import asyncio
import html
import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from urllib.parse import quote, quote_plus, urlsplit

from ..errors import DialogOpen, ProtocolError, Refusal
from ..options import Options
from ..tabs.connection import Connection
from ..tabs.tab import Tab
from ..tabs.tracker import Tabs
from ..traffic.gate import BLANK_PATH
from .stored import Cookie, Item, Login, OriginStorage

# A page must get its value back as it wrote it, so the placeholder records the spelling.
_SPELLINGS: dict[str, Callable[[str], str]] = {
    "": str,
    "|url": lambda value: quote(value, safe=""),
    "|component": lambda value: quote(value, safe="!*'()"),
    "|form": quote_plus,
    "|json": lambda value: json.dumps(value, ensure_ascii=False)[1:-1],
    "|ascii": lambda value: json.dumps(value)[1:-1],
    "|html": html.escape,
}
_PLACEHOLDER = re.compile(r"\{\{(\w+)(\|[a-z]+)?\}\}")


class Storage:
    def __init__(self, connection: Connection, tabs: Tabs, options: Options) -> None:
        self._connection, self._tabs, self._options, self._vault = connection, tabs, options, options.vault
        self._known: dict[str, OriginStorage] = {}  # also of origins that are no longer open

    async def read(self, tab: Tab | None) -> Login:
        """Without a tab, web storage is as it was last noted."""
        cookies = [Cookie.model_validate(one) for one in (await self._connection.send("Storage.getCookies"))["cookies"]]
        if self._options.cdp_url or self._options.profile:  # the user's other logins are not ours to copy
            cookies = [cookie for cookie in cookies if _origins_of(cookie, self._tabs.origins)]
        if tab:
            await self.note(tab)
        hidden = [cookie.model_copy(update={"value": self._hide(cookie.value)}) for cookie in cookies]
        return Login(cookies=hidden, origins=[one for one in self._known.values() if one.local or one.session])

    async def note(self, tab: Tab) -> None:
        """Remembers the storage of the origins that the tab shows."""
        for origin, frame in {frame.origin: frame for frame in reversed(tab.live_frames())}.items():
            with suppress(ProtocolError, Refusal, DialogOpen):
                if origin.startswith("http") and (found := await tab.call("storage", frame=frame)):
                    local, session = (
                        [Item(name=self._hide(item["name"]), value=self._hide(item["value"])) for item in found[kind]]
                        for kind in ("local", "session")
                    )
                    self._known[origin] = OriginStorage(origin=origin, localStorage=local, sessionStorage=session)

    async def note_all(self, tab: Tab) -> None:
        """Also visits the origins that were left, without a request to them."""
        shown = {frame.origin for frame in tab.live_frames()}
        if left := [origin for origin in self._tabs.origins if origin not in shown]:
            visitor = await self._tabs.create()
            for origin in left:
                if await self._visit(visitor, origin):
                    await self.note(visitor)
            await self._tabs.close(visitor)
            self._tabs.activate(tab)

    async def write(self, tab: Tab, login: Login, destination: str) -> None:
        origins = [*self._tabs.origins, *(one.origin for one in login.origins), destination]
        for cookie in login.cookies:
            fields = cookie.for_browser()
            fields["value"] = self._show(cookie.value, _origins_of(cookie, origins))
            with suppress(ProtocolError):  # one that this browser will not take must not cost the others
                await self._connection.send("Storage.setCookies", cookies=[fields])
        for stored in login.origins:
            self._known[stored.origin] = stored
            if (stored.local or stored.session) and await self._visit(tab, stored.origin):
                local, session = (
                    [{key: self._show(text, [stored.origin]) for key, text in item} for item in items]
                    for items in (stored.local, stored.session)
                )
                await tab.call("fillStorage", local, session)
        if tab.url.endswith(BLANK_PATH):
            await self._load(tab, "about:blank")
            with suppress(ProtocolError):
                await tab.send("Page.resetNavigationHistory")

    async def _visit(self, tab: Tab, origin: str) -> bool:
        if not origin.startswith("http") or not self._options.allowlist.allows(origin):
            return False
        await tab.send("Network.setBypassServiceWorker", bypass=True)
        await self._load(tab, origin.rstrip("/") + BLANK_PATH)
        await tab.send("Network.setBypassServiceWorker", bypass=False)
        return tab.url.endswith(BLANK_PATH) and not tab.main.failed

    async def _load(self, tab: Tab, url: str) -> None:
        documents = tab.documents
        if "errorText" not in await tab.send("Page.navigate", url=url):
            with suppress(TimeoutError):
                async with asyncio.timeout(self._options.timeout):
                    while tab.documents == documents or not tab.main.context:
                        await asyncio.sleep(0.005)

    def _hide(self, text: str) -> str:
        if self._vault.redact(text) == text:
            return text
        spelled: dict[str, str] = {}
        for name, value in zip(self._vault.names, self._vault.values, strict=True):
            for label, spell in _SPELLINGS.items():
                spelled.setdefault(spell(value), f"{{{{{name}{label}}}}}")
        pattern = "|".join(map(re.escape, sorted(spelled, key=len, reverse=True)))
        pieces = re.split(f"({pattern})", text)
        return "".join(spelled[piece] if index % 2 else self._vault.redact(piece) for index, piece in enumerate(pieces))

    def _show(self, text: str, origins: Iterable[str]) -> str:
        def value(match: re.Match[str]) -> str:
            for origin in origins if match[1] in self._vault.names else ():
                with suppress(PermissionError, KeyError):
                    return _SPELLINGS[match[2] or ""](self._vault.reveal(f"{{{{{match[1]}}}}}", origin))
            return match[0]

        return _PLACEHOLDER.sub(value, text)


def _origins_of(cookie: Cookie, origins: Iterable[str]) -> list[str]:
    domain = cookie.domain.lstrip(".")
    return [origin for origin in origins if f".{urlsplit(origin).hostname}".endswith(f".{domain}")]
