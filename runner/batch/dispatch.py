"""A batch: tasks, the folder that remembers them, and the workers that do the rest."""

import tempfile
from collections.abc import Generator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from ...errors import SetupError
from ...journal.events import Acting
from ...journal.store import JOURNAL_FILE, read_journal, run_folder
from ...models.choice import EMBEDDED
from ...runtime.deeds import Deeds
from ...runtime.repeats import has_left
from ...settings import resolve_settings, sira_home
from ...tools.secrets import Vault
from ..database import database, fetch_run
from ..job import Job
from .kinds import next_wave
from .ledger import Ledger, new_id
from .pool import Done, run_all
from .results import ResultFiles, TaskResult, read_results, was_cut_short
from .tasks import Task
from .work import Order, carry_out

Redo = Literal["failed", "all"]


class Batch:
    def __init__(self, tasks: Sequence[Task], folder: Path, redo: Redo | None, vault: Vault, *, is_dry: bool) -> None:
        ledger = Ledger(folder, vault)
        earlier = {run_id: result for run_id, result in read_results(folder).items() if not result.dry_run}
        self._vault, self._is_dry = vault, is_dry
        self._tasks: dict[str, Task] = {}
        self._results: dict[str, TaskResult] = {}
        self.held_back: list[Task] = []  # failed, but not started again: they did something that cannot be undone
        known = dict(zip(ledger.match(tasks), tasks, strict=True))
        for run_id, task in known.items():
            result = self._judged(earlier[run_id], task) if run_id in earlier else None
            if redo == "all" or (result and self._deserves_new_run(task, result, redo)):
                run_id, result = new_id(), None
            if result and result.run_dir and (is_dry or result.status != "paused"):
                self._results[run_id] = result
            elif is_dry:  # a run that the ledger never hears of, so that the real one is still to come
                run_id = new_id()
            self._tasks[run_id] = task
        self.skipped = len(self._results)
        dropped = set[str]() if is_dry else known.keys() - self._tasks.keys()
        others = [result for run_id, result in earlier.items() if run_id not in self._tasks and run_id not in dropped]
        self._departed = [result.hidden(vault).model_copy(update={"row": None}) for result in others]
        self._files = ResultFiles(folder, list(tasks[0].data))
        ledger.save(known if is_dry else self._tasks, dropped=dropped)
        self._write_all()

    @property
    def results(self) -> list[TaskResult]:
        """In the order of the task file."""
        return [self._results[run_id] for run_id in self._tasks if run_id in self._results]

    def run(self, job: Job, *, workers: int | None, ray: str | None) -> Generator[TaskResult, None, None]:
        """Do what is not done, with all but the goal, URL and data taken from `job`."""
        home, in_database = sira_home(), database() is not None
        home.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=home, prefix=".batch-") as witness:
            waiting = [run_id for run_id in self._tasks if run_id not in self._results]
            may_follow = job.model != EMBEDDED and not job.restraints and _may_learn(job)
            try:
                while waiting:
                    wave = next_wave(self._tasks, self._results, waiting) if may_follow else dict.fromkeys(waiting)
                    waiting = [run_id for run_id in waiting if run_id not in wave]
                    jobs = {run_id: _job_for(self._tasks[run_id], job, self._vault) for run_id in wave}
                    orders = [Order(jobs[at], at, home, Path(witness.name), in_database, wave[at]) for at in wave]
                    with closing(run_all(carry_out, orders, workers=workers, ray=ray)) as finished:
                        yield from map(self._noted, finished)
            finally:
                self._write_all()

    def _noted(self, done: Done[Order, TaskResult]) -> TaskResult:
        run_id = done.item.run_id
        result = (done.value or _unfinished(done)).model_copy(update={"dry_run": self._is_dry})
        self._results[run_id] = self._judged(result, self._tasks[run_id])
        self._files.add(self._results[run_id])
        return self._results[run_id]

    def _judged(self, result: TaskResult, task: Task) -> TaskResult:
        return result.hidden(self._vault.extended({}, task.url)).judged(task.hidden(self._vault))

    def _deserves_new_run(self, task: Task, result: TaskResult, redo: Redo | None) -> bool:
        failed = redo == "failed" and not result.passed and result.status != "paused"
        if not result.run_dir or not (failed or was_cut_short(result) or result.outcome == "dry_run"):
            return False
        if _may_have_acted_for_good(result.run_id):
            self.held_back.append(task)
            return False
        return True

    def _write_all(self) -> None:
        self._files.replace([*self._results.values(), *self._departed])


@contextmanager
def open_batch(
    tasks: Sequence[Task], folder: Path, *, redo: Redo | None = None, vault: Vault | None = None, is_dry: bool = False
) -> Generator[Batch]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock", timeout=0):
            yield Batch(tasks, folder, redo, vault or Vault(), is_dry=is_dry)
    except Timeout:
        raise SetupError(f"Another batch is writing to {folder}: wait for it, or choose another --out.") from None
    except OSError as error:
        raise SetupError(f"Cannot write to {error.filename or folder}: {error.strerror}.") from None


def _may_learn(job: Job) -> bool:
    return resolve_settings(job.mode, job.settings).memory != "off"


def _job_for(task: Task, job: Job, vault: Vault) -> Job:
    data = {name: vault.redact(value) for name, value in task.data.items() if value}
    return job.model_copy(update={"goal": vault.redact(task.goal), "url": task.url, "data": data})


def _unfinished(done: Done[Order, TaskResult]) -> TaskResult:
    """It has no `run_dir`, since its run has not ended: the next batch takes it up again."""
    outcome = "session_lost" if done.attempts > 1 else "setup_error"
    return TaskResult(status="failed", outcome=outcome, reason=done.error or "", run_id=done.item.run_id)


def _may_have_acted_for_good(run_id: str) -> bool:
    fetch_run(run_id)
    folder = run_folder(run_id)
    if not (folder / JOURNAL_FILE).exists():
        return True
    events = read_journal(folder)
    return any(isinstance(event, Acting) and event.risk for event in events) or any(map(has_left, Deeds(events).writes))
