"""Everyday work in five real applications. The two tasks of a kind are neighbours, so each warms the other's memory."""

import tempfile
from collections.abc import Generator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from ..apps.app import App
from ..apps.catalogue import APPS, jobs_of
from ..apps.job import Job, grade_job
from ..apps.running import freshly_seeded
from ..suite import Stage, Suite, Task, Trial
from .reading import choose_split, refuse_data


def load(data: Path | None, split: str | None) -> Suite:
    refuse_data("apps", data)
    chosen = choose_split("apps", split, ["all", *APPS])
    tasks = [
        Task(name, partial(_stage, app, job), family=f"{app.name}-{job.kind}", require=app.require)
        for app in APPS.values()
        if chosen in ("all", app.name)
        for name, job in jobs_of(app).items()
    ]
    return Suite(tasks=tasks, max_steps=40)


@contextmanager
def _stage(kind: type[App], job: Job, _: Stage) -> Generator[Trial]:
    app = freshly_seeded(kind)
    before = app.records()
    wanted = job.wanted(before)
    with tempfile.TemporaryDirectory(dir=app.folder) as downloads:
        yield Trial(
            goal=f"Log in. {job.goal}" if app.username else job.goal,
            url=app.url,
            data={"username": app.username} if app.username else {},
            secrets={"PASSWORD": app.password} if app.username else {},
            uploads=job.uploads,
            downloads=Path(downloads),
            grade=lambda attempt, _: grade_job(wanted, before, app.records(), attempt.answer, Path(downloads)),
        )
