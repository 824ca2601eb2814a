"""A browser's life, from its launch to its end."""

import asyncio
import shutil
from collections.abc import AsyncGenerator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path

from ....errors import SessionLost, SetupError
from ..errors import ProtocolError
from ..options import Options
from ..rehearsal.spare import spare_script
from ..tabs.connection import Connection
from ..tabs.tab import page_script
from ..traffic.gate import socket_guard
from ..writes.sockets import worker_script
from . import adapter, standby
from .isolation import clear, isolate
from .process import Process, launch

_CONNECT_SECONDS = 30
_STANDBY_SECONDS = 15.0
_SESSIONS_PER_PROCESS = 200  # a browser grows with use


@asynccontextmanager
async def connected(options: Options) -> AsyncGenerator[tuple[Connection, Path]]:
    """With a temporary folder that lasts as long."""
    await asyncio.to_thread(_prepare, options)
    kind = await asyncio.to_thread(standby.kind_of, options) if options.is_disposable else None
    async with AsyncExitStack() as stack:
        process, connection = await _open(options, standby.take(kind), stack)
        scratch = process.folder / f"session-{process.sessions}"
        await asyncio.to_thread(scratch.mkdir)
        yield connection, scratch
        if connection.context and process.sessions + 1 < _SESSIONS_PER_PROCESS and await clear(connection):
            await connection.close()
            await asyncio.to_thread(shutil.rmtree, scratch, ignore_errors=True)
            process.let_go()
            process.sessions += 1
            stack.pop_all()
            standby.keep(process, kind, min(options.idle_timeout or _STANDBY_SECONDS, _STANDBY_SECONDS))


async def _open(options: Options, waiting: Process | None, stack: AsyncExitStack) -> tuple[Process, Connection]:
    if waiting and waiting.sessions:
        with suppress(SetupError):  # it crashed while it waited
            return waiting, await _connect(options, waiting, stack)
        await stack.aclose()
        waiting = None
    elif options.reuses_process and not waiting:
        await asyncio.to_thread(standby.make_room)
    process, _ = await launch(options, waiting)
    return process, await _connect(options, process, stack)


async def _connect(options: Options, process: Process, stack: AsyncExitStack) -> Connection:
    stack.push_async_callback(process.stop)
    try:
        connection = Connection(await asyncio.wait_for(adapter.connect(process.address), _CONNECT_SECONDS))
    except Exception as error:
        where = (options.cdp_url or "the browser that was started").partition("?")[0]
        raise SetupError(f"Cannot connect to {where}: {str(error) or 'it does not answer'}.") from None
    stack.push_async_callback(connection.close)
    if not options.cdp_url:
        process.keep_open(connection.client.descriptor)
        stack.push_async_callback(process.stop)  # before the connection closes
    if options.profile:
        stack.push_async_callback(_close_gently, connection, process)
    if options.reuses_process:
        try:
            await isolate(connection)
        except (ProtocolError, SessionLost) as error:
            if process.sessions or isinstance(error, SessionLost):  # else a policy forbids it, and none is reused
                raise SetupError(f"The browser cannot be set up: {error}") from None
    return connection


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
