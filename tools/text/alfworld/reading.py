"""Turns the engine's replies, in either dialect, into notes."""

import re

from ....state import PlaceFound
from ..notes import HELD, Notes, kind_of
from .engine import NO_EFFECT
from .goal import Goal

NAME = r"[a-z]+ \d+"
_USUALLY_CLOSED = {"cabinet", "drawer", "fridge", "microwave", "safe"}  # looking takes a step more
_TREATED = {"clean": "clean", "heat": "hot", "cool": "cool"}


class Reader:
    def __init__(self, opening: str, goal: Goal | None) -> None:
        self.notes, self._goal = Notes(), goal
        self._neighbours: dict[str, set[str]] = {}  # receptacles that share a spot
        for name in re.findall(rf"\ban? ({NAME})", opening.partition("Your task")[0]):
            self.notes.found(PlaceFound(id=name, kind=kind_of(name)))
        self._sum_up()

    def read(self, command: str, reply: str) -> None:
        notes = self.notes
        target = command.removeprefix("go to ")
        if target != command and target in notes.places:
            if reply != NO_EFFECT:
                notes.facts["location"] = target
                notes.here = self._neighbours.setdefault(target, {target})
            elif notes.here:
                self._within_reach(target)  # only a step to the same spot fails
        if facing := re.match(r"You are facing the (.*?)\.", reply):
            for name in re.findall(NAME, facing[1]):
                self._within_reach(name)
        if opened := re.search(rf"The ({NAME}) is (open|closed)\.", reply):
            notes.states[opened[1]] = opened[2]
            self._within_reach(opened[1])
        if closed := re.match(rf"You close the ({NAME})", reply):
            notes.states[closed[1]] = "closed"
        if listing := re.search(rf"(?:On the ({NAME}),|The ({NAME}) is open\. In it,) you see (.*)", reply):
            self._within_reach(listing[1] or listing[2])
            notes.looked(listing[1] or listing[2], re.findall(NAME, listing[3]))
            if listing[1]:
                notes.states[listing[1]] = "a surface"
        if taken := re.match(rf"You pick up the ({NAME}) from the ({NAME})", reply):
            notes.moved(taken[1], taken[2], HELD)
        if put := re.match(rf"You (?:put|move) the ({NAME}) (?:in/on|to) the ({NAME})", reply):
            notes.moved(put[1], HELD, put[2])
        if treated := re.match(rf"You (clean|heat|cool) the ({NAME})", reply):
            notes.states[treated[2]] = _TREATED[treated[1]]
        self._sum_up()

    def _within_reach(self, place: str) -> None:
        self.notes.here |= self._neighbours.get(place, {place})
        self._neighbours.update(dict.fromkeys(self.notes.here, self.notes.here))

    def _sum_up(self) -> None:
        notes, goal = self.notes, self._goal
        for name, place in list(notes.places.items()):
            state = notes.states.get(name) or ("closed" if place.kind in _USUALLY_CLOSED else "open")
            if name not in notes.searched:
                cost = max(1, (name not in notes.here) + (state == "closed"))
                notes.found(PlaceFound(id=name, kind=place.kind, cost=cost))
        if goal:
            needs_light = goal.lamp and goal.thing in map(kind_of, notes.held)
            notes.facts |= {"sought": goal.lamp if needs_light else goal.thing, "count": goal.count}
