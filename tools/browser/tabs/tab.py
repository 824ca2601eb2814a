"""One tab: its frames, and calls into them that neither a dialog, a silent server nor a busy script can hang."""

import asyncio
import json
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from ..errors import DialogOpen, ProtocolError, Refusal
from .connection import Connection, Message
from .news import News

PAGE_SCRIPTS = Path(__file__).parent.with_name("page")
_CALL = "(name, args) => window.__sira?.call(name, args)"
_WHOLE_PAGE_CALLS = ("snapshot", "textBoxes")
_BUSY_SECONDS = 10.0  # of processor time
_STALL_SECONDS = 60.0


@cache
def page_script() -> str:
    """The scripts share one scope. Those in folders use each other only inside functions, so their order is free."""
    first = [PAGE_SCRIPTS / f"{name}.js" for name in ("watch", "dom", "settle", "storage")]
    files = [*first, *sorted(PAGE_SCRIPTS.glob("*/*.js")), PAGE_SCRIPTS / "api.js"]
    code = "\n".join(file.read_text(encoding="utf-8") for file in files)
    return f'(() => {{ "use strict"; if (window.__sira) return; {{\n{code}\n}} }})()'


@dataclass
class Frame:
    id: str
    parent: str | None = None
    session: str = ""  # a frame in another process has its own
    context: str | None = None  # of the document's scripts
    context_number: int = 0
    origin: str = ""
    url: str = "about:blank"
    failed: bool = False  # it shows the browser's own error page
    marked_in: str | None = None  # the parent's context that knows which element holds this frame


@dataclass(frozen=True)
class Dialog:
    kind: str
    message: str
    default: str
    url: str
    session: str


@dataclass
class Navigation:
    """A document that has been requested but has not arrived."""

    request: str
    url: str
    method: str
    began: float = field(default_factory=time.monotonic)
    status: int | None = None
    asks_for_login: bool = False


@dataclass(frozen=True)
class _Stall:
    began: float
    used: dict[int, float]  # processor seconds of each page process by then


