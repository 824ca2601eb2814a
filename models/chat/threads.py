"""Concurrency for requests. The threads are daemons, so that Ctrl-C never waits for a provider."""

import contextvars
import threading
import time
from collections.abc import Callable, Generator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import Any, TypeVar

from ..reasoner import Meter

T = TypeVar("T")

_GLANCE_SECONDS = 0.2


def in_background(work: Callable[[], T]) -> Future[T]:
    """In a copy of the caller's context, which is where LangChain finds the host's callbacks."""
    future: Future[T] = Future()

    def finish() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(finish,), daemon=True).start()
    return future


def linger(seconds: float, meter: Meter, until: Future[Any] | None = None) -> None:
    """Wait, but never past the run's time, which ends at once when the run is abandoned."""
    deadline, future = time.monotonic() + seconds, until or Future[None]()
    while not future.done() and (remaining := deadline - time.monotonic()) > 0:
        if (left := meter.seconds_left()) is not None and left <= 0:
            return
        wait([future], min(remaining, _GLANCE_SECONDS))


class Slots:
    """Caps the requests under way, across all the runs that share a reasoner."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._taken = 0

    @contextmanager
    def take(self, limit: int) -> Generator[None]:
        with self._changed:
            self._changed.wait_for(lambda: self._taken < limit)
            self._taken += 1
        try:
            yield
        finally:
            with self._changed:
                self._taken -= 1
                self._changed.notify_all()
