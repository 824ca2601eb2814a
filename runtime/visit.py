"""One call of the graph. It holds its run until the call ends, however that happens."""

import re
import threading
from contextlib import ExitStack

from filelock import FileLock, Timeout

from ..errors import SetupError
from ..journal.events import Resumed, Started
from ..journal.store import JOURNAL_FILE, read_journal, run_folder
from .accounts import Abandoned
from .parts import Parts
from .run import Run

# Paused runs keep their browser while the process lives. Each is kept with its journal's size at the time.
_paused: dict[str, tuple[Run, int]] = {}


class Visit:
    def __init__(self, parts: Parts) -> None:
        self.parts = parts
        self.opening_events: list[Started | Resumed] = []
        self.busy = threading.RLock()  # held by the node at work
        self._run: Run | None = None
        self._abandoned = False
        self._exits = ExitStack()

    def run(self, run_id: str, started: Started | None = None) -> Run:
        if self._abandoned:
            raise Abandoned
        self._run = self._run or self._open(run_id, started)
        return self._run

    def _open(self, run_id: str, started: Started | None) -> Run:
        if not re.fullmatch(r"\w[\w.-]*", run_id):
            raise SetupError(f"The run id {run_id!r} may hold only letters, digits, dots, dashes and underscores.")
        folder = run_folder(run_id)
        is_new = not (folder / JOURNAL_FILE).exists() or not read_journal(folder)
        if is_new and started is None:
            raise SetupError(f"The run's journal is not in {folder}: resume with the SIRA_HOME that it began with.")
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._exits.enter_context(FileLock(folder / "lock", blocking=False, thread_local=False))
        except Timeout:
            raise SetupError(f"The run {run_id} is already running.") from None
        except OSError as error:
            raise SetupError(f"Cannot write to {folder}: {error.strerror}. Set SIRA_HOME to another folder.") from None
        self.opening_events = [started if is_new and started else Resumed()]
        run, size = _paused.pop(str(folder), (None, 0))
        if run and run.journal.size == size and run.is_alive():
            run.parts = self.parts
            run.accounts.start_clock()
            return run
        if run:  # another process went on with it, or its browser is gone
            run.close()
        return Run(self.parts, folder, started)

    def abandon(self) -> None:
        """Make the node at work stop soon, and let no other begin. An action that is under way is seen through."""
        self._abandoned = True
        if self._run:
            self._run.accounts.abandoned = True

    def end(self) -> None:
        """A call that stops short without being abandoned is a pause or a breakpoint."""
        with self.busy, self._exits:
            run = self._run
            if run and run.resumable and not (self._abandoned or run.finished):
                run.accounts.stop_clock()
                _paused[str(run.folder)] = run, run.journal.size
            elif run:
                run.close()


def close_paused(run_id: str) -> None:
    """Give up a paused run's browser. The run can still be resumed."""
    if kept := _paused.pop(str(run_folder(run_id)), None):
        kept[0].close()
