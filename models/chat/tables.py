"""What a model sees of a table: its columns, its count and a few rows. A small result is shown whole."""

from collections.abc import Sequence

from ...links import without_credentials
from ...tables.table import Table
from ...tables.wording import declared, headline, line_of
from .excerpts import clip

ADVICE = (
    "Tables. Never copy their rows: compute with sql, and hand rows over with finish(answer, table=name). "
    'In SQL a "column" takes double quotes; dates are ISO text; / keeps fractions'
)
_SAMPLE_ROWS, _SAMPLE_CELL, _WHOLE_CELL = 3, 80, 400
_WHOLE_CHARACTERS, _COMPUTED_CHARACTERS, _EARLIER_CHARACTERS = 1_200, 4_000, 400
_MOST_TABLES = 12


def outlines(tables: Sequence[Table], scale: float) -> str:
    left_out = [f"[{', '.join(each.name for each in tables[:-_MOST_TABLES])} are there too]"] * (
        len(tables) > _MOST_TABLES
    )
    return "\n".join(
        [*left_out, *(outline(each, scale, is_latest=each is tables[-1]) for each in tables[-_MOST_TABLES:])]
    )


def outline(table: Table, scale: float, *, is_latest: bool = True) -> str:
    room = scale * (
        _EARLIER_CHARACTERS if not is_latest else _COMPUTED_CHARACTERS if table.query else _WHOLE_CHARACTERS
    )
    lines = _whole(table, room) or [
        line_of(row, _SAMPLE_CELL) for row in table.rows[: _SAMPLE_ROWS if is_latest else 1]
    ]
    more = [f"[{len(table.rows) - len(lines):,} more rows]"] * (len(lines) < len(table.rows))
    columns = clip(declared(table, with_values=is_latest), 500 + 6_000 * scale)
    shown = (without_credentials(clip(line, 500 + room)) for line in lines)
    return "\n".join([clip(headline(table), 900), columns, *shown, *more])


def _whole(table: Table, room: float) -> list[str]:
    lines: list[str] = []
    for row in table.rows:
        lines.append(line_of(row, None if len(table.rows) == 1 else _WHOLE_CELL))
        if (room := room - len(lines[-1]) - 1) < 0:
            return lines[:-1] if table.query and len(lines) > _SAMPLE_ROWS else []
    return lines
