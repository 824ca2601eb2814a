"""A query on the run's tables. It can read those, and nothing else."""

import json
import math
import re
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from .cells import READERS, Value
from .columns import Column, column_of
from .room import MAX_CELLS, MAX_ROWS, TableError
from .table import Table, distinct_names

SECONDS, BYTES, CHARACTERS = 10, 512_000_000, 100_000_000
_CELLS_LOADED_A_SECOND = 100_000
_ENGINE = Path(__file__).with_name("engine.py")
_TOKEN = re.compile(r"""'(?:[^']|'')*'|`[^`]*`|\[[^]]*]|--.*|/\*[\s\S]*?\*/|"((?:[^"]|"")*)"|(/)""")
_ONLY_READS = "only a SELECT on the tables can run"
_FAULTS = {
    "size": f"its result would be over {MAX_ROWS:,} rows, {MAX_CELLS:,} cells or {CHARACTERS:,} characters",
    "memory": f"it needs more than {BYTES // 1_000_000} MB",
    "SQLITE_INTERRUPT": "it ran out of time",
    "SQLITE_AUTH": _ONLY_READS,
}


def run_query(query: str, tables: Mapping[str, Table], redact: Callable[[str], str], seconds: float = SECONDS) -> Table:
    """Raises TableError with what to correct."""
    words = set(re.findall(r"\w+", query.lower()))
    used = [table for name, table in tables.items() if name in words]
    answer = _asked(query, used, seconds, reads_as="read_as" in words)
    if "fault" in answer:
        raise TableError(_explained(answer, used or list(tables.values())))
    if not answer["columns"]:
        raise TableError(_ONLY_READS)
    given = {value for table in used for row in table.rows for value in row if isinstance(value, float)}
    cells = [[_tidied(value, given, redact) for value in row] for row in answer["rows"]]
    names = distinct_names(redact(name).replace("*1.0/", "/").replace("`", "") for name in answer["columns"])
    from .lineage import trace  # its parser is slow to import

    lineage = trace(query, used)
    read = [table for table in used if table.name in lineage.tables]
    columns = [_column(name, [row[index] for row in cells], read) for index, name in enumerate(names)]
    invented = lineage.invented if len(lineage.invented) == len(columns) else [True] * len(columns)
    doubted = [column.name for table in read for column in table.columns if column.doubt and _names(query, column)]
    return Table(
        columns=[each.model_copy(update={"is_invented": flag}) for each, flag in zip(columns, invented, strict=True)],
        cells=cells,
        origin=next((table.origin for table in read if table.origin), ""),
        about=f"{', '.join(doubted)} counted as text" if doubted and "read_as" not in words else "",
        shortfall="; ".join(dict.fromkeys(table.shortfall for table in read if table.shortfall)),
        query=redact(query),
        sources=[table.name for table in read],
    )


def _asked(query: str, tables: Sequence[Table], seconds: float, *, reads_as: bool) -> dict[str, Any]:
    texts = {cell for table in tables if reads_as for row in table.rows for cell in row if isinstance(cell, str)}
    job = {
        "query": _TOKEN.sub(_unmistakable, query),
        "tables": [
            {"name": each.name, "columns": [*map(_declared, each.columns)], "rows": each.rows} for each in tables
        ],
        "readings": {
            way: {text: value for text in texts if (value := read(text)) is not None} for way, read in READERS.items()
        },
        **{"seconds": seconds, "bytes": BYTES, "rows": MAX_ROWS, "cells": MAX_CELLS, "characters": CHARACTERS},
    }
    loading = 2 + sum(len(table.cells) * len(table.columns) for table in tables) / _CELLS_LOADED_A_SECOND
    try:
        command = [sys.executable, "-I", "-S", str(_ENGINE)]
        done = subprocess.run(command, input=json.dumps(job).encode(), capture_output=True, timeout=seconds + loading)
        return json.loads(done.stdout)
    except subprocess.TimeoutExpired:
        return {"fault": "SQLITE_INTERRUPT"}
    except (OSError, ValueError) as error:
        raise TableError(f"the engine did not answer: {error}") from None


def _unmistakable(token: re.Match[str]) -> str:
    """SQLite would take a misspelt "name" for text, and 1 / 2 for 0, and give a wrong result without a word."""
    if token[1] is not None:
        return _quoted(token[1].replace('""', '"'))
    return "*1.0/" if token[2] else token[0]


def _quoted(name: str) -> str:
    return f"`{name.replace('`', '``')}`"


def _declared(column: Column) -> str:
    kind = "numeric" if column.kind == "number" else "text collate clock" if column.way == "hours" else "text"
    return f"{_quoted(column.name)} {kind}"


def _explained(answer: Mapping[str, str], tables: Sequence[Table]) -> str:
    error = _FAULTS.get(answer["fault"]) or answer["error"]
    if error.startswith("no such column"):
        known = "; ".join(f"{table.name} has {', '.join(map(json.dumps, table.names))}" for table in tables)
        return f"{error}. Names go in double quotes and text in single ones: {known}"
    return error


def _tidied(value: Value, given: set[float], redact: Callable[[str], str]) -> Value:
    """3 * 19.99 is 59.97, without the trace of binary arithmetic. What a table held stays as it was."""
    if isinstance(value, str):
        return redact(value)
    if isinstance(value, float) and value not in given:
        return float(f"{value:.15g}") if math.isfinite(value) else None
    return value


def _column(name: str, values: Sequence[Value], sources: Sequence[Table]) -> Column:
    """A query's text stays text. A column that it passes on keeps what was known of it."""
    earlier = next((column for table in sources for column in table.columns if column.name == name), Column(name=name))
    if any(isinstance(value, str) for value in values):
        is_a_date = (found := column_of(name, values)).kind == "date" and all(found.value(v) == v for v in values)
        return found if is_a_date else earlier if earlier.kind == "text" else Column(name=name)
    is_empty = all(value is None for value in values)
    return earlier if is_empty else Column(name=name, kind="number", unit=earlier.unit)


def _names(query: str, column: Column) -> bool:
    return re.search(rf"(?<!\w){re.escape(column.name)}(?!\w)", query, re.IGNORECASE) is not None
