"""Rows of one kind differ only in their data, so the run of one can be replayed for the others."""

from collections.abc import Mapping, Sequence
from urllib.parse import urlsplit

from ...world.procedures.values import substitute
from .results import TaskResult
from .tasks import Task

_TRIES = 2  # after so many rows that set no example, the rest wait for none

Kind = tuple[str, str, tuple[str, ...]]


def next_wave(
    tasks: Mapping[str, Task], results: Mapping[str, TaskResult], waiting: Sequence[str]
) -> dict[str, str | None]:
    """The runs to start now, each with the one that it follows. The first of a kind goes ahead of the others."""
    ended: dict[Kind | None, list[TaskResult]] = {}
    for run_id, result in results.items():
        ended.setdefault(_kind_of(tasks[run_id]), []).append(result)
    wave, begun = dict[str, str | None](), set[Kind]()
    for run_id in waiting:
        kind = _kind_of(tasks[run_id])
        earlier = ended.get(kind, []) if kind else []
        leader = next((each.run_id for each in earlier if each.passed and each.status == "success"), None)
        if leader or kind not in begun or len(earlier) >= _TRIES:
            wave[run_id] = leader
        if kind:
            begun.add(kind)
    return wave


def _kind_of(task: Task) -> Kind | None:
    data = {name: value for name, value in task.data.items() if value}
    template = substitute(task.goal, dict.fromkeys(data.values(), "{}"))
    return (template, urlsplit(task.url).netloc, tuple(data)) if data else None
