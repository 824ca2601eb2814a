"""MiniWoB++: 130 small web tasks that grade themselves."""

import importlib.util
import json
from collections.abc import Generator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from ...errors import SetupError
from ..sites.serve import serve
from ..suite import Attempt, Grade, Page, Stage, Suite, Task, Trial
from .reading import choose_split

# Starts a seeded episode with no time limit, and waits for its icons, which have no size until they load.
# The first reward is kept where no observation shows it.
_START = """(async () => {
  Math.seedrandom(%s);
  core.startEpisodeReal();
  clearTimeout(core.EP_TIMER);
  core.clearTimer();
  document.body.removeEventListener("click", core.canvasDrawClick);
  for (const id of ["reward-display", "click-canvas", "sync-task-cover"]) document.getElementById(id).remove();
  core.episode = {reward: null};
  core.endEpisode = reward => { core.episode.reward ??= reward; };
  const icons = [...document.querySelectorAll("*")].map(node => /url\\("(.*)"\\)/.exec(getComputedStyle(node).content));
  const sources = [...icons.map(icon => icon?.[1]), ...[...document.images].map(image => image.src)].filter(Boolean);
  await Promise.allSettled([...new Set(sources)].map(src => Object.assign(new Image(), {src}).decode()));
  const utterance = core.getUtterance();
  return utterance.utterance ?? utterance;
})()"""
# Reloading or leaving the page ends the episode too, with no reward.
_ENDED = "window.core?.episode?.reward !== null"
_REWARD = "window.core?.episode?.reward ?? null"


def load(data: Path | None, split: str | None) -> Suite:
    choose_split("miniwob", split, ["all"])
    folder = data or _installed_pages()
    names = sorted(path.stem for path in folder.glob("miniwob/*.html"))
    if not names:
        raise SetupError(f"{folder} is not MiniWoB's html folder: it has no miniwob/*.html.")
    tasks = [Task(name, partial(_stage, folder, name)) for name in names]
    return Suite(tasks=tasks, max_steps=20, scores=["full reward"])


def _installed_pages() -> Path:
    # Importing the package would load Selenium and Gymnasium, and only its pages are needed.
    package = importlib.util.find_spec("miniwob")
    if package is None or package.origin is None:
        raise SetupError("MiniWoB is not installed: pip install 'sira-graph[bench]'.")
    return Path(package.origin).parent / "html"


@contextmanager
def _stage(folder: Path, name: str, stage: Stage) -> Generator[Trial]:
    def start(page: Page) -> str:
        return str(page.evaluate(_START % json.dumps(stage.seed)))

    with serve(folder, stage.port) as origin:
        yield Trial(goal=start, url=f"{origin}/miniwob/{name}.html", ended=_ENDED, grade=_grade)


def _grade(_: Attempt, page: Page) -> Grade:
    reward = page.evaluate(_REWARD)
    if not isinstance(reward, int | float):
        return Grade(success=False, why="the page gave no reward")
    return Grade(success=reward > 0, why=f"reward {reward:.2g}", scores={"full reward": float(reward >= 1)})
