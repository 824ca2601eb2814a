"""A loopback site that records what it is sent. Tests judge by that record."""

import threading
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Hit:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode(errors="replace"), keep_blank_values=True))


@dataclass
class Reply:
    body: object = ""  # text, bytes, or an iterable of bytes that is sent as it comes
    status: int = 200
    headers: dict = field(default_factory=dict)


def redirect(to, **headers):
    return Reply(status=303, headers={"Location": to, **{k.replace("_", "-"): v for k, v in headers.items()}})


class Site:
    """`site["/path"]` is HTML, a Reply, or a function from a Hit to either."""

    def __init__(self, pages=None, host="127.0.0.1", port=0):
        self.pages = dict(pages or {})
        self.hits = []
        self._server = ThreadingHTTPServer(("127.0.0.1", port), _Handler)
        self._server.site = self
        self.origin = f"http://{host}:{self._server.server_port}"

    def __setitem__(self, path, page):
        self.pages[path] = page

    def url(self, path="/"):
        return self.origin + path

    def sent(self, path, method=None):
        return [hit for hit in self.hits if hit.path == path and method in (None, hit.method)]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()


def hang_up_on_writes(monkeypatch):
    """Every site keeps its connections, and closes one that brings a write with no reply. Gives the writes' bodies."""

    def hang_up(handler):
        bodies.append(handler.rfile.read(int(handler.headers["Content-Length"])))
        handler.close_connection = True

    bodies = []
    monkeypatch.setattr(_Handler, "protocol_version", "HTTP/1.1")
    for method in ("do_POST", "do_PUT"):
        monkeypatch.setattr(_Handler, method, hang_up)
    return bodies


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        hit = Hit(
            self.command, address.path, dict(parse_qsl(address.query, keep_blank_values=True)), self.headers, body
        )
        if hit.path != "/favicon.ico":
            self.server.site.hits.append(hit)
        page = self.server.site.pages.get(hit.path, Reply("<h1>Not found</h1>", 404))
        reply = page(hit) if callable(page) else page
        with suppress(ConnectionError):
            self._send(reply if isinstance(reply, Reply) else Reply(reply))

    do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    def _send(self, reply):
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        headers = {"Content-Type": "text/html; charset=utf-8", **reply.headers}
        if isinstance(body, bytes):
            headers["Content-Length"], body = len(body), [body]
        self.send_response(reply.status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in body:
            self.wfile.write(chunk)

    def log_message(self, *args):
        pass
