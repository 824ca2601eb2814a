"""What an unfinished run needs in another process beside its state: its login, its evidence and its downloads."""

import base64
import json
from pathlib import Path
from typing import Any

from langgraph.store.base import BaseStore
from pydantic import JsonValue

from ..archive import Archive
from ..errors import SetupError
from ..formats import check_stored_version

FORMAT_VERSION = 1
LARGEST_DOWNLOAD = 25_000_000
_LOGIN, _EVIDENCE, _DOWNLOADS = "session", "evidence", "downloads"


class Belongings:
    def __init__(self, run_id: str, store: BaseStore | None) -> None:
        self._archive = Archive(store, "runs", run_id)

    def login(self) -> dict[str, JsonValue] | None:
        return self._read(_LOGIN)

    def keep_login(self, saved: dict[str, JsonValue]) -> None:
        self._write(_LOGIN, saved)

    def evidence(self) -> list[tuple[str, str]]:
        return self._read(_EVIDENCE) or []

    def keep_evidence(self, texts: list[tuple[str, str]]) -> None:
        self._write(_EVIDENCE, texts)

    def downloads(self) -> list[str]:
        """Their paths here. One that was saved on another worker's disk is written into the run's folder."""
        paths: list[str] = []
        for index, path in enumerate(self._read(_DOWNLOADS) or []):
            content = base64.b64decode(copy) if (copy := self._read(f"download-{index}")) is not None else None
            if content is not None and not _holds(Path(path), content):  # a file of that name may be another run's
                path = self._archive.folder / _DOWNLOADS / Path(path).name
                path.parent.mkdir(exist_ok=True)
                path.write_bytes(content)
            paths.append(str(path))
        return paths

    def keep_download(self, paths: list[str]) -> bool:
        """Keeps the last of them. False if it is too large to be had on other workers."""
        file = Path(paths[-1])
        fits = file.exists() and file.stat().st_size <= LARGEST_DOWNLOAD
        if self._archive.store and fits:
            self._write(f"download-{len(paths) - 1}", base64.b64encode(file.read_bytes()).decode())
        self._write(_DOWNLOADS, paths)
        return fits or not self._archive.store

    def forget(self, *, but_the_login: bool = False) -> None:
        copies = [f"download-{index}" for index in range(len(self._read(_DOWNLOADS) or []))]
        for name in [*([] if but_the_login else [_LOGIN]), _EVIDENCE, *copies, _DOWNLOADS]:
            self._archive.remove(f"{name}.json")

    def _write(self, name: str, value: object) -> None:
        self._archive.write(f"{name}.json", json.dumps({"version": FORMAT_VERSION, name: value}))

    def _read(self, name: str) -> Any:
        if (text := self._archive.read(f"{name}.json")) is None:
            return None
        source = f"{name}.json of the run {self._archive.folder.name}"
        check_stored_version(text, FORMAT_VERSION, source)
        try:
            return json.loads(text)[name]
        except (ValueError, LookupError, TypeError):
            raise SetupError(f"{source} is damaged: delete it to go on without it.") from None


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content
