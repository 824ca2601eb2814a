"""Running `sira` as a user does."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass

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


def processes_using(folder):
    """Those whose command line names the folder: give a browser a TMPDIR of its own to find it."""
    return [
        process
        for process in psutil.process_iter(["cmdline", "status"])
        if str(folder) in " ".join(process.info["cmdline"] or []) and process.info["status"] != psutil.STATUS_ZOMBIE
    ]
