"""The paper's two priors: ALFWorld's own placement table, and the Zipf placement drawn from it."""

import hashlib
import random
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from ....errors import SetupError
from .engine import Engine, Source, alfworld_module
from .games import kinds, relations
from .goal import Goal

_ZIPF_SEED, _ZIPF_EXPONENT = 20260923, 1.25


@cache
def allowed_places() -> dict[str, list[str]]:
    """The kinds of receptacle that may hold each kind of thing, sorted."""
    allowed: dict[str, list[str]] = {}
    for place, things in alfworld_module("gen.constants").VAL_RECEPTACLE_OBJECTS.items():
        for thing in things:
            allowed.setdefault(thing.lower(), []).append(place.lower())
    return {thing: sorted(allowed[thing]) for thing in sorted(allowed)}


@cache
def zipf_ranking() -> dict[str, list[str]]:
    shuffler = random.Random(_ZIPF_SEED)
    ranking = {thing: list(places) for thing, places in allowed_places().items()}
    for places in ranking.values():
        shuffler.shuffle(places)
    return ranking


def table_weights(thing: str, place_kinds: Sequence[str]) -> list[float]:
    return [float(kind in allowed_places().get(thing, ())) for kind in place_kinds]


def zipf_weights(goal: Goal, place_kinds: Sequence[str]) -> list[float]:
    """A kind's weight is split among its instances."""
    weights, instances = _zipf_kinds(goal, place_kinds), Counter(place_kinds)
    return [weights.get(kind, 0.0) / instances[kind] for kind in place_kinds]


def zipf_game(source: Source, goal: Goal, trial: str) -> Source:
    """The game with every target placed anew; the original if that is already won or will not load.

    It stays solvable with no need to plan: targets go only to receptacles with a spot, where anything can be taken.
    """
    changed = replace(source, problem=_replaced(source.problem, goal, trial))
    try:
        engine = Engine.start(changed)
    except SetupError:
        return source
    try:
        return source if engine.won else changed
    finally:
        engine.release()


def _zipf_kinds(goal: Goal, present: Sequence[str]) -> dict[str, float]:
    ranked = enumerate(zipf_ranking().get(goal.thing, ()), start=1)
    return {kind: rank**-_ZIPF_EXPONENT for rank, kind in ranked if kind in present and kind != goal.place}


def _replaced(problem: str, goal: Goal, trial: str) -> str:
    problem, *ending = problem.partition("(:goal")
    spots = dict(relations(problem, "receptacleAtLocation"))
    places = {name: kind for name, kind in kinds(problem, "receptacleType").items() if name in spots}
    weights = _zipf_kinds(goal, list(places.values()))
    for thing, thing_kind in kinds(problem, "objectType").items():
        if thing_kind != goal.thing or not weights:
            continue
        draw = random.Random(int(hashlib.sha256(f"{trial}\0{thing}".encode()).hexdigest()[:16], 16))
        [kind] = draw.choices(sorted(weights), [weights[kind] for kind in sorted(weights)])
        place = draw.choice(sorted(name for name in places if places[name] == kind))
        problem = re.sub(rf"\((?:inReceptacle|objectAtLocation) {re.escape(thing)} [^\s()]+\)", "", problem)
        facts = f"(inReceptacle {thing} {place}) (objectAtLocation {thing} {spots[place]})"
        problem = problem.replace("(:init", f"(:init {facts}", 1)
    return "".join([problem, *ending])
