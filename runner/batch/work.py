"""What a worker does with one task. Doing it twice is safe: the second time goes on from the first."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from ...errors import SetupError
from ...journal.events import Finished
from ...journal.store import read_journal, run_folder
from ...state import Decision, Result
from ..database import DATABASE_VARIABLE, fetch_run
from ..decisions import is_covered_by_yes
from ..job import Job
from .results import TaskResult


@dataclass(frozen=True)
class Order:
    job: Job
    run_id: str
    home: Path
    witness: Path  # a file that the batch keeps under `home`
    in_database: bool
    leader: str | None = None  # the run of a row of its kind


def carry_out(order: Order) -> TaskResult:
    # With a record of its own, this node would not know what a dead one had done.
    if order.in_database != bool(os.environ.get(DATABASE_VARIABLE)):
        raise SetupError(f"{DATABASE_VARIABLE} must be set for the batch and on all nodes, or nowhere.")
    if not order.in_database:
        if not order.witness.exists():
            raise SetupError(f"This node does not see the batch's {order.home}: share it, or set {DATABASE_VARIABLE}.")
        os.environ["SIRA_HOME"] = str(order.home)
    folder = run_folder(order.run_id)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(folder / "worker.lock"):  # a worker that was given up for dead may still be running
        began = time.monotonic()
        result = _run_or_resume(order.job, folder, order.leader)
    return TaskResult(**dict(result), seconds=round(time.monotonic() - began, 2))


def _run_or_resume(job: Job, folder: Path, leader: str | None) -> Result:
    from ..run import resume_run, run_job  # slow to import, and only a worker needs it

    job = job.model_copy(update={"browser": {"max_open": 1, **job.browser}})  # as a service, it reuses its browser
    fetch_run(folder.name)
    events = read_journal(folder)
    if not events:
        return run_job(_following(leader, job) if leader else job, run_id=folder.name)
    decision = None
    if isinstance(last := events[-1], Finished) and last.result.request:
        if not job.yes or job.restraints or not is_covered_by_yes(last.result.request):
            return last.result
        decision = Decision(type="approve", request=last.result.request.id)

    def with_todays_flags(stored: Job) -> Job:
        return job.model_copy(update=stored.model_dump(include={"goal", "data", "mode", "replay_of"}))

    return resume_run(folder, decision, change=with_todays_flags)


def _following(leader: str, job: Job) -> Job:
    from ..replay.script import load_script

    fetch_run(leader)
    try:
        load_script(run_folder(leader), job.data)
    except SetupError:  # its run is gone, so the model solves this row too
        return job
    return job.model_copy(update={"replay_of": str(run_folder(leader))})
