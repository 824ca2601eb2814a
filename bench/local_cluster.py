"""A real Ray cluster of several nodes on this machine, which talks over loopback only."""

import importlib
import os
import secrets
import signal
import tempfile
from collections.abc import Callable, Generator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any
from unittest import mock

import psutil

from ..errors import SetupError
from ..runner.batch.cluster import import_ray


@dataclass(frozen=True)
class Node:
    roots: list[psutil.Process]

    def processes(self) -> list[psutil.Process]:
        found: list[psutil.Process] = []
        for root in self.roots:
            with suppress(psutil.NoSuchProcess):
                found += [root, *root.children(recursive=True)]
        return found

    def kill(self) -> None:
        """As a power cut would. `ray stop` would also end every other cluster on the machine."""
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                process.kill()


@dataclass(frozen=True)
class Cluster:
    address: str
    nodes: list[Node]  # the head first
    grow: Callable[[], None]  # by a node


@contextmanager
def local_cluster(nodes: int = 2, *, own_homes: bool = False, head_cpus: int = 1) -> Generator[Cluster]:
    """Nodes of one CPU each, which inherit this process's environment, but for SIRA_HOME with `own_homes`."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    # Otherwise Ray finds its own address by opening a socket towards a public name server.
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))  # a cluster admits only those who know it
    if import_ray()._private.ray_constants.ENABLE_RAY_CLUSTER:
        raise SetupError("Ray was imported before the local cluster was asked for, and would not keep to loopback.")
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True))
        stack.callback(signal.signal, signal.SIGTERM, signal.getsignal(signal.SIGTERM))  # Ray replaces the handler
        started: list[Node] = []
        cluster: Any = importlib.import_module("ray.cluster_utils").Cluster()

        def grow() -> None:
            home = {"SIRA_HOME": f"{folder}/home-{len(started)}"} if own_homes else {}
            # Even with the dashboard and statistics off, a head starts a server that asks cloud metadata addresses.
            with (
                mock.patch("ray._private.node.Node.start_api_server"),
                mock.patch.dict(os.environ, home, RAY_TMPDIR=folder),
            ):
                cpus = 1 if started else head_cpus
                node = cluster.add_node(
                    num_cpus=cpus, node_ip_address="127.0.0.1", include_dashboard=False, no_monitor=True
                )
            started.append(Node([psutil.Process(process.pid) for _, process in node.live_processes()]))
            stack.callback(node.kill_all_processes, check_alive=False, wait=True)
            stack.callback(started[-1].kill)

        for _ in range(nodes):
            grow()
        yield Cluster(cluster.address, started, grow)
