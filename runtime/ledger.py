"""What a run and its forks have really sent. It lies outside the state: a fork forgets thoughts, not deeds."""

import time

from ..archive import Archive
from ..errors import SetupError
from ..formats import loaded
from ..state import Record, Write
from .repeats import has_left, repeated_by, trace_of

FORMAT_VERSION = 2


class _Entry(Record):
    """Digests only, so that it keeps nothing of a run that is deleted."""

    version: int = FORMAT_VERSION
    run_id: str
    time: float
    trace: Write


class Ledger:
    def __init__(self, archive: Archive, run_id: str) -> None:
        self._archive, self._run_id = archive, run_id
        self._traces: dict[str, tuple[Write, Write]] = {}  # by id: the write as it then was, and its trace

    def repeated_by(self, write: Write, known: list[Write]) -> list[Write]:
        """As traces, from the run's own writes and from those of the others."""
        return self._repeated_by(write, known, self._others(write, known))

    def claim(self, write: Write, known: list[Write]) -> bool:
        """Enter the write, then look for a rival: of two workers that race, at most one goes on."""
        known = [each for each in known if each.id != write.id]
        self.enter(write)
        others = self._others(write, known)
        repeated = {each.id for each in self._repeated_by(write, known, others)}
        if len(repeated) <= write.repeats:
            return True
        self.withdraw(write)
        if any(entry.run_id == self._run_id and entry.trace.id in repeated for entry in others):
            raise SetupError(f"The run {self._run_id} is already running on another worker.")
        return False

    def enter(self, write: Write) -> None:
        if has_left(write):
            entry = _Entry(run_id=self._run_id, time=time.time(), trace=trace_of(write))
            self._archive.write(f"{write.id}.json", entry.model_dump_json())
        else:
            self.withdraw(write)

    def withdraw(self, write: Write) -> None:
        self._archive.remove(f"{write.id}.json")

    def _repeated_by(self, write: Write, known: list[Write], others: list[_Entry]) -> list[Write]:
        return repeated_by(trace_of(write), [*(entry.trace for entry in others), *map(self._trace, known)])

    def _trace(self, write: Write) -> Write:
        if write.id not in self._traces or self._traces[write.id][0] is not write:
            self._traces[write.id] = write, trace_of(write)
        return self._traces[write.id][1]

    def _others(self, write: Write, known: list[Write]) -> list[_Entry]:
        stored = self._archive.read_all(but={f"{each.id}.json" for each in known}).items()
        entries = [loaded(_Entry, text, f"{name} of the ledger {self._archive.folder.name}") for name, text in stored]
        return sorted((entry for entry in entries if entry.trace.id != write.id), key=lambda entry: entry.time)
