"""sira demo"""

from argparse import ArgumentParser, Namespace

from .options import job_from
from .run import add_run_flags, watch

_QUESTION = "How many days do I have to return a tent for a refund?"
_ORDER = "Order the ridge tent"
_BUYER = {"name": "Test Buyer", "email": "buyer@example.com", "quantity": "2"}
_SOURCES = "rules,rehearsal"  # or the keyless model would fetch previews, which cost less


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("goal", metavar="GOAL", nargs="?", help="another task for the shop")
    add_run_flags(parser)


def main(args: Namespace) -> int:
    """A question whose options are rehearsed, and an order whose request is held."""
    from ..bench.sites.shop import serve_shop
    from .live import say
    from .terminal import is_attended

    orders: list[dict[str, str]] = []
    with serve_shop(orders) as url:
        job = job_from(args, args.goal or _QUESTION).model_copy(update={"url": url})
        if args.goal is None and job.mode == "adaptive":
            job = job.model_copy(update={"settings": {"sources": _SOURCES, **job.settings}})
        say(f"Goal: {job.goal}", "bold")
        if (code := watch(job, args)) or args.goal or args.json or args.rows:
            return code
        order = job.model_copy(update={"goal": _ORDER, "data": _BUYER | job.data})
        say(f"\nGoal: {_ORDER}", "bold")
        if not (is_attended() or order.yes):
            say("There is no terminal to ask at, so this is a dry run.", "dim")
            order = order.restrained(["dry_run"])
        watch(order, args)  # to refuse the order is no failure of the demo
        say(f"The shop has received {len(orders)} order{'s' * (len(orders) != 1)}.", "bold")
        return 0
