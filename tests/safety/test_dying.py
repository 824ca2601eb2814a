"""Chromium sends what was held when its client goes away. However a session ends, the server must get nothing."""

import os
import signal
import time
from contextlib import ExitStack, suppress

import psutil
import pytest

from sira.tools.loop import wait
from support.browser import driven
from support.command import forking
from support.holding import eventually, hold_and_stay, users_browser
from support.sockets import socket_server

# It tries again at once, and once more as it is closed.
PAGE = """<form method=post action=/orders><input type=hidden name=item value=lamp><button>Order by form</button></form>
<button onclick="order(); socket.send(body); navigator.sendBeacon('/orders', body)">Order by script</button>
<script>const socket = new WebSocket("%s"), body = '{"action": "save", "item": "lamp"}';
const order = () => fetch("/orders", {method: "POST", body, keepalive: true}).catch(order);
onclick = () => onpagehide = document.onvisibilitychange = () => navigator.sendBeacon("/orders", body);
</script>"""


def kill_group(process, pipe):
    """With a reaper that is slow to notice, as on a busy machine."""
    (reaper,) = psutil.Process(process.pid).children()
    reaper.suspend()
    os.killpg(process.pid, signal.SIGKILL)
    time.sleep(0.5)
    reaper.resume()


def kill_with_the_reaper(process, pipe):
    for each in (psutil.Process(process.pid), *psutil.Process(process.pid).children()):
        each.kill()


def interrupt(process, pipe):
    os.kill(process.pid, signal.SIGINT)


def close(process, pipe):
    pipe.send("close")


def cases():
    quick = [("own", kill_group, "script"), ("attached", kill_group, "script")]
    return [
        pytest.param(*case, marks=[] if case in quick else [pytest.mark.heavy])
        for browser in ("own", "profile", "attached")
        for ending in (kill_group, kill_with_the_reaper, interrupt, close)
        for case in [(browser, ending, "form"), (browser, ending, "script")]
    ]


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize(("browser", "ending", "sender"), cases())
def test_a_held_write_is_not_sent(site, tmp_path, browser, ending, sender):
    with ExitStack() as stack:
        server = stack.enter_context(socket_server())
        site["/"], site["/orders"] = PAGE % server.url, "Thanks"
        keywords = {"profile": tmp_path / "profile"} if browser == "profile" else {}
        if browser == "attached":
            keywords = {"cdp_url": stack.enter_context(users_browser())}
        pipe, theirs = forking().Pipe()
        process = forking().Process(target=hold_and_stay, args=(site.url(), f"Order by {sender}", theirs, keywords))
        process.start()
        stack.callback(process.kill)
        theirs.close()
        assert pipe.recv() == "held"
        helpers = psutil.Process(process.pid).children(recursive=True)

        ending(process, pipe)
        process.join()
        eventually(lambda: all(map(has_ended, helpers)))
        if browser == "attached":
            with driven(site, **keywords) as user:
                assert user.see().url == (site.url() if ending in (close, interrupt) else "about:blank")
                assert wait(user.session.evaluate("1 + 1")) == 2
        assert (site.sent("/orders"), server.heard) == ([], [])
