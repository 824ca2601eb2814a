"""The episodes of each benchmark, with their ids and budgets."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ...errors import SetupError
from ...tools.text import AlfWorld, BabyAI, ScienceWorld
from ...tools.text.alfworld.games import find_games, trial_of
from ...tools.text.babyai.level import FAMILIES
from ...tools.text.sciworld.tasks import TASKS, variations
from ...tools.text.session import TextWorld

WORLDS = ("alfworld", "sciworld", "babyai")
BUDGETS = {"alfworld": 30, "sciworld": 100, "babyai": 64}  # each ScienceWorld task has its own
_SPLITS = {"test": "unseen", "dev": "seen", "unseen": "unseen", "seen": "seen"}
_SEEDS = {"unseen": range(25), "seen": range(25, 50)}


@dataclass(frozen=True)
class Episode:
    id: str
    family: str
    budget: int
    build: Callable[..., TextWorld[Any]]
    trial: str | None = None  # ALFWorld's ids depend on the folder; this does not
    has_example: bool = True

    def environment(self, *, example: bool = False) -> TextWorld[Any]:
        return self.build(example=example) if self.has_example else self.build()


def split_name(split: str | None) -> str:
    if split is not None and split not in _SPLITS:
        raise SetupError(f"Unknown split {split!r}: choose test (written as unseen) or dev (seen).")
    return _SPLITS[split or "test"]


def episodes_of(world: str, split: str, data: Path | None = None, placement: str = "original") -> list[Episode]:
    if world == "alfworld":
        games = [(game, trial_of(game)) for game in find_games(data, split)]
        return [
            Episode(
                str(index), trial.split("-")[0], BUDGETS[world], partial(AlfWorld, game, placement=placement), trial
            )
            for index, (game, trial) in enumerate(games)
        ]
    if placement != "original":
        raise SetupError(f"Only ALFWorld has a placement: {world} cannot be played with {placement!r}.")
    if world == "sciworld":
        return [
            Episode(f"{task}_{variation}", task, steps, partial(ScienceWorld, task, variation))
            for task, (_, _, steps) in TASKS.items()
            for variation in variations(task, split)
        ]
    if world == "babyai":
        return [
            Episode(f"{family}_{seed}", family, BUDGETS[world], partial(BabyAI, family, seed), has_example=False)
            for family in FAMILIES
            for seed in _SEEDS[split]
        ]
    raise SetupError(f"Unknown world {world!r}: choose from {', '.join(WORLDS)}.")


def sample(episodes: Sequence[Episode], families: Sequence[str] = (), per_task: int | None = None) -> list[Episode]:
    """The first few episodes of each of the families named."""
    known = list(dict.fromkeys(episode.family for episode in episodes))
    if unknown := [family for family in families if family not in known]:
        raise SetupError(f"Unknown family {unknown[0]!r}: choose from {', '.join(known)}.")
    taken, chosen = Counter[str](), list[Episode]()
    for episode in episodes:
        taken[episode.family] += 1
        if episode.family in (families or known) and taken[episode.family] <= (per_task or len(episodes)):
            chosen.append(episode)
    return chosen
