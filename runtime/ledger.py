"""What a run and its forks have really sent. It lies outside the state: a fork forgets thoughts, not deeds."""

from collections.abc import Sequence
from typing import Literal

from pydantic import ValidationError

from ..archive import Archive
from ..errors import SetupError
from ..state import Record, Risk, Step
from ..world.elements import digest

FORMAT_VERSION = 1


class _Entry(Record):
    """Digests only, so that it keeps nothing of a run that is deleted."""

    version: int = FORMAT_VERSION
    run_id: str
    turn: int
    target: str
    values: str
    fate: Literal["unknown", "done"]


class Ledger:
    def __init__(self, archive: Archive, run_id: str, writer: str) -> None:
        self._archive, self._run_id, self._writer = archive, run_id, writer

    def objection(self, risk: Risk) -> str | None:
        """What the other runs did. A run judges its own steps by its state."""
        others = [entry for entry in self._entries(risk).values() if entry.run_id != self._run_id]
        for entry in others:
            if entry.fate == "unknown":
                return f"the run {entry.run_id}, of the same task, may already have done it, and it cannot be undone"
            if entry.values == digest(risk.form):
                return f"it was already done by the run {entry.run_id}, of the same task, and cannot be undone"
        return None

    def claim(self, risk: Risk, turn: int) -> str | None:
        """Enter the action, then look for a rival: of two workers that race, at most one goes on. Why not, if not."""
        self._write(risk, turn, "unknown")
        rivals = [entry for name, entry in self._entries(risk).items() if name != self._name(turn)]
        is_raced = any((entry.run_id, entry.turn) == (self._run_id, turn) for entry in rivals)
        if (reason := self.objection(risk)) or is_raced:
            self.withdraw(turn)
        if is_raced:
            raise SetupError(f"The run {self._run_id} is already running on another worker.")
        return reason

    def withdraw(self, turn: int) -> None:
        self._archive.remove(self._name(turn))

    def settle(self, step: Step, turn: int) -> None:
        result = step.result
        if step.risk is None or step.refused:
            return
        if result.unknown or result.wrote or (result.ok and not step.opened_dialog):
            self._write(step.risk, turn, "unknown" if result.unknown else "done")
        else:
            self.withdraw(turn)

    def enter_all(self, run_id: str, steps: Sequence[Step]) -> None:
        theirs = Ledger(self._archive, run_id, "journal")
        for turn, step in enumerate(steps):
            theirs.settle(step, turn)

    def _name(self, turn: int) -> str:
        return f"{self._run_id}-{turn}-{self._writer}.json"

    def _write(self, risk: Risk, turn: int, fate: Literal["unknown", "done"]) -> None:
        entry = _Entry(run_id=self._run_id, turn=turn, target=_target(risk), values=digest(risk.form), fate=fate)
        self._archive.write(self._name(turn), entry.model_dump_json())

    def _entries(self, risk: Risk) -> dict[str, _Entry]:
        try:
            entries = {name: _Entry.model_validate_json(text) for name, text in self._archive.read_all().items()}
        except ValidationError:
            entries = None
        if entries is None or any(entry.version > FORMAT_VERSION for entry in entries.values()):
            raise SetupError(f"The ledger {self._archive.folder.name} is damaged, or comes from a newer sira.")
        return {name: entry for name, entry in entries.items() if entry.target == _target(risk)}


def _target(risk: Risk) -> str:
    return digest(risk.url, risk.target)
