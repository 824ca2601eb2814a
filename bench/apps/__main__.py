"""Install the apps of `sira bench apps`, or serve them to look around in."""

import argparse
import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress

from ...errors import SetupError
from .app import App
from .catalogue import APPS


def install(apps: Sequence[type[App]]) -> int:
    """An app that cannot be installed does not keep the others from it."""
    failed = False
    for app in apps:
        try:
            for source in app.sources:
                if source.version() is None:
                    print(f"Installing {app.name}...", flush=True)
                    source.install()
        except (SetupError, OSError) as error:
            print(f"{app.name}: {error}", file=sys.stderr)
            failed = True
    return 2 if failed else 0


def serve(apps: Sequence[type[App]]) -> int:
    with ExitStack() as running, suppress(KeyboardInterrupt):
        for kind in apps:
            app = running.enter_context(kind())
            login = f"{app.username} / {app.password}" if app.username else "no login"
            print(f"{app.name}: {app.url} ({login})", flush=True)
        threading.Event().wait()
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m sira.bench.apps", description=__doc__)
    parser.add_argument("command", choices=("install", "serve"))
    parser.add_argument("apps", nargs="*", metavar="APP", help=f"{', '.join(APPS)} (default: all)")
    args = parser.parse_args()
    if unknown := [name for name in args.apps if name not in APPS]:
        parser.error(f"there is no app {unknown[0]!r}: choose from {', '.join(APPS)}")
    try:
        return (install if args.command == "install" else serve)([APPS[name] for name in args.apps or APPS])
    except SetupError as error:
        print(error, file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
