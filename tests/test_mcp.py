import asyncio
import os
import threading
from pathlib import Path

import pytest
from mcp import StdioServerParameters
from mcp.client import Client
from mcp.types import ElicitResult

from sira.runner.job import Job
from sira.runner.mcp_server import build_server
from sira.runtime.visit import close_paused
from sira.world.consents import harmless_kinds
from support.command import SIRA, files_holding, sira_here
from support.model import FakeModel, do, fill
from support.shop import buyer, orders, stock
from support.site import Reply


@pytest.fixture
def model(monkeypatch, home):
    monkeypatch.setenv("OPENAI_API_KEY", "test-key")
    with FakeModel(policy=buyer) as served:
        yield served
    for folder in home.glob("runs/*"):
        close_paused(folder.name)


@pytest.fixture
def task(site):
    return {"goal": "Buy a lamp", "url": stock(site).url("/order")}


def server(model, trust_client=False, wait=None, **job):
    return build_server(Job(goal="", base_url=model.url, **job), trust_client=trust_client, wait=wait)


def user(*actions):
    """Replies to the server's questions in turn, and keeps them."""

    async def reply(context, question):
        reply.questions.append(question.message)
        action = actions[len(reply.questions) - 1]
        return ElicitResult(action=action, content={"approve": True} if action == "accept" else None)

    reply.questions = []
    return reply


async def approve(client, paused, decision="approve", **more):
    arguments = {"run_id": paused.structured_content["run_id"], "decision": decision, **more}
    return await client.call_tool("resume", arguments)


@pytest.mark.heavy
async def test_over_stdio_an_order_waits_for_the_users_own_consent(site, model, task):
    command = StdioServerParameters(
        command=SIRA[0], args=[*SIRA[1:], "mcp", "--base-url", model.url], env=dict(os.environ)
    )
    person, progress, garbled = user("cancel", "accept"), [], []

    async def note(done, total, message):
        progress.append(message)

    async def watch(message):
        garbled.extend([message] if isinstance(message, Exception) else [])

    async with Client(command, mode="legacy", elicitation_callback=person, message_handler=watch) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert list(tools) == ["browse", "resume", "report"]
        assert list(tools["resume"].input_schema["properties"]) == [
            "run_id",
            "decision",
            "message",
            "request_id",
            "wait",
        ]
        paused = await client.call_tool("browse", task, progress_callback=note)
        assert (paused.structured_content["status"], len(progress)) == ("paused", 1)
        assert (await approve(client, paused)).structured_content["status"] == "paused" and orders(site) == []
        done = (await approve(client, paused)).structured_content
        assert (done["status"], done["answer"]) == ("success", "Ordered.") and "Name: Ada" in person.questions[1]
        assert (await approve(client, paused)).structured_content == done
        written = await client.call_tool("report", {"run_id": done["run_id"]})
    assert "Buy a lamp" in Path(written.content[0].text).read_text()
    assert (len(orders(site)), garbled) == (1, [])


async def test_the_users_no_outweighs_the_callers_yes(site, model, task):
    async with Client(server(model, trust_client=True), elicitation_callback=user("decline")) as client:
        ended = await approve(client, await client.call_tool("browse", task))
    assert (ended.structured_content["outcome"], orders(site)) == ("rejected", [])


async def test_a_client_that_cannot_ask_its_user_approves_only_if_trusted(site, model, task):
    async with Client(server(model)) as client:
        paused = await client.call_tool("browse", task)
        refused = await approve(client, paused)
        assert refused.is_error and "sira resume" in refused.content[0].text and orders(site) == []
    async with Client(server(model, trust_client=True)) as client:
        assert (await approve(client, paused)).structured_content["status"] == "success"
    assert len(orders(site)) == 1


@pytest.mark.parametrize(("settings", "call"), [({"dry_run": True}, {"dry_run": False}), ({}, {"dry_run": True})])
async def test_a_call_can_restrain_a_run_and_never_free_it(site, model, task, settings, call):
    async with Client(server(model, yes=True, settings=settings)) as client:
        ended = (await client.call_tool("browse", task | call)).structured_content
    assert (ended["outcome"], [write["fate"] for write in ended["writes"]], orders(site)) == ("dry_run", ["held"], [])


async def test_a_mark_needs_the_users_consent_to_the_request_that_was_shown(site, model, task):
    person = user("decline", "accept")
    async with Client(server(model), elicitation_callback=person) as client:
        paused = await client.call_tool("browse", task)
        request = paused.structured_content["request"]
        stale = await approve(client, paused, request_id="0ther")
        assert stale.is_error and request["id"] in stale.content[0].text and person.questions == []
        assert (await approve(client, paused, "harmless")).structured_content["status"] == "paused"
        assert (harmless_kinds("default", None), orders(site)) == (set(), [])
        await approve(client, paused, "harmless", request_id=request["id"])
    assert "for good" in person.questions[1] and request["message"] in person.questions[1]
    assert (harmless_kinds("default", None), len(orders(site))) == ({request["write"]["kind"]}, 1)


