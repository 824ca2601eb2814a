"""JSON and JSON Lines. Each list of records is a table, and a nested field a column such as `author.name`."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any, cast

from ..tables.room import Room
from .content import FileError, Grid, RowError, Value
from .layout import grid_of, line_of, tidy

_BETWEEN_VALUES = re.compile(r"(?:[\s,\ufeff\x1e]|(?://|#).*)*")
_EXACT_DIGITS = 15
_DEEPEST = 4

Record = dict[str, Any]


def values_in(text: str, decoder: json.JSONDecoder, between: re.Pattern[str]) -> Iterator[tuple[int, Any]]:
    """Each with the number of the line on which it begins."""
    number, counted, position = 1, 0, 0
    while (position := cast(re.Match[str], between.match(text, position)).end()) < len(text):
        number, counted = number + text.count("\n", counted, position), position
        try:
            value, position = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            at = getattr(error, "lineno", number)
            cause = getattr(error, "msg", "nested too deeply") + f", in line {at}" * (at > number + 1)
            raise RowError(number, f"this is not valid JSON ({cause}).") from None
        yield number, value


def read_records(text: str, room: Room, *, is_lines: bool) -> list[Grid]:
    values: list[Any] = []
    for _, value in values_in(text, json.JSONDecoder(parse_int=_whole, strict=False), _BETWEEN_VALUES):
        values.append(value)
        room.check(len(values), 1)
    if not values:
        raise FileError("it is empty.")
    whole = values[0] if len(values) == 1 else values
    if not isinstance(whole, dict) or is_lines:
        return [_grid(cast(list[Any], whole) if isinstance(whole, list) else [whole], room)]
    record = cast(Record, whole)
    if len(record) > 1 and _are_alike(list(record.values())):
        return [_grid([{"(key)": key, **value} for key, value in record.items()], room)]
    fields = dict(_fields(record))
    lists = {name: cast(list[Any], value) for name, value in fields.items() if _is_a_table(value)}
    rest = {name: value for name, value in fields.items() if name not in lists}
    grids = [_grid(rows, room, f'"{name}"') for name, rows in lists.items()]
    return [*grids, _grid([rest], room, "its other fields" if grids else "")] if rest or not grids else grids


def _whole(digits: str) -> int | str:
    """A longer one names something, and would lose digits as a number."""
    return int(digits) if len(digits.lstrip("-")) <= _EXACT_DIGITS else digits


def _are_alike(values: list[Any]) -> bool:
    return all(isinstance(value, dict) for value in values) and all(each.keys() & values[0].keys() for each in values)


def _is_a_table(value: Any) -> bool:
    items = cast(list[Any], value) if isinstance(value, list) else []
    return bool(items) and all(isinstance(item, dict | list) for item in items)


def _grid(items: list[Any], room: Room, part: str = "") -> Grid:
    room.check(len(items), 1)
    if items and all(isinstance(item, list) for item in items):
        lines = [line for number, item in enumerate(items, 1) if (line := line_of(number, map(_cell, item))).cells]
        room.check(len(lines), max((len(line.cells) for line in lines), default=0))
        grid = grid_of(lines) if lines else Grid([], [])
    else:
        rows = [dict(_fields(cast(Record, item))) if isinstance(item, dict) else {"value": item} for item in items]
        names = list(dict.fromkeys(name for row in rows for name in row))
        nested = {name[:dot] for name in names for dot, mark in enumerate(name) if mark == "."}
        names = [name for name in names if name not in nested or any(row.get(name) is not None for row in rows)]
        room.check(len(rows), len(names))
        grid = Grid(names, [[_cell(row.get(name)) for name in names] for row in rows])
    if not grid.headers:
        raise FileError("it holds no records.")
    grid.part = part
    return grid


def _fields(record: Record, prefix: str = "", depth: int = 1) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict) and value and depth < _DEEPEST:
            yield from _fields(cast(Record, value), f"{prefix}{key}.", depth + 1)
        else:
            yield f"{prefix}{key}", value


def _cell(value: Any) -> Value:
    """A list stays JSON, which `json_each` can take apart."""
    if isinstance(value, str):
        return tidy(value) or None
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False)
    return None if isinstance(value, float) and not math.isfinite(value) else value
