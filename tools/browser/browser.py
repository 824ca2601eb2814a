"""The browser as users set it up."""

import os
from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import TYPE_CHECKING

from ...actions import Action
from ...errors import SetupError
from ..secrets import Secret, Vault
from .acting.catalogue import ACTIONS, DESCRIPTION
from .logins.stored import read_login
from .options import Options, Proxy
from .session import BrowserSession, open_session
from .traffic.allowlist import Allowlist, with_scheme

if TYPE_CHECKING:
    from .toolkit import Toolkit

StrPath = str | os.PathLike[str]
_SMALLEST_BUDGET = 500


class Browser:
    """Settings for Chromium. Nothing starts until a session is opened, and each session has its own browser."""

    def __init__(
        self,
        start_url: str | None = None,
        *,
        allowed_domains: Sequence[str] | None = None,
        upload_paths: Sequence[StrPath] = (),
        secrets: Mapping[str, str | Secret] | None = None,
        headless: bool = True,
        profile: StrPath | None = None,
        storage_state: StrPath | None = None,
        proxy: str | None = None,
        cdp_url: str | None = None,
        executable_path: StrPath | None = None,
        downloads: StrPath | None = None,
        text_budget: int = 8000,
        allow_files: bool = False,
        har_path: StrPath | None = None,
        timeout: float = 8.0,
    ) -> None:
        domains = [allowed_domains] if isinstance(allowed_domains, str) else allowed_domains
        uploads = [upload_paths] if isinstance(upload_paths, str | os.PathLike) else upload_paths
        allowlist = Allowlist(domains, allow_files=allow_files)
        start_url = with_scheme(start_url) if start_url is not None else None
        if start_url is not None and (objection := allowlist.objection(start_url)):
            raise SetupError(f"Cannot start at {start_url!r}: {objection}.")
        if text_budget < _SMALLEST_BUDGET:
            raise SetupError(f"text_budget is {text_budget}, but must be at least {_SMALLEST_BUDGET} characters.")
        if not timeout > 0:
            raise SetupError(f"timeout is {timeout}, but must be a positive number of seconds.")
        if cdp_url and not cdp_url.startswith(("http://", "https://", "ws://", "wss://")):
            raise SetupError("Bad cdp_url: write it as http://127.0.0.1:9222 or ws://...")
        if cdp_url and (profile or proxy or executable_path):
            raise SetupError("With cdp_url the browser is already running: drop profile, proxy and executable_path.")
        if storage_state:
            read_login(_path(storage_state))
        self._options = Options(
            start_url=start_url,
            allowlist=allowlist,
            upload_paths=tuple(_existing(path) for path in uploads),
            vault=Vault(secrets, start_url),
            headless=headless,
            profile=_folder(profile, "profile") if profile else None,
            storage_state=_path(storage_state) if storage_state else None,
            proxy=Proxy.parse(proxy) if proxy else None,
            cdp_url=cdp_url,
            executable_path=os.fspath(executable_path) if executable_path else None,
            downloads=_folder(downloads, "downloads") if downloads else None,
            text_budget=text_budget,
            har_path=_new_file(har_path) if har_path else None,
            timeout=timeout,
        )

    @property
    def start_url(self) -> str | None:
        return self._options.start_url

    @property
    def vault(self) -> Vault:
        return self._options.vault

    @property
    def description(self) -> str:
        paths = ", ".join(map(str, self._options.upload_paths))
        return f"{DESCRIPTION} You may upload: {paths}" if paths else DESCRIPTION

    @property
    def actions(self) -> Sequence[Action]:
        return ACTIONS

    def session(self) -> AbstractAsyncContextManager[BrowserSession]:
        """Starts the browser and opens the start URL. The session belongs to the loop that entered it."""
        return open_session(self._options)

    def tools(self) -> "Toolkit":
        """The actions as a list of LangChain tools that share one session, until the list is closed."""
        from .toolkit import Toolkit  # LangChain's tools are slow to import

        return Toolkit(self.session)


def _path(path: StrPath) -> Path:
    return Path(path).expanduser().resolve()


def _existing(path: StrPath) -> Path:
    if not _path(path).exists():
        raise SetupError(f"The upload path {path} does not exist.")
    return _path(path)


def _folder(path: StrPath, keyword: str) -> Path:
    nearest = next(folder for folder in (_path(path), *_path(path).parents) if folder.exists())
    if not nearest.is_dir():
        raise SetupError(f"{keyword} must be a folder, but {nearest} is a file.")
    return _path(path)


def _new_file(path: StrPath) -> Path:
    if _path(path).is_dir():
        raise SetupError(f"har_path must be a file, but {path} is a folder.")
    return _folder(_path(path).parent, "har_path's parent") / _path(path).name
