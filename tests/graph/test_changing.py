"""Rewiring the graph, using its parts alone, and the mistakes that an app's developer makes."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

import sira
from sira import Browser, SetupError, create_sira
from sira.state import Candidate
from sira.state import Command as Action
from support.counter import Counter, once
from support.model import FakeModel, click, finish, option, plan

THREAD = {"configurable": {"thread_id": "t"}}
CLOSE = plan(option(click("Pay"), intent="pay", confidence=0.5), option(click("More"), intent="more", confidence=0.45))


def test_the_builder_compiles_with_a_node_added_and_one_replaced(caplog):
    world, audited = Counter(), []

    def planner(state):
        done = Action(name="finish", args={"answer": "2", "quotes": ["Count 2"]})
        command = done if len(state["steps"]) == 2 else Action(name="click", args={"ref": 1})
        return {"choice": Candidate(intent="Count", commands=[command])}

    with FakeModel() as model:
        builder = create_sira(model.chat(), world, name="web").builder
        del builder.nodes["planner"]
        builder.add_node(planner).add_node("audit", lambda state: audited.append(state["steps"][-1].number))
        agent = builder.add_edge("record", "audit").compile(checkpointer=InMemorySaver())
        result = agent.invoke({"messages": "Count to 2"}, THREAD)["result"]
    assert (result.status, audited, model.roles) == ("success", [1, 2], ["verifier"])
    assert (agent.name, world.open, caplog.text) == ("web", 0, "")


@pytest.mark.parametrize("awaited", [False, True])
def test_a_critic_and_a_predictor_replace_the_models(awaited):
    def predictor(situation, candidates):
        return [f"{each.intent} on {situation.observation.title}" for each in candidates]

    def critic(situation, candidates):
        return [float(each.prediction.summary == "more on Counter") for each in candidates]

    async def slow_critic(*given):
        return critic(*given)

    with FakeModel(policy=[CLOSE, finish()]) as model:
        agent = create_sira(model.chat(), Counter(), critic=slow_critic if awaited else critic, predictor=predictor)
        assert agent.invoke({"messages": "Count"})["result"].status == "success"
    assert model.roles == ["policy", "policy", "verifier"]


def test_a_critic_that_gives_too_few_scores_is_named():
    with FakeModel(policy=CLOSE) as model:
        result = create_sira(model.chat(), Counter(), critic=lambda *given: 0.5).invoke({"messages": "Count"})["result"]
    assert "Your critic must give one answer for each of the 2 candidates" in result.reason


async def test_the_planner_and_each_node_can_be_called_alone():
    world = Counter()
    with FakeModel(policy=once("More")) as model:
        agent = create_sira(model.chat(), world)
        state = await dict(agent.get_subgraphs())["planner"].ainvoke({"messages": "Count"})
        assert str(state["choice"].commands[0]) == "click(ref=1)"
        for name in ("ground", "guard", "actor", "record", "encode", "planner", "ground", "guard", "finish"):
            state |= agent.nodes[name].invoke(state)
    assert (state["result"].status, state["result"].steps, world.opened, world.open) == ("success", 1, 1, 0)


def test_mistakes_get_a_clear_error():
    for environment, cause in [("https://example.com", r"write Browser\('https://example.com'\)"), (Browser, "class")]:
        with pytest.raises(SetupError, match=cause):
            create_sira("embedded", environment)
    with FakeModel() as model:
        with pytest.raises(SetupError, match="only if the agent has a checkpointer"):
            create_sira(model.chat(), Counter()).invoke(Command(resume=True))
        agent = create_sira(model.chat(), Counter(), checkpointer=InMemorySaver())
        with pytest.raises(SetupError, match="thread_id"):
            agent.invoke({"messages": "Go"})
        with pytest.raises(SetupError, match="has no run"):
            agent.invoke(Command(resume=True), THREAD)
        ended = agent.invoke({"messages": "Go"}, THREAD)["result"]
        with pytest.raises(SetupError, match="has ended, and is not paused"):
            agent.invoke(Command(resume=True), THREAD)
        assert agent.invoke(None, THREAD)["result"] == ended


@pytest.mark.heavy
def test_a_users_type_checker_knows_settings_modes_and_the_result(tmp_path):
    (tmp_path / "sira").symlink_to(Path(sira.__file__).parent)
    (tmp_path / "app.py").write_text("""from sira import Browser, Context, Environment, Settings, create_sira
browser: Environment = Browser()
agent = create_sira("embedded", browser, settings=Settings(depth=2), mode="paper")
answer: str = agent.invoke({"messages": "Go"}, context=Context(namespace="ada"))["result"].answer
agent.invoke({"messages": "Go"})["result"].anwser
create_sira(mode="quick")
""")
    (tmp_path / "pyrightconfig.json").write_text('{"typeCheckingMode": "standard", "include": ["app.py"]}')
    command = [sys.executable, "-m", "basedpyright", "--outputjson", "--pythonpath", sys.executable]
    found = json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True).stdout)["generalDiagnostics"]
    assert [each["range"]["start"]["line"] + 1 for each in found] == [5, 6], found
