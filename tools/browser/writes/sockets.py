"""WebSocket messages as parcels. No request filter sees them, so each waits in its page or worker."""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from pydantic import Base64Bytes, BaseModel, ValidationError

from ....errors import SessionLost
from ..errors import ProtocolError
from ..tabs.connection import Connection, Message
from ..tabs.tab import PAGE_SCRIPTS
from ..tabs.tracker import Tabs
from .outgoing import Answer, Outgoing, Parcel
from .requests import says_no

_BINDING = "__siraMessage"
_CALL = "(name, args) => globalThis.__sira?.call(name, args)"
_STOP = "globalThis.__sira?.call('stopHoldingMessages', [])"
_ANSWER_SECONDS = 5.0  # a page that is leaving, or shows a dialog, takes no commands


@cache
def worker_script() -> str:
    code = (PAGE_SCRIPTS / "waiting" / "messages.js").read_text(encoding="utf-8")
    call = "async (name, args) => JSON.stringify({ value: await offered[name](...args) })"
    return f"if (!globalThis.__sira) {{ const offered = ({code})(); globalThis.__sira = {{ call: {call} }}; }}"


class _Report(BaseModel):
    id: str
    url: str
    is_routine: bool
    text: str = ""
    binary: Base64Bytes | None = None


class WaitingMessage:
    def __init__(self, connection: Connection, session: str, context: int, key: str, outgoing: Outgoing) -> None:
        self._connection, self._session, self._context, self._key = connection, session, context, key
        self.outgoing = outgoing
        self._answer: asyncio.Task[Message] | None = None

    def let_go(self) -> None:
        self._post("decideMessage", True, False)

    async def send(self) -> bool:
        if self.outgoing.tab and self.outgoing.tab.navigation:
            return False
        decided, self._answer = self._post("decideMessage", True, True), self._post("answerToMessage")
        await asyncio.wait([decided], timeout=_ANSWER_SECONDS)
        return not decided.done() or bool(await _value(decided))  # it will leave when the page is free

    async def answer(self) -> Answer | None:
        reply = await _value(self._answer) if self._answer else None
        return Answer(is_refusal=says_no(reply)) if isinstance(reply, str) else None

    async def drop(self) -> None:
        self._post("decideMessage", False, False)

    async def pretend(self, answer: Answer) -> None:
        """An old reply would carry an old message's number."""
        await self.drop()

    def _post(self, name: str, *args: object) -> "asyncio.Task[Message]":
        return self._connection.post(
            "Runtime.callFunctionOn",
            self._session,
            functionDeclaration=_CALL,
            arguments=[{"value": name}, {"value": [self._key, *args]}],
            executionContextId=self._context,
            awaitPromise=True,
        )


class Sockets:
    """Offers each message to `take`, and lets those go that it does not take."""

    def __init__(self, connection: Connection, tabs: Tabs, take: Callable[[Parcel], bool]) -> None:
        self._connection, self._tabs, self._take = connection, tabs, take
        connection.on("Runtime.bindingCalled", self._reported)

    def start(self) -> None:
        self._tabs.for_each_session(self._hold_in)

    async def stop(self) -> None:
        """For pages that outlive us. What still waits is dropped."""
        post = self._connection.post
        stops = [post("Runtime.evaluate", session, expression=_STOP) for session in self._tabs.workers.sessions]
        stops += [
            post("Runtime.evaluate", frame.session, expression=_STOP, uniqueContextId=frame.context)
            for tab in self._tabs.open
            if not tab.dialog
            for frame in tab.live_frames()
        ]
        if stops:
            await asyncio.wait(stops, timeout=_ANSWER_SECONDS)

    def _hold_in(self, session: str) -> None:
        self._connection.post("Runtime.addBinding", session, name=_BINDING)
        if session in self._tabs.workers.sessions:
            self._connection.post("Runtime.evaluate", session, expression=worker_script())

    def _reported(self, params: Message, session: str) -> None:
        if params["name"] != _BINDING or not self._tabs.owning(session):
            return
        try:
            report = _Report.model_validate_json(params["payload"])
        except ValidationError:  # a page can call the binding too
            return
        tab, context = self._tabs.owning(session), params["executionContextId"]
        frames = tab.live_frames() if tab else []
        outgoing = Outgoing(
            method="SOCKET",
            url=report.url,
            resource="Socket",
            headers={"content-type": "text/plain" if report.binary is None else "application/octet-stream"},
            body=report.binary or report.text.encode(),
            tab=tab,
            frame=next((each.id for each in frames if (each.session, each.context_number) == (session, context)), ""),
            is_routine=report.is_routine,
        )
        message = WaitingMessage(self._connection, session, context, report.id, outgoing)
        if not self._take(message):
            message.let_go()


async def _value(call: "asyncio.Task[Message]") -> Any:
    with suppress(ProtocolError, SessionLost):  # its page is gone
        return json.loads((await asyncio.shield(call))["result"].get("value", "{}")).get("value")
    return None
