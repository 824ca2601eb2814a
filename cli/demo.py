"""sira demo"""

from argparse import ArgumentParser, Namespace

from .options import job_from
from .run import add_run_flags, watch

_GOAL = "How long do I have to send back a tent that I no longer want?"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("goal", metavar="GOAL", nargs="?", default=_GOAL, help="another task for the shop")
    add_run_flags(parser)


def main(args: Namespace) -> int:
    from ..bench.sites.shop import serve_shop
    from .live import say

    with serve_shop() as url:
        say(f"Goal: {args.goal}", "bold")
        return watch(job_from(args, args.goal).model_copy(update={"url": url}), args)
