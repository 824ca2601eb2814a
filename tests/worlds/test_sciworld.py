import psutil
import pytest

from sira import create_sira
from sira.bench.worlds.catalogue import episodes_of
from sira.bench.worlds.solutions import solve
from sira.errors import SessionLost, SetupError
from sira.settings import Settings
from sira.tools.text import ScienceWorld
from sira.tools.text.sciworld import engine, manual
from sira.tools.text.sciworld.reading import things_in
from sira.tools.text.sciworld.tasks import TASKS, stated_rooms, target_of, variations
from sira.tools.text.sciworld.training import derive, training
from sira.world.beliefs import SessionBeliefs
from support.household import do, say

heavy = pytest.mark.heavy
ANIMAL, THERMOMETER = "task-3-find-animal", "task-10-use-thermometer"


def test_the_split_has_211_episodes_with_budgets():
    episodes = episodes_of("sciworld", "unseen")
    assert len({episode.id for episode in episodes}) == 211 and len(TASKS) == 24
    assert (episodes[0].id, episodes[0].budget) == ("task-1-boil_21", 100)


def test_nothing_derived_comes_from_a_test_variation():
    assert training().variations.keys() == training().examples.keys() == TASKS.keys()
    assert all(max(used) < TASKS[task][0] for task, used in training().variations.items())


def test_the_worked_example_is_not_the_episodes_own_task():
    text = training().examples[ANIMAL].task
    assert text in manual.example(ANIMAL, "Another task.")
    assert text not in manual.example(ANIMAL, text) and "find a(n)" in manual.example(ANIMAL, text)


def test_a_description_gives_things_with_what_holds_them():
    view = (
        "This room is called the kitchen. In it, you see: \n\tthe agent\n\ta substance called air\n"
        "\ta fridge. The fridge door is open. In the fridge is: a wood cup (containing orange juice), nothing.\n"
        "\ta thermometer, currently reading a temperature of 10.5 degrees celsius\n"
        "\ta table. On the table is: a red light bulb, which is off, a battery.\n"
        "\ta flower pot 7 (containing a pea plant in the adult stage with a short height, soil)\n"
        "\ta book shelf (containing A book (Emma) titled Emma by Jane Austen)\n\tunknown substance B\n"
        "You also see:\n\tA door to the hallway (that is open)"
    )
    assert things_in(view) == [
        *(("fridge", ""), ("wood cup", "fridge"), ("orange juice", "fridge"), ("thermometer", "")),
        *(("table", ""), ("red light bulb", "table"), ("battery", "table")),
        *(("flower pot 7", ""), ("pea plant", "flower pot 7"), ("soil", "flower pot 7")),
        *(("book shelf", ""), ("book", "book shelf"), ("unknown substance b", "")),
    ]


def test_the_task_text_names_the_target_and_rooms():
    task = (
        "Your task is to measure the temperature of tin, which is located around the bedroom. "
        "First, focus on the thermometer. Next, focus on the tin. The boxes are located around the kitchen."
    )
    assert (target_of(task), stated_rooms(task)) == ("thermometer", {"tin": "bedroom", "box": "kitchen"})


@heavy
def test_the_split_is_the_engines_first_ten_test_variations():
    with engine.Engine.take() as simulator:
        for task in TASKS:
            simulator.load(task, 0)
            assert variations(task, "unseen") == simulator.variations("test")[:10]
            assert set(training().variations[task]) <= set(simulator.variations("train"))
    assert max(variations(ANIMAL, "seen")) < 225


@heavy
def test_the_stored_priors_can_be_derived_again():
    derived = derive(2, (ANIMAL,))
    assert derived.rooms["animal"] == {"outside": 2} and training().rooms["animal"].keys() == {"outside"}
    assert derived.examples[ANIMAL].turns[0] == ("teleport to outside", "You teleport to the outside.")


# Not ANIMAL: the engine picks one at random, and a bee has flown off by the time that its solution is played.
@heavy
@pytest.mark.parametrize("task", ["task-3-find-non-living-thing", "task-2-power-component", "task-5-chemistry-mix"])
async def test_the_engines_solution_wins(task):
    world = ScienceWorld(task, TASKS[task][0])
    assert await solve(world) and world.turns[-1].reward == 100


@heavy
def test_the_embedded_reasoner_fetches_a_thing_of_a_class():
    world = ScienceWorld("task-3-find-non-living-thing", 3)
    create_sira("embedded", world).invoke({"messages": world.task})
    assert world.turns[-1].reward >= 70


@heavy
async def test_only_a_look_searches_a_room():
    async with ScienceWorld(THERMOMETER, 405).session() as session:
        beliefs = SessionBeliefs(Settings(prior="paper"), session)
        await say(session, "teleport to kitchen", beliefs=beliefs)
        assert beliefs.answer("where is thermometer") == "thermometer may be at: kitchen (1.00)."
        assert beliefs.answer("where is unicorn").startswith("Nothing is known")
        await say(session, "look around", "pick up thermometer", "focus on thermometer", beliefs=beliefs)
        assert beliefs.answer("where is thermometer") == "thermometer is in your inventory."
        assert beliefs.answer("where is banana") == "banana is in the kitchen, at the counter."
        assert "banana" in beliefs.answer("what is in counter") and "stove" in beliefs.answer("what is in kitchen")
        assert beliefs.answer("state").endswith("Focused on: thermometer.")


@heavy
async def test_a_stated_room_is_certain_only_to_the_paper():
    async with ScienceWorld("task-4-grow-plant", 93).session() as session:
        paper, ours = (SessionBeliefs(Settings(prior=prior), session) for prior in ("paper", "learned"))
        events = (await session.observe()).events
        for beliefs in (paper, ours):
            beliefs.update(events)
        assert len(paper.where()) == 1 and len(ours.where()) >= 9
        assert paper.where()[0].id == ours.where()[0].id


@heavy
async def test_the_oracle_refunds_unknown_commands_and_commits_the_rest_once():
    async with ScienceWorld(THERMOMETER, 405).session() as session:
        assert "No known action" in await session.objection(do("levitate"))
        await say(session, "teleport to kitchen")
        assert await session.objection(do("open door")) is None
        assert (await say(session, "open door")).summary.startswith("Ambiguous request")
        assert "numbered list" in await session.objection(do("look around"))
        assert (await say(session, "0")).ok

        await say(session, "focus on thermometer", "focus on air")
        seen = await session.observe()
        assert (seen.over, seen.won) == (True, False)
        assert session.turns[-1].reward == session.turns[-2].reward > 0  # the running maximum


@heavy
async def test_the_heap_is_capped_and_a_dead_simulator_is_replaced(monkeypatch):
    monkeypatch.setattr(engine, "_idle", [])
    earlier = set(psutil.Process().children())
    async with ScienceWorld(ANIMAL, 225).session() as session:
        [java] = set(psutil.Process().children()) - earlier
        assert "-Xmx768m" in java.environ()["JAVA_TOOL_OPTIONS"]
        java.kill()
        java.wait()
        with pytest.raises(SessionLost, match="engine failed"):
            await say(session, "look around")
    assert engine._idle == []


@heavy
def test_mistakes_are_named(monkeypatch):
    for task, variation, message in [("task-0", 0, "task is unknown"), (ANIMAL, 9999, "0 to 299")]:
        with pytest.raises(SetupError, match=message):
            _ = ScienceWorld(task, variation).task
    monkeypatch.setenv("PATH", "")
    with pytest.raises(SetupError, match="apt install"):
        engine.Engine()
