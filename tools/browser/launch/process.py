"""Finding Chromium and running it under the reaper."""

import asyncio
import atexit
import json
import logging
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import getproxies

from ....errors import SetupError
from ..options import Options
from . import adapter

_START_SECONDS = 60
_COMMANDS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge")
_INSTALLED = (
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    "/opt/google/chrome/chrome",
    "$PROGRAMFILES/Google/Chrome/Application/chrome.exe",
    "$LOCALAPPDATA/Google/Chrome/Application/chrome.exe",
    "${PROGRAMFILES(X86)}/Microsoft/Edge/Application/msedge.exe",
)
_PLAYWRIGHT_CACHES = (
    "$PLAYWRIGHT_BROWSERS_PATH",
    "~/.cache/ms-playwright",
    "~/Library/Caches/ms-playwright",
    "$LOCALAPPDATA/ms-playwright",
)
_PLAYWRIGHT_BUILDS = ("chrome-linux*/chrome", "chrome-mac*/*.app/Contents/MacOS/*", "chrome-win*/chrome.exe")

_NOWHERE = "http://127.0.0.1:0"  # for services that no flag turns off: Chromium never connects to port 0
_FLAGS = (
    "--remote-debugging-port=0",
    "--no-startup-window",
    "--disable-auto-reload",
    "--disable-smooth-scrolling",
    "--disable-extensions",
    "--disable-default-apps",
    "--disable-component-extensions-with-background-pages",
    "--mute-audio",
    "--password-store=basic",
    "--use-mock-keychain",
    f"--gaia-url={_NOWHERE}",
    f"--gcm-checkin-url={_NOWHERE}",
    f"--component-updater=url-source={_NOWHERE}",
    "--disable-features=NetworkTimeServiceQuerying,Prerender2,PreconnectToSearch,AimEnabled,"
    "SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,WebUIReloadButton",
)
_PREFERENCES: dict[str, object] = {
    "plugins": {"always_open_pdf_externally": True},  # the viewer shows nothing that can be read
    "net": {"network_prediction_options": 2},
    "credentials_enable_service": False,
    "profile": {"password_manager_leak_detection": False},
    "autofill": {"profile_enabled": False, "credit_card_enabled": False},
    "safebrowsing": {"enabled": False},
    "search": {"suggest_enabled": False},
    "browser": {"enable_spellchecking": False},
    "spellcheck": {"dictionaries": [], "dictionary": ""},
    "alternate_error_pages": {"enabled": False},
}


def find_chromium(given: str | None = None) -> str:
    chosen = given or os.environ.get("SIRA_CHROMIUM")
    if chosen:
        found = shutil.which(str(Path(chosen).expanduser()))
        if not found:
            raise SetupError(f"No browser at {chosen}: give the path of a Chromium or Chrome program.")
        return found
    caches = [Path(os.path.expandvars(cache)).expanduser() for cache in _PLAYWRIGHT_CACHES]
    builds = [path for cache in caches for build in _PLAYWRIGHT_BUILDS for path in cache.glob(f"chromium-*/{build}")]
    candidates = [*_COMMANDS, *map(os.path.expandvars, _INSTALLED), *map(str, sorted(builds, reverse=True))]
    programs = [program for program in map(shutil.which, candidates) if program]
    if not programs:
        raise SetupError(
            "No browser found: install Chromium (`apt install chromium`, or `pip install playwright && "
            "playwright install chromium`), or set SIRA_CHROMIUM to a Chromium or Chrome program."
        )
    # A snap cannot see the temporary folder, so it comes last.
    return min(programs, key=lambda program: program.startswith("/snap/"))


class Process:
    """A temporary folder and, unless the browser is the user's, Chromium. Neither outlives this Python process."""

    def __init__(self, command: list[str], profile: Path | None) -> None:
        order = {"command": command, "profile": profile and str(profile), "preferences": _PREFERENCES}
        reaper = Path(__file__).with_name("reaper.py")
        self.folder = Path()
        self._owner = os.getpid()
        self._reaper = subprocess.Popen(
            [sys.executable, "-I", "-S", str(reaper), str(self._owner), json.dumps(order)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        )
        atexit.register(self._stop_and_wait)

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


async def launch(options: Options) -> tuple[Process, str]:
    """The process and the address to connect to."""
    if options.cdp_url:
        return await _start([], None, options.cdp_url)
    program = find_chromium(options.executable_path)
    has_display = sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if not options.headless and not has_display:
        raise SetupError("A headed browser needs a display, and none is set: run headless, or under xvfb-run.")
    command = [program, *await asyncio.to_thread(adapter.arguments, _flags(options), headless=options.headless)]
    if sys.platform == "linux" and os.geteuid() == 0:
        return await _start([*command, "--no-sandbox"], options.profile)
    try:
        return await _start(command, options.profile)
    except SetupError as error:
        if "sandbox" not in str(error).lower() and "namespace" not in str(error):
            raise
    logging.getLogger("sira").warning("Chromium's sandbox does not work on this system, so it runs without one.")
    return await _start([*command, "--no-sandbox"], options.profile)


def _flags(options: Options) -> list[str]:
    flags: list[str] = [*_FLAGS, "--disable-gpu"] if options.headless else list(_FLAGS)
    if options.proxy:
        flags += [f"--proxy-server={options.proxy.server}", "--proxy-bypass-list=<-loopback>"]
    if options.allowlist.is_limited:
        # Sockets and preconnects pass no request filter, but they must resolve a name.
        named = [url if "://" in url else f"//{url}" for scheme, url in getproxies().items() if scheme != "no"]
        proxies = [options.proxy.host] if options.proxy else [urlsplit(url).hostname for url in named]
        rules = [*options.allowlist.resolver_rules(), *(f"EXCLUDE {host}" for host in proxies)]
        flags.append(f"--host-resolver-rules={', '.join(rules)}, MAP * ~NOTFOUND")
    return flags


async def _start(command: list[str], profile: Path | None, address: str = "") -> tuple[Process, str]:
    process = Process(command, profile)
    try:
        await asyncio.to_thread(adapter.session_class)  # a slow import, while the browser starts
        news = await process.news()
        process.folder = Path(news.get("folder", ""))
        if command and "folder" in news:
            news = await process.news()
        if "error" in news:
            raise SetupError(f"The browser did not start: {_cause(news['error'], profile)}")
    except BaseException:
        await process.stop()
        raise
    return process, address or news["address"]


def _cause(complaints: str, profile: Path | None) -> str:
    if profile and ("Singleton" in complaints or not complaints.strip()):
        return f"the profile {profile} is in use by another browser."
    lines = complaints.strip().splitlines() or ["it ended at once"]
    telling = [line for line in lines if "FATAL" in line or "sandbox" in line.lower()]
    return (telling or lines[-1:])[0].rpartition("] ")[2][:300]
