"""Small ALFWorld games of our own for the real engine, and a way to play any text world."""

import json
import os
from pathlib import Path

import pytest

from sira.state import Command
from sira.tools.text.alfworld.engine import alfworld_module

# Two drawers share one spot.
SPOTS = {
    "CounterTop_bar_1": "a",
    "Fridge_bar_1": "b",
    "Microwave_bar_1": "c",
    "Sink_bar_1_bar_SinkBasin": "d",
    "Drawer_bar_1": "e",
    "Drawer_bar_2": "e",
    "Shelf_bar_1": "f",
    "DiningTable_bar_1": "g",
}
THINGS = {
    "Apple_bar_1": "Fridge_bar_1",
    "Apple_bar_2": "CounterTop_bar_1",
    "Mug_bar_1": "Microwave_bar_1",
    "Pen_bar_1": "Drawer_bar_1",
    "DeskLamp_bar_1": "Shelf_bar_1",
}
_ONE = (
    "(exists (?o - object ?r - receptacle)"
    " (and (objectType ?o {}Type) (receptacleType ?r {}Type) {} (inReceptacle ?o ?r)))"
)
TASKS = {
    "put": ("put some pen on shelf.", _ONE.format("Pen", "Shelf", "")),
    "clean": ("clean some mug and put it in shelf.", _ONE.format("Mug", "Shelf", "(isClean ?o)")),
    "heat": ("put a hot apple in diningtable.", _ONE.format("Apple", "DiningTable", "(isHot ?o)")),
    "cool": ("cool some mug and put it in drawer.", _ONE.format("Mug", "Drawer", "(isCool ?o)")),
    "two": (
        "find two apple and put them in diningtable.",
        "(and (inReceptacle Apple_bar_1 DiningTable_bar_1) (inReceptacle Apple_bar_2 DiningTable_bar_1))",
    ),
    "lamp": (
        "look at pen under the desklamp.",
        "(and (holds agent1 Pen_bar_1) (isToggled DeskLamp_bar_1) (atLocation agent1 loc_bar_f))",
    ),
}


def _type(name):
    return ("SinkBasin" if "Basin" in name else name.split("_")[0]) + "Type"


def problem(goal, things):
    place_types, thing_types = sorted(set(map(_type, SPOTS))), sorted(set(map(_type, things)))
    objects = [
        "agent1 - agent loc_bar_start - location",
        *(f"loc_bar_{spot} - location" for spot in sorted(set(SPOTS.values()))),
        *(f"{name} - receptacle" for name in SPOTS),
        *(f"{name} - object" for name in things),
        *(f"{name} - rtype" for name in place_types),
        *(f"{name} - otype" for name in thing_types),
    ]
    facts = ["(atLocation agent1 loc_bar_start)", *(f"(canContain {p} {t})" for p in place_types for t in thing_types)]
    for name, spot in SPOTS.items():
        facts += [f"(receptacleType {name} {_type(name)})", f"(receptacleAtLocation {name} loc_bar_{spot})"]
        facts += [f"(openable {name})"] if name.startswith(("Fridge", "Microwave", "Drawer")) else []
    for name, place in things.items():
        facts += [f"(objectType {name} {_type(name)})", f"(inReceptacle {name} {place})"]
        traits = ["toggleable"] if "Lamp" in name else ["pickupable", "cleanable", "heatable", "coolable"]
        facts += [f"(objectAtLocation {name} loc_bar_{SPOTS[place]})", *(f"({trait} {name})" for trait in traits)]
    parts = f"(:objects {' '.join(objects)})\n(:init {' '.join(facts)})\n(:goal {goal})"
    return f"(define (problem small) (:domain alfred)\n{parts})"


def write_game(folder, task="put", *, old=False, split="valid_unseen", trial="trial_1", things=THINGS):
    """`old` words it in the dialect of the paper's files."""
    info = alfworld_module("info")
    sentence, goal = TASKS[task]
    grammar = Path(info.ALFRED_TWL2_PATH).read_text().replace("UNKNOWN GOAL", sentence.rstrip("."))
    if old:
        grammar = grammar.replace("move {o} to {r}", "put {o} in/on {r}").replace("at {r.name}.", "at {lend.name}.")
        grammar = grammar.replace("You move the {o.name} to the", "You put the {o.name} in/on the")
    game = {
        "pddl_domain": Path(info.ALFRED_PDDL_PATH).read_text(),
        "grammar": grammar,
        "pddl_problem": problem(goal, things),
        "solvable": True,
    }
    path = Path(folder, "json_2.1.1", split, f"{task}-small", trial, "game.tw-pddl")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(game))
    return path


def public_data(name):
    """A file below the folder that SIRA_DATA names."""
    folder = os.environ.get("SIRA_DATA")
    found = folder and next(Path(folder).rglob(name), None)
    return found or pytest.skip(f"{name} is not in the folder that SIRA_DATA names")


def do(text):
    return Command(name="do", args={"command": text})


async def say(session, *commands, beliefs=None):
    """Returns the last result, and feeds the belief all that was seen."""
    result = None
    for command in commands:
        result = await session.act("do", command=command)
    if beliefs:
        beliefs.update((await session.observe()).events)
    return result
