"""A benchmark's results: one JSON line for each episode, written as it ends."""

from pathlib import Path

from pydantic import ValidationError

from ..errors import SetupError
from ..files import append_line, whole_lines
from ..formats import check_stored_version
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
    path = folder / RESULTS_FILE
    episodes: list[Episode] = []
    for number, line in enumerate(whole_lines(path), start=1):
        check_stored_version(line, FORMAT_VERSION, path)
        try:
            episodes.append(Episode.model_validate_json(line))
        except ValidationError:
            raise SetupError(f"{path} is damaged at line {number}: remove that line to repeat its task.") from None
    return episodes


def append_result(folder: Path, episode: Episode) -> None:
    line = episode.model_dump_json(exclude={"attempt": {"pages"}, "grade": {"files"}})
    append_line(folder / RESULTS_FILE, line, durably=True)
