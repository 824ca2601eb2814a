"""A MixedTrainLocal level without distractors, on stock MiniGrid, and its description in words."""

import re
from functools import cache
from typing import Any

from ..extras import require
from .geometry import DEPTH, HALF_WIDTH, offset_words

FAMILIES = ("goto", "pickup", "putnext", "pick_up_seq_go_to")
_HELD_OUT = re.compile("yellow box|red key|green ball")  # kept for tests of generalisation


def make_level(family: str, seed: int) -> Any:
    level = _level_class()(room_size=8, num_rows=1, num_cols=1)
    level.family = family
    level.reset(seed=seed)
    return level


@cache
def _level_class() -> type:
    base = require("minigrid.envs.babyai.core.roomgrid_level", "babyai").RoomGridLevel
    return type("MixedTrainLocal", (base,), {"gen_mission": _draw_mission})


def _draw_mission(level: Any) -> None:
    """Redraws here, since MiniGrid prints each draw that it rejects."""
    room_grid = require("minigrid.core.roomgrid", "babyai").RoomGrid
    rejected = require("minigrid.envs.babyai.core.roomgrid_level", "babyai").RejectSampling
    while True:
        level.place_agent()
        things = level.add_distractors(num_distractors=1 + (level.family in FAMILIES[2:]), all_unique=False)
        level.instrs = _instruction(level, things)
        try:
            level.check_objs_reachable()
            level.validate_instrs(level.instrs)
            if not _HELD_OUT.search(level.instrs.surface(level)):
                return
        except rejected:
            pass
        room_grid._gen_grid(level, level.width, level.height)


def _instruction(level: Any, things: list[Any]) -> Any:
    verifier = require("minigrid.envs.babyai.core.verifier", "babyai")
    first, *rest = (verifier.ObjDesc(thing.type, thing.color) for thing in level._rand_subset(things, len(things)))
    if not rest:
        return verifier.GoToInstr(first) if level.family == "goto" else verifier.PickupInstr(first)
    if level.family == "putnext":
        return verifier.PutNextInstr(first, *rest)
    pick_up, go_to = verifier.PickupInstr(first), verifier.GoToInstr(*rest)
    return verifier.BeforeInstr(pick_up, go_to) if level._rand_bool() else verifier.AfterInstr(go_to, pick_up)


def describe(level: Any) -> list[str]:
    """What is carried, the walls straight ahead and to each side, then each thing in view from left to right."""
    grid, visible = level.gen_obs_grid()

    def at(right: int, forward: int) -> Any:
        x, y = HALF_WIDTH + right, DEPTH - forward
        return grid.get(x, y) if visible[x, y] and (right or forward) else None

    lines = [f"You carry a {level.carrying.color} {level.carrying.type}"] if level.carrying else []
    for (right, forward), reach in (((0, 1), DEPTH), ((-1, 0), HALF_WIDTH), ((1, 0), HALF_WIDTH)):
        offsets = ((right * steps, forward * steps) for steps in range(1, reach + 1))
        nearest = next((offset for offset in offsets if at(*offset)), None)
        if nearest and at(*nearest).type == "wall":
            lines.append(f"You see a wall {offset_words(*nearest)}")
    for right in range(-HALF_WIDTH, HALF_WIDTH + 1):
        for forward in range(DEPTH, -1, -1):
            if (thing := at(right, forward)) and thing.type != "wall":
                lines.append(f"You see a {thing.color} {thing.type} {offset_words(right, forward)}")
    return lines
