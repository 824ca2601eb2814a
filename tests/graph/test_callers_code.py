"""The app's own tools and hooks, and the loop from which it calls."""

import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain.tools import ToolRuntime
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command, interrupt

from sira import Context, create_sira
from sira.runtime.visit import close_paused
from support.counter import Counter, once
from support.model import FakeModel, do, finish

THREAD = {"configurable": {"thread_id": "t"}}


async def test_24_runs_are_in_flight_at_once_and_leave_the_hosts_executor_alone():
    everyone, loop = threading.Barrier(24, timeout=120), asyncio.get_running_loop()
    loop.set_default_executor(ThreadPoolExecutor(1))
    with FakeModel(policy=lambda request: finish() if everyone.wait() >= 0 else None) as model:
        agent = create_sira(model.chat(), Counter(), settings={"concurrency": 24}, checkpointer=InMemorySaver())
        threads = [{"configurable": {"thread_id": f"{n}"}} for n in range(24)]
        outs = await asyncio.gather(*(agent.ainvoke({"messages": "Go"}, each) for each in threads))
    assert [out["result"].status for out in outs] == ["success"] * 24


@pytest.mark.parametrize("awaited", [True, False])
async def test_async_tools_and_hooks_are_awaited_on_the_callers_loop(awaited):
    loops = []

    async def refund() -> str:
        """Pay money back."""
        loops.append(asyncio.get_running_loop())
        return "Refunded."

    async def approve(request):
        loops.append(asyncio.get_running_loop())
        return True

    async def check(result, page):
        loops.append(asyncio.get_running_loop())
        return "Too little."

    with FakeModel(policy=[do("refund"), finish()]) as model:
        agent = create_sira(model.chat(), Counter(), tools=[refund], approve=approve, check=check)
        out = await agent.ainvoke({"messages": "Refund"}) if awaited else agent.invoke({"messages": "Refund"})
    assert (out["result"].status, out["result"].reason) == ("failed", "Too little.")
    assert [loop is asyncio.get_running_loop() for loop in loops] == [awaited] * 3


@pytest.mark.parametrize("delay", [0, 0.5])  # with a delay, the run is cancelled before the hook is awaited
async def test_cancelling_a_run_cancels_the_hook_that_it_waits_for(delay):
    asked, world, loop = asyncio.Event(), Counter(), asyncio.get_running_loop()

    def approve(request):
        loop.call_soon_threadsafe(asked.set)
        time.sleep(delay)
        return asyncio.sleep(3600)

    with FakeModel(policy=once("Pay")) as model:
        task = asyncio.create_task(create_sira(model.chat(), world, approve=approve).ainvoke({"messages": "Pay"}))
        await asked.wait()
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
    assert world.open == 0


@pytest.mark.parametrize("context", [Context(namespace="ada"), {"namespace": "ada", "team": "sales"}])
def test_a_tool_gets_the_context_state_and_store(context):
    seen, store = [], InMemoryStore()

    def get_budget(year: int, runtime: ToolRuntime[object]) -> int:
        """What may be spent."""
        seen.append((runtime.context, runtime.state["page"].title, runtime.store))
        return 250

    with FakeModel(policy=[do("get_budget", 2030), finish("250", "250")]) as model:
        agent = create_sira(model.chat(), Counter(), tools=[get_budget], store=store)
        assert agent.invoke({"messages": "Budget?"}, context=context)["result"].status == "success"
    assert seen == [(context, "Counter", store)] and "get_budget(year)" in model.requests[0].text


@pytest.mark.parametrize("in_a_new_session", [False, True])
async def test_a_tool_and_the_hooks_may_interrupt(in_a_new_session):
    refunds = []

    async def refund() -> str:
        """Pay money back."""
        refunds.append(interrupt("How much?"))
        return "Refunded."

    with FakeModel(policy=[do("refund"), finish()]) as model:
        agent = create_sira(
            model.chat(),
            Counter(),
            tools=[refund],
            approve=lambda request: interrupt("May I?"),
            check=lambda result, page: interrupt("Right?"),
            checkpointer=InMemorySaver(),
        )
        out = await agent.ainvoke({"messages": "Refund"}, THREAD)
        for question, answer in [("May I?", True), ("How much?", 20), ("Right?", True)]:
            assert out["__interrupt__"][0].value == question
            if in_a_new_session:
                close_paused(agent.get_state(THREAD).values["run_id"])
            out = await agent.ainvoke(Command(resume=answer), THREAD)
    assert (out["result"].status, refunds) == ("success", [20])
