"""A pass is planned from the example, and put into the journal."""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from pydantic import JsonValue

from ...actions import ASK, FOR_EACH, OPEN_FILE, SQL
from ...journal.events import Repeating, RowEnd
from ...state import ActionResult, Command, Move, State, Step
from ...tables.proof import with_sources
from ...tables.room import TableError
from ...tables.table import Table
from ...world.each.example import example_in
from ...world.each.learning import Lesson, by_links_alone
from ...world.each.pointing import Pointing
from ...world.each.routine import Routine
from ...world.each.rows import Rows, address_columns, is_within, strangers_to
from ...world.procedures.pruning import pruned
from .. import holding
from ..deeds import left_undone
from ..passes import Pass
from ..run import Run
from ..tables import table_named, tables_of
from ..task import task_of

MOST_ROWS = 5_000
_NOTHING_TAKEN = "it was done before the example, so nothing was taken from it"


class _Plan(NamedTuple):
    routine: Routine
    settled: list[RowEnd]


def begin(move: Move, state: State, run: Run) -> ActionResult:
    if run.log.passes.open:
        return ActionResult(summary="goes on after an interruption")
    try:
        named, take = table_named(move.command.args["table"], run), _wanted(move.command.args.get("take"))
        earlier = _unfinished(named, take, run)
        table = table_named(earlier.begun.table, run) if earlier else named
        if not 0 < len(table.cells) <= MOST_ROWS:
            raise ValueError(f"{table.name} has {len(table.cells):,} rows, and for_each takes 1 to {MOST_ROWS:,}")
        plan = _going_on(earlier, table, take, state, run) if earlier else _learned(table, take, state, run)
    except (TableError, ValueError) as error:
        return ActionResult.failure(run.parts.vault.redact(str(error)))
    if plan is None:
        return ActionResult.failure(_no_example(table))
    ends = {each.row: each for each in plan.settled}
    again = [each.row for each in ends.values() if each.fault and not each.wrote]
    rows = [*(row for row in range(len(table.cells)) if row not in ends), *again]
    routine = plan.routine.model_dump(mode="json", exclude_defaults=True)
    begun = Repeating(move=move, table=table.name, routine=routine, rows=rows, settled=list(ends.values()))
    run.log.emit(begun, durably=True)
    return ActionResult(summary=f"{len(rows):,} rows of {table.name} are to be done")


def _wanted(take: JsonValue) -> dict[str, str | None]:
    """Each label, with its value on the example's page if that is given."""
    given = take if isinstance(take, dict) else dict.fromkeys(map(str, take if isinstance(take, list) else [take]))
    if any(isinstance(value, dict | list) for value in given.values()) or not all(map(str.strip, given)):
        raise ValueError('take has the form ["label"] or {"label": "its value on this page"}')
    return {name.strip(): None if value is None else str(value) for name, value in given.items()} if take else {}


def _unfinished(table: Table, take: Mapping[str, object], run: Run) -> Pass | None:
    """The last pass over this table, or that made it, if it left rows undone and took the same."""
    passes = [each for each in run.log.passes.ended if table.name in (each.begun.table, _name_of(each, run))]
    for job in passes[-1:]:
        count = len(table_named(job.begun.table, run).cells)
        is_whole = sum(not each.fault for each in job.ends.values()) == count
        if not is_whole and (not take or set(take) == {each.name for each in job.routine.places}):
            return job
    return None


def _name_of(job: Pass, run: Run) -> str:
    return run.tables[job.made].name if job.made in run.tables else ""


