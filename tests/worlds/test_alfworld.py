import json
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from sira import create_sira
from sira.bench.worlds.solutions import solve
from sira.errors import SetupError
from sira.settings import Settings
from sira.tools.text import AlfWorld
from sira.tools.text.alfworld.engine import Engine, alfworld_module
from sira.tools.text.alfworld.games import find_games, other_splits_counts, read_game, relations
from sira.tools.text.alfworld.goal import Goal, parse_goal
from sira.tools.text.alfworld.placement import zipf_game, zipf_ranking, zipf_weights
from sira.world.beliefs import SessionBeliefs
from support.household import TASKS, THINGS, do, say, write_game

pytestmark = pytest.mark.heavy


def public_games():
    try:
        return find_games(os.environ.get("SIRA_DATA"))
    except SetupError:
        pytest.skip("ALFWorld's games are not in the folder that SIRA_DATA names")


@pytest.mark.parametrize("old", [False, True])
@pytest.mark.parametrize("task", TASKS)
async def test_the_planner_and_the_embedded_reasoner_win(tmp_path, task, old):
    world = AlfWorld(write_game(tmp_path, task, old=old))
    assert await solve(world)
    result = (await create_sira("embedded", world).ainvoke({"messages": world.task}))["result"]
    assert (result.status, result.outcome) == ("success", "world_ended")
    assert world.turns[-1].reward == 1


@pytest.mark.parametrize("source", ["ours", "public"])
def test_the_engine_replies_as_textworlds_own_environment_does(tmp_path, source):
    import random

    import textworld

    game = write_game(tmp_path, "two") if source == "ours" else public_games()[0]
    wrapper = alfworld_module("agents.environment.alfred_tw_env").AlfredDemangler()
    arguments = sys.argv
    theirs = textworld.start(str(game), textworld.EnvInfos(won=True, admissible_commands=True), wrappers=[wrapper])
    for seed in (0, 1):  # the second round is on a rewound engine
        state, ours, chance = theirs.reset(), Engine.start(read_game(game)), random.Random(seed)
        assert ours.opening() == state.feedback
        for _ in range(15):
            assert ours.admissible() == set(state["admissible_commands"])
            choices = [*state["admissible_commands"], "sing"]
            command = chance.choices(choices, [1 if text.startswith("go") else 3 for text in choices])[0]
            state = theirs.step(command)[0]
            assert (ours.step(command), ours.won) == (state.feedback, state["won"])
        ours.release()
    sys.argv = arguments


def test_games_load_from_many_threads_and_leave_the_process_as_it_was(tmp_path):
    arguments = list(sys.argv)
    sources = [read_game(write_game(tmp_path, task)) for task in ("put", "cool", "lamp")]
    with ThreadPoolExecutor(3) as pool:
        engines = list(pool.map(Engine.start, sources))
    assert [len(engine.plan()) for engine in engines] == [5, 8, 5]
    assert sys.argv == arguments
    for engine in engines:
        engine.release()


@pytest.mark.parametrize("old", [False, True])
async def test_the_belief_follows_what_was_seen(tmp_path, old):
    async with AlfWorld(write_game(tmp_path, "lamp", old=old)).session() as session:
        beliefs = SessionBeliefs(Settings(prior="paper"), session)
        await say(session, "go to shelf 1", "go to drawer 2", beliefs=beliefs)
        assert {place.id for place in beliefs.where()} == {"countertop 1", "diningtable 1", "drawer 1", "drawer 2"}
        assert beliefs.predict(do("open drawer 2")).probability == 0.25
        assert beliefs.answer("where is desklamp") == "desklamp 1 is at shelf 1."

        assert not (await say(session, "go to moon 1", beliefs=beliefs)).ok
        assert "Location: drawer 2." in beliefs.answer("state")
        await say(session, "open drawer 2", "take pen 1 from drawer 2", beliefs=beliefs)
        assert beliefs.answer("where is pen") == "You are holding pen 1."
        assert beliefs.sought == "desklamp"

        await say(session, "put pen 1 in/on drawer 2" if old else "move pen 1 to drawer 2", beliefs=beliefs)
        assert beliefs.answer("where is pen") == "pen 1 is at drawer 2."


async def test_a_shared_spot_is_noticed(tmp_path):
    async with AlfWorld(write_game(tmp_path)).session() as session:
        assert not (await say(session, "go to drawer 1", "go to drawer 2")).ok
        near = {element.name for element in (await session.observe()).elements if element.landmark == "here"}
        assert near == {"drawer 1", "drawer 2"}
        assert "not at drawer 2" in await session.objection(do("open drawer 2"))  # the published rule is wrong here
        assert (await say(session, "open drawer 2")).ok


