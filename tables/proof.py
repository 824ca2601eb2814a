"""What an answer rests on when it comes from tables: the query, its result, and the rows behind it."""

import re
from collections.abc import Iterator, Mapping

from .cells import READERS, Value
from .table import Table
from .wording import declared, headline, line_of

_RESULT_ROWS, _SOURCE_ROWS, _CELL = 20, 3, 100
_NUMBER = re.compile(r"(?<![\w.,])-?\d+(?:[.,]\d+)*(?::\d\d)?")


def with_sources(table: Table, tables: Mapping[str, Table]) -> list[Table]:
    """Itself first."""
    found = {table.name: table}
    for name in table.sources:
        found |= {each.name: each for each in with_sources(tables[name], tables)}
    return list(found.values())


def quoted(table: Table, *, is_the_result: bool) -> str:
    most = _RESULT_ROWS if is_the_result and len(table.rows) <= _RESULT_ROWS else _SOURCE_ROWS
    more = [f"[{len(table.rows) - most:,} more rows]"] * (len(table.rows) > most)
    lines = [
        table.query,
        headline(table),
        declared(table, with_values=is_the_result),
        *(line_of(row, _CELL if table.rows[1:] else None) for row in table.rows[:most]),
    ]
    return "\n".join(filter(None, [*lines, *more]))


def quotable(table: Table) -> Iterator[str]:
    """Its text as computed and as shown, without what a query merely wrote."""
    real = [index for index, column in enumerate(table.columns) if not column.is_invented]
    if not real:
        return
    head = [headline(table), line_of([table.names[index] for index in real])]
    for rows in (table.rows, table.cells):
        yield "\n".join([*head, *(line_of([row[index] for index in real]) for row in rows)])
    if len(table.rows) == 1:
        yield line_of([part for index in real for part in (table.names[index], table.rows[0][index])])


def is_stated_in(answer: str, table: Table) -> bool:
    """Whether the answer gives a value that the table's query computed, or the table's count."""
    written = _NUMBER.findall(answer)
    values: list[Value] = [len(table.rows)] if len(table.rows) > 1 else []
    if table.query:
        real = [index for index, column in enumerate(table.columns) if not column.is_invented]
        values = [*values, *(row[index] for row in table.rows[:_RESULT_ROWS] for index in real)] if real else []
    return any(
        bool(value.strip()) and re.search(rf"(?<!\w){re.escape(value.strip())}(?!\w)", answer, re.IGNORECASE)
        if isinstance(value, str)
        else value is not None and any(_rounds_to(text, value) for text in written)
        for value in values
    )


def _rounds_to(text: str, value: float) -> bool:
    numbers = [number for read in READERS.values() if isinstance(number := read(text), int | float)]
    places = 2 if ":" in text else len(re.split(r"[.,]", text)[-1]) if re.search(r"[.,]", text) else 0
    return any(abs(number - value) <= 0.5001 * 10**-places and (number or not value) for number in numbers)


def doubt_about(table: Table, *, is_handed_over: bool) -> str:
    """Why it proves nothing."""
    if table.shortfall:
        return f"The table {table.name} is not whole: {table.shortfall.rstrip('.')}."
    invented = [column for column in table.columns if column.is_invented]
    if is_handed_over and len(invented) < len(table.columns):  # a label beside real values claims nothing
        invented = [column for column in invented if column.kind != "text"]
    if is_handed_over and invented:
        return f"The column {invented[0].name!r} of {table.name} holds what a query wrote, not what rows held."
    return ""
