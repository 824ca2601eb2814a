"""The session's tabs and their frames, kept true by the browser's events."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from ....errors import SessionLost
from ..errors import DialogOpen, ProtocolError, Refusal
from ..options import Options
from ..traffic.gate import BLANK_PATH
from . import frames
from .connection import Connection, Message
from .news import News
from .tab import Dialog, Frame, Tab, page_script
from .workers import Workers

_ATTACH = {"autoAttach": True, "waitForDebuggerOnStart": True, "flatten": True}
_OF_THE_BROWSER = [{"type": "page"}, {"type": "shared_worker"}]
_EXPECTATION_SECONDS = 2.0
_ATTACH_SECONDS = 30.0
_VIEW = (1280, 800)


class Tabs:
    def __init__(
        self,
        connection: Connection,
        options: Options,
        news: News,
        guard: Callable[[str], None],
        real: "Tabs | None" = None,
    ) -> None:
        """`guard` is called with each new target's session before that target runs. Spare tabs name the `real` ones."""
        self.spares: list[Tabs] = []
        self._real = real
        self._had: set[str] = set()  # a spare's targets and frames, whose requests may outlast them
        self._opening = 0  # spare tabs that are not known by their ids yet
        self.open: list[Tab] = []
        self.loads = 0
        self.origins: dict[str, None] = {}  # visited, in order
        self.view: tuple[int, int] = options.viewport or _VIEW
        self._active: Tab | None = None
        self._connection, self._options, self._news, self._guard = connection, options, news, guard
        self.workers = Workers(self._prepare_worker)
        self.before_closing: Callable[[Tab], Awaitable[None]] | None = None
        self._hooks: list[Callable[[str], None]] = []
        self._by_session: dict[str, Tab] = {}
        self._wanted: set[str] = set()
        self._asked_for_a_tab: Tab | None = None
        if real:
            self.on("Page.frameAttached", lambda _, params, __: self._had.add(params["frameId"]))
        else:
            connection.on("Target.attachedToTarget", self._hand_out)
        connection.on("Target.detachedFromTarget", self._detached)
        for event, handler in {
            "Runtime.executionContextCreated": self._context_created,
            "Runtime.executionContextDestroyed": frames.context_destroyed,
            "Runtime.executionContextsCleared": frames.context_destroyed,
            "Page.frameAttached": frames.frame_attached,
            "Page.frameDetached": frames.frame_detached,
            "Page.frameNavigated": self._frame_navigated,
            "Page.navigatedWithinDocument": frames.address_changed,
            "Page.frameRequestedNavigation": self._expect,
            "Page.windowOpen": self._expect,
            "Page.javascriptDialogOpening": self._dialog_opened,
            "Page.javascriptDialogClosed": self._dialog_closed,
            "Page.fileChooserOpened": self._chooser_opened,
            "Input.dragIntercepted": self._drag_began,
            "Inspector.targetCrashed": self._crashed,
        }.items():
            self.on(event, handler)

    def on(self, event: str, handler: Callable[[Tab, Message, str], None]) -> None:
        """For events of our own tabs and their frames."""

        def notify(params: Message, session: str) -> None:
            if tab := self._by_session.get(session):
                handler(tab, params, session)

        self._connection.on(event, notify)

    def for_each_session(self, hook: Callable[[str], None]) -> None:
        """Of our tabs, frames and workers: those that there are, and each new one before it runs."""
        self._hooks.append(hook)
        for session in (*self._by_session, *self.workers.sessions):
            hook(session)

    def owning(self, session: str) -> Tab | None:
        return self._by_session.get(session) or self.workers.sessions.get(session)

    def spare(self, news: News) -> "Tabs":
        """Tabs that stay in the background, and are not among these."""
        self.spares.append(spare := Tabs(self._connection, self._options, news, self._guard, self))
        return spare

    def has_had(self, frame: str) -> bool:
        return frame in self._had

    async def start(self) -> None:
        targets = (await self._connection.send("Target.getTargets"))["targetInfos"]
        pages = [target for target in targets if target["type"] == "page" and not target["url"].startswith("devtools")]
        pages.sort(key=lambda page: page["targetId"] != self._options.tab)
        await self._connection.send("Target.setAutoAttach", **_ATTACH, filter=_OF_THE_BROWSER)
        # In the user's browser a start URL gets a tab of its own. Without one, the open page is the task.
        if (
            not pages
            or (self._options.cdp_url and self._options.start_url)
            or not await self.adopt(pages[0]["targetId"])
        ):
            await self.create()

    async def current(self) -> Tab:
        while True:
            tab = self._active or await self.create()
            if tab.ready and not tab.ready.done():
                with suppress(Refusal, DialogOpen):  # the caller sees these for itself
                    await tab.result_of(tab.ready, tab.session)
            if tab is self._active:
                return tab

    async def create(self) -> Tab:
        is_spare = self._real is not None
        self._opening += is_spare
        try:
            target = (await self._connection.send("Target.createTarget", url="about:blank", background=is_spare))[
                "targetId"
            ]
        finally:
            self._opening -= is_spare
        tab = await self.adopt(target)
        if tab is None:
            raise SessionLost("The browser cannot open a tab.")
        return tab

    async def adopt(self, target: str) -> Tab | None:
        """Makes an open page ours, and the active tab. None when there is no such page."""
        if not self.find(target):
            self._wanted.add(target)
            with suppress(ProtocolError):
                await self._connection.send("Target.attachToTarget", targetId=target, flatten=True)
            self._wanted.discard(target)
        if tab := self.find(target):
            self.activate(tab)
            await asyncio.wait([tab.ready] if tab.ready else [], timeout=_ATTACH_SECONDS)
        return tab

    async def read_titles(self) -> None:
        for info in (await self._connection.send("Target.getTargets"))["targetInfos"]:
            if tab := self.find(info["targetId"]):
                tab.title = info["title"]

    def find(self, target: str) -> Tab | None:
        return next((tab for tab in self.open if tab.id == target), None)

    def holding(self, frame: str) -> Tab | None:
        return next((tab for tab in self.open if frame in tab.frames), None)

    def is_active(self, tab: Tab) -> bool:
        return tab is self._active

    def activate(self, tab: Tab) -> None:
        self._active = tab
        if not self._real:
            self._connection.post("Target.activateTarget", targetId=tab.id)

    def close(self, tab: Tab) -> "asyncio.Future[Message]":
        async def close() -> Message:
            if self.before_closing:
                await self.before_closing(tab)
            return await self._connection.send("Target.closeTarget", targetId=tab.id)

        self._forget(tab)
        return asyncio.shield(self._connection.start(close()))

    def fit(self, tab: Tab) -> "asyncio.Task[Message]":
        width, height = (self._real or self).view
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        return self._connection.post("Emulation.setDeviceMetricsOverride", tab.session, **metrics)

    def _hand_out(self, params: Message, parent_session: str) -> None:
        owner = next((each for each in self.spares if each._claims(params["targetInfo"], parent_session)), self)
        owner._attached(params, parent_session)

    def _claims(self, info: Message, parent_session: str) -> bool:
        """A new tab that names no opener, while a spare one is expected, must not pass for the agent's."""
        target, opener = info["targetId"], info.get("openerId")
        if target in self._wanted or self.owning(parent_session) or self._had & {target, opener}:
            return True
        is_wanted = self._real and any(target in each._wanted for each in (self._real, *self._real.spares))
        is_expected = self._opening > 0 or self._asked_for_a_tab in self.open
        return info["type"] == "page" and is_expected and not opener and not is_wanted

    def _attached(self, params: Message, parent_session: str) -> None:
        info, session = params["targetInfo"], params["sessionId"]
        target, tab = info["targetId"], self.owning(parent_session)
        opener = self.find(info.get("openerId", "")) or self._expecting_a_tab(params)
        is_new = params["waitingForDebugger"] and not (self._options.cdp_url or self._real)
        is_ours = target in self._wanted or opener or is_new or info.get("openerId") in self._had
        if self._real and (is_ours or tab):
            self._had.add(target)
        if info["type"] == "page" and is_ours and not self.find(target):
            tab = Tab(self._connection, self._news, target, session, self._options.timeout)
            tab.opener = opener
            self.open.append(tab)
            tab.ready = self._prepare(tab, session)
            if opener:
                tab.expected_until = opener.expected_until if opener.expected_url != "about:blank" else 0
                opener.expected_until = 0
            self._active = tab
        elif tab and info["type"] == "iframe":
            tab.frames.setdefault(target, Frame(target, info.get("parentFrameId"))).session = session
            self._prepare(tab, session)
        else:
            if info["type"].endswith("worker"):
                self.workers.attached(session, params, tab, self.open)
            resumed = self._connection.post("Runtime.runIfWaitingForDebugger", session)
            if info["type"] == "page":
                resumed.add_done_callback(lambda _: self._connection.post("Target.detachFromTarget", sessionId=session))

    def _expecting_a_tab(self, params: Message) -> Tab | None:
        """A tab that the middle button or Control opens names no opener."""
        info, asker = params["targetInfo"], self._asked_for_a_tab
        if info["type"] != "page" or not params["waitingForDebugger"] or info["targetId"] in self._wanted:
            return None
        self._asked_for_a_tab = None
        return asker if asker and time.monotonic() < asker.expected_until and "openerId" not in info else None

    def _prepare_worker(self, session: str) -> None:
        for hook in (self._guard, *self._hooks):
            hook(session)
        self._connection.post("Target.setAutoAttach", session, **_ATTACH)

    def _prepare(self, tab: Tab, session: str) -> "asyncio.Task[Message]":
        self._by_session[session] = tab
        post = self._connection.post
        self._guard(session)
        post("Page.enable", session)
        tree = post("Page.getFrameTree", session)
        post("Page.addScriptToEvaluateOnNewDocument", session, source=page_script(), runImmediately=True)
        post("Runtime.enable", session)
        for hook in self._hooks:  # a binding that came earlier would miss a pop-up's first document
            hook(session)
        buffers = {} if self._options.har_path else {"maxTotalBufferSize": 0, "maxResourceBufferSize": 0}
        post("Network.enable", session, **buffers)
        post("Target.setAutoAttach", session, **_ATTACH)
        if session == tab.session:
            post("Emulation.setFocusEmulationEnabled", session, enabled=True)
            if self._options.is_unattended or self._options.viewport:
                self.fit(tab)
        if self._options.is_unattended:
            post("Page.setInterceptFileChooserDialog", session, enabled=True)
        resumed = post("Runtime.runIfWaitingForDebugger", session)

        async def finish() -> Message:
            with suppress(ProtocolError):
                frames.add_frames(tab, (await tree)["frameTree"], session)
                await resumed
            return {}

        return self._connection.start(finish())

    def _detached(self, params: Message, _: str) -> None:
        session = params["sessionId"]
        self.workers.detached(session)
        tab = self._by_session.pop(session, None)
        if tab and tab.session == session and tab in self.open:
            self._news.note("the tab closed itself")
            self._forget(tab)
        elif tab:
            frames.context_destroyed(tab, {}, session)

    def _forget(self, tab: Tab) -> None:
        if tab in self.open:
            self.open.remove(tab)
        tab.gone = "the tab was closed"
        tab.interrupt()
        if self._active is tab:
            self._active = None
            if self.open:
                self.activate(tab.opener if tab.opener and tab.opener in self.open else self.open[-1])

    def _context_created(self, tab: Tab, params: Message, session: str) -> None:
        context = params["context"]
        about = context.get("auxData", {})
        if about.get("isDefault"):
            frame = tab.frames.setdefault(about["frameId"], Frame(about["frameId"]))
            frame.session, frame.origin = session, context["origin"]
            frame.context, frame.context_number = context["uniqueId"], context["id"]
            if frame.origin.startswith("http"):
                self.origins[frame.origin] = None
                self.workers.visited(frame.origin, tab)

    def _frame_navigated(self, tab: Tab, params: Message, session: str) -> None:
        if tab not in self.open:  # its last requests are judged by the page that it showed
            return
        info = params["frame"]
        frame = tab.frames.setdefault(info["id"], Frame(info["id"], info.get("parentId"), session))
        frame.url = info.get("unreachableUrl") or info["url"] + info.get("urlFragment", "")
        frame.failed = "unreachableUrl" in info
        tab.expected_until = 0
        if frame is not tab.main:
            return
        navigation, tab.navigation = tab.navigation, None
        tab.frames = {tab.id: frame}
        tab.documents += 1
        tab.status, tab.method = (navigation.status, navigation.method) if navigation else (None, "GET")
        tab.asks_for_login = bool(navigation and navigation.asks_for_login)
        if not frame.failed:
            tab.load_error = None
        self.loads += frame.url != "about:blank" and not frame.url.endswith(BLANK_PATH)

    def _expect(self, tab: Tab, params: Message, _: str) -> None:
        if params["url"].startswith(("http", "about:blank")):
            tab.expected_url, tab.expected_until = params["url"], time.monotonic() + _EXPECTATION_SECONDS
            self._asked_for_a_tab = tab if params.get("disposition") in ("newTab", "newWindow") else None

    def _dialog_opened(self, tab: Tab, params: Message, session: str) -> None:
        if tab not in self.open:  # it is being closed
            self._connection.post("Page.handleJavaScriptDialog", session, accept=params["type"] == "beforeunload")
            return
        if (
            params["type"] == "alert" and len(self._news.alerts) < 20 and not self._options.is_manual
        ):  # nothing to decide
            self._news.alerts.append(params["message"])
            self._connection.post("Page.handleJavaScriptDialog", session, accept=True)
            return
        message = params["message"] or ("Leave this page and lose changes?" if params["type"] == "beforeunload" else "")
        tab.dialog = Dialog(params["type"], message, params.get("defaultPrompt", ""), params["url"], session)
        tab.interrupt()

    def _dialog_closed(self, tab: Tab, params: Message, _: str) -> None:
        tab.dialog, tab.expected_until = None, 0

    def _chooser_opened(self, tab: Tab, params: Message, session: str) -> None:
        tab.file_chooser = (session, params.get("backendNodeId", 0))

    def _drag_began(self, tab: Tab, params: Message, _: str) -> None:
        tab.dragged = params["data"]

    def _crashed(self, tab: Tab, params: Message, session: str) -> None:
        frames.context_destroyed(tab, {}, session)
        if session == tab.session:
            tab.gone = tab.gone or "the page crashed: navigate to load a page again"
            tab.interrupt()
