"""SQLite, as a program of its own: its limit on memory holds for a whole process, and a process can be killed.

It reads one job as JSON and prints one answer. It imports nothing of sira's, so that it starts at once.
"""

import json
import math
import re
import sqlite3
import sys
import time
from collections.abc import Callable
from typing import Any

_ALLOWED = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_CLOCK = re.compile(r"(\d+):(\d\d)(?::(\d\d))?")
_INSTRUCTIONS_BETWEEN_CHECKS = 10_000
_refusals: list[str] = []  # SQLite does not pass on what a function raised


class _Sum:
    """SQLite's own takes "1,204" for 1 and "free" for 0."""

    def __init__(self) -> None:
        self.whole, self.fractions, self.count = 0, list[float](), 0

    def step(self, value: object, sign: int = 1) -> None:
        if value is None or value == "":
            return
        number = value if isinstance(value, int | float) else _hours(str(value))
        self.count += sign
        if isinstance(number, int):
            self.whole += sign * number
        else:
            self.fractions.append(sign * number)

    def inverse(self, value: object) -> None:
        self.step(value, -1)

    def value(self) -> Any:
        if not self.fractions:
            return self.whole if self.count else None
        total = math.fsum(self.fractions)
        self.fractions = [total, math.fsum([*self.fractions, -total])]  # a window asks again at each row
        return total + self.whole if self.count else None

    def finalize(self) -> Any:
        return self.value()


class _Total(_Sum):
    def value(self) -> Any:
        return float(super().value() or 0)


class _Average(_Sum):
    def value(self) -> Any:
        return super().value() / self.count if self.count else None


def _hours(text: str) -> float:
    if not (match := _CLOCK.fullmatch(text.strip())):
        _refusals.append(f"{text[:40]!r} is text, which cannot be added up: see what its column says")
        raise ValueError
    return int(match[1]) + int(match[2]) / 60 + int(match[3] or 0) / 3600


def _by_the_clock(left: str, right: str) -> int:
    first, second = (text.zfill(len(text) + (text[1:2] == ":")) for text in (left, right))
    return (first > second) - (first < second)


def _reader(readings: dict[str, dict[str, Any]]) -> Callable[[Any, Any], Any]:
    def read_as(cell: Any, way: Any) -> Any:
        if way not in readings:
            _refusals.append(f"read_as takes one of {', '.join(map(repr, readings))}")
            raise ValueError
        return readings[way].get(cell) if isinstance(cell, str) else cell

    return read_as


def _loaded(job: dict[str, Any]) -> sqlite3.Connection:
    database = sqlite3.connect(":memory:")
    database.execute(f"pragma hard_heap_limit = {job['bytes']:d}")
    database.execute("pragma temp_store = memory")
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, job["characters"])
    database.create_collation("clock", _by_the_clock)
    database.create_function("read_as", 2, _reader(job["readings"]), deterministic=True)
    for name, aggregate in (("sum", _Sum), ("total", _Total), ("avg", _Average)):
        database.create_window_function(name, 1, aggregate)
    for table in job["tables"]:
        database.execute(f"create table {table['name']} ({', '.join(table['columns'])})")
        places = ", ".join("?" * len(table["columns"]))
        database.executemany(f"insert into {table['name']} values ({places})", table.pop("rows"))
    return database


def _answer(job: dict[str, Any]) -> dict[str, Any]:
    database, deadline = _loaded(job), time.monotonic() + job["seconds"]

    def authorize(action: int, _: str | None, name: str | None, *__: str | None) -> int:
        is_allowed = action in _ALLOWED and (action, name) != (sqlite3.SQLITE_FUNCTION, "load_extension")
        return sqlite3.SQLITE_OK if is_allowed else sqlite3.SQLITE_DENY

    database.set_authorizer(authorize)
    database.set_progress_handler(lambda: time.monotonic() > deadline, _INSTRUCTIONS_BETWEEN_CHECKS)
    cursor, rows, characters = database.execute(job["query"]), list[Any](), 0
    for row in cursor:
        rows.append(row)
        characters += sum(len(value) for value in row if isinstance(value, str | bytes))
        if len(rows) > job["rows"] or len(rows) * len(row) > job["cells"] or characters > job["characters"]:
            return {"fault": "size"}
    return {"columns": [each[0] for each in cursor.description or ()], "rows": rows}


def _main() -> None:
    try:
        answer = _answer(json.load(sys.stdin))
    except MemoryError:
        answer = {"fault": "memory"}
    except (sqlite3.Error, sqlite3.Warning, ValueError, OverflowError) as error:
        answer = {"fault": getattr(error, "sqlite_errorname", ""), "error": _refusals[0] if _refusals else str(error)}
    sys.stdout.write(json.dumps(answer, default=bytes.hex))


if __name__ == "__main__":
    _main()
