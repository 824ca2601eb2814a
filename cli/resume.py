"""sira resume"""

from argparse import ArgumentParser, Namespace

from ..errors import SetupError
from .options import add_model_flags, add_timeout_flag, overlaid, settings_from, timeout_keywords


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="the run's id or folder")
    decision = parser.add_mutually_exclusive_group()
    decision.add_argument("--approve", action="store_true", help="approve what the run paused at")
    decision.add_argument("--reject", action="store_true", help="reject it, which ends the run")
    decision.add_argument("--instead", metavar="TEXT", help="reject it, and tell the agent what to do instead")
    decision.add_argument("--edit", metavar="FIELD=VALUE", action="append", help="approve it with this value changed")
    decision.add_argument("--answer", metavar="TEXT", help="answer the agent's question")
    parser.add_argument("--yes", action="store_true", help="approve it, and any later action too")
    add_timeout_flag(parser)
    add_model_flags(parser)


def main(args: Namespace) -> int:
    from ..journal.events import Finished
    from ..journal.store import find_run, read_journal
    from ..runner.job import Job
    from ..runner.run import resume_run
    from ..state import Decision
    from .live import conclude, show_event
    from .terminal import Terminal, edit_of

    if args.mode:
        raise SetupError("A run keeps its mode: leave out --mode.")
    pauses = [event.result.request for event in read_journal(find_run(args.run)) if isinstance(event, Finished)]
    awaits_approval = bool(pauses and pauses[-1] and pauses[-1].kind == "approval")
    decision = None
    if args.reject or args.instead:
        decision = Decision(type="reject", message=args.instead or "")
    elif args.edit:
        decision = edit_of(args.edit)
    elif args.answer is not None:
        decision = Decision(type="answer", message=args.answer)
    elif args.approve or (args.yes and awaits_approval):
        decision = Decision(type="approve")
    flags = Job(
        goal="",
        model=args.model,
        base_url=args.base_url,
        settings=settings_from(args),
        yes=args.yes,
        browser=timeout_keywords(args),
    )
    result = resume_run(
        args.run, decision, on_event=show_event, person=Terminal(), change=lambda job: overlaid(job, flags)
    )
    return conclude(result, as_json=args.json)
