"""Finding a Chromium to run."""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

from ....errors import SetupError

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
    return min(programs, key=_is_snap)


def _is_snap(program: str) -> bool:
    """Also the script that Ubuntu installs in the snap's name."""
    with suppress(OSError), Path(program).open("rb") as file:
        start = file.read(4096)
        if start.startswith(b"#!") and re.search(rb"/snap/bin/|\bsnap run\b", start):
            return True
    return program.startswith("/snap/") or Path(program).resolve().name == "snap"
