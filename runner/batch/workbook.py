"""Tasks in an Excel workbook, with each cell read as the sheet shows it."""

import re
import zipfile
from collections.abc import Collection, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from pathlib import Path

from ...documents.content import RowError, check_unpacked
from ...documents.layout import MAX_ROWS_ABOVE_HEADER
from ...documents.sheets import Cell, Sheet, as_code, damaged, exact, layout_of, name_of, sheets_of, text_of
from ...errors import SetupError
from .rows import MAX_BYTES, Line, Row, check_count, column_name, filled, find_header, no_header, rows_below_header

MAX_UNPACKED_BYTES = 50_000_000
_LITERAL = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].')
_PLAIN_NUMBER = re.compile(r"[^0#?/eE]*[#,0]*[#0](?:\.([0#?]*))?[^0#?/eE,]*")  # no fraction, exponent or thousands
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)


def read_workbook(path: Path, needed: Collection[str], wanted: str | None, addresses: Collection[str]) -> list[Row]:
    """In the columns that hold `addresses`, a link stands for its target."""
    _check_size(path)
    sheets = sheets_of(path, lambda rows, _: check_count(rows - MAX_ROWS_ABOVE_HEADER - 1))
    sheet = _choose_sheet(sheets, needed, wanted)
    _check_calculated(sheet)
    lines = _lines(sheet, rounds=True)
    rows = rows_below_header(_with_targets(lines, sheet, needed, addresses), needed)
    if hidden := sorted({row.number for row in rows if any(row.cells.values())}.intersection(sheet.hidden_rows)):
        others = f", as are {len(hidden) - 1} more" * (len(hidden) > 1)
        raise RowError(hidden[0], f"it is hidden or filtered out{others}. Show it to have it run, or delete it.")
    former = {row.number: row.cells for row in rows_below_header(_lines(sheet, rounds=False), needed)}
    return [
        row if former.get(row.number) == row.cells else Row(row.number, row.cells, former.get(row.number))
        for row in rows
    ]


def _check_size(path: Path) -> None:
    if path.stat().st_size > MAX_BYTES:
        raise SetupError(f"it is too large: the limit is {MAX_BYTES:,} bytes.")
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        raise damaged() from None
    with archive:
        check_unpacked(archive, MAX_UNPACKED_BYTES)


def _choose_sheet(sheets: Sequence[Sheet], needed: Collection[str], wanted: str | None) -> Sheet:
    if wanted is not None:
        for sheet in sheets:
            if sheet.title.strip().lower() == wanted.strip().lower():
                return sheet
        raise SetupError(f"there is no sheet {wanted!r}: choose from {', '.join(sheet.title for sheet in sheets)}.")
    visible = [sheet for sheet in sheets if not sheet.is_hidden]
    fitting = [sheet for sheet in visible if find_header(_lines(sheet, rounds=True), needed) is not None]
    if not fitting:
        raise no_header(needed)
    if len(fitting) > 1:
        titles = ", ".join(sheet.title for sheet in fitting)
        raise SetupError(f"several sheets hold tasks ({titles}): choose one with --sheet.")
    return fitting[0]


def _check_calculated(sheet: Sheet) -> None:
    for row, column in sheet.errors:
        if cell := sheet.rows.get(row, {}).get(column):
            raise RowError(row, f"cell {name_of(row, column)} holds the error {cell.value}.")
    for row, column in sheet.uncalculated:
        cause = f"the formula in cell {name_of(row, column)} has no saved value."
        raise RowError(row, f"{cause} Open the workbook in a spreadsheet, and save it.")


def _lines(sheet: Sheet, *, rounds: bool) -> list[Line]:
    def texts(row: dict[int, Cell]) -> list[str]:
        return [_shown(row[at], rounds) if at in row else "" for at in range(1, max(row) + 1)]

    return list(filled((number, texts(row)) for number, row in sorted(sheet.rows.items()) if row))


def _with_targets(lines: list[Line], sheet: Sheet, needed: Collection[str], addresses: Collection[str]) -> list[Line]:
    """A cell that shows an address keeps it: its link may be from before it was edited."""
    if (start := find_header(lines, needed)) is None:
        return lines
    columns = {at for at, heading in enumerate(lines[start][1], start=1) if column_name(heading) in addresses}

    def text(row: int, column: int, shown: str) -> str:
        target = sheet.links.get((row, column), "") if column in columns and "://" not in shown else ""
        return target if target.startswith("http") else shown

    body = [(row, [text(row, at, cell) for at, cell in enumerate(cells, 1)]) for row, cells in lines[start + 1 :]]
    return [*lines[: start + 1], *body]


def _shown(cell: Cell, rounds: bool) -> str:
    """With the zeros that its format adds, as in a postcode or a price."""
    if isinstance(cell.value, bool) or not isinstance(cell.value, int | float):
        return text_of(cell.value)
    number, layout = exact(cell.value), layout_of(cell.pattern)
    if code := as_code(number, layout):
        return code
    if "%" in layout:
        number = (number * 100).normalize()
    if rounds and (plain := _PLAIN_NUMBER.fullmatch(_LITERAL.sub("", cell.pattern).split(";")[0])):
        number = _ROUNDING.quantize(number, Decimal(10) ** -len(plain[1] or "")).normalize(_ROUNDING) + 0
    decimals = re.search(r"\.(0+)", layout)
    places = max(len(decimals[1]) if decimals else 0, len(f"{number:f}".partition(".")[2]))
    return f"{number:.{places}f}{'%' * ('%' in layout)}"
