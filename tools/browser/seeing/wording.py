"""How a control and a line are written."""

import json
import re
from collections.abc import Collection, Iterator
from itertools import groupby

from ....state import Element
from .addresses import shown_address
from .snapshot import LONGEST_NAME, ON_HOVER, Line, Snapshot, clip

_CONTROL = re.compile(r"\x01([^\x02]*)\x02")
_HUSHED = re.compile(r"\x03[^\x04]*\x04")
_LONGEST_VALUE = 300
_LONGEST_DOCUMENT = 2000  # of a value with several lines
_CONTAINER_NAME = 50
_CONTAINER_ROLES = ("clickable", "hoverable", "draggable", "dropzone")
_TYPES = ("password", "date", "time", "datetime-local", "month", "week", "number", "color")
_OPTION_ROOM, _BRIEF_OPTION_ROOM = 900, 250
_DENSE = 30  # so many controls in a row without a word between them are a chart
_SAMPLES = 2


def control_text(element: Element, snapshot: Snapshot, shown_text: str = "", *, brief: bool = False) -> str:
    """`brief` is for a page that does not fit: no address, and fewer options."""
    is_container = not shown_text and element.role in _CONTAINER_ROLES  # its text follows it
    name = clip(element.name, _CONTAINER_NAME) if is_container else element.name
    parts = [str(element.ref), element.role, *([_quoted(name)] if name else [])]
    if element.input_type in _TYPES:
        parts.append(element.input_type)
    caption = element.caption or shown_text.strip()
    if value := shown_value(element, snapshot):
        parts.append("=" + _quoted(clip(value, value_room(value))))
    elif len(caption) > 1 and caption not in element.name:
        parts.append(f"shows {_quoted(clip(caption, LONGEST_NAME))}")
    if element.checked is not None:
        parts.append("checked" if element.checked else "unchecked")
    parts += [flag for flag in ("disabled", "required", "readonly", "covered") if getattr(element, flag)]
    parts += snapshot.states.get(element.ref, ())
    if element.options:
        parts.append("options: " + option_list(element.options, _BRIEF_OPTION_ROOM if brief else _OPTION_ROOM))
    is_addressed = element.href and not (name and (brief or ON_HOVER in parts))
    target = shown_address(element.href or "", snapshot.url) if is_addressed else ""
    return f"[{' '.join(parts)}]({target})" if target else f"[{' '.join(parts)}]"


def line_text(line: Line, snapshot: Snapshot, folded: dict[int, str] | None = None) -> str:
    """With `folded` the line is brief, and each of those controls is only its text, or the words given for it."""
    text = line.text
    if line.refs:
        refs = iter(line.refs)

        def written(match: re.Match[str]) -> str:
            element = snapshot.elements[next(refs)]
            if folded and element.ref in folded:
                return match[1] or folded[element.ref] or "\x03\x04"
            if element.role == "hoverable" and line.is_row and not match[1]:
                return f"[{element.ref} hoverable]"  # its name is the row
            return control_text(element, snapshot, match[1], brief=folded is not None)

        text = _CONTROL.sub(written, text)
    if "\x03" in text:
        text = re.sub(" {2,}", " ", _HUSHED.sub("", text)).strip()
    if not text.strip("| "):
        return ""
    return f"| {text} |" if line.is_row else line.prefix + text


def folded_controls(lines: Collection[Line], snapshot: Snapshot) -> dict[int, str]:
    """What yields first: what a hover shows but for one example, far cells' refs, a chart's cells."""
    folded: dict[int, str] = {}
    hovers = {ref for ref, states in snapshot.states.items() if ON_HOVER in states}
    rows = (line for line in lines if line.is_row and not hovers.isdisjoint(line.refs)) if hovers else ()
    example = next((line.refs for line in rows), ())
    folded.update((ref, "") for ref in hovers if ref not in example)
    unseen = (snapshot.elements[ref] for line in lines if line.is_row and not line.in_view for ref in line.refs)
    folded.update((cell.ref, "") for cell in unseen if cell.role == "gridcell")
    for role, alike in groupby(_cells(lines, snapshot), lambda cell: cell and cell.role):
        if role and len(refs := [cell.ref for cell in alike if cell and cell.ref not in hovers]) >= _DENSE:
            folded.update(dict.fromkeys(refs[_SAMPLES:], ""))
            folded[refs[_SAMPLES]] = f"(and {len(refs) - _SAMPLES} more like these)"
    return folded


def _cells(lines: Collection[Line], snapshot: Snapshot) -> Iterator[Element | None]:
    """Each control that shows no words and holds nothing, and None for whatever else comes between them."""
    for line in lines:
        if not line.text.lstrip("| ").startswith("\x01") or _CONTROL.sub("", line.text).strip("| "):
            yield None
            continue
        for ref, text in zip(line.refs, _CONTROL.findall(line.text), strict=True):
            element = snapshot.elements[ref]
            yield None if text or element.value is not None or element.checked is not None else element


def shown_value(element: Element, snapshot: Snapshot) -> str:
    return snapshot.marked.get(element.ref) or element.value or ""


def value_room(value: str) -> int:
    return _LONGEST_DOCUMENT if "\n" in value else _LONGEST_VALUE


def option_list(options: list[str], room: int) -> str:
    listed: list[str] = []
    for option in options:
        room -= min(len(option), 60) + 3
        if room < 0 and len(listed) < len(options) - 1:
            return " | ".join([*listed, f"+{len(options) - len(listed)} more, which read(query) finds"])
        listed.append(clip(option, 60))
    return " | ".join(listed)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
