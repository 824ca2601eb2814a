"""Finds the table in a sheet: its header, and the titles, totals and notes around it. What is set apart is told."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise
from statistics import median_high
from typing import Literal, NamedTuple

from .content import Grid, Value

MAX_ROWS_ABOVE_HEADER = 50
_SAMPLE = 200
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u2060\u00ad"))
_TOTAL = re.compile(
    r"((grand|sub|overall)[ -]?)?(totals?|sum|totaal|total[ei]|total général|(gesamt|zwischen)?summe|gesamt"
    r"|итого|合[计計])( ?\(.*\))? ?:?",
    re.IGNORECASE,
)
_GROUP_TOTAL = re.compile(r"(sub)?totals? (for|of) .+|.+ (sub)?total:?", re.IGNORECASE)
_NUMBER = re.compile(r"[-+−(]?\W{0,2}\d[\d.,:' ]*(\W{0,2}| [A-Z]{3})")
_DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}([ T].*)?")
_UNIT = re.compile(r"(?!(?i:n/?a|nan|null|none|total)$)\D{1,8}")
_YEAR = re.compile(r"(19|20)\d\d")


class Line(NamedTuple):
    number: int  # as its owner sees it
    cells: list[Value]  # None where one is empty

    @property
    def filled(self) -> list[Value]:
        return [cell for cell in self.cells if cell is not None]


Spans = Mapping[int, Sequence[range]]  # by a row's number, the columns of each cell that is merged sideways


def tidy(text: str) -> str:
    if text.isascii():
        return text.strip()
    return unicodedata.normalize("NFC", text.translate(_INVISIBLE).replace("\xa0", " ")).strip()


def line_of(number: int, cells: Iterable[Value]) -> Line:
    tidied = [(tidy(cell) or None) if isinstance(cell, str) else cell for cell in cells]
    while tidied and tidied[-1] is None:
        tidied.pop()
    return Line(number, tidied)


def grid_of(lines: Sequence[Line], spans: Spans | None = None, summing: Collection[int] = ()) -> Grid:
    """Of lines that are not empty. The `summing` ones have a formula that adds up the column above it."""
    spans, start = spans or {}, _header_index(lines)
    if lines[start].number in spans and _heads_the_next(lines[start : start + 3], spans[lines[start].number]):
        start += 1
    above, header, body, notes = list(lines[:start]), lines[start], list(lines[start + 1 :]), list[str]()
    names = ["" if cell is None else str(cell) for cell in header.cells]
    if body and _is_like(header, body[0]):
        names, body = [], [header, *body]
        notes.append("it has no header row")
    elif above and above[-1].number == header.number - 1 and len(above[-1].filled) > (above[-1].cells[0] is not None):
        names = _under(above.pop(), spans, names) if above[-1].number in spans else names
    if names and (again := sum(line.cells == header.cells for line in body)):
        body = [line for line in body if line.cells != header.cells]
        notes.append(f"the header, repeated {again} time{'s' * (again > 1)}, is left out")
    if names and _are_units(body[:_SAMPLE]):
        units = dict(enumerate(body.pop(0).cells))
        names = [
            f"{name} ({unit})" if (unit := str(units.get(at) or "").strip("()[]-")) else name
            for at, name in enumerate(names)
        ]
    below = _cut_off_the_end(body, len(header.filled), summing)
    subtotals = {line.number: line for line in body if _is_subtotal(line, len(header.filled))}
    body = [line for line in body if line.number not in subtotals]
    if doubtful := [line for line in body if _is_total(line, _TOTAL) or _is_total(line, _GROUP_TOTAL)]:
        notes.append(f"{len(doubtful)} of its rows may be totals of others, such as {_told(doubtful[:1])}")
    if names and (longer := [line.number for line in body if len(line.cells) > len(names)]):
        notes.append(f"row {longer[0]} has more cells than the header")
    for place, apart in (("below it", below), ("as subtotals", [*subtotals.values()]), ("above it", above)):
        notes += [f"left out, {place}: {_told(apart)}"] * bool(apart)
    return _without_empty_columns(names, body, notes)


def _kind(cell: Value) -> Literal["text", "year", "date", "number"]:
    text = str(cell)
    if not (_NUMBER.fullmatch(text) or _DATE.fullmatch(text) or isinstance(cell, float)):
        return "text"
    return "year" if _YEAR.fullmatch(text) else "date" if _DATE.fullmatch(text) else "number"


def _are_labels(line: Line) -> bool:
    return all(_kind(cell) in ("text", "year") for cell in line.filled)


def _header_index(lines: Sequence[Line]) -> int:
    """Titles and notes above a header are narrower than the table, or parted from it by an empty row."""
    sample, top = lines[:_SAMPLE], lines[: MAX_ROWS_ABOVE_HEADER + 1]
    uses = Counter(index for line in sample for index, cell in enumerate(line.cells) if cell is not None)
    width = sum(count > 1 for count in uses.values())
    usual = median_high([len(line.filled) for line in sample if len(line.filled) > 1] or [1])
    gaps = [index for index, (line, following) in enumerate(pairwise(top), 1) if following.number > line.number + 1]

    def is_above(index: int) -> bool:
        line, size = top[index], len(top[index].filled)
        after_gap = next((top[gap] for gap in gaps if gap > index), None)
        if after_gap and _are_labels(after_gap) and after_gap is not lines[-1]:
            is_a_fact = size <= 2 and (not _are_labels(line) or str(line.filled[0]).endswith(":"))
            if (is_a_fact and len(after_gap.filled) >= max(size, 2)) or size < len(after_gap.filled) - 1:
                return True
            if size < len(after_gap.filled) and line.cells[0] is not None:
                return True
        if line.cells[0] is None and size == width - 1 and len(line.cells) >= width and size > 1:
            return False  # the first column numbers the rows, and has no heading
        return size < width and (size == 1 or (size < usual and (size == 2 or 2 * size <= width)))

    start = next((index for index in range(len(top)) if not is_above(index)), 0)
    if start and start + 1 < len(lines) and _is_like(lines[start], lines[start + 1]):
        short = lines[start - 1]  # a header that leaves some columns unnamed
        return start - (_are_labels(short) and len(short.cells) > 1)
    return start


def _is_like(first: Line, second: Line) -> bool:
    """Whether the first is a row of data too. Years, dates or 1, 2, 3 may head columns."""
    pairs = [(one, two) for one, two in zip(first.cells, second.cells, strict=False) if None not in (one, two)]
    figures = [str(one) for one, _ in pairs if _kind(one) in ("number", "date")]
    counts = len(figures) > 2 and all(a.isdecimal() and b == str(int(a) + 1) for a, b in pairwise(figures))
    return bool(figures) and not counts and all(_kind(one) == _kind(two) for one, two in pairs)


def _are_units(body: Sequence[Line]) -> bool:
    """Whether the first line has only short words and signs, such as `kg` and `%`, each over a column of numbers."""
    if len(body) < 3 or len(body[0].filled) >= len(body[1].filled):
        return False
    units = {at: str(cell) for at, cell in enumerate(body[0].cells) if cell not in (None, "-")}
    below = (cell for line in body[1:] for at, cell in enumerate(line.cells) if at in units and cell is not None)
    kinds = set(map(_kind, below))
    return all(map(_UNIT.fullmatch, units.values())) and "number" in kinds and kinds <= {"number", "year"}


def _heads_the_next(lines: Sequence[Line], spans: Sequence[range]) -> bool:
    """Whether the second line names the columns under the first's merged cells, and says nothing new of the others."""
    if len(lines) < 3 or not _are_labels(lines[1]):
        return False
    upper, lower = (dict(enumerate(line.cells)) for line in lines[:2])
    merged = {at for span in spans for at in span}
    is_named = all(lower.get(at) is not None for at in merged)
    return is_named and all(lower[at] in (None, upper.get(at)) for at in lower.keys() - merged)


