"""What differs between two snapshots of one document, in a line."""

import re
from collections import Counter

from ....state import Element
from .snapshot import ON_HOVER, Line, Snapshot, clip
from .wording import control_text, line_text

_SHOWN = 240
_AROUND_CONTROLS = re.compile(r"(\x01[^\x02]*\x02)")
_UNSHOWN = re.compile(r"\x03[^\x04]*\x04|\s")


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
        and old is not element
        and _state(old, before) != _state(element, after)
    ]
    if altered:
        changes.append("now " + clip(" ".join(control_text(element, after) for element in altered[:5]), _SHOWN))
    same = _same_lines(before, after, before.lines, after.lines)
    same_end = _same_lines(before, after, before.lines[same:][::-1], after.lines[same:][::-1])
    old, new = (_worded(one.lines[same : len(one.lines) - same_end], one) for one in (before, after))
    # First whole lines, then the parts of those that differ: one line may hold a whole form.
    old_parts = _worded([part for line in _surplus(old, new) for part in _parts(line)], before)
    new_parts = _worded([part for line in _surplus(new, old) for part in _parts(line)], after)
    if added := [line for line in _surplus(new_parts, old_parts) if line.refs or _has_words(line)]:
        changes.append(f"appeared: {_excerpt(added, after)}")
    if removed := [line for line in _surplus(old_parts, new_parts) if line.refs or _has_words(line)]:
        changes.append(f"gone: {_excerpt(removed, before, _SHOWN // 2 if added else _SHOWN)}")
    if not added and not removed and not altered and [wording for wording, _ in old] != [wording for wording, _ in new]:
        changes.append("the content was rearranged")
    if passed := _passed(before, after):
        changes.append(f"shown for a moment: {clip(' / '.join(passed), _SHOWN)}")
    if not altered and not added and (hovered := _shown_by_hover(before, after)):
        changes.append("shown: " + clip(" ".join(control_text(one, after, brief=True) for one in hovered), _SHOWN))
    if errors := [alert for alert in after.alerts if alert not in before.alerts]:
        changes.insert(0, f"the page reports: {clip('; '.join(errors), _SHOWN)}")
    if not changes and before.title != after.title:
        changes.append(f"the title is now {after.title!r}")
    return changes


def _state(element: Element, snapshot: Snapshot) -> object:
    states = [state for state in snapshot.states.get(element.ref, ()) if state != ON_HOVER]
    value = snapshot.marked.get(element.ref, element.value)
    return value, element.checked, element.disabled, element.readonly, element.options, states


def _shown_by_hover(before: Snapshot, after: Snapshot) -> list[Element]:
    waited = [ref for ref, states in before.states.items() if ON_HOVER in states and ref in after.elements]
    return [after.elements[ref] for ref in waited if ON_HOVER not in after.states.get(ref, ())]


def _passed(before: Snapshot, after: Snapshot) -> list[str]:
    """Texts that came and went in between. A clock or a count that has only moved on is none."""
    texts = [text for occasion, text in after.glimpses.items() if occasion not in before.glimpses]
    if not texts:
        return []
    lines = (*before.lines, *after.lines)
    held = (element.value or "" for element in after.elements.values())
    standing = _letters(" ".join([*(line.text for line in lines), *held]))
    gone = [text for text in dict.fromkeys(texts) if _letters(text) not in standing]
    return [text for text in gone if not any(text != other and text in other for other in gone)]


def _letters(text: str) -> str:
    return re.sub(r"[\W\d]", "", text).casefold()


def _same_lines(before: Snapshot, after: Snapshot, old: list[Line], new: list[Line]) -> int:
    """How many lines at the start are untouched. Most of a page is, and this is the quick way past it."""
    for count, (one, other) in enumerate(zip(old, new, strict=False)):
        if one is other:  # and so are its controls
            continue
        if one.text != other.text or one.refs != other.refs:
            return count
        if any(before.elements[ref].name != after.elements[ref].name for ref in one.refs):
            return count
    return min(len(old), len(new))


def _worded(lines: list[Line], snapshot: Snapshot) -> list[tuple[str, Line]]:
    """Each line under its wording without refs or field values: a redrawn line is the same line."""

    def wording(line: Line) -> str:
        around = [part.rpartition("\x02")[2] for part in line.text.split("\x01")]
        return "\x01".join([*around, *(snapshot.elements[ref].name for ref in line.refs)])

    return [(wording(line) if line.refs else line.text, line) for line in lines]


def _surplus(these: list[tuple[str, Line]], others: list[tuple[str, Line]]) -> list[Line]:
    unmatched = Counter(wording for wording, _ in others)
    lines: list[Line] = []
    for wording, line in these:
        unmatched[wording] -= 1
        if unmatched[wording] < 0:
            lines.append(line)
    return lines


def _has_words(line: Line) -> bool:
    return bool(_UNSHOWN.sub("", line.text).strip("|"))


def _parts(line: Line) -> list[Line]:
    """A line's controls and the text between them. A table row stays whole, since a cell alone says little."""
    if not line.refs or line.is_row:
        return [line]
    refs = iter(line.refs)
    texts = [text.strip() for text in _AROUND_CONTROLS.split(line.text) if _UNSHOWN.sub("", text)]
    return [line._replace(prefix="", text=text, refs=[next(refs)] if text[0] == "\x01" else []) for text in texts]


def _excerpt(lines: list[Line], snapshot: Snapshot, limit: int = _SHOWN) -> str:
    text = " / ".join(" ".join(line_text(line, snapshot).split()) for line in lines[:12])
    return clip(text, limit) + (f" ({len(lines)} parts)" if len(text) > limit or len(lines) > 12 else "")
