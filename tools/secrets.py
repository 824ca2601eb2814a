"""Values that are typed into pages but never shown. Everything else sees `{{NAME}}`."""

import html.entities
import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol, cast, runtime_checkable
from urllib.parse import unquote, urlsplit

from ..errors import SetupError
from .one_time_codes import code_maker

NOWHERE = "https://nowhere.invalid"  # the origin of a secret that is only hidden
URL_PASSWORD = "URL_PASSWORD"

_PLACEHOLDER = re.compile(r"\{\{(\w+)\}\}")
_DEFAULT_PORTS = {"http": 80, "https": 443}
_CODES_HIDDEN = 20  # older ones have long expired
_LOGIN = re.compile(r"\s*(?:[a-z][a-z0-9+.-]*://)?(?:[^/?#\\:]*:)?([^/?#\\]+)@", re.IGNORECASE)
_LETTER = r"[^\W\d_\u0e00-\U0010ffff]"  # of a script that puts spaces between words
_AFTER_AN_ESCAPE = r"(?<=%[0-9a-f]{2})|(?<=%25[0-9a-f]{2})|(?<=\\[nrt])|(?<=\\u[0-9a-f]{4})"


@dataclass(frozen=True)
class Secret:
    """A value and the origins where it may be typed: the start URL's, unless others are given.

    A value of `totp:KEY` or `otpauth://totp/...` is never typed itself: its current code is.
    """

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


def without_password(url: str, name: str = URL_PASSWORD) -> tuple[str, str]:
    """The address with a placeholder for the password in `user:password@`, and that password as it was written.

    With no password, the user's name is an API key.
    """
    match = _LOGIN.match(url)
    if not match or _PLACEHOLDER.fullmatch(password := match[1].removesuffix(":")) or not unquote(password).strip():
        return url, ""
    return f"{url[: match.start(1)]}{{{{{name}}}}}{url[match.start(1) + len(password) :]}", password


def is_short(value: str) -> bool:
    """Whether a page may hold the value by chance, as a word, a number or a part of one."""
    return len(value) < 4 or bool(re.fullmatch(rf"{_LETTER}{{1,8}}|[0-9]{{1,5}}", value))


def pinned(name: str, given: str | Secret, start_url: str | None) -> Secret:
    """The secret with its origins spelled out, so that no later start URL can move it."""
    secret = Secret(given) if isinstance(given, str) else given
    if not isinstance(cast(object, secret), Secret) or not isinstance(cast(object, secret.value), str):
        raise SetupError(f"The secret {name} must be text or a Secret.")
    urls = [secret.origins] if isinstance(secret.origins, str) else secret.origins
    origins = sorted({origin_of(url) for url in urls or [start_url or ""]})
    if not secret.value.strip():
        raise SetupError(f"The secret {name} is empty.")
    if "" in origins:
        raise SetupError(f"The secret {name} needs a start URL, or origins such as https://example.com.")
    return Secret(secret.value, origins)


