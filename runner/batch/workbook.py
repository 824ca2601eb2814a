"""Excel workbooks, with each cell read as the sheet shows it."""

import datetime
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Collection
from decimal import Decimal
from pathlib import Path
from typing import Any

import openpyxl

from ...errors import SetupError
from .rows import (
    MAX_BYTES,
    MAX_ROWS_ABOVE_HEADER,
    Line,
    Row,
    RowError,
    check_count,
    filled,
    find_header,
    no_header,
    rows_below_header,
)

MAX_UNPACKED_BYTES = 50_000_000


def read_workbook(path: Path, needed: Collection[str], sheet: str | None) -> list[Row]:
    try:
        has_formulas = _inspect(path)
        values = _load(path, cached=True)
        formulas = _load(path, cached=False) if has_formulas else values
    except SetupError:
        raise
    except Exception:  # a damaged workbook raises whatever its zip and XML readers do
        raise SetupError("it is damaged, locked with a password, or not an xlsx workbook.") from None
    title = _choose_sheet(values, needed, sheet)
    _check_calculated(values[title], formulas[title])
    return rows_below_header(_lines(values[title]), needed)


def _inspect(path: Path) -> bool:
    """Refuse an oversized workbook before the slow reading, and tell whether it has formulas."""
    if path.stat().st_size > MAX_BYTES:
        raise SetupError(f"it is too large: the limit is {MAX_BYTES:,} bytes.")
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise SetupError(f"it is too large: the limit is {MAX_UNPACKED_BYTES:,} bytes, unpacked.")
        sheets = [archive.read(name) for name in archive.namelist() if name.startswith("xl/worksheets/")]
    for xml in sheets:
        check_count(sum(b"<v>" in row or b"<is>" in row for row in xml.split(b"</row>")) - MAX_ROWS_ABOVE_HEADER - 1)
    return any(re.search(rb"<(\w+:)?f[ >]", xml) for xml in sheets)


def _load(path: Path, *, cached: bool) -> Any:
    with warnings.catch_warnings(action="ignore"), path.open("rb") as file:  # about styles and extensions
        return openpyxl.load_workbook(file, data_only=cached)


def _choose_sheet(book: Any, needed: Collection[str], wanted: str | None) -> str:
    if wanted is not None:
        for sheet in book.worksheets:
            if sheet.title.strip().lower() == wanted.strip().lower():
                return sheet.title
        raise SetupError(f"there is no sheet {wanted!r}: choose from {', '.join(book.sheetnames)}.")
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    titles = [sheet.title for sheet in visible if find_header(_lines(sheet), needed) is not None]
    if not titles:
        raise no_header(needed)
    if len(titles) > 1:
        raise SetupError(f"several sheets hold tasks ({', '.join(titles)}): choose one with --sheet.")
    return titles[0]


def _cells(sheet: Any) -> dict[tuple[int, int], Any]:
    """Those that exist. `iter_rows` would create every cell up to a stray one that was only formatted."""
    return sheet._cells


def _check_calculated(values: Any, formulas: Any) -> None:
    for place, cell in _cells(values).items():
        if cell.data_type == "e":
            raise RowError(cell.row, f"cell {cell.coordinate} holds the error {cell.value}.")
        if cell.value is None and cell.data_type != "str" and _cells(formulas)[place].data_type == "f":
            cause = f"the formula in cell {cell.coordinate} has no saved value."
            raise RowError(cell.row, f"{cause} Open the workbook in a spreadsheet, and save it.")


def _lines(sheet: Any) -> list[Line]:
    grid: defaultdict[int, dict[int, str]] = defaultdict(dict)
    for (row, column), cell in _cells(sheet).items():
        if cell.value is not None:
            grid[row][column] = _shown(cell)
    for merged in sheet.merged_cells.ranges:  # a cell merged downwards belongs to each of its rows
        text = grid[merged.min_row].get(merged.min_col, "")
        for row in range(merged.min_row + 1, merged.max_row + 1):
            if grid.get(row):
                grid[row][merged.min_col] = text
    rows = sorted((number, cells) for number, cells in grid.items() if cells)
    return list(filled((number, [cells.get(at + 1, "") for at in range(max(cells))]) for number, cells in rows))


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return _number(value, cell.number_format)
    if isinstance(value, datetime.datetime):
        return value.date().isoformat() if value.time() == datetime.time() else f"{value.date()} {_time(value.time())}"
    return _time(value) if isinstance(value, datetime.time) else str(value)


def _time(time: datetime.time) -> str:
    return time.isoformat("seconds" if time.second else "minutes")


def _number(value: float, pattern: str) -> str:
    """With the zeros that its format adds, as in a postcode or a price. It is never rounded."""
    number = Decimal(value if isinstance(value, int) else f"{value:.15g}")  # a spreadsheet keeps 15 digits
    layout = re.sub(r'\[[^\]]*\]|[\\"]', "", pattern.split(";")[0])
    if re.fullmatch(r"[0 ()+/-]*0", layout) and number >= 0 and number == int(number):
        digits = str(int(number)).zfill(layout.count("0"))
        spare = len(digits) - layout.count("0")
        return layout.replace("0", "{}").format(digits[: spare + 1], *digits[spare + 1 :])
    if "%" in layout:
        number = (number * 100).normalize()
    decimals = re.search(r"\.(0+)", layout)
    places = max(len(decimals[1]) if decimals else 0, len(f"{number:f}".partition(".")[2]))
    return f"{number:.{places}f}{'%' * ('%' in layout)}"
