"""sira replay"""

from argparse import ArgumentParser, Namespace

from .options import job_from, overlaid
from .run import add_run_flags, watch


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="a solved run's id or folder")
    add_run_flags(parser)


def main(args: Namespace) -> int:
    from ..runner.repeat import replay_job

    flags = job_from(args, "")
    return watch(overlaid(replay_job(args.run, flags.data), flags), args)
