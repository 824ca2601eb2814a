"""sira run"""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from ..errors import SetupError
from .options import add_model_flags, add_rows_flag, add_task_flags, job_from

if TYPE_CHECKING:
    from ..runner.job import Job


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("goal", metavar="GOAL", help="the task, in words")
    add_run_flags(parser)


def add_run_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--step", action="store_true", help="wait for Enter before each action")
    add_rows_flag(parser)
    add_task_flags(parser)
    add_model_flags(parser)


def main(args: Namespace) -> int:
    if not args.goal.strip():
        raise SetupError("No goal was given: say what the agent should do.")
    if not (args.url or args.cdp_url):
        raise SetupError("No start page was given: add --url.")
    return watch(job_from(args, args.goal), args)


def watch(job: "Job", args: Namespace) -> int:
    """Run the job with the live view."""
    from ..runner.early import browser_starting

    with browser_starting(job):
        return _watch(job, args)


def _watch(job: "Job", args: Namespace) -> int:
    from ..journal.events import Event, Observed
    from ..journal.store import new_run_id
    from ..models.choice import EMBEDDED, EMBEDDED_NOTICE, default_model
    from ..runner.run import run_job
    from .live import conclude, say, show_event
    from .terminal import Terminal

    run_id, model = new_run_id(), job.model or default_model(job.base_url)

    def show(event: Event) -> None:
        # Said once the first page is open, so that a mistake in the set-up is the only line.
        if isinstance(event, Observed) and event.step == 1:
            if job.model is None and model == EMBEDDED and not job.replay_of:
                say(EMBEDDED_NOTICE, "yellow")
            say(f"Run {run_id}", "dim")
        show_event(event)

    # The model is named in the job, so that a resume in another shell uses the same one.
    named = job.model_copy(update={"model": model})
    result = run_job(named, run_id=run_id, on_event=show, person=Terminal(step_by_step=args.step))
    return conclude(result, as_json=args.json, rows_file=args.rows)
