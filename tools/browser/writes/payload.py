"""What a request or a message carries, as flat names and values, whatever its encoding."""

import base64
import hashlib
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, cast
from urllib.parse import parse_qsl, unquote, urlsplit

from ....deeds.words import plain
from .outgoing import Outgoing

_LONGEST_UNPACKED = 2_000_000
_NOT_TEXT = re.compile(r"[\0-\x08\x0e-\x1d\udc80-\udcff]")
_MOST_VALUES = 2000
_DEEPEST = 30
_OVERRIDES = ("x-http-method-override", "x-http-method", "x-method-override")
_ROUTE = re.compile(r"(\w+_)?route|r")  # a site without rewritten addresses has its paths in the query
_FORM = re.compile(r"[\w.%\[\]$:+*-]+=[^&\s]*(&[^&\s]*)*")
_PACKED_JSON = re.compile(r"(eyJ|W3s)[\w+/=-]+")
_XML_LEAF = re.compile(r"<(?:\w+:)?(\w+)(?:\s[^<>]*)?>([^<>]+)</")


@dataclass
class Payload:
    method: str  # the one that it stands for, where a field or a header overrides it
    path: str
    values: dict[str, list[str]] = field(default_factory=dict[str, list[str]])  # nested names are joined by dots
    files: set[str] = field(default_factory=set[str])  # the names whose values are files' names
    is_binary: bool = False

    @cached_property
    def flat(self) -> dict[str, str]:
        return {name: ", ".join(values) for name, values in self.values.items()}

    @cached_property
    def leaves(self) -> list[tuple[str, str]]:
        """Each value under the last part of its name, in plain words."""
        return [(leaf_of(name), value) for name, value in self.flat.items()]


@lru_cache(maxsize=4096)
def leaf_of(name: str) -> str:
    parts = [part for part in re.split(r"[.\[\]]", name) if part and not part.isdigit()]
    return plain(parts[-1]) if parts else ""


def digest(data: bytes) -> str:
    return "#" + hashlib.sha256(data).hexdigest()[:16]


def payload_of(outgoing: Outgoing) -> Payload:
    parts = urlsplit(outgoing.url)
    payload = Payload(outgoing.method, unquote(re.sub(r";jsessionid=[^/]*", "", parts.path, flags=re.IGNORECASE)))
    query = [] if outgoing.method == "SOCKET" else parse_qsl(parts.query, keep_blank_values=True)
    for route in [each for each in query if _ROUTE.fullmatch(each[0]) and "/" in each[1]]:
        payload.path += "/" + route[1].strip("/")
        query.remove(route)
    pairs = (pair for each in (*query, *_body(outgoing, payload)) for pair in _flattened(*each))
    rest = hashlib.sha256()
    for count, (name, value) in enumerate(pairs):
        if count < _MOST_VALUES:
            payload.values.setdefault(name or "text", []).append(value)
        else:
            rest.update(f"{name}={value}&".encode(errors="replace"))
            payload.values["the rest"] = ["#" + rest.hexdigest()[:16]]
    stated = [*payload.values.get("_method", ()), *(outgoing.headers.get(name, "") for name in _OVERRIDES)]
    methods = (each.upper() for each in stated if each.upper() in ("POST", "PUT", "PATCH", "DELETE", "MERGE", "GET"))
    if outgoing.method in ("GET", "POST"):
        payload.method = next(methods, outgoing.method)
    return payload


def _body(outgoing: Outgoing, payload: Payload) -> list[tuple[str, object]]:
    body, kind = _unpacked(outgoing.body), outgoing.headers.get("content-type", "")
    if boundary := re.search(r'^multipart/.*boundary="?([^";]+)', kind):
        return list(_parts(body, boundary[1].encode(), payload))
    text = body.decode(errors="backslashreplace" if "urlencoded" in kind else "surrogateescape")
    if _NOT_TEXT.search(text.removesuffix("\0") or text):  # STOMP ends its text with a zero
        payload.is_binary = True
        return [("data", f"{len(body)} bytes {digest(body)}")]
    if outgoing.method == "SOCKET":
        text = re.sub(r"^\d+(/[\w/-]*,\d*)?(?=[\[{])", "", text)  # Socket.IO's packet type, namespace and number
    if documents := _documents(text):
        return [("", documents[0] if len(documents) == 1 else documents)]
    if _FORM.fullmatch(text) or ("urlencoded" in kind and "=" in text):
        return list(parse_qsl(text, keep_blank_values=True))
    if text.startswith("<") and "xml" in kind + text[:6]:
        return [*_XML_LEAF.findall(text), ("document", digest(body))]
    return [("query" if "graphql" in kind else "", text)] if text else []


def _unpacked(body: bytes) -> bytes:
    """Beacons cannot say that they are compressed, so the bytes are asked."""
    if body.startswith((b"\x1f\x8b", b"\x78\x9c", b"\x78\x01", b"\x78\xda")):
        with suppress(zlib.error):
            unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)
            unpacked = unpacker.decompress(body, _LONGEST_UNPACKED)
            return unpacked if unpacker.eof else body
    return body


def _parts(body: bytes, boundary: bytes, payload: Payload) -> Iterator[tuple[str, object]]:
    for part in body.split(b"--" + boundary)[1:-1]:
        head, _, data = part.removeprefix(b"\r\n").partition(b"\r\n\r\n")
        found = dict(re.findall(r'\b(name|filename)="([^"]*)"', head.decode(errors="replace")))
        name = found.get("name", "")
        if "filename" in found:  # the browser leaves a file's bytes out
            payload.files.add(name)
        yield name, found.get("filename", data.removesuffix(b"\r\n").decode(errors="replace"))


def _documents(text: str) -> list[object]:
    """One JSON document, or one a line."""
    if not text.lstrip().startswith(("{", "[")):
        return []
    with suppress(ValueError, RecursionError):
        return [json.loads(text)]
    with suppress(ValueError, RecursionError):
        return [json.loads(line) for line in re.split("[\n\x1e]", text) if line.strip()]
    return []


def _flattened(name: str, value: object, depth: int = 0) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        text = value
        if _PACKED_JSON.fullmatch(value):
            with suppress(ValueError):
                text = base64.urlsafe_b64decode(value + "==").decode()
        inner = _documents(text) if depth < _DEEPEST else []
        if len(inner) == 1 and inner[0]:
            yield from _flattened(name, inner[0], depth + 1)
        else:
            yield name, value.replace("\r\n", "\n").encode(errors="replace").decode()
    elif value and isinstance(value, dict | list) and depth < _DEEPEST:
        items = cast(dict[str, Any], value).items() if isinstance(value, dict) else enumerate(cast(list[Any], value))
        for key, each in items:
            is_plain_item = name and isinstance(key, int) and not isinstance(each, dict | list)
            yield from _flattened(
                name if is_plain_item else f"{name}.{key}".removeprefix("."), cast(object, each), depth + 1
            )
    elif name:
        yield name, json.dumps(value)
