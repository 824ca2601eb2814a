"""Reading results, and the measurements that need no model: `python -m sira.bench.worlds --help`."""

import argparse
import asyncio
import sys
from pathlib import Path

from ...errors import SiraError
from ...tools.text.alfworld.games import find_games
from ...tools.text.sciworld.training import FILE, derive
from .catalogue import WORLDS, episodes_of, sample
from .search import search_table
from .solutions import solutions_report
from .summary import summarise_worlds
from .validity import validity_table


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least 1")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m sira.bench.worlds")
    commands = parser.add_subparsers(dest="command", required=True)
    summary = commands.add_parser("summary", help="metrics averaged over runs, and success by step")
    summary.add_argument("folder", type=Path)
    summary.add_argument("--plots", type=Path, metavar="DIR", help="where the plots go (default: the folder)")
    summary.add_argument("--charge", action="store_true", help="plot queries and refusals as steps")
    search = commands.add_parser("search", help="steps until the target is seen in ALFWorld, by prior")
    search.add_argument("--placement", choices=("original", "zipf"), default="original")
    search.add_argument("--repeats", type=_positive, default=5, help="random tie-breaks per game")
    rules = commands.add_parser("rules", help="learn rules on ALFWorld's seen games, test them on the unseen")
    rules.add_argument("--every", type=_positive, default=3, metavar="N", help="use every Nth game of both splits")
    rules.add_argument("--draws", type=_positive, default=40, help="random commands per state")
    solutions = commands.add_parser("solutions", help="play each engine's own solution")
    solutions.add_argument("world", choices=WORLDS)
    solutions.add_argument("--per-task", type=_positive, metavar="N", help="only the first N episodes of each task")
    for command in (search, rules, solutions):
        command.add_argument("--data", type=Path, metavar="DIR", help="a folder with ALFWorld's games below it")
        command.add_argument("--limit", type=_positive, metavar="N", help="only the first N episodes")
    training = commands.add_parser("derive", help="derive ScienceWorld's room counts and examples again")
    training.add_argument("--per-task", type=_positive, default=10, metavar="N", help="training variations per task")
    training.add_argument("--out", type=Path, default=FILE, metavar="FILE")
    return parser


def _report(args: argparse.Namespace) -> str:
    match args.command:
        case "summary":
            return summarise_worlds(args.folder, plots=args.plots, charge=args.charge)
        case "search":
            episodes = episodes_of("alfworld", "unseen", args.data, args.placement)
            return asyncio.run(search_table(episodes[: args.limit], args.repeats))
        case "rules":
            training, held_out = (find_games(args.data, split)[:: args.every] for split in ("seen", "unseen"))
            return asyncio.run(validity_table(training, held_out[: args.limit], args.draws))
        case "solutions":
            episodes = sample(episodes_of(args.world, "unseen", args.data), per_task=args.per_task)
            return asyncio.run(solutions_report(episodes[: args.limit]))
        case _:
            args.out.write_text(derive(args.per_task).model_dump_json() + "\n", encoding="utf-8")
            return f"Wrote {args.out}"


if __name__ == "__main__":
    try:
        print(_report(_parser().parse_args()))
    except SiraError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
