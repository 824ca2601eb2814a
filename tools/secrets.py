"""Values that are typed into pages but never shown. Everything else sees `{{NAME}}`."""

import html.entities
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable
from urllib.parse import urlsplit

from ..errors import SetupError

_PLACEHOLDER = re.compile(r"\{\{(\w+)\}\}")
_DEFAULT_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Secret:
    """A value and the origins where it may be typed: the start URL's, unless others are given."""

    value: str = field(repr=False)
    origins: Sequence[str] = ()


def origin_of(url: str) -> str:
    """Scheme, host and port; empty when the address has none."""
    try:
        parts = urlsplit(url.replace("\\", "/"))
        port = parts.port or _DEFAULT_PORTS.get(parts.scheme)
    except ValueError:
        return ""
    host = f"[{parts.hostname}]" if ":" in (parts.hostname or "") else parts.hostname
    return f"{parts.scheme}://{host}:{port}" if host else ""


class Vault:
    def __init__(self, secrets: Mapping[str, str | Secret] | None = None, start_url: str | None = None) -> None:
        self._values: dict[str, str] = {}
        self._origins: dict[str, set[str]] = {}
        for name, given in (secrets or {}).items():
            secret = Secret(given) if isinstance(given, str) else given
            origins = {origin_of(url) for url in secret.origins or [start_url or ""]}
            if not re.fullmatch(r"\w+", name):
                raise SetupError(f"The secret's name {name!r} may hold only letters, digits and underscores.")
            if not secret.value.strip():
                raise SetupError(f"The secret {name} is empty.")
            if "" in origins:
                raise SetupError(f"The secret {name} needs a start URL, or origins such as https://example.com.")
            self._values[name], self._origins[name] = secret.value, origins
        # Longest first, since one secret may be a prefix of another.
        self.names = sorted(self._values, key=lambda name: -len(self._values[name]))
        placeholders = "|".join(re.escape(f"{{{{{name}}}}}") for name in self.names)
        echoes = "|".join(f"({_any_spelling(self._values[name])})" for name in self.names)
        self._echo = re.compile(f"{echoes}|{placeholders}", re.IGNORECASE)

    @property
    def values(self) -> list[str]:
        return [self._values[name] for name in self.names]

    def redact(self, text: str) -> str:
        """Call this before text is cut or escaped: half a secret is no longer recognised."""
        if not self.names:
            return text
        return self._echo.sub(lambda m: f"{{{{{self.names[m.lastindex - 1]}}}}}" if m.lastindex else m[0], text)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where the text holds a secret."""
        return [match.span() for match in self._echo.finditer(text) if match.lastindex] if self.names else []

    def reveal(self, text: str, url: str) -> str:
        """Fill in the placeholders for the page at `url`. PermissionError when a secret may not go there."""

        def value(match: re.Match[str]) -> str:
            name = match[1]
            if name in self._values and origin_of(url) not in self._origins[name]:
                raise PermissionError(f"the secret {name} may be used only on {', '.join(sorted(self._origins[name]))}")
            return self._values.get(name, match[0])

        return _PLACEHOLDER.sub(value, text)


@runtime_checkable
class KeepsSecrets(Protocol):
    @property
    def vault(self) -> Vault: ...


def _any_spelling(value: str) -> str:
    """A pattern for the value as pages echo it: plain, URL-encoded, HTML- or JSON-escaped, spaces folded."""
    return r"(?:\s|\+|%(?:25)*(?:20|2B|09|0A|0D)|\\[nrt])+".join(
        "".join(map(_any_escape, word)) for word in value.split()
    )


def _any_escape(character: str) -> str:
    if character.isascii() and character.isalnum():
        return f"(?:{character}|%{ord(character):02X})"
    code = ord(character)
    spellings = [
        "".join(f"%(?:25)*{byte:02X}" for byte in character.encode(errors="replace")),
        rf"&#0*{code};|&#x0*{code:x};|\\u{code:04x}",
        *([f"&{html.entities.codepoint2name[code]};"] if code in html.entities.codepoint2name else []),
        *([rf"\\{re.escape(character)}"] if character in "\"'\\/" else []),
        re.escape(character),
    ]
    return f"(?:{'|'.join(spellings)})"
