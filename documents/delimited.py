"""CSV, with whatever separator the spreadsheet chose."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import TypeVar

from ..tables.room import Room
from .content import MAX_BYTES, FileError, Grid, RowError
from .layout import MAX_ROWS_ABOVE_HEADER, Line, grid_of, line_of

ONE_COLUMN = "\x1f"  # occurs in no text file, so a lone column's commas stay in its cells
_SEPARATORS = ("\t", ";", "|", ",")  # where two fit alike, the commas are the likelier to be text
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 200, 500_000
_HINT = re.compile(r'(?i)\A"?sep=(.)\s*?"?\n')  # Excel's, which it does not show as a row

Rows = Iterator[tuple[int, list[str]]]
T = TypeVar("T")


def read_delimited(text: str, room: Room) -> Grid:
    def lines_of(rows: Rows) -> list[Line]:
        lines, widest = list[Line](), 0
        for number, cells in rows:
            if (line := line_of(number, cells)).cells:
                lines.append(line)
                widest = max(widest, len(line.cells))
                room.check(len(lines) - MAX_ROWS_ABOVE_HEADER, widest)
        return lines

    hint, text = _HINT.match(text), without_hint(text)
    if not (lines := read_rows(text, hint[1] if hint else separator_of(text), lines_of)):
        raise FileError("it is empty.")
    return grid_of(lines)


def without_hint(text: str) -> str:
    return _HINT.sub("", text)


def read_rows(text: str, separator: str, take: Callable[[Rows], T]) -> T:
    """Spaces after a closing quote are forgiven. Any other fault in the quotes would swallow rows, and is refused."""
    try:
        return take(rows_in(text, separator, strict=True))
    except RowError:
        return take(rows_in(re.sub(rf'"[ \xa0]+(?={re.escape(separator)}|\n|\Z)', '"', text), separator, strict=True))


def rows_in(text: str, separator: str, *, strict: bool) -> Rows:
    csv.field_size_limit(max(MAX_BYTES, csv.field_size_limit()))
    number = 0
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        for number, cells in enumerate(reader, start=1):
            yield number, cells
    except csv.Error:
        cause = 'a quoted cell does not end where it should. Put the whole cell in quotes, and write " in it as "".'
        raise RowError(number + 1, cause) from None


def separator_of(text: str) -> str:
    """The one that splits the most lines, and most evenly."""
    sample = text[:_SAMPLE_CHARACTERS].lstrip("\n")
    widths = {separator: _widths(sample, separator) for separator in _SEPARATORS}

    def fit(separator: str) -> float:
        split = Counter(width for width in widths[separator] if width > 1)
        return (split.total() + max(split.values(), default=0)) / max(1, len(widths[separator]))

    best = max(_SEPARATORS, key=fit)
    if not fit(best) or (widths[best][0] == 1 and sum(width > 1 for width in widths[best]) < 2):
        return ONE_COLUMN
    is_prose = best == "," and widths[best][0] == 1 and not re.search(r'[^\d],\S|,[^\d\s]|", ', sample)
    return ONE_COLUMN if is_prose and max(widths[best]) < 3 else best


def is_tabular(text: str) -> bool:
    """For a file whose name does not tell: all of its lines have the same cells."""
    sample = without_hint(text[:_SAMPLE_CHARACTERS])
    separator = separator_of(sample)
    widths = _widths(sample, separator)
    is_prose = separator in ",;" and sample.count(f"{separator} ") * 2 > sample.count(separator)
    return len(widths) > 1 and len(set(widths)) == 1 and widths[0] > 1 and not is_prose


def _widths(sample: str, separator: str) -> list[int]:
    rows = (cells for _, cells in rows_in(sample, separator, strict=False) if any(map(str.strip, cells)))
    return [len(cells) for cells in islice(rows, _SAMPLE_LINES)]
