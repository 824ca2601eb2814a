"""sira export"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import SetupError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="the run's id or folder")
    parser.add_argument("--out", metavar="FILE", type=Path, help="where to write the script (default: print it)")


def main(args: Namespace) -> int:
    from ..runner.export import export

    script = export(args.run).encode()  # Python reads source as UTF-8, whatever the terminal uses
    if args.out is None:
        sys.stdout.buffer.write(script)
        return 0
    try:
        args.out.write_bytes(script)
    except OSError as error:
        raise SetupError(f"Cannot write {args.out}: {error.strerror}.") from None
    print(args.out)
    return 0
