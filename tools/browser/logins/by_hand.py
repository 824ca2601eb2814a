"""A window in which a person signs in."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from ....errors import SessionLost, SetupError
from ..errors import DialogOpen, ProtocolError, Refusal
from ..launch.connect import connected
from ..options import Options
from ..tabs.news import News
from ..tabs.tab import Tab
from ..tabs.tracker import Tabs
from ..traffic.gate import Gate
from ..traffic.requests import explained
from .storage import Storage
from .stored import Login

_LOOK_SECONDS = 0.25
_STILL_A_PAGE = ("", "ERR_ABORTED", "ERR_HTTP_RESPONSE_CODE_FAILURE", "ERR_INVALID_AUTH_CREDENTIALS")
_LOADED = """document.readyState == "complete"
    || new Promise((done) => (addEventListener("load", done), setTimeout(done, 5000))).then(() => true)"""


async def sign_in(options: Options, on_open: Callable[[], None], is_done: Callable[[], bool]) -> Login:
    """The login as it is once the person is done, or has closed the window."""
    options = replace(options, headless=False, is_manual=True, timeout=float("inf"))
    async with connected(options) as (connection, _):
        gate = Gate(connection, options)
        tabs = Tabs(connection, options, News(), gate.guard)
        storage = Storage(connection, tabs, options)
        await gate.start()
        await tabs.start()
        tab = await tabs.current()
        await _open(tab, options.start_url or "")
        on_open()
        # A closed window takes its session's cookies and storage along, so they are read all the time.
        login = Login(cookies=[])
        with suppress(SessionLost, ProtocolError, Refusal, DialogOpen):
            while tabs.open and not is_done():
                latest = await _read(storage, tabs)
                login = latest if tabs.open else login
                await asyncio.sleep(_LOOK_SECONDS)
            if tabs.open:
                await storage.note_all(await tabs.current())
                return await _read(storage, tabs)
            last = await storage.read(tab)
            cookies = {(one.name, one.domain, one.path, one.partition): one for one in [*login.cookies, *last.cookies]}
            return Login(cookies=list(cookies.values()), origins=last.origins)
        return login


async def _open(tab: Tab, url: str) -> None:
    with suppress(SessionLost, ProtocolError, Refusal, DialogOpen):  # the person is already at work
        code = (await tab.send("Page.navigate", url=url)).get("errorText", "").removeprefix("net::")
        if code not in _STILL_A_PAGE:
            raise SetupError(f"Cannot open {url}: {explained(code)}.")
        await tab.send("Runtime.evaluate", expression=_LOADED, awaitPromise=True)


async def _read(storage: Storage, tabs: Tabs) -> Login:
    first, *others = tabs.open
    for tab in others:
        await storage.note(tab)
    return await storage.read(first)
