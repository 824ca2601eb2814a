"""HTTP requests as parcels: each is paused in the browser, and its answer is looked at on the way back."""

import asyncio
import base64
import json
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

from ...secrets import origin_of
from ..errors import ProtocolError
from ..tabs.connection import Connection, Message
from ..tabs.tracker import Tabs
from ..traffic.fresh import IdleConnections
from .outgoing import Answer, Outgoing, Parcel

_LONGEST_ANSWER = 300_000
_BODY_SECONDS = 2.0
_NOT_REPEATED = ("set-cookie", "content-encoding", "content-length", "transfer-encoding")
_ANNOUNCED_SECONDS = 0.5


class PausedRequest:
    def __init__(
        self, connection: Connection, idle: IdleConnections, session: str, params: Message, outgoing: Outgoing
    ) -> None:
        self._connection, self._idle, self._session = connection, idle, session
        self.id, self.network_id, self.outgoing = params["requestId"], params.get("networkId"), outgoing
        self.is_sent = False
        self.answered: asyncio.Future[Answer | None] = asyncio.get_running_loop().create_future()

    async def send(self) -> bool:
        await self._idle.close()
        self.is_sent = True
        return await self._command("continueRequest", interceptResponse=True)

    async def answer(self) -> Answer | None:
        return await asyncio.shield(self.answered)

    async def drop(self) -> None:
        self.settle(None)
        await self._command("failRequest", errorReason="Aborted")  # any other failure would show an error page

    async def pretend(self, answer: Answer) -> None:
        self.settle(None)
        await self._command(
            "fulfillRequest",
            responseCode=answer.status or 200,
            responseHeaders=[{"name": name, "value": value} for name, value in answer.headers],
            body=base64.b64encode((answer.text or "").encode()).decode(),
        )

    def settle(self, answer: Answer | None) -> None:
        if not self.answered.done():
            self.answered.set_result(answer)

    async def hear(self, params: Message) -> None:
        """The answer has come, and waits for us in its turn."""
        status = params.get("responseStatusCode")
        if status in (307, 308):  # the same request is made again, elsewhere
            await self._command("continueRequest")
            return
        headers = {each["name"].lower(): each["value"] for each in params.get("responseHeaders", [])}
        text = await self._text(headers) if status and status < 300 and self.outgoing.resource != "Document" else None
        kept = tuple((name, value) for name, value in headers.items() if name not in _NOT_REPEATED)
        self.settle(status and Answer(status, 400 <= status < 500 or says_no(text), kept, text))
        await self._command("continueRequest")

    async def _text(self, headers: dict[str, str]) -> str | None:
        length = headers.get("content-length", "")
        is_stream = "stream" in headers.get("content-type", "") or "ndjson" in headers.get("content-type", "")
        if is_stream or (length.isdigit() and int(length) > _LONGEST_ANSWER):
            return None
        with suppress(ProtocolError, TimeoutError, ValueError):
            async with asyncio.timeout(_BODY_SECONDS):
                body = await self._connection.send("Fetch.getResponseBody", self._session, requestId=self.id)
            text = base64.b64decode(body["body"]).decode() if body["base64Encoded"] else body["body"]
            return text if len(text) <= _LONGEST_ANSWER else None
        return None

    async def _command(self, name: str, **params: Any) -> bool:
        with suppress(ProtocolError):
            await self._connection.send(f"Fetch.{name}", self._session, requestId=self.id, **params)
            return True
        self.settle(None)
        return False


class Interceptor:
    """Offers each paused request to `take`, and lets those go that it does not take."""

    def __init__(self, connection: Connection, tabs: Tabs, take: Callable[[Parcel], bool]) -> None:
        self._connection, self._tabs, self._take = connection, tabs, take
        self._idle = IdleConnections(connection)
        self._taken: dict[str, PausedRequest] = {}
        self._announced: set[str] = set()  # beacons that the page has made and the browser has not paused yet
        self._paused_beacons = deque[str](maxlen=100)  # the two events come in either order
        tabs.on("Network.requestWillBeSent", lambda _, params, __: self._announce(params))
        tabs.on("Network.loadingFailed", lambda _, params, __: self._failed(params))

    def paused(self, params: Message, session: str) -> bool:
        """Whether the request is seen to here."""
        if "responseStatusCode" in params or "responseErrorReason" in params:
            if request := self._taken.get(params["requestId"]):
                self._connection.start(request.hear(params))
            return request is not None
        if params["resourceType"] == "Ping":
            self._paused_beacons.append(params.get("networkId", ""))
        self._announced.discard(params.get("networkId", ""))
        outgoing = outgoing_of(params, self._tabs)
        if earlier := self._taken.get(params.get("redirectedRequestId", "")):
            if not earlier.answered.done() and origin_of(outgoing.url) == origin_of(earlier.outgoing.url):
                earlier.id = params["requestId"]
                self._taken[earlier.id] = earlier
                self._connection.start(earlier.send())
                return True
            earlier.settle(Answer(307))
            if outgoing.method == "GET":  # where the site leads after a write
                return False
        request = PausedRequest(self._connection, self._idle, session, params, outgoing)
        if is_taken := self._take(request):
            self._taken[request.id] = request
            self._idle.prepare()
        return is_taken

    async def catch_up(self) -> None:
        """Nothing waits for a beacon, so its action might end before it is paused."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_ANNOUNCED_SECONDS):
                while self._announced:
                    await asyncio.sleep(0.002)
        self._announced.clear()

    def _announce(self, params: Message) -> None:
        is_beacon = params.get("type") == "Ping" and params["request"]["url"].startswith("http")
        if is_beacon and params["requestId"] not in self._paused_beacons:
            self._announced.add(params["requestId"])

    def _failed(self, params: Message) -> None:
        self._announced.discard(params["requestId"])
        for request in self._taken.values():
            if request.network_id == params["requestId"] and request.is_sent:
                request.settle(None)


def outgoing_of(params: Message, tabs: Tabs) -> Outgoing:
    request, frame = params["request"], params.get("frameId", "")
    return Outgoing(
        method=request["method"],
        url=request["url"],
        resource=params["resourceType"],
        headers={name.lower(): value for name, value in request["headers"].items()},
        body=b"".join(base64.b64decode(part.get("bytes", "")) for part in request.get("postDataEntries", [])),
        tab=next((tab for tab in tabs.open if frame in tab.frames), None),
        frame=frame,
        is_redirected="redirectedRequestId" in params,
    )


def says_no(text: str | None) -> bool:
    """GraphQL, JSON-RPC and many others refuse with HTTP 200."""
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(text or ""), dict):
            reply = cast(dict[str, Any], parsed)
            data = reply.get("data")
            has_result = any(cast(dict[str, Any], data).values()) if isinstance(data, dict) else bool(data)
            has_failed = bool(reply.get("errors") or reply.get("error")) and not has_result
            return has_failed or reply.get("ok") is False or reply.get("success") is False
    return False
