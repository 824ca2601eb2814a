"""Browsers that wait for a session: launched early, or left clean by an earlier one."""

import os
import threading
from collections.abc import Generator, Hashable
from contextlib import contextmanager
from dataclasses import dataclass

from ..options import Options
from .process import Process, command_for


@dataclass(frozen=True)
class _Waiting:
    kind: Hashable
    timer: threading.Timer | None


_lock = threading.Lock()
_waiting: dict[Process, _Waiting] = {}  # oldest first


def kind_of(options: Options) -> Hashable:
    """All that a browser is started with: the proxy and the allow-list are in its command line."""
    return os.getpid(), options.reuses_process, tuple(command_for(options)), frozenset(os.environ.copy().items())


def keep(process: Process, kind: Hashable, seconds: float | None) -> None:
    timer = threading.Timer(seconds, _end, [process]) if seconds else None
    with _lock:
        _waiting[process] = _Waiting(kind, timer)
    if timer:
        timer.daemon = True
        timer.start()


def take(kind: Hashable) -> Process | None:
    with _lock:
        process = next((each for each in reversed(_waiting) if _waiting[each].kind == kind), None)
        return process if process and _remove(process) else None


def make_room() -> None:
    """Before a launch, so that browsers of other kinds do not add up beyond a service's cap."""
    with _lock:
        oldest = next((each for each in _waiting if each.sessions), None)
    if oldest:
        _end(oldest)


@contextmanager
def launched_early(options: Options) -> Generator[None]:
    """Chromium starts while the block prepares its session. It ends with the block if no session took it."""
    kind = kind_of(options) if options.is_disposable else None
    with _lock:
        is_needed = kind is not None and all(waiting.kind != kind for waiting in _waiting.values())
    process = Process(command_for(options), None) if is_needed else None
    try:
        if process:
            keep(process, kind, None)
        yield
    finally:
        if process and not process.sessions:
            _end(process)


def _end(process: Process) -> None:
    with _lock:
        was_waiting = _remove(process)
    if was_waiting:
        process.stop_and_wait()


def _remove(process: Process) -> bool:
    waiting = _waiting.pop(process, None)
    if waiting and waiting.timer:
        waiting.timer.cancel()
    return waiting is not None
