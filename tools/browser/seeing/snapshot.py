"""Reads every frame of a tab into one list of lines and controls, with secrets removed before anything is cut."""

import asyncio
import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ....links import without_credentials
from ....state import Element, Passage, Seam
from ...secrets import Vault
from ..errors import ProtocolError, Refusal
from ..redaction import shown_value, spread_secrets
from ..tabs.connection import Message
from ..tabs.tab import Frame, Tab

LONGEST_NAME = 300
ON_HOVER = "on hover"
_LONGEST_CONTEXT = 200
_LONGEST_LINE = 1200
_CONTROL_WIDTH = 30  # about what a control adds to its line once it is written
_MARKS = dict.fromkeys(range(1, 5))
_PIECE = re.compile(r"(?:\x01[^\x02]*\x02|\x03[^\x04]*\x04|\S){1,400}\s*|\s+")
_REFS_START_OVER = 5000
_FRESH_SECONDS = 1.0  # styles can change a page without any event
_ATTEMPTS = 5


class Line(NamedTuple):
    prefix: str  # "## ", "- ", "| ", "Note: " or nothing
    text: str  # with the marks of page/seeing/lines.js
    refs: list[int]
    top: float  # the view runs from 0 to 1
    bottom: float
    zone: str = ""  # "front" in an open menu or dialog, "behind" under a modal
    seam: Seam | None = None

    @property
    def plain(self) -> str:
        return self.text.translate(_MARKS).strip()

    @property
    def is_heading(self) -> bool:
        return self.prefix.startswith("#")

    @property
    def is_row(self) -> bool:
        return self.prefix == "| "

    @property
    def is_note(self) -> bool:
        """Our words about what the page does not show."""
        return self.prefix == "Note: "

    @property
    def in_view(self) -> bool:
        return self.bottom > 0 and self.top < 1


@dataclass
class Snapshot:
    url: str
    title: str = ""
    lines: list[Line] = field(default_factory=list[Line])
    elements: dict[int, Element] = field(default_factory=dict[int, Element])
    states: dict[int, list[str]] = field(default_factory=dict[int, list[str]])
    marked: dict[int, str] = field(default_factory=dict[int, str])  # an editor's value with its structure
    glimpses: dict[str, str] = field(default_factory=dict[str, str])  # texts that were shown lately, by occasion
    alerts: list[str] = field(default_factory=list[str])
    cut: bool = False
    stamps: dict[str, str] = field(default_factory=dict[str, str])
    taken: float = field(default_factory=time.monotonic)

    @property
    def parts(self) -> list[str]:
        """What the page says that it does not show, such as the rest of a virtual list."""
        return [line.text for line in self.lines if line.is_note and line.zone != "behind"]

    @cached_property
    def passages(self) -> list[Passage]:
        passages: list[Passage] = []
        heading = ""
        for line in self.lines:
            text = line.plain
            if text.strip("| ") and not line.is_note:
                heading = text[:_LONGEST_CONTEXT] if line.is_heading else heading
                passages.append(Passage(text=text, heading=heading, seam=line.seam))
        return passages


