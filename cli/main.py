"""The `sira` command. Only the chosen command's module is imported, so that help comes at once."""

import argparse
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from ..errors import SetupError, SiraError

_COMMANDS = {
    "run": "do a task in a browser",
    "login": "sign in in a window, and save the login for later runs",
    "demo": "watch the agent do a task on a small bundled site",
    "resume": "go on with a paused or interrupted run",
    "replay": "repeat a solved run without a model",
    "report": "write a run's HTML report",
    "export": "write a solved run as a Playwright script",
    "graph": "draw the agent's graph",
    "memory": "list or forget what was learned",
    "batch": "run a sheet of tasks",
    "bench": "run a benchmark suite",
    "mcp": "serve the agent over MCP on stdio",
}
_INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SetupError(f"{message} (see `{self.prog} --help`)")


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # pages hold characters that a console may lack
    previous = signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        args = _parse(list(sys.argv[1:] if argv is None else argv))
        if getattr(args, "run", None):
            from ..runner.database import fetch_run

            fetch_run(args.run)
        return args.main(args)
    except SiraError as error:
        print(f"sira: {' '.join(str(error).split())}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("sira: interrupted.", file=sys.stderr)
        return _INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:  # such as a full disk
        print(f"sira: {': '.join(map(str, filter(None, [error.filename, error.strerror or error])))}.", file=sys.stderr)
        return 2
    finally:
        signal.signal(signal.SIGTERM, previous)


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = _Parser(
        prog="sira",
        description="A browser agent that simulates its options before it acts.",
        epilog="Exit codes: 0 success; 1 failed or unverified; 2 bad usage or set-up; 3 paused.",
    )
    if "--version" in argv[:1]:
        from importlib.metadata import version

        parser.add_argument("--version", action="version", version=f"sira {version('sira-graph')}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if argv[:1] == [name]:
            module = import_module(f".{name}", __package__)
            module.add_arguments(command)
            command.set_defaults(main=module.main)
    return parser.parse_args(argv)
