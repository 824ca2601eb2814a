"""What spare tabs share with the real one. A token that they renew is kept, and anything else is put back."""

import re
from contextlib import suppress

from ..errors import DialogOpen, ProtocolError, Refusal
from ..logins.stored import Cookie
from ..tabs.connection import Connection, Message
from ..tabs.tab import Tab
from ..tabs.tracker import Tabs
from ..writes.outgoing import Outgoing

_NAMES_A_TOKEN = re.compile(r"token|jwt|auth(?!or\b)|sess|(?<![a-z])sid|[cx]srf|credential|login", re.IGNORECASE)
_OPAQUE = re.compile(r"(?=[\w.~+/=-]*\d)(?=[\w.~+/=-]*[a-zA-Z])[\w.~+/=-]{16,}")
_OF_THE_BROWSER = re.compile(r"accept.*|content-.*|sec-.*|user-agent|referer|origin|cookie")

Key = tuple[str, str, str]  # origin, "local" or "session", and name


class SharedLogin:
    """A copy of the cookies would be safe only until a site renews one: then the real tab would hold a spent one."""

    def __init__(self, connection: Connection, tabs: Tabs) -> None:
        self._connection, self._tabs = connection, tabs
        self._stored: dict[Key, str] = {}
        self._cookies: dict[tuple[object, ...], Cookie] = {}
        self._sent: set[str] = set()  # opaque values in the headers that scripts added
        self._sets_cookies = False  # since the real tab asked for its page
        tabs.on("Network.requestWillBeSent", self._requested)
        tabs.on("Network.responseReceivedExtraInfo", self._answered)

    @property
    def may_rotate(self) -> bool:
        """Then two tabs at once might both present a token that is good for one request."""
        return self._sets_cookies or any(self._is_a_token(key) for key in self._stored)

    @property
    def session_storage(self) -> dict[str, dict[str, str]]:
        seeds: dict[str, dict[str, str]] = {}
        for (origin, area, name), value in self._stored.items():
            if area == "session":
                seeds.setdefault(origin, {})[name] = value
        return seeds

    async def note(self, tab: Tab) -> None:
        self._cookies, self._stored = await self._read_cookies(), {}
        for origin, frame in {frame.origin: frame for frame in tab.live_frames()}.items():
            with suppress(ProtocolError, Refusal, DialogOpen):
                found: Message = await tab.call("storage", frame=frame) or {}
                self._stored |= {(origin, area, one["name"]): one["value"] for area in found for one in found[area]}

    def note_headers(self, headers: dict[str, str]) -> None:
        for name, value in headers.items():
            if not _OF_THE_BROWSER.fullmatch(name.lower()) and len(self._sent) < 1000:
                self._sent.update(_OPAQUE.findall(value))

    def is_spent_by(self, outgoing: Outgoing) -> bool:
        """The real page may keep its refresh token in memory too, where a new one cannot be put."""
        said = f"{outgoing.url} {outgoing.body[:2000].decode(errors='replace')}"
        return bool(re.search(r"refresh[_/-]?token|(token|auth)\w*[_/-](refresh|renew)", said, re.I)) and any(
            map(self._is_a_token, self._stored)
        )

    async def stored_by_a_spare(self, key: Key, value: str) -> None:
        if self._stored.get(key, value) == value or not self._is_a_token(key):
            return
        self._stored[key], (origin, area, name) = value, key
        item, tab = [{"name": name, "value": value}], await self._tabs.current()
        for frame in [each for each in tab.live_frames() if each.origin == origin][:1]:
            await tab.call("fillStorage", *((item, []) if area == "local" else ([], item)), frame=frame)

    async def put_back(self, hosts: set[str]) -> None:
        """Such as the language that a link chose, or a cookie that a site took away."""
        before, now = self._cookies, await self._read_cookies()
        for key in before.keys() | now.keys():
            old, new = before.get(key), now.get(key)
            cookie = old or now[key]
            is_theirs = any(f".{host}".endswith(f".{cookie.domain.lstrip('.')}") for host in hosts)
            if not is_theirs or (new and ((old and old.value == new.value) or _may_sign_in(new))):
                continue
            with suppress(ProtocolError):
                fields = cookie.for_browser() | ({} if old else {"expires": 1})
                await self._connection.send("Storage.setCookies", cookies=[fields])

    async def _read_cookies(self) -> dict[tuple[object, ...], Cookie]:
        cookies = map(Cookie.model_validate, (await self._connection.send("Storage.getCookies"))["cookies"])
        return {(each.name, each.domain, each.path, each.partition): each for each in cookies}

    def _is_a_token(self, key: Key) -> bool:
        value = self._stored[key]
        is_named = _NAMES_A_TOKEN.search(key[2]) or re.search(r'token"\s*:', value, re.IGNORECASE)
        return bool(is_named) or any(each in value for each in self._sent)

    def _requested(self, tab: Tab, params: Message, _: str) -> None:
        self.note_headers(params["request"]["headers"])
        if params.get("type") == "Document" and params.get("frameId") == tab.id:
            self._sets_cookies = False

    def _answered(self, tab: Tab, params: Message, _: str) -> None:
        is_a_page = not 300 <= params.get("statusCode", 200) < 400  # a login ends in a redirect
        self._sets_cookies |= is_a_page and any(name.lower() == "set-cookie" for name in params["headers"])


def _may_sign_in(cookie: Cookie) -> bool:
    return bool(
        cookie.value and (cookie.http_only or _NAMES_A_TOKEN.search(cookie.name) or _OPAQUE.search(cookie.value))
    )
