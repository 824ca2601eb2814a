import asyncio
import threading
from pathlib import Path

import pytest
from langchain_core.runnables import RunnableLambda
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph.state import CompiledStateGraph

from sira import Browser, SetupError, create_sira
from sira.journal.store import read_journal
from support.command import browsers
from support.model import FakeModel, click, finish


@pytest.fixture
def help_site(site):
    site["/"] = '<h1>Shop</h1><a href="/returns">Returns</a>'
    site["/returns"] = "<h1>Returns</h1><p>Return it within 45 days.</p>"
    return site


def reader(request):
    return finish("45 days", "within 45 days") if "45 days" in request.page else click("Returns")


def test_invoke_gives_an_answer_with_evidence_and_a_journal(help_site):
    before = browsers()
    with FakeModel(policy=reader) as model:
        agent = create_sira(model.chat(), Browser(help_site.url()))
        out = agent.invoke({"messages": "Find the return policy"})

    result = out["result"]
    assert isinstance(agent, CompiledStateGraph)
    assert (result.status, result.answer, result.url) == ("success", "45 days", help_site.url("/returns"))
    assert [(each.url, each.quote) for each in result.evidence] == [(result.url, "within 45 days")]
    assert (result.steps, result.page_loads) == (1, len(help_site.hits))
    assert result.usage.requests == len(model.requests) == 3
    assert {role: usage.requests for role, usage in result.usage.roles.items()} == {"policy": 2, "verifier": 1}
    assert out["messages"][-1].text == "45 days"
    events = read_journal(Path(result.run_dir))
    assert (events[0].version, events[-1].result) == (2, result)
    assert browsers() <= before


async def test_it_runs_inside_a_running_loop_with_or_without_await(help_site):
    with FakeModel(policy=reader) as model:
        agent = create_sira(model.chat(), Browser(help_site.url()))
        awaited = await agent.ainvoke({"messages": "Find the return policy"})
        blocking = agent.invoke({"messages": "Find the return policy"})
    assert awaited["result"].answer == blocking["result"].answer == "45 days"


def test_the_runs_of_a_batch_go_on_at_once_each_in_its_own_session(help_site):
    both_here, front_page = threading.Barrier(2, timeout=60), help_site.pages["/"]
    help_site["/"] = lambda hit: front_page if both_here.wait() >= 0 else ""
    with FakeModel(policy=reader) as model:
        outs = create_sira(model.chat(), Browser(help_site.url(), timeout=60)).batch([{"messages": "Returns?"}] * 2)
    assert [out["result"].steps for out in outs] == [1, 1]
    assert len({out["result"].run_id for out in outs}) == 2
    assert len(help_site.sent("/")) == 2


def test_the_custom_stream_carries_the_journal_as_typed_events(help_site):
    with FakeModel(policy=reader) as model:
        agent = create_sira(model.chat(), Browser(help_site.url()))
        events = list(agent.stream({"messages": "Returns?"}, stream_mode="custom"))
    assert events == read_journal(Path(events[-1].result.run_dir))
    assert {"started", "observed", "called", "planned", "acting", "acted", "finished"} == {e.type for e in events}


def test_an_abandoned_stream_closes_the_browser(help_site):
    before = browsers()
    with FakeModel(policy=reader) as model:
        chunks = create_sira(model.chat(), Browser(help_site.url())).stream({"messages": "Returns?"})
        next(chunk for chunk in chunks if "planner" in chunk)
        assert browsers() > before
        chunks.close()
    assert browsers() <= before
    assert not help_site.sent("/returns")


async def test_a_cancelled_run_closes_the_browser(help_site):
    before, loop, asked = browsers(), asyncio.get_running_loop(), asyncio.Event()
    with FakeModel(policy=reader, before=lambda request: loop.call_soon_threadsafe(asked.set) and None) as model:
        task = asyncio.create_task(
            create_sira(model.chat(), Browser(help_site.url())).ainvoke({"messages": "Returns?"})
        )
        await asked.wait()
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
    assert browsers() <= before


def test_a_breakpoint_steps_through_a_run_in_one_browser(help_site):
    config = {"configurable": {"thread_id": "t"}}
    with FakeModel(policy=reader) as model:
        agent = create_sira(model.chat(), Browser(help_site.url()), checkpointer=InMemorySaver())
        agent.invoke({"messages": "Returns?"}, config, interrupt_before=["actor"])
        assert agent.get_state(config).values["move"].command.name == "click"
        assert not help_site.sent("/returns")
        out = agent.invoke(None, config, interrupt_before=["actor"])
    assert out["result"].status == "success"
    assert model.asked("policy")[1].section("Your last belief") == "Working on it."
    assert len(help_site.sent("/")) == 1


def test_a_follow_up_knows_the_conversation(help_site):
    config = {"configurable": {"thread_id": "t"}}
    with FakeModel(policy=reader) as model:
        agent = create_sira(model.chat(), Browser(help_site.url()), checkpointer=InMemorySaver())
        first = agent.invoke({"messages": "How long may I keep a lantern?"}, config)["result"]
        asked = len(model.requests)
        second = agent.invoke({"messages": "And a stove?"}, config)["result"]
    assert all(words in model.requests[asked].text for words in ("lantern", "45 days", "And a stove?"))
    assert second.run_id != first.run_id
    assert (second.status, second.steps) == ("success", 1)


def test_a_host_chains_recursion_limit_does_not_cut_the_run_short(site):
    site["/"] = '<button onclick="out.textContent++">More</button> Count: <span id="out">0</span>'
    with FakeModel(policy=[*[click("More")] * 8, finish("8", "Count: 8")]) as model:
        chain = RunnableLambda(lambda goal: {"messages": goal}) | create_sira(model.chat(), Browser(site.url()))
        result = chain.invoke("Count to 8", {"recursion_limit": 25})["result"]
    assert (result.status, result.steps) == ("success", 8)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"mode": "fast"}, "Unknown mode 'fast'"),
        ({"settings": {"dept": 2}}, "did you mean 'depth'"),
        ({"settings": {"depth": 0}}, "setting depth"),
        ({"response_format": dict}, "pydantic"),
    ],
)
def test_bad_options_are_refused_by_name(options, cause):
    with pytest.raises(SetupError, match=cause):
        create_sira("embedded", **options)


@pytest.mark.parametrize("messages", ["  ", [], [("ai", "Hello")]])
def test_no_goal_is_refused(messages):
    with pytest.raises(SetupError, match="No goal"):
        create_sira("embedded").invoke({"messages": messages})
