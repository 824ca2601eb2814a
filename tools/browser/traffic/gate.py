"""Holds each request until the allow-list has passed it, and answers a proxy's or a server's demand for a login."""

import base64
import json
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from ..errors import ProtocolError
from ..options import BasicAuth, Options, Proxy
from ..tabs.connection import Connection, Message
from ..tabs.tab import PAGE_SCRIPTS

BLANK_PATH = "/.sira-blank"  # answered here, so that an origin's storage can be reached without a request

_MAY_WRITE = [
    *({"resourceType": kind} for kind in ("XHR", "Fetch", "Ping", "Image", "Other")),
    {"resourceType": "Script", "urlPattern": "*callback=*"},
]


@cache
def socket_guard() -> str:
    return (PAGE_SCRIPTS / "sockets.js").read_text(encoding="utf-8")


class Gate:
    def __init__(self, connection: Connection, options: Options) -> None:
        self.on_block: Callable[[Message, str], None] = lambda request, objection: None
        self.diverters: list[Callable[[Message, str], bool]] = []  # take the requests of tabs in the background
        self._connection, self._options = connection, options
        self._answered = deque[tuple[str, str]](maxlen=200)
        self._take: Callable[[Message, str], bool] | None = None
        self._guarded: list[str] = []
        connection.on("Fetch.requestPaused", self._paused)
        connection.on("Fetch.authRequired", self._challenged)

    async def start(self) -> None:
        """In our own browser one filter covers everything, service workers too."""
        if not self._options.cdp_url:
            await self._connection.send("Fetch.enable", **self._filter())
            if self._options.ignore_https_errors:
                await self._connection.send("Security.setIgnoreCertificateErrors", ignore=True)

    async def pause_writes(self, take: Callable[[Message, str], bool]) -> None:
        """`take` gets each request that is allowed, and says whether it will see to it."""
        self._take = take
        for session in self._guarded if self._options.cdp_url else [""]:
            with suppress(ProtocolError):  # its target is gone
                await self._connection.send("Fetch.enable", session, **self._filter())

    def guard(self, session: str) -> None:
        """In the user's browser only our own targets are filtered."""
        if self._options.allowlist.refuses_some_hosts:
            source = f"({socket_guard()})({json.dumps(self._options.allowlist.socket_pattern())})"
            self._connection.post("Page.addScriptToEvaluateOnNewDocument", session, source=source, runImmediately=True)
        if self._options.cdp_url:
            self._guarded.append(session)
            self._connection.post("Fetch.enable", session, **self._filter())
            if self._options.ignore_https_errors:
                self._connection.post("Security.setIgnoreCertificateErrors", session, ignore=True)

    def _filter(self) -> Message:
        logs_in = bool(self._options.basic_auth or (self._options.proxy and self._options.proxy.username))
        everything = logs_in or self._options.allowlist.refuses_some_hosts
        patterns = (
            [{"urlPattern": "*"}] if everything else [{"resourceType": "Document"}, *(_MAY_WRITE if self._take else [])]
        )
        return {"patterns": patterns, "handleAuthRequests": logs_in or not self._options.cdp_url}

    def _paused(self, params: Message, session: str) -> None:
        if any(divert(params, session) for divert in self.diverters):
            return
        url, request = params["request"]["url"], params["requestId"]
        objection = self._options.allowlist.objection(url)
        if url.endswith(BLANK_PATH):
            page = {"responseCode": 200, "body": base64.b64encode(b"<link rel=icon href=data:,>").decode()}
            headers = [{"name": "Content-Type", "value": "text/html"}]
            self._connection.post("Fetch.fulfillRequest", session, requestId=request, responseHeaders=headers, **page)
        elif objection is None or url.startswith(("data:", "blob:", "chrome-extension:")):
            if not (self._take and url.startswith("http") and self._take(params, session)):
                self._connection.post("Fetch.continueRequest", session, requestId=request)
        else:
            self.on_block(params, objection)
            # An aborted navigation leaves the page as it was, where any other failure shows an error page.
            reason = "Aborted" if params["resourceType"] == "Document" else "BlockedByClient"
            self._connection.post("Fetch.failRequest", session, requestId=request, errorReason=reason)

    def _challenged(self, params: Message, session: str) -> None:
        request, challenge = params["requestId"], params["authChallenge"]
        answer = {"response": "CancelAuth" if self._options.is_unattended else "Default"}
        asked = (request, challenge["origin"])
        if (login := self._login_for(challenge)) and asked not in self._answered:
            self._answered.append(asked)  # asked again means that the password is wrong
            answer = {"response": "ProvideCredentials", "username": login.username, "password": login.password}
        self._connection.post("Fetch.continueWithAuth", session, requestId=request, authChallengeResponse=answer)

    def _login_for(self, challenge: Message) -> Proxy | BasicAuth | None:
        proxy, auth = self._options.proxy, self._options.basic_auth
        if challenge.get("source") == "Proxy":
            return proxy if proxy and proxy.username else None
        return auth if auth and auth.is_for(challenge["origin"]) else None
