"""Fetches a PDF in a background tab, so with the run's login, and takes the answer before the tab can show it."""

import asyncio
import base64
import time
from contextlib import suppress
from email.message import Message as Headers
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from ....documents.content import MAX_BYTES, is_pdf
from ..errors import ProtocolError, Refusal
from ..options import Options
from ..tabs.connection import Connection, Message
from ..tabs.news import News
from ..tabs.tab import Tab
from ..tabs.tracker import Tabs
from ..writes.judge import Judge
from ..writes.outgoing import Outgoing
from .gate import Gate
from .requests import explained

_CHUNK = 1_000_000
_LONGEST_SECONDS = 120
_ASKS_FOR_LOGIN = (401, 407)
TOO_LARGE = f"it is too large: the limit is {MAX_BYTES:,} bytes"
NO_PDF = "it is no PDF: it may be a page, a login, or a file that a click downloads"


class Fetched(NamedTuple):
    name: str
    content: bytes


class Fetcher:
    def __init__(self, connection: Connection, options: Options, gate: Gate, tabs: Tabs) -> None:
        self.loads = 0
        self._connection, self._options, self._real = connection, options, tabs
        self._tabs: Tabs | None = None
        self._paused: asyncio.Queue[tuple[Message, str] | str] = asyncio.Queue()  # or why no more will come
        gate.diverters.append(self._divert)

    async def fetch(self, url: str, source: Tab) -> Fetched:
        """Raises Refusal. Each address on the way passes the allow-list and the judge of writes."""
        self._check(url, source, is_redirected=False)
        self._tabs = tabs = self._tabs or self._real.spare(News())
        tab, self._paused = await tabs.create(), asyncio.Queue()
        paused = self._paused

        async def navigate() -> None:
            referrer = {"referrer": source.url} if source.url.startswith("http") else {}
            try:
                reply = await self._connection.send("Page.navigate", tab.session, url=url, **referrer)
                paused.put_nowait(explained(reply.get("errorText", "no answer came").removeprefix("net::")))
            except ProtocolError as error:
                paused.put_nowait(str(error))

        try:
            self.loads += 1
            await self._connection.send("Network.setBypassServiceWorker", tab.session, bypass=True)
            self._connection.start(navigate())
            return await self._follow(source)
        except TimeoutError:
            raise Refusal("it did not arrive in time") from None
        finally:
            with suppress(ProtocolError):
                await tabs.close(tab)

    def _divert(self, params: Message, session: str) -> bool:
        if is_ours := bool(self._tabs and self._tabs.has_had(params.get("frameId", ""))):
            self._paused.put_nowait((params, session))
        return is_ours

    def _check(self, url: str, source: Tab, *, is_redirected: bool) -> None:
        if objection := self._options.allowlist.objection(url):
            raise Refusal(f"blocked: {objection}")
        request = Outgoing("GET", url, "Document", tab=source, frame=source.id, is_redirected=is_redirected)
        verdict = Judge(self._connection, self._real, self._options.vault).verdict(request)
        if verdict.kind != "harmless":
            raise Refusal(f"{'it leads to a link that' if is_redirected else 'it'} is not fetched, as {verdict.reason}")

    async def _follow(self, source: Tab) -> Fetched:
        is_redirected = False
        while True:
            event = await asyncio.wait_for(self._paused.get(), self._options.timeout)
            if isinstance(event, str):
                raise Refusal(f"it cannot be loaded: {event}")
            params, session = event
            request, status = {"requestId": params["requestId"]}, params.get("responseStatusCode")
            headers = _headers(params)
            try:
                if "responseErrorReason" in params:
                    await self._connection.send("Fetch.continueRequest", session, **request)
                elif status is None:
                    self._check(params["request"]["url"], source, is_redirected=is_redirected)
                    await self._connection.send("Fetch.continueRequest", session, interceptResponse=True, **request)
                elif 300 <= status < 400 and "location" in headers:
                    is_redirected = True
                    await self._connection.send("Fetch.continueRequest", session, **request)
                elif status >= 300:
                    raise Refusal(
                        f"it answered with HTTP {status}" + ": it needs a login" * (status in _ASKS_FOR_LOGIN)
                    )
                else:
                    content = await self._body(params["requestId"], session, headers)
                    self._connection.post("Fetch.failRequest", session, errorReason="Aborted", **request)
                    return Fetched(_name(headers, params["request"]["url"]), content)
            except (Refusal, TimeoutError):
                self._connection.post("Fetch.failRequest", session, errorReason="Aborted", **request)
                raise

    async def _body(self, request: str, session: str, headers: Headers) -> bytes:
        length = headers.get("content-length", "")
        if length.isdecimal() and int(length) > MAX_BYTES:
            raise Refusal(TOO_LARGE)
        stream = (await self._connection.send("Fetch.takeResponseBodyAsStream", session, requestId=request))["stream"]
        content, deadline = bytearray(), time.monotonic() + _LONGEST_SECONDS
        try:
            while True:
                reading = self._connection.post("IO.read", session, handle=stream, size=_CHUNK if content else 1024)
                patience = min(self._options.timeout, deadline - time.monotonic())
                chunk = await asyncio.wait_for(asyncio.shield(reading), patience)
                content += base64.b64decode(chunk["data"]) if chunk.get("base64Encoded") else chunk["data"].encode()
                if (chunk["eof"] or len(content) >= 1024) and not is_pdf(bytes(content[:1024])):
                    raise Refusal(NO_PDF)
                if len(content) > MAX_BYTES:
                    raise Refusal(TOO_LARGE)
                if chunk["eof"]:
                    return bytes(content)
        except ProtocolError:
            raise Refusal("it broke off") from None
        finally:
            self._connection.post("IO.close", session, handle=stream)


def _headers(params: Message) -> Headers:
    headers = Headers()
    for header in params.get("responseHeaders", ()):
        headers[header["name"]] = header["value"]
    return headers


def _name(headers: Headers, url: str) -> str:
    name = unquote(headers.get_filename() or PurePosixPath(urlsplit(url).path).name or "document")
    return name if name.lower().endswith(".pdf") else f"{name}.pdf"
