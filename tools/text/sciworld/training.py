"""Room counts and worked examples, derived from the training variations and stored in training.json."""

import re
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from .engine import Engine
from .reading import Reader
from .tasks import ROOMS, SUCCESS_SCORE, TASKS, target_of

FILE = Path(__file__).with_name("training.json")
_LONGEST_REPLY = 700


class Example(BaseModel):
    task: str
    turns: list[tuple[str, str]]  # command and reply


class Training(BaseModel):
    version: int = 1
    source: str = "Derived from the training variations of ScienceWorld (Wang et al., 2022; Apache-2.0)."
    variations: dict[str, list[int]] = {}
    scenes: dict[str, int] = {}  # per thing, the variations that held it
    rooms: dict[str, dict[str, int]] = {}  # per thing and room, those that held it there
    examples: dict[str, Example] = {}


@cache
def training() -> Training:
    return Training.model_validate_json(FILE.read_bytes())


def derive(per_task: int, tasks: tuple[str, ...] = tuple(TASKS)) -> Training:
    """Walks through every room of some training variations, evenly spaced, of each task."""
    derived, scenes = Training(), Counter[str]()
    rooms: defaultdict[str, Counter[str]] = defaultdict(Counter)
    with Engine.take() as engine:
        for task in tasks:
            engine.load(task, 0)
            train = engine.variations("train")
            derived.variations[task] = sorted({train[n * len(train) // per_task] for n in range(per_task)})
            for variation in derived.variations[task]:
                found = _tour(engine, task, variation)
                scenes.update({thing for thing, _ in found})
                for thing, room in sorted(found):
                    rooms[thing][room] += 1
            examples = (_example(engine, task, variation) for variation in derived.variations[task])
            if example := next(filter(None, examples), None):
                derived.examples[task] = example
    derived.scenes, derived.rooms = dict(sorted(scenes.items())), {name: dict(rooms[name]) for name in sorted(rooms)}
    return derived


def _tour(engine: Engine, task: str, variation: int) -> set[tuple[str, str]]:
    engine.load(task, variation)
    text = engine.task()
    reader = Reader(text, engine.step("look around"))
    for room in ROOMS:
        if room not in reader.notes.searched:
            engine.step(f"teleport to {room}")
            reader.read("look around", engine.step("look around"))
    found = {(thing, room) for room in ROOMS for thing in reader.notes.contents[room]}
    if "find a(n)" in text:
        # A class of things, such as `animal`, is in no description: it is where the solution finds one.
        engine.load(task, variation, with_solution=True)
        reader = Reader(text, engine.step("look around"))
        for command in engine.solution():
            if command.startswith("focus on"):
                return {*found, (target_of(text), reader.room)}
            reader.read(command, engine.step(command))
    return found


def _example(engine: Engine, task: str, variation: int) -> Example | None:
    """The engine's solution with teleports for its walks, if that still succeeds."""
    engine.load(task, variation, with_solution=True)
    commands: list[str] = []
    for command in engine.solution():
        if walk := re.fullmatch(r"go to (.+)", command):
            commands = commands[:-1] if commands and commands[-1].startswith("teleport") else commands
            commands.append(f"teleport to {walk[1]}")
        elif not command.startswith("open door"):
            commands.append(command)
    example = Example(task=engine.task(), turns=[])
    for command in commands:
        reply = " ".join(engine.step(command).partition("You also see")[0].replace("\n\t", "; ").split())
        if not re.search("already open|^No known action", reply):
            example.turns.append((command, reply if len(reply) <= _LONGEST_REPLY else f"{reply[:_LONGEST_REPLY]}..."))
        if engine.ended():
            break
    return example if engine.score() >= SUCCESS_SCORE else None
