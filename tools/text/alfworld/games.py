"""Game files: finding them, reading them, and counting where things lie in the splits not being played."""

import json
import os
import re
from collections import Counter, defaultdict
from functools import lru_cache
from pathlib import Path

from ....errors import SetupError
from ....files import read_text
from ..session import Counts
from .archives import GAME_FILE, LARGEST_GAME, archives_at, unpacked
from .engine import Source

SPLITS = {"unseen": "valid_unseen", "seen": "valid_seen", "train": "train"}
_ALL_SPLITS = {*SPLITS.values(), "valid_train"}
_HOW = "get the games with `alfworld-download`, and pass a folder that holds them with --data"


def find_games(data: str | Path | None, split: str = "unseen") -> list[Path]:
    """The solvable games of a split anywhere below the folder, packed or not, in the order of their trial paths."""
    if data is None:
        raise SetupError(f"ALFWorld needs its game files: {_HOW}.")
    folder = Path(data).expanduser().absolute()
    if not folder.is_dir() and not archives_at(folder):
        raise SetupError(f"{folder} is not a folder or an archive: {_HOW}.")
    games = _games_below(folder) or [game for file in archives_at(folder) for game in _games_below(unpacked(file))]
    # Games outside any split's folder are the user's own, and are all played.
    wanted = SPLITS[split] if any(map(_split_folder, games)) else ""
    trials = {trial_of(game): game for game in reversed(games) if _split_name(game) == wanted}
    playable = [trials[trial] for trial in sorted(trials) if _playable(trials[trial])]
    if not playable:
        raise SetupError(f"No {SPLITS[split]} games ({GAME_FILE} files) are below {folder}: {_HOW}.")
    return playable


def trial_of(game: Path) -> str:
    """The game's name on any machine: its folder's path within the split."""
    split = _split_folder(game)
    return (game.parent.relative_to(split) if split else Path(*game.parts[-3:-1])).as_posix()


def read_game(game: Path) -> Source:
    fields = _fields(game)
    return Source(str(fields["pddl_domain"]), str(fields["grammar"]), str(fields["pddl_problem"]))


def relations(problem: str, predicate: str) -> list[tuple[str, str]]:
    """The pairs for which the predicate holds at the start."""
    return re.findall(rf"\({predicate} ([^\s?()]+) ([^\s?()]+)\)", problem.partition("(:goal")[0])


def kinds(problem: str, predicate: str) -> dict[str, str]:
    return {name: kind.removesuffix("Type").lower() for name, kind in relations(problem, predicate)}


def other_splits_counts(game: Path) -> Counts:
    """From the full contents of the splits beside the game's own. The unseen split is never counted."""
    split = _split_folder(game)
    return _counts_beside(split) if split else {}


@lru_cache(maxsize=4)
def _counts_beside(split: Path) -> Counts:
    finds: Counter[tuple[str, str]] = Counter()
    looks: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for other in sorted(_ALL_SPLITS - {split.name, SPLITS["unseen"]}):
        for game in _games_below(split.parent / other):
            problem = read_game(game).problem
            things, places = kinds(problem, "objectType"), kinds(problem, "receptacleType")
            held = {(things[o], r) for o, r in relations(problem, "inReceptacle") if o in things and r in places}
            finds.update((thing, places[place]) for thing, place in held)
            for thing in {thing for thing, _ in held}:
                looks[thing].update(places.values())
    return {thing: {kind: (finds[thing, kind], n) for kind, n in tried.items()} for thing, tried in looks.items()}


def _games_below(folder: Path) -> list[Path]:
    games: list[Path] = []
    visited: set[Path] = set()
    for root, children, names in os.walk(folder, followlinks=True):
        real = Path(root).resolve()
        children[:] = [] if real in visited else sorted(children)
        if GAME_FILE in names and real not in visited:
            games.append(Path(root, GAME_FILE))
        visited.add(real)
    return games


def _split_folder(game: Path) -> Path | None:
    return next((folder for folder in list(game.parents)[:3] if folder.name in _ALL_SPLITS), None)


def _split_name(game: Path) -> str:
    return folder.name if (folder := _split_folder(game)) else ""


def _playable(game: Path) -> bool:
    return not re.search("movable|Sliced", trial_of(game)) and bool(_fields(game).get("solvable", True))


def _fields(game: Path) -> dict[str, object]:
    text = read_text(game, LARGEST_GAME)
    try:
        fields: dict[str, object] = json.loads(text)
        if all(isinstance(fields[name], str) for name in ("pddl_domain", "grammar", "pddl_problem")):
            return fields
    except (ValueError, KeyError, TypeError):
        pass
    raise SetupError(f"{game} is not an ALFWorld game: it must be JSON with pddl_domain, grammar and pddl_problem.")
