"""The only file of the browser layer that imports browser-use, whose 1.0 drops this class.

Its client speaks the protocol. Its profile is not used, since Chromium could not start until that was imported. Nor is
its session, whose watchdogs answer dialogs, load a remote logo, and share one lock among all sessions.
"""

import asyncio
import logging
import os
import threading
from asyncio.base_subprocess import BaseSubprocessTransport
from collections.abc import Callable, Generator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from typing import Any

_QUIET = {
    "ANONYMIZED_TELEMETRY": "false",
    "BROWSER_USE_CLOUD_SYNC": "false",
    "BROWSER_USE_VERSION_CHECK": "false",
    "BROWSER_USE_CALCULATE_COST": "false",
    "BROWSER_USE_DISABLE_EXTENSIONS": "1",
    "BROWSER_USE_SETUP_LOGGING": "false",
    "PYTHON_DOTENV_DISABLED": "1",
}
_PROTOCOL_LOGGERS = ("cdp_use.client", "cdp_use.cdp.registry")

_importing = threading.RLock()
_in_our_connection = ContextVar("in_our_connection", default=False)


@contextmanager
def quiet_import() -> Generator[None]:
    """Import browser_use inside this block: it loads no .env file, sets up no logging and patches nothing."""
    with _importing:
        before = {name: os.environ.get(name) for name in _QUIET}
        socket_logger = logging.getLogger("websockets.client")
        filters, finalizer = list(socket_logger.filters), BaseSubprocessTransport.__del__
        os.environ.update(_QUIET)
        try:
            yield
        finally:
            socket_logger.filters, BaseSubprocessTransport.__del__ = filters, finalizer
            _put_back(before)


def _put_back(variables: dict[str, str | None]) -> None:
    for name, value in variables.items():
        if value is None:
            del os.environ[name]
        else:
            os.environ[name] = value


@cache
def client_class() -> Any:
    with quiet_import():
        from browser_use.browser._cdp_timeout import TimeoutWrappedCDPClient

        TimeoutWrappedCDPClient("")  # the first one imports the protocol's domains
    for name in _PROTOCOL_LOGGERS:
        logging.getLogger(name).addFilter(lambda _: not _in_our_connection.get())
    return TimeoutWrappedCDPClient


class Client:
    """browser-use's protocol client, on a socket of ours."""

    def __init__(self, socket: Any) -> None:
        self._socket, self._theirs = socket, client_class()("")
        self._theirs.ws = socket
        self._theirs._message_handler_task = asyncio.create_task(self._listen())
        self.send = self._theirs.send_raw

    @property
    def descriptor(self) -> int:
        return self._socket.transport.get_extra_info("socket").fileno()

    def on(self, event: str, handler: Callable[[Any, str | None], None]) -> None:
        self._theirs._event_registry.register(event, handler)

    def forget_handlers(self) -> None:
        self._theirs._event_registry.clear()

    async def say_goodbye(self) -> None:
        """The browser then sends whatever is still held."""
        await self._socket.close()

    async def close(self) -> None:
        for unanswered in self._theirs.pending_requests.values():
            unanswered.add_done_callback(_overlook)
        self._socket.transport.abort()
        await self._theirs.stop()

    async def _listen(self) -> None:
        _in_our_connection.set(True)
        await self._theirs._handle_messages()


def _overlook(reply: "asyncio.Future[Any]") -> None:
    """Or asyncio reports that nobody saw it fail."""
    with suppress(asyncio.CancelledError):
        reply.exception()


async def connect(address: str) -> Client:
    """The address is on loopback, as even the user's browser is reached through the relay."""
    from websockets.asyncio.client import connect

    silent = logging.Logger("silent", logging.CRITICAL + 1)  # or every frame is logged, typed text included
    # Hanging up on a late pong or on a large upload would send the requests that are held.
    limits: dict[str, Any] = {"ping_interval": None, "max_size": None, "open_timeout": None}
    return Client(await connect(address, proxy=None, compression=None, logger=silent, **limits))
