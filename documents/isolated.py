"""Has a file parsed in a process of its own, so that a parser that hangs, swells or crashes ends only that."""

import base64
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from ..tables.room import Room
from .content import MAX_BYTES, Content, FileError, Grid

SECONDS, MEMORY = 120, 2_000_000_000
_WORKER = ("-P", "-m", f"{__package__}.worker")
_PULSE_SECONDS = 0.1


def read_file(path: Path, room: Room, check: Callable[[], None] = lambda: None) -> Content:
    """`check` is called while it waits, and may raise to end the reading."""
    answer = _asked(path, {"room": room}, check)
    answer["grids"] = [Grid(**grid) for grid in answer["grids"]]
    return Content(**answer)


def draw_pages(path: Path, numbers: Sequence[int], check: Callable[[], None] = lambda: None) -> list[bytes]:
    """Of a PDF, as JPEGs."""
    return [base64.b64decode(picture) for picture in _asked(path, {"pages": numbers}, check)["pictures"]]


def _asked(path: Path, job: dict[str, Any], check: Callable[[], None]) -> dict[str, Any]:
    if not path.is_file():
        raise FileError("it is not on this machine any more.")
    if (size := path.stat().st_size) > MAX_BYTES:
        raise FileError(f"it is too large: it has {size:,} bytes, and the limit is {MAX_BYTES:,}.")
    command = [sys.executable, *_WORKER, json.dumps({"path": str(path), **job})]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=quiet, stdout=subprocess.PIPE, stderr=quiet, env=environment) as process:
        try:
            output = _output_of(process, check)
        finally:
            process.kill()
    try:
        answer = json.loads(output)
    except ValueError:
        raise FileError("it is damaged: its reader failed on it.") from None
    if "error" in answer:
        raise FileError(answer["error"])
    return answer


def _output_of(process: "subprocess.Popen[bytes]", check: Callable[[], None]) -> bytes:
    deadline = time.monotonic() + SECONDS
    while time.monotonic() < deadline:
        with suppress(subprocess.TimeoutExpired):
            return process.communicate(timeout=_PULSE_SECONDS)[0]
        check()
        with suppress(psutil.Error):
            if psutil.Process(process.pid).memory_info().rss > MEMORY:
                raise FileError(f"it is too large or damaged: reading it takes over {MEMORY // 10**6:,} MB of memory.")
    raise FileError(f"it is too large or damaged: reading it takes over {SECONDS:g} seconds.")
