"""What a person sees of a run: progress on stderr, the result on stdout."""

import json
import re
import sys

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from ..errors import SetupError
from ..journal.events import Acted, Decided, Event, Notice, Observed, Planned
from ..runtime.tree import children
from ..state import Candidate, Request, Result, Step

_EXIT_CODES = {"success": 0, "unverified": 1, "failed": 1, "paused": 3}
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_STATUS_STYLES = {"success": "bold green", "failed": "bold red"}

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
        case Acted():
            _show_step(event.record)
        case Decided():
            say(f"decision  {event.decision.type}, by {event.by}", "yellow", 3)
        case Notice():
            say(event.text, "yellow")
        case _:
            pass


def show_request(request: Request) -> None:
    say(f"\n{request.message}", "bold yellow")
    if request.kind in ("approval", "unknown_outcome"):
        say(f"command   {request.command}", indent=3)
        say(f"target    {request.risk.target}  {request.risk.url}", indent=3)
        for name, value in request.risk.form.items():
            say(f"form      {name} = {value!r}", indent=3)
        if request.predicted:
            say(f"expected  {request.predicted}", indent=3, limit=400)


def conclude(result: Result, *, as_json: bool) -> int:
    """Print the result, and give the exit code."""
    if as_json:
        print(result.model_dump_json())
    if result.outcome == "setup_error":
        raise SetupError(result.reason)
    if result.request:
        show_request(result.request)
    say(f"\n{result.status}: {result.reason}", _STATUS_STYLES.get(result.status, "bold yellow"))
    usage = result.usage
    cost = "cost unknown" if usage.cost is None else f"${usage.cost:.4f}"
    spent = f"{usage.requests} requests, {usage.input_tokens + usage.output_tokens:,} tokens, {cost}"
    say(f"{result.steps} steps, {result.page_loads} page loads, {spent}", "dim")
    if result.request:
        how = "--answer TEXT" if result.request.kind == "question" else "--approve"
        say(f"Go on with: sira resume {result.run_id} {how} (or --reject)")
    else:
        say(f"See it all: sira report {result.run_id}", "dim")
    if not as_json:
        _print_answer(result)
    return _EXIT_CODES[result.status]


def _print_answer(result: Result) -> None:
    typed = "" if result.structured is None else json.dumps(result.structured, indent=2, ensure_ascii=False)
    sources = [f"Source: {url}" for url in dict.fromkeys(evidence.url for evidence in result.evidence)]
    for text in filter(None, [result.answer, typed, *sources, *(f"Saved: {path}" for path in result.downloads)]):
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
            f"{'>' if is_chosen else '-'} {candidate.intent[:110]}  ({marks})",
            "cyan" if is_chosen else "",
            3 + 2 * depth,
        )
        if prediction := candidate.prediction:
            say(f"{prediction.source}: {prediction.summary}", "dim", 7 + 2 * depth, 120)
        for child in children(plan.candidates, candidate.id):
            show(child, depth + 1)

    for root in children(plan.candidates, None):
        show(root, 0)


def _show_step(step: Step) -> None:
    label = "refused " if step.refused else "action  "
    surprise = " (not as predicted)" if step.matched is False else ""
    say(f"{label}  {step.command}: {step.result.summary}{surprise}", "green" if step.result.ok else "red", 3, 260)
