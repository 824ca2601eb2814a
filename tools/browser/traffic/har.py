"""The session's requests as a HAR 1.2 file, without secrets."""

import asyncio
import base64
import json
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from ....files import write_atomically
from ...secrets import Vault
from ..errors import ProtocolError
from ..redaction import redact_all
from ..tabs.connection import Connection, Message
from ..tabs.tab import Tab
from ..tabs.tracker import Tabs
from .gate import BLANK_PATH

_LOGIN_HEADER = re.compile(r"(proxy-)?authorization", re.IGNORECASE)  # encoded, so a secret in it is not recognised


@dataclass
class _Exchange:
    key: str
    hop: int  # a redirect keeps its request's key
    sent: Message
    response: Message | None = None
    ended: float | None = None
    body: str | None = None


class Har:
    def __init__(self, connection: Connection, tabs: Tabs, vault: Vault) -> None:
        self._connection, self._vault = connection, vault
        self._exchanges: list[_Exchange] = []
        self._latest: dict[str, _Exchange] = {}
        self._sent_headers: dict[str, list[Message]] = defaultdict(list)
        self._received_headers: dict[str, list[Message]] = defaultdict(list)
        tabs.on("Network.requestWillBeSent", self._sent)
        tabs.on("Network.responseReceived", self._answered)
        tabs.on("Network.loadingFinished", self._finished)
        # Only these events hold the headers as they were on the wire.
        for event, store in (("requestWillBeSent", self._sent_headers), ("responseReceived", self._received_headers)):
            tabs.on(
                f"Network.{event}ExtraInfo", lambda _, p, __, store=store: store[p["requestId"]].append(p["headers"])
            )

    async def write(self, path: Path) -> None:
        await asyncio.to_thread(self._write, path)

    def _write(self, path: Path) -> None:
        entries = [redact_all(self._entry(exchange), self._vault) for exchange in list(self._exchanges)]
        log = {"version": "1.2", "creator": {"name": "sira", "version": "1"}, "entries": entries}
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, json.dumps({"log": log}))

    def _sent(self, tab: Tab, params: Message, _: str) -> None:
        key, url = params["requestId"], params["request"]["url"]
        previous = self._latest.get(key) if "redirectResponse" in params else None
        if previous:
            previous.response, previous.ended = params["redirectResponse"], params["timestamp"]
        if url.startswith("http") and not url.endswith(BLANK_PATH):
            self._latest[key] = _Exchange(key, previous.hop + 1 if previous else 0, params)
            self._exchanges.append(self._latest[key])

    def _answered(self, tab: Tab, params: Message, _: str) -> None:
        if exchange := self._latest.get(params["requestId"]):
            exchange.response = params["response"]

    def _finished(self, tab: Tab, params: Message, session: str) -> None:
        if exchange := self._latest.pop(params["requestId"], None):
            exchange.ended = params["timestamp"]
            if exchange.response and "json" in exchange.response["mimeType"]:
                self._connection.start(self._fetch_body(exchange, session))

    async def _fetch_body(self, exchange: _Exchange, session: str) -> None:
        with suppress(ProtocolError):
            reply = await self._connection.send("Network.getResponseBody", session, requestId=exchange.key)
            exchange.body = _decoded(reply["body"]) if reply["base64Encoded"] else reply["body"]

    def _entry(self, exchange: _Exchange) -> Message:
        request, response = exchange.sent["request"], exchange.response or {}
        on_wire = [store[exchange.key][exchange.hop :] for store in (self._sent_headers, self._received_headers)]
        sent = _pairs(on_wire[0][0] if on_wire[0] else request["headers"])
        received = _pairs(on_wire[1][0] if on_wire[1] else response.get("headers", {}))
        milliseconds = 1000 * (exchange.ended - exchange.sent["timestamp"]) if exchange.ended else 0
        shared = {"httpVersion": response.get("protocol", "http/1.1").upper(), "headersSize": -1, "bodySize": -1}
        body = "".join(_decoded(part.get("bytes", "")) for part in request.get("postDataEntries", ()))
        posted = {"postData": {"mimeType": next(iter(_values(sent, "content-type")), ""), "text": body}} if body else {}
        text = {} if exchange.body is None else {"text": exchange.body}
        return {
            "startedDateTime": datetime.fromtimestamp(exchange.sent["wallTime"], UTC).isoformat(),
            "time": milliseconds,
            "request": {
                "method": request["method"],
                "url": request["url"],
                "headers": sent,
                "queryString": _named(parse_qsl(urlsplit(str(request["url"])).query, keep_blank_values=True)),
                "cookies": _cookies([part for header in _values(sent, "cookie") for part in header.split(";")]),
                **posted,
                **shared,
            },
            "response": {
                "status": response.get("status", -1),
                "statusText": response.get("statusText", ""),
                "headers": received,
                "cookies": _cookies([header.partition(";")[0] for header in _values(received, "set-cookie")]),
                "content": {"size": -1, "mimeType": response.get("mimeType", ""), **text},
                "redirectURL": next(iter(_values(received, "location")), ""),
                **shared,
            },
            "cache": {},
            "timings": {"send": 0, "wait": milliseconds, "receive": 0},
        }


def _decoded(encoded: str) -> str:
    return base64.b64decode(encoded).decode(errors="replace")


def _named(pairs: list[tuple[str, str]]) -> list[dict[str, str]]:
    return [{"name": name, "value": value} for name, value in pairs]


def _pairs(headers: Message) -> list[dict[str, str]]:
    kept = {name: value for name, value in headers.items() if not _LOGIN_HEADER.fullmatch(name)}
    return _named([(name, line) for name, value in kept.items() for line in value.split("\n")])


def _values(headers: list[dict[str, str]], name: str) -> list[str]:
    return [header["value"] for header in headers if header["name"].lower() == name]


def _cookies(texts: list[str]) -> list[dict[str, str]]:
    return _named([(name.strip(), value) for name, _, value in (text.partition("=") for text in texts)])
