"""Downloads grow in the temporary folder, and move to the user's folder only once they are whole."""

import asyncio
import itertools
import re
import secrets
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ....settings import sira_home
from ..errors import ProtocolError
from ..options import Options
from ..tabs.connection import Connection, Message
from ..tabs.news import News
from ..tabs.tracker import Tabs

MAX_BYTES = 1_000_000_000
_LONGEST_NAME = 200  # bytes, with room for a number


@dataclass
class _Download:
    name: str
    is_ours: bool
    received: int = 0
    moved: float = field(default_factory=time.monotonic)  # when bytes last came


class Downloads:
    def __init__(self, connection: Connection, tabs: Tabs, options: Options, news: News, scratch: Path | None) -> None:
        """Without a scratch folder it hears of no download."""
        self.finished: list[str] = []
        self._connection, self._tabs, self._options, self._news = connection, tabs, options, news
        self._scratch = (scratch or Path()) / "downloads"
        self._folder = options.downloads or sira_home() / "downloads"
        self._running: dict[str, _Download] = {}
        self._has_begun, self._expected_until = False, 0.0  # in this action
        self._moving: set[asyncio.Task[None]] = set()
        if scratch:
            connection.on("Browser.downloadWillBegin", self._began)
            connection.on("Browser.downloadProgress", self._progressed)

    async def start(self) -> None:
        await self._connection.send(
            "Browser.setDownloadBehavior", behavior="allowAndName", downloadPath=str(self._scratch), eventsEnabled=True
        )

    @property
    def unfinished(self) -> list[str]:
        return [download.name for download in self._running.values() if download.is_ours]

    def begin(self) -> None:
        self._has_begun, self._expected_until = False, 0.0

    def expect(self, seconds: float | None = None) -> None:
        self._expected_until = time.monotonic() + (seconds or self._options.timeout)

    def is_progressing(self) -> bool:
        if not self._has_begun and not self._news.problem and time.monotonic() < self._expected_until:
            return True
        return any(
            download.is_ours and time.monotonic() - download.moved < self._options.timeout
            for download in self._running.values()
        )

    async def finish_moving(self) -> None:
        await asyncio.gather(*self._moving, return_exceptions=True)

    async def add(self, name: str, content: bytes) -> str:
        """A file that was fetched for the agent becomes a download like any other. Its path."""

        def keep() -> Path:
            self._scratch.mkdir(exist_ok=True)
            (source := self._scratch / secrets.token_hex(8)).write_bytes(content)
            return self._move(source, Path(self._safe(name)))

        self.finished.append(path := str(await asyncio.to_thread(keep)))
        return path

    def _safe(self, name: str) -> str:
        name = re.sub(r"[/\\\x00-\x1f]", "_", self._options.vault.redact(name))
        return name.encode(errors="replace")[-_LONGEST_NAME:].decode(errors="ignore").lstrip(".") or "download"

    def _began(self, params: Message, _: str) -> None:
        if any(spare.has_had(params["frameId"]) for spare in self._tabs.spares):
            return
        name = self._safe(params["suggestedFilename"])
        tab = self._tabs.holding(params["frameId"])
        self._running[params["guid"]] = _Download(name, bool(tab) or not self._options.cdp_url)
        self._news.changed = self._has_begun = True
        if tab:
            tab.expected_until = 0
            if tab.opener and tab.url == "about:blank":
                self._tabs.close(tab)

    def _progressed(self, params: Message, _: str) -> None:
        key = params["guid"]
        download = self._running.get(key)
        if download and download.is_ours and max(params["totalBytes"], params["receivedBytes"]) > MAX_BYTES:
            del self._running[key]
            self._connection.start(self._cancel(key))
            self._news.fail(f"the download of {download.name} was cancelled: the limit is {MAX_BYTES:,} bytes")
        elif download and params["state"] == "completed":
            task = self._connection.start(self._keep(key, download))
            self._moving.add(task)
            task.add_done_callback(self._moving.discard)
        elif download and params["state"] == "canceled":
            del self._running[key]
            self._news.fail(f"the download of {download.name} broke off")
        elif download and params["receivedBytes"] > download.received:
            download.received, download.moved = params["receivedBytes"], time.monotonic()

    async def _cancel(self, key: str) -> None:
        with suppress(ProtocolError):  # it has just ended
            await self._connection.send("Browser.cancelDownload", guid=key)
        await asyncio.to_thread((self._scratch / key).unlink, missing_ok=True)

    async def _keep(self, key: str, download: _Download) -> None:
        try:
            path = await asyncio.to_thread(self._move, self._scratch / key, Path(download.name))
        except OSError as error:
            self._news.fail(f"cannot save {download.name} in {self._folder}: {error.strerror}")
        else:
            if download.is_ours:
                self.finished.append(str(path))
                self._news.downloads.append(str(path))
        finally:
            self._running.pop(key, None)

    def _move(self, source: Path, name: Path) -> Path:
        self._folder.mkdir(parents=True, exist_ok=True)
        staged = Path(shutil.move(source, self._folder / f".{source.name}"))
        for number in itertools.count():
            path = self._folder / (f"{name.stem} ({number}){name.suffix}" if number else name)
            try:
                path.touch(exist_ok=False)  # claims the name, also against other processes
            except FileExistsError:
                continue
            return staged.replace(path)
        raise AssertionError
