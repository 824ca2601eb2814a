"""CSV, with whatever separator the spreadsheet chose."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from itertools import islice

from .rows import (
    MAX_BYTES,
    MAX_ROWS_ABOVE_HEADER,
    MAX_TASKS,
    Line,
    Row,
    RowError,
    filled,
    find_header,
    no_header,
    rows_below_header,
)

_ONE_COLUMN = "\x1f"  # occurs in no text file, so a lone column's commas stay in its cells
_SEPARATORS = (_ONE_COLUMN, ",", ";", "\t", "|")


def read_delimited(text: str, needed: Collection[str]) -> list[Row]:
    csv.field_size_limit(max(MAX_BYTES, csv.field_size_limit()))
    text = re.sub(r'(?i)\A"?sep=.\s*?"?\n', "", text)  # Excel's hint, which it does not show as a row
    separator = max(_SEPARATORS, key=lambda candidate: _header_width(text, candidate, needed))
    if not _header_width(text, separator, needed):
        raise no_header(needed)
    try:
        lines = _all_lines(text, separator)
    except RowError:
        lines = _all_lines(re.sub(rf'"[ \xa0]+(?={re.escape(separator)}|\n|\Z)', '"', text), separator)
    return rows_below_header(lines, needed)


def _header_width(text: str, separator: str, needed: Collection[str]) -> int:
    top = list(islice(filled(_lines(text, separator, strict=False)), MAX_ROWS_ABOVE_HEADER + 1))
    index = find_header(top, needed)
    return 0 if index is None else len(top[index][1])


def _all_lines(text: str, separator: str) -> list[Line]:
    return list(islice(filled(_lines(text, separator, strict=True)), MAX_ROWS_ABOVE_HEADER + MAX_TASKS + 2))


def _lines(text: str, separator: str, *, strict: bool) -> Iterator[Line]:
    number = 0
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        for number, cells in enumerate(reader, start=1):
            yield number, cells
    except csv.Error:
        cause = 'a quoted cell does not end where it should. Put the whole cell in quotes, and write " in it as "".'
        raise RowError(number + 1, cause) from None
