"""A Browser's keywords, once they have been checked."""

import base64
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from urllib.parse import unquote, urlsplit

from ...errors import SetupError
from ..secrets import Secret, Vault, origin_of, pinned
from .logins.stored import Login
from .traffic.allowlist import Allowlist


@dataclass(frozen=True)
class Proxy:
    url: str = field(repr=False)
    server: str
    host: str
    username: str
    password: str = field(repr=False)

    @classmethod
    def parse(cls, text: str) -> "Proxy":
        url = text if "://" in text else f"http://{text}"
        try:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https", "socks4", "socks5") or not parts.hostname or parts.port == 0:
                raise ValueError
        except ValueError:
            raise SetupError("Bad proxy: write it as http://user:password@host:port or socks5://host:port.") from None
        server = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
        return cls(url, server, parts.hostname, unquote(parts.username or ""), unquote(parts.password or ""))


@dataclass(frozen=True)
class BasicAuth:
    username: str = field(repr=False)
    password: str = field(repr=False)
    origins: tuple[str, ...]

    @classmethod
    def parse(cls, given: str | tuple[str, str] | Secret, start_url: str | None) -> "BasicAuth":
        secret = pinned("for basic_auth", ":".join(given) if isinstance(given, tuple | list) else given, start_url)
        username, colon, password = secret.value.partition(":")
        if not colon or not (password or username).strip():
            raise SetupError("Bad basic auth: write it as user:password.")
        return cls(username, password, tuple(secret.origins))

    def is_for(self, url: str) -> bool:
        return origin_of(url) in self.origins

    def as_secrets(self) -> dict[str, Secret]:
        """The forms in which a page might echo it. With no password, the name is an API key."""
        token = base64.b64encode(f"{self.username}:{self.password}".encode()).decode()
        hidden = {"BASIC_AUTH_PASSWORD": self.password or self.username, "BASIC_AUTH_TOKEN": token}
        return {name: Secret(value, self.origins) for name, value in hidden.items()}


@dataclass(frozen=True)
class Options:
    start_url: str | None
    allowlist: Allowlist
    upload_paths: tuple[Path, ...]
    vault: Vault
    headless: bool
    profile: Path | None
    storage_state: Path | Login | None = field(repr=False)
    proxy: Proxy | None
    cdp_url: str | None = field(repr=False)
    executable_path: str | None
    downloads: Path | None
    text_budget: int
    har_path: Path | None
    timeout: float
    viewport: tuple[int, int] | None
    basic_auth: BasicAuth | None
    ignore_https_errors: bool
    keep: Literal["run", "thread"]
    idle_timeout: float | None
    max_open: int | None
    rehearse: bool = True
    tab: str | None = None  # the one to go on in, at cdp_url
    flags: tuple[str, ...] = ()  # more of Chromium's
    is_manual: bool = False  # a person uses the window, and no agent

    @property
    def is_unattended(self) -> bool:
        """Nobody sees this browser, so it is ours to size and its native prompts are ours to answer."""
        return self.headless and not self.cdp_url

    @property
    def is_disposable(self) -> bool:
        """Nobody sees this browser and it keeps nothing, so any with the same command line will do."""
        return self.is_unattended and not self.profile

    @property
    def reuses_process(self) -> bool:
        """The limits are those of a service, which will soon want another session."""
        is_service = self.max_open is not None or self.idle_timeout is not None
        return is_service and self.is_disposable and os.environ.get("SIRA_REUSE_BROWSER") != "0"
