"""The requests that an action set off, and what became of them."""

import re
import time

from ...secrets import origin_of
from ..options import Options
from ..tabs.connection import Message
from ..tabs.news import News
from ..tabs.tab import Navigation, Tab
from ..tabs.tracker import Tabs
from .downloads import Downloads
from .pending import Exchange, Pending

_DOWNLOAD_SECONDS = 3.0  # between a page that turns out to be a file and the news of its download
_AWAITED = {"Document", "XHR", "Fetch", "Script", "Stylesheet"}
_PASSWORD_SCHEME = re.compile(r"(^|[,\n]\s*)(basic|digest|ntlm)\b", re.IGNORECASE)
_ERRORS = {
    "ERR_NAME_NOT_RESOLVED": "no such host",
    "ERR_CONNECTION_REFUSED": "the connection was refused",
    "ERR_EMPTY_RESPONSE": "the server sent nothing",
    "ERR_TOO_MANY_REDIRECTS": "it redirects in a loop",
    "ERR_PROXY_CONNECTION_FAILED": "the proxy cannot be reached",
    "ERR_CACHE_MISS": "the page answered a form, which is not sent again",
    "ERR_UNSAFE_PORT": "browsers refuse this port",
}


class Traffic:
    def __init__(self, tabs: Tabs, pending: Pending, downloads: Downloads, news: News, options: Options) -> None:
        self._tabs, self._pending, self._downloads, self._news, self._options = tabs, pending, downloads, news, options
        tabs.on("Network.requestWillBeSent", self._sent)
        tabs.on("Network.responseReceived", self._answered)
        tabs.on("Network.loadingFinished", self._finished)
        tabs.on("Network.loadingFailed", self._failed)
        tabs.on("Page.frameNavigated", lambda tab, params, _: pending.leave(tab, params["frame"]["id"]))
        tabs.on("Page.frameStoppedLoading", self._stopped)

    def login_advice(self, url: str) -> str:
        """For an address that asks for HTTP's own authentication."""
        auth = self._options.basic_auth
        if auth and auth.is_for(url):
            return "the server refused the name and password that were given for basic auth"
        given = f"basic auth was given for {', '.join(auth.origins)} only. " if auth else ""
        return (
            f"{given}{origin_of(url)} asks for a name and password, which only the user can give: "
            'Browser(basic_auth="user:password"), or --basic-auth ENV_NAME'
        )

    def blocked(self, paused: Message, objection: str) -> None:
        tab = self._tabs.find(paused.get("frameId", ""))
        if tab and paused["resourceType"] == "Document":
            self._news.fail(f"blocked: {objection}")
            tab.navigation, tab.expected_until = None, 0
            if tab.opener and tab.url == "about:blank":
                self._tabs.close(tab)
        elif not paused["request"]["url"].endswith("/favicon.ico"):
            self._news.note(
                f"a {'frame' if paused['resourceType'] == 'Document' else 'request'} was blocked: {objection}"
            )

    def _sent(self, tab: Tab, params: Message, _: str) -> None:
        request, kind = params["request"], params.get("type", "")
        method, url, frame = request["method"], request["url"], params.get("frameId", "")
        if method not in ("GET", "HEAD", "OPTIONS") and kind != "CSPViolationReport":
            self._news.wrote = True
        if kind == "Document":
            tab.expected_until = 0
        if kind == "Document" and frame == tab.id:
            tab.navigation = Navigation(params["requestId"], url, method)
        # A worker's script has no loader, and its end is reported to the worker alone.
        elif kind in _AWAITED and url.startswith("http") and frame and params.get("loaderId"):
            self._pending.add(params["requestId"], Exchange(tab, frame, method, url, kind, request.get("postData", "")))

    def _answered(self, tab: Tab, params: Message, _: str) -> None:
        key, response = params["requestId"], params["response"]
        if tab.navigation and tab.navigation.request == key:
            tab.navigation.status = response["status"]
            if _asks_for_login(response):
                tab.navigation.asks_for_login = True
                self._news.fail(f"{response['url']} answered with HTTP 401: {self.login_advice(response['url'])}")
        elif exchange := self._pending.get(key):
            exchange.answered = time.monotonic()
            is_stream = response["mimeType"] == "text/event-stream"
            is_told = self._pending.is_of_action(exchange) and exchange.kind not in ("Script", "Stylesheet")
            if is_told and not is_stream and (response["status"] >= 400 or exchange.method != "GET"):
                advice = f": {self.login_advice(exchange.url)}" if _asks_for_login(response) else ""
                self._news.note(f"{exchange} gave HTTP {response['status']}{advice}")
            if is_stream or response["status"] == 204 or _header(response, "content-length") == "0":
                self._pending.remove(key, is_complete=not is_stream)

    def _finished(self, tab: Tab, params: Message, _: str) -> None:
        self._pending.remove(params["requestId"], is_complete=True)

    def _failed(self, tab: Tab, params: Message, _: str) -> None:
        exchange, code = self._pending.remove(params["requestId"]), params["errorText"].removeprefix("net::")
        navigation = tab.navigation
        if navigation and navigation.request == params["requestId"]:
            if code == "ERR_ABORTED":  # a download, an empty reply or a block: the page stays
                tab.navigation = None
                if navigation.status == 200:
                    self._downloads.expect(_DOWNLOAD_SECONDS)
            elif not navigation.status or navigation.status < 400:
                tab.load_error = explained(code)
                self._news.fail(f"cannot load {navigation.url}: {tab.load_error}")
            else:
                tab.load_error = f"HTTP {navigation.status}"
        elif exchange and (exchange.method != "GET" or "_CERT_" in code) and not params.get("canceled"):
            self._news.note(f"{exchange} failed: {explained(code)}")

    def _stopped(self, tab: Tab, params: Message, _: str) -> None:
        if params["frameId"] == tab.id and tab.navigation and tab.navigation.status:
            tab.navigation = None


def _header(response: Message, name: str) -> str:
    return next((value for key, value in response["headers"].items() if key.lower() == name), "")


def _asks_for_login(response: Message) -> bool:
    return response["status"] == 401 and bool(_PASSWORD_SCHEME.search(_header(response, "www-authenticate")))


def explained(code: str) -> str:
    if code.startswith("ERR_CERT_"):
        return (
            f"its certificate is not trusted ({code}). A user who trusts this server can accept it with "
            "Browser(ignore_https_errors=True), or --ignore-https-errors"
        )
    return _ERRORS.get(code, code)