def _going_on(job: Pass, table: Table, take: Mapping[str, str | None], state: State, run: Run) -> _Plan | None:
    """As before, unless there is a new example."""
    routine, done = job.routine, list(job.ends.values())
    places = [
        each.model_copy(update={"may_lack": take.get(each.name) == "" or each.may_lack}) for each in routine.places
    ]
    as_before = _Plan(routine.model_copy(update={"places": places}), done)
    has_written = any(step.writes or step.result.wrote for step in _latest_steps(run))
    if not (has_written or (any(take.values()) and not routine.changes)):
        return as_before
    wanted = take or dict.fromkeys(each.name for each in places if routine.changes)
    plan = _learned(table, wanted, state, run)
    if plan is None or (routine.changes and not plan.routine.changes):
        return as_before
    was_done = any(each.row in job.ends and not job.ends[each.row].fault for each in plan.settled[-1:])
    if plan.routine.changes and (was_done or not routine.changes):  # so it is another job
        return plan
    return _Plan(plan.routine, [*done, *plan.settled])


def _learned(table: Table, take: Mapping[str, str | None], state: State, run: Run) -> _Plan | None:
    """None if there is no example."""
    page, steps, task = run.observe(), _latest_steps(run), _task_text(state, run)
    now = Step(
        number=0,
        intent="",
        command=Command(name="wait", args={"seconds": 0}),
        result=ActionResult(),
        url=page.url,
        url_after=page.url,
        title_after=page.title,
    )
    steps.append(now.model_copy(update={"writes": run.log.deeds.of_this_step}))
    writes = [write for step in steps for write in step.writes if write.timing != "unprompted"]
    if not take and writes and (undone := left_undone(writes[-1:])):
        raise ValueError(f"the example did not go through: {holding.told(undone)}")
    rows = _rows_of(table, steps, run)
    pointing, kept = Pointing(rows, task), list(pruned(steps, [page.url]).values())
    example = example_in(kept, now, pointing, takes=bool(take))
    if example is None:
        is_enough = take and rows.link is not None
        return _Plan(by_links_alone(rows, list(take)), []) if is_enough else None
    actions = {each.name for each in run.parts.environment.actions}
    for step in (each for each in example.steps if each.command.name not in actions):
        raise ValueError(f"only actions on the page can be repeated, and {step.command.name} is none")
    lesson = Lesson(example, rows, pointing, task)
    routine = lesson.routine({name: value or "" for name, value in take.items()}, now, page)
    before = [row for row, its in example.earlier.items() if routine.changes and lesson.was_done_for(its)]
    ends = [RowEnd(row=row, fault=_NOTHING_TAKEN * bool(take), wrote=True) for row in before]
    ends.append(RowEnd(row=example.row, taken=routine.read(page), wrote=routine.changes))
    return _Plan(routine, [each for each in ends if each.row < len(table.cells)])


def _latest_steps(run: Run) -> list[Step]:
    """Since the last pass."""
    since = takewhile(lambda s: not (s.command.name == FOR_EACH.name and s.result.tables), reversed(run.log.steps))
    return [step for step in since if step.command.name not in (SQL.name, OPEN_FILE.name, ASK.name)][::-1]


def _rows_of(table: Table, steps: Sequence[Step], run: Run) -> Rows:
    """Their links are in the column that led to the example. It may be a record that the list no longer shows."""
    sources = [each for each in with_sources(table, tables_of(run)) if each is not table]
    strangers = strangers_to(table, [each for each in sources if len(each.cells) <= MOST_ROWS])
    visited, base = [step.url_after for step in steps], run.observation.url
    options = [Rows(table, at, base, strangers) for at in address_columns(table)]
    for rows in (each for each in options if each.has_own_links):
        if any(is_within(url, rows.address(row)) for url in set(visited) for row in range(len(rows))):
            return rows
    rows = next((each for each in options if each.is_from_a_list), Rows(table, None, base, strangers))
    return Rows(table, rows.link, base, [*strangers, *rows.like_those_at(visited)])


def _task_text(state: State, run: Run) -> str:
    """All that the user has said."""
    task = task_of(state, run.parts.vault)
    answers = (step.result.output for step in run.log.steps if step.command.name == ASK.name)
    return "\n".join([task.goal, *task.data.values(), *(text for _, text in task.conversation), *answers])


def _no_example(table: Table) -> str:
    lack = "" if address_columns(table) else f". {table.name} has no link: if its source has, select that too"
    return f"no step since the last for_each was about a row of {table.name}: do it for one row first{lack}"
