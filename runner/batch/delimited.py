"""Tasks in CSV. The separator is the one that gives the header its columns."""

from collections.abc import Collection
from itertools import islice

from ...documents.delimited import ONE_COLUMN, read_rows, rows_in, without_hint
from ...documents.layout import MAX_ROWS_ABOVE_HEADER
from .rows import MAX_TASKS, Row, filled, find_header, no_header, rows_below_header

_SEPARATORS = (ONE_COLUMN, ",", ";", "\t", "|")


def read_delimited(text: str, needed: Collection[str]) -> list[Row]:
    text = without_hint(text)
    separator = max(_SEPARATORS, key=lambda candidate: _header_width(text, candidate, needed))
    if not _header_width(text, separator, needed):
        raise no_header(needed)
    lines = read_rows(text, separator, lambda rows: list(islice(filled(rows), MAX_ROWS_ABOVE_HEADER + MAX_TASKS + 2)))
    return rows_below_header(lines, needed)


def _header_width(text: str, separator: str, needed: Collection[str]) -> int:
    top = list(islice(filled(rows_in(text, separator, strict=False)), MAX_ROWS_ABOVE_HEADER + 1))
    index = find_header(top, needed)
    return 0 if index is None else len(top[index][1])
