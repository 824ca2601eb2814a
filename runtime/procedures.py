"""Procedures in a run: those that are offered, a call of one as a chain, and what is learned at the end."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import takewhile

from ..actions import FOR_EACH
from ..errors import SiraError
from ..state import Command, Move, Result, State, Step
from ..world.experience import site_of
from ..world.procedures.book import BOOKS, Book
from ..world.procedures.calling import calls_of, from_here, sends_of
from ..world.procedures.goals import identifier
from ..world.procedures.learning import learn
from ..world.procedures.pruning import pruned, sent_by
from ..world.procedures.records import Procedure
from ..world.procedures.values import Value
from .parts import Parts
from .run import Run
from .task import task_of

_CALLED = "procedure:"  # and its name, as the purpose of its steps
_FEWEST_LINES = 2


def offered(goal: str, parts: Parts, run: Run) -> list[Procedure]:
    site = site_of(run.observation.url)
    if not site or parts.settings.policy != "commands":
        return []
    if site not in run.books:
        run.books[site] = BOOKS.load(parts.settings, site, run.store)
    taken = {*parts.tools, *(action.name for action in parts.environment.actions)}
    return [each for each in run.books[site].fitting(goal) if each.name not in taken]


def expanded(move: Move, state: State, parts: Parts, run: Run) -> Move:
    """With a procedure's steps in the place of its call. The ValueError says why it cannot run."""
    task = task_of(state, parts.vault)
    procedures = {each.name: each for each in offered(task.goal, parts, run)}
    at = next((index for index, command in enumerate(move.commands) if command.name in procedures), None)
    if at is None:
        return move
    if at:  # where it is to start can only be told on the page that these lead to
        run.remarks.append(f"{move.commands[at].name} and what followed it were not run: call a procedure first.")
        before = {"commands": move.commands[:at], "targets": move.targets[:at], "sends": []}
        return move.model_copy(update=before)
    procedure = procedures[move.command.name]
    values = _values(move.command, procedure, task.data)
    left = from_here(calls_of(procedure, values), run.observation, state.get("steps", []))
    calls = list(takewhile(lambda call: call.command, left))
    commands = [each for call in calls for each in call.commands]
    if len(calls) < len(left):
        needs = ", ".join(name for name in left[len(calls)].line.needs if not values.get(name))
        wish = f"call it again with {needs}" if needs else "do its next step yourself, then call it again"
        run.remarks.append(f"{procedure.name} was to stop on the way: {wish}, and the other values.")
    else:
        commands += takewhile(lambda each: each.name not in procedures and "ref" not in each.args, move.commands[1:])
    update = {
        "commands": commands,
        "targets": [None] * len(commands),
        "purpose": _CALLED + procedure.name,
        "prediction": None,
        "raised": move.raised or any(call.line.raised for call in calls),
        "sends": (sends_of(calls[-1].line, values) or move.sends) if len(calls) == len(left) else [],
    }
    return move.model_copy(update=update)


def learn_from(result: Result, state: State, parts: Parts, run: Run) -> None:
    steps, settings = state.get("steps", []), parts.settings
    site = next(filter(None, (site_of(step.url) for step in steps)), "")
    if settings.memory != "on" or not site or settings.read_only or settings.dry_run:
        return
    outcomes = _outcomes(steps, result)
    new = None if result.status != "success" or any(outcomes.values()) else _procedure(result, state, parts)

    def change(book: Book) -> None:
        book.note(outcomes)
        if new:
            book.add(new, replacing=outcomes)

    if outcomes or new:
        with suppress(SiraError):  # the task is done, whatever becomes of its lesson
            BOOKS.change(settings, site, change, run.store)


def _procedure(result: Result, state: State, parts: Parts) -> Procedure | None:
    """Up to its last write, and only as far as the environment's own actions go."""
    task, actions = task_of(state, parts.vault), {action.name for action in parts.environment.actions}
    steps = pruned(state.get("steps", []), [each.url for each in result.evidence]).values()
    if any(step.command.name == FOR_EACH.name for step in steps):  # one row's write is not the task
        steps = takewhile(lambda step: not sent_by(step), steps)
    procedure = learn(task.goal, task.data, list(takewhile(lambda step: step.command.name in actions, steps))).procedure
    saves = [index for index, line in enumerate(procedure.lines) if line.sends]
    lines = procedure.lines
    if saves and not any(line.changes for line in lines[saves[-1] + 1 :]):
        lines = lines[: saves[-1] + 1]
    parameters = [name for name in procedure.parameters if any(name in line.needs for line in lines)]
    return (
        procedure.model_copy(update={"lines": lines, "parameters": parameters}) if lines[_FEWEST_LINES - 1 :] else None
    )


def _outcomes(steps: Sequence[Step], result: Result) -> dict[str, bool]:
    """By its last call. A person's no, or a provider's fault, says nothing about a procedure."""
    last = {step.purpose.removeprefix(_CALLED): step for step in steps if step.purpose.startswith(_CALLED)}
    if result.outcome in ("paused", "rejected", "model_error", "session_lost", "budget"):
        return {}
    return {
        name: step.result.ok and (result.status == "success" and (not step.stopped or bool(step.writes)))
        for name, step in last.items()
        if step.refused_by != "person"
    }


def _values(call: Command, procedure: Procedure, data: Mapping[str, str]) -> dict[str, Value]:
    """The user's data serves for what is left out."""
    values: dict[str, Value] = {identifier(key, (), ""): value for key, value in data.items()}
    for name, given in call.args.items():
        items = given if isinstance(given, list) else [given]
        if name in procedure.judged and given is not None and not all(isinstance(each, str) for each in items):
            raise ValueError(f"{name} takes the page's words in quotes, and no refs")
        if given is True or any(isinstance(each, dict | list) for each in items):
            raise ValueError(f"{name} takes text, or a list of texts")
        if given is not None:
            texts = [str(each) for each in items if each is not False and each != ""]
            values[name] = texts[0] if len(texts) == 1 else texts
    return values
