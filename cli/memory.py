"""sira memory"""

import json
from argparse import ArgumentParser, Namespace
from datetime import datetime
from typing import TYPE_CHECKING

from ..errors import SetupError

if TYPE_CHECKING:
    from ..world.memory import Remembered


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("list", "forget"), default="list")
    parser.add_argument("site", nargs="?", metavar="SITE", help="a host, a URL or a text world's name")
    parser.add_argument("--namespace", help="only this namespace")
    parser.add_argument("--all", action="store_true", help="forget every site")
    parser.add_argument("--harmless", metavar="KIND", help="forget only this mark, given as it is listed")
    parser.add_argument("--json", action="store_true", help="print the entries listed or forgotten as JSON")


def main(args: Namespace) -> int:
    from ..runner.database import shared_store
    from ..world.memory import forget, forget_mark, remembered
    from .live import plain

    forgetting = args.action == "forget"
    if args.harmless is not None and not forgetting:
        raise SetupError("--harmless goes with `sira memory forget`.")
    if forgetting and not (args.site or args.namespace or args.all or args.harmless):
        raise SetupError("Say what to forget: a site, --namespace NAME, --harmless KIND or --all.")
    if args.all and args.site:
        raise SetupError("Give a site or --all, not both.")
    if args.harmless is None:
        entries = (forget if forgetting else remembered)(args.namespace, args.site, shared_store())
    elif not (entries := forget_mark(args.harmless, args.namespace, args.site, shared_store())):
        raise SetupError(f"Nothing is marked as {args.harmless!r}: `sira memory` lists the marks.")
    if args.json:
        print(json.dumps([entry.model_dump() for entry in entries]))
    elif not entries:
        print(f"Nothing is remembered{f' about {args.site}' if args.site else ''}.")
    else:
        for entry in entries:
            print(f"{'Forgot ' * forgetting}{_line(entry)}")
            for rule in entry.rules if args.site and not forgetting else []:
                print(f"  {rule}")
            for kind in entry.harmless:
                print(f"  harmless: {plain(kind)}")
            for procedure in entry.procedures:
                print(f"  procedure: {plain(procedure)}")
    return 0


def _line(entry: "Remembered") -> str:
    counts = {"page": entry.pages, "transition": entry.transitions, "rule": len(entry.rules), "prior": entry.priors}
    counts |= {"mark": len(entry.harmless), "procedure": len(entry.procedures)}
    held = ", ".join(f"{count} {kind}{'s' * (count > 1)}" for kind, count in counts.items() if count)
    when = f", last on {datetime.fromtimestamp(entry.last_seen):%Y-%m-%d}" if entry.last_seen else ""
    return f"{entry.site} (namespace {entry.namespace}): {held or 'statistics only'}{when}"
