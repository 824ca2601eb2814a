"""One open browser: what it shows and what it does."""

import asyncio
import logging
import os
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import JsonValue, ValidationError

from ...deeds.addresses import url_reason
from ...errors import SessionLost, SetupError
from ...state import ActionResult, Command, Observation, Preview, Risk
from ..environment import opened_for_the_agent
from .acting.actor import Actor
from .acting.catalogue import checked_arguments
from .errors import DialogOpen, ProtocolError, Refusal
from .files import BrowserFiles
from .launch.connect import connected
from .logins.storage import Storage
from .logins.stored import Login, OldAnswer, Place, read_login, write_login
from .options import Options
from .rehearsal.spares import Spares
from .risk.assessor import Assessor, dialog_risk
from .seeing import screenshots
from .seeing.camera import Camera
from .seeing.lists import ListReader
from .seeing.observation import observation_of, redacted_preview
from .seeing.snapshot import Snapshot, clip
from .tabs.connection import Connection, Message
from .tabs.news import News
from .tabs.tab import Tab, checked
from .tabs.tracker import Tabs
from .traffic.downloads import Downloads
from .traffic.fetching import Fetcher
from .traffic.gate import Gate
from .traffic.har import Har
from .traffic.pending import Pending
from .traffic.requests import Traffic
from .traffic.settle import Settler
from .writes.driver import Driver
from .writes.outgoing import Answer, Cause

if TYPE_CHECKING:
    from .preview.fetch import Previewer

_PICTURE_SECONDS = 15
_STORAGE_SECONDS = 2
_ANSWERS_KEPT = 20
_MAY_RAISE_A_DIALOG = ("click", "double_click", "click_at", "press")


@asynccontextmanager
async def open_session(options: Options) -> AsyncGenerator["BrowserSession"]:
    async with connected(options) as (connection, scratch):
        session = BrowserSession(options, connection, scratch)
        try:
            await session._open()  # pyright: ignore[reportPrivateUsage]
            yield session
        finally:
            await session._close()  # pyright: ignore[reportPrivateUsage]


def _new_previewer(options: Options) -> "Previewer":
    from .preview.fetch import Previewer  # its libraries are slow to import

    proxy = options.proxy.url if options.proxy else None
    return Previewer(options.allowlist.allows, proxy, verify=not options.ignore_https_errors)