def _under(groups: Line, spans: Spans, names: Sequence[str]) -> list[str]:
    """`Q1` over `Sales` and `Costs` gives `Q1 Sales` and `Q1 Costs`."""
    over = dict(enumerate(groups.cells))
    over |= {index: over.get(span[0]) for span in spans[groups.number] for index in span}
    own = dict(enumerate(names))
    tiers = ((str(over.get(at) or ""), own.get(at, "")) for at in range(max(len(names), len(groups.cells))))
    return [" ".join(dict.fromkeys(filter(None, tier))) for tier in tiers]


def _is_total(line: Line, label: re.Pattern[str]) -> bool:
    first = next(cell for cell in line.cells if cell is not None)
    if not (isinstance(first, str) and label.fullmatch(first)):
        return False
    return all(_kind(cell) in ("number", "year") or cell == "-" for cell in line.filled[1:])


def _is_subtotal(line: Line, width: int) -> bool:
    """A full row that is merely called Total may be a company's."""
    return _is_total(line, _TOTAL) and (len(line.filled) < width or "sub" in str(line.filled[0]).lower())


def _cut_off_the_end(body: list[Line], width: int, summing: Collection[int]) -> list[Line]:
    """Takes totals and footnotes off the body. A lone cell is a footnote only after an empty row or a total."""
    end = len(body)
    for index in range(len(body) - 1, max(0, len(body) - MAX_ROWS_ABOVE_HEADER), -1):
        line, before = body[index], body[index - 1]
        if _is_total(line, _TOTAL) or (line.number in summing and before.number not in summing):
            end = index
        elif width > 1 and len(line.filled) == 1 and _kind(line.filled[0]) == "text":
            is_parted = line.number > before.number + 1 and body[1].number == body[0].number + 1
            end = index if is_parted else end
        else:
            break
    below, body[end:] = body[end:], []
    return below


def _told(lines: Sequence[Line]) -> str:
    return " / ".join(" | ".join(map(str, line.filled)) for line in lines[:MAX_ROWS_ABOVE_HEADER])


def _without_empty_columns(names: Sequence[str], body: Sequence[Line], notes: list[str]) -> Grid:
    width = max(len(names), max((len(line.cells) for line in body), default=0))
    headers = [*names, *[""] * (width - len(names))]
    rows = [line.cells + [None] * (width - len(line.cells)) for line in body]
    kept = [index for index, name in enumerate(headers) if name or any(row[index] is not None for row in rows)]
    cells = rows if len(kept) == width else [[row[index] for index in kept] for row in rows]
    return Grid([headers[index] for index in kept], cells, "", notes, "", [line.number for line in body], kept)
