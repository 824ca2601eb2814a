"""Each engine's own solution, played through our adapter with no step budget."""

import sys
from collections.abc import Sequence
from typing import Any

from ...tools.text.session import TextWorld
from .catalogue import Episode
from .summary import with_interval


async def solve(world: TextWorld[Any]) -> bool:
    async with world.session() as session:
        for command in session.solution():
            await session.act("do", command=command)
            if (await session.observe()).over:
                break
    return bool(world.turns) and world.turns[-1].won


async def solutions_report(episodes: Sequence[Episode]) -> str:
    lost: list[str] = []
    steps: list[int] = []
    for episode in episodes:
        world = episode.environment()
        lost += [] if await solve(world) else [episode.id]
        steps.append(len(world.turns))
        print(f"{episode.id}: {world.turns[-1].reward if world.turns else 0} after {steps[-1]} steps", file=sys.stderr)
    won = f"{len(episodes) - len(lost)} of {len(episodes)} won, in {with_interval(steps)} steps."
    return f"{won} Lost: {', '.join(lost)}." if lost else won
