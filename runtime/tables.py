"""The tables of a run, named in the order in which its steps made them."""

from collections.abc import Sequence

from ..state import ActionResult
from ..tables import keeping
from ..tables.table import Table, TableError
from ..tables.wording import headline
from .run import Run


def tables_of(run: Run) -> dict[str, Table]:
    """By name."""
    keys = [key for step in run.log.steps for key in step.result.tables]
    for key in keys:
        if key not in run.tables:
            run.tables[key] = keeping.load(key, run.log.store)
    return {run.tables[key].name: run.tables[key] for key in keys}


def table_named(name: object, run: Run) -> Table:
    tables = tables_of(run)
    if (table := tables.get(str(name).strip().lower())) is None:
        known = f"there are {', '.join(tables)}" if tables else "none has been made yet"
        raise TableError(f"there is no table {name!r}: {known}")
    return table


def result_with(made: Sequence[Table], run: Run) -> ActionResult:
    """Names and stores them. They are the run's once a step with this result is recorded."""
    keys: list[str] = []
    for number, table in enumerate(made, start=len(tables_of(run)) + 1):
        named = table.model_copy(update={"name": f"t{number}"})
        keys.append(keeping.save(named, run.id, run.log.store))
        run.tables[keys[-1]] = named
    return ActionResult(summary="made " + "; ".join(headline(run.tables[key]) for key in keys), tables=keys)
