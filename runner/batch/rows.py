"""A row of a task file, whatever the format, and how rows are found in a grid of cells."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from ...documents.content import RowError
from ...documents.layout import MAX_ROWS_ABOVE_HEADER, tidy
from ...errors import SetupError

MAX_BYTES = 10_000_000
MAX_TASKS = 10_000
MAX_COLUMNS = 100

_TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)
_OTHER_SPELLINGS = {
    "start_url": "url",
    "expected": "expect",
    "expect_answer": "expect",
    "expected_answer": "expect",
    "expected_result": "expect",
    "expected_results": "expect",
    "expected_text": "expect",
    "expected_url": "expect_url",
    "expected_status": "expect_status",
}

Line = tuple[int, Sequence[str]]  # a row's number as its owner sees it, and its cells


@dataclass(frozen=True)
class Row:
    number: int
    cells: dict[str, str]
    former: dict[str, str] | None = None  # as the first release read them, where that differs

    @classmethod
    def of(cls, number: int, pairs: Iterable[tuple[str, str]]) -> "Row":
        cells: dict[str, str] = {}
        for heading, value in pairs:
            if heading.lstrip().startswith("#"):
                continue
            if (name := column_name(heading)) in cells:
                raise RowError(number, f"{name!r} is given twice. Rename or remove one.")
            cells[name] = tidy(value)
        if len(cells) > MAX_COLUMNS:
            raise RowError(number, f"there are {len(cells)} columns, and the limit is {MAX_COLUMNS}.")
        return cls(number, cells)


def column_name(heading: str) -> str:
    """`First Name`, ` first-name` and `FIRST_NAME` are one column."""
    name = re.sub(r"[\s_-]+", "_", tidy(heading).rstrip(":*").strip().lower())
    return _OTHER_SPELLINGS.get(name, name)


def check_count(count: int) -> None:
    if count > MAX_TASKS:
        raise SetupError(f"there are more than {MAX_TASKS:,} tasks, which is the limit. Split the file.")


def filled(lines: Iterable[Line]) -> Iterable[Line]:
    return ((number, cells) for number, cells in lines if any(map(tidy, cells)))


def find_header(lines: Sequence[Line], needed: Collection[str]) -> int | None:
    """The index of the line that names the needed columns. Titles and notes above it are narrower."""
    top = [{column_name(cell) for cell in cells} - {""} for _, cells in lines[: MAX_ROWS_ABOVE_HEADER + 1]]
    fitting = [index for index, names in enumerate(top) if names >= set(needed)]
    named = [index for index in fitting if top[index] & {"goal", "url"}]
    return max(named or fitting, key=lambda index: len(top[index]), default=None)


def rows_below_header(lines: Sequence[Line], needed: Collection[str]) -> list[Row]:
    start = find_header(lines, needed)
    if start is None:
        raise no_header(needed)
    (header_number, header), body = lines[start], lines[start + 1 :]
    check_count(len(body))
    names = [column_name(heading) for heading in header]
    named = [index for index, name in enumerate(names) if name]
    Row.of(header_number, ((header[index], "") for index in named))  # a fault in the header is named there
    rows: list[Row] = []
    for number, cells in body:
        if all(index < len(cells) and column_name(cells[index]) == names[index] for index in named):
            continue  # the header again, where two sheets were joined
        if number == body[-1][0] and _TOTAL.fullmatch(next(filter(None, map(tidy, cells)))):
            continue
        for index, cell in enumerate(cells):
            counts_rows = index == 0 and tidy(cell).isdigit()
            if index not in named and tidy(cell) and not counts_rows:
                cause = f"{tidy(cell)[:60]!r} is in column {index + 1}, which has no heading."
                raise RowError(number, f"{cause} Add one, or put quotes around text that holds the separator.")
        rows.append(Row.of(number, ((header[index], cells[index] if index < len(cells) else "") for index in named)))
    return rows


def no_header(needed: Collection[str]) -> SetupError:
    if not needed:
        return SetupError("there are no tasks in it.")
    hint = "Add one, or give a template with --goal." if set(needed) == {"goal"} else "The goal template needs them."
    return SetupError(f"no header row has the column{'s' * (len(needed) > 1)} {', '.join(sorted(needed))}. {hint}")