class BrowserSession:
    """Nothing that it returns holds a secret, `evaluate` aside."""

    def __init__(self, options: Options, connection: Connection, scratch: Path) -> None:
        self._options, self._connection, self._vault = options, connection, options.vault
        self._news = News()
        self._gate = Gate(connection, options)
        self._tabs = Tabs(connection, options, self._news, self._gate.guard)
        self._downloads = Downloads(connection, self._tabs, options, self._news, scratch)
        self._pending = Pending(options.timeout)
        self._traffic = Traffic(self._tabs, self._pending, self._downloads, self._news, options)
        self._gate.on_block = self._traffic.blocked
        self._settler = Settler(self._tabs, self._pending, self._downloads, self._news, options.timeout)
        self._camera = Camera(self._vault)
        self._actor = Actor(options, self._tabs, self._settler, self._camera, self._downloads, self._news)
        self._storage = Storage(connection, self._tabs, options)
        self._har = Har(connection, self._tabs, self._vault) if options.har_path else None
        self._previewer: Previewer | None = None
        self.writes = Driver(
            connection, options, self._gate, self._tabs, self._settler, self._news, self._assess, self._perform
        )
        self.spares = Spares(connection, options, self._gate, self._tabs, self.writes, self._assess_afresh)
        self._assessed: tuple[Command, Cause] | None = None
        self._turn = asyncio.Lock()
        self.lists = ListReader(
            self._tabs, self._settler, self._pending, self.writes, self._turn, self._look, self._camera
        )
        self._fetcher = Fetcher(connection, options, self._gate, self._tabs)
        self.files = BrowserFiles(options, self._tabs, self._downloads, self._fetcher, self._turn)
        self._downloads_before = 0  # finished before the last action
        self._last_press = Risk()
        self._safe_url = ""  # the last address that can be loaded again without repeating anything
        self._tabs.on("Page.frameNavigated", self._note_address)
        self._tabs.on("Page.navigatedWithinDocument", self._note_address)

    @property
    def page_loads(self) -> int:
        beside = self.spares.page_loads + self._fetcher.loads + (self._previewer.loads if self._previewer else 0)
        return self._tabs.loads + beside

    async def observe(self) -> Observation:
        return await self.writes.unless_held(self._observe(), lambda: None) or await self._as_last_seen()

    async def act(self, name: str, /, **args: Any) -> ActionResult:
        command = Command.model_construct(name=name, args=args)  # its arguments are checked when it runs
        return await (self.writes.act(command) if self.writes.is_driven else self._perform(command))

    async def risk(self, command: Command) -> Risk:
        self._assessed = None
        cause = await self.writes.unless_held(self._assess(command), lambda: None)
        return cause.risk if cause else Risk(url=self._vault.redact(self._safe_url))

    async def preview(self, url: str) -> Preview | None:
        if self._previewer is None:
            made = await asyncio.to_thread(_new_previewer, self._options)
            self._previewer = self._previewer or made  # several previews may start at once
        if "{{" in url or self._vault.redact(url) != url:
            return None
        preview = await self._previewer.fetch(url, (await self._tabs.current()).url)
        return preview and redacted_preview(preview, self._vault)

    async def screenshot(self, *, refs: bool = False, small: bool = False) -> bytes:
        """May run beside an action, unless it draws refs."""
        instead = partial(screenshots.blank, self._tabs.view, "A request is held.", small=small)
        return await self.writes.unless_held(self._screenshot(refs=refs, small=small), instead)

    async def _screenshot(self, *, refs: bool, small: bool) -> bytes:
        if refs:
            async with self._turn:
                await self._look()
        reason = ""
        for _ in range(3):
            tab = await self._tabs.current()
            try:
                async with asyncio.timeout(_PICTURE_SECONDS):  # one that is asked for as the page leaves never comes
                    return await screenshots.screenshot(tab, self._vault, refs=refs, small=small)
            except (ProtocolError, Refusal, DialogOpen, TimeoutError) as error:
                reason = f"Dialog: {tab.dialog.message}" if tab.dialog else f"No picture: {error}"
        caption = clip(self._vault.redact(reason), 110)
        return await asyncio.to_thread(screenshots.blank, self._tabs.view, caption, small=small)

    async def scan(self) -> list[bytes]:
        async with self._turn:
            tab, _ = await self._look()
            with suppress(ProtocolError, Refusal, DialogOpen):
                return await screenshots.scan(tab, self._vault)
        return [await self.screenshot()]

    async def evaluate(self, expression: str, *, console: bool = False) -> Any:
        """For graders and tests, never for the agent: a script's value, once any promise has resolved.

        `console` adds the helpers of the DevTools console, such as getEventListeners.
        """
        async with self._turn:
            tab = await self._tabs.current()
            self._camera.expire()
            reply = await tab.send(
                "Runtime.evaluate",
                expression=expression,
                awaitPromise=True,
                returnByValue=True,
                includeCommandLineAPI=console,
            )
            return checked(reply).get("value")

    async def save(self) -> dict[str, JsonValue]:
        """While a write is held, it is the page as it was before the action."""
        login = await self.writes.unless_held(self._read_login(), lambda: None)
        if login is None:
            if not self.writes.is_frozen:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._storage.note(await self._tabs.current()), _STORAGE_SECONDS)
            login = await self._storage.read(None)
        redact, tab = self._vault.redact, await self._tabs.current()
        answers = {
            write: OldAnswer(status=answer.status, headers=list(answer.headers), text=redact(answer.text))
            for write, answer in list(self.writes.holder.answers.items())[-_ANSWERS_KEPT:]
            if answer.text is not None
        }
        url = redact(self._safe_url)
        place = Place(cookies=login.cookies, origins=login.origins, url=url, tab=tab.id, answers=answers)
        return place.model_dump(mode="json")

    async def restore(self, saved: dict[str, JsonValue]) -> bool:
        try:
            place = Place.model_validate(saved)
        except ValidationError:
            raise SetupError("The saved browser state is damaged, or from a newer version.") from None
        for write, old in place.answers.items():
            self.writes.holder.answers[write] = Answer(old.status, False, tuple(old.headers), old.text)
        await self.writes.take_back()
        async with self._turn:
            spare = await self._tabs.current()
            tab = await self._tabs.adopt(place.tab) if self._options.cdp_url else None
            if tab:
                if spare.id != place.tab and self._options.start_url:
                    await self._tabs.close(spare)
                if tab.url != "about:blank":  # or the relay emptied it when we died
                    return True
            await self._storage.write(tab or spare, place, place.url)
        if place.url:
            await self.act("navigate", url=place.url)
        return False

    async def save_login(self, path: str | os.PathLike[str]) -> None:
        """Writes cookies and web storage, for its owner only. `Browser(storage_state=path)` reads them."""
        async with self._turn:
            tab = await self._tabs.current()
            await self._storage.note_all(tab)
            login = await self._storage.read(tab)
        await asyncio.to_thread(write_login, login, Path(path))

    async def _observe(self) -> Observation:
        async with self._turn:
            # Asked first: a page that finishes in between is then doubted, and not trusted, in error.
            asked = self._settler.cautions(await self._current())
            cautions, (tab, snapshot) = await asyncio.gather(asked, self._look())
            self._actor.note_seen(tab, snapshot)
            if len(self._tabs.open) > 1:
                await self._tabs.read_titles()
            if tab.asks_for_login:
                cautions.append(f"HTTP 401: {self._traffic.login_advice(tab.url)}.")
            self._news.cautions = [self._vault.redact(caution) for caution in cautions]
            return self._observation(tab, snapshot)

    async def _as_last_seen(self) -> Observation:
        await self._connection.send("Browser.getVersion")  # raises if the browser is gone
        tab = next(tab for tab in self._tabs.open if self._tabs.is_active(tab))
        return self._observation(tab, self._camera.last or Snapshot(self._vault.redact(tab.url)))

    def _observation(self, tab: Tab, snapshot: Snapshot) -> Observation:
        return observation_of(
            snapshot, tab, self._tabs, self._news, self._downloads.finished, self._downloads_before, self._options
        )

    async def _perform(self, command: Command) -> ActionResult:
        async with self._turn:
            self._news.wrote = False
            assessed, self._assessed = self._assessed, None
            try:
                arguments = checked_arguments(command.name, command.args)
                if command.name != "read":
                    self._downloads_before = len(self._downloads.finished)
                if self.writes.is_driven and assessed and (facts := assessed[1].facts) and facts.submits:
                    await self._storage.note(assessed[1].tab)  # the page will answer nothing while its form is held
                return await self._actor.act(command.name, arguments)
            except (Refusal, ProtocolError, DialogOpen, SessionLost, PermissionError) as error:
                failure = ActionResult.failure(clip(self._vault.redact(str(error)), 600))
                return failure.model_copy(update={"wrote": self._news.wrote})
            finally:
                self._pending.end()

    async def _assess(self, command: Command) -> Cause:
        """The guard has just asked about the command that is carried out, so that is kept."""
        if self._assessed and self._assessed[0].name == command.name and self._assessed[0].args == command.args:
            return self._assessed[1]
        async with self._turn:
            tab, snapshot = await self._look()
            cause = Cause(command.name, command.args, tab, tab.documents, tab.url, snapshot)
            assessor = Assessor(tab, snapshot, self._vault)
            try:
                arguments = checked_arguments(command.name, command.args)
                if tab.dialog and command.name == "dialog":
                    answer = arguments.get("text")
                    cause.risk = dialog_risk(tab.dialog, arguments["accept"], answer, self._last_press, self._vault)
                else:
                    cause.risk, cause.facts = await assessor.risk(command.name, arguments), assessor.facts
            except (Refusal, DialogOpen):
                cause.risk = Risk(url=snapshot.url)  # the action would fail too
            except ProtocolError:
                cause.risk = Risk(reason="its target could not be examined", url=snapshot.url)
            if command.name in _MAY_RAISE_A_DIALOG:
                self._last_press = cause.risk
            self._assessed = command, cause
            return cause

    async def _assess_afresh(self, command: Command) -> Cause:
        self._assessed = None
        return await self._assess(command)

    async def _read_login(self) -> Login:
        async with self._turn:
            tab = await self._tabs.current()
            self._note_address(tab, {}, "")
            return await self._storage.read(tab)

    async def _current(self) -> Tab:
        if self._settler.has_moved_on(await self._tabs.current()):
            await self._settler.settle()
        return await self._tabs.current()

    async def _look(self) -> tuple[Tab, Snapshot]:
        for _ in range(3):
            try:
                tab = await self._current()
                if tab.gone:
                    await self._connection.send("Browser.getVersion")  # or is the whole browser gone?
                return tab, await self._camera.view(tab, only_tab=len(self._tabs.open) == 1)
            except (Refusal, DialogOpen):
                continue  # the tab closed, crashed or opened a dialog just then
            except ProtocolError as error:
                raise SessionLost(f"The page cannot be read: {self._vault.redact(str(error))[:200]}") from None
        raise SessionLost("The page cannot be read.")

    def _note_address(self, tab: Tab, params: Message, _: str) -> None:
        is_loaded = tab.method == "GET" and not tab.main.failed and self._options.allowlist.allows(tab.url)
        is_settled = not self._news.standstill.is_on  # a page may show the next address before its write has left
        if (
            is_loaded
            and is_settled
            and self._tabs.is_active(tab)
            and tab.url != "about:blank"
            and not url_reason(tab.url)
        ):
            self._safe_url = tab.url

    async def _open(self) -> None:
        try:
            await self._gate.start()
            await self._downloads.start()
            await self._tabs.start()
            if self._options.storage_state:
                login = await asyncio.to_thread(read_login, self._options.storage_state)
                await self._storage.write(await self._tabs.current(), login, self._options.start_url or "")
        except (ProtocolError, Refusal, DialogOpen, SessionLost) as error:
            raise SetupError(f"The browser cannot be set up: {error}") from None
        if opened_for_the_agent.get():
            await self.writes.hold(harmless=(), strictly=False)
            self.writes.holder.start_url = self._options.start_url
        if self._options.start_url:
            result = await self.act("navigate", url=self._options.start_url)
            tab = await self._tabs.current()
            # An error page from the server is still a page: it may be a login wall.
            if not result.ok and (tab.main.failed or tab.url == "about:blank"):
                raise SetupError(f"Cannot open the start URL: {result.error}.")
            if tab.asks_for_login:
                logging.getLogger("sira").warning("%s.", result.error)

    async def _close(self) -> None:
        with suppress(SessionLost):
            await self.spares.close()
            await self.writes.close()
        await self._downloads.finish_moving()
        if self._previewer:
            await self._previewer.aclose()
        if self._har and self._options.har_path:
            await self._har.write(self._options.har_path)
