"""A snapshot as the text that a model reads."""

import json
import re
from collections.abc import Iterable, Iterator
from urllib.parse import urlsplit

from ....ranking import bm25
from ....state import Element
from .snapshot import LONGEST_NAME, Line, Snapshot, clip

_CONTROL = re.compile(r"\x01([^\x02]*)\x02")
_HUSHED = re.compile(r"\x03[^\x04]*\x04")
_LONGEST_HREF = 120
_LONGEST_VALUE = 300
_CONTAINER_NAME = 50
_CONTAINER_ROLES = ("clickable", "hoverable", "draggable", "dropzone")
_OPTIONS_SHOWN = 12
_OUTLINE_SHARE = 0.2
_GAP_ROOM = 40  # for a line that says what is left out
_MATCHES = 12
CUT_NOTICE = "[The page is too large: all after its first 150,000 elements or 5,000,000 characters is cut.]"


def control_text(element: Element, snapshot: Snapshot, shown_text: str = "") -> str:
    is_container = not shown_text and element.role in _CONTAINER_ROLES  # its text follows it
    name = clip(element.name, _CONTAINER_NAME) if is_container else element.name
    parts = [str(element.ref), element.role, *([_quoted(name)] if name else [])]
    if element.input_type in ("password", "date", "time", "datetime-local", "month", "week", "number", "color"):
        parts.append(element.input_type)
    if element.value:
        parts.append("=" + _quoted(clip(element.value, _LONGEST_VALUE)))
    elif shown_text.strip() not in element.name and len(shown_text.strip()) > 1:
        parts.append(f"shows {_quoted(clip(shown_text.strip(), LONGEST_NAME))}")
    if element.checked is not None:
        parts.append("checked" if element.checked else "unchecked")
    parts += [flag for flag in ("disabled", "required", "readonly", "covered") if getattr(element, flag)]
    parts += snapshot.states.get(element.ref, ())
    if element.options:
        more = len(element.options) - _OPTIONS_SHOWN
        listed = " | ".join(clip(option, 60) for option in element.options[:_OPTIONS_SHOWN])
        parts.append(f"options: {listed}{f' | +{more} more' if more > 0 else ''}")
    target = _short_href(element.href, snapshot.url) if element.href else ""
    return f"[{' '.join(parts)}]({target})" if target else f"[{' '.join(parts)}]"


def line_text(line: Line, snapshot: Snapshot) -> str:
    text = line.text
    if line.refs:
        refs = iter(line.refs)
        text = _CONTROL.sub(lambda match: control_text(snapshot.elements[next(refs)], snapshot, match[1]), text)
    if "\x03" in text:
        text = re.sub(" {2,}", " ", _HUSHED.sub("", text)).strip()
    if not text.strip("| "):
        return ""
    return f"| {text} |" if line.prefix == "| " else line.prefix + text


