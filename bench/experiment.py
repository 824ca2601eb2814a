"""What a benchmark run was asked to do, as plain data that can go to another process."""

from collections import Counter
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from pydantic import JsonValue

from ..errors import SetupError
from ..settings import MODES, Settings, resolve_settings
from ..state import Record
from .suite import Suite, Task
from .suites import admin, app, apps, docs, fanoutqa, flightqa, miniwob, webarena

BASELINES = ("browser-use", "browser-use-flash")


class Experiment(Record):
    suite: str
    data: Path | None = None
    split: str | None = None
    modes: list[str] = ["adaptive"]
    seeds: list[int] = [1]
    names: list[str] = []  # of tasks, or patterns for them; all when empty
    limit: int | None = None
    model: str
    base_url: str | None = None
    judge: str | None = None  # the agent's model when None
    settings: dict[str, JsonValue] = {}
    warm: bool = False
    yes: bool = False

    def load(self) -> Suite:
        return _load_suite(self.suite, self.data, self.split)

    def tasks(self) -> list[Task]:
        tasks = self.load().tasks
        for name in self.names:
            if not any(fnmatchcase(task.id, name) for task in tasks):
                raise SetupError(f"{self.suite} has no task {name!r}: --list shows its tasks.")
        chosen = [task for task in tasks if any(fnmatchcase(task.id, name) for name in self.names or ["*"])]
        return chosen[: self.limit]

    def settings_of(self, mode: str) -> Settings:
        if mode not in (*MODES, *BASELINES):
            raise SetupError(f"Unknown mode {mode!r}: choose from {', '.join([*MODES, *BASELINES])}.")
        overrides = {"max_steps": self.load().max_steps, **self.settings}
        return resolve_settings("adaptive" if mode in BASELINES else mode, overrides)


@cache
def _load_suite(name: str, data: Path | None, split: str | None) -> Suite:
    modules = (admin, app, apps, docs, fanoutqa, flightqa, miniwob, webarena)
    module = next((module for module in modules if module.__name__.endswith(f".{name}")), None)
    if module is None:
        raise SetupError(f"There is no suite {name!r}.")
    suite: Suite = module.load(data, split)
    if not suite.tasks:
        raise SetupError(f"{data} holds no tasks for {name}.")
    for task, count in Counter(task.id for task in suite.tasks).items():
        if count > 1:
            raise SetupError(f"{data} holds the task {task} more than once.")
    return suite
