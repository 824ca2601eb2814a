"""A spare tab: a session of its own in the run's browser, from which nothing but reads can leave."""

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError

from ....state import ActionResult, Command, Observation, Risk
from ...environment import Abstention
from ..acting.actor import Actor
from ..acting.catalogue import checked_arguments
from ..errors import DialogOpen, ProtocolError, Refusal
from ..options import Options
from ..risk.assessor import Assessor
from ..seeing.camera import Camera
from ..seeing.observation import observation_of
from ..seeing.screenshots import screenshot
from ..seeing.snapshot import Snapshot
from ..tabs.connection import Connection, Message
from ..tabs.news import News
from ..tabs.tab import PAGE_SCRIPTS, Tab
from ..tabs.tracker import Tabs
from ..traffic.downloads import Downloads
from ..traffic.pending import Pending
from ..traffic.requests import Traffic
from ..traffic.settle import Settler
from ..writes.outgoing import Cause, Outgoing, Parcel
from ..writes.requests import outgoing_of
from ..writes.sockets import Sockets
from .limits import StrictJudge, objection
from .login import SharedLogin

_BINDING = "__siraSpare"
_CLOSING_SECONDS = 10


@cache
def spare_script() -> str:
    return (PAGE_SCRIPTS / "spare.js").read_text(encoding="utf-8")


class _Told(BaseModel):
    objection: str = ""
    area: Literal["local", "session"] = "local"
    name: str = ""
    value: str = ""


