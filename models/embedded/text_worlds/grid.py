"""Errands on a grid: the shortest walk to face a thing, or to see where it may be."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ....state import Element, Place
from .errands import Errand

Cell = tuple[int, int]
Pose = tuple[int, int, int, int]  # x, y and the heading

_HELD = "inventory"
_LONGEST_WALK = 24


class Grid:
    """Built from the facts `pose`, `sight` and `walls`, which the agent has reckoned from its views."""

    def __init__(self, facts: Mapping[str, Any], seen: Sequence[Element], places: Sequence[Place]) -> None:
        self._pose: Pose = tuple(facts["pose"])
        self._depth, self._half_width = facts["sight"]
        self._walls: list[list[int]] = facts["walls"]
        things = [element for element in seen if element.role == "thing"]
        self._held = [thing.name for thing in things if thing.context == _HELD]
        self._things = {_cell(thing.context): thing.name for thing in things if thing.context != _HELD}
        self._chances = {_cell(place.id): place.probability for place in places if place.id != _HELD}

    def next_commands(self, errands: Sequence[Errand], done: Sequence[str]) -> list[str]:
        """Best first. `done` holds the commands carried out so far."""
        for errand in errands:
            if errand.act != "reach" and errand.thing not in self._held:
                if self._held:
                    return self._approach(self._is_free, "drop")
                return self._seek(errand.thing, "pick up", done)
            if errand.act == "reach":
                return self._seek(errand.thing, "turn left", done)
            if errand.act == "put_beside":
                beside = {
                    near for cell in self._cells_of(errand.other) for near in _around(cell) if self._is_free(near)
                }
                return self._approach(beside.__contains__, "drop") if beside else self._explore(done)
        return []

    def _seek(self, thing: str, then: str, done: Sequence[str]) -> list[str]:
        cells = self._cells_of(thing)
        return self._approach(cells.__contains__, then) if cells else self._explore(done)

    def _approach(self, wanted: Callable[[Cell], bool], then: str) -> list[str]:
        walk = next((walk for pose, walk in self._walks() if wanted(_ahead(pose))), None)
        return [] if walk is None else walk[:1] or [then]

    def _explore(self, done: Sequence[str]) -> list[str]:
        gains: dict[str, float] = {}
        for pose, walk in self._walks() if self._chances else ():
            chance = sum(chance for cell, chance in self._chances.items() if self._sees(pose, cell))
            if walk and chance:
                gains[walk[0]] = max(gains.get(walk[0], 0), chance / len(walk))
        if gains:
            return sorted(gains, key=lambda command: -gains[command])
        # With no belief to go by: look all round, then move on three steps.
        since = "".join("f" if command == "go forward" else "t" for command in done)
        walking = since.endswith(("ttt", "tf", "tff")) and self._is_free(_ahead(self._pose))
        return ["go forward" if walking else "turn left"]

    def _walks(self) -> Iterator[tuple[Pose, list[str]]]:
        """Every pose within reach, nearest first."""
        queue, visited = deque([(self._pose, list[str]())]), {self._pose}
        while queue:
            pose, walk = queue.popleft()
            yield pose, walk
            x, y, dx, dy = pose
            moves = {"turn left": (x, y, -dy, dx), "turn right": (x, y, dy, -dx)}
            if self._is_free(_ahead(pose)):
                moves = {"go forward": (x + dx, y + dy, dx, dy), **moves}
            for command, after in moves.items():
                if after not in visited and len(walk) < _LONGEST_WALK:
                    visited.add(after)
                    queue.append((after, [*walk, command]))

    def _sees(self, pose: Pose, cell: Cell) -> bool:
        x, y = cell[0] - pose[0], cell[1] - pose[1]
        return 0 <= x * pose[2] + y * pose[3] <= self._depth and abs(x * pose[3] - y * pose[2]) <= self._half_width

    def _is_free(self, cell: Cell) -> bool:
        return cell not in self._things and all(low < cell[axis] < high for axis, low, high in self._walls)

    def _cells_of(self, thing: str) -> set[Cell]:
        return {cell for cell, name in self._things.items() if name.endswith(thing)}


def _cell(name: str) -> Cell:
    x, y = name.split(",")
    return int(x), int(y)


def _ahead(pose: Pose) -> Cell:
    return pose[0] + pose[2], pose[1] + pose[3]


def _around(cell: Cell) -> list[Cell]:
    return [(cell[0] + dx, cell[1] + dy) for dx, dy in ((0, 1), (1, 0), (0, -1), (-1, 0))]
