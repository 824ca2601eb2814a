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
from .flags import PREFERENCES, flags_for
from .locate import find_chromium

_START_SECONDS = 60
_NOT_STARTED = "The browser did not start: "


class Process:
    """A temporary folder, and Chromium or the relay to the user's. Neither outlives this Python process."""

    def __init__(self, command: list[str], profile: Path | None, relay_to: str) -> None:
        order = {"command": command, "profile": profile and str(profile), "preferences": PREFERENCES}
        order |= {"is_relay": bool(relay_to)}
        reaper = Path(__file__).with_name("reaper.py")
        self.folder = Path()
        self._owner = os.getpid()
        self._mailbox, its_end = socket.socketpair()
        with its_end:
            self._reaper = subprocess.Popen(
                [sys.executable, "-I", "-S", str(reaper), str(self._owner), json.dumps(order)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                bufsize=0,
                start_new_session=True,
                pass_fds=[its_end.fileno()] if os.name == "posix" else [],
                env=os.environ | {"SIRA_RELAY_TO": relay_to} if relay_to else None,  # it may hold a key
            )
        atexit.register(self._stop_and_wait)

    def keep_open(self, connection: int) -> None:
        """Chromium sends what was held when its connection drops, so that must not happen before it has ended.

        The reaper never reads this, and a descriptor that is on its way stays open for as long as its receiver lives.
        """
        if os.name == "posix":
            with suppress(OSError):  # the reaper has ended, and the browser with it
                socket.send_fds(self._mailbox, [b"."], [connection])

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
        self._stop_and_wait()
        atexit.unregister(self._stop_and_wait)

    def _dismiss(self) -> None:
        assert self._reaper.stdin
        with suppress(OSError, ValueError), self._reaper.stdin as pipe:
            pipe.write(b".")

    def _stop_and_wait(self) -> None:
        if os.getpid() == self._owner and self._reaper.stdout:
            self._dismiss()
            self._reaper.wait()
            self._reaper.stdout.close()
            self._mailbox.close()


async def launch(options: Options) -> tuple[Process, str]:
    """The process and the address to connect to."""
    if options.cdp_url:
        return await _attach(options.cdp_url)
    command = await asyncio.to_thread(_command, options)
    if sys.platform == "linux" and os.geteuid() == 0:
        return await _start([*command, "--no-sandbox"], options.profile)
    try:
        return await _start(command, options.profile)
    except SetupError as error:
        if "sandbox" not in str(error).lower() and "namespace" not in str(error):
            raise
    logging.getLogger("sira").warning("Chromium's sandbox does not work on this system, so it runs without one.")
    return await _start([*command, "--no-sandbox"], options.profile)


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


def _command(options: Options) -> list[str]:
    program = find_chromium(options.executable_path)
    has_display = sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if not options.headless and not has_display:
        raise SetupError("A headed browser needs a display, and none is set: run headless, or under xvfb-run.")
    return [program, *adapter.arguments(flags_for(options), headless=options.headless)]


async def _start(command: list[str], profile: Path | None, relay_to: str = "") -> tuple[Process, str]:
    starting = asyncio.ensure_future(asyncio.to_thread(Process, command, profile, relay_to))
    try:
        process = await asyncio.shield(starting)
        await asyncio.to_thread(adapter.session_class)  # a slow import, while the browser starts
        news = await process.news()
        process.folder = Path(news.get("folder", ""))
        if "folder" in news:
            news = await process.news()
        if "error" in news:
            raise SetupError(f"{_NOT_STARTED}{_cause(news['error'], profile)}")
    except BaseException:
        await (await starting).stop()
        raise
    return process, news["address"]


def _cause(complaints: str, profile: Path | None) -> str:
    if profile and ("Singleton" in complaints or not complaints.strip()):
        return f"the profile {profile} is in use by another browser."
    lines = complaints.strip().splitlines() or ["it ended at once"]
    telling = [line for line in lines if "FATAL" in line or "sandbox" in line.lower()]
    return (telling or lines[-1:])[0].rpartition("] ")[2][:300]