def page_text(snapshot: Snapshot, budget: int) -> str:
    """The whole page when it fits. Otherwise its outline, and the lines in and after the view."""
    notice = f"\n{CUT_NOTICE}" if snapshot.cut else ""
    budget -= len(notice)
    everything = range(len(snapshot.lines))
    whole = _fill(snapshot, everything, budget, 0)
    if len(whole) == len(everything):
        return ("\n".join(filter(None, whole.values())) or "(The page is empty.)") + notice
    head = "This page is long, so only a part is shown. Use read(query) to search all of it, or scroll.\n"
    head += _outline(snapshot, int(budget * _OUTLINE_SHARE))
    shown = _fill(snapshot, _by_priority(snapshot), budget - len(head) - _GAP_ROOM, _GAP_ROOM)
    return head + _with_gaps(shown, len(everything)) + notice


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
    ranked = sorted((index for index, score in enumerate(scores) if score > 0), key=lambda index: -scores[index])
    if not ranked:
        return ""
    close = [index for index in ranked if scores[index] >= 0.3 * scores[ranked[0]]]
    wanted = [each for index in close[:_MATCHES] for each in _with_context(snapshot.lines, index)]
    shown = _fill(snapshot, dict.fromkeys([*wanted, *close]), budget - 100, 2)
    for index in shown:
        shown[index] += _matching_options(snapshot, snapshot.lines[index], phrase)
        shown[index] += _long_values(snapshot, snapshot.lines[index], query, budget // 2)
    parts = [f"…\n{shown[index]}" if index - 1 not in shown else shown[index] for index in sorted(shown)]
    left_out = sum(index not in shown for index in close)
    text = clip("\n".join(filter(None, parts)).removeprefix("…\n"), budget - 60)
    return f"{text}\n({left_out} more lines match: ask more exactly.)" if left_out else text


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _short_href(href: str, page: str) -> str:
    """Relative to the page wherever that is shorter. `navigate` takes it as it is."""
    if href.startswith("javascript:"):
        return ""
    here, parts = page.partition("#")[0], urlsplit(page)
    root = f"{parts.scheme}://{parts.netloc}"
    if href.startswith(here + "#"):
        href = href[len(here) :].removesuffix("#")
    elif href.startswith(root + "/") and not href.startswith(root + "//"):
        href = href[len(root) :]
    return clip(href, _LONGEST_HREF)


def _fill(snapshot: Snapshot, order: Iterable[int], room: int, gap_cost: int) -> dict[int, str]:
    """Takes lines in the given order until the room is used up."""
    shown: dict[int, str] = {}
    for index in order:
        if index in shown:
            continue
        text = line_text(snapshot.lines[index], snapshot)
        room -= 0 if index - 1 in shown or index + 1 in shown else gap_cost
        if len(text) >= room:
            if gap_cost and room > 80:
                shown[index] = clip(text, room - 1)
            break
        shown[index] = text
        room -= len(text) + bool(text)
    return shown


def _by_priority(snapshot: Snapshot) -> Iterator[int]:
    lines = snapshot.lines

    def is_aside(index: int) -> bool:
        elements = [snapshot.elements[ref] for ref in lines[index].refs]
        return bool(elements) and all(one.landmark in ("nav", "aside", "footer") or one.covered for one in elements)

    in_view = [index for index, line in enumerate(lines) if line.in_view]
    yield from (index for index in in_view if lines[index].in_dialog)
    content = [index for index in in_view if not is_aside(index)]
    yield from content
    yield from in_view
    yield from (index for index, line in enumerate(lines) if line.in_dialog)
    start = content[0] if content else next((index for index, line in enumerate(lines) if line.top >= 0), 0)
    yield from (index for index in range(start, len(lines)) if lines[index].bottom > 0 and not is_aside(index))
    yield from range(start, len(lines))
    yield from range(start, -1, -1)


def _with_gaps(shown: dict[int, str], total: int) -> str:
    parts: list[str] = []
    previous = -1
    for index in [*sorted(shown), total]:
        if gap := index - previous - 1:
            parts.append(f"… {gap:,} {'line' if gap == 1 else 'lines'} not shown …")
        parts.append(shown.get(index, ""))
        previous = index
    return "\n".join(filter(None, parts))


def _outline(snapshot: Snapshot, room: int) -> str:
    headings = [line.prefix + clip(line.plain, 70) for line in snapshot.lines if line.is_heading and line.plain]
    kept = headings
    for depth in range(5, 1, -1):
        shallower = [heading for heading in kept if heading.index(" ") <= depth]
        if sum(len(heading) + 2 for heading in kept) > room and len(shallower) > 2:
            kept = shallower
    return f"Outline: {clip('; '.join(kept), room)}\n" if len(headings) > 1 else ""


def _searchable(line: Line, snapshot: Snapshot) -> str:
    plain = line.plain
    elements = [snapshot.elements[ref] for ref in line.refs]
    extras = [text for one in elements for text in (one.name, one.value or "", *one.options) if text not in plain]
    return " ".join([plain, *extras])


def _with_context(lines: list[Line], index: int) -> list[int]:
    """A match, the heading above it, a row's header, and what a heading or term introduces."""
    chosen = [index]
    heading = next((above for above in range(index, -1, -1) if lines[above].is_heading), None)
    if heading is not None:
        chosen.append(heading)
    if lines[index].prefix == "| ":
        chosen.append(next((row for row in range(index, 0, -1) if lines[row - 1].prefix != "| "), 0))
    elif lines[index].is_heading or len(lines[index].text) < 120:
        chosen += range(index + 1, min(len(lines), index + (4 if lines[index].is_heading else 2)))
    return chosen


def _matching_options(snapshot: Snapshot, line: Line, phrase: str) -> str:
    unlisted = [option for ref in line.refs for option in snapshot.elements[ref].options[_OPTIONS_SHOWN:]]
    matches = [option for option, score in zip(unlisted, bm25(phrase, unlisted), strict=True) if score > 0]
    exact = [option for option in unlisted if phrase in option.casefold()]
    return f" (also: {' | '.join((exact or matches)[:_OPTIONS_SHOWN])})" if exact or matches else ""


def _long_values(snapshot: Snapshot, line: Line, query: str, room: int) -> str:
    """What a field holds beyond the start that its control shows: all of it, or the best stretch."""
    values = [value for ref in line.refs if len(value := snapshot.elements[ref].value or "") > _LONGEST_VALUE]
    stretches = [value[start : start + room] for value in values for start in range(0, len(value), room // 2)]
    scores = bm25(query, stretches)
    if len(values) == 1 and len(values[0]) <= room:
        return f"\nIt holds: {values[0]}"
    return f"\nIt holds: …{stretches[scores.index(max(scores))]}…" if stretches else ""
