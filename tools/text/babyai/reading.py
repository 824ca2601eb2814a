"""Turns each view into notes, by dead reckoning."""

import re

from ....state import PlaceFound
from ..notes import HELD, Notes
from .geometry import DEPTH, HALF_WIDTH, WALL_TO_WALL, Cell, Pose, cell_name, offset_words, parse_offset

THING = r"[a-z]+ (?:ball|box|key)"


class Reader:
    def __init__(self, mission: str, view: list[str]) -> None:
        self.notes, self.pose = Notes(), Pose()
        self.walls: dict[int, tuple[int, int]] = {}  # by axis, once either of its walls has been seen
        clauses = reversed(mission.split(" after you "))
        self._wanted: list[str] = [thing for clause in clauses for thing in re.findall(THING, clause)]
        self.read("", view)

    @property
    def localised(self) -> bool:
        return len(self.walls) == 2

    def is_wall(self, cell: Cell) -> bool:
        return any(not low < cell[axis] < high for axis, (low, high) in self.walls.items())

    def read(self, command: str, view: list[str]) -> None:
        notes = self.notes
        if command != "go forward" or notes.status["ahead"] == "free":
            self.pose = self.pose.after(command)
        things: dict[Cell, list[str]] = {}
        for line in view:
            if offset := parse_offset(line):
                if thing := re.search(THING, line):
                    things[self.pose.cell(*offset)] = [thing[0]]
                else:
                    self._note_wall(self.pose.cell(*offset))
        notes.looked(HELD, re.findall(f"You carry a ({THING})", "\n".join(view)))
        for cell in self.pose.view():
            if not self.is_wall(cell):
                notes.looked(cell_name(cell), things.get(cell, []))
        if self.localised:
            self._note_cells()
        ahead = self.pose.cell(0, 1)
        notes.here = {cell_name(ahead)}
        notes.status["ahead"] = "a wall" if self.is_wall(ahead) else "a thing" if ahead in things else "free"
        self._note_facts()

    def _note_wall(self, wall: Cell) -> None:
        axis = 0 if wall[1] == self.pose.y else 1
        beyond = wall[axis] > self.pose[axis]
        self.walls[axis] = (
            (wall[axis] - WALL_TO_WALL, wall[axis]) if beyond else (wall[axis], wall[axis] + WALL_TO_WALL)
        )

    def _note_cells(self) -> None:
        (left, right), (near, far) = self.walls[0], self.walls[1]
        for cell in ((x, y) for x in range(left + 1, right) for y in range(near + 1, far)):
            name, (side, forward) = cell_name(cell), self.pose.offset(cell)
            if name not in self.notes.searched or any(self.notes.contents[name]):
                # Roughly the steps until the cell is in view: a turn, and a walk if it lies far off both axes.
                cost = 1 + (forward < 0) + max(0, min(abs(side), abs(forward)) - HALF_WIDTH)
                self.notes.found(PlaceFound(id=name, kind="cell", label=offset_words(side, forward), cost=cost))
            elif name not in self.notes.places:
                self.notes.found(PlaceFound(id=name, kind="cell"))

    def _note_facts(self) -> None:
        notes = self.notes
        if len(self._wanted) > 1 and self._wanted[0] in notes.held:
            del self._wanted[0]
        notes.facts |= {
            "sought": self._wanted[0] if self._wanted else "",
            "pose": list(self.pose),
            "sight": [DEPTH, HALF_WIDTH],
            "walls": [[axis, low, high] for axis, (low, high) in self.walls.items()],
        }
