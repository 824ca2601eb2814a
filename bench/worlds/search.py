"""How many steps a searcher with no model takes until it first sees the target, on the real ALFWorld engine."""

import math
import random
import statistics
import sys
from collections.abc import Sequence
from typing import Any

from ...settings import Settings
from ...state import Place
from ...tools.text.session import TextWorld
from ...world.beliefs import SessionBeliefs
from .catalogue import Episode
from .summary import with_interval

# Name -> the prior, and what the searcher makes of the posterior.
SEARCHERS = {
    "Memory only": ("uniform", "any"),
    "Memory, open surfaces first": ("uniform", "per step"),
    "Paper's candidates, no probabilities": ("paper", "any"),
    "Paper's belief": ("paper", "likeliest"),
    "Ours: learned prior over cost": ("learned", "per step"),
}


async def search_table(episodes: Sequence[Episode], repeats: int) -> str:
    """Ties are broken at random, `repeats` times per game. The interval is over games."""
    steps: dict[str, list[list[int]]] = {name: [] for name in SEARCHERS}
    losses: dict[str, list[float]] = {name: [] for name in SEARCHERS}
    for episode in episodes:
        world = episode.environment()
        for name, (prior, ranking) in SEARCHERS.items():
            found = [await search(world, prior, ranking, random.Random(f"{episode.id} {n}")) for n in range(repeats)]
            steps[name].append([count for count, _ in found])
            losses[name] += [-math.log(max(chance, 1e-6)) for _, chance in found]
        print(f"{episode.id}: {[games[-1] for games in steps.values()]}", file=sys.stderr)
    lines = ["| Searcher | Mean steps | Found within 5 | Within 10 | Log loss |", "|---|---|---|---|---|"]
    for name, games in steps.items():
        within = [statistics.fmean(count <= limit for game in games for count in game) for limit in (5, 10)]
        mean_steps = with_interval([statistics.fmean(game) for game in games])
        loss = f"{statistics.fmean(losses[name]):.2f}" if SEARCHERS[name][1] != "any" else "-"
        lines.append(f"| {name} | {mean_steps} | {within[0]:.0%} | {within[1]:.0%} | {loss} |")
    return "\n".join(lines)


async def search(world: TextWorld[Any], prior: str, ranking: str, ties: random.Random) -> tuple[int, float]:
    """The steps taken, and the prior probability of the place where the target turned up."""

    def merit(place: Place) -> float:
        value = {"any": 1, "likeliest": place.probability, "per step": place.probability / place.cost}[ranking]
        return round(value, 12)

    async with world.session() as session:
        beliefs = SessionBeliefs(Settings.model_validate({"prior": prior, "memory": "off"}), session)
        seen = await session.observe()
        beliefs.update(seen.events)
        target, start = beliefs.sought, {place.id: place.probability for place in beliefs.where()}
        goal = ""
        while not (found := beliefs.sightings(target)):
            places = {element.name: element for element in seen.elements if element.role == "place"}
            if not goal or places[goal].checked:
                # The paper's prior may have ruled out the true place; then any unsearched one will do.
                left = [Place(id=name, probability=1) for name, place in places.items() if not place.checked]
                options = beliefs.where() or left
                if not options:
                    return len(session.turns), 0.0
                ties.shuffle(options)
                goal = max(options, key=merit).id
            verb = (
                "go to" if places[goal].landmark != "here" else "open" if places[goal].value == "closed" else "examine"
            )
            await session.act("do", command=f"{verb} {goal}")
            seen = await session.observe()
            beliefs.update(seen.events)
        return len(session.turns), start.get(found[0][1], 0.0)
