"""The cells of an Excel workbook as they are stored, in one pass. Only cells that hold something take memory."""

import datetime
import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.packaging import relationship
from openpyxl.utils import get_column_letter
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser
from openpyxl.worksheet.cell_range import CellRange

from ..tables.room import TableError
from .content import FileError

_SUMS_A_COLUMN = re.compile(r"SUBTOTAL\(|SUM\(\$?([A-Z]+)\$?\d+:\$?\1\$?\d+\)")
_LINK_FORMULA = re.compile(r'HYPERLINK\("([^"]+)"\s*[,)]')


class Cell(NamedTuple):
    value: Any
    pattern: str  # its number format


@dataclass
class Sheet:
    title: str
    is_hidden: bool
    rows: dict[int, dict[int, Cell]] = field(default_factory=dict[int, dict[int, Cell]])  # both count from 1
    links: dict[tuple[int, int], str] = field(default_factory=dict[tuple[int, int], str])
    errors: list[tuple[int, int]] = field(default_factory=list[tuple[int, int]])
    uncalculated: list[tuple[int, int]] = field(default_factory=list[tuple[int, int]])  # formulas with no saved value
    hidden_rows: list[int] = field(default_factory=list[int])
    summing: set[int] = field(default_factory=set[int])  # the rows that add up a column
    spans: dict[int, list[range]] = field(default_factory=dict[int, list[range]])  # merged sideways, counted from 0


def sheets_of(path: Path, check: Callable[[int, int], None] = lambda rows, columns: None) -> list[Sheet]:
    """`check` hears of each sheet's size as it grows, and may raise FileError."""
    try:
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:  # about styles and extensions
            book: Any = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            return [_read(book, source, check) for source in book.worksheets]
    except (FileError, TableError, MemoryError):
        raise
    except Exception:  # a damaged workbook raises whatever its zip and XML readers do
        raise damaged() from None


def damaged() -> FileError:
    return FileError("it is damaged, locked with a password, or not an xlsx workbook.")


def name_of(row: int, column: int) -> str:
    return f"{get_column_letter(column)}{row}"


class _Parser(WorkSheetParser):
    """openpyxl's own ways to read give either the values or the formulas, and only the slow one merged cells."""

    def parse_cell(self, element: Any) -> Any:
        cell: Any = super().parse_cell(element)  # pyright: ignore
        formula = element.find(FORMULA_TAG)
        cell["formula"] = None if formula is None else formula.text or ""
        return cell


def _read(book: Any, source: Any, check: Callable[[int, int], None]) -> Sheet:
    sheet, patterns, columns = Sheet(source.title, source.sheet_state != "visible"), dict[int, str](), set[int]()
    with source._get_source() as xml:
        dates = {"date_formats": book._date_formats, "timedelta_formats": book._timedelta_formats}
        parser: Any = _Parser(xml, source._shared_strings, data_only=True, epoch=book.epoch, **dates)
        for _, cells in parser.parse():
            for cell in cells:
                row, column, style = cell["row"], cell["column"], cell["style_id"]
                _note_formula(sheet, cell)
                if cell["value"] is not None:
                    if style not in patterns:
                        patterns[style] = ReadOnlyCell(source, row, column, None, style_id=style).number_format or ""
                    sheet.rows.setdefault(row, {})[column] = Cell(cell["value"], patterns[style])
                    columns.add(column)
            check(len(sheet.rows), len(columns))
    hidden = (int(row) for row, traits in parser.row_dimensions.items() if traits.get("hidden") in ("1", "true"))
    sheet.hidden_rows = [row for row in hidden if row in sheet.rows]
    merges: list[Any] = parser.merged_cells.mergeCell if parser.merged_cells else []
    for merged in merges:
        _spread(sheet, merged)
    sheet.links |= _links(book, source, parser.hyperlinks.hyperlink)
    return sheet


def _note_formula(sheet: Sheet, cell: dict[str, Any]) -> None:
    place, formula = (cell["row"], cell["column"]), cell["formula"]
    if cell["data_type"] == "e":
        sheet.errors.append(place)
    if formula is None:
        return
    if cell["value"] is None and cell["data_type"] != "str":
        sheet.uncalculated.append(place)
    if _SUMS_A_COLUMN.match(formula):
        sheet.summing.add(cell["row"])
    if link := _LINK_FORMULA.match(formula):
        sheet.links[place] = link[1]


def _spread(sheet: Sheet, merged: Any) -> None:
    """A cell that is merged downwards belongs to each of its rows. What a merge covers is not shown."""
    first = sheet.rows.get(merged.min_row, {}).get(merged.min_col)
    if merged.max_col > merged.min_col:
        sheet.spans.setdefault(merged.min_row, []).append(range(merged.min_col - 1, merged.max_col))
    for number in range(merged.min_row, merged.max_row + 1):
        if row := sheet.rows.get(number):
            for column in [column for column in row if merged.min_col <= column <= merged.max_col]:
                del row[column]
            if first and (row or number == merged.min_row):
                row[merged.min_col] = first


def _links(book: Any, source: Any, links: list[Any]) -> Iterator[tuple[tuple[int, int], str]]:
    if outward := [link for link in links if link.id]:
        package: Any = relationship
        relations = package.get_dependents(book._archive, package.get_rels_path(source._worksheet_path))
        targets = {relation.Id: relation.Target for relation in relations}
        for link in outward:
            area: Any = CellRange(link.ref)
            if link.id in targets:
                yield (area.min_row, area.min_col), targets[link.id] + (f"#{link.location}" if link.location else "")


def text_of(value: object) -> str:
    """Of a value that is no number."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime.datetime):
        return value.date().isoformat() if value.time() == datetime.time() else f"{value.date()} {_time(value.time())}"
    return _time(value) if isinstance(value, datetime.time) else str(value)


def _time(time: datetime.time) -> str:
    return time.isoformat("seconds" if time.second else "minutes")


def exact(value: float) -> Decimal:
    return Decimal(value if isinstance(value, int) else f"{value:.15g}")  # a spreadsheet keeps 15 digits


def layout_of(pattern: str) -> str:
    return re.sub(r'\[[^\]]*\]|[\\"]', "", pattern.split(";")[0])


def as_code(number: Decimal, layout: str) -> str | None:
    """With the zeros and dashes that its format adds, as in a postcode."""
    if not (re.fullmatch(r"[0 ()+/-]*0", layout) and number >= 0 and number == int(number)):
        return None
    digits = str(int(number)).zfill(layout.count("0"))
    spare = len(digits) - layout.count("0")
    return layout.replace("0", "{}").format(digits[: spare + 1], *digits[spare + 1 :])
