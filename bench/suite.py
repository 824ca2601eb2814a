"""What a benchmark is made of. An agent is given a trial's goal, data and browser, and never its grader."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from pydantic import JsonValue

from ..errors import SetupError
from ..state import Record, Usage
from .judge import Judge


class Page(Protocol):
    """The agent's browser, lent to the suite before and after the agent's turn."""

    def open(self, url: str) -> None: ...

    def evaluate(self, expression: str) -> JsonValue:
        """Raises ScriptError."""
        ...


class ScriptError(Exception):
    """The page could not give an expression's value."""


class Attempt(Record):
    """What an agent made of a trial."""

    outcome: str
    claimed: bool = False  # the agent said that it succeeded
    reason: str = ""
    answer: str = ""
    url: str = ""
    pages: list[str] = []  # the text that it was shown, step by step
    steps: int = 0
    page_loads: int = 0
    seconds: float = 0.0
    usage: Usage = Usage()
    characters: int = 0  # sent to the model
    predictions: dict[str, tuple[int, int]] = {}  # by source: how many held, of how many were checked
    run_dir: str = ""


class Grade(Record):
    success: bool
    why: str = ""
    scores: dict[str, float] = {}  # the suite's other measures, from 0 to 1
    files: dict[str, str] = {}  # text to keep in the task's folder, by name


@dataclass(frozen=True, kw_only=True)
class Trial:
    """A task whose site is up."""

    goal: str | Callable[[Page], str]  # a function starts the task on the open page, and returns its wording
    url: str | None
    grade: Callable[[Attempt, Page], Grade]
    data: Mapping[str, str] = field(default_factory=dict[str, str])
    secrets: Mapping[str, str] = field(default_factory=dict[str, str])  # the agent is told their names
    uploads: Sequence[Path] = ()
    downloads: Path | None = None  # the folder that the grader looks in
    allowed_domains: Sequence[str] | None = ("127.0.0.1",)
    log_in: Callable[[Page], None] | None = None
    storage_state: Path | None = None
    har_path: Path | None = None
    passwords: Sequence[str] = ()  # to keep out of the network trace
    ended: str | None = None  # JavaScript: whether the page has ended the episode


def _no_judge(prompt: str) -> str:
    raise SetupError("Grading this task needs a chat model: name one with --judge.")


@dataclass(frozen=True, kw_only=True)
class Stage:
    """Where a trial is set up."""

    seed: int = 1
    port: int = 0  # memory knows a site by its origin, so tasks that share memory share a port
    folder: Path = Path()  # for the files that this attempt leaves
    judge: Judge = field(default_factory=lambda: Judge(_no_judge))


@dataclass(frozen=True)
class Task:
    id: str
    stage: Callable[[Stage], AbstractContextManager[Trial]]
    family: str = ""  # tasks of one family are not independent
    constraints: int | None = None
    judged: bool = False  # grading needs a chat model
    require: Callable[[], None] | None = None  # raises SetupError when a program that it needs is missing


@dataclass(frozen=True, kw_only=True)
class Suite:
    tasks: Sequence[Task]
    live: bool = False  # its sites are not ours, so actions there have consequences
    scored_elsewhere: bool = False  # its episodes leave files for another program to grade
    max_steps: int = 30
    scores: Sequence[str] = ()  # the names in its grades' scores
