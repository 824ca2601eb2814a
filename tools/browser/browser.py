"""The browser as users set it up."""

import os
from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, cast

from ...actions import Action
from ...errors import SetupError
from ..secrets import Secret, Vault
from .acting.catalogue import ACTIONS, DESCRIPTION
from .launch.borrowed import Borrowed, TheirProfile, TheirSession, borrow
from .launch.standby import launched_early
from .logins.stored import Login, login_from, read_login
from .options import BasicAuth, Options, Proxy
from .session import BrowserSession, open_session
from .traffic.allowlist import Allowlist, with_scheme

if TYPE_CHECKING:
    from .toolkit import Toolkit

StrPath = str | os.PathLike[str]
StorageState = StrPath | Mapping[str, Any] | Sequence[Mapping[str, Any]]
_SMALLEST_BUDGET = 500
_SIDES = range(200, 8001)


class Browser:
    """Settings for Chromium. Nothing starts until a session is opened, and sessions share nothing."""

    def __init__(
        self,
        start_url: str | TheirProfile | TheirSession | None = None,
        *,
        allowed_domains: Sequence[str] | None = None,
        upload_paths: Sequence[StrPath] = (),
        secrets: Mapping[str, str | Secret] | None = None,
        headless: bool = True,
        profile: StrPath | TheirProfile | TheirSession | None = None,
        storage_state: StorageState | None = None,
        proxy: str | None = None,
        cdp_url: str | None = None,
        executable_path: StrPath | None = None,
        downloads: StrPath | None = None,
        text_budget: int = 8000,
        allow_files: bool = False,
        har_path: StrPath | None = None,
        timeout: float = 30.0,
        viewport: tuple[int, int] | None = None,
        basic_auth: str | tuple[str, str] | Secret | None = None,
        ignore_https_errors: bool = False,
        keep: Literal["run", "thread"] = "run",
        idle_timeout: float | None = None,
        max_open: int | None = None,
        rehearse: bool | None = None,
    ) -> None:
        start_url, profile, theirs = _with_borrowed(start_url, profile)
        cdp_url, proxy = cdp_url or theirs.cdp_url, proxy or theirs.proxy
        executable_path = executable_path or theirs.executable_path
        storage_state, viewport = storage_state or theirs.storage_state, viewport or theirs.viewport
        downloads, har_path = downloads or theirs.downloads, har_path or theirs.har_path
        uploads = [upload_paths] if isinstance(upload_paths, str | os.PathLike) else upload_paths
        allowlist = Allowlist(allowed_domains, allow_files=allow_files).narrowed(theirs.allowlist)
        start_url = _allowed_start(start_url, allowlist)
        if text_budget < _SMALLEST_BUDGET:
            raise SetupError(f"text_budget is {text_budget}, but must be at least {_SMALLEST_BUDGET} characters.")
        if cdp_url and not cdp_url.startswith(("http://", "https://", "ws://", "wss://")):
            raise SetupError("Bad cdp_url: write it as http://127.0.0.1:9222 or ws://...")
        if cdp_url and (profile or proxy or executable_path):
            raise SetupError("With cdp_url the browser is already running: drop profile, proxy and executable_path.")
        if keep not in ("run", "thread"):
            raise SetupError(f'keep is {keep!r}, but must be "run" or "thread".')
        if max_open is not None and (type(max_open) is not int or max_open < 1):
            raise SetupError(f"max_open is {max_open!r}, but must be a whole number of browsers, at least 1.")
        auth = BasicAuth.parse(basic_auth, start_url) if basic_auth is not None else None
        self._options = Options(
            start_url=start_url,
            allowlist=allowlist,
            upload_paths=tuple(_existing(path) for path in uploads),
            vault=Vault(secrets, start_url, auth.as_secrets() if auth else None),
            headless=headless and theirs.headless,
            profile=_folder(profile, "profile") if profile else None,
            storage_state=_login(storage_state) if storage_state else None,
            proxy=Proxy.parse(proxy) if proxy else None,
            cdp_url=cdp_url,
            executable_path=os.fspath(executable_path) if executable_path else None,
            downloads=_folder(downloads, "downloads") if downloads else None,
            text_budget=text_budget,
            har_path=_new_file(har_path) if har_path else None,
            timeout=_seconds(timeout, "timeout"),
            viewport=_size(viewport) if viewport is not None else None,
            basic_auth=auth,
            ignore_https_errors=_switch(ignore_https_errors, "ignore_https_errors"),
            keep=keep,
            idle_timeout=_seconds(idle_timeout, "idle_timeout") if idle_timeout is not None else None,
            max_open=max_open,
            rehearse=not (profile or cdp_url) if rehearse is None else _switch(rehearse, "rehearse"),
            tab=theirs.tab,
            flags=theirs.flags,
        )

    def for_caller(
        self,
        *,
        start_url: str | None = None,
        secrets: Mapping[str, str | Secret] | None = None,
        storage_state: StorageState | None = None,
        allowed_domains: Sequence[str] | None = None,
    ) -> "Browser":
        """A copy for one call. This browser's own secrets keep their origins, and its allow-list can only narrow."""
        own = self._options
        if (secrets or storage_state is not None) and (own.profile or own.cdp_url):
            raise SetupError(
                f"A caller cannot bring a login or secrets along with {'profile' if own.profile else 'cdp_url'}: "
                "all callers would share that browser."
            )
        allowlist = own.allowlist.narrowed(Allowlist(allowed_domains))
        start_url = _allowed_start(own.start_url if start_url is None else start_url, allowlist)
        browser = copy(self)
        browser._options = replace(
            own,
            start_url=start_url,
            allowlist=allowlist,
            vault=own.vault.extended(secrets or {}, start_url),
            storage_state=own.storage_state if storage_state is None else _login(storage_state),
        )
        return browser

    @property
    def keep(self) -> Literal["run", "thread"]:
        return self._options.keep

    @property
    def idle_timeout(self) -> float | None:
        return self._options.idle_timeout

    @property
    def max_open(self) -> int | None:
        return self._options.max_open

    @property
    def start_url(self) -> str | None:
        return self._options.start_url

    @property
    def vault(self) -> Vault:
        return self._options.vault

    @property
    def description(self) -> str:
        paths = ", ".join(map(str, self._options.upload_paths))
        codes = [f"Typing {{{{{name}}}}} enters the current one-time code." for name in self.vault.code_names]
        return " ".join([DESCRIPTION, *codes, *([f"The user's files, which you may upload: {paths}"] if paths else [])])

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


