"""Carries out one action and says what came of it."""

import asyncio
import time
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from typing import Any

from ....errors import SessionLost
from ....links import without_credentials
from ....state import ActionResult
from ..errors import DialogOpen, ProtocolError, Refusal
from ..options import Options
from ..seeing.addresses import unmasked
from ..seeing.camera import Camera
from ..seeing.changes import describe_changes
from ..seeing.snapshot import Snapshot, clip
from ..seeing.text import matching_text
from ..tabs.news import News
from ..tabs.tab import Tab
from ..tabs.tracker import Tabs
from ..traffic.downloads import Downloads
from ..traffic.settle import Settler
from . import keyboard, pointer
from .addresses import absolute_url, revealed_url
from .choosing import Chooser
from .clipboard import Clipboard
from .control import Control
from .fields import Fields
from .uploads import Uploader

_LONGEST_WAIT = 60.0
_LARGE_VIEW = (1920, 1080)
_LEAVE_THE_PAGE = ("navigate", "back", "forward", "switch_tab", "close_tab")
_SETTLE_THEMSELVES = ("type", "edit", "select", "upload")


@dataclass(frozen=True)
class _Before:
    tab: Tab
    tabs: list[Tab]
    documents: int
    url: str
    snapshot: Snapshot | None


class Actor:
    def __init__(
        self, options: Options, tabs: Tabs, settler: Settler, camera: Camera, downloads: Downloads, news: News
    ) -> None:
        self._downloads = downloads
        self._options, self._tabs, self._settler, self._camera, self._news = options, tabs, settler, camera, news
        self._fields = Fields(options.vault, settler.settle, news)
        self._chooser = Chooser(options.vault, settler.settle, self._look, self._fields, news)
        self._uploader = Uploader(options, settler.settle, self._look)
        self._clipboard = Clipboard(tabs, options.vault, news)
        self._seen: _Before | None = None

    def note_seen(self, tab: Tab, snapshot: Snapshot | None) -> None:
        """The page as the agent knows it. `wait` tells what has changed since, also before the wait began."""
        self._seen = _Before(tab, list(self._tabs.open), tab.documents, tab.url, snapshot)

    async def act(self, name: str, args: dict[str, Any]) -> ActionResult:
        tab = await self._tabs.current()
        if name == "read":
            return await self._read(tab, args["query"])
        if tab.dialog and name not in ("dialog", "switch_tab", "close_tab"):
            raise Refusal(f"a {tab.dialog.kind} dialog is open: answer it with dialog(accept) first")
        self._news.clear()
        snapshot = self._camera.last if tab.dialog else None
        if name not in _LEAVE_THE_PAGE and not tab.dialog:
            snapshot = await self._camera.recent(tab, only_tab=len(self._tabs.open) == 1, max_age=float("inf"))
        before = _Before(tab, list(self._tabs.open), tab.documents, tab.url, snapshot)
        if name == "wait" and (seen := self._seen) and seen.tab is tab:
            before = replace(seen, snapshot=seen.snapshot or snapshot)
        tab.file_chooser = None
        await self._settler.begin(tab)
        if name in _LEAVE_THE_PAGE:
            self._news.problem = None  # what is wrong with the old page does not matter
        try:
            await self._perform(tab, name, args)
            if name not in _SETTLE_THEMSELVES:
                await self._settler.settle()
        except DialogOpen:
            pass
        except (Refusal, ProtocolError) as error:
            # A click may close its own tab, or replace the page, before the browser has confirmed it.
            if isinstance(error, Refusal) and tab in self._tabs.open:
                self._camera.expire()
                raise
            if tab in self._tabs.open and tab.documents == before.documents and not tab.navigation:
                raise
            await self._settler.settle()
        return await self._result(name, before)

    async def _perform(self, tab: Tab, name: str, args: dict[str, Any]) -> None:
        match name:
            case "navigate":
                await self._navigate(tab, args["url"], args.get("referrer"))
            case "back" | "forward":
                await self._travel(tab, name)
            case "click":
                await self._click(tab, args["ref"], args.get("button", "left"), args.get("keys", ""))
            case "double_click":
                await pointer.click(tab, await pointer.point_of(tab, args["ref"]), 2)
            case "click_at":
                await self._clipboard.lend(tab)
                await pointer.click(tab, await pointer.checked_point(tab, args["x"], args["y"]))
            case "hover":
                await pointer.hover(tab, await pointer.point_of(tab, args["ref"], may_be_disabled=True))
            case "drag":
                await pointer.drag(tab, args["ref"], args["to"])
            case "scroll":
                self._news.changed, report = await pointer.scroll(tab, args["direction"], args.get("ref"))
                self._news.note(report)
            case "type":
                await self._fields.type(await Control.find(tab, args["ref"]), args["text"])
            case "edit":
                await self._fields.edit(await Control.find(tab, args["ref"]), args["old"], args["text"])
            case "select":
                await self._chooser.select(
                    await Control.find(tab, args["ref"]), args["option"], self._camera.last or await self._look(tab)
                )
            case "upload":
                await self._uploader.upload(await Control.find(tab, args["ref"]), args["path"])
            case "press":
                for index, chord in enumerate(keyboard.parse_keys(args["keys"])):
                    if index:
                        await tab.call("nextFrame")
                    async with self._clipboard.taking_shortcuts(tab) if chord.may_use_clipboard else nullcontext():
                        await keyboard.press(tab, chord)
            case "wait":
                if not 0 <= args["seconds"] <= _LONGEST_WAIT:
                    raise Refusal(f"seconds must be from 0 to {_LONGEST_WAIT:g}")
                await asyncio.sleep(args["seconds"])
            case "dialog":
                await self._answer(tab, args["accept"], args.get("text"))
            case "switch_tab":
                self._tabs.activate(self._tab_at(args["index"]))
            case "close_tab":
                await self._close(self._tab_at(args["index"]))
            case _:
                await self._maximize(tab)

    async def _click(self, tab: Tab, ref: int, button: str, keys: str) -> None:
        point = await pointer.point_of(tab, ref)
        await self._clipboard.lend(tab)
        if button == "right":
            await tab.call("withholdBrowserMenu", frame=await pointer.frame_of(tab, ref))
        async with (
            self._clipboard.taking_shortcuts(tab) if button == "middle" else nullcontext(),  # it pastes, on Linux
            keyboard.holding(tab, keyboard.parse_modifiers(keys)) as modifiers,
        ):
            await pointer.click(tab, point, button=button, modifiers=modifiers)

    async def _look(self, tab: Tab) -> Snapshot:
        return await self._camera.take(tab, only_tab=len(self._tabs.open) == 1)

    async def _read(self, tab: Tab, query: str) -> ActionResult:
        if not query.strip():
            raise Refusal("the query is empty")
        snapshot = await self._camera.recent(tab, only_tab=len(self._tabs.open) == 1)
        budget = max(self._options.text_budget // 2, 500)
        found = await asyncio.to_thread(matching_text, snapshot, query, budget)
        summary = f"found text for {query!r}" if found else f"nothing on this page matches {query!r}"
        return ActionResult(summary=self._options.vault.redact("; ".join([summary, *snapshot.parts])), output=found)

    async def _navigate(self, tab: Tab, written: str, referrer: str | None) -> None:
        url = unmasked(absolute_url(written, self._options.vault.redact(tab.url)), self._camera.last)
        if objection := self._options.allowlist.objection(url):
            raise Refusal(f"blocked: {objection}")
        url = revealed_url(url, self._options.vault)
        if tab.gone:
            crashed, tab = tab, await self._tabs.create()
            await self._tabs.close(crashed)
        reply = await tab.send("Page.navigate", url=url, **({"referrer": referrer} if referrer else {}))
        if reply.get("isDownload"):
            self._downloads.expect()
        elif reply.get("errorText") == "net::ERR_ABORTED":
            self._news.fail("no page was loaded: the reply was empty, or the old page went elsewhere first")

    async def _travel(self, tab: Tab, direction: str) -> None:
        history = await tab.send("Page.getNavigationHistory")
        index, entries = history["currentIndex"] + (1 if direction == "forward" else -1), history["entries"]
        if not 0 <= index < len(entries) or (index == 0 and entries[0]["url"] == "about:blank"):
            advice = ": this tab is new, so close_tab leaves it" if tab.opener and direction == "back" else ""
            raise Refusal(f"there is no page to go {direction} to{advice}")
        if objection := self._options.allowlist.objection(entries[index]["url"]):
            raise Refusal(f"blocked: {objection}")
        tab.expected_until = time.monotonic() + 2
        await tab.send("Page.navigateToHistoryEntry", entryId=entries[index]["id"])

    async def _answer(self, tab: Tab, accept: bool, text: str | None) -> None:
        dialog = tab.dialog
        if not dialog:
            raise Refusal("no dialog is open: a box drawn by the page is answered by clicking its buttons")
        answer = dialog.default if text is None else self._options.vault.reveal(text, dialog.url)
        tab.dialog = None
        await tab.connection.send("Page.handleJavaScriptDialog", dialog.session, accept=accept, promptText=answer)
        if accept and dialog.kind == "beforeunload" and not tab.navigation:
            tab.expected_until = time.monotonic() + 0.5
        self._news.changed = True
        self._news.note(f"{'accepted' if accept else 'dismissed'} the dialog")

    def _tab_at(self, index: int) -> Tab:
        if not 0 <= index < len(self._tabs.open):
            raise Refusal(f"there is no tab {index}: tabs are numbered 0 to {len(self._tabs.open) - 1}")
        return self._tabs.open[index]

    async def _close(self, tab: Tab) -> None:
        if len(self._tabs.open) == 1:
            raise Refusal("the only tab cannot be closed")
        await self._tabs.close(tab)
        self._news.changed = True
        self._news.note("closed the tab")

    async def _maximize(self, tab: Tab) -> None:
        old = await tab.call("view")
        if self._options.is_unattended or self._options.viewport:
            self._tabs.view = (max(self._tabs.view[0], _LARGE_VIEW[0]), max(self._tabs.view[1], _LARGE_VIEW[1]))
            await asyncio.gather(*(self._tabs.fit(each) for each in self._tabs.open if not each.dialog))
        else:
            window = (await tab.send("Browser.getWindowForTarget"))["windowId"]
            await tab.send("Browser.setWindowBounds", windowId=window, bounds={"windowState": "maximized"})
        await tab.call("nextFrame")
        view = await tab.call("view")
        self._news.changed = view != old
        self._news.note(f"the view is {view['width']}x{view['height']}")

    async def _result(self, name: str, before: _Before) -> ActionResult:
        news, tab = self._news, await self._tabs.current()
        is_new = tab not in before.tabs
        loaded = tab.documents > (before.documents if tab is before.tab else 0 if is_new else tab.documents)
        moved = loaded or tab is not before.tab or tab.url != before.url
        self._camera.expire()
        parts = [await self._arrival(tab, before, loaded)] if moved else []
        after = None
        if tab.dialog:
            parts.append(f"a {tab.dialog.kind} dialog opened: {self._short(tab.dialog.message)!r}")
        elif before.snapshot and tab is before.tab and not loaded and not tab.gone:
            with suppress(DialogOpen):
                after = await self._look(tab)
                parts += describe_changes(before.snapshot, after)
        self.note_seen(tab, after)
        if tab.gone:
            news.fail(tab.gone)
        if loaded and tab.status and tab.status >= 400:
            news.fail(f"{self._address(tab)} answered with HTTP {tab.status}")
        if tab.file_chooser:
            news.note("it asks for a file: use upload(ref, path) on it")
        parts += [f"an alert said: {self._short(message)!r}" for message in news.alerts[:3]]
        parts[:0] = [f"downloaded {path}" for path in news.downloads]
        changed = bool(parts) or news.changed
        if not changed:
            drawn = name in ("click", "double_click", "click_at", "drag", "press") and await self._was_redrawn(tab)
            parts.append("the text is the same, but the page's appearance changed" if drawn else "nothing changed")
            changed = drawn
        redact = self._options.vault.redact
        error = news.problem and clip(redact(news.problem), 500)
        return ActionResult(
            ok=not error,
            error=error,
            summary=error or clip(redact("; ".join([*parts, *news.notes])), 900),
            changed=changed,
            navigated=moved,
            status=tab.status if loaded else None,
            wrote=news.wrote,
            downloads=list(news.downloads),
        )

    async def _arrival(self, tab: Tab, before: _Before, loaded: bool) -> str:
        title = ""
        with suppress(ProtocolError, Refusal, DialogOpen):
            title = await tab.call("title")
        where = clip(self._address(tab), 200) + (f" {self._short(title)!r}" if title else "")
        where += f" (HTTP {tab.status})" if loaded and tab.status else ""
        if tab is before.tab or (before.tab.gone and len(self._tabs.open) == len(before.tabs)):
            return f"navigated to {where}"
        return (
            f"{'now in' if tab in before.tabs else 'opened and switched to'} tab {self._tabs.open.index(tab)}: {where}"
        )

    async def _was_redrawn(self, tab: Tab) -> bool:
        with suppress(ProtocolError, Refusal, DialogOpen, SessionLost):
            return any([await tab.call("wasRestyled", frame=frame) for frame in tab.live_frames()])
        return False

    def _address(self, tab: Tab) -> str:
        return without_credentials(self._options.vault.redact(tab.url))

    def _short(self, text: str) -> str:
        return clip(self._options.vault.redact(text), 200)
