"""sira login"""

import os
import re
import shlex
import sys
import threading
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from ..errors import SetupError
from .options import add_connection_flags, connection_keywords


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL", help="the page to sign in on")
    parser.add_argument(
        "--out", "--storage-state", metavar="FILE", help="where to save the login (default: SIRA_HOME/logins/HOST.json)"
    )
    add_connection_flags(parser)


def main(args: Namespace) -> int:
    import asyncio

    from ..runner.setup import browser_from
    from ..tools.browser.logins.by_hand import sign_in
    from ..tools.browser.logins.stored import write_login

    browser = browser_from(args.url, [], connection_keywords(args))
    file = _destination(args.out, browser.start_url or "")
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise SetupError("Signing in needs a window, and there is no display: do it on a desktop, and copy the file.")
    entered = threading.Event()

    def invite() -> None:
        print("Sign in in the window. Then close it, or press Enter here.", file=sys.stderr, flush=True)
        threading.Thread(target=_await_enter, args=(entered,), daemon=True).start()

    login = asyncio.run(sign_in(browser._options, invite, entered.is_set))  # pyright: ignore[reportPrivateUsage]
    if not login.cookies and not login.origins:
        print("sira: The site stored no cookies and no web storage, so nothing was saved.", file=sys.stderr)
        return 1
    write_login(login, file)
    print(f"Saved. Use it with --storage-state {shlex.quote(str(file))}", file=sys.stderr)
    print(file)
    return 0


def _destination(given: str | None, url: str) -> Path:
    """Checked now, so that nobody signs in in vain."""
    from ..settings import sira_home

    host = re.sub(r"[^\w.-]", "_", urlsplit(url).netloc.rpartition("@")[2])
    file = Path(given).expanduser().absolute() if given else sira_home() / "logins" / f"{host}.json"
    folder = next(folder for folder in file.parents if folder.exists()) if file.parents else file
    if file.is_dir():
        raise SetupError(f"--out must be a file, but {file} is a folder.")
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise SetupError(f"Cannot write {file}: {folder} is no folder that you can write to.")
    return file


def _await_enter(entered: threading.Event) -> None:
    """With no input, only closing the window ends it. A buffered read would keep Python from exiting."""
    with suppress(OSError):
        if os.read(0, 1024):
            entered.set()
