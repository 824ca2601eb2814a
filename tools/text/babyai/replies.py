"""Answers to queries, in offsets from where the agent stands."""

import re
from collections.abc import Callable

from ....state import Place
from ..notes import HELD
from .geometry import Cell, cell_name, named_cell, offset_words, parse_offset
from .reading import Reader

USAGE = "Ask one of: where is THING; what is at OFFSET; searched OFFSET; seen; map; state. An offset: 2 steps left."
_ARROWS = {(0, 1): "^", (1, 0): ">", (0, -1): "v", (-1, 0): "<"}
_LETTERS = {"ball": "O", "box": "B", "key": "K"}
_UNPLACED = "The room is not mapped yet: turn until you have seen two walls that meet at a corner."


def reply(reader: Reader, question: str, where: Callable[[str], list[Place]]) -> str:
    notes, offset = reader.notes, parse_offset(question)
    if asked := re.fullmatch(r"where(?: is| are|'s) (?:the |an? )?(.+)", question):
        return _where_is(reader, asked[1], where(asked[1]))
    if offset and re.match(r"what(?: is|'s) at|(?:have i )?searched", question):
        cell = reader.pose.cell(*offset)
        seen = cell_name(cell) in notes.searched or reader.is_wall(cell)
        if "searched" in question:
            return "Yes, it has been seen." if seen else "No, it has not been seen."
        things = "a wall" if reader.is_wall(cell) else ", ".join(notes.contents.get(cell_name(cell), []))
        return f"At {offset_words(*offset)}: {things or 'nothing' if seen else 'not seen yet'}."
    if question == "seen":
        return " ".join(_sightings(reader, "")) or "You have seen no objects."
    if question == "map":
        return _map(reader)
    if question in ("state", "status"):
        return f"Inventory: {', '.join(notes.held) or 'nothing'}.\n{_map(reader)}"
    return USAGE


def _sightings(reader: Reader, thing: str) -> list[str]:
    return [
        f"You carry the {name}."
        if place == HELD
        else f"The {name} is {offset_words(*reader.pose.offset(named_cell(place)))}."
        for place, names in reader.notes.contents.items()
        for name in names
        if name.endswith(thing)
    ]


def _where_is(reader: Reader, thing: str, places: list[Place]) -> str:
    if known := _sightings(reader, thing):
        return " ".join(known)
    if not reader.localised:
        return f"The {thing} has not been seen. {_UNPLACED}"
    if not places:
        return f"The {thing} has not been seen, and no candidate cell is known."
    chances = {reader.pose.offset(named_cell(p.id)): p.probability for p in places if p.id != HELD}
    nearest = sorted(chances, key=lambda offset: (abs(offset[0]) + abs(offset[1]), offset))[:5]
    ways = {"ahead": 0.0, "behind": 0.0, "left": 0.0, "right": 0.0}
    for (right, forward), chance in chances.items():
        along, across = "ahead" if forward > 0 else "behind", "right" if right > 0 else "left"
        ways[along if abs(forward) >= abs(right) else across] += chance
    return (
        f"The {thing} has not been seen. {len(places)} cells remain, each at {places[0].probability:.2f}. "
        f"Nearest: {'; '.join(offset_words(*offset) for offset in nearest)}. "
        f"By direction: {', '.join(f'{way} {mass:.0%}' for way, mass in ways.items() if mass > 0.04)}."
    )


def _map(reader: Reader) -> str:
    if not reader.localised:
        return _UNPLACED

    def mark(cell: Cell) -> str:
        if cell == reader.pose[:2]:
            return _ARROWS[reader.pose.dx, reader.pose.dy]
        if reader.is_wall(cell):
            return "#"
        if things := reader.notes.contents.get(cell_name(cell)):
            return _LETTERS[things[0].split()[-1]]
        return "." if cell_name(cell) in reader.notes.searched or beside_start(cell) else "?"

    (left, right), (near, far) = reader.walls[0], reader.walls[1]
    rows = ("".join(mark((x, y)) for x in range(left, right + 1)) for y in range(far, near - 1, -1))
    return "\n".join([*rows, "The arrow is you; # wall, . ruled out, ? candidate, O ball, B box, K key."])


def beside_start(cell: Cell) -> bool:
    """The level never puts a thing there."""
    return abs(cell[0]) + abs(cell[1]) < 2
