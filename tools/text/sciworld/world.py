"""ScienceWorld as an environment."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TypeVar

from ....state import Command, Place, PlaceFound
from ..notes import HELD
from ..session import Counts, TextSession, TextWorld, Turn, spoken
from . import manual
from .engine import Engine
from .reading import Reader
from .tasks import ROOMS, SUCCESS_SCORE, stated_rooms, target_of
from .training import training

T = TypeVar("T")

NO_EFFECT = "No known action matches that input."
_MENU, _NOT_ON_MENU = "Ambiguous request", "Unknown action"
_STATED = 0.9  # the mass of a room that the task names
_IN_A_CONTAINER = 0.02  # its weight, beside the best room's


def _entry(table: Mapping[str, T], thing: str) -> T | None:
    """Leading words are dropped until a name matches."""
    parts = thing.split()
    endings = (" ".join(parts[start:]) for start in range(len(parts)))
    return next((table[name] for ending in endings for name in (ending, ending[:-1]) if name in table), None)


def _table_rooms(thing: str) -> set[str]:
    """Where training variations held this thing, or else things whose name ends in it."""
    rooms = training().rooms
    named = _entry(rooms, thing)
    return set(named or (room for name in rooms if name.endswith(f" {thing}") for room in rooms[name]))


class ScienceSession(TextSession):
    world = "sciworld"

    def __init__(self, task: str, variation: int) -> None:
        self._episode, self._engine = (task, variation), Engine.take()
        try:
            self._engine.load(task, variation)
            text, view = self._engine.task(), self._engine.step("look around")
        except BaseException:
            self.close()
            raise
        self._reader, self._stated, self._target = Reader(text, view), stated_rooms(text), target_of(text)
        self._best, self._menu = 0, False
        self._tried: tuple[str, Turn] | None = None  # what the oracle has already carried out
        super().__init__(f"{task}_{variation}", f"{text}\n{view}", self._reader.notes)

    def paper_prior(self, thing: str, places: Sequence[PlaceFound]) -> Sequence[float]:
        rooms = _table_rooms(thing) or ROOMS
        certainty = 1.0 if thing == self._target else _STATED
        return self._with_stated(thing, places, [float(place.id in rooms) for place in places], certainty)

    def stated_prior(self, thing: str, places: Sequence[PlaceFound], weights: Sequence[float]) -> Sequence[float]:
        pairs = list(zip(places, weights, strict=True))
        best = max(weight for place, weight in pairs if not place.parent)
        return self._with_stated(thing, places, [best * _IN_A_CONTAINER if p.parent else w for p, w in pairs], _STATED)

    def training_counts(self) -> Counts:
        scenes, rooms = training().scenes, training().rooms
        return {thing: {room: (rooms[thing].get(room, 0), n) for room in ROOMS} for thing, n in scenes.items()}

    def reveals(self, command: Command) -> Sequence[str]:
        text = spoken(command)
        room = self._reader.room if text == "look around" else re.sub(r"^(?:teleport|go) to ", "", text)
        return [room] if room in ROOMS and room not in self.notes.searched else []

    def reply(self, question: str, where: Callable[[str], list[Place]]) -> str | None:
        holders = {key: holder for key, holder in self._reader.holders.items() if self._still_there(*key)}
        if asked := re.fullmatch(r"what(?: is|'s) (?:in|on|inside) (?:the )?(.+)", question):
            inside = sorted({thing for (thing, _), holder in holders.items() if holder == asked[1]})
            if inside or (any(thing == asked[1] for thing, _ in holders) and asked[1] != "drawer"):
                return f"{asked[1]} holds: {', '.join(inside) or 'nothing that has been seen'}."
        if asked := re.fullmatch(r"where(?: is| are|'s) (?:the |an? |some )?(.+)", question):
            return self._where_is(asked[1], holders, where)
        return None

    def solution(self) -> list[str]:
        self._engine.load(*self._episode, with_solution=True)
        self._engine.step("look around")
        return self._engine.solution()

    def close(self) -> None:
        self._engine.release()

    def _where_is(
        self, thing: str, holders: dict[tuple[str, str], str], where: Callable[[str], list[Place]]
    ) -> str | None:
        names = {name for name, _ in holders}
        meant = {thing} & names or {name for name in names if name.endswith(f" {thing}")}
        if meant:
            return " ".join(
                f"{name} is in {'your' if place == HELD else 'the'} {place}{f', at the {holder}' if holder else ''}."
                for (name, place), holder in sorted(holders.items())
                if name in meant
            )
        known = thing in (*ROOMS, self._target) or _table_rooms(thing) or _entry(self._stated, thing)
        seen = any(place.probability == 1 for place in where(thing))
        return None if known or seen else f"Nothing is known about where {thing} may be."

    def _still_there(self, thing: str, place: str) -> bool:
        return thing in self.notes.contents.get(place, ())

    def _with_stated(self, thing: str, places: Sequence[PlaceFound], weights: list[float], mass: float) -> list[float]:
        room = _entry(self._stated, thing)
        if room is None:
            return weights
        shares = zip(places, weights, strict=True)
        return [mass * (place.id == room) + (1 - mass) * weight / sum(weights) for place, weight in shares]

    def _step(self, command: str) -> Turn:
        tried, self._tried = self._tried, None
        return tried[1] if tried and tried[0] == command else self._send(command)

    def _objection(self, command: str) -> str | None:
        """An oracle, and a refund rather than a look ahead: a command that the parser accepts has happened."""
        if self._menu and command and not command.isdigit():
            return "A numbered list is waiting for its answer. Give one of its numbers."
        turn = self._send(command)
        if turn.text == NO_EFFECT:
            return f"{NO_EFFECT} Use a listed command, on things that are here, by the names that you were shown."
        self._tried = command, turn
        return None

    def _send(self, command: str) -> Turn:
        reply = self._engine.step(command)
        self._reader.read(command, reply)
        self._menu, self._best = reply.startswith(_MENU), max(self._best, self._engine.score())
        ok = reply != NO_EFFECT and not reply.startswith(_NOT_ON_MENU)
        return Turn(reply, ok, over=self._engine.ended(), won=self._best >= SUCCESS_SCORE, reward=self._best)


class ScienceWorld(TextWorld[ScienceSession]):
    """One variation of a task. With `example`, the description ends in a solved training variation."""

    def __init__(self, task: str, variation: int = 0, *, example: bool = False) -> None:
        super().__init__()
        self.name, self.variation, self._example = task, variation, example

    @property
    def description(self) -> str:
        return manual.DESCRIPTION + (manual.example(self.name, self.task) if self._example else "")

    @property
    def task(self) -> str:
        return self._task

    @cached_property
    def _task(self) -> str:
        with Engine.take() as engine:
            engine.load(self.name, self.variation)
            return engine.task()

    def _open(self) -> ScienceSession:
        return ScienceSession(self.name, self.variation)