class Camera:
    """Takes snapshots, and hands out the last one again while the page has not changed."""

    def __init__(self, vault: Vault) -> None:
        self.last: Snapshot | None = None
        self._vault = vault
        self._redact: Callable[[str], str] = vault.redact if vault.names else str
        self._last_ref = 0
        self._first_ref = 0
        self._document: str | None = None

    async def view(self, tab: Tab, *, only_tab: bool) -> Snapshot:
        """Also of a page that cannot be asked: behind a dialog it is as it was last seen."""
        url = self._redact(tab.url)
        if tab.gone:
            return Snapshot(url, lines=[Line("", tab.gone.capitalize() + ".", [], 0, 1)])
        if tab.dialog:
            return self.last if self.last and self._document == tab.main.context else Snapshot(url)
        return await self.recent(tab, only_tab=only_tab)

    async def recent(self, tab: Tab, *, only_tab: bool, max_age: float = _FRESH_SECONDS) -> Snapshot:
        last = self.last
        if last and time.monotonic() - last.taken < max_age and last.url == self._redact(tab.url):
            frames = [tab.frames[key] for key in last.stamps if key in tab.frames]
            with suppress(ProtocolError):
                stamps = await asyncio.gather(*(tab.call("stamp", frame=frame) for frame in frames))
                if tab.id in last.stamps and stamps == list(last.stamps.values()):
                    return last
        return await self.take(tab, only_tab=only_tab)

    def expire(self) -> None:
        """An action may change what no stamp records, such as what the pointer hovers over."""
        if self.last:
            self.last.stamps = {}

    async def take(self, tab: Tab, *, only_tab: bool) -> Snapshot:
        for attempt in range(_ATTEMPTS):
            try:
                self.last = await self._take(tab, only_tab)
                return self.last
            except ProtocolError:
                if attempt == _ATTEMPTS - 1:
                    raise
                await asyncio.sleep(0.05 * attempt)  # the page is being replaced
        raise AssertionError

    async def _take(self, tab: Tab, only_tab: bool) -> Snapshot:
        if tab.main.context != self._document:
            # A ref of the page before must name nothing here. Small numbers cost fewer tokens.
            if only_tab and self._first_ref > _REFS_START_OVER:
                self._last_ref = 0
            self._document, self._first_ref = tab.main.context, self._last_ref
        snapshot = Snapshot(self._redact(tab.url))
        if tab.load_error:
            snapshot.lines.append(Line("", f"This page could not be loaded: {tab.load_error}.", [], 0, 1))
            return snapshot
        controls: dict[int, Message] = {}
        page = await self._read(tab, tab.main, snapshot, controls)
        snapshot.url, snapshot.title = self._redact(tab.url), self._redact(page["title"])[:LONGEST_NAME]
        headings: dict[bool, str] = {}  # a dialog does not stand under the page's last heading
        for line in snapshot.lines:
            is_in_front = line.zone == "front"
            for ref in line.refs:
                if line.zone == "behind":
                    controls[ref]["covered"] = True
                snapshot.elements[ref] = self._element(controls[ref], headings.get(is_in_front, ""), snapshot)
            if line.is_heading:
                headings[is_in_front] = line.plain[:_LONGEST_CONTEXT]
        snapshot.taken = time.monotonic()
        return snapshot

    async def _read(
        self, tab: Tab, frame: Frame, snapshot: Snapshot, controls: dict[int, Message], holder: Line | None = None
    ) -> Message:
        await mark_frames(tab, frame)
        page = await tab.call("snapshot", self._last_ref, frame=frame)
        if page["unexplained"] and await _adopt_closed_roots(tab, frame):
            page = await tab.call("snapshot", self._last_ref, frame=frame)
        self._last_ref = page["lastRef"]
        if self._vault.names:
            values = [control.get("value", "") for control in page["controls"]]
            for index, placeholder in spread_secrets(values, self._vault).items():
                page["controls"][index]["value"] = placeholder
        controls.update((control["ref"], control) for control in page["controls"])
        snapshot.alerts += [self._redact(alert) for alert in page["alerts"]]
        snapshot.cut |= page["cut"]
        snapshot.stamps[frame.id] = page["stamp"]
        snapshot.glimpses.update((f"{frame.context} {number}", self._redact(text)) for number, text in page["glimpses"])
        for prefix, text, refs, top, bottom, child_id, zone, seam in page["lines"]:
            if holder and not holder.in_view:
                top = bottom = holder.top
            if self._redact is not str:
                text = self._clean(text, [controls[ref] for ref in refs])
            line = Line(
                prefix, text, refs, top, bottom, holder.zone if holder and holder.zone else zone, seam and Seam(*seam)
            )
            if line.is_note:
                snapshot.lines.append(line._replace(text=without_credentials(text)))
            elif child_id is None:
                snapshot.lines += _split(line) if _width(text, line.is_row) > _LONGEST_LINE else (line,)
            elif (child := tab.frames.get(child_id)) and child.context and not child.failed:
                with suppress(ProtocolError):
                    await self._read(tab, child, snapshot, controls, line)
        return page

    def _clean(self, text: str, controls: list[Message]) -> str:
        """A secret may run across a link's edge, where marks interrupt it. Then the line keeps only its plain text."""
        text = self._redact(text)
        plain = text.translate(_MARKS)
        redacted = self._redact(plain)
        if redacted == plain:
            return text
        for control in controls:
            if control["name"] not in redacted:
                control["name"] = "…"
                control.pop("untyped", None)
            control.pop("caption", None)
        return redacted + "\x01\x02" * len(controls)

    def _element(self, control: Message, heading: str, snapshot: Snapshot) -> Element:
        redact = self._redact
        if "states" in control:
            states = snapshot.states[control["ref"]] = [redact(state) for state in control.pop("states")]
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
                snapshot.marked[control["ref"]] = redact(marked)
        if "caption" in control:
            control["caption"] = clip(control["caption"], LONGEST_NAME)
        control["name"] = clip(control["name"], LONGEST_NAME)
        control["context"] = clip(control.get("context", heading), _LONGEST_CONTEXT)
        return Element.model_validate(control)


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


async def mark_frames(tab: Tab, parent: Frame) -> None:
    """Tells the parent's script which of its elements holds which frame."""
    for child in list(tab.frames.values()):
        if child.parent == parent.id and child.marked_in != parent.context:
            with suppress(ProtocolError, Refusal):
                owner = await tab.send("DOM.getFrameOwner", parent, frameId=child.id)
                handle = await _handle(tab, parent, owner["backendNodeId"])
                await tab.call("title", frame=parent)  # installs the script, if it is missing
                await tab.run("(owner, id) => __sira.markFrame(owner, id)", [handle, {"value": child.id}], parent)
                child.marked_in = parent.context


async def _adopt_closed_roots(tab: Tab, frame: Frame) -> bool:
    hosts = await tab.run("() => __sira.takeUnexplainedHosts()", [], frame)
    items = (await tab.send("Runtime.getProperties", frame, objectId=hosts["objectId"], ownProperties=True))["result"]
    handles = [item["value"]["objectId"] for item in items if item["name"].isdigit()]
    nodes = await asyncio.gather(*(tab.send("DOM.describeNode", frame, objectId=handle) for handle in handles))
    roots = [
        root for node in nodes for root in node["node"].get("shadowRoots", ()) if root["shadowRootType"] == "closed"
    ]
    for root in roots:
        await tab.run("(root) => __sira.adoptRoot(root)", [await _handle(tab, frame, root["backendNodeId"])], frame)
    await tab.send("Runtime.releaseObjectGroup", frame, objectGroup="sira")
    return bool(roots)


async def _handle(tab: Tab, frame: Frame, node: int) -> Message:
    reply = await tab.send(
        "DOM.resolveNode", frame, backendNodeId=node, executionContextId=frame.context_number, objectGroup="sira"
    )
    return {"objectId": reply["object"]["objectId"]}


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
