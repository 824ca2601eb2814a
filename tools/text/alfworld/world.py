"""ALFWorld as an environment."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from ....errors import SetupError
from ....state import Command, Place, PlaceFound
from ..session import Counts, TextSession, TextWorld, Turn, spoken
from . import manual, walle
from .engine import NO_EFFECT, Engine, Source
from .games import other_splits_counts, read_game, trial_of
from .goal import parse_goal, task_in
from .placement import allowed_places, table_weights, zipf_game, zipf_weights
from .reading import Reader

PLACEMENTS = ("original", "zipf")


class AlfSession(TextSession):
    world = "alfworld"

    def __init__(self, game: Path, source: Source, *, zipf: bool) -> None:
        self.engine = Engine.start(source)
        opening = self.engine.opening().removeprefix("-= Welcome to TextWorld, ALFRED! =-").strip()
        self._game, self._zipf, self._goal = game, zipf, parse_goal(task_in(opening))
        self._reader = Reader(opening, self._goal)
        super().__init__(source.problem, opening, self._reader.notes)

    def paper_prior(self, thing: str, places: Sequence[PlaceFound]) -> Sequence[float]:
        kinds, thing = [place.kind for place in places], thing.replace(" ", "")
        if self._zipf and self._goal and thing == self._goal.thing and any(weights := zipf_weights(self._goal, kinds)):
            return weights
        singular = next((name for name in (thing, thing[:-1], thing[:-2]) if name in allowed_places()), thing)
        return table_weights(singular, kinds)

    def training_counts(self) -> Counts:
        return other_splits_counts(self._game)

    def reveals(self, command: Command) -> Sequence[str]:
        found = re.fullmatch(r"(?:go to|open|examine) (.+)", spoken(command))
        return [found[1]] if found and found[1] not in self.notes.searched else []

    def reply(self, question: str, where: Callable[[str], list[Place]]) -> str | None:
        return None if self._goal else "The world model is unavailable: it could not read the task."

    def solution(self) -> list[str]:
        return self.engine.plan()

    def close(self) -> None:
        self.engine.release()

    def _step(self, command: str) -> Turn:
        reply = self.engine.step(command)
        self._reader.read(command, reply)
        won = self.engine.won
        return Turn(reply, ok=reply != NO_EFFECT, over=won, won=won, reward=float(won))

    def _objection(self, command: str) -> str | None:
        return walle.objection(command, self.notes)


class AlfWorld(TextWorld[AlfSession]):
    """One game file. With `example`, the description ends in a worked episode of the same form."""

    def __init__(self, game: str | Path, *, placement: str = "original", example: bool = False) -> None:
        super().__init__()
        if placement not in PLACEMENTS:
            raise SetupError(f"Unknown placement {placement!r}: choose from {', '.join(PLACEMENTS)}.")
        self.game, self._zipf, self._example = Path(game).expanduser().absolute(), placement == "zipf", example
        self._original = read_game(self.game)
        self.goal = parse_goal(self.task)

    @property
    def task(self) -> str:
        return task_in(self._original.grammar) or "Do the task that the first observation states."

    @property
    def description(self) -> str:
        old_dialect = "put {o} in/on {r}" in self._original.grammar
        example = manual.example(self.goal, old_dialect) if self._example and self.goal else ""
        return manual.description(old_dialect) + example

    @cached_property
    def _source(self) -> Source:
        return zipf_game(self._original, self.goal, trial_of(self.game)) if self._zipf and self.goal else self._original

    def _open(self) -> AlfSession:
        return AlfSession(self.game, self._source, zipf=self._zipf)