class Tab:
    def __init__(self, connection: Connection, news: News, target: str, session: str, timeout: float) -> None:
        self.connection, self.id, self.session = connection, target, session
        self.main = Frame(target, session=session)
        self.frames = {target: self.main}
        self.opener: Tab | None = None
        self.title = ""
        self.documents = 0
        self.status: int | None = None
        self.method = "GET"  # by which the document came
        self.load_error: str | None = None
        self.asks_for_login = False  # by HTTP's own authentication
        self.navigation: Navigation | None = None
        self.timed_out_in: int | None = None  # the document whose form got no answer
        self.expected_until = 0.0  # the page has asked for a navigation or a window that has not begun yet
        self.expected_url = ""
        self.dialog: Dialog | None = None
        self.gone: str | None = None  # why it can no longer be used
        self.ready: asyncio.Task[Any] | None = None
        self.file_chooser: tuple[str, int] | None = None  # session and node
        self.dragged: Message | None = None
        self._news, self._timeout = news, timeout
        self._hung = (-1, 0.0)  # in which document a script was last stopped, and when
        self._alarm: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    @property
    def url(self) -> str:
        return self.main.url

    def interrupt(self) -> None:
        """Wakes whatever waits on the page, to look at `dialog` and `gone`."""
        alarm, self._alarm = self._alarm, asyncio.get_running_loop().create_future()
        alarm.set_result(None)

    def live_frames(self) -> list[Frame]:
        return [frame for frame in self.frames.values() if frame.context]

    async def send(self, method: str, frame: Frame | None = None, /, **params: Any) -> Message:
        self._check()
        session = (frame or self.main).session
        return await self.result_of(self.connection.post(method, session, **params), session)

    async def send_all(self, method: str, messages: list[Message]) -> None:
        """In order, but without a round trip for each."""
        self._check()
        for reply in [self.connection.post(method, self.session, **message) for message in messages]:
            await self.result_of(reply, self.session)

    async def call(self, name: str, *args: Any, frame: Frame | None = None) -> Any:
        """Runs a function that a page script offers."""
        frame = frame or self.main
        arguments: list[Message] = [{"value": name}, {"value": args}]
        raw = await self.run(_CALL, arguments, frame, patient=name in _WHOLE_PAGE_CALLS)
        if "value" not in raw:  # a document that was open before we attached, or that forbids scripts
            await self.run(f"() => {page_script()}", [], frame)
            raw = await self.run(_CALL, arguments, frame, patient=name in _WHOLE_PAGE_CALLS)
        reply = json.loads(raw.get("value", '{"refusal": "the page cannot be read"}'))
        if "refusal" in reply:
            raise Refusal(reply["refusal"])
        return reply["value"]

    async def run(self, function: str, arguments: list[Message], frame: Frame, *, patient: bool = False) -> Message:
        """The protocol's remote object for what the function returns."""
        if frame.context is None:
            await self.send("Runtime.evaluate", frame, expression="0")  # waits for the document that is on its way
        if frame.context is None:
            raise ProtocolError("the page is being replaced")
        self._check()
        turn = self.connection.post("Runtime.evaluate", frame.session, expression="0") if patient else None
        reply = self.connection.post(
            "Runtime.callFunctionOn",
            frame.session,
            functionDeclaration=function,
            arguments=arguments,
            uniqueContextId=frame.context,
            awaitPromise=True,
            objectGroup="sira",
        )
        if turn:  # once this is answered, the script that runs is ours
            await self.result_of(turn, frame.session)
        return checked(await self.result_of(reply, frame.session, patient=patient))

    async def result_of(self, reply: "asyncio.Future[Message]", session: str, *, patient: bool = False) -> Message:
        """`patient` is for our own script, which may be slow on a huge page but does end."""
        stall: _Stall | None = None
        while not reply.done():
            self._check()
            await asyncio.wait([reply, self._alarm], timeout=0.25, return_when=asyncio.FIRST_COMPLETED)
            if self.navigation or self._news.standstill.is_on:
                stall = None
                await self.stop_if_overdue()
            elif not (reply.done() or self.dialog or self.gone or patient):
                stall = stall or _Stall(time.monotonic(), await self._processor_time())
                if await self._is_hung(stall):
                    await self._stop_busy_script(session)
                    stall = None
        return reply.result()

    async def _is_hung(self, stall: _Stall) -> bool:
        """By the processor time that it has used, so that a busy machine does not count against a page."""
        waited = time.monotonic() - stall.began
        limit = _BUSY_SECONDS / 8 if self._has_just_hung() else _BUSY_SECONDS
        if waited < limit:
            return False
        if waited > _STALL_SECONDS + self._timeout:
            return True
        used = await self._processor_time()
        return not used or any(now - stall.used.get(key, now) > limit for key, now in used.items())

    async def _processor_time(self) -> dict[int, float]:
        with suppress(ProtocolError):
            processes = (await self.connection.send("SystemInfo.getProcessInfo"))["processInfo"]
            return {process["id"]: process["cpuTime"] for process in processes if process["type"] == "renderer"}
        return {}

    async def stop_if_overdue(self) -> None:
        """While a document is awaited the browser holds back every command for the page."""
        navigation = self.navigation
        if not navigation or self._news.standstill.is_on or time.monotonic() - navigation.began < self._timeout:
            return
        self.navigation = None
        self.timed_out_in = None if navigation.method == "GET" else self.documents
        doubt = "" if navigation.method == "GET" else "; the server may still have acted on the request"
        self._news.fail(f"{navigation.url} did not answer within {self._timeout:g} s (the page timeout){doubt}")
        with suppress(ProtocolError):
            await self.connection.send("Page.stopLoading", self.session)

    def _has_just_hung(self) -> bool:
        return self._hung[0] == self.documents and time.monotonic() - self._hung[1] < _BUSY_SECONDS

    async def _stop_busy_script(self, session: str) -> None:
        alive = self.connection.post("Runtime.evaluate", session, expression="0")
        if (await asyncio.wait([alive], timeout=0.5))[0] or self.dialog or self.navigation or self.gone:
            return
        if not self._has_just_hung():
            # Only a running script can be stopped. A long layout leaves this unanswered until it ends.
            answers = [self.connection.post("Runtime.terminateExecution", session), self._alarm]
            if (await asyncio.wait(answers, timeout=_STALL_SECONDS, return_when=asyncio.FIRST_COMPLETED))[0]:
                self._hung = (self.documents, time.monotonic())
                self._news.fail(f"a script kept the page busy for over {_BUSY_SECONDS:g} s and was stopped")
                return
        self.gone = "the page keeps hanging and was shut down: navigate to load a page again"
        self.connection.post("Page.crash", session)

    def _check(self) -> None:
        if self.gone:
            raise Refusal(self.gone)
        if self.dialog:
            raise DialogOpen(f"a {self.dialog.kind} dialog is open: answer it with dialog(accept) first")


def checked(reply: Message) -> Message:
    if details := reply.get("exceptionDetails"):
        raise ProtocolError(details.get("exception", {}).get("description") or details["text"])
    return reply["result"]
