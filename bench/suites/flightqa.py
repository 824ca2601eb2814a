"""FlightQA: the published questions on the live web, or their offline twin on a local site."""

import csv
import io
from collections.abc import Generator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path

from ...errors import SetupError
from ...files import read_text
from ...state import Record
from ..sites.flights import FlightSite
from ..sites.serve import serve
from ..sites.web import wsgi
from ..suite import Attempt, Grade, Page, Stage, Suite, Task, Trial
from .flight_questions import FAMILIES, SIZES, family, grade_flight
from .reading import MAX_BYTES, choose_split

_COLUMNS = ("num_constraints", "constraints", "question", "seed_id")
_SCORES = ("grounded", "relevant")
_PAGES_CHARACTERS = 200_000


class Published(Record):
    question: str
    constraints: str


def load(data: Path | None, split: str | None) -> Suite:
    split = choose_split("flightqa", split, ["published", "offline"] if data else ["offline", "published"])
    if (split == "published") != (data is not None):
        raise SetupError("The published split needs --data with FlightQA's CSV file, and the offline split takes none.")
    if data is not None:
        return Suite(tasks=_read_published(data), live=True, scores=_SCORES)
    tasks = [
        Task(f"{number}-{size}", partial(_stage_offline, number, size), family=str(number), constraints=size)
        for number in range(1, FAMILIES + 1)
        for size in SIZES
    ]
    return Suite(tasks=tasks, scores=_SCORES)


@contextmanager
def _stage_offline(number: int, size: int, stage: Stage) -> Generator[Trial]:
    question, site = family(stage.seed, number)[SIZES.index(size)], FlightSite(stage.seed)
    with serve(wsgi(site.respond), stage.port) as origin:
        yield Trial(
            goal=question.text,
            url=f"{origin}/",
            grade=lambda attempt, _: grade_flight(question, attempt.answer, site.shown),
        )


def _read_published(path: Path) -> list[Task]:
    tasks: list[Task] = []
    for number, (size, constraints, question, seed_id) in _rows(path):
        size, seed_id = size.removesuffix(".0"), seed_id.removesuffix(".0")  # as pandas writes whole numbers
        if not (size.isdecimal() and question and seed_id):
            raise SetupError(f"{path}, row {number}: it needs a question, a seed_id and a whole num_constraints.")
        stage = partial(_stage_published, Published(question=question, constraints=constraints))
        tasks.append(Task(f"{seed_id}-{int(size)}", stage, family=seed_id, constraints=int(size), judged=True))
    return tasks


def _rows(path: Path) -> list[tuple[int, list[str]]]:
    """The cells of the four columns, by row number, however a spreadsheet has saved the file."""
    text = read_text(path, MAX_BYTES)
    for delimiter in ",;\t|":
        try:
            rows = list(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True))
        except csv.Error:
            continue
        for start, row in enumerate(rows, start=1):
            header = [cell.strip().lower().replace(" ", "_") for cell in row]
            if set(_COLUMNS) <= set(header):
                padded = [[*cells, *[""] * len(header)] for cells in rows[start:]]
                picked = [[cells[header.index(name)].strip() for name in _COLUMNS] for cells in padded]
                return [(number, cells) for number, cells in enumerate(picked, start=start + 1) if any(cells)]
    raise SetupError(f"{path} is not FlightQA's file: it needs the columns {', '.join(_COLUMNS)}.")


@contextmanager
def _stage_published(published: Published, stage: Stage) -> Generator[Trial]:
    asked = datetime.now().astimezone()

    def grade(attempt: Attempt, _: Page) -> Grade:
        if attempt.outcome != "answered":
            return Grade(success=False, why="no answer")
        verdicts, reasoning = stage.judge.ask(
            "flight",
            _SCORES,
            asked=f"{asked:%A %d %B %Y, %H:%M %Z}",
            pages=_within_budget(attempt.pages),
            question=published.question,
            constraints=published.constraints,
            answer=attempt.answer,
        )
        return Grade(success=all(verdicts.values()), why=reasoning, scores=dict(verdicts))

    yield Trial(goal=published.question, url=None, allowed_domains=None, grade=grade)


def _within_budget(pages: list[str]) -> list[str]:
    """Each different page once. If they cannot all fit the judge's context, the earliest go."""
    kept = list(dict.fromkeys(reversed(pages)))
    while len(kept) > 1 and sum(map(len, kept)) > _PAGES_CHARACTERS:
        kept.pop()
    return kept[::-1]
