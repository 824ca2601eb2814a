"""Run a benchmark, and compare modes on the same tasks and model."""

import argparse
import json
import os
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import SetupError
from .options import add_model_flags, settings_from

if TYPE_CHECKING:
    from ..bench.results import Episode

_WEB_SUITES = ("miniwob", "docs", "admin", "app", "apps", "flightqa", "fanoutqa", "webarena")
_WORLDS = ("alfworld", "sciworld", "babyai")
_WEB_ONLY = ("task", "list", "warm", "judge", "yes")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "suite",
        choices=(*_WEB_SUITES, *_WORLDS, "summary"),
        metavar="SUITE",
        help="%(choices)s (which tabulates the text worlds' runs in --out)",
    )
    parser.add_argument("--out", type=Path, metavar="DIR", help="the results' folder; a rerun skips what it holds")
    parser.add_argument("--data", type=Path, metavar="PATH", help="the suite's file or folder")
    parser.add_argument("--split", metavar="S", help="which part of the suite")
    parser.add_argument("--task", action="append", metavar="NAME,...", help="only these tasks; * matches any text")
    parser.add_argument("--limit", type=int, metavar="N", help="only the first N tasks")
    parser.add_argument("--list", action="store_true", help="print the tasks' names and stop")
    parser.add_argument("--seed", "--run", action="append", metavar="N,...", help="seeds or run numbers (default 1)")
    parser.add_argument("--max-steps", type=int, metavar="N", help="in place of the suite's own limit")
    parser.add_argument("--warm", action="store_true", help="warm the memory on the other half of the tasks")
    parser.add_argument("--judge", metavar="M", help="the chat model that grades (default: the agent's)")
    parser.add_argument("--yes", action="store_true", help="approve risky actions on live sites")
    parser.add_argument("--workers", type=int, metavar="N", help="tasks to run at once")
    parser.add_argument("--ray", metavar="ADDRESS", help="run on this Ray cluster")
    add_model_flags(parser, several_modes=True)
    card = parser.add_argument_group("as the BB-WM paper's harness spells them")
    card.add_argument(
        "--exp_config", dest="set", action="append", type="condition={}".format, metavar="C", help="--set condition=C"
    )
    card.add_argument("--agent_config", dest="model", metavar="M", help="--model M")


def main(args: argparse.Namespace) -> int:
    if args.limit is not None and args.limit < 1:
        raise SetupError(f"--limit must be at least 1, not {args.limit}.")
    if args.suite == "summary":
        return _summarise_worlds(args)
    return _run_world(args) if args.suite in _WORLDS else _run_suite(args)


def _run_suite(args: argparse.Namespace) -> int:
    from ..bench.experiment import Experiment
    from ..bench.table import render_summary
    from ..models.choice import default_model

    experiment = Experiment(
        suite=args.suite,
        data=args.data and args.data.expanduser().absolute(),
        split=args.split,
        modes=_listed(args.mode) or ["adaptive"],
        seeds=_seeds(args) or [1],
        names=_listed(args.task),
        limit=args.limit,
        model=args.model or default_model(args.base_url),
        base_url=args.base_url or os.environ.get("OPENAI_BASE_URL"),
        judge=args.judge,
        settings=settings_from(args),
        warm=args.warm,
        yes=args.yes,
    )
    if args.list:
        names = [task.id for task in experiment.tasks()]
        print(json.dumps({"tasks": names}) if args.json else "\n".join(names))
        return 0

    from ..bench.benchmark import run_benchmark

    summary = run_benchmark(experiment, args.out, workers=args.workers, ray=args.ray, progress=_show_progress)
    if args.json:
        print(summary.model_dump_json(ensure_ascii=True))
    else:
        print(f"{render_summary(summary)}\nResults: {summary.folder}")
    return 0


def _run_world(args: argparse.Namespace) -> int:
    from ..bench.worlds import describe, run_world

    for flag in _WEB_ONLY:
        if getattr(args, flag):
            raise SetupError(f"--{flag} is for the web suites, not for {args.suite}.")
    runs = [
        run_world(
            args.suite,
            out=args.out,
            data=args.data,
            split=args.split,
            run=run,
            limit=args.limit,
            model=args.model,
            base_url=args.base_url,
            mode=mode,
            settings=settings_from(args),
            workers=args.workers,
            ray=args.ray,
        )
        for mode in _listed(args.mode) or [None]
        for run in _seeds(args) or [None]
    ]
    print(json.dumps(runs[0] if len(runs) == 1 else {"runs": runs}) if args.json else "\n".join(map(describe, runs)))
    return 0


def _summarise_worlds(args: argparse.Namespace) -> int:
    from ..bench.worlds import summarise_worlds

    table = summarise_worlds(args.out or Path("outputs"))
    print(json.dumps({"summary": table}) if args.json else table)
    return 0


def _listed(values: list[str] | None) -> list[str]:
    """A flag may be repeated, or hold several values with commas."""
    return list(dict.fromkeys(part.strip() for value in values or [] for part in value.split(",") if part.strip()))


def _seeds(args: argparse.Namespace) -> list[int]:
    seeds = _listed(args.seed)
    if not all(seed.isdecimal() for seed in seeds):
        raise SetupError(f"Seeds are whole numbers such as 1,2,3, not {','.join(seeds)}.")
    return list(dict.fromkeys(map(int, seeds)))


def _show_progress(episode: "Episode", done: int, total: int) -> None:
    from .live import say

    attempt, grade = episode.attempt, episode.grade
    verdict = "solved" if grade.success else "; ".join(filter(None, [attempt.outcome, grade.why]))
    effort = f"{attempt.steps} steps, {attempt.page_loads} page loads"
    line = f"[{done}/{total}] {episode.task}, {episode.mode}, seed {episode.seed}, {effort}: {verdict}"
    say(line, "green" if grade.success else "", limit=200)
