"""The checkpoint is the run: it can be read, edited and forked."""

import subprocess
import sys
from pathlib import Path

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from sira import Browser, Context, SetupError, create_sira, report
from sira.runtime.visit import close_paused
from sira.state import Finding, Step
from support.counter import Counter, once
from support.model import FakeModel, click, finish, option, plan, predicts, scores
from support.shop import buyer, orders, stock

pytestmark = pytest.mark.heavy

THREAD = {"configurable": {"thread_id": "t"}}


@pytest.fixture
def trail(site):
    site["/"] = '<title>Home</title><a href="/one">Onward</a>'
    site["/one"] = '<title>One</title><p>The first word is fig.</p><a href="/two">Onward</a>'
    site["/two"] = "<title>Two</title><p>The second word is kiwi.</p>"
    return site


def walker(request):
    if "kiwi" in request.page:
        return plan(finish("fig, kiwi", "is kiwi"), belief="At kiwi.", findings=[("kiwi", "second word is kiwi")])
    found = [("fig", "first word is fig")] if "fig" in request.page else []
    return plan(click("Onward"), belief="On the way.", checklist=["both words"], findings=found)


def checkpoint(agent, node, steps):
    history = agent.get_state_history(THREAD)
    return next(each for each in history if each.next == (node,) and len(each.values["steps"]) == steps)


def test_the_state_holds_the_run_as_records_and_the_next_run_starts_blank(trail):
    with FakeModel(policy=walker) as model:
        agent = create_sira(model.chat(), Browser(trail.url()), checkpointer=InMemorySaver())
        result = agent.invoke({"messages": "Find the words"}, THREAD)["result"]
        state = agent.get_state(THREAD).values
        assert [(type(step), step.title_after) for step in state["steps"]] == [(Step, "One"), (Step, "Two")]
        assert state["findings"][0] == Finding(text="fig", quote="first word is fig", url=trail.url("/one"))
        assert (state["belief"], state["checklist"], len(state["findings"])) == ("At kiwi.", ["both words"], 2)
        assert (state["page"].url, state["page"].title, state["usage"]) == (trail.url("/two"), "Two", result.usage)

        agent.invoke({"messages": "Again"}, THREAD, interrupt_before=["planner"])
        state = agent.get_state(THREAD).values
        assert [state[key] for key in ("steps", "findings", "belief", "checklist")] == [[], [], "", []]
        assert state["usage"].requests == 0 and state["run_id"] != result.run_id
        close_paused(state["run_id"])


def test_updates_show_candidates_predictions_and_scores_as_they_are_made():
    first = plan(
        option(click("More"), intent="more", confidence=0.5), option(click("Pay"), intent="pay", confidence=0.5)
    )
    with FakeModel(
        policy=[first, finish()], world_model=predicts({"more": "Up."}), critic=scores({"more": 1})
    ) as model:
        chunks = create_sira(model.chat(), Counter()).stream({"messages": "Go"}, stream_mode="updates", subgraphs=True)
        best = [
            (node, update["candidates"][0])
            for _, chunk in chunks
            for node, update in chunk.items()
            if "candidates" in (update or {})
        ]
    assert [(node, each.prediction and each.prediction.summary, each.score) for node, each in best[:5]] == [
        ("propose", None, None),
        ("simulate", "Up.", None),
        *((node, "Up.", 1) for node in ("score", "select", "planner")),
    ]


@pytest.mark.parametrize(("node", "steps"), [("encode", 1), ("planner", 1), ("actor", 1), ("record", 0)])
def test_a_fork_has_its_own_id_its_page_and_only_its_own_past(trail, node, steps):
    with FakeModel(policy=walker) as model:
        agent = create_sira(
            model.chat(), Browser(trail.url()), checkpointer=InMemorySaver(), settings={"memory": "off"}
        )
        parent = agent.invoke({"messages": "Find the words"}, THREAD)["result"]
        journal, asked = (Path(parent.run_dir) / "journal.jsonl").read_bytes(), len(model.asked("policy"))
        fork = agent.invoke(None, checkpoint(agent, node, steps).config)["result"]
    first = model.asked("policy")[asked]
    assert (fork.status, fork.steps, fork.usage.requests) == ("success", 2, parent.usage.requests)
    assert fork.run_id != parent.run_id and (Path(parent.run_dir) / "journal.jsonl").read_bytes() == journal
    assert ("kiwi" in first.text, "fig" in first.text) == (node == "actor", True)
    assert [step.title_after for step in agent.get_state(THREAD).values["steps"]] == ["One", "Two"]
    assert "Onward" in report(fork).html


@pytest.mark.parametrize(("node", "steps"), [("__start__", 0), ("begin", 0), ("approve", 1), ("actor", 1)])
def test_a_fork_never_repeats_its_parents_write(site, node, steps):
    stock(site)
    with FakeModel(policy=buyer) as model:
        agent = create_sira(
            model.chat(), Browser(site.url("/order")), checkpointer=InMemorySaver(), approve=lambda _: True
        )
        parent = agent.invoke({"messages": "Order a lamp"}, THREAD)["result"]
        fork = agent.invoke(None, checkpoint(agent, node, steps).config)["result"]
    assert (parent.status, fork.status, len(orders(site))) == ("success", "paused", 1)
    assert "was sent once before" in fork.request.message
    assert [write.fate for write in fork.writes] == (["sent", "held"] if steps else ["held"])


