"""A solved run as the steps to repeat, with new data put in."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote_plus

from ...actions import EXTRACT, LOOK, QUERY, SCAN
from ...errors import SetupError
from ...journal.events import Acted, Event, Finished, Observed, Planned, Started
from ...journal.store import read_journal
from ...ranking import words
from ...runtime.repeats import ACTION
from ...state import Command, Result, Step
from ...world.loops import did_nothing
from .saves import late_saves

_ONLY_LOOKING = {LOOK.name, SCAN.name, EXTRACT.name, QUERY.name, "read"}
_TYPED_ARGUMENTS = ("text", "option")
_NEVER_DATA = ("ref", "to", "old")  # they say where to act


@dataclass(frozen=True)
class Script:
    task: Started  # with the new data, also in its goal
    start_url: str
    steps: list[Step]
    result: Result
    contexts: list[str]
    changes: dict[str, str]  # old value to new


def load_script(folder: Path, data: Mapping[str, str]) -> Script:
    events = read_journal(folder)
    if not events or not isinstance(task := events[0], Started) or not isinstance(end := events[-1], Finished):
        raise SetupError(f"Only a solved run can be replayed, and {folder.name} has not ended.")
    if end.result.status != "success":
        raise SetupError(f"Only a solved run can be replayed, and {folder.name} ended as {end.result.status}.")
    acted = _steps_in(events)
    causes = {save.cause for save in late_saves(events)}
    useful = [step for index, step in enumerate(acted) if index in causes or not did_nothing(step)]
    steps = [step for step in useful if step.result.ok and step.command.name not in _ONLY_LOOKING]
    old = {key: task.data[key] if key in task.data else _typed_into(key, steps, task) for key in data}
    new = {key: str(value) for key, value in data.items()}
    changed = {key: (old[key], new[key]) for key in new if old[key] != new[key]}
    changes = dict(changed.values())
    return Script(
        task=task.model_copy(update={"goal": substitute(task.goal, changes), "data": task.data | new}),
        start_url=next(event.url for event in events if isinstance(event, Observed)),
        steps=[_with_new_data(step, changed, task.data | old) for step in steps],
        result=end.result,
        contexts=end.contexts,
        changes=changes,
    )


def _steps_in(events: Sequence[Event]) -> list[Step]:
    """A step whose request gave it away loses its risk: that request is held again, and asked about as it is then."""
    steps: list[Step] = []
    was_raised = False
    for event in events:
        if isinstance(event, Planned):
            was_raised = any(each.risky and each.id == event.chosen for each in event.candidates)
        elif isinstance(event, Acted):
            methods = {write.method for write in event.record.writes}
            is_seen = bool(methods) and ACTION not in methods and not was_raised
            steps.append(event.record.model_copy(update={"risk": None}) if is_seen else event.record)
    return steps


def substitute(text: str, changes: Mapping[str, str]) -> str:
    """Whole values only: the 2 in "2 nights", not the one in "2026"."""
    olds = sorted(filter(None, changes), key=len, reverse=True)
    if not olds:
        return text
    pattern = rf"(?<!\w)(?<!\d[.,:/-])({'|'.join(map(re.escape, olds))})(?!\w|[.,:/-]\d)"
    return re.sub(pattern, lambda match: changes[match[0]], text)


def _typed(step: Step) -> str | None:
    return next((str(step.command.args[name]) for name in _TYPED_ARGUMENTS if name in step.command.args), None)


def _fit(key: str, step: Step) -> int:
    """How many of the key's words name the step's field."""
    return len(set(words(key)) & set(words(f"{step.target.name} {step.target.field}"))) if step.target else 0


def _typed_into(key: str, steps: list[Step], task: Started) -> str:
    """A value that came from the goal is found by the name of the field that it went into."""
    values = {_typed(step) for step in steps if _fit(key, step) == len(set(words(key))) > 0} - {None}
    if len(values) != 1:
        fields = [step.target.name for step in steps if step.target and _typed(step) is not None]
        known = ", ".join(dict.fromkeys([*task.data, *fields])) or "none"
        raise SetupError(f"The run has no single value named {key!r}. Its data and fields: {known}.")
    return values.pop() or ""


def _with_new_data(step: Step, changed: Mapping[str, tuple[str, str]], old_data: Mapping[str, str]) -> Step:
    changes = dict(changed.values())
    args, typed = dict(step.command.args), _typed(step)
    # Two keys may have held the same value: then the field's name tells which one this was.
    holders = [key for key, value in old_data.items() if typed is not None and value.casefold() == typed.casefold()]
    for name, value in args.items():
        if name in _TYPED_ARGUMENTS and holders:
            key = max(holders, key=lambda key: _fit(key, step))
            args[name] = changed[key][1] if key in changed else value
        elif name == "url":
            args[name] = substitute(str(value), {quote_plus(old): quote_plus(new) for old, new in changes.items()})
        elif isinstance(value, str) and name not in _NEVER_DATA and step.command.name != "click":
            args[name] = substitute(value, changes)
    target = step.target
    if target and typed is None:
        renamed = {part: substitute(getattr(target, part), changes) for part in ("name", "context")}
        if (renamed["name"], renamed["context"]) != (target.name, target.context):
            target = target.model_copy(update={**renamed, "href": None, "field": "", "twin": None})
    return step.model_copy(update={"command": Command(name=step.command.name, args=args), "target": target})
