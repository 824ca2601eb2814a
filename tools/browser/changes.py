"""What differs between two snapshots of one document, in a line."""

from collections import Counter

from ...state import Element
from .snapshot import Line, Snapshot, clip
from .text import control_text, line_text

_SHOWN = 240


def describe_changes(before: Snapshot, after: Snapshot) -> list[str]:
    """Empty when a reader would see no difference."""
    changes: list[str] = []
    redrawn = {
        (old.role, old.name, old.context): old for ref, old in before.elements.items() if ref not in after.elements
    }
    altered = [
        element
        for ref, element in after.elements.items()
        if (old := before.elements.get(ref) or redrawn.get((element.role, element.name, element.context)))
        and _state(old, before) != _state(element, after)
    ]
    if altered:
        changes.append("now " + clip(" ".join(control_text(element, after) for element in altered[:5]), _SHOWN))
    old_lines, new_lines = Counter(_wording(before)), Counter(_wording(after))
    if added := _surplus(after, new_lines - old_lines):
        changes.append(f"appeared: {_excerpt(added, after)}")
    if removed := _surplus(before, old_lines - new_lines):
        changes.append(f"gone: {_excerpt(removed, before, _SHOWN // 2 if added else _SHOWN)}")
    if not added and not removed and _wording(before) != _wording(after):
        changes.append("the order of the content changed")
    if errors := [alert for alert in after.alerts if alert not in before.alerts]:
        changes.insert(0, f"the page reports: {clip('; '.join(errors), _SHOWN)}")
    if not changes and before.title != after.title:
        changes.append(f"the title is now {after.title!r}")
    return changes


def _state(element: Element, snapshot: Snapshot) -> object:
    states = snapshot.states.get(element.ref)
    return element.value, element.checked, element.disabled, element.readonly, element.options, states


def _wording(snapshot: Snapshot) -> list[str]:
    """Each line without refs or field values: a redrawn line is the same line, and values are told apart."""
    return [_line_wording(line, snapshot) if line.refs else line.text for line in snapshot.lines]


def _line_wording(line: Line, snapshot: Snapshot) -> str:
    around = [part.rpartition("\x02")[2] for part in line.text.split("\x01")]
    return "\x01".join([*around, *(snapshot.elements[ref].name for ref in line.refs)])


def _surplus(snapshot: Snapshot, counts: Counter[str]) -> list[Line]:
    lines: list[Line] = []
    if counts:
        for line, wording in zip(snapshot.lines, _wording(snapshot), strict=True):
            if counts[wording] > 0:
                counts[wording] -= 1
                lines.append(line)
    return lines


def _excerpt(lines: list[Line], snapshot: Snapshot, limit: int = _SHOWN) -> str:
    text = " / ".join(" ".join(line_text(line, snapshot).split()) for line in lines[:12])
    return clip(text, limit) + (f" ({len(lines)} lines)" if len(text) > limit or len(lines) > 12 else "")
