"""The requests that an action set off, and what became of them."""

import time
from dataclasses import dataclass
from urllib.parse import urlsplit

from ..tabs.connection import Message
from ..tabs.news import News
from ..tabs.tab import Navigation, Tab
from ..tabs.tracker import Tabs
from .downloads import Downloads

_PATIENCE = 5.0  # seconds that a script's request may hold up an action
_DOWNLOAD_SECONDS = 3.0  # between a page that turns out to be a file and the news of its download
_AWAITED = {"Document", "XHR", "Fetch", "Script", "Stylesheet"}
_ERRORS = {
    "ERR_NAME_NOT_RESOLVED": "no such host",
    "ERR_CONNECTION_REFUSED": "the connection was refused",
    "ERR_EMPTY_RESPONSE": "the server sent nothing",
    "ERR_TOO_MANY_REDIRECTS": "it redirects in a loop",
    "ERR_PROXY_CONNECTION_FAILED": "the proxy cannot be reached",
    "ERR_CACHE_MISS": "the page answered a form, which is not sent again",
    "ERR_UNSAFE_PORT": "browsers refuse this port",
}


@dataclass(frozen=True)
class _Request:
    tab: Tab
    frame: str
    method: str
    url: str
    kind: str
    began: float

    @property
    def resource(self) -> str:
        return self.url.partition("?")[0]


class Traffic:
    def __init__(self, tabs: Tabs, downloads: Downloads, news: News) -> None:
        self._tabs, self._downloads, self._news = tabs, downloads, news
        self._pending: dict[str, _Request] = {}
        self._endless: set[str] = set()  # long polls and streams, which are waited for only once
        self._began = 0.0
        tabs.on("Network.requestWillBeSent", self._sent)
        tabs.on("Network.responseReceived", self._answered)
        tabs.on("Network.loadingFinished", self._finished)
        tabs.on("Network.loadingFailed", self._failed)
        tabs.on("Page.frameNavigated", self._left)
        tabs.on("Page.frameStoppedLoading", self._stopped)

    def begin(self) -> None:
        self._began = time.monotonic()

    def is_open(self, tab: Tab) -> bool:
        return any(request.tab is tab for request in self._pending.values())

    def is_awaited(self, tab: Tab) -> bool:
        return any(time.monotonic() - request.began < _PATIENCE for request in self._of_action(tab))

    def stop_waiting(self, tab: Tab) -> None:
        for request in self._of_action(tab):
            if time.monotonic() - request.began > 1:
                self._news.note(f"{request.method} {urlsplit(request.url).path} is still loading")
            if time.monotonic() - request.began >= _PATIENCE and request.method == "GET" and request.kind != "Document":
                self._endless.add(request.resource)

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

    def _of_action(self, tab: Tab) -> list[_Request]:
        return [
            request
            for request in self._pending.values()
            if request.tab is tab
            and request.began >= self._began
            and request.frame in tab.frames
            and request.resource not in self._endless
        ]

    def _sent(self, tab: Tab, params: Message, _: str) -> None:
        request, kind = params["request"], params.get("type", "")
        method, url, frame = request["method"], request["url"], params.get("frameId", "")
        if method not in ("GET", "HEAD", "OPTIONS") and kind != "CSPViolationReport":
            self._news.wrote = True
        if kind == "Document":
            tab.expected_until = 0
        if kind == "Document" and frame == tab.id:
            tab.navigation = Navigation(params["requestId"], url, method)
        elif kind in _AWAITED and url.startswith("http") and frame:
            self._pending[params["requestId"]] = _Request(tab, frame, method, url, kind, time.monotonic())

    def _answered(self, tab: Tab, params: Message, _: str) -> None:
        response, request = params["response"], self._pending.get(params["requestId"])
        if tab.navigation and tab.navigation.request == params["requestId"]:
            tab.navigation.status = response["status"]
        elif request and response["mimeType"] == "text/event-stream":
            del self._pending[params["requestId"]]
        elif request and request.began >= self._began and request.kind not in ("Script", "Stylesheet"):
            if response["status"] >= 400 or request.method != "GET":
                self._news.note(f"{request.method} {urlsplit(request.url).path} gave HTTP {response['status']}")
            if response["status"] == 204 or response["headers"].get("Content-Length") == "0":
                del self._pending[params["requestId"]]

    def _finished(self, tab: Tab, params: Message, _: str) -> None:
        self._pending.pop(params["requestId"], None)

    def _failed(self, tab: Tab, params: Message, _: str) -> None:
        request, code = self._pending.pop(params["requestId"], None), params["errorText"].removeprefix("net::")
        navigation = tab.navigation
        if navigation and navigation.request == params["requestId"]:
            if code == "ERR_ABORTED":  # a download, an empty reply or a block: the page stays
                tab.navigation = None
                if navigation.status == 200:
                    self._downloads.expect(_DOWNLOAD_SECONDS)
            elif not navigation.status or navigation.status < 400:
                tab.load_error = _ERRORS.get(code, code)
                self._news.fail(f"cannot load {navigation.url}: {tab.load_error}")
            else:
                tab.load_error = f"HTTP {navigation.status}"
        elif request and request.method != "GET" and not params.get("canceled"):
            self._news.note(f"{request.method} {urlsplit(request.url).path} failed: {_ERRORS.get(code, code)}")

    def _left(self, tab: Tab, params: Message, _: str) -> None:
        """The requests of a document that is gone report no end."""
        frame = params["frame"]
        self._pending = {
            key: request
            for key, request in self._pending.items()
            if request.frame != frame["id"] and request.frame in request.tab.frames and not request.tab.gone
        }

    def _stopped(self, tab: Tab, params: Message, _: str) -> None:
        if params["frameId"] == tab.id and tab.navigation and tab.navigation.status:
            tab.navigation = None
