"""A benchmark's results: one JSON line for each episode, written as it ends."""

import os
from pathlib import Path

from pydantic import ValidationError

from ..errors import SetupError
from ..state import Record
from .suite import Attempt, Grade

RESULTS_FILE = "results.jsonl"
FORMAT_VERSION = 1


class Episode(Record):
    """One agent's graded attempt at one task."""

    version: int = FORMAT_VERSION
    task: str
    mode: str
    seed: int
    family: str = ""
    constraints: int | None = None
    goal: str = ""
    attempt: Attempt
    grade: Grade

    @property
    def key(self) -> tuple[str, str, int]:
        return self.task, self.mode, self.seed


def read_results(folder: Path) -> list[Episode]:
    """Every whole line. A last line that a crash cut off is left out."""
    path = folder / RESULTS_FILE
    episodes: list[Episode] = []
    for number, line in enumerate(path.read_bytes().split(b"\n")[:-1] if path.exists() else [], start=1):
        try:
            episodes.append(Episode.model_validate_json(line))
        except ValidationError:
            raise SetupError(f"{path} is damaged at line {number}: remove that line to repeat its task.") from None
        if episodes[-1].version > FORMAT_VERSION:
            raise SetupError(f"{path} comes from a newer sira: upgrade sira.")
    return episodes


def append_result(folder: Path, episode: Episode) -> None:
    with (folder / RESULTS_FILE).open("a+b") as file:
        file.seek(0)
        file.truncate(file.read().rfind(b"\n") + 1)
        file.write(episode.model_dump_json(exclude={"attempt": {"pages"}, "grade": {"files"}}).encode() + b"\n")
        file.flush()
        os.fsync(file.fileno())
