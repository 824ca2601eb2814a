"""What a browser-use BrowserProfile or BrowserSession says, in the terms of Browser's keywords."""

import logging
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, runtime_checkable
from urllib.parse import quote

from ....errors import SetupError
from ..traffic.allowlist import Allowlist

_WITHOUT_EFFECT = ("channel", "devtools", "disable_security", "env", "headers", "record_video_dir", "traces_dir")
_THEIR_TEMPORARY_FOLDERS = ("browser-use-user-data-dir-", "browser-use-downloads-")
_PATTERN = re.compile(r"(?:(?P<scheme>https?)://|(?:http)?\*://)?(?P<below>\*\.)?(?P<host>[^*/]+)(?:/\*?)?")


# By shape, since importing browser-use takes seconds.
@runtime_checkable
class TheirProfile(Protocol):
    def get_args(self) -> list[str]: ...


@runtime_checkable
class TheirSession(Protocol):
    @property
    def browser_profile(self) -> TheirProfile: ...


@dataclass(frozen=True)
class Borrowed:
    allowlist: Allowlist = field(default_factory=Allowlist)
    headless: bool = True
    profile: Path | None = None
    storage_state: Any = field(default=None, repr=False)
    proxy: str | None = field(default=None, repr=False)
    cdp_url: str | None = field(default=None, repr=False)
    tab: str | None = None
    executable_path: str | None = None
    downloads: Path | None = None
    har_path: Path | None = None
    viewport: tuple[int, int] | None = None
    flags: tuple[str, ...] = ()


def borrow(source: TheirProfile | TheirSession) -> Borrowed:
    theirs: Any = source.browser_profile if isinstance(source, TheirSession) else source
    if not theirs.cdp_url and (isinstance(source, TheirSession) or theirs.use_cloud):
        raise SetupError("This browser-use browser is not running: pass a BrowserSession after `await its.start()`.")
    if not theirs.accept_downloads:
        raise SetupError("The BrowserProfile has accept_downloads=False, but sira cannot refuse downloads.")
    shared: dict[str, Any] = {
        "allowlist": _allowlist(theirs),
        "downloads": _unless_temporary(theirs.downloads_path),
        "har_path": theirs.record_har_path,
    }
    if theirs.cdp_url:
        # A started session has loaded its login, and has a newer one by now.
        login = None if isinstance(source, TheirSession) else theirs.storage_state
        tab = getattr(source, "agent_focus_target_id", None)
        return Borrowed(cdp_url=theirs.cdp_url, tab=tab, storage_state=login, **shared)
    ignored = [name for name in _WITHOUT_EFFECT if getattr(theirs, name, None)]
    if ignored := ignored + ["proxy.bypass"] * bool(theirs.proxy and theirs.proxy.bypass):
        logging.getLogger("sira").warning("These settings of the BrowserProfile are not used: %s.", ", ".join(ignored))
    agent = [f"--user-agent={theirs.user_agent}"] if theirs.user_agent else []
    return Borrowed(
        headless=theirs.headless is not False,
        profile=_unless_temporary(theirs.user_data_dir),
        storage_state=theirs.storage_state,
        proxy=_proxy_url(theirs.proxy),
        executable_path=theirs.executable_path,
        viewport=(theirs.viewport.width, theirs.viewport.height) if theirs.viewport else None,
        flags=(*theirs.args, *agent, f"--profile-directory={theirs.profile_directory}"),
        **shared,
    )


def _allowlist(theirs: Any) -> Allowlist:
    allowed = [] if "*" in (theirs.allowed_domains or ()) else _entries(theirs, "allowed_domains")
    return Allowlist.of_hosts(allowed, _entries(theirs, "prohibited_domains"), addresses=not theirs.block_ip_addresses)


def _entries(theirs: Any, setting: str) -> list[str]:
    """To browser-use a bare domain means that host and its www, and no other subdomain."""
    entries: list[str] = []
    for pattern in getattr(theirs, setting) or ():
        match = _PATTERN.fullmatch(pattern)
        if not match:
            raise SetupError(
                f"sira cannot enforce {pattern!r} in the BrowserProfile's {setting}: "
                "write it as example.com, *.example.com or https://example.com, with no path."
            )
        scheme, host = f"{match['scheme']}://" if match["scheme"] else "", match["host"]
        entries.append(f"{scheme}{match['below'] or ''}{host}")
        if "/" not in pattern and host.count(".") == 1:
            entries.append(f"www.{host}")
    return entries


def _unless_temporary(folder: str | Path | None) -> Path | None:
    """browser-use fills in empty folders of its own. A full one is its copy of the user's Chrome profile."""
    path = Path(folder) if folder else None
    return None if path and path.name.startswith(_THEIR_TEMPORARY_FOLDERS) and not any(path.glob("*")) else path


def _proxy_url(proxy: Any) -> str | None:
    if not proxy or not proxy.server:
        return None
    scheme, _, place = proxy.server.rpartition("://")
    login = f"{quote(proxy.username, safe='')}:{quote(proxy.password or '', safe='')}@" if proxy.username else ""
    return f"{scheme or 'http'}://{login}{place}"
