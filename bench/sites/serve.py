"""Serving a folder or a WSGI app on loopback, for as long as a `with` block lasts."""

import socket
import sys
import threading
from collections.abc import Generator
from contextlib import contextmanager
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer
from wsgiref.types import WSGIApplication

from ...errors import SetupError


@contextmanager
def serve(site: Path | WSGIApplication, port: int = 0) -> Generator[str]:
    """Yields the origin, such as `http://127.0.0.1:8123`. Port 0 takes a free one."""
    try:
        if isinstance(site, Path):
            server: HTTPServer = _FileServer(("127.0.0.1", port), partial(_FileHandler, directory=str(site)))
        else:
            server = _AppServer(("127.0.0.1", port), _AppHandler)
            server.set_app(site)
    except OSError as error:
        raise SetupError(f"Cannot serve on port {port}: {error.strerror}.") from None
    threading.Thread(target=server.serve_forever, args=(0.02,), name="sira-site", daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class _FileServer(ThreadingHTTPServer):
    request_queue_size = 128  # with the default of 5, a page's burst of requests waits a second for a retry

    def handle_error(self, request: Any, client_address: Any) -> None:
        # Browsers hang up on requests that they no longer need.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _AppServer(_FileServer, WSGIServer):
    pass


class _FileHandler(SimpleHTTPRequestHandler):
    extensions_map = {".html": "text/html; charset=utf-8"}  # browsers detect UTF-8 in a local file, but not over HTTP

    def log_message(self, format: str, *args: Any) -> None:
        pass


class _AppHandler(WSGIRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass
