"""A table: cells as their source showed them, and the values that they compute with."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property, lru_cache
from itertools import count

from ..state import Record
from .cells import Value
from .columns import Column, column_of
from .room import Room

FORMAT_VERSION = 1


class Table(Record):
    version: int = FORMAT_VERSION
    name: str = ""  # given when the run keeps it
    columns: list[Column]
    cells: list[list[Value]]
    origin: str = ""  # the address or the file that it was read from
    about: str = ""  # how it was read, and how it compares with its source's own count
    shortfall: str = ""  # why it is not whole
    query: str = ""
    sources: list[str] = []  # the tables that it was made from

    @cached_property
    def rows(self) -> list[list[Value]]:
        readers = [cache(column.value) if column.kind != "text" else column.value for column in self.columns]
        return [[read(cell) for read, cell in zip(readers, row, strict=True)] for row in self.cells]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def as_dicts(self) -> list[dict[str, Value]]:
        names = self.names
        return [dict(zip(names, row, strict=True)) for row in self.rows]


def table_of(
    headers: Sequence[str],
    cells: Sequence[Sequence[Value]],
    redact: Callable[[str], str],
    *,
    origin: str = "",
    about: str = "",
    shortfall: str = "",
    sources: Sequence[str] = (),
) -> Table:
    """Every cell gets a column, and every column a name of its own. Raises TableError past the limits."""
    width = max(len(headers), max(map(len, cells), default=0))
    Room().check(len(cells), width)

    @lru_cache(maxsize=None, typed=True)
    def hidden(cell: Value) -> Value:
        text = redact(str(cell)).encode(errors="replace").decode()
        return cell if cell is None or text == str(cell) else text

    rows = [[*map(hidden, row), *[None] * (width - len(row))] for row in cells]
    names = distinct_names([*(str(hidden(header)) for header in headers), *[""] * (width - len(headers))])
    return Table(
        columns=[column_of(name, [row[index] for row in rows]) for index, name in enumerate(names)],
        cells=rows,
        origin=redact(origin),
        about=redact(about),
        shortfall=redact(shortfall),
        sources=list(sources),
    )


def distinct_names(headers: Iterable[str]) -> list[str]:
    """SQL does not tell names apart by their case."""
    names: dict[str, str] = {}
    for place, header in enumerate(headers, start=1):
        base = " ".join(header.replace("\0", "").split()) or f"column {place}"
        options = (f"{base} {number}" if number > 1 else base for number in count(1))
        name = next(each for each in options if each.casefold() not in names)
        names[name.casefold()] = name
    return list(names.values())