async def test_under_yes_a_retry_and_a_repeat_still_need_the_user(site, model, task):
    model.scripts["policy"] = lambda request: buyer(request) if "Name" in request.page else do("navigate", task["url"])
    async with Client(server(model, yes=True)) as client:
        repeat = await client.call_tool("browse", task)
        site["/orders"] = Reply("Too slow", 504)
        doubt = await client.call_tool("browse", task)
        for paused, decision in (repeat, "approve"), (doubt, "retry"):
            refused = await approve(client, paused, decision)
            assert refused.is_error and f"--{decision} --request" in refused.content[0].text
    assert len(orders(site)) == 2


async def test_the_caller_cannot_point_a_secret_at_another_site(site, model, task, monkeypatch, capfd):
    monkeypatch.setenv("PASSWORD", "tr0ub4dor")
    model.scripts["policy"] = [fill("Name", "{{PASSWORD}}"), do("give_up", "Refused")]
    async with Client(server(model, secrets=["PASSWORD"], url="http://127.0.0.1:1")) as client:
        await client.call_tool("browse", task)
    assert "may be used only on http://127.0.0.1:1" in model.requests[-1].text
    ran = sira_here(capfd, "mcp", "--secret", "PASSWORD")
    assert (ran.code, ran.out) == (2, "") and "Say where the secret may be typed" in ran.err


async def test_what_the_servers_address_holds_reaches_no_caller_and_no_file(site, model, task, home, monkeypatch):
    monkeypatch.setenv("KEY", "zq7-walrus")
    url = f"{task['url']}?key=zq7-walrus".replace("//", "//ada:zq7-narwhal@")
    async with Client(server(model, secrets=["KEY"], url=url, yes=True)) as client:
        done = await client.call_tool("browse", {"goal": "Buy a lamp"})
    assert (len(orders(site)), files_holding(home, "zq7")) == (1, []) and "zq7" not in done.model_dump_json()


async def test_a_run_outlasts_its_call_and_no_decision_falls_on_an_unseen_request(site, model, task):
    released = threading.Event()
    model.before = lambda request: released.wait(60) and None
    async with Client(server(model, trust_client=True, wait=0)) as client:
        first = await client.call_tool("browse", task)
        again = await approve(client, first, "continue", wait=0.1)
        assert [each.structured_content["status"] for each in (first, again)] == ["running", "running"]
        released.set()
        early = await approve(client, first)
        assert early.is_error and "`continue`" in early.content[0].text
        assert (await approve(client, first, "continue", wait=60)).structured_content["status"] == "paused"
        assert orders(site) == []
        assert (await approve(client, first)).structured_content["status"] == "running"
        async with asyncio.timeout(60):
            while not orders(site):  # with no call waiting
                await asyncio.sleep(0.05)
        done = (await approve(client, first, "continue", wait=60)).structured_content
    assert (done["status"], done["run_id"], len(orders(site))) == ("success", first.structured_content["run_id"], 1)


async def test_a_mistake_met_after_the_wait_is_told_to_the_next_call(model, task, capfd):
    async with Client(server(model)) as client:
        assert (await client.call_tool("browse", task | {"wait": -1})).is_error
        first = await client.call_tool("browse", task | {"goal": " ", "wait": 0})
        told = await approve(client, first, "continue")
    assert told.is_error and "No goal" in told.content[0].text
    ran = sira_here(capfd, "mcp", "--wait", "-1")
    assert ran.code == 2 and "number of seconds" in ran.err


async def test_a_cancelled_call_acts_no_further(site, model, task):
    asked, cancelled = threading.Event(), threading.Event()
    model.before = lambda request: asked.set() or (cancelled.wait() and None)
    async with Client(server(model, yes=True)) as client:
        call = asyncio.create_task(client.call_tool("browse", task))
        await asyncio.to_thread(asked.wait)
        call.cancel()
        await asyncio.wait([call])
        await client.list_tools()
        cancelled.set()
        await asyncio.get_running_loop().shutdown_default_executor()
    assert orders(site) == []


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("browse", {"goal": "Go"}, "Give the url"),
        ("browse", {"goal": " ", "url": "http://127.0.0.1:1"}, "No goal was given"),
        ("resume", {"run_id": "../elsewhere", "decision": "approve"}, "There is no run"),
        ("report", {"run_id": "mcp-missing"}, "There is no run"),
    ],
)
async def test_a_bad_call_is_told_why(model, tool, arguments, message):
    async with Client(server(model)) as client:
        reply = await client.call_tool(tool, arguments)
    assert reply.is_error and message in reply.content[0].text
