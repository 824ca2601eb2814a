"""Reads every frame of a tab into one snapshot."""

import asyncio
import time
from contextlib import suppress

from ...secrets import Vault
from ..errors import ProtocolError, Refusal
from ..tabs.connection import Message
from ..tabs.tab import Frame, Tab
from .reading import Reading
from .snapshot import LONGEST_NAME, Line, Snapshot

_REFS_START_OVER = 5000
_FRESH_SECONDS = 1.0  # styles can change a page without any event
_ATTEMPTS = 5


class Camera:
    """Takes snapshots, and hands out the last one again while the page has not changed."""

    def __init__(self, vault: Vault) -> None:
        self.last: Snapshot | None = None
        self._vault = vault
        self._redact = vault.redact
        self._readings: dict[str | None, Reading] = {}  # the last one of each frame, by its context
        self._last_ref = 0
        self._first_ref = 0
        self._document: str | None = None
        self._is_abridged = False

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

    def abridge(self, is_on: bool) -> None:
        """Whether to leave out the rows of a growing list that were collected."""
        self._is_abridged = is_on
        self.expire()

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
        contexts = {frame.context for frame in tab.live_frames()}
        self._readings = {context: one for context, one in self._readings.items() if context in contexts}
        if self.last:
            snapshot.known_passages = self.last.known_passages
        title = await self._read(tab, tab.main, snapshot, {})
        snapshot.url, snapshot.title = self._redact(tab.url), self._redact(title)[:LONGEST_NAME]
        snapshot.taken = time.monotonic()
        return snapshot

    async def _read(
        self, tab: Tab, frame: Frame, snapshot: Snapshot, headings: dict[bool, str], holder: Line | None = None
    ) -> str:
        """Returns the frame's title."""
        await mark_frames(tab, frame)
        page, reading = await self._ask(tab, frame)
        if page["unexplained"] and await _adopt_closed_roots(tab, frame):
            page, reading = await self._ask(tab, frame)
        snapshot.alerts += [self._redact(alert) for alert in page["alerts"]]
        snapshot.cut |= page["cut"]
        snapshot.recalled += page["recalled"]
        snapshot.stamps[frame.id] = page["stamp"]
        snapshot.glimpses.update((f"{frame.context} {number}", self._redact(text)) for number, text in page["glimpses"])
        for child_id, line in reading.add_to(snapshot, headings, holder):
            if (child := tab.frames.get(child_id)) and child.context and not child.failed:
                with suppress(ProtocolError):
                    await self._read(tab, child, snapshot, headings, line)
        return page["title"]

    async def _ask(self, tab: Tab, frame: Frame) -> tuple[Message, Reading]:
        before = self._readings.get(frame.context)
        page = await tab.call("snapshot", self._last_ref, before and before.name, self._is_abridged, frame=frame)
        self._last_ref = page["lastRef"]
        reading = self._readings[frame.context] = Reading(page, before, self._vault)
        return page, reading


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