@pytest.mark.parametrize(
    ("before", "command", "reason"),
    [
        ([], "take apple 1 from countertop 1", "not seen"),
        (["go to countertop 1", "go to shelf 1"], "take apple 1 from countertop 1", "not at countertop 1"),
        (["go to fridge 1", "open fridge 1", "close fridge 1"], "take apple 2 from fridge 1", "is closed"),
        (["go to countertop 1", "take apple 1 from countertop 1"], "take apple 2 from fridge 1", "already hold"),
        (["go to countertop 1", "take apple 1 from countertop 1"], "move apple 1 to shelf 1", "not at shelf 1"),
        (["go to countertop 1", "take apple 1 from countertop 1"], "heat apple 1 with microwave 1", "not at micro"),
        (["go to countertop 1"], "take apple 1 from countertop 1", None),
        ([], "put apple 1 in/on shelf 1", "not holding"),
        ([], "clean apple 1 with sinkbasin 1", "not holding"),
        ([], "open safe 1", "no safe 1"),
        ([], "open fridge 1", "not at fridge 1"),
        ([], "use desklamp 1", "not seen"),
        ([], "open microwave 1", None),
        ([], "heat apple 1 with microwave 1", None),
        ([], "cool apple 1 with fridge 1", None),
    ],
)
async def test_walles_rules(tmp_path, before, command, reason):
    async with AlfWorld(write_game(tmp_path)).session() as session:
        for earlier in before:
            assert (await say(session, earlier)).ok
        objection = await session.objection(do(command))
    assert reason in objection if reason else objection is None


def test_zipf_keeps_ranks_drops_the_destination_and_splits_among_instances():
    ranks = zipf_ranking()["apple"]
    assert ranks[:3] == ["coffeetable", "garbagecan", "countertop"]
    weights = zipf_weights(Goal("apple", "garbagecan"), ["countertop", "countertop", "garbagecan", "bed", "fridge"])
    assert weights == pytest.approx([3**-1.25 / 2, 3**-1.25 / 2, 0, 0, (ranks.index("fridge") + 1) ** -1.25])


async def test_zipf_moves_only_the_targets_and_the_game_can_be_won(tmp_path):
    game = write_game(tmp_path, "two")
    source, goal = read_game(game), parse_goal(TASKS["two"][0])
    drawn = [dict(relations(zipf_game(source, goal, f"t{n}").problem, "inReceptacle")) for n in (0, 0, 1, 2, 3)]
    assert drawn[0] == drawn[1] and len({str(sorted(places.items())) for places in drawn}) > 1
    for places in drawn:
        assert places.keys() == THINGS.keys() and "DiningTable_bar_1" not in places.values()
        assert all(places[name] == THINGS[name] for name in THINGS if "Apple" not in name)
    world = AlfWorld(game, placement="zipf")
    assert await solve(world)
    async with world.session() as session:
        beliefs = SessionBeliefs(Settings(prior="paper"), session)
        await say(session, beliefs=beliefs)
        assert beliefs.where()[0].id == "countertop 1" and beliefs.probability("diningtable 1") == 0


def test_the_learned_prior_never_counts_the_split_being_played_or_the_unseen_one(tmp_path):
    unseen = write_game(tmp_path, things={"Pen_bar_1": "Shelf_bar_1"})
    seen = write_game(tmp_path, split="valid_seen", things={"Pen_bar_1": "Fridge_bar_1"})
    write_game(tmp_path, split="train", things={"Pen_bar_1": "Drawer_bar_1"})

    def found(game):
        return {kind: count for kind, count in other_splits_counts(game)["pen"].items() if count[0]}

    assert found(unseen) == {"fridge": (1, 2), "drawer": (1, 4)}
    assert found(seen) == {"drawer": (1, 2)}


def test_games_are_found_anywhere_below_the_folder(tmp_path):
    good = write_game(tmp_path / "a b" / "deep")
    write_game(tmp_path / "copy")
    write_game(tmp_path, trial="AppleSliced")
    write_game(tmp_path, split="valid_seen")
    unsolvable = write_game(tmp_path, trial="unsolvable")
    unsolvable.write_text(json.dumps(json.loads(unsolvable.read_text()) | {"solvable": False}))
    (tmp_path / "loop").symlink_to(tmp_path)
    assert find_games(tmp_path) == find_games(good.parents[2]) == find_games(good.parent) == [good]


@pytest.mark.parametrize("packing", ["zip", "xztar"])
def test_games_are_found_in_an_archive(tmp_path, home, packing):
    original = write_game(tmp_path / "loose")
    archive = Path(shutil.make_archive(tmp_path / "data" / "alfworld", packing, tmp_path / "loose"))
    [game] = find_games(archive)
    assert find_games(archive.parent) == [game] and game.is_relative_to(home)
    assert game.read_bytes() == original.read_bytes()
    archive.write_bytes(archive.read_bytes()[:200])
    with pytest.raises(SetupError, match="Cannot unpack"):
        find_games(archive)


async def test_a_missing_engine_says_how_to_get_it(tmp_path, monkeypatch):
    world = AlfWorld(write_game(tmp_path))
    monkeypatch.setattr("sira.tools.text.alfworld.engine._idle", [])
    monkeypatch.setitem(sys.modules, "fast_downward", None)
    with pytest.raises(SetupError, match=r"sira-graph\[alfworld\]"):
        await solve(world)


async def test_a_broken_game_is_named(tmp_path):
    game = write_game(tmp_path)
    game.write_text(json.dumps(json.loads(game.read_text()) | {"pddl_problem": "(define"}))
    with pytest.raises(SetupError, match="cannot load"):
        async with AlfWorld(game).session():
            pass
    game.write_text("[]")
    with pytest.raises(SetupError, match="not an ALFWorld game"):
        AlfWorld(game)


def test_the_public_unseen_split_has_134_games_whose_goals_are_understood():
    games = public_games()
    assert len(games) == 134 and all(AlfWorld(game).goal for game in games)
