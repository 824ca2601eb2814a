"""What a person sees of a run: progress on stderr, the result on stdout."""

import json
import re
import shlex
import sys
from pathlib import Path

from rich.console import Console
from rich.padding import Padding
from rich.style import Style
from rich.text import Text

from ..errors import SetupError
from ..journal.events import Acted, Decided, Event, Notice, Observed, Planned, Repeated, Wrote
from ..journal.store import run_folder
from ..runner.decisions import other_flags, question_of, resume_command
from ..runtime.holding import told
from ..runtime.tree import children
from ..state import Candidate, Request, Result, Step, Write
from ..tables.saving import save_rows
from ..tables.wording import first_rows

_EXIT_CODES = {"success": 0, "unverified": 1, "failed": 1, "paused": 3}
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_STATUS_STYLES = {"success": "bold green", "failed": "bold red"}
_FATE_STYLES = {"sent": "green", "refused": "red"}

console = Console(stderr=True, highlight=False, width=None if sys.stderr.isatty() else 140)


def plain(text: str) -> str:
    """A page must not be able to steer the terminal."""
    return _CONTROL_CHARACTERS.sub("", text)


def say(text: str, style: str = "", indent: int = 0, limit: int | None = None) -> None:
    text = plain(text)
    if limit:
        text = " ".join(text.split())
        text = text if len(text) <= limit else f"{text[: limit - 1]}…"
    line = Text(text, style)
    if indent:
        console.print(Padding(line, (0, 0, 0, indent), expand=False))
    else:
        console.print(line, soft_wrap=True)


def show_event(event: Event) -> None:
    match event:
        case Observed():
            say(f"\n{event.step}. {event.title}  {event.url}", "bold")
        case Planned():
            _show_plan(event)
        case Acted(record=step) if step.row is None:
            _show_step(step)
        case Repeated(end=end):
            say(f"row {end.row + 1:<5} {end.fault or 'done'}", "red" if end.fault else "green", 3, 260)
        case Decided():
            say(f"decision  {event.decision.type}, by {event.by}", "yellow", 3)
        case Wrote(write=write) if write.fate in _FATE_STYLES:  # each is unknown until its answer comes
            show_writes([write])
        case Notice():
            say(event.text, "yellow")
        case _:
            pass


def show_request(request: Request) -> None:
    lead, *details = question_of(request).split("\n")
    say(f"\n{lead}", "bold yellow")
    for line in details:
        say(line, indent=3)
    if request.predicted:
        say(f"Expected: {request.predicted}", "dim", 3, 400)
    if request.write and request.kind == "approval":
        say(f"Its kind: {request.write.kind}", "dim", 3, 400)
    if request.id:
        say(f"Request: {request.id}", "dim", 3)


def conclude(result: Result, *, as_json: bool, rows_file: Path | None = None) -> int:
    """Print the result, and give the exit code."""
    if as_json:
        print(result.model_dump_json(ensure_ascii=True))  # Windows redirects output in its code page
    if result.outcome == "setup_error":
        raise SetupError(result.reason)
    is_dry = result.outcome == "dry_run"
    if result.request:
        show_request(result.request)
    reason = "the run waits for a person." if result.request else "nothing was sent." if is_dry else result.reason
    say(f"\n{'dry run' if is_dry else result.status}: {reason}", _STATUS_STYLES.get(result.status, "bold yellow"))
    show_writes(result.writes)
    usage = result.usage
    cost = "cost unknown" if usage.cost is None else f"${usage.cost:.4f}"
    spent = f"{usage.requests} requests, {usage.input_tokens + usage.output_tokens:,} tokens, {cost}"
    say(f"{result.steps} steps, {result.page_loads} page loads, {spent}", "dim")
    if result.request:
        say(f"Go on with this, or with {other_flags(result.request)} for its decision:")
        flag = f" --rows {shlex.quote(str(rows_file))}" if rows_file else ""
        say(f"  {resume_command(result.run_id, result.request)}{flag}")
    else:
        say(f"See it all: sira report {result.run_id}", "dim")
    if is_dry and not as_json:
        print(plain(result.reason))
    elif not as_json:
        _print_answer(result, with_rows=not rows_file)
    if rows_file and not (result.request or is_dry or _saved(result, rows_file)):
        return 1
    return 0 if is_dry else _EXIT_CODES[result.status]


def _saved(result: Result, path: Path) -> bool:
    if not result.rows:
        say(f"The result has no rows, so {path} was not written.", "yellow")
        return False
    try:
        save_rows(result.rows, path)
    except SetupError as error:
        raise SetupError(f"{error} The rows are kept: sira resume {result.run_id} --rows FILE") from None
    say(f"Wrote {len(result.rows):,} rows to {path}", "dim")
    return True


def show_writes(writes: list[Write]) -> None:
    for write in writes:
        say(f"write     {told([write])}", _FATE_STYLES.get(write.fate, "yellow"), 3, 400)


def _print_answer(result: Result, *, with_rows: bool) -> None:
    typed = "" if result.structured is None else json.dumps(result.structured, indent=2, ensure_ascii=False)
    rows = first_rows(result.rows, sys.maxsize) if with_rows and not typed else ""
    sources = [f"Source: {url}" for url in dict.fromkeys(evidence.url for evidence in result.evidence) if url]
    for text in filter(None, [result.answer, rows, typed, *sources, *(f"Saved: {path}" for path in result.downloads)]):
        print(plain(text))


def _show_plan(plan: Planned) -> None:
    if plan.belief:
        say(f"belief    {plan.belief}", "dim", 3, 260)
    if plan.simulated:
        say(f"simulates because {plan.simulated}", "dim", 3)

    def show(candidate: Candidate, depth: int) -> None:
        is_chosen = candidate.id == plan.chosen
        marks = f"confidence {candidate.confidence:.2f}"
        marks += "" if candidate.score is None else f", score {candidate.score:.2f}"
        say(
            f"{'>' if is_chosen else '-' if candidate.parent is None else 'then'} {candidate.intent[:110]}  ({marks})",
            "cyan" if is_chosen else "",
            3 + 2 * depth,
        )
        if prediction := candidate.prediction:
            say(f"{prediction.source}: {prediction.summary}", "dim", 7 + 2 * depth, 120)
            if prediction.picture:
                _show_picture(run_folder(plan.run_id) / prediction.picture, 7 + 2 * depth)
        for child in children(plan.candidates, candidate.id):
            show(child, depth + 1)

    for root in children(plan.candidates, None):
        show(root, 0)


def _show_picture(path: Path, indent: int) -> None:
    """As a link, on one line, so that a click opens it."""
    console.print(
        Text.assemble(" " * indent, (f"picture: {path}", Style(dim=True, link=path.as_uri()))), soft_wrap=True
    )


def _show_step(step: Step) -> None:
    label = "refused " if step.refused else "action  "
    surprise = " (not as predicted)" if step.matched is False else ""
    say(f"{label}  {step.command}: {step.result.summary}{surprise}", "green" if step.result.ok else "red", 3, 260)
