"""Cells, as the agent counts them from where it started, and offsets in words."""

import re
from typing import NamedTuple

DEPTH, HALF_WIDTH = 6, 3  # of the view
WALL_TO_WALL = 7

Cell = tuple[int, int]


class Pose(NamedTuple):
    x: int = 0
    y: int = 0
    dx: int = 0
    dy: int = 1

    def cell(self, right: int, forward: int) -> Cell:
        return self.x + forward * self.dx + right * self.dy, self.y + forward * self.dy - right * self.dx

    def offset(self, cell: Cell) -> tuple[int, int]:
        x, y = cell[0] - self.x, cell[1] - self.y
        return x * self.dy - y * self.dx, x * self.dx + y * self.dy

    def after(self, command: str) -> "Pose":
        """If nothing is in the way."""
        moves = {
            "turn left": Pose(self.x, self.y, -self.dy, self.dx),
            "turn right": Pose(self.x, self.y, self.dy, -self.dx),
            "go forward": Pose(*self.cell(0, 1), self.dx, self.dy),
        }
        return moves.get(command, self)

    def view(self) -> list[Cell]:
        return [
            self.cell(right, forward) for right in range(-HALF_WIDTH, HALF_WIDTH + 1) for forward in range(DEPTH + 1)
        ]


def cell_name(cell: Cell) -> str:
    return f"{cell[0]},{cell[1]}"


def named_cell(name: str) -> Cell:
    x, y = name.split(",")
    return int(x), int(y)


def offset_words(right: int, forward: int) -> str:
    parts = ((right, "right" if right > 0 else "left"), (forward, "forward" if forward > 0 else "back"))
    return " and ".join(f"{abs(n)} step{'s' * (abs(n) > 1)} {way}" for n, way in parts if n) or "where you stand"


def parse_offset(text: str) -> tuple[int, int] | None:
    found = re.findall(r"(\d{1,3}) (?:steps? )?(?:to the |to my )?(left|right|forward|ahead|back|behind)", text)
    right = sum(int(n) * {"right": 1, "left": -1}.get(way, 0) for n, way in found)
    forward = sum(int(n) * {"forward": 1, "ahead": 1, "back": -1, "behind": -1}.get(way, 0) for n, way in found)
    return (right, forward) if found else None
