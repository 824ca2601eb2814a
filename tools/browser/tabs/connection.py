"""Commands and events of the Chrome DevTools Protocol."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Coroutine
from typing import Any

from ....errors import SessionLost
from ..errors import ProtocolError
from ..launch.adapter import Client

Message = dict[str, Any]  # shaped by the protocol, and kept inside this package
Handler = Callable[[Message, str], None]

_ANSWERS = {"Fetch.continueRequest", "Fetch.failRequest", "Fetch.fulfillRequest"}
_OF_A_CONTEXT = {
    "Browser.cancelDownload",
    "Browser.setDownloadBehavior",
    "Storage.clearCookies",
    "Storage.getCookies",
    "Storage.setCookies",
    "Target.createTarget",
    "Target.disposeBrowserContext",
}


class Connection:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.context: str | None = None  # the session's own, in a browser that serves one session after another
        self.paused: set[str] = set()  # requests that the browser would send if the connection closed
        self._handlers: dict[str, list[Handler]] = defaultdict(list)
        self._tasks: set[asyncio.Future[Any]] = set()
        self._track_paused()

    async def send(self, method: str, session: str = "", /, **params: Any) -> Message:
        """`session` is that of a tab or frame; empty for the browser itself."""
        if self.context and method in _OF_A_CONTEXT:
            params["browserContextId"] = self.context
        try:
            return await self._send(method, session, params)
        except RuntimeError as error:
            detail: Any = error.args[0]
            if isinstance(detail, str):
                raise SessionLost("The browser session is closed.") from None
            raise ProtocolError(detail.get("message", "the browser refused")) from None
        except TimeoutError:
            raise SessionLost("The browser stopped answering.") from None
        except Exception:
            raise SessionLost("The browser crashed or was closed.") from None

    def on(self, event: str, handler: Handler) -> None:
        """The handler gets the event's parameters and its session. It must not block."""
        handlers = self._handlers[event]
        handlers.append(handler)

        def notify(params: Message, session: str | None) -> None:
            for each in handlers:
                each(params, session or "")

        self.client.on(event, notify)

    def start(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        """Run in the background until the connection closes. A failure matters only to whoever awaits it."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._forget)
        return task

    def post(self, method: str, session: str = "", /, **params: Any) -> asyncio.Task[Message]:
        """Send without waiting. Commands leave in the order in which they were posted."""
        return self.start(self.send(method, session, **params))

    async def reset(self) -> None:
        """Drops the handlers and the work in the background."""
        self._handlers.clear()
        self.client.forget_handlers()
        self._track_paused()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def close(self) -> None:
        """With no goodbye, which would release what is held if the browser still runs."""
        await self.reset()
        await self.client.close()

    async def _send(self, method: str, session: str, params: Message) -> Message:
        if method not in _ANSWERS:
            return await self.client.send(method, params, session)
        try:
            reply = await self.client.send(method, params, session)
        except RuntimeError as error:
            if "Invalid InterceptionId" in str(error):  # the request is gone
                self.paused.discard(params["requestId"])
            raise
        self.paused.discard(params["requestId"])
        return reply

    def _track_paused(self) -> None:
        self.on("Fetch.requestPaused", lambda params, _: self.paused.add(params["requestId"]))

    def _forget(self, task: asyncio.Future[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled():
            task.exception()
