"""Inside a host graph, as a host agent's tool, and with the host's tools."""

import json

import pytest
from langchain.agents import create_agent
from langchain_core.callbacks import UsageMetadataCallbackHandler
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command

from sira import Browser, as_tool, create_sira
from support.model import FakeModel, Raw, do, finish
from support.shop import buyer, orders, stock

THREAD = {"configurable": {"thread_id": "t"}}


def host_graph(agent, checkpointer=None):
    graph = StateGraph(MessagesState)
    graph.add_node("browse", agent)
    graph.add_edge(START, "browse")
    return graph.compile(checkpointer=checkpointer)


def host_model(request):
    """The host agent's turns: call the tool, then repeat what it returned."""
    if "tools" not in request.body:
        return None
    last = request.body["messages"][-1]
    if last["role"] == "tool":
        return f"The tool said: {last['content']}"
    function = {"name": "browse", "arguments": json.dumps({"goal": last["content"]})}
    message = {"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": function}]}
    return Raw(
        body={"model": "gpt-6.1-terra", "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls"}]}
    )


def test_as_a_node_it_adds_one_message_and_the_host_sees_its_model_calls(site):
    site["/"] = "<p>Open from nine.</p>"
    usage = UsageMetadataCallbackHandler()
    with FakeModel(policy=finish("From nine.")) as model:
        host = host_graph(create_sira(model.chat(), Browser(site.url()), checkpointer=InMemorySaver()))
        out = host.invoke({"messages": [("user", "When is it open?")]}, {"callbacks": [usage]})
    assert [message.text for message in out["messages"]] == ["When is it open?", "From nine."]
    assert usage.usage_metadata["gpt-6.1-terra"]["input_tokens"] == sum(each.characters // 4 for each in model.requests)


@pytest.mark.parametrize("embedding", ["node", "tool"])
async def test_approval_through_a_host_orders_exactly_once(site, embedding):
    stock(site)
    with FakeModel(policy=buyer, before=host_model) as model:
        agent = create_sira(model.chat(), Browser(site.url("/order")))
        if embedding == "node":
            host = host_graph(agent, InMemorySaver())
        else:
            host = create_agent(model.chat(), [as_tool(agent)], checkpointer=InMemorySaver())
        paused = await host.ainvoke({"messages": [("user", "Order a lamp")]}, THREAD)
        assert paused["__interrupt__"][0].value["risk"]["form"]["Name"] == "Ada"
        assert orders(site) == []
        out = await host.ainvoke(Command(resume=True), THREAD)
    assert "Ordered." in out["messages"][-1].text
    assert len(orders(site)) == len(site.sent("/order")) == 1


def test_as_a_tool_with_no_checkpointer_it_reports_the_pause(site):
    stock(site)
    with FakeModel(policy=buyer) as model:
        text = as_tool(create_sira(model.chat(), Browser(site.url("/order")))).invoke({"goal": "Order a lamp"})
    assert "Status: paused" in text
    assert orders(site) == []


def test_the_apps_tools_are_actions_under_the_same_guard(site):
    site["/"] = "<p>Order 7 is late.</p>"
    refunds = []

    @tool
    async def get_total(order: int) -> dict:
        """What an order cost."""
        return {"order": order, "total": 31}

    def refund(order: int, amount: int) -> str:
        """Pay money back."""
        refunds.append((order, amount))
        return f"Refunded {amount}"

    script = [do("get_total", "seven"), do("get_total", 7), do("refund", 7, 31), finish("Done", "Refunded 20")]
    with FakeModel(policy=script) as model:
        agent = create_sira(model.chat(), Browser(site.url()), tools=[get_total, refund], checkpointer=InMemorySaver())
        paused = agent.invoke({"messages": "Refund order 7"}, THREAD)["result"]
        assert (paused.status, paused.request.risk.form, refunds) == ("paused", {"order": "7", "amount": "31"}, [])
        result = agent.invoke(Command(resume={"type": "edit", "values": {"amount": "20"}}), THREAD)["result"]
    first, after_bad_call, after_good_call, _ = model.asked("policy")
    assert "Pay money back." in first.text
    assert "get_total failed" in after_bad_call.text
    assert '"total": 31' in after_good_call.text
    assert (result.status, refunds) == ("success", [(7, 20)])
