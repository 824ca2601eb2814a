"""How an exported script knows that a page has saved. sira copies this file's text, and never imports it."""

import re
import time
from urllib.parse import urlsplit

from playwright.sync_api import BrowserContext, Request, WebSocket


class Save:
    """The next request of this method to this path, whatever ids it has."""

    def __init__(self, method: str, path: str) -> None:
        self.name, self.method = f"{method} {path}", method
        self.path = "/".join("[^/]*" if re.search(r"\d|\{\{", part) else re.escape(part) for part in path.split("/"))
        self.requests: list[Request] = []
        self.status: int | None = None

    def fits(self, method: str, url: str) -> bool:
        return method == self.method and re.fullmatch(self.path, urlsplit(url).path) is not None


class Saves:
    def __init__(self, context: BrowserContext) -> None:
        self.expected: list[Save] = []
        self.busy_until = 0.0  # a socket does not say when it has done
        context.on("request", self._began)
        context.on("response", lambda response: self._answered(response.request, response.status))
        context.on("page", lambda page: page.on("websocket", self._opened))

    def _began(self, request: Request) -> None:
        for save in self.expected:
            if save.fits(request.method, request.url):
                save.requests.append(request)

    def _answered(self, request: Request, status: int) -> None:
        for save in self.expected:
            if request in save.requests:
                save.status = status

    def _opened(self, socket: WebSocket) -> None:
        def answered(_: object) -> None:
            if time.monotonic() < self.busy_until:
                self.busy_until = time.monotonic() + 0.7

        def sent(_: object) -> None:
            self.busy_until = time.monotonic() + 2
            for save in self.expected:
                if save.fits("SOCKET", socket.url):
                    save.status = 200  # a message has no answer

        socket.on("framesent", sent)
        socket.on("framereceived", answered)