class Spare:
    """Each trial gets a new tab. What listens to the browser is made once, and serves one trial after another."""

    def __init__(
        self, connection: Connection, options: Options, real: Tabs, login: SharedLogin, may_load: Callable[[], bool]
    ) -> None:
        self._connection, self._options, self._login, self._may_load = connection, options, login, may_load
        self._news, pending = News(), Pending(options.timeout)
        self.tabs = tabs = real.spare(self._news)
        downloads = Downloads(connection, tabs, options, self._news, None)
        Traffic(tabs, pending, downloads, self._news, options)
        self._settler = Settler(tabs, pending, downloads, self._news, options.timeout)
        self._camera, self._judge = Camera(options.vault), StrictJudge(connection, tabs, options.vault)
        self._actor = Actor(options, tabs, self._settler, self._camera, downloads, self._news)
        Sockets(connection, tabs, self._take_message).start()
        tabs.for_each_session(self._isolate)
        tabs.on("Runtime.bindingCalled", self._told)
        connection.on("Browser.downloadWillBegin", self._downloading)
        self.page_loads = 0
        self.hosts: set[str] = set()
        self._refusal: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self._handovers: list[asyncio.Task[None]] = []
        self._picture: Path | None = None
        self._is_over = True

    @property
    def refusal(self) -> "asyncio.Future[str]":
        """Why this trial tells nothing, as soon as that is known."""
        return self._refusal

    async def begin(self) -> None:
        self._refusal = asyncio.get_running_loop().create_future()
        self._judge = StrictJudge(self._connection, self.tabs, self._options.vault)
        tab = await self.tabs.current()
        self._is_over, self._picture = False, None
        self._isolate(tab.session)

    async def end(self) -> None:
        """From here on nothing leaves, so the real tab may go on."""
        self._is_over, (handovers, self._handovers) = True, (self._handovers, [])
        await asyncio.gather(*handovers, return_exceptions=True)

    async def close(self) -> None:
        with suppress(ProtocolError, Refusal, DialogOpen, TimeoutError, OSError):
            async with asyncio.timeout(_CLOSING_SECONDS):
                if self._picture and self.tabs.open:
                    picture = await screenshot(await self.tabs.current(), self._options.vault, refs=False, small=True)
                    await asyncio.to_thread(self._picture.write_bytes, picture)
        await asyncio.gather(*map(self.tabs.close, list(self.tabs.open)), return_exceptions=True)

    def photograph(self, path: Path) -> None:
        self._picture = path

    async def open(self, url: str, referrer: str = "") -> ActionResult:
        tab = await self.tabs.current()
        cause = Cause("navigate", {"url": url}, tab, tab.documents, tab.url, None)
        return await self._perform(cause, {"url": url, "referrer": referrer})

    async def observe(self) -> Observation:
        tab, snapshot = await self._look()
        self._news.cautions = [self._options.vault.redact(each) for each in await self._settler.cautions(tab)]
        return observation_of(snapshot, tab, self.tabs, self._news, [], 0, self._options)

    async def risk(self, command: Command) -> Risk:
        return (await self._assess(command)).risk

    async def act(self, name: str, /, **args: Any) -> ActionResult:
        cause = await self._assess(Command(name=name, args=args))
        if reason := await objection(cause):
            raise Abstention(reason)
        return await self._perform(cause, checked_arguments(name, args))

    def take_request(self, params: Message, session: str) -> None:
        outgoing, request = outgoing_of(params, self.tabs), params["requestId"]
        if self._lets_go(outgoing):
            self._connection.post("Fetch.continueRequest", session, requestId=request)
        else:
            self._connection.post("Fetch.failRequest", session, requestId=request, errorReason="Aborted")

    async def _perform(self, cause: Cause, arguments: dict[str, Any]) -> ActionResult:
        self._judge.began(cause)
        try:
            result = await self._actor.act(cause.name, arguments)
        finally:
            cause.ended = time.monotonic()
        tab = await self.tabs.current()
        if tab.dialog or tab.file_chooser or tab.gone or (tab.load_error and not tab.status):
            raise Abstention("it asks for something, or its page did not come")
        return result

    async def _assess(self, command: Command) -> Cause:
        tab, snapshot = await self._look()
        assessor = Assessor(tab, snapshot, self._options.vault)
        risk = await assessor.risk(command.name, checked_arguments(command.name, command.args))
        return Cause(command.name, command.args, tab, tab.documents, tab.url, snapshot, assessor.facts, risk)

    async def _look(self) -> tuple[Tab, Snapshot]:
        if self._settler.has_moved_on(await self.tabs.current()):
            await self._settler.settle()
        tab = await self.tabs.current()
        return tab, await self._camera.view(tab, only_tab=True)

    def _lets_go(self, outgoing: Outgoing) -> bool:
        if not outgoing.url.startswith(("http", "ws")):
            return outgoing.url.startswith(("data:", "blob:"))
        if self._is_over or self._refusal.done():
            return False
        is_a_page = outgoing.resource == "Document" and self.tabs.find(outgoing.frame) is not None
        if outgoing.method != "SOCKET" and (blocked := self._options.allowlist.objection(outgoing.url)):
            return self._refuse(blocked) if is_a_page else False
        try:
            fate = "abstain" if self._login.is_spent_by(outgoing) else self._judge.fate(outgoing)
        except (ValueError, RecursionError):
            fate = "abstain"
        if fate == "abstain":
            return self._refuse(f"its {outgoing.method} of {urlsplit(outgoing.url).path} may change something")
        if is_a_page and not outgoing.is_redirected:
            if not self._may_load():
                return self._refuse("no page load is left")
            self.page_loads += 1
        self.hosts.add(urlsplit(outgoing.url).hostname or "")
        self._login.note_headers(dict(outgoing.headers))
        return fate == "send"

    def _take_message(self, message: Parcel) -> bool:
        if not (may_go := self._lets_go(message.outgoing)):
            self._connection.start(message.drop())
        return not may_go

    def _refuse(self, reason: str) -> Literal[False]:
        if not self._refusal.done():
            self._refusal.set_result(self._options.vault.redact(reason))
        return False

    def _isolate(self, session: str) -> None:
        if self._is_over:  # a tab that waits for its trial gets the storage of then
            return
        post, source = self._connection.post, f"({spare_script()})({json.dumps(self._login.session_storage)})"
        post("Runtime.addBinding", session, name=_BINDING)
        post("Page.addScriptToEvaluateOnNewDocument", session, source=source)
        post("Network.enable", session)
        post("Network.setBypassServiceWorker", session, bypass=True)
        post("Page.setInterceptFileChooserDialog", session, enabled=True)

    def _told(self, tab: Tab, params: Message, session: str) -> None:
        if params["name"] != _BINDING:
            return
        with suppress(ValidationError):  # a page can call the binding too, so it is not asked for its origin
            told, place = _Told.model_validate_json(params["payload"]), (session, params["executionContextId"])
            if told.objection:
                self._refuse(told.objection[:100])
            for frame in tab.live_frames():
                if told.name and (frame.session, frame.context_number) == place:
                    handover = self._login.stored_by_a_spare((frame.origin, told.area, told.name), told.value)
                    self._handovers.append(self._connection.start(handover))

    def _downloading(self, params: Message, _: str) -> None:
        if self.tabs.has_had(params["frameId"]):
            self._connection.post("Browser.cancelDownload", guid=params["guid"])
            self._refuse("it downloads a file")
