"""A session that holds writes, driven from plain test functions or in a process that can be killed."""

import os
import signal
import time
from contextlib import contextmanager

from sira.tools.browser import Browser
from sira.tools.browser.launch.process import launch
from sira.tools.loop import wait
from support.browser import PATIENCE, driven


@contextmanager
def users_browser():
    """The address of a browser that is not the session's own."""
    process, address = wait(launch(Browser()._options))
    try:
        yield address
    finally:
        wait(process.stop())


@contextmanager
def holding(site=None, **keywords):
    with driven(site, **keywords) as page:
        page.writes = page.session.writes
        wait(page.writes.hold(harmless=(), strictly=False))
        yield page


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return value


def held(page):
    return eventually(lambda: wait(page.writes.held()))


def hold_and_stay(url, button, pipe, keywords):
    """Says when the button's write is held, and closes the session when it is told to."""
    os.setsid()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits SIG_IGN
    with holding(**keywords) as page:
        page.do("navigate", url=url)
        page.act("click", button)
        pipe.send(held(page).fate)
        pipe.recv()


def process_of(page):
    processes = wait(page.session._connection.send("SystemInfo.getProcessInfo"))["processInfo"]
    return next(process["id"] for process in processes if process["type"] == "browser")


def after_another_session(url, button, pipe, keywords):
    with driven(**keywords) as page:
        pipe.send(process_of(page))
    hold_and_stay(url, button, pipe, keywords)
