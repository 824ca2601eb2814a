"""A Browser's keywords, once they have been checked."""

from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ...errors import SetupError
from ..secrets import Vault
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
class Options:
    start_url: str | None
    allowlist: Allowlist
    upload_paths: tuple[Path, ...]
    vault: Vault
    headless: bool
    profile: Path | None
    storage_state: Path | None
    proxy: Proxy | None
    cdp_url: str | None = field(repr=False)
    executable_path: str | None
    downloads: Path | None
    text_budget: int
    har_path: Path | None
    timeout: float

    @property
    def is_unattended(self) -> bool:
        """Nobody sees this browser, so it is ours to size and its native prompts are ours to answer."""
        return self.headless and not self.cdp_url
