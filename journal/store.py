"""A run's folder, and its journal: one JSON event a line, written as it happens."""

import secrets
import time
from collections.abc import Generator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from ..errors import SetupError
from ..files import append_line, whole_lines, write_atomically
from ..formats import check_stored_version
from ..settings import sira_home
from .events import FORMAT_VERSION, Event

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
    return events_of(whole_lines(path), str(path))


def events_of(lines: Sequence[str | bytes], source: str) -> list[Event]:
    events: list[Event] = []
    for number, line in enumerate(lines, start=1):
        if number == 1:
            check_stored_version(line, FORMAT_VERSION, source)
        try:
            event = _EVENT.validate_json(line)
        except ValidationError:
            raise SetupError(f"{source} is damaged at line {number}, or comes from a newer sira.") from None
        # Earlier releases named the run in its first event alone.
        events.append(event if event.run_id or not events else event.model_copy(update={"run_id": events[0].run_id}))
    return events


class Journal:
    def __init__(self, folder: Path) -> None:
        self._path = folder / JOURNAL_FILE

    def write(self, event: Event, *, durably: bool = False) -> None:
        with self._writing():
            append_line(self._path, event.model_dump_json(), durably=durably)

    def replace(self, events: Sequence[Event]) -> None:
        with self._writing():
            write_atomically(self._path, "".join(f"{event.model_dump_json()}\n" for event in events))

    @contextmanager
    def _writing(self) -> Generator[None]:
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            yield
        except OSError as error:
            raise SetupError(f"Cannot write {self._path}: {error.strerror}. Set SIRA_HOME to another folder.") from None
