"""What a column holds, judged by all of its cells. One that can be read in two ways stays text, and says so."""

import re
from collections.abc import Collection, Sequence
from typing import Literal

from ..state import Record
from .cells import READERS, Value, Way, is_code, is_currency, plain, unit_of

_BLANKS = frozenset(("", "-", "--", "—", "n/a", "N/A", "NA", "NaN", "null", "None"))
_SAMPLE = 40
_A_DURATION = re.compile(r"hour|hrs|\(h\)|duration|spent|elapsed|estimate|logged|worked|total", re.IGNORECASE)
_HOURS_IN_A_DAY = 24
_PAIRS: dict[Literal["number", "date"], tuple[Way, Way]] = {"number": ("1,234.5", "1.234,5"), "date": ("DMY", "MDY")}


class Column(Record):
    name: str
    kind: Literal["text", "number", "date"] = "text"
    way: Way | None = None  # how its text is read
    unit: str = ""
    doubt: str = ""  # why it stays text although it looks like more
    is_invented: bool = False  # a query wrote its values, whatever the rows held

    def value(self, cell: Value) -> Value:
        if not isinstance(cell, str) or self.kind == "text":
            return cell
        return READERS[self.way](cell) if self.way else None


def column_of(name: str, cells: Sequence[Value]) -> Column:
    distinct = dict.fromkeys(cells)
    texts = [cell for cell in distinct if isinstance(cell, str) and plain(cell) not in _BLANKS]
    has_numbers = any(isinstance(cell, int | float) for cell in distinct)
    if not texts:
        return Column(name=name, kind="number" if has_numbers else "text")
    if _all_read("hours", texts):
        return _of_clocks(name, texts)
    for kind, pair in _PAIRS.items():
        ways: list[Way] = [way for way in pair if _all_read(way, texts)]
        if ways and not (has_numbers and kind == "date"):
            return _read_in(ways, Column(name=name, kind=kind), texts)
    return Column(name=name, doubt=_exception(texts, has_numbers))


def _all_read(way: Way, texts: Collection[str]) -> bool:
    return all(READERS[way](text) is not None for text in texts)


def _of_clocks(name: str, texts: Sequence[str]) -> Column:
    def is_no_time_of_day(text: str) -> bool:
        return not 0 <= int(text.partition(":")[0]) < _HOURS_IN_A_DAY or text.startswith("0:") or text[-1].isalpha()

    if _A_DURATION.search(name) or any(is_no_time_of_day(plain(text)) for text in texts):
        return Column(name=name, kind="number", way="hours", unit="hours")
    return Column(name=name, way="hours", doubt=f"{texts[0]} may be a time of day: read_as(column, 'hours') if not")


def _read_in(ways: Sequence[Way], column: Column, texts: Sequence[str]) -> Column:
    first, last = READERS[ways[0]], READERS[ways[-1]]
    units = {unit_of(text) for text in texts if first(text)} if column.kind == "number" else set[str]()
    named = sorted(units - {""}, key=len)
    unit = named[-1] if named else ""
    if len({each.removesuffix("s") for each in (named if is_currency(unit) else units)}) > 1:
        listed = ", ".join(each or "none" for each in sorted(units)[:4])
        return Column(name=column.name, doubt=f"its units differ ({listed}): read_as(column, '{ways[0]}') drops them")
    twofold = next((text for text in texts if first(text) != last(text)), None)
    if twofold and not (unit in ("$", "£") and "," in twofold):  # no price in these has a decimal comma and 3 decimals
        choice = f"read_as(column, '{ways[0]}') or read_as(column, '{ways[-1]}')"
        return Column(name=column.name, doubt=f"{twofold} is ambiguous: {choice}")
    return column.model_copy(update={"way": ways[0], "unit": unit})


def _exception(texts: Sequence[str], has_numbers: bool) -> str:
    """What keeps a column of mostly numbers or dates from being one."""
    sample = texts[:_SAMPLE]
    fits: dict[Way, int] = {way: sum(read(text) is not None for text in sample) for way, read in READERS.items()}
    way: Way = max(fits, key=fits.__getitem__)
    if 2 * fits[way] < len(sample) and not has_numbers:
        return ""
    odd = next((text for text in texts if READERS[way](text) is None), texts[0])
    return "" if is_code(odd) else f"{odd[:40]!r} is unlike the rest: read_as(column, '{way}') makes such cells null"
