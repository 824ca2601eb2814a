"""A workbook's sheets as tables, with each number in full and not as it is rounded for show."""

import datetime
from functools import cache
from pathlib import Path

from ..tables.room import Room
from .content import FileError, Grid, Value
from .layout import MAX_ROWS_ABOVE_HEADER, grid_of, line_of
from .sheets import Cell, Sheet, as_code, exact, layout_of, name_of, sheets_of, text_of

_EXACT = 10**15
_layout_of = cache(layout_of)


def read_workbook(path: Path, room: Room) -> list[Grid]:
    sheets = sheets_of(path, lambda rows, columns: room.check(rows - MAX_ROWS_ABOVE_HEADER, columns))
    read = [(sheet.is_hidden, grid) for sheet in sheets if (grid := _grid(sheet))]
    grids = [grid for _, grid in sorted(read, key=lambda each: (each[0], len(each[1].headers) < 2))]  # notes last
    if not grids:
        raise FileError(next((f"{_shortfall(each)}." for each in sheets if each.uncalculated), "it is empty."))
    if filled := [grid for grid in grids if grid.cells or grid.shortfall]:
        bare = (grid for grid in grids if not (grid.cells or grid.shortfall))
        filled[0].notes += [f"{grid.part} has no rows below {' | '.join(grid.headers)}" for grid in bare]
    return filled or grids


def _grid(sheet: Sheet) -> Grid | None:
    columns = sorted({column for row in sheet.rows.values() for column in row})
    lines = [
        line
        for number, row in sorted(sheet.rows.items())
        if (line := line_of(number, (_value(row[at]) if at in row else None for at in columns))).cells
    ]
    if not lines:
        return None
    spans = {
        number: [range(held[0], held[-1] + 1) for span in spans if (held := _places(span, columns))]
        for number, spans in sheet.spans.items()
        if number <= lines[: MAX_ROWS_ABOVE_HEADER + 2][-1].number
    }
    grid = grid_of(lines, spans, sheet.summing)
    _add_links(grid, sheet, columns)
    grid.part, grid.shortfall = f'sheet "{sheet.title}"{" (hidden)" * sheet.is_hidden}', _shortfall(sheet)
    if hidden := sheet.hidden_rows:
        listed = ", ".join(map(str, hidden[:5])) + ", …" * (len(hidden) > 5)
        grid.notes.insert(0, f"it includes {len(hidden):,} hidden or filtered-out rows of the sheet ({listed})")
    if sheet.errors:
        grid.notes.insert(0, f"{len(sheet.errors):,} cells hold an error, the first {name_of(*sheet.errors[0])}")
    return grid


def _places(span: range, columns: list[int]) -> list[int]:
    return [place for place, column in enumerate(columns) if column - 1 in span]


def _add_links(grid: Grid, sheet: Sheet, columns: list[int]) -> None:
    """A column of their own, for links that show something else than their address."""
    for place, column in enumerate(columns):
        targets = [sheet.links.get((number, column)) for number in grid.numbers] if sheet.links else []
        if any(targets) and place in grid.places:
            index = grid.places.index(place)
            shown = (str(row[index]) for row in grid.cells)
            if any(to and to.removeprefix("mailto:") != text for to, text in zip(targets, shown, strict=True)):
                grid.headers.append(f"{grid.headers[index]} link")
                for row, target in zip(grid.cells, targets, strict=True):
                    row.append(target)


def _shortfall(sheet: Sheet) -> str:
    if not sheet.uncalculated:
        return ""
    first = name_of(*sheet.uncalculated[0])
    return f"{len(sheet.uncalculated):,} formulas, the first in {first}, have no saved value, so their cells are empty"


def _value(cell: Cell) -> Value:
    value = cell.value
    if isinstance(value, str):
        return value
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        clock = f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}"
        return f"{clock}:{seconds:02} h" if seconds else f"{clock} h"
    if isinstance(value, bool) or not isinstance(value, int | float):
        return text_of(value)
    number, layout = exact(value), _layout_of(cell.pattern)
    if layout.count("0") > 1 and (code := as_code(number, layout)):
        return code
    if number != number.to_integral_value():
        return float(number)
    return int(number) if abs(number) < _EXACT else str(value) if isinstance(value, int) else value
