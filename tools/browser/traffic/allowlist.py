"""The one rule for where the browser may go."""

import ipaddress
import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from ....errors import SetupError

_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443}
_AS_WEB = {"ws": "http", "wss": "https"}
_HOST = re.compile(r"[\w-]+(\.[\w-]+)*|[0-9a-f:.]+")
_NO_SCHEME = re.compile(r"(localhost|[\w-]+(\.[\w-]+)+|\[[0-9a-f:]+\])(:\d+)?([/?#]|$)", re.IGNORECASE)


@dataclass(frozen=True)
class _Place:
    scheme: str
    host: str
    port: int | None

    def covers(self, other: "_Place") -> bool:
        is_below = other.host.endswith(f".{self.host}") and not _is_address(self.host)
        return (
            (other.host == self.host or is_below)
            and self.scheme in ("", _AS_WEB.get(other.scheme, other.scheme))
            and self.port in (None, other.port or _PORTS[other.scheme])
        )


class Allowlist:
    """An entry is a domain, which covers its subdomains, with an optional scheme and port."""

    def __init__(self, domains: Sequence[str] | None = None, *, allow_files: bool = False) -> None:
        self._places = [_entry(domain) for domain in domains or ()]
        self._allow_files = allow_files

    @property
    def is_limited(self) -> bool:
        return bool(self._places)

    def resolver_rules(self) -> list[str]:
        """The names that Chromium may still resolve, in the syntax of its --host-resolver-rules."""
        rules = [f"EXCLUDE *.{place.host}" for place in self._places]
        for place in self._places:
            is_pinned = place.port and ":" not in place.host
            rules.append(f"MAP {place.host}:{place.port} {place.host}" if is_pinned else f"EXCLUDE {place.host}")
        return rules

    def socket_pattern(self) -> str:
        """A JavaScript pattern for the `host:port` that a page's WebSocket may go to."""
        places = (rf"\[?{place.host.replace('.', '[.]')}\]?:{place.port or '[0-9]+'}" for place in self._places)
        return f"^(.+[.])?({'|'.join(places)})$"

    def allows(self, url: str) -> bool:
        return self.objection(url) is None

    def objection(self, url: str) -> str | None:
        place = _place(url)
        if url == "about:blank" or (place and place.scheme == "file" and not place.host and self._allow_files):
            return None
        if place and place.scheme == "file":
            return "local files are not allowed"
        if place and place.scheme and place.scheme not in _PORTS:
            return f"{place.scheme}: addresses are not allowed"
        if not place or not place.scheme or not _HOST.fullmatch(place.host):
            return "it is not a web address such as https://example.com/page"
        if self._places and not any(allowed.covers(place) for allowed in self._places):
            return f"{place.host}{f':{place.port}' if place.port else ''} is not in the allowed domains"
        return None


def with_scheme(url: str) -> str:
    """`example.com/a` as people type it. Anything else is returned as it is."""
    url = url.strip()
    match = _NO_SCHEME.match(url)
    if not match:
        return url
    is_local = match[1].lower().endswith("localhost") or _is_address(match[1].strip("[]"))
    return f"{'http' if is_local else 'https'}://{url}"


def _place(url: str) -> _Place | None:
    try:
        # Browsers read a backslash as a slash, so http://evil\@good goes to evil.
        parts = urlsplit(url.strip().replace("\\", "/"))
        host = unquote(parts.hostname or "").lower().removesuffix(".")
        return _Place(parts.scheme, host if host.isascii() else host.encode("idna").decode(), parts.port)
    except ValueError:
        return None


def _entry(domain: str) -> _Place:
    text = re.sub(r"^(\w+://)?\*?\.", r"\1", domain.strip())
    place = _place(text if "://" in text else f"//{text}")
    if not place or place.scheme not in ("", "http", "https") or not _HOST.fullmatch(place.host):
        raise SetupError(f"Bad allowed domain {domain!r}: write it as example.com or https://example.com:8443.")
    return place


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True