def test_a_paused_parent_lends_its_login_and_does_not_repeat_its_forks_write(site):
    stock(site, needs_cookie=True)
    with FakeModel(policy=buyer) as model:
        agent = create_sira(model.chat(), Browser(site.url()), checkpointer=InMemorySaver())
        parent = agent.invoke({"messages": "Order a lamp"}, THREAD)["result"]
        pause = agent.get_state(THREAD).config
        assert agent.invoke(None, checkpoint(agent, "planner", 1).config)["result"].status == "paused"
        fork = agent.invoke(Command(resume=True), THREAD)["result"]
        again = agent.invoke(Command(resume=True), pause)["result"]
    assert (fork.status, again.request.write.repeats, len(orders(site))) == ("success", 1, 1)
    assert again.run_id == parent.run_id != fork.run_id


def test_a_fork_says_that_its_login_is_gone_and_goes_on_when_given_one(site):
    stock(site, needs_cookie=True)
    with FakeModel(
        policy=lambda request: finish("$30", "costs $30") if "costs" in request.page else click("Enter")
    ) as model:
        agent = create_sira(model.chat(), Browser(site.url()), checkpointer=InMemorySaver())
        agent.invoke({"messages": "Find the price"}, THREAD)
        inside = checkpoint(agent, "planner", 1).config
        result = agent.invoke(None, inside)["result"]
        assert result.status == "failed" and "needs a login that is gone" in result.reason
        login = {"cookies": [{"name": "user", "value": "ada", "domain": "127.0.0.1", "path": "/"}]}
        assert agent.invoke(None, inside, context=Context(storage_state=login))["result"].status == "success"


def test_a_state_that_is_copied_to_another_thread_is_a_fork():
    with FakeModel(policy=once("More")) as model:
        agent = create_sira(model.chat(), Counter(), checkpointer=InMemorySaver())
        agent.invoke({"messages": "Count"}, THREAD, interrupt_before=["planner"])
        other = agent.update_state(
            {"configurable": {"thread_id": "u"}}, agent.get_state(THREAD).values, as_node="encode"
        )
        copy, original = (agent.invoke(None, each)["result"] for each in (other, THREAD))
    assert (copy.steps, original.steps, len(model.asked("policy"))) == (1, 1, 4) and copy.run_id != original.run_id


def test_edited_messages_data_and_belief_are_heard_in_the_same_run():
    with FakeModel(policy=plan(click("Pay"), checklist=["the old goal"])) as model:
        agent = create_sira(model.chat(), Counter(), checkpointer=InMemorySaver())
        agent.invoke({"messages": "Pay up", "data": {"colour": "red"}}, THREAD, interrupt_before=["guard"])
        before = agent.get_state(THREAD).values
        agent.update_state(
            THREAD, {"messages": "Count instead", "data": {"colour": "teal"}, "belief": "It is Tuesday."}
        )
        model.scripts["policy"] = once("More")
        result = agent.invoke(None, THREAD)["result"]
    heard = model.asked("policy")[1].text
    assert all(words in heard for words in ("Count instead", "teal", "It is Tuesday.")) and "the old goal" not in heard
    assert (result.status, result.run_id) == ("success", before["run_id"])


def test_a_move_that_is_edited_past_the_guard_still_needs_approval_and_a_bad_edit_is_refused():
    with FakeModel(policy=once("More")) as model:
        agent = create_sira(model.chat(), Counter(), checkpointer=InMemorySaver())
        agent.invoke({"messages": "Count"}, THREAD, interrupt_before=["actor"])
        move = agent.get_state(THREAD).values["move"].model_dump()
        with pytest.raises(SetupError, match=r"Bad state at move\.commands"):
            agent.update_state(THREAD, {"move": {**move, "commands": "pay"}})
        agent.update_state(THREAD, {"move": {**move, "commands": [{"name": "click", "args": {"ref": 2}}]}})
        result = agent.invoke(None, THREAD)["result"]
    assert (result.status, result.request.risk.target, result.steps) == ("paused", "Pay", 0)


def test_the_journal_makes_up_for_checkpoints_that_were_lost():
    saver = InMemorySaver()
    with FakeModel(policy=[*[plan(click("More"), belief="Counting.")] * 2, click("Pay"), finish()]) as model:
        agent = create_sira(model.chat(), Counter(), checkpointer=saver)
        paused = agent.invoke({"messages": "Count"}, THREAD)["result"]
        early = checkpoint(agent, "planner", 0).config["configurable"]["checkpoint_id"]
        for later in [key for key in saver.storage["t"][""] if key > early]:
            del saver.storage["t"][""][later]
        saver.writes.pop(("t", "", early))
        result = agent.invoke(None, THREAD)["result"]
    assert (result.run_id, len(agent.get_state(THREAD).values["steps"])) == (paused.run_id, 2)


@pytest.mark.parametrize("strict", ["", "true"])
def test_checkpoints_load_with_no_warning_alone_or_in_a_host(strict, monkeypatch):
    monkeypatch.setenv("LANGGRAPH_STRICT_MSGPACK", strict)
    script = """
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from sira import Decision, create_sira
from support.counter import Counter, once
from support.model import FakeModel
from support.release import hosted, thread
with FakeModel(policy=once("Pay")) as model:
    saver = InMemorySaver()
    own = create_sira(model.chat(), Counter(), checkpointer=saver)
    for name, graph in {"own": own, "host": hosted(create_sira(model.chat(), Counter()), saver)}.items():
        graph.invoke({"messages": "Pay"}, thread(name))
        state = graph.get_state(thread(name), subgraphs=True)
        print((state.tasks[0].state or state).values["move"].command.name)
        graph.invoke(Command(resume=Decision(type="approve") if graph is own else True), thread(name))
    first = list(own.get_state_history(thread("own")))[0]
    own.invoke(None, own.update_state(first.parent_config, {"steps": [], "usage": first.values["usage"]}))
    print(own.get_state(thread("own")).values["steps"][0].result.ok, len(list(saver.list(None))) > 20)
"""
    ran = subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert (ran.stderr, ran.stdout.split()) == ("", ["click", "click", "True", "True"])
