"""Running `sira` as a user does."""

import json
import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from multiprocessing import forkserver
from pathlib import Path
from unittest import mock

import psutil

from sira.cli.main import main

SIRA = [sys.executable, "-P", "-m", "sira"]


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def sira(*args, **env):
    """In a new process."""
    done = subprocess.run(
        [*SIRA, *map(str, args)], capture_output=True, text=True, stdin=subprocess.DEVNULL, env=os.environ | env
    )
    return Ran(done.returncode, done.stdout, done.stderr)


def sira_here(capfd, *args):
    """In this process, which saves the seconds that importing takes."""
    capfd.readouterr()
    code = main(list(map(str, args)))
    return Ran(code, *capfd.readouterr())


def forking():
    """Makes processes that are forked from one that has done the slow imports."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(
        ["sira.runner.run", "sira.models.chat", "sira.cli.live", "langchain_openai", "pytest", "support.preloaded"]
    )
    path = os.pathsep.join(filter(None, [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")]))
    with mock.patch.dict(os.environ, PYTHONPATH=path):  # the server ignores our sys.path
        forkserver.ensure_running()
    return context


def sira_forked(*args, **env):
    """A started process of its own."""
    process = forking().Process(target=run_quietly, args=(args, os.environ | env))
    process.start()
    return process


def run_quietly(args, env):
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir = None
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits SIG_IGN
    for stream in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    sys.exit(main(args))


def files_holding(folder, *needles):
    needles = [each if isinstance(each, bytes) else each.encode() for each in needles]
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return [path.name for path in files if any(needle in path.read_bytes() for needle in needles)]


def processes_using(folder):
    """Those whose command line names the folder: give a browser a TMPDIR of its own to find it."""
    return [
        process
        for process in psutil.process_iter(["cmdline", "status"])
        if str(folder) in " ".join(process.info["cmdline"] or []) and process.info["status"] != psutil.STATUS_ZOMBIE
    ]


def browsers():
    return {child.pid for child in psutil.Process().children(recursive=True) if _is_browser(child)}


def _is_browser(process):
    try:
        return "chrom" in process.name() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
