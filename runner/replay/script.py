"""A solved run as a procedure, with new values put in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...actions import FINISH
from ...errors import SetupError
from ...journal.events import Acted, Event, Finished, Observed, Planned, Started
from ...journal.store import read_journal
from ...ranking import words
from ...runtime.repeats import ACTION
from ...state import Command, Result, Step
from ...tables.keeping import load_beside
from ...tables.table import Table
from ...world.procedures.calling import Call, calls_of
from ...world.procedures.learning import Learned, learn
from ...world.procedures.pruning import pruned
from ...world.procedures.shapes import places_of
from ...world.procedures.values import Changes, changes_of, listed, substitute


@dataclass(frozen=True)
class Script:
    task: Started  # with the new data, also in its goal
    start_url: str
    learned: Learned
    changes: Changes
    calls: list[Call]
    result: Result
    contexts: list[str]
    tables: list[Table]
    finish: Command | None


def load_script(folder: Path, data: Mapping[str, str]) -> Script:
    events = read_journal(folder)
    if not events or not isinstance(task := events[0], Started) or not isinstance(end := events[-1], Finished):
        raise SetupError(f"Only a solved run can be replayed, and {folder.name} has not ended.")
    if end.result.status != "success":
        raise SetupError(f"Only a solved run can be replayed, and {folder.name} ended as {end.result.status}.")
    steps = list(pruned(_steps_in(events), [each.url for each in end.result.evidence]).values())
    new, learned = {key: str(value) for key, value in data.items()}, learn(task.goal, task.data, steps)
    olds = [key for key in new if not (key in task.data or _named_by(key, learned))]
    learned = learn(task.goal, task.data, steps, [key for key in olds if places_of(key, task.goal)])
    changes = _changes(new, learned, task)
    try:
        calls = calls_of(learned.procedure, changes.values)
    except ValueError as error:
        raise SetupError(f"The run cannot be replayed so: {error}.") from None
    return Script(
        task=task.model_copy(update={"goal": substitute(task.goal, changes.texts), "data": task.data | new}),
        start_url=next(event.url for event in events if isinstance(event, Observed)),
        learned=learned,
        changes=changes,
        calls=calls,
        result=end.result,
        contexts=end.contexts,
        tables=[load_beside(key, folder) for step in steps for key in step.result.tables],
        finish=_finish_in(events),
    )


def _steps_in(events: Sequence[Event]) -> list[Step]:
    """A step whose request gave it away loses its risk: that request is held again, and asked about as it is then."""
    steps: list[Step] = []
    was_raised = False
    for event in events:
        if isinstance(event, Planned):
            was_raised = any(each.risky and each.id == event.chosen for each in event.candidates)
        elif isinstance(event, Acted) and event.record.row is None:
            methods = {write.method for write in event.record.writes}
            is_seen = bool(methods) and ACTION not in methods and not was_raised
            steps.append(event.record.model_copy(update={"risk": None}) if is_seen else event.record)
    return steps


def _finish_in(events: Sequence[Event]) -> Command | None:
    plans = [event for event in events if isinstance(event, Planned)]
    chosen = [each for plan in plans[-1:] for each in plan.candidates if each.id == plan.chosen]
    return next((command for each in chosen for command in each.commands if command.name == FINISH.name), None)


def _changes(data: Mapping[str, str], learned: Learned, task: Started) -> Changes:
    """A key is one of the run's data, a parameter, a field that it filled, or an old value itself."""
    by_name, by_value = dict[str, str](), dict[str, str]()
    known = [task.goal, *(each for value in learned.values.values() for each in listed(value))]
    for key, new in data.items():
        if key in task.data:
            names = [name for name, its in learned.keys.items() if its == key]
        else:
            names = _named_by(key, learned)
        if names:
            by_name |= dict.fromkeys(names, new)
        elif key in task.data or any(places_of(key, text) for text in known):
            by_value[task.data.get(key, key)] = new
        else:
            keys = ", ".join(dict.fromkeys([*task.data, *learned.values])) or "none"
            raise SetupError(f"The run has no single value named {key!r}. Its values: {keys}.")
    return changes_of(learned.values, by_name, by_value, learned.procedure.judged)


def _named_by(key: str, learned: Learned) -> list[str]:
    if key in learned.values:
        return [key]
    names = [name for name, label in learned.labels.items() if set() < set(words(key)) <= set(words(label))]
    return names if len({str(learned.values[name]) for name in names}) == 1 else []
