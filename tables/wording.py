"""A table in a few lines of text."""

from collections.abc import Mapping, Sequence

from .cells import Value
from .columns import Column
from .table import Table


def counted(table: Table) -> str:
    return f"{table.name}: {len(table.cells):,} row{'s' * (len(table.cells) != 1)}"


def headline(table: Table) -> str:
    return "; ".join(filter(None, [counted(table), table.about, table.shortfall and f"NOT WHOLE: {table.shortfall}"]))


def declared(column: Column) -> str:
    kind = "" if column.kind == "text" else f" {column.kind}" + (f" in {column.unit}" if column.unit else "")
    return f'"{column.name}"{kind}' + (f" (text, as {column.doubt})" if column.doubt else "")


def line_of(row: Sequence[Value], widest: int | None = None) -> str:
    texts = ("" if value is None else " ".join(str(value).split()) for value in row)
    return " | ".join(f"{text[: widest - 1]}…" if widest and len(text) > widest else text for text in texts)


def first_rows(rows: Sequence[Mapping[str, Value]], limit: int) -> str:
    """Under their header, as many as fit in that many characters, and how many do not."""
    lines = [line_of([*rows[0]])] if rows else []
    for row in rows:
        if (limit := limit - len(line := line_of([*row.values()])) - 1) < 0:
            return "\n".join([*lines, f"[{len(rows) - len(lines) + 1:,} of {len(rows):,} rows are not shown here]"])
        lines.append(line)
    return "\n".join(lines)
