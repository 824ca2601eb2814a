"""The table that a pass makes, and the rows that a run has left undone."""

from collections import defaultdict
from collections.abc import Sequence

from ...actions import FOR_EACH
from ...journal.events import RowEnd
from ...state import Result, State, Step, Write
from ...tables.cells import Value
from ...tables.table import Table, distinct_names, table_of
from ...tables.wording import headline
from ...world.each.routine import Routine, slots_in
from ...world.each.rows import Rows
from ...world.procedures.values import listed
from .. import holding
from ..covering import rows_of
from ..history import actions_in
from ..passes import Pass
from ..repeats import has_left
from ..run import Run
from ..tables import result_with, tables_of

DONE = "done"
_FAULTS_TOLD, _ROWS_NAMED, _LONGEST_FAULT, _LONGEST_VALUE = 3, 3, 200, 40


def closing_step(job: Pass, stop: str, state: State, run: Run) -> Step:
    move, steps, page = job.begun.move, state.get("steps", []), run.log.page
    result = result_with([_table_of(job, stop, run)], run)
    faults = [each for each in job.ends.values() if each.fault]
    if faults or job.row is not None:
        lacks = ' take={"label": ""} counts a missing label as empty.' * bool(job.routine.places)
        advice = (
            f'for_each("{job.begun.table}") goes on with the undone rows, as before or as you first do one of them.'
        )
        result = result.model_copy(update={"output": f"{result.output} {advice}{lacks}"})
    recorded = [finding for step in steps for finding in step.findings]
    return Step(
        number=actions_in(steps) + 1,
        intent=move.intent,
        purpose=move.purpose,
        part=move.part,
        command=move.command,
        result=result.model_copy(update={"changed": True, "navigated": True, "wrote": job.routine.changes}),
        url=steps[-1].url_after if steps else "",
        url_after=page.url if page else "",
        title_after=page.title if page else "",
        state=steps[-1].state_after if steps else "",
        state_after=run.fingerprint,
        findings=[finding for finding in state.get("findings", []) if finding not in recorded],
    )


def cut_off(result: Result, state: State, run: Run) -> tuple[Result, list[Step]]:
    """A run that ends within a pass still gives the rows as far as it got."""
    job = run.log.passes.open
    if job is None:
        return result, []
    sent = [each for each in [*writes_of(job.steps), *run.log.deeds.of_this_step] if has_left(each)]
    if sent and job.row is not None and not job.is_starting:
        job.ends[job.row] = RowEnd(row=job.row, fault=f"the run ended after {holding.told(sent)}", wrote=True)
    run.enter(step := closing_step(job, "the run ended", state, run))
    table = run.tables[step.result.tables[0]]
    changes = {"reason": f"{result.reason}\n{headline(table)}.", "rows": table.as_dicts(), "steps": step.number}
    return result.model_copy(update=changes), [step]


def rows_left_undone(run: Run) -> str:
    """A later pass of the same sort may have done them, also through another table."""
    tables = tables_of(run)
    passes = [
        (step.result.wrote, made, tables[made.sources[0]].names)
        for step in run.log.steps
        for made in (run.tables[key] for key in step.result.tables if step.command.name == FOR_EACH.name)
    ]
    for at, (changes, table, names) in reversed(list(enumerate(passes))):
        undone = [row for row in table.rows if row[-1] != DONE]
        for also_changes, later, its_names in passes[at + 1 :]:
            shared = [name for name in names if name in its_names]
            done = {_cells(row, later, shared) for row in later.rows if row[-1] == DONE}
            undone = [row for row in undone if also_changes != changes or _cells(row, table, shared) not in done - {()}]
        if undone:
            return f"for_each left {len(undone):,} of {len(table.rows):,} rows undone. {headline(table)}."
    return ""


def writes_of(steps: Sequence[Step]) -> list[Write]:
    return [write for step in steps for write in step.writes if write.timing != "unprompted"]


def _cells(row: Sequence[Value], table: Table, names: Sequence[str]) -> tuple[Value, ...]:
    return tuple(row[table.names.index(name)] for name in names)


def _table_of(job: Pass, stop: str, run: Run) -> Table:
    rows, routine = rows_of(job, run), job.routine
    source, width = rows.table, len(routine.places)
    ends = [job.ends.get(row) for row in range(len(source.cells))]
    added: list[list[Value]] = [
        [*(end.taken if end and end.taken else [None] * width), _outcome(end, stop)] for end in ends
    ]
    names = distinct_names([*source.names, *(each.name for each in routine.places), "outcome"])[len(source.names) :]
    new = table_of(names, added, run.parts.vault.redact)
    done = sum(end is not None and not end.fault for end in ends)
    return Table(
        columns=[*source.columns, *new.columns],
        cells=[[*old, *more] for old, more in zip(source.cells, new.cells, strict=True)],
        origin=source.origin,
        about=f"those of {source.name}, {done:,} done{_what(routine, rows)}",
        shortfall="; ".join(filter(None, [*_shortfalls(ends, stop, rows), source.shortfall])),
        sources=[source.name],
    )


def _outcome(end: RowEnd | None, stop: str) -> str:
    return f"not tried: {stop}" if end is None else f"failed: {end.fault}" if end.fault else DONE


def _what(routine: Routine, rows: Rows) -> str:
    """So that the model can see what was taken for a column, and what for the same in every row."""
    told: list[str] = []
    for line in (each for each in routine.procedure.lines if each.fills or each.changes):
        for value in (routine.bindings[name] for name in line.needs if name not in routine.keys):
            columns = ", ".join(dict.fromkeys(map(rows.title_of, slots_in(value))))
            told.append(f"its own {columns}" if columns else repr(", ".join(listed(value))[:_LONGEST_VALUE]))
    entered = f", entering {' and '.join(dict.fromkeys(told))}" if told else ""
    return entered if routine.changes else ", by reading only"


def _shortfalls(ends: Sequence[RowEnd | None], stop: str, rows: Rows) -> list[str]:
    by_fault: dict[str, list[int]] = defaultdict(list)
    for end in (each for each in ends if each and each.fault):
        by_fault[end.fault[:_LONGEST_FAULT]].append(end.row)

    def named(failed: Sequence[int]) -> str:
        more = f" and {len(failed) - _ROWS_NAMED:,} more" if failed[_ROWS_NAMED:] else ""
        return ", ".join(repr(rows.name(row)) for row in failed[:_ROWS_NAMED]) + more

    told = [f"{named(failed)}: {fault}" for fault, failed in by_fault.items()]
    count, untried = sum(map(len, by_fault.values())), ends.count(None)
    details = "; ".join([*told[:_FAULTS_TOLD], *["see outcome for the others"] * bool(told[_FAULTS_TOLD:])])
    return [f"{count:,} failed ({details})" * bool(count), f"{untried:,} not tried, since {stop}" * bool(untried)]
