"""A table in a few lines of text."""

from collections.abc import Mapping, Sequence

from .cells import Value
from .columns import Column
from .table import Table

_FEW, _SHORT = 7, 24


def counted(table: Table) -> str:
    return f"{table.name}: {len(table.cells):,} row{'s' * (len(table.cells) != 1)}"


def headline(table: Table) -> str:
    return "; ".join(filter(None, [counted(table), table.about, table.shortfall and f"NOT WHOLE: {table.shortfall}"]))


def declared(table: Table, *, with_values: bool = True) -> str:
    """A query needs to know how a column's few values are spelt, and a check what the rows out of sight hold."""
    is_long = with_values and len(table.rows) > _FEW
    notes = (_values_of([row[at] for row in table.rows]) if is_long else "" for at in range(len(table.columns)))
    return ", ".join(_declared(column, note) for column, note in zip(table.columns, notes, strict=True))


def _declared(column: Column, values: str) -> str:
    kind = "" if column.kind == "text" else f" {column.kind}" + (f" in {column.unit}" if column.unit else "")
    note = f"text, as {column.doubt}" if column.doubt else values
    return f'"{column.name}"{kind}' + f" ({note})" * bool(note)


def _values_of(values: Sequence[Value]) -> str:
    filled = [value for value in values if value not in (None, "")]
    distinct = dict.fromkeys(filled)
    are_few = len(distinct) <= _FEW and all(isinstance(each, str) and len(each) <= _SHORT for each in distinct)
    empty = [f"{len(values) - len(filled):,} empty"] * (len(filled) < len(values))
    return "; ".join([*[line_of([*distinct])] * (are_few and bool(distinct)), *empty])


def line_of(row: Sequence[Value], widest: int | None = None) -> str:
    texts = ("" if value is None else " ".join(str(value).split()) for value in row)
    return " | ".join(_cut(text, widest) if widest and len(text) > widest else text for text in texts)


def _cut(text: str, widest: int) -> str:
    """A part of an address is of no use."""
    return "http…" if text.startswith(("http://", "https://")) else f"{text[: widest - 1]}…"


def with_its_figures(answer: str, table: Table) -> str:
    """An answer that was chained to its query was written before the result was known."""
    if not table.query or len(table.rows) != 1:
        return answer
    values = {name: line_of([value]) for name, value in zip(table.names, table.rows[0], strict=True)}
    if any(text and text.removesuffix(".0") in answer.replace(",", "") for text in values.values()):
        return answer
    return "\n".join([answer, *(f"{name}: {text}" for name, text in values.items())]).strip()


def first_rows(rows: Sequence[Mapping[str, Value]], limit: int) -> str:
    """Under their header, as many as fit in that many characters, and how many do not."""
    lines = [line_of([*rows[0]])] if rows else []
    for row in rows:
        if (limit := limit - len(line := line_of([*row.values()])) - 1) < 0:
            return "\n".join([*lines, f"[{len(rows) - len(lines) + 1:,} of {len(rows):,} rows are not shown here]"])
        lines.append(line)
    return "\n".join(lines)
