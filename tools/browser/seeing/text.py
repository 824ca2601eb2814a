"""A snapshot as the text that a model reads."""

import re
from collections.abc import Callable, Iterable

from ....ranking import bm25
from .priority import by_priority, header_row
from .snapshot import Line, Snapshot, clip
from .wording import folded_controls, line_text, option_list, shown_value, value_room

_OUTLINE_SHARE = 0.2
_GAP_ROOM = 30  # for a line that says what is left out
_LONG_LINE = 400
_MATCHES = 12
_OPTIONS_FOUND = 12
_CUT = "[The page is too large: all after its first 150,000 elements or 5,000,000 characters is cut.]"
_BEHIND = "(The page behind this is left out until it is closed.)"
_BRIEF = "Addresses, repeated controls and most that show on hover are left out. read(query) finds them.\n"
_PART = "This page is long, so only a part is shown. Use read(query) to search all of it, or scroll.\n"


def page_text(snapshot: Snapshot, budget: int) -> str:
    """The whole page when it fits, if need be in brief. Otherwise its outline, and the lines that matter most."""
    lines = _in_reading_order(snapshot.lines)
    is_modal = any(line.zone == "behind" for line in snapshot.lines)
    notice = f"\n{_BEHIND}" * is_modal + f"\n{_CUT}" * snapshot.cut
    budget -= len(notice)
    if (whole := _whole((line_text(line, snapshot) for line in lines), budget)) is not None:
        return (whole or "(The page is empty.)") + notice
    folded = folded_controls(lines, snapshot)
    if whole := _whole((line_text(line, snapshot, folded) for line in lines), budget - len(_BRIEF)):
        return _BRIEF + whole + notice
    head = _PART + _outline(lines, int(budget * _OUTLINE_SHARE))
    room = total = budget - len(head) - _GAP_ROOM
    shown: dict[int, str] = {}
    for group, share in by_priority(lines, snapshot):
        allowed = min(room, int(share * total))
        room -= _fill(shown, group, lambda index: line_text(lines[index], snapshot, folded), allowed, _GAP_ROOM)
    return head + _with_gaps(shown, len(lines)) + notice


