"""Runs as a process of its own: it starts Chromium, and removes it and its folder once its parent is done or dead.

A parent that is killed cannot clean up, and a library must not take over signals. So this process owns both
from their first moment. For a browser that is the user's it starts the relay instead. It uses the standard library
only, to start quickly.
"""

import ctypes
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

_LONGEST_SOCKET_FOLDER = 45  # Chromium puts a Unix socket below it, and those paths are short
_SET_PARENT_DEATH_SIGNAL, _SET_CHILD_SUBREAPER = 1, 36


def main() -> None:
    done = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda _number, _frame: done.set())
    parent, order = int(sys.argv[1]), json.loads(sys.argv[2])
    _set_on_linux(_SET_CHILD_SUBREAPER, 1)
    too_long = os.name == "posix" and len(tempfile.gettempdir()) > _LONGEST_SOCKET_FOLDER
    folder = Path(tempfile.mkdtemp(prefix="sira-", dir="/tmp" if too_long else None))
    browser = None
    try:
        _report(folder=str(folder))
        command = order["command"]
        if not order["is_relay"]:
            data = _with_preferences(Path(order["profile"] or folder / "profile"), order["preferences"])
            command.append(f"--user-data-dir={data}")
        browser = _start(command, folder, outlives_us=order["is_relay"])
        threading.Thread(target=_await_dismissal, args=(done,), daemon=True).start()
        # A forked child of the parent may hold the pipe open, so the pipe alone is not enough.
        while not done.wait(0.5) and (os.name != "posix" or os.getppid() == parent):
            pass
    except OSError as error:
        _report(error=error.strerror or str(error))
    finally:
        if browser:
            _stop(browser, gently=bool(order["profile"] or order["is_relay"]))
        shutil.rmtree(folder, ignore_errors=True)


def _await_dismissal(done: threading.Event) -> None:
    os.read(0, 1)
    done.set()


def _report(**news: str) -> None:
    with suppress(OSError):
        os.write(1, json.dumps(news).encode() + b"\n")


def _set_on_linux(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, value, 0, 0, 0)


def _with_preferences(data: Path, preferences: object) -> Path:
    settings = data / "Default" / "Preferences"
    if not settings.exists():
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text(json.dumps(preferences), encoding="utf-8")
    return data


def _start(command: list[str], folder: Path, *, outlives_us: bool) -> "subprocess.Popen[bytes]":
    """A Chromium that outlived both us and our parent would send the requests that were held."""
    tie = (
        None if outlives_us or os.name != "posix" else partial(_set_on_linux, _SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
    )
    browser = subprocess.Popen(
        command,
        preexec_fn=tie,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        env=os.environ | dict.fromkeys(("TMPDIR", "CHROME_CONFIG_HOME", "BREAKPAD_DUMP_LOCATION"), str(folder)),
        start_new_session=True,
    )
    threading.Thread(target=_report_address, args=(browser,), daemon=True).start()
    return browser


def _report_address(browser: "subprocess.Popen[bytes]") -> None:
    complaints: list[str] = []
    for raw in browser.stderr or ():
        line = raw.decode(errors="replace").strip()
        if line.startswith("DevTools listening on "):
            _report(address=line.split()[-1])
        complaints = [*complaints[-30:], line]
    _report(error="\n".join(complaints))


def _stop(browser: "subprocess.Popen[bytes]", gently: bool) -> None:
    if gently:  # a kept profile needs its cookies written, and the relay has last words
        browser.terminate()
        with suppress(subprocess.TimeoutExpired):
            browser.wait(15)
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(browser.pid)], capture_output=True, check=False)
        return
    with suppress(OSError):
        os.killpg(browser.pid, signal.SIGKILL)
    deadline = time.monotonic() + 10
    with suppress(ChildProcessError):
        while time.monotonic() < deadline:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                _kill_adopted()
                time.sleep(0.005)


def _kill_adopted() -> None:
    """The crash handler leaves the process group. On Linux it becomes a child of this process."""
    for listing in Path("/proc/self/task").glob("*/children"):
        with suppress(OSError):
            for child in listing.read_text().split():
                os.kill(int(child), signal.SIGKILL)


if __name__ == "__main__":
    main()
    os._exit(0)  # the reading threads are still blocked
