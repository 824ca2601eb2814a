"""The tables of a run, named in the order in which its steps made them."""

from collections.abc import Sequence

from ..state import ActionResult
from ..tables import keeping
from ..tables.room import TableError
from ..tables.table import Table
from ..tables.typed import has_a_list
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
    tables = [run.tables[key] for key in keys]
    caveats = (f"{table.name} {caveat}." for table in tables if (caveat := _caveat(table)))
    return ActionResult(summary=f"made {'; '.join(map(headline, tables))}", output=" ".join(caveats), tables=keys)


def _caveat(table: Table) -> str:
    """What the model must see before its chain goes on."""
    if table.shortfall:
        return "is not whole: mend that, or say so in your answer"
    if not table.cells:
        return "is empty"
    return "may be wrong" if table.query and table.about else ""


def why_not_with(name: str, run: Run, *, is_second_try: bool) -> str:
    """What is wrong with finishing with that table, or with none."""
    if name:
        try:
            table_named(name, run)
        except TableError as error:
            return str(error)
        return ""
    schema, can_collect = run.parts.response_format, bool(run.parts.data_actions)
    fills_a_list = schema and tables_of(run) and has_a_list(schema.model_json_schema())
    if can_collect and not is_second_try and (run.parts.settings.rows or fills_a_list):
        return "the user wants rows: name their table with table=, or finish again if no table can hold them"
    return ""