def matching_text(snapshot: Snapshot, query: str, budget: int) -> str:
    """The lines that match best, from anywhere in the page, each under its heading."""
    texts = [_searchable(line, snapshot) for line in snapshot.lines]
    phrase = " ".join(query.casefold().split())
    whole_phrase = re.compile(rf"(?<!\w){re.escape(phrase)}(?!\w)")
    scores = bm25(query, texts)
    best = max(scores, default=0) or 1
    for index, text in enumerate(texts):
        if phrase in (folded := " ".join(text.casefold().split())):
            scores[index] += best if whole_phrase.search(folded) else best / 4
        if snapshot.lines[index].zone == "behind":
            scores[index] /= 2
    ranked = sorted((index for index, score in enumerate(scores) if score > 0), key=lambda index: -scores[index])
    if not ranked:
        return ""
    close = [index for index in ranked if scores[index] >= 0.3 * scores[ranked[0]]]
    wanted = [each for index in close[:_MATCHES] for each in _with_context(snapshot.lines, index)]
    shown: dict[int, str] = {}
    _fill(shown, [*wanted, *close], lambda index: line_text(snapshot.lines[index], snapshot), budget - 100, 2)
    for index in shown:
        shown[index] += _matching_options(snapshot, snapshot.lines[index], shown[index], phrase, budget // 2)
        shown[index] += _long_values(snapshot, snapshot.lines[index], query, budget // 2)
    parts = [f"…\n{shown[index]}" if index - 1 not in shown else shown[index] for index in sorted(shown)]
    left_out = sum(index not in shown for index in close)
    text = clip("\n".join(filter(None, parts)).removeprefix("…\n"), budget - 60)
    return f"{text}\n({left_out} more lines match: ask more exactly.)" if left_out else text


def _in_reading_order(lines: list[Line]) -> list[Line]:
    """An open menu or dialog first, and nothing that a modal hides."""
    front, page = ([line for line in lines if line.zone == zone] for zone in ("front", ""))
    if not front or not page:
        return front or page
    return [Line("", "In front:", [], 0, 1, "front"), *front, Line("", "The page:", [], 0, 1, "front"), *page]


def _whole(texts: Iterable[str], room: int) -> str | None:
    kept: list[str] = []
    for text in filter(None, texts):
        room -= len(text) + 1
        if room < 0:
            return None
        kept.append(text)
    return "\n".join(kept)


def _fill(shown: dict[int, str], order: Iterable[int], text_of: Callable[[int], str], room: int, gap_cost: int) -> int:
    """Adds lines in the given order until the room is used up, and returns how much they took."""
    used = 0
    for index in order:
        if index in shown:
            continue
        text = text_of(index)
        gap = gap_cost * (1 - (index - 1 in shown) - (index + 1 in shown))  # a line may open a gap, or close one
        left = room - used - gap
        if len(text) >= left:
            if not used and left > 80 and len(text) > _LONG_LINE:  # better a part of one very long line than nothing
                shown[index] = clip(text, left - 1)
                return room
            break
        shown[index] = text
        used += gap + len(text) + bool(text)
    return used


def _with_gaps(shown: dict[int, str], total: int) -> str:
    parts: list[str] = []
    previous = -1
    for index in [*sorted(shown), total]:
        if gap := index - previous - 1:
            parts.append(f"… {gap:,} {'line' if gap == 1 else 'lines'} not shown …")
        parts.append(shown.get(index, ""))
        previous = index
    return "\n".join(filter(None, parts))


def _outline(lines: list[Line], room: int) -> str:
    headings = [line.prefix + clip(line.plain, 70) for line in lines if line.is_heading and line.plain]
    kept = headings
    for depth in range(5, 1, -1):
        shallower = [heading for heading in kept if heading.index(" ") <= depth]
        if sum(len(heading) + 2 for heading in kept) > room and len(shallower) > 2:
            kept = shallower
    return f"Outline: {clip('; '.join(kept), room)}\n" if len(headings) > 1 else ""


def _searchable(line: Line, snapshot: Snapshot) -> str:
    plain = line.plain
    elements = [snapshot.elements[ref] for ref in line.refs]
    extras = [
        text for one in elements for text in (one.name, one.caption, one.value or "", *one.options) if text not in plain
    ]
    return " ".join([plain, *extras])


def _with_context(lines: list[Line], index: int) -> list[int]:
    """A match, the heading above it, a row's header, and what a heading or term introduces."""
    chosen = [index]
    heading = next((above for above in range(index, -1, -1) if lines[above].is_heading), None)
    if heading is not None:
        chosen.append(heading)
    if lines[index].is_row:
        chosen.append(header_row(lines, index))
    elif lines[index].is_heading or len(lines[index].text) < 120:
        chosen += range(index + 1, min(len(lines), index + (4 if lines[index].is_heading else 2)))
    return chosen


def _matching_options(snapshot: Snapshot, line: Line, written: str, phrase: str, room: int) -> str:
    """Those that the line leaves out: the ones that match, or all of them when the query names their control."""
    unlisted = [option for ref in line.refs for option in snapshot.elements[ref].options if option not in written]
    matches = [option for option, score in zip(unlisted, bm25(phrase, unlisted), strict=True) if score > 0]
    found = ([option for option in unlisted if phrase in option.casefold()] or matches)[:_OPTIONS_FOUND]
    if not found and any(phrase in snapshot.elements[ref].name.casefold() for ref in line.refs):
        found = unlisted
    return f" (also: {option_list(found, room)})" if found else ""


def _long_values(snapshot: Snapshot, line: Line, query: str, room: int) -> str:
    """What a field holds beyond the start that its control shows: all of it, or the best stretch."""
    held = [shown_value(snapshot.elements[ref], snapshot) for ref in line.refs]
    values = [value for value in held if len(value) > value_room(value)]
    stretches = [value[start : start + room] for value in values for start in range(0, len(value), room // 2)]
    scores = bm25(query, stretches)
    if len(values) == 1 and len(values[0]) <= room:
        return f"\nIt holds: {values[0]}"
    return f"\nIt holds: …{stretches[scores.index(max(scores))]}…" if stretches else ""
