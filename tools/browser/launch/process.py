"""Running Chromium under the reaper."""

import asyncio
import atexit
import json
import logging
import os
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from ....errors import SetupError
from ..options import Options
from . import adapter
from .flags import PREFERENCES, WITHOUT_SANDBOX, flags_for
from .locate import find_chromium

_START_SECONDS = 60
_NOT_STARTED = "The browser did not start: "


class Process:
    """A temporary folder, and Chromium or the relay to the user's. Neither outlives this Python process."""

    def __init__(self, command: list[str], profile: Path | None, relay_to: str = "") -> None:
        order = {"command": command, "profile": profile and str(profile), "preferences": PREFERENCES}
        order |= {"is_relay": bool(relay_to)}
        reaper = Path(__file__).with_name("reaper.py")
        self.folder, self.address = Path(), ""
        self.sessions = 0  # that it has served to their end
        self._owner = os.getpid()
        self._mailbox, self._its_end = socket.socketpair()
        self._reaper = subprocess.Popen(
            [sys.executable, "-I", "-S", str(reaper), str(self._owner), json.dumps(order)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
            pass_fds=[self._its_end.fileno()] if os.name == "posix" else [],
            env=os.environ | {"SIRA_RELAY_TO": relay_to} if relay_to else None,  # it may hold a key
        )
        atexit.register(self.stop_and_wait)

    def keep_open(self, connection: int) -> None:
        """Chromium sends what was held when its connection drops, so that must not happen before it has ended.

        The reaper never reads this, and a descriptor that is on its way stays open for as long as its receiver lives.
        """
        if os.name == "posix":
            socket.send_fds(self._mailbox, [b"."], [connection])

    def let_go(self) -> None:
        """Takes back the connection that was kept open."""
        if os.name == "posix":
            os.close(socket.recv_fds(self._its_end, 1, 1)[1][0])

    async def news(self) -> dict[str, str]:
        """The reaper's next report: its folder first, then the browser's address, and an error once it has ended."""
        assert self._reaper.stdout
        try:
            line = await asyncio.wait_for(asyncio.to_thread(self._reaper.stdout.readline), _START_SECONDS)
        except TimeoutError:
            return {"error": f"it was not ready after {_START_SECONDS} s"}
        return json.loads(line) if line else {"error": "its launcher ended"}

    async def stop(self) -> None:
        self._dismiss()
        while self._reaper.poll() is None:
            await asyncio.sleep(0.01)
        self.stop_and_wait()

    def stop_and_wait(self) -> None:
        if os.getpid() == self._owner and self._reaper.stdout:
            self._dismiss()
            self._reaper.wait()
            for end in (self._reaper.stdout, self._mailbox, self._its_end):
                end.close()
            atexit.unregister(self.stop_and_wait)

    def _dismiss(self) -> None:
        assert self._reaper.stdin
        with suppress(OSError, ValueError), self._reaper.stdin as pipe:
            pipe.write(b".")


async def launch(options: Options, begun: Process | None = None) -> tuple[Process, str]:
    """The process and the address to connect to. `begun` was launched early, with the same command."""
    if options.cdp_url:
        return await _attach(options.cdp_url)
    try:
        if begun:
            return await _ready(begun, None)
        return await _start(await asyncio.to_thread(command_for, options), options.profile)
    except SetupError as error:
        is_the_sandbox = "sandbox" in str(error).lower() or "namespace" in str(error)
        if _is_root() or not (is_the_sandbox and str(error).startswith(_NOT_STARTED)):
            raise
    logging.getLogger("sira").warning("Chromium's sandbox does not work on this system, so it runs without one.")
    return await _start([*await asyncio.to_thread(command_for, options), *WITHOUT_SANDBOX], options.profile)


async def _attach(cdp_url: str) -> tuple[Process, str]:
    relay = [sys.executable, "-P", str(Path(__file__).with_name("relay.py"))]
    try:
        return await _start(relay, None, await asyncio.to_thread(_socket_address, cdp_url))
    except Exception as error:
        cause = str(error).removeprefix(_NOT_STARTED) or "it does not answer"
        raise SetupError(f"Cannot connect to {cdp_url.partition('?')[0]}: {cause}.") from None


def _socket_address(cdp_url: str) -> str:
    if cdp_url.startswith("ws"):
        return cdp_url
    import httpx  # slow to import

    parts = urlsplit(cdp_url)
    url = parts._replace(path=f"{parts.path.rstrip('/').removesuffix('/json/version')}/json/version").geturl()
    reply = httpx.get(url, timeout=30, trust_env=parts.hostname not in ("localhost", "127.0.0.1", "::1"))
    try:
        return reply.json()["webSocketDebuggerUrl"]
    except (ValueError, KeyError, TypeError):
        raise SetupError(
            f"it answers with HTTP {reply.status_code}, but not as a browser's debugging port does"
        ) from None


def command_for(options: Options) -> list[str]:
    program = find_chromium(options.executable_path)
    has_display = sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if not options.headless and not has_display:
        raise SetupError("A headed browser needs a display, and none is set: run headless, or under xvfb-run.")
    return [program, *flags_for(options), *(WITHOUT_SANDBOX if _is_root() else ())]


def _is_root() -> bool:
    return sys.platform == "linux" and os.geteuid() == 0


async def _start(command: list[str], profile: Path | None, relay_to: str = "") -> tuple[Process, str]:
    starting = asyncio.ensure_future(asyncio.to_thread(Process, command, profile, relay_to))
    try:
        process = await asyncio.shield(starting)
    except BaseException:
        await (await starting).stop()
        raise
    return await _ready(process, profile)


async def _ready(process: Process, profile: Path | None) -> tuple[Process, str]:
    try:
        await asyncio.to_thread(adapter.client_class)  # a slow import, while the browser starts
        news = await process.news()
        process.folder = Path(news.get("folder", ""))
        if "folder" in news:
            news = await process.news()
        if "error" in news:
            raise SetupError(f"{_NOT_STARTED}{_cause(news['error'], profile)}")
    except BaseException:
        await process.stop()
        raise
    process.address = news["address"]
    return process, process.address


def _cause(complaints: str, profile: Path | None) -> str:
    if profile and ("Singleton" in complaints or not complaints.strip()):
        return f"the profile {profile} is in use by another browser."
    lines = complaints.strip().splitlines() or ["it ended at once"]
    telling = [line for line in lines if "FATAL" in line or "sandbox" in line.lower()]
    return (telling or lines[-1:])[0].rpartition("] ")[2][:300]
