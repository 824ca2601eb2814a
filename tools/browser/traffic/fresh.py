"""Gives a write a new connection.

When a connection that was used before closes with no reply, Chromium takes it for stale and sends the request
again, once for each idle connection. It does not do so on a new one. No command closes idle connections, but
Chromium's own network page can, so that page is opened out of sight.
"""

import asyncio
import re
from contextlib import suppress

from ..errors import ProtocolError
from ..tabs.connection import Connection

_NETWORK_PAGE = "chrome://net-internals/main.css"  # any file there has its powers, and this one runs no script
_CLOSE_IDLE = "chrome.send('closeIdleSockets')"
_HIDES_PAGES_SINCE = 140
_PATIENCE_SECONDS = 5.0


class IdleConnections:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._page: asyncio.Task[str | None] | None = None

    def prepare(self) -> "asyncio.Task[str | None]":
        """The page costs a process, so a run that only reads goes without."""
        self._page = self._page or self._connection.start(self._open())
        return self._page

    async def close(self) -> None:
        """Where a browser forbids the page, the write goes as it would have."""
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                if session := await asyncio.shield(self.prepare()):
                    await self._connection.send("Runtime.evaluate", session, expression=_CLOSE_IDLE)
        except (ProtocolError, TimeoutError):
            self._page = None

    async def _open(self) -> str | None:
        send = self._connection.send
        with suppress(ProtocolError):
            version = re.search(r"/(\d+)", (await send("Browser.getVersion"))["product"])
            if version and int(version[1]) >= _HIDES_PAGES_SINCE:
                page = await send("Target.createTarget", url=_NETWORK_PAGE, hidden=True, background=True)
                return (await send("Target.attachToTarget", targetId=page["targetId"], flatten=True))["sessionId"]
        return None
