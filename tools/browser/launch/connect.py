"""A browser's life, from its launch to its end."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path

from ....errors import SetupError
from ..options import Options
from ..rehearsal.spare import spare_script
from ..tabs.connection import Connection
from ..tabs.tab import page_script
from ..traffic.gate import socket_guard
from ..writes.sockets import worker_script
from . import adapter
from .process import Process, launch

_CONNECT_SECONDS = 30


@asynccontextmanager
async def connected(options: Options) -> AsyncGenerator[tuple[Connection, Path]]:
    """With a temporary folder that lasts as long."""
    async with AsyncExitStack() as stack:
        await asyncio.to_thread(_prepare, options)
        process, address = await launch(options)
        stack.push_async_callback(process.stop)
        try:
            connection = Connection(await asyncio.wait_for(adapter.connect(address), _CONNECT_SECONDS))
        except Exception as error:
            where = address.partition("?")[0] if options.cdp_url else "the browser that was started"
            raise SetupError(f"Cannot connect to {where}: {str(error) or 'it does not answer'}.") from None
        stack.push_async_callback(connection.close)
        if not options.cdp_url:
            process.keep_open(connection.descriptor)
            stack.push_async_callback(process.stop)  # before the connection closes
        if options.profile:
            stack.push_async_callback(_close_gently, connection, process)
        yield connection, process.folder


def _prepare(options: Options) -> None:
    """All sessions share one event loop, so the disk is read here and not in the handlers that need the scripts."""
    page_script()
    socket_guard()
    worker_script()
    spare_script()
    if options.profile:
        try:
            options.profile.mkdir(parents=True, exist_ok=True)
            options.profile.chmod(0o700)
        except OSError as error:
            raise SetupError(f"Cannot use the profile {options.profile}: {error.strerror}.") from None


async def _close_gently(connection: Connection, process: Process) -> None:
    """Chromium writes a profile's cookies as it shuts down."""
    connection.post("Browser.close")
    with suppress(TimeoutError):
        await asyncio.wait_for(process.news(), _CONNECT_SECONDS)
