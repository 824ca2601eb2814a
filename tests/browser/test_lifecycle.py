"""Nothing outlives a run, and nothing hangs one."""

import asyncio
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil
import pytest

from sira.errors import SessionLost
from sira.tools.browser import Browser
from support.browser import PATIENCE, driven

SCRIPT = """
import asyncio, sys
from sira.tools.browser import Browser
from sira.tools.loop import wait

async def main():
    async with Browser().session() as page:
        await page.observe()
        print("open", flush=True)
        await asyncio.sleep(300 if sys.argv[1] == "stay" else 0)

if sys.argv[1] == "forget":
    held = Browser().session()
    wait(held.__aenter__())
    print("open", flush=True)
else:
    asyncio.run(main())
"""


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def processes_using(folder):
    """The reaper by its environment, Chromium by its arguments."""
    return [
        process
        for process in psutil.process_iter(["cmdline", "environ"])
        if str(folder) in " ".join(process.info["cmdline"] or ())
        or str(folder) in (process.info["environ"] or {}).get("TMPDIR", "")
    ]


@pytest.fixture
def scratch(monkeypatch):
    with tempfile.TemporaryDirectory() as folder:  # short enough for Chromium's socket, unlike tmp_path
        monkeypatch.setenv("TMPDIR", folder)
        yield Path(folder)


@pytest.mark.parametrize("ending", ["leave", "forget"])
def test_nothing_is_left_after_an_exit(scratch, ending):
    done = subprocess.run([sys.executable, "-c", SCRIPT, ending], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("open\n", "")
    assert not processes_using(scratch) and not list(scratch.iterdir())


@pytest.mark.parametrize(
    ("number", "moment"),
    [(signal.SIGINT, "open"), (signal.SIGTERM, "open"), (signal.SIGKILL, "open"), (signal.SIGKILL, "launch")],
)
def test_nothing_is_left_after_a_signal(scratch, number, moment):
    # A background job inherits an ignored SIGINT.
    script = f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n{SCRIPT}"
    with subprocess.Popen(
        [sys.executable, "-c", script, "stay"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as run:
        if moment == "open":
            assert run.stdout.readline() == b"open\n" and len(processes_using(scratch)) > 3
        else:
            eventually(lambda: list(scratch.glob("*/profile")))
        run.send_signal(number)
    eventually(lambda: not processes_using(scratch))
    assert not list(scratch.iterdir())


def test_using_the_browser_has_no_side_effects(tmp_path, site):
    script = """
import asyncio, logging, os, sys
from asyncio.base_subprocess import BaseSubprocessTransport
def state():
    return dict(os.environ), logging.root.handlers[:], logging.root.level, BaseSubprocessTransport.__del__
before = state()
from sira.tools.browser import Browser
assert "browser_use" not in sys.modules
async def main():
    async with Browser().session() as page:
        await page.observe()
asyncio.run(main())
assert state() == before and "posthog" not in sys.modules
"""
    home = tmp_path / "user"
    home.mkdir()
    (tmp_path / ".env").write_text("LEAKED=1")
    environment = os.environ | {"HOME": str(home), "XDG_CONFIG_HOME": str(home / ".config")}
    environment = {name: value for name, value in environment.items() if not name.lower().endswith("_proxy")}
    environment["https_proxy"] = site.origin  # the connection to the browser must not go through it
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)
    assert not (home / ".config" / "browseruse").exists()


def test_a_crashed_page_recovers_and_a_crashed_browser_is_reported(site, scratch):
    site["/"] = "<button>Hi</button>"
    with driven(site, site.url()) as page:
        ref = page.find("Hi").ref
        for process in processes_using(scratch):
            if "--type=renderer" in " ".join(process.info["cmdline"]):
                process.kill()
        assert not page.act("click", ref=ref).ok and "crashed" in page.see().text
        page.do("navigate", url=site.url())
        ref = page.find("Hi").ref
        for process in processes_using(scratch):
            if "--remote-debugging-port=0" in " ".join(process.info["cmdline"]) and "reaper" not in str(process.info):
                process.kill()
        assert not page.act("click", ref=ref).ok
        with pytest.raises(SessionLost, match="crashed"):
            page.see()


async def test_a_silent_server_fails_its_own_session_and_holds_up_no_other(site):
    asked, over = threading.Event(), threading.Event()
    site["/"] = "<a href=/silent>Silent</a>"
    site["/silent"] = lambda hit: asked.set() or (over.wait(200) and "Late")
    async with Browser(site.url(), timeout=200).session() as patient, Browser(timeout=3).session() as brisk:
        stuck = asyncio.create_task(patient.act("navigate", url="/silent"))
        await asyncio.to_thread(asked.wait)
        assert "did not answer within 3 s" in (await brisk.act("navigate", url=site.url("/silent?2"))).error
        assert (await brisk.observe()).url == "about:blank" and not stuck.done()
        over.set()
        assert (await stuck).ok