class Vault:
    def __init__(
        self,
        secrets: Mapping[str, str | Secret] | None = None,
        start_url: str | None = None,
        unoffered: Mapping[str, Secret] | None = None,
    ) -> None:
        """The `unoffered` secrets are hidden like the others, but the agent is not told of them."""
        for name in secrets or {}:
            if not re.fullmatch(r"\w+", name):
                raise SetupError(f"The secret's name {name!r} may hold only letters, digits and underscores.")
        own = {name: pinned(name, given, start_url) for name, given in (secrets or {}).items()}
        hidden = dict(unoffered or {})
        if password := without_password(start_url or "")[1]:
            hidden[URL_PASSWORD] = Secret(unquote(password), [origin_of(start_url or "")])
        self._unoffered = {name: secret for name, secret in hidden.items() if name not in own}
        self._secrets = own | self._unoffered
        self._makers = {name: maker for name, secret in own.items() if (maker := code_maker(name, secret.value))}
        self._codes: dict[str, list[str]] = {name: [] for name in self._makers}
        self.names = sorted(self._secrets, key=lambda name: -len(self._secrets[name].value))
        self.offered = [name for name in self.names if name in own]
        self._only_whole = {name for name, secret in self._secrets.items() if is_short(secret.value)}
        self._echo = self._echo_pattern()

    @property
    def values(self) -> list[str]:
        """In the order of `names`. For a TOTP key it is the code that was typed last."""
        return [(self._codes.get(name) or [self._secrets[name].value])[-1] for name in self.names]

    @property
    def edition(self) -> str:
        """Differs whenever what is hidden does."""
        return self._echo[0].pattern

    @property
    def code_names(self) -> list[str]:
        return list(self._makers)

    def extended(self, secrets: Mapping[str, str | Secret], start_url: str | None) -> "Vault":
        """A vault with these secrets too. Only they default to the start URL's origin."""
        return Vault({**{name: self._secrets[name] for name in self.offered}, **secrets}, start_url, self._unoffered)

    def warn_of_short_ones(self) -> None:
        for name in sorted(name for name, secret in self._secrets.items() if is_short(secret.value)):
            logging.getLogger("sira.secrets").warning(
                "The secret %s is too short to hide well: it is hidden only where it stands alone, and a page that "
                "has the same word or number gives it away.",
                name,
            )

    def bounded(self, name: str, pattern: str) -> str:
        """Hiding a short secret inside another word would garble the page, and show what the secret is."""
        if name not in self._only_whole:
            return pattern
        value = self._secrets[name].value
        first, last = (_kin_of(character) for character in (value[0], value[-1]))
        return f"(?:(?<!{first})|{_AFTER_AN_ESCAPE}){pattern}(?!{last})"

    def redact(self, text: str) -> str:
        """Call this before text is cut or escaped: half a secret is no longer recognised."""
        if not self.names:
            return text
        pattern, names = self._echo
        return pattern.sub(lambda m: f"{{{{{names[m.lastindex - 1]}}}}}" if m.lastindex else m[0], text)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where the text holds a secret."""
        return [match.span() for match in self._echo[0].finditer(text) if match.lastindex] if self.names else []

    def reveal(self, text: str, url: str) -> str:
        """Fill in the placeholders for the page at `url`. PermissionError when a secret may not go there."""

        def value(match: re.Match[str]) -> str:
            name, secret = match[1], self._secrets.get(match[1])
            if secret is None:
                return match[0]
            if origin_of(url) not in secret.origins:
                raise PermissionError(f"the secret {name} may be used only on {', '.join(secret.origins)}")
            neighbours = text[: match.start()][-1:] + text[match.end() :][:1]
            if name in self._only_whole and re.search(r"[\w{}]", neighbours):  # it will not stand alone on the page
                self._only_whole.remove(name)
                self._echo = self._echo_pattern()
            return self._new_code(name) if name in self._makers else secret.value

        return _PLACEHOLDER.sub(value, text)

    def _new_code(self, name: str) -> str:
        code = self._makers[name].now()
        if code not in self._codes[name]:
            self._codes[name] = [*self._codes[name], code][-_CODES_HIDDEN:]
            self._echo = self._echo_pattern()
        return code

    def _echo_pattern(self) -> tuple[re.Pattern[str], list[str]]:
        """With the name that each of its groups stands for."""
        echoes = [
            (secret.value, self.bounded(name, _any_spelling(secret.value)), name)
            for name, secret in self._secrets.items()
        ]
        for name, maker in self._makers.items():
            echoes.append((maker.secret, r"[\s-]?".join(maker.secret), name))
            echoes += [(code, _any_spelling(code), name) for code in self._codes[name]]
        echoes.sort(key=lambda echo: -len(echo[0]))  # one secret may be a prefix of another
        placeholders = [re.escape(f"{{{{{name}}}}}") for name in self.names]
        pattern = "|".join([*(f"({spelling})" for _, spelling, _ in echoes), *placeholders])
        return re.compile(pattern, re.IGNORECASE), [name for _, _, name in echoes]


@runtime_checkable
class KeepsSecrets(Protocol):
    @property
    def vault(self) -> Vault: ...


def _kin_of(character: str) -> str:
    """What would go on with a word or a number that has this character at its end."""
    return r"\d" if character.isdigit() else _LETTER if re.match(_LETTER, character) else r"[^\s\S]"


def _any_spelling(value: str) -> str:
    """A pattern for the value as pages echo it: plain, URL-encoded, HTML- or JSON-escaped, spaces folded."""
    if re.fullmatch(r"[0-9]{6,}", value):  # a code is often drawn in groups, or one digit to a box
        return r"[\s-]{0,3}".join(map(_any_escape, value))
    return r"(?:\s|\+|%(?:25)*(?:20|2B|09|0A|0D)|\\[nrt])+".join(
        "".join(map(_any_escape, word)) for word in value.split()
    )


def _any_escape(character: str) -> str:
    if character.isascii() and character.isalnum():
        return f"(?:{character}|%{ord(character):02X})"
    code = ord(character)
    spellings = [
        "".join(f"%(?:25)*{byte:02X}" for byte in character.encode(errors="replace")),
        *(f"%{byte:02X}" for byte in character.encode("cp1252", errors="ignore")),  # from a page that is not in UTF-8
        rf"&#0*{code};|&#x0*{code:x};",
        "".join(rf"\\u{unit}" for unit in character.encode("utf-16-be", errors="replace").hex(" ", 2).split()),
        *(["&apos;"] if character == "'" else []),
        *([f"&{html.entities.codepoint2name[code]};"] if code in html.entities.codepoint2name else []),
        *([rf"\\{re.escape(character)}"] if character in "\"'\\/" else []),
        re.escape(character),
    ]
    return f"(?:{'|'.join(spellings)})"
