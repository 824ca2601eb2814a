"""Functions for pool workers, which must be able to import them by name."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil


def until(condition):
    """Waits for as long as it takes: the test's own time limit ends a wait that never would."""
    while not (value := condition()):
        time.sleep(0.05)
    return value


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def chore(order):
    """Does what `order`, a verb and a file, says."""
    verb, path = order[0], Path(order[1])
    if verb == "raise":
        raise KeyError("no such\nthing")
    if verb == "unpicklable":
        return lambda: None
    if verb == "await":
        until(path.exists)
    if verb == "die" or (verb == "die once" and not path.exists()):
        path.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    if verb == "hang" or (verb == "hang once" and not path.exists()):
        _hang_with_child(path)
    return os.getpid()


def _hang_with_child(path):
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    try:
        path.with_suffix(".part").write_text(f"{os.getpid()} {child.pid}")
        path.with_suffix(".part").replace(path)
        time.sleep(600)
    finally:
        path.with_suffix(".tidied").touch()


def hanging_pids(path):
    until(path.exists)
    return [int(pid) for pid in path.read_text().split()]
