"""One frame's lines and controls, with secrets removed before anything is cut. What is unchanged is made only once."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ....links import without_credentials
from ....state import Element, Seam
from ...secrets import Vault
from ..redaction import shown_value, spread_secrets
from ..tabs.connection import Message
from .snapshot import LONGEST_CONTEXT, LONGEST_NAME, MARKS, Line, Snapshot, clip

_LONGEST_LINE = 1200
_CONTROL_WIDTH = 30  # about what a control adds to its line once it is written
_PIECE = re.compile(r"(?:\x01[^\x02]*\x02|\x03[^\x04]*\x04|\S){1,400}\s*|\s+")

_Sent = list[Any]  # a line as page/seeing/lines.js gives it
_Setting = tuple[str, float | None, str]  # the frame's zone, its place if out of view, and the vault's edition


@dataclass(slots=True)
class _Part:
    """What one of the page's lines has become, and from what."""

    controls: list[Message]
    is_in_front: bool
    heading: str
    next_heading: str
    lines: list[Line] = field(default_factory=list[Line])
    elements: dict[int, Element] = field(default_factory=dict[int, Element])
    states: dict[int, list[str]] = field(default_factory=dict[int, list[str]])
    marked: dict[int, str] = field(default_factory=dict[int, str])


class Reading:
    def __init__(self, page: Message, before: "Reading | None", vault: Vault) -> None:
        """`page` has only what differs from `before`, as page/seeing/delta.js says."""
        self.name: str = page["name"]
        self._vault = vault
        self._redact: Callable[[str], str] = vault.redact if vault.names else str
        self._setting: _Setting | None = before._setting if before else None
        self._lines: list[_Sent] = []
        self._parts: list[_Part | None] = []
        for sent in page["lines"]:
            if before and len(sent) == 2:
                run = slice(sent[0], sent[0] + sent[1])
                self._lines += before._lines[run]
                self._parts += before._parts[run]
            else:
                self._lines.append(sent)
                self._parts.append(None)
        known = (before._controls if before else {}) | {control["ref"]: control for control in page["controls"]}
        self._controls: dict[int, Message] = {ref: known[ref] for line in self._lines for ref in line[2]}

    def add_to(self, snapshot: Snapshot, headings: dict[bool, str], holder: Line | None) -> Iterator[tuple[str, Line]]:
        """Stops at each child frame, with its id and its line.

        `headings` has the last one in front and the last one on the page: a dialog does not stand under the page's.
        """
        zone, place = (holder.zone, None if holder.in_view else holder.top) if holder else ("", None)
        setting = (zone, place, self._vault.edition)
        if setting != self._setting:
            self._setting, self._parts = setting, [None for _ in self._parts]
        control_of = self._without_spread_secrets().__getitem__
        for index, (sent, part) in enumerate(zip(self._lines, self._parts, strict=True)):
            if sent[5] is not None:
                yield sent[5], _line(sent, zone, place)
                continue
            controls = [*map(control_of, sent[2])]
            if not (part and part.controls == controls and part.heading == headings.get(part.is_in_front, "")):
                part = self._part(_line(sent, zone, place), controls, headings)
            self._parts[index] = part
            headings[part.is_in_front] = part.next_heading
            snapshot.lines += part.lines
            snapshot.elements |= part.elements
            if part.states or part.marked:
                snapshot.states.update(part.states)
                snapshot.marked.update(part.marked)

    def _without_spread_secrets(self) -> dict[int, Message]:
        if not self._vault.names:
            return self._controls
        controls = list(self._controls.values())
        found = spread_secrets([control.get("value", "") for control in controls], self._vault)
        return self._controls | {controls[at]["ref"]: controls[at] | {"value": name} for at, name in found.items()}

    def _part(self, line: Line, sent: list[Message], headings: dict[bool, str]) -> _Part:
        is_in_front = line.zone == "front"
        heading = headings.get(is_in_front, "")
        part = _Part(sent, is_in_front, heading, heading)
        controls = {control["ref"]: control.copy() for control in sent}
        if self._redact is not str:
            line = line._replace(text=self._clean(line.text, list(controls.values())))
        if line.is_note:
            part.lines = [line._replace(text=without_credentials(line.text))]
        else:
            part.lines = _split(line) if _width(line.text, line.is_row) > _LONGEST_LINE else [line]
        for piece in part.lines:
            for ref in piece.refs:
                if piece.zone == "behind":
                    controls[ref]["covered"] = True
                part.elements[ref] = self._element(controls[ref], part)
            if piece.is_heading:
                part.next_heading = piece.plain[:LONGEST_CONTEXT]
        return part

    def _clean(self, text: str, controls: list[Message]) -> str:
        """A secret may run across a link's edge, where marks interrupt it. Then the line keeps only its plain text."""
        text = self._redact(text)
        plain = text.translate(MARKS)
        redacted = self._redact(plain)
        if redacted == plain:
            return text
        for control in controls:
            if control["name"] not in redacted:
                control["name"] = "…"
                control.pop("untyped", None)
            control.pop("caption", None)
        return redacted + "\x01\x02" * len(controls)

    def _element(self, control: Message, part: _Part) -> Element:
        redact = self._redact
        if "states" in control:
            states = part.states[control["ref"]] = [redact(state) for state in control.pop("states")]
            control["expanded"] = True if "expanded" in states else False if "collapsed" in states else None
        if redact is not str:
            control["name"] = control.get("untyped", control["name"])  # a field may have split or regrouped a secret
            for key in ("name", "caption", "context", "href", "field"):
                if control.get(key):
                    control[key] = redact(control[key])
        control["options"] = [redact(option) for option in control.get("options", ())]  # also spares a deep copy
        if value := control.get("value"):
            control["value"] = shown_value(value, self._vault, is_password=control.get("input_type") == "password")
            # Marks may cut a secret in two, and then it is not recognised.
            if (marked := control.get("marked")) and control["value"] == value:
                part.marked[control["ref"]] = redact(marked)
        if "caption" in control:
            control["caption"] = clip(control["caption"], LONGEST_NAME)
        control["name"] = clip(control["name"], LONGEST_NAME)
        control["context"] = clip(control.get("context", part.next_heading), LONGEST_CONTEXT)
        return Element.model_validate(control)


def _line(sent: _Sent, frame_zone: str, frame_place: float | None) -> Line:
    prefix, text, refs, top, bottom, _, zone, seam = sent
    if frame_place is not None:
        top = bottom = frame_place
    return Line(prefix, text, refs, top, bottom, frame_zone or zone, seam and Seam(*seam))


def _width(text: str, is_row: bool) -> int:
    return len(text) if is_row else len(text) + _CONTROL_WIDTH * text.count("\x01\x02")


def _split(line: Line) -> list[Line]:
    """A very long paragraph as pieces that break between words, so that any part of it can be shown."""
    texts = [""]
    for piece in _PIECE.findall(line.text):
        ends_well = texts[-1].endswith(("\n", ". ")) and len(texts[-1]) > _LONGEST_LINE / 2
        if texts[-1] and (ends_well or _width(texts[-1] + piece, line.is_row) > _LONGEST_LINE):
            texts.append("")
        texts[-1] += piece
    lines: list[Line] = []
    refs, step = iter(line.refs), (line.bottom - line.top) / len(texts)
    for index, text in enumerate(texts):
        own_refs, top = [next(refs) for _ in range(text.count("\x01"))], line.top + index * step
        prefix, seam = ("", None) if index else (line.prefix, line.seam)
        lines.append(Line(prefix, text.rstrip(), own_refs, top, top + step, line.zone, seam))
    return lines
