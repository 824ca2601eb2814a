"""What the graph relies on, held against every environment."""

import asyncio
from dataclasses import dataclass

import pytest

from sira import Browser, create_sira
from sira.actions import OWN_ACTIONS, parse_command
from sira.state import ActionResult, Command, Observation, Risk
from sira.tools.text import AlfWorld, BabyAI, ScienceWorld
from support.household import do, write_game
from support.model import FakeModel


@dataclass
class Case:
    environment: object
    works: Command  # and changes what is seen
    fails: Command


@pytest.fixture(
    params=["browser", *(pytest.param(name, marks=pytest.mark.heavy) for name in ("alfworld", "sciworld", "babyai"))]
)
def case(request, site, tmp_path):
    if request.param == "browser":
        site["/"], site["/next"] = "<h1>First</h1><a href='/next'>Next</a>", "<h1>Second</h1>"
        onward = Command(name="navigate", args={"url": site.url("/next")})
        return Case(Browser(site.url()), onward, Command(name="click", args={"ref": 9999}))
    if request.param == "alfworld":
        return Case(AlfWorld(write_game(tmp_path)), do("go to fridge 1"), do("go to moon 1"))
    if request.param == "sciworld":
        return Case(ScienceWorld("task-3-find-animal", 225), do("teleport to foundry"), do("fly to the moon"))
    return Case(BabyAI("goto", 1), do("turn left"), do("fly"))


def act(session, command):
    return session.act(command.name, **command.args)


def test_it_describes_itself_and_its_actions(case):
    actions = case.environment.actions
    names = [action.name for action in actions]
    assert case.environment.description.strip()
    assert len(set(names)) == len(names) and not OWN_ACTIONS.intersection(names)
    assert parse_command(str(case.works), actions) == case.works


async def test_only_a_working_action_changes_what_is_seen(case):
    async with case.environment.session() as session:
        first = await session.observe()
        assert first.text and first.url and first.passages and not first.over and first.won is None
        assert Observation.model_validate_json(first.model_dump_json()) == first
        assert len({element.ref for element in first.elements}) == len(first.elements)

        risk = await session.risk(case.works)
        assert isinstance(risk, Risk) and risk.reason is None and risk == await session.risk(case.works)
        assert (await session.observe()).text == first.text

        for bad in (case.fails, Command(name="no_such_action"), Command(name=case.works.name, args={"odd": 1})):
            result = await act(session, bad)
            assert isinstance(result, ActionResult) and not result.ok and result.error and not result.changed
        assert (await session.observe()).elements == first.elements

        loads = session.page_loads
        result = await act(session, case.works)
        assert result.ok and result.error is None and result.summary and (result.changed or result.navigated)
        assert (await session.observe()).text != first.text
        assert session.page_loads >= loads


async def test_sessions_start_afresh_and_share_nothing(case):
    environment = case.environment
    async with environment.session() as one, environment.session() as other:
        before = await other.observe()
        await asyncio.gather(act(one, case.works), other.observe())
        assert (await other.observe()).text == before.text != (await one.observe()).text
        assert (await act(other, case.works)).ok
    async with environment.session() as again:
        # ScienceWorld lists a room's things in no fixed order.
        assert sorted((await again.observe()).text) == sorted(before.text)


def test_the_graph_runs_on_it(case):
    spoken = case.works.args.get("command") or str(case.works)
    with FakeModel(policy=[f"Action: {spoken}"]) as model:
        agent = create_sira(model.chat(), case.environment, mode="react", settings={"max_steps": 1})
        result = agent.invoke({"messages": "Take one step"})["result"]
    assert (result.outcome, result.steps) == ("max_steps", 1)
