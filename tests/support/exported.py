"""Runs that are written straight into a journal, and their exported scripts."""

import os
import subprocess
import sys

from sira.journal.events import Acted, Finished, Observed, Started
from sira.journal.store import Journal, run_folder
from sira.state import ActionResult, Command, Evidence, Result, Step
from sira.tools.browser.launch import find_chromium


def play(script, folder, *flags, **env):
    """With sira out of reach, as for someone who has only Playwright."""
    (folder / "sira.py").write_text("raise ImportError")
    (folder / "script.py").write_text(script, encoding="utf-8")
    command = [sys.executable, folder / "script.py", "--timeout", "120", *flags]
    env = {name: value for name, value in os.environ.items() if name != "PASSWORD"} | env
    env["SIRA_CHROMIUM"] = find_chromium()
    return subprocess.run(command, env=env, cwd=folder, capture_output=True, text=True, stdin=subprocess.DEVNULL)


def recorded(*steps, url="http://127.0.0.1:1/", status="success", text="Done", secrets=()):
    journal = Journal(run_folder("r"))
    result = Result(status=status, outcome="answered", reason="", evidence=[Evidence(url=url, quote=text)])
    events = [Started(run_id="r", goal=text, mode="", model="", secrets=list(secrets)), Observed(url=url)]
    for event in [*events, *(Acted(record=step) for step in steps), Finished(result=result)]:
        journal.write(event)
    return "r"


def step(name, target=None, result=None, risk=None, intent="", **args):
    result = result or ActionResult(changed=True)
    return Step(number=1, intent=intent, command=Command(name=name, args=args), result=result, target=target, risk=risk)
