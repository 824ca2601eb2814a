"""The little that the benchmark sites need of a web framework."""

import json
import mimetypes
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from urllib.parse import parse_qsl
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment


@dataclass(frozen=True)
class WebRequest:
    method: str
    path: str
    query: dict[str, str]
    body: bytes


@dataclass(frozen=True)
class Response:
    text: str
    type: str = "text/html"
    status: int = 200


def as_json(value: object, status: int = 200) -> Response:
    return Response(json.dumps(value), "application/json", status)


def as_file(path: Path) -> Response:
    return Response(path.read_text(encoding="utf-8"), mimetypes.guess_type(path)[0] or "text/plain")


def wsgi(respond: Callable[[WebRequest], Response]) -> WSGIApplication:
    def app(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        body = environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0))
        query = dict(parse_qsl(str(environ["QUERY_STRING"])))
        response = respond(WebRequest(environ["REQUEST_METHOD"], environ["PATH_INFO"], query, body))
        status = f"{response.status} {HTTPStatus(response.status).phrase}"
        start_response(status, [("Content-Type", f"{response.type}; charset=utf-8")])
        return [response.text.encode()]

    return app
