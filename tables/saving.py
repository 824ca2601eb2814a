"""Rows as a file for other programs, in which no cell runs as a formula."""

import csv
import json
import re
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from ..errors import SetupError
from .cells import Value

Rows = Sequence[Mapping[str, Value]]

# Also after a semicolon, a tab or a line's end, where a spreadsheet in some languages starts a new cell.
_FORMULA_START = re.compile(r"""(^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])""")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_LONGEST_XLSX_CELL = 32_767


def without_formulas(text: str) -> str:
    """For a CSV cell."""
    return _FORMULA_START.sub(r"\1'", text)


def check_destination(path: Path) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise SetupError(f"Cannot write rows to {path}: its name must end in {', '.join(_WRITERS)}.")
    if path.is_dir() or not path.parent.is_dir():
        raise SetupError(f"Cannot write rows to {path}: {'it is a folder' if path.is_dir() else 'no such folder'}.")


def save_rows(rows: Rows, path: Path) -> None:
    """An earlier file stays until the new one is whole."""
    check_destination(path)
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as folder:
            _WRITERS[path.suffix.lower()](rows, Path(folder) / path.name)
            (Path(folder) / path.name).replace(path)
    except OSError as error:
        raise SetupError(f"Cannot write rows to {path}: {error.strerror}.") from None


def _lines(rows: Rows) -> list[list[Value]]:
    return [[*rows[0]], *([*row.values()] for row in rows)] if rows else []


def _write_csv(rows: Rows, path: Path) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # the mark tells Excel that it is UTF-8
        cells = ([without_formulas(each) if isinstance(each, str) else each for each in line] for line in _lines(rows))
        csv.writer(file).writerows(cells)


def _write_jsonl(rows: Rows, path: Path) -> None:
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")


def _write_xlsx(rows: Rows, path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import Cell, WriteOnlyCell

    if any(len(str(value)) > _LONGEST_XLSX_CELL for row in rows for value in row.values()):
        raise SetupError(f"A cell is longer than the {_LONGEST_XLSX_CELL:,} characters of xlsx: write .csv or .jsonl.")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("rows")

    def as_text(text: str) -> Cell:
        cell = WriteOnlyCell(sheet, _NOT_IN_XML.sub(" ", text))
        cell.data_type = "s"
        return cell

    for line in _lines(rows):
        sheet.append([as_text(value) if isinstance(value, str) else value for value in line])
    book.save(path)


_WRITERS: dict[str, Callable[[Rows, Path], None]] = {".csv": _write_csv, ".xlsx": _write_xlsx, ".jsonl": _write_jsonl}
