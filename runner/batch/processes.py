"""Worker processes on this machine.

`ProcessPoolExecutor` will not do: one dead worker fails all its running items, and its workers outlive a killed parent.
"""

import logging
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, cast

from .attempt import Outcome, attempt

_SECONDS_TO_TIDY_UP = 10
# Never fork: the parent may have threads, and a browser's event loop.
_CONTEXT = multiprocessing.get_context("spawn")


class _Worker:
    def __init__(self) -> None:
        self.pipe, theirs = _CONTEXT.Pipe()
        self.process = _CONTEXT.Process(target=_serve, args=(theirs,), name="sira-worker")
        self.process.start()
        theirs.close()

    def bury(self, deadline: float) -> str:
        """Wait for the worker's end, end whatever it left running, and say how it ended."""
        self.pipe.close()
        wait([self.process.sentinel], max(0.0, deadline - time.monotonic()))
        # Before the join: until then no other process can be given this id.
        _kill_group(cast(int, self.process.pid))
        self.process.kill()
        self.process.join()
        code = self.process.exitcode or 0
        return f"signal {-code}" if code < 0 else f"exit code {code}"


class ProcessWorkers:
    def __init__(self, size: int) -> None:
        self._size = size
        self._idle: list[_Worker] = []
        self._busy: dict[_Worker, int] = {}

    def has_room(self) -> bool:
        return len(self._busy) < self._size

    def start(self, index: int, function: Callable[[Any], Any], item: Any) -> None:
        worker = self._idle.pop() if self._idle else _Worker()
        self._busy[worker] = index
        with suppress(OSError):  # next_outcome reports a dead worker
            worker.pipe.send((function, item))

    def next_outcome(self) -> tuple[int, Outcome]:
        worker = self._next_ready()
        try:
            outcome: Outcome | None = worker.pipe.recv() if worker.pipe.poll() else None
        except (EOFError, OSError):
            outcome = None
        index = self._busy.pop(worker)
        if outcome is None:
            cause = worker.bury(time.monotonic() + _SECONDS_TO_TIDY_UP)
            return index, Outcome(error=f"The worker died ({cause}).", lost=True)
        self._idle.append(worker)
        return index, outcome

    def close(self) -> None:
        for worker in self._busy:
            worker.process.terminate()
        for worker in self._idle:
            worker.pipe.close()
        deadline = time.monotonic() + _SECONDS_TO_TIDY_UP
        for worker in [*self._busy, *self._idle]:
            worker.bury(deadline)

    def _next_ready(self) -> _Worker:
        while True:
            # With a limit, because a dead worker's child may hold its pipe open.
            ready = wait([worker.pipe for worker in self._busy], timeout=1)
            for worker in self._busy:
                if worker.pipe in ready or not worker.process.is_alive():
                    return worker


def _serve(pipe: Connection) -> None:
    if sys.platform != "win32":
        # Ctrl-C then reaches the parent alone, and one signal reaches all that this worker starts.
        os.setpgid(0, 0)
    logging.getLogger("sira.secrets").disabled = True  # the batch has warned once for all its tasks
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    parent = cast(BaseProcess, multiprocessing.parent_process())
    threading.Thread(target=_follow, args=(parent,), daemon=True).start()
    try:
        with suppress(EOFError, OSError, KeyboardInterrupt):
            while True:
                pipe.send_bytes(_answer(pipe.recv_bytes()))
    finally:
        if not parent.is_alive():  # nobody is left to bury this worker
            _kill_group(os.getpid())


def _answer(message: bytes) -> bytes:
    try:
        return pickle.dumps(attempt(*pickle.loads(message)))
    except Exception as error:
        return pickle.dumps(Outcome.of_error(error))


def _follow(parent: BaseProcess) -> None:
    parent.join()
    if sys.platform == "win32":
        os._exit(1)
    # To the main thread itself: a signal that another thread takes would not wake it.
    signal.pthread_kill(cast(int, threading.main_thread().ident), signal.SIGTERM)
    time.sleep(_SECONDS_TO_TIDY_UP)
    _kill_group(os.getpid())


def _kill_group(leader: int) -> None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)
