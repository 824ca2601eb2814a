"""A run's folder, and its journal: one JSON event a line, written as it happens."""

import os
import secrets
import threading
import time
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from ..errors import SetupError
from ..settings import sira_home
from .events import FORMAT_VERSION, Event, Started

JOURNAL_FILE = "journal.jsonl"
_EVENT: TypeAdapter[Event] = TypeAdapter(Event)


def new_run_id() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(4)}"


def run_folder(run_id: str) -> Path:
    return sira_home() / "runs" / run_id


def find_run(run: str | Path) -> Path:
    """The folder of a run given by id or by path."""
    for folder in (run_folder(str(run)), Path(run), Path(run).parent):
        if (folder / JOURNAL_FILE).is_file() and (folder != Path(run).parent or Path(run).name == JOURNAL_FILE):
            return folder.absolute()
    raise SetupError(f"There is no run {str(run)!r}: give its folder, or an id from {sira_home() / 'runs'}.")


def read_journal(folder: Path) -> list[Event]:
    """Every whole event. A last line that a crash cut off is left out."""
    path = folder / JOURNAL_FILE
    events: list[Event] = []
    for number, line in enumerate(path.read_bytes().split(b"\n")[:-1], start=1):
        try:
            event = _EVENT.validate_json(line)
        except ValidationError:
            raise SetupError(f"{path} is damaged at line {number}, or comes from a newer sira.") from None
        if isinstance(event, Started) and event.version > FORMAT_VERSION:
            raise SetupError(f"{path} has format {event.version}, and this sira reads {FORMAT_VERSION}: upgrade sira.")
        events.append(event)
    return events


class Journal:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._path = folder / JOURNAL_FILE
        self._lock = threading.Lock()
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self._path.open("a+b") as file:
                file.seek(0)
                file.truncate(file.read().rfind(b"\n") + 1)
        except OSError as error:
            raise SetupError(f"Cannot write to {folder}: {error.strerror}. Set SIRA_HOME to another folder.") from None

    @property
    def size(self) -> int:
        return self._path.stat().st_size

    def write(self, event: Event, *, durably: bool = False) -> None:
        with self._lock, self._path.open("ab") as file:
            file.write(event.model_dump_json().encode() + b"\n")
            if durably:
                file.flush()
                os.fsync(file.fileno())
