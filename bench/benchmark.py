"""One benchmark run: every task under every mode and seed, then the table and the plot."""

import logging
from collections.abc import Callable, Collection, Generator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import SetupError
from ..files import write_atomically
from ..models.chat.providers import chat_model
from ..models.choice import EMBEDDED
from ..runner.batch.pool import run_all
from ..settings import sira_home
from .episodes import Shift, crashed, judge_model, play_shift
from .experiment import BASELINES, Experiment
from .manifest import conditions_of, record_manifest
from .plot import plot_summary
from .results import Episode, append_result, read_results
from .summary import Summary, compare_modes, summarise_mode
from .table import render_summary

# An episode that has just ended, how many are done, and how many there are.
Progress = Callable[[Episode, int, int], None]


def run_benchmark(
    experiment: Experiment,
    out: Path | None = None,
    *,
    workers: int | None = None,
    ray: str | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Episodes that the folder already holds are not played again."""
    _check(experiment)
    tasks = {task.id: task for task in experiment.tasks()}
    wanted = {(name, mode, seed) for name in tasks for mode in experiment.modes for seed in experiment.seeds}
    conditions = conditions_of(experiment)
    folder = (out or sira_home() / "bench" / f"{experiment.suite}-{conditions.digest}").absolute()
    with _holding(folder):
        earlier = read_results(folder)
        record_manifest(experiment, conditions, folder, has_results=bool(earlier))
        done = {episode.key: episode for episode in earlier if episode.key in wanted}
        shifts = plan_shifts(experiment, list(tasks), done)
        # A second try on a live site could repeat an action that the dead worker had taken.
        retries = 0 if experiment.load().live and experiment.yes else 2
        finished = run_all(partial(play_shift, experiment, folder), shifts, workers=workers, ray=ray, retries=retries)
        with closing(finished):
            for each in finished:
                if isinstance(each.value, SetupError):
                    raise each.value
                shift = each.item
                lost = [crashed(tasks[name], shift.mode, shift.seed, each.error or "") for name in shift.tasks]
                for episode in each.value or lost:
                    append_result(folder, episode)
                    done[episode.key] = episode
                    if progress:
                        progress(episode, len(done), len(wanted))
        return _report(experiment, [done[key] for key in sorted(done)], folder)


def plan_shifts(experiment: Experiment, names: Sequence[str], done: Collection[tuple[str, str, int]]) -> list[Shift]:
    """Modes take turns on each task, so that a change in a live site or the machine's load hits all alike."""
    odd, even = tuple(names[0::2]), tuple(names[1::2])
    parts = [(odd, even), (even, odd)] if experiment.warm else [((name,), ()) for name in names]
    shifts: list[Shift] = []
    for seed in experiment.seeds:
        for counted, others in parts:
            for mode in experiment.modes:
                todo = tuple(name for name in counted if (name, mode, seed) not in done)
                if mode not in BASELINES and experiment.settings_of(mode).memory == "on":
                    shifts += [Shift(mode, seed, todo, others)] if todo else []
                else:
                    shifts += [Shift(mode, seed, (name,)) for name in todo]
    return shifts


def _check(experiment: Experiment) -> None:
    """All that can be known to fail, before any browser starts."""
    tasks, live = experiment.tasks(), experiment.load().live
    for mode in experiment.modes:
        experiment.settings_of(mode)
        if mode in BASELINES and experiment.model == EMBEDDED:
            raise SetupError(f"{mode} needs a chat model: name one with --model.")
        if mode in BASELINES and live and not experiment.yes:
            raise SetupError(f"{mode} never asks before a risky action, so on live sites it needs --yes.")
    if experiment.warm and len(tasks) < 2:
        raise SetupError("--warm needs at least two tasks: each half warms the memory for the other.")
    if experiment.warm and live and experiment.yes:
        raise SetupError("--warm plays every task twice, which with --yes would repeat risky actions on live sites.")
    for require in dict.fromkeys(task.require for task in tasks if task.require):
        require()
    if experiment.model != EMBEDDED:
        chat_model(experiment.model, experiment.base_url)
    if any(task.judged for task in tasks):
        chat_model(judge_model(experiment), experiment.base_url)


@contextmanager
def _holding(folder: Path) -> Generator[None]:
    lock = FileLock(folder / ".lock", timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise SetupError(f"Another benchmark is running in {folder}: wait for it, or choose another --out.") from None
    except OSError as error:
        raise SetupError(f"Cannot write to {folder}: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()


def _report(experiment: Experiment, episodes: Sequence[Episode], folder: Path) -> Summary:
    suite = experiment.load()
    name = " ".join(filter(None, [experiment.suite, experiment.split]))
    seeds = f"seed{'s' * (len(experiment.seeds) > 1)} {', '.join(map(str, experiment.seeds))}"
    limit = experiment.settings_of(experiment.modes[0]).max_steps
    memory = "warm" if experiment.warm else "shared" if "namespace" in experiment.settings else "cold"
    summary = Summary(
        title=f"{name}: {experiment.model}, {seeds}, at most {limit} steps, {memory} memory",
        folder=str(folder),
        graded=not suite.scored_elsewhere,
        modes={
            mode: summarise_mode([e for e in episodes if e.mode == mode], suite.scores) for mode in experiment.modes
        },
        comparisons=[] if suite.scored_elsewhere else compare_modes(episodes, experiment.modes),
    )
    write_atomically(folder / "summary.json", summary.model_dump_json(indent=2))
    write_atomically(folder / "summary.md", render_summary(summary))
    try:
        if summary.graded:
            plot_summary(summary, folder / "summary.png")
    except ImportError:
        logging.getLogger("sira").warning("No plot was drawn: pip install 'sira-graph[bench]', and run this again.")
    return summary
