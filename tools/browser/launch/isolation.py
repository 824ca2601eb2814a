"""A context of its own for each session, in a browser that serves one session after another.

The browser serves one at a time, since its request filter covers all its contexts. The filter ends with the
session's connection, and Chromium then sends what it held. So a browser is used again only once it is plain that
nothing is held and nothing can run; in any doubt it is ended, like one that is not reused.
"""

import asyncio

from ....errors import SessionLost
from ..errors import ProtocolError
from ..tabs.connection import Connection

_CLEARING_SECONDS = 3.0


async def isolate(connection: Connection) -> None:
    connection.context = (await connection.send("Target.createBrowserContext"))["browserContextId"]


async def clear(connection: Connection) -> bool:
    """Ends the session's context, and says whether the browser is clean."""
    try:
        async with asyncio.timeout(_CLEARING_SECONDS):
            await connection.send("Browser.getVersion")  # answers that are on their way arrive first
            if connection.paused:
                return False
            await connection.reset()
            await connection.send("Target.disposeBrowserContext")
            # Pages send beacons as they close.
            while await _runs_pages(connection) or connection.paused:
                for request in list(connection.paused):
                    await _fail(connection, request)
                await asyncio.sleep(0.005)
            await connection.client.say_goodbye()
    except (ProtocolError, SessionLost, TimeoutError):
        return False
    return True


async def _runs_pages(connection: Connection) -> bool:
    """Or workers, which live in the same kind of process."""
    processes = (await connection.send("SystemInfo.getProcessInfo"))["processInfo"]
    return any(process["type"] == "renderer" for process in processes)


async def _fail(connection: Connection, request: str) -> None:
    try:
        await connection.send("Fetch.failRequest", requestId=request, errorReason="Aborted")
    except ProtocolError:
        if request in connection.paused:
            raise