def starting(browser: Browser) -> AbstractContextManager[None]:
    """Chromium starts now, for a session of this browser or a like one that the block will open."""
    return launched_early(browser._options)  # pyright: ignore[reportPrivateUsage]


def _with_borrowed(first: object, profile: object) -> tuple[str | None, StrPath | None, Borrowed]:
    """The start URL, the profile's folder, and what browser-use's object says if either of them is one."""
    match first, profile:
        case TheirProfile() | TheirSession(), None | str() | Path():
            theirs = borrow(first)
            return None, profile or theirs.profile, theirs
        case None | str(), TheirProfile() | TheirSession():
            theirs = borrow(profile)
            return first, theirs.profile, theirs
        case None | str(), None | str() | os.PathLike():
            return first, cast("StrPath | None", profile), Borrowed()
        case _:
            raise SetupError(
                "Browser takes a start URL, and a folder as profile. One of them may be a BrowserProfile or a "
                f"BrowserSession, but they are {type(first).__name__} and {type(profile).__name__}."
            )


def _allowed_start(url: str | None, allowlist: Allowlist) -> str | None:
    url = with_scheme(url) if url is not None else None
    if url is not None and (objection := allowlist.objection(url)):
        raise SetupError(f"Cannot start at {url!r}: {objection}.")
    return url


def _login(given: StorageState) -> Path | Login:
    if not isinstance(given, str | os.PathLike):
        return login_from(given or [], "storage_state")
    read_login(_path(given))  # and again for each session, since the file may be renewed
    return _path(given)


def _seconds(value: object, keyword: str) -> float:
    if not isinstance(value, int | float) or not value > 0:
        raise SetupError(f"{keyword} is {value!r}, but must be a positive number of seconds.")
    return value


def _switch(value: object, keyword: str) -> bool:
    if value not in (True, False):  # the text "false" must not turn a check off
        raise SetupError(f"{keyword} is {value!r}, but must be True or False.")
    return bool(value)


def _size(viewport: object) -> tuple[int, int]:
    match viewport:
        case [int(width), int(height)] | {"width": int(width), "height": int(height)} if (
            width in _SIDES and height in _SIDES
        ):
            return width, height
        case _:
            raise SetupError(f"The viewport must be a width and a height of {_SIDES[0]} to {_SIDES[-1]} pixels each.")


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
