"""The one rule for where the browser may go."""

import ipaddress
import re
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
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
    with_subdomains: bool = True

    def covers(self, other: "_Place") -> bool:
        return (
            self._covers_host(other.host)
            and self.scheme in ("", _AS_WEB.get(other.scheme, other.scheme))
            and self.port in (None, other.port or _PORTS[other.scheme])
        )

    def overlap(self, other: "_Place") -> "_Place | None":
        """What both entries cover."""
        outer, inner = sorted((self, other), key=lambda place: (len(place.host), not place.with_subdomains))
        schemes, ports = {self.scheme, other.scheme} - {""}, {self.port, other.port} - {None}
        if not outer._covers_host(inner.host) or len(schemes) > 1 or len(ports) > 1:
            return None
        return replace(inner, scheme=self.scheme or other.scheme, port=self.port or other.port)

    def _covers_host(self, host: str) -> bool:
        is_below = self.with_subdomains and host.endswith(f".{self.host}") and not _is_address(self.host)
        return host == self.host or is_below


class Allowlist:
    """An entry is a domain, which covers its subdomains, with an optional scheme and port."""

    def __init__(self, domains: Sequence[str] | None = None, *, allow_files: bool = False) -> None:
        self._places = [_entry(domain) for domain in ([domains] if isinstance(domains, str) else domains or ())]
        self._prohibited: list[_Place] = []
        self._allow_files, self._allow_addresses = allow_files, True

    @classmethod
    def of_hosts(cls, allowed: Sequence[str], prohibited: Sequence[str], *, addresses: bool) -> "Allowlist":
        """Here only an entry with `*.` covers subdomains. `addresses` allows hosts that are IP addresses."""
        made = cls()
        made._places, made._prohibited = (
            [replace(_entry(host), with_subdomains="*." in host) for host in hosts] for hosts in (allowed, prohibited)
        )
        made._allow_addresses = addresses
        return made

    def narrowed(self, other: "Allowlist") -> "Allowlist":
        """Allows only the web addresses that both allow."""
        both = copy(self)
        both._places = self._places or other._places
        if self._places and other._places:
            both._places = [place for one in self._places for two in other._places if (place := one.overlap(two))]
            if not both._places:
                raise SetupError(
                    "The two lists of allowed domains have nothing in common: one can only narrow the other."
                )
        both._prohibited = [*self._prohibited, *other._prohibited]
        both._allow_addresses = self._allow_addresses and other._allow_addresses
        return both

    @property
    def is_limited(self) -> bool:
        return bool(self._places)

    @property
    def refuses_some_hosts(self) -> bool:
        return self.is_limited or bool(self._prohibited) or not self._allow_addresses

    def resolver_rules(self) -> list[str]:
        """The names that Chromium may still resolve, in the syntax of its --host-resolver-rules."""
        rules = [f"EXCLUDE *.{place.host}" for place in self._places if place.with_subdomains]
        for place in self._places:
            is_pinned = place.port and ":" not in place.host
            rules.append(f"MAP {place.host}:{place.port} {place.host}" if is_pinned else f"EXCLUDE {place.host}")
        return rules

    def socket_pattern(self) -> str:
        """A JavaScript pattern for the `host:port` that a page's WebSocket may go to."""
        refused = [*map(_pattern, self._prohibited), *([] if self._allow_addresses else [r"([0-9.]+|\[.*):[0-9]+"])]
        allowed = "|".join(map(_pattern, self._places)) or ".*"
        return f"^{''.join(f'(?!{pattern}$)' for pattern in refused)}({allowed})$"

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
        if any(one.covers(place) for one in self._prohibited) or (
            not self._allow_addresses and _is_address(place.host)
        ):
            return f"{place.host} is prohibited"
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


def _pattern(place: _Place) -> str:
    below = "(.+[.])?" if place.with_subdomains else ""
    return rf"{below}\[?{place.host.replace('.', '[.]')}[.]?\]?:{place.port or '[0-9]+'}"


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True
