import json
import random
from pathlib import Path

import pytest

from sira import create_sira
from sira.bench.worlds.catalogue import episodes_of
from sira.bench.worlds.solutions import solve
from sira.settings import Settings
from sira.tools.text import BabyAI
from sira.tools.text.babyai.geometry import Pose, cell_name
from sira.tools.text.babyai.level import FAMILIES, describe, make_level
from sira.tools.text.babyai.world import COMMANDS
from sira.world.beliefs import SessionBeliefs
from support.household import do, public_data, say

pytestmark = pytest.mark.heavy


def test_the_describer_gives_the_published_first_views():
    from minigrid.core.world_object import Ball, Box, Key

    layouts = json.loads(public_data("babyai-layouts.json").read_text())
    assert len(layouts) == 100
    for layout in layouts.values():
        level = make_level("goto", 0)
        for x in range(1, 7):
            for y in range(1, 7):
                level.grid.set(x, y, None)
        for colour, kind, x, y in layout["objects"]:
            level.grid.set(x, y, {"ball": Ball, "box": Box, "key": Key}[kind](colour))
        level.agent_pos, level.agent_dir = tuple(layout["agent"]), layout["dir"]
        assert describe(level) == layout["first_view"]


async def test_the_bot_wins_all_100_episodes_and_nothing_is_printed(capsys):
    import minigrid  # noqa: F401  (pygame greets on import)

    capsys.readouterr()
    worlds = [episode.environment() for episode in episodes_of("babyai", "unseen")]
    assert [await solve(world) for world in worlds] == [True] * 100
    assert all(0 < world.turns[-1].reward < 1 for world in worlds)
    assert not any(name in world.task for world in worlds for name in ("yellow box", "red key", "green ball"))
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("family", FAMILIES)
def test_the_embedded_reasoner_wins(family):
    world = BabyAI(family, 31)
    result = create_sira("embedded", world, settings={"max_steps": 64}).invoke({"messages": world.task})["result"]
    assert result.status == "success"


@pytest.mark.parametrize("prior", ["paper", "learned"])
@pytest.mark.parametrize("seed", range(12))
async def test_on_a_random_walk_the_belief_and_the_oracle_stay_true(seed, prior):
    level, chance = make_level("putnext", seed), random.Random(seed)
    (x, y), (dx, dy) = level.agent_pos, level.dir_vec
    start = Pose(x, -y, dx, -dy)  # MiniGrid's y runs downwards
    async with BabyAI("putnext", seed).session() as session:
        beliefs = SessionBeliefs(Settings(prior=prior), session)
        for command in chance.choices(COMMANDS[:5], k=40):
            objection, result = await session.objection(do(command)), await say(session, command, beliefs=beliefs)
            if level.step(COMMANDS.index(command))[2]:
                break
            assert result.ok == (objection is None)
            for x, y in ((x, y) for x in range(1, 7) for y in range(1, 7) if level.grid.get(x, y)):
                name = f"{level.grid.get(x, y).color} {level.grid.get(x, y).type}"
                if beliefs.places:
                    assert beliefs.probability(cell_name(start.offset((x, -y))), name) > 0


async def test_queries_speak_in_offsets():
    async with BabyAI("goto", 1).session() as session:
        beliefs = SessionBeliefs(Settings(prior="paper"), session)
        await say(session, beliefs=beliefs)
        assert "11 cells remain, each at 0.09. Nearest: 1 step left and 1 step back" in beliefs.answer(
            "where is yellow key"
        )
        assert beliefs.answer("map").splitlines()[4:7] == ["#..^...#", "#??.???#", "#??????#"]
        assert beliefs.answer("what is at 4 steps forward") == "At 4 steps forward: a wall."
        assert beliefs.answer("searched 2 steps back").startswith("No")
        assert beliefs.predict(do("turn right")).probability == pytest.approx(7 / 11)
        await say(session, "turn left", beliefs=beliefs)
        assert beliefs.answer("where is the yellow key") == "The yellow key is 2 steps left and 2 steps forward."
        assert beliefs.answer("seen") == beliefs.answer("where is key")
        assert "Turn left first" in await session.objection(do("go left"))


async def test_before_two_walls_are_seen_all_mass_is_elsewhere():
    async with BabyAI("goto", 2).session() as session:
        beliefs = SessionBeliefs(Settings(prior="paper"), session)
        await say(session, beliefs=beliefs)
        assert beliefs.elsewhere("red ball") == 1 and "two walls" in beliefs.answer("where is red ball")


def test_the_manuals_example_runs(capsys):
    """The other pages' examples run without the extras, so this one is marked `py`."""
    manual = (Path(__file__).parents[2] / "docs" / "text-worlds.md").read_text()
    exec(manual.partition("```py\n")[2].partition("```")[0], {})
    assert "success" in capsys.readouterr().out
