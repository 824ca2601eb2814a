"""What a worker does: set a task up, let an agent try it, and grade the result."""

import os
import secrets
from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import SetupError
from ..models.chat.providers import chat_model
from ..models.choice import EMBEDDED
from .agents.own import open_own
from .agents.player import Entrant, Player
from .experiment import BASELINES, Experiment
from .judge import Judge
from .results import Episode
from .sites.serve import free_port
from .suite import Attempt, Grade, Stage, Task, Trial

_JUDGE_RETRIES = 4


@dataclass(frozen=True)
class Shift:
    """Tasks that one worker plays in turn on one memory. In a cold run that is a single task."""

    mode: str
    seed: int
    tasks: tuple[str, ...]
    warm_up: tuple[str, ...] = ()  # played first, and not counted


def play_shift(experiment: Experiment, folder: Path, shift: Shift) -> list[Episode] | SetupError:
    """Bad set-up is returned, since the pool would take a raised error for one task's crash."""
    tasks = {task.id: task for task in experiment.load().tasks}
    settings = experiment.settings_of(shift.mode)
    if "namespace" not in experiment.settings:
        settings = settings.model_copy(update={"namespace": secrets.token_hex(6)})
    entrant = Entrant(
        mode=shift.mode,
        settings=settings,
        model=experiment.model,
        base_url=experiment.base_url,
        approves=experiment.yes or not experiment.load().live,
    )
    stage = Stage(seed=shift.seed, port=free_port() if shift.warm_up else 0, judge=_judge(experiment))
    try:
        with benchmark_home(folder):
            for name in shift.warm_up:
                _play(entrant, tasks[name], stage, folder / "warm-up")
            if shift.warm_up and settings.memory == "on":  # counted tasks must not teach each other
                entrant = replace(entrant, settings=settings.model_copy(update={"memory": "read_only"}))
            return [_play(entrant, tasks[name], stage, folder) for name in shift.tasks]
    except SetupError as error:
        return error


def crashed(task: Task, mode: str, seed: int, reason: str) -> Episode:
    return _episode(task, mode, seed, "", Attempt(outcome="crashed", reason=reason), Grade(success=False, why=reason))


@contextmanager
def open_player(entrant: Entrant, trial: Trial) -> Generator[Player]:
    if entrant.mode in BASELINES:
        from .agents.baseline import open_baseline as open_agent  # browser-use's agent is slow to import
    else:
        open_agent = open_own
    with open_agent(entrant, trial) as player:
        if trial.log_in and trial.url:
            trial.log_in(player.page)
            player.page.open(trial.url)
        yield player


def _play(entrant: Entrant, task: Task, stage: Stage, folder: Path) -> Episode:
    stage = replace(stage, folder=folder / "tasks" / f"{entrant.mode}-{stage.seed}" / task.id)
    goal, attempt = "", None
    try:
        with task.stage(stage) as trial:
            if trial.har_path:
                trial.har_path.parent.mkdir(parents=True, exist_ok=True)
            with open_player(entrant, trial) as player:
                goal = trial.goal if isinstance(trial.goal, str) else trial.goal(player.page)
                attempt = player.play(goal)
                grade = trial.grade(attempt, player.page)
    except SetupError:
        raise
    except Exception as error:
        reason = " ".join(f"{type(error).__name__}: {error}".split())[:300]
        if attempt is None:
            return crashed(task, entrant.mode, stage.seed, reason)
        attempt, grade = attempt.model_copy(update={"outcome": "ungraded"}), Grade(success=False, why=reason)
    for name, text in grade.files.items():
        stage.folder.mkdir(parents=True, exist_ok=True)
        (stage.folder / name).write_text(text, encoding="utf-8")
    return _episode(task, entrant.mode, stage.seed, goal, attempt.model_copy(update={"pages": []}), grade)


def _episode(task: Task, mode: str, seed: int, goal: str, attempt: Attempt, grade: Grade) -> Episode:
    return Episode(
        task=task.id,
        mode=mode,
        seed=seed,
        family=task.family,
        constraints=task.constraints,
        goal=goal,
        attempt=attempt,
        grade=grade,
    )


def judge_model(experiment: Experiment) -> str:
    name = experiment.judge or experiment.model
    if name == EMBEDDED:
        raise SetupError(f"Grading these {experiment.suite} tasks needs a chat model: name one with --judge.")
    return name


def _judge(experiment: Experiment) -> Judge:
    def complete(prompt: str) -> str:
        model = chat_model(judge_model(experiment), experiment.base_url)
        return model.with_retry(stop_after_attempt=_JUDGE_RETRIES).invoke(prompt).text

    return Judge(complete)


@contextmanager
def benchmark_home(folder: Path) -> Generator[None]:
    """Journals and memory go in the benchmark's folder, and the user's own memory is neither read nor changed."""
    before = os.environ.get("SIRA_HOME")
    os.environ["SIRA_HOME"] = str(folder)
    try:
        yield
    finally:
        del os.environ["SIRA_HOME"]
        os.environ.update({"SIRA_HOME": before} if before else {})
