"""sira resume"""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from ..errors import SetupError
from .options import (
    add_model_flags,
    add_restraint_flags,
    add_rows_flag,
    add_timeout_flag,
    overlaid,
    settings_from,
    timeout_keywords,
)

if TYPE_CHECKING:
    from ..runner.job import Job
    from ..state import Decision, Request


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="the run's id or folder")
    decision = parser.add_mutually_exclusive_group()
    decision.add_argument("--approve", action="store_true", help="approve what the run paused at")
    decision.add_argument("--allow", action="store_true", help="approve it, and its kind for the rest of the run")
    decision.add_argument("--harmless", action="store_true", help="approve it, and never ask about its kind again")
    decision.add_argument("--retry", action="store_true", help="say that a write of unknown outcome did not arrive")
    decision.add_argument("--reject", action="store_true", help="reject it, which ends the run")
    decision.add_argument("--instead", metavar="TEXT", help="reject it, and tell the agent what to do instead")
    decision.add_argument("--edit", metavar="FIELD=VALUE", action="append", help="approve it with this value changed")
    decision.add_argument("--answer", metavar="TEXT", help="answer the agent's question")
    parser.add_argument("--request", metavar="ID", help="decide only if this is the request that the run waits for")
    parser.add_argument("--yes", action="store_true", help="approve it and any later write, except a repeat")
    add_rows_flag(parser)
    add_restraint_flags(parser)
    add_timeout_flag(parser)
    add_model_flags(parser)


def main(args: Namespace) -> int:
    from ..journal.store import find_run, read_journal
    from ..runner.decisions import awaited_request, check_request
    from ..runner.job import Job
    from ..runner.run import resume_run
    from .live import conclude, say, show_event, show_request
    from .terminal import Terminal

    if args.mode:
        raise SetupError("A run keeps its mode: leave out --mode.")
    events = read_journal(find_run(args.run))
    if args.request is not None:
        check_request(events, args.request)
    request = awaited_request(events)
    decision = _decision(args, request)
    flags = Job(
        goal="",
        model=args.model,
        base_url=args.base_url,
        settings=settings_from(args),
        yes=args.yes,
        browser=timeout_keywords(args),
    )

    def change(stored: Job) -> Job:
        job = _changed(stored, flags)
        if request and decision and args.request is None:
            say("No --request was given, so this answers the run's latest question:", "yellow")
            show_request(request)
        return job

    # With the id, even a run that another process moves on meanwhile gets no answer to its next question.
    bound = decision and decision.model_copy(update={"request": request.id if request else ""})
    result = resume_run(args.run, bound, on_event=show_event, person=Terminal(), change=change)
    return conclude(result, as_json=args.json, rows_file=args.rows)


def _decision(args: Namespace, request: "Request | None") -> "Decision | None":
    from ..runner.decisions import is_covered_by_yes
    from ..state import Decision
    from .terminal import edit_of

    if args.reject or args.instead:
        return Decision(type="reject", message=args.instead or "")
    if args.edit:
        return edit_of(args.edit)
    if args.answer is not None:
        return Decision(type="answer", message=args.answer)
    for kind in ("approve", "allow", "harmless", "retry"):
        if getattr(args, kind):
            return Decision(type=kind)
    return Decision(type="approve") if args.yes and is_covered_by_yes(request) else None


def _changed(stored: "Job", flags: "Job") -> "Job":
    job = overlaid(stored, flags)
    for name in stored.restraints - job.restraints:
        raise SetupError(f"A run keeps its setting {name}: start a new one without it.")
    return job
