"""Which lines are kept when a page does not fit."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from ....state import Element
from .snapshot import Line, Snapshot

_TURNS_PAGE = re.compile(
    r"\W*((go to )?(next|previous|prev|older|newer)( page)?|(load|show) more\b.*|(go to )?page \d+)\W*|[«»‹›]+", re.I
)
_PAGE_NUMBER = re.compile(r"[?&](page|paged|p|offset|start)=\d+(&|$)|/page/\d+", re.I)
_ASIDES = ("nav", "aside", "footer")
_LINES_BELOW = 3


def by_priority(lines: list[Line], snapshot: Snapshot) -> Iterator[tuple[Iterable[int], float]]:
    """Groups of lines, each with the share of the room that it may take. A line may come in several."""

    def is_aside(index: int) -> bool:
        elements = [snapshot.elements[ref] for ref in lines[index].refs]
        return bool(elements) and all(one.landmark in _ASIDES for one in elements)

    everything = range(len(lines))
    front = [index for index in everything if lines[index].zone == "front"]
    in_view = [index for index, line in enumerate(lines) if line.in_view and line.zone != "front"]
    content = [index for index in in_view if not is_aside(index)]
    start = content[0] if content else next((index for index in everything if lines[index].top >= 0), 0)
    yield [*(index for index in front if lines[index].in_view), *front], 0.7
    yield (index for index in everything if lines[index].is_note), 0.1
    yield _pagers(lines, snapshot), 0.1
    yield _header_rows(lines, content), 0.1
    yield (index for index in _below_the_rows(lines, content) if not is_aside(index)), 0.05
    yield content, 0.85
    yield in_view, 0.15
    yield (index for index in everything[start:] if lines[index].bottom > 0 and not is_aside(index)), 1
    yield [*in_view, *front, *everything[start:], *everything[start::-1]], 1


def header_row(lines: list[Line], index: int) -> int:
    """The first row of the table that a row is in."""
    return next((row for row in range(index, 0, -1) if not lines[row - 1].is_row), 0)


def _header_rows(lines: list[Line], content: list[int]) -> list[int]:
    row = next((index for index in content if lines[index].is_row), None)
    return [] if row is None else [header_row(lines, row)]


def _below_the_rows(lines: list[Line], content: list[int]) -> list[int]:
    """A table's total, its export and what acts on its ticked rows come after it, and matter more than another row."""
    first = next((index for index in reversed(content) if lines[index].is_row), len(lines))
    return list(islice((index for index in range(first, len(lines)) if not lines[index].is_row), _LINES_BELOW))


def _pagers(lines: list[Line], snapshot: Snapshot) -> Iterator[int]:
    """The controls that turn a list's pages, and then the short lines beside them, which count its items."""
    turning = {ref for ref, control in snapshot.elements.items() if _turns_page(control)}
    if not turning:
        return
    found = [index for index, line in enumerate(lines) if len(line.text) < 200 and not turning.isdisjoint(line.refs)]
    yield from (index for index in found if not lines[index].is_row)
    for index in found:
        beside = range(max(0, index - 2), min(len(lines), index + 3))
        yield from (near for near in beside if not lines[near].is_row and re.search(r"\d", lines[near].text[:60]))


def _turns_page(control: Element) -> bool:
    if control.name.isdecimal() and control.href:
        return bool(_PAGE_NUMBER.search(control.href))
    return bool(_TURNS_PAGE.fullmatch(control.name))
