"""sira batch"""

import json
import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import SetupError
from .options import add_model_flags, add_task_flags, job_from, pairs

if TYPE_CHECKING:
    from ..runner.batch.dispatch import Batch
    from ..runner.batch.results import TaskResult
    from ..runner.batch.tasks import Task
    from ..runner.job import Job


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="tasks in CSV, xlsx, JSON Lines or YAML")
    parser.add_argument("--goal", metavar="TEMPLATE", help='for rows with no goal, such as "Find the price of {item}"')
    parser.add_argument("--sheet", metavar="NAME", help="which sheet of a workbook")
    parser.add_argument("--encoding", metavar="NAME", help="of a file that is not in UTF-8, such as cp1250")
    parser.add_argument("--list", action="store_true", help="show the tasks as they were read, and run nothing")
    parser.add_argument("--out", metavar="DIR", type=Path, help="where results go (default: outputs/FILE)")
    parser.add_argument("--workers", metavar="N", type=int, help="tasks at once (default: 1, or all of Ray's CPUs)")
    parser.add_argument("--ray", metavar="ADDRESS", help="run on this Ray cluster")
    parser.add_argument("--redo", choices=["failed", "all"], help="start finished tasks again, instead of skipping")
    add_task_flags(parser)
    add_model_flags(parser)


def main(args: Namespace) -> int:
    from ..runner.addresses import hider_of
    from ..runner.batch.dispatch import open_batch
    from ..runner.batch.tasks import read_tasks
    from .live import say

    tasks = read_tasks(
        args.file,
        goal=args.goal,
        url=args.url,
        data=pairs(args.data, "--data"),
        sheet=args.sheet,
        encoding=args.encoding,
        notice=lambda text: say(text, "yellow"),
    )
    vault = hider_of(job_from(args, ""))
    if args.list:
        _list([task.hidden(vault) for task in tasks], as_json=args.json)
        return 0
    job, folder = _checked_job(args), args.out or Path("outputs", args.file.stem)
    if args.file.resolve() in (folder.resolve() / name for name in ("results.csv", "results.jsonl", "batch.json")):
        raise SetupError(f"The results would overwrite {args.file}: choose another folder with --out.")
    with open_batch(tasks, folder, redo=args.redo, vault=vault, is_dry="dry_run" in job.restraints) as batch:
        vault.warn_of_short_ones()
        _watch(batch, job, args, total=len(tasks))
    return _conclude(batch, folder, as_json=args.json)


def _list(tasks: "list[Task]", *, as_json: bool) -> None:
    from .live import plain

    if as_json:
        print(json.dumps({"tasks": [task.model_dump() for task in tasks]}))
        return
    for task in tasks:
        lines = [f"row {task.row}: {task.goal}", f"url: {task.url}"]
        lines += [f"{name} = {value}" for name, value in task.data.items() if value]
        lines += [f"expect {name}: {value}" for name, value in task.expected.model_dump(exclude_defaults=True).items()]
        print(plain("\n    ".join(lines)))


def _checked_job(args: Namespace) -> "Job":
    """What is wrong for every task is said once, before any starts."""
    from ..models.choice import EMBEDDED, EMBEDDED_NOTICE, default_model
    from ..settings import resolve_settings
    from .live import say

    job = job_from(args, "")
    resolve_settings(job.mode, job.settings)
    if args.workers is not None and args.workers < 1:
        raise SetupError(f"--workers must be at least 1, not {args.workers}.")
    if (args.profile or args.cdp_url) and (args.workers or (2 if args.ray else 1)) > 1:
        raise SetupError("Workers cannot share one browser or profile: use --storage-state, or --workers 1.")
    job = job.model_copy(update={"model": job.model or default_model(job.base_url)})
    if not args.ray:  # on a cluster, keys and secrets are the nodes' own
        from ..graph.agent import create_sira
        from ..runner.setup import agent_arguments

        # No row's address is used: a wrong one fails its own task only.
        anywhere = {"url": "http://localhost", "browser": job.browser | {"allowed_domains": None}}
        create_sira(**agent_arguments(job.model_copy(update=anywhere)))
    if args.model is None and job.model == EMBEDDED:
        say(EMBEDDED_NOTICE, "yellow")
    return job


def _watch(batch: "Batch", job: "Job", args: Namespace, total: int) -> None:
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

    from .live import console, say, show_writes

    if batch.skipped:
        say(f"{batch.skipped} of {total} tasks are done already. To start them again, add --redo all.", "dim")
    for task in batch.held_back:
        say(f"row {task.row} is not started again: it may have done something that cannot be undone.", "yellow")
    columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TimeRemainingColumn())
    progress = Progress(*columns, console=console, refresh_per_second=2, disable=not sys.stderr.isatty())
    with progress, closing(batch.run(job, workers=args.workers, ray=args.ray)) as results:
        bar = progress.add_task("", total=total, completed=batch.skipped)
        for count, result in enumerate(results, start=batch.skipped + 1):
            verdict, row = _verdict(result), f"[{count}/{total}] row {result.row}"
            said = " | ".join(result.unmet).removeprefix(f"{verdict}: ") or result.answer
            style = {"passed": "green", "failed": "red"}.get(verdict, "yellow")
            if verdict == "dry_run":
                say(f"{row} {result.reason}", style)
            else:
                say(f"{row} {verdict}: {said}", style, limit=160)
                show_writes(result.writes)
            progress.advance(bar)


def _verdict(result: "TaskResult") -> str:
    return "passed" if result.passed else result.outcome if result.outcome in ("paused", "dry_run") else "failed"


def _conclude(batch: "Batch", folder: Path, *, as_json: bool) -> int:
    from ..runner.batch.results import CSV_FILE
    from ..runner.decisions import resume_command
    from .live import say, show_request

    results = batch.results
    verdicts = [_verdict(result) for result in results]
    counts = {verdict: verdicts.count(verdict) for verdict in ("passed", "failed", "paused")}
    counts |= {"dry_run": verdicts.count("dry_run")} if "dry_run" in verdicts else {}
    for result in results:
        if _verdict(result) == "paused" and result.request:
            show_request(result.request)
            say(f"row {result.row} waits. Go on with: {resume_command(result.run_id, result.request)}", "yellow")
    if as_json:
        print(json.dumps({"tasks": len(results), **counts, "skipped": batch.skipped, "out": str(folder.absolute())}))
    else:
        tally = ", ".join(f"{count} {verdict}" for verdict, count in counts.items())
        print(f"{tally.replace('dry_run', 'stopped before a write')}. Results: {folder / CSV_FILE}")
    if all(result.outcome == "setup_error" for result in results):
        raise SetupError(f"No task could run. Row {results[0].row}: {results[0].reason}")
    return 1 if counts["failed"] else 3 if counts["paused"] else 0
