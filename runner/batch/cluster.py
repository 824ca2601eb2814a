"""Workers on a Ray cluster."""

import importlib
import logging
import os
import socket
import time
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from ...errors import SetupError
from .attempt import Outcome, attempt

_SECONDS_TO_CONNECT = 10
_MINUTES_TO_SCALE_UP = 10


class ClusterWorkers:
    def __init__(self, address: str, size: int | None) -> None:
        if address != "auto":
            _check_reachable(address)
        self._ray = import_ray()
        self._connected_here = not self._ray.is_initialized()
        if self._connected_here:
            _connect(self._ray, address)
        self._size = size
        # The pool does the retrying, so that it can count. A worker process serves many items, and imports once.
        self._attempt = self._ray.remote(num_cpus=1, max_retries=0)(attempt)
        self._running: dict[Any, int] = {}
        self._without_cpus_since: float | None = None

    def has_room(self) -> bool:
        return len(self._running) < (self._size or max(1, int(self._ray.cluster_resources().get("CPU", 0))))

    def start(self, index: int, function: Callable[[Any], Any], item: Any) -> None:
        self._running[self._attempt.remote(function, item)] = index

    def next_outcome(self) -> tuple[int, Outcome]:
        ready: list[Any] = []
        while not ready:
            self._check_for_cpus()
            ready, _ = self._ray.wait(list(self._running), timeout=5)
        index = self._running.pop(ready[0])
        try:
            return index, self._ray.get(ready[0])
        except self._ray.exceptions.RayTaskError as error:
            return index, Outcome.of_error(error.cause)
        except self._ray.exceptions.RayError as error:
            return index, Outcome(error=f"The worker died ({type(error).__name__}).", lost=True)

    def close(self) -> None:
        for task in self._running:
            self._ray.cancel(task)
        if self._connected_here:
            self._ray.shutdown()

    def _check_for_cpus(self) -> None:
        """An autoscaling cluster may have none until it sees tasks waiting."""
        if self._ray.cluster_resources().get("CPU"):
            self._without_cpus_since = None
        elif self._without_cpus_since is None:
            self._without_cpus_since = time.monotonic()
            logging.getLogger("sira").warning(
                "The Ray cluster has no CPU yet: waiting up to %s minutes for a node to join.", _MINUTES_TO_SCALE_UP
            )
        elif time.monotonic() - self._without_cpus_since > 60 * _MINUTES_TO_SCALE_UP:
            raise SetupError("No node of the Ray cluster has a CPU to work with: add one, and run this again.")


def import_ray() -> Any:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        return importlib.import_module("ray")
    except ImportError:
        raise SetupError("Running on a cluster needs Ray: pip install 'sira-graph[ray]'.") from None


def _connect(ray: Any, address: str) -> None:
    try:
        ray.init(address=address, logging_level="ERROR", log_to_driver=False)
    except Exception as error:  # a wrong token, version or node each raises a kind of its own
        raise SetupError(f"Cannot join the Ray cluster at {address}: {' '.join(str(error).split())}") from None


def _check_reachable(address: str) -> None:
    """Ray itself tries a wrong address for minutes."""
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or not port:
        raise SetupError(f"{address!r} is not a Ray address: give HOST:PORT, ray://HOST:PORT or auto.")
    try:
        socket.create_connection((host, port), _SECONDS_TO_CONNECT).close()
    except OSError as error:
        raise SetupError(f"No Ray cluster answers at {address}: {error.strerror or error}.") from None
