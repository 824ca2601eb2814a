"""Commands and events of the Chrome DevTools Protocol."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Coroutine
from typing import Any

from ....errors import SessionLost
from ..errors import ProtocolError

Message = dict[str, Any]  # shaped by the protocol, and kept inside this package
Handler = Callable[[Message, str], None]


class Connection:
    def __init__(self, browser_session: Any) -> None:
        self._owner = browser_session
        self._client = browser_session.cdp_client
        self._handlers: dict[str, list[Handler]] = defaultdict(list)
        self._tasks: set[asyncio.Future[Any]] = set()

    @property
    def descriptor(self) -> int:
        return self._client.ws.transport.get_extra_info("socket").fileno()

    async def send(self, method: str, session: str = "", /, **params: Any) -> Message:
        """`session` is that of a tab or frame; empty for the browser itself."""
        try:
            return await self._client.send_raw(method, params, session)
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

        self._client._event_registry.register(event, notify)

    def start(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        """Run in the background until the connection closes. A failure matters only to whoever awaits it."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._forget)
        return task

    def post(self, method: str, session: str = "", /, **params: Any) -> asyncio.Task[Message]:
        """Send without waiting. Commands leave in the order in which they were posted."""
        return self.start(self.send(method, session, **params))

    async def close(self) -> None:
        self._client._event_registry.clear()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        for unanswered in self._client.pending_requests.values():
            unanswered.add_done_callback(self._forget)  # or asyncio reports that nobody saw it fail
        self._client.ws.transport.abort()  # a goodbye would release what is held, if the browser still runs
        await self._owner.reset()

    def _forget(self, task: asyncio.Future[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled():
            task.exception()
