"""BabyAI-Text as an environment."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from ....errors import SetupError
from ....state import Command, Place, PlaceFound
from ..extras import require
from ..session import TextSession, TextWorld, Turn, spoken
from . import replies
from .geometry import cell_name, named_cell
from .level import FAMILIES, describe, make_level
from .reading import Reader

COMMANDS = ("turn left", "turn right", "go forward", "pick up", "drop", "toggle")  # in MiniGrid's order
UNKNOWN = f"Unknown command. Use exactly one of: {', '.join(COMMANDS)}."
_DESCRIPTION = """\
You stand on a grid in a walled room, and see only what is ahead of you and up to 3 steps to each side. \
Positions are given from where you stand and face. You have gone to a thing when it is 1 step forward. \
You can carry one thing at a time.
Commands:
- turn left
- turn right
- go forward: one step, if that cell is free
- pick up: the thing 1 step forward
- drop: what you carry, onto the free cell 1 step forward
- toggle: open the thing 1 step forward
Queries here: query what is at OFFSET; query searched OFFSET; query seen; query map. \
An OFFSET stands for a PLACE, and is written as in: 2 steps left and 1 step forward."""


class BabySession(TextSession):
    world = "babyai"

    def __init__(self, episode: str, level: Any) -> None:
        self._level, self._view = level, describe(level)
        self._reader = Reader(level.mission, self._view)
        super().__init__(episode, f"Your task is to: {level.mission}.\n{self._text()}", self._reader.notes)

    def paper_prior(self, thing: str, places: Sequence[PlaceFound]) -> Sequence[float]:
        return [float(not replies.beside_start(named_cell(place.id))) for place in places]

    def reveals(self, command: Command) -> Sequence[str]:
        pose = self._reader.pose.after(spoken(command))
        return [] if pose == self._reader.pose else [cell_name(cell) for cell in pose.view()]

    def reply(self, question: str, where: Callable[[str], list[Place]]) -> str | None:
        return replies.reply(self._reader, question, where)

    def solution(self) -> list[str]:
        level = make_level(self._level.family, self._level.np_random_seed)
        bot = require("minigrid.utils.baby_ai_bot", "babyai").BabyAIBot(level)
        commands: list[str] = []
        while True:
            action = int(bot.replan())
            commands.append(COMMANDS[action])
            if any(level.step(action)[2:4]):
                return commands

    def close(self) -> None:
        self._level.close()

    def _step(self, command: str) -> Turn:
        command = command.rstrip(".")
        if command not in COMMANDS:
            return Turn(UNKNOWN, ok=False)
        _, reward, ended, timed_out, _ = self._level.step(COMMANDS.index(command))
        before, self._view = self._view, describe(self._level)
        self._reader.read(command, self._view)
        moved = self._view != before or command.startswith("turn")
        return Turn(self._text(), moved, ended or timed_out, reward > 0, float(reward), is_out_of_steps=timed_out)

    def _objection(self, command: str) -> str | None:
        """An oracle: it reads the true grid."""
        ahead, carried = self._level.grid.get(*self._level.front_pos), self._level.carrying
        if way := re.match(r"(?:go|move|walk|step) (?:to the )?(left|right|back)", command):
            return f"You can only go forward. Turn {'twice' if way[1] == 'back' else way[1]} first."
        match command.rstrip("."):
            case "go forward" if ahead:
                return f"A {ahead.type} blocks the way. Turn first."
            case "pick up" if carried:
                return "Your hands are full. Drop what you carry first."
            case "pick up" if not (ahead and ahead.can_pickup()):
                return "There is nothing to pick up 1 step forward. Stand facing the thing first."
            case "drop" if not carried:
                return "You carry nothing."
            case "drop" if ahead:
                return f"A {ahead.type} is in the cell ahead. Face a free cell first."
            case "toggle" if not ahead:
                return "There is nothing to toggle 1 step forward."
            case _:
                return None

    def _text(self) -> str:
        return "\n".join(self._view)


class BabyAI(TextWorld[BabySession]):
    """One mission of a family, drawn from the seed."""

    def __init__(self, family: str = "goto", seed: int = 0) -> None:
        super().__init__()
        if family not in FAMILIES:
            raise SetupError(f"Unknown BabyAI family {family!r}: choose from {', '.join(FAMILIES)}.")
        if seed < 0:
            raise SetupError(f"The seed must be 0 or more, not {seed}.")
        self.family, self.seed = family, seed

    @property
    def description(self) -> str:
        return _DESCRIPTION

    @property
    def task(self) -> str:
        return make_level(self.family, self.seed).mission

    def _open(self) -> BabySession:
        return BabySession(f"{self.family}_{self.seed}", make_level(self.family, self.seed))
