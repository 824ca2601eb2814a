"""One graph for many users, on many workers."""

import asyncio
import json
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware.human_in_the_loop import HITLRequest
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command
from pydantic import TypeAdapter

from sira import Browser, Context, Event, SetupError, as_tool, create_sira, report
from sira.runtime.visit import close_paused
from support.chores import until
from support.command import browsers, sira
from support.counter import Counter, once
from support.model import FakeModel, Raw, chain, click, do, fill, finish
from support.release import hosted, thread
from support.shop import buyer, orders, stock
from support.site import Reply, Site, redirect

LOGIN = """<form method="post" action="/in"><label>Password <input type="password" name="p"></label>
<button>Sign in</button></form>"""
SIGN_IN = chain(fill("Password", "{{PW}}"), click("Sign in"))


def login_of(user):
    return {"cookies": [{"name": "user", "value": user, "domain": "127.0.0.1", "path": "/"}]}


@pytest.fixture
def model():
    with FakeModel() as served:
        yield served


@pytest.fixture
def greeter(site):
    site["/"] = lambda hit: f'<p>Hello {hit.headers.get("Cookie", "stranger")}.</p><a href="/enter">Enter</a>'
    site["/enter"] = redirect("/inside", Set_Cookie="user=ada; Path=/")
    site["/inside"] = lambda hit: f"<title>Inside</title><p>Inside as {hit.headers.get('Cookie')}.</p>"
    return site


def test_each_user_has_their_own_page_login_and_memory(greeter, model):
    store, saver = InMemoryStore(), InMemorySaver()
    agent = create_sira(model.chat(), Browser(storage_state=login_of("service")), checkpointer=saver, store=store)
    model.scripts["policy"] = lambda request: finish() if "Steps so far" in request.text else do("navigate", "/inside")
    for user, namespace in [("ada-7q", "ada"), ("bob-7q", "bob"), ("cy-7q", None)]:
        context = Context(start_url=greeter.url(), storage_state=login_of(user), namespace=namespace)
        assert agent.invoke({"messages": "Go in"}, thread(user[0]), context=context)["result"].status == "success"
        assert greeter.sent("/inside")[-1].headers["Cookie"] == f"user={user}"
    assert {each[2] for each in store.list_namespaces(prefix=("sira", "memory"))} == {"ada", "bob"}
    assert not [item for item in store.search(("sira", "runs"), limit=1000) if item.key == "session.json"]
    assert agent.get_state(thread("a")).values["context"].namespace == "ada"
    assert "cookies" not in repr(list(saver.list(None)))


def test_the_graphs_secret_stays_on_its_origin_and_a_context_only_narrows(site, model):
    model.scripts["policy"] = [fill("Password", "{{PW}}"), finish()]
    browser = Browser(site.url(), secrets={"PW": "hunter-22"}, allowed_domains=["127.0.0.1"])
    agent = create_sira(model.chat(), browser)
    with Site({"/": LOGIN}) as other:
        agent.invoke({"messages": "Sign in"}, context={"start_url": other.url()})
    assert "may be used only on" in model.asked("policy")[1].text and site.hits == []
    for context in ({"start_url": "http://localhost:1", "allowed_domains": ["localhost"]}, {"starturl": site.url()}):
        with pytest.raises(SetupError, match=r"can only narrow|did you mean 'start_url'"):
            agent.invoke({"messages": "Go"}, context=context)


def test_a_tools_url_and_data_are_used_but_move_no_secret_and_leave_no_allow_list(site, model):
    model.scripts["policy"] = [fill("Password", "{{PW}}"), finish()]
    browse = as_tool(create_sira(model.chat(), Browser(site.url(), allowed_domains=["127.0.0.1"])))
    assert "not in the allowed domains" in browse.invoke({"goal": "Go", "url": "http://localhost:1"})

    def host(request):
        if "tools" not in request.body:
            return None
        function = {
            "name": "browse",
            "arguments": json.dumps({"goal": "Go", "url": other.url(), "data": {"a": "teal"}}),
        }
        message = {"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": function}]}
        done = request.body["messages"][-1]["role"] == "tool"
        return "Done." if done else Raw(body={"model": "gpt-6.1-terra", "choices": [{"index": 0, "message": message}]})

    model.before = host
    with Site({"/": LOGIN}) as other:
        app = create_agent(model.chat(), [browse], context_schema=Context)
        app.invoke({"messages": "Go"}, context=Context(secrets={"PW": "hunter-22"}))
    assert "teal" in model.requests[1].text and "may be used only on" in model.requests[2].text


def test_a_resume_that_lacks_the_secrets_or_is_anothers_says_so_and_loses_nothing(site, model):
    stock(site)["/"], site["/in"] = LOGIN, redirect("/order")
    model.scripts["policy"] = lambda request: SIGN_IN if "Password" in request.page else buyer(request)
    saver, store = InMemorySaver(), InMemoryStore()
    agent = create_sira(model.chat(), checkpointer=saver, store=store)
    context = Context(start_url=site.url(), secrets={"PW": "hunter-22"}, namespace="ada")
    assert agent.invoke({"messages": "Use hunter-22"}, thread("t"), context=context)["result"].status == "paused"
    with pytest.raises(SetupError, match="lacks PW"):
        agent.invoke(Command(resume=True), thread("t"))
    with pytest.raises(SetupError, match="another namespace"):
        agent.invoke(Command(resume=True), thread("t"), context=Context(secrets=context.secrets, namespace="bob"))
    assert orders(site) == []
    reply = Command(resume={"type": "approve", "message": "hunter-22"})
    assert agent.invoke(reply, thread("t"), context={"secrets": context.secrets})["result"].status == "success"
    assert (len(orders(site)), site.sent("/in")[0].form) == (1, {"p": "hunter-22"})
    assert "hunter-22" not in repr([list(saver.list(None)), store.search(("sira",), limit=1000)])


def test_a_context_that_a_server_copies_into_the_config_reaches_no_checkpoint(model):
    class ServersSaver(InMemorySaver):
        def put(self, config, checkpoint, metadata, versions):
            own = {key: value for key, value in config["configurable"].items() if not key.startswith("__")}
            return super().put(config, checkpoint, {**metadata, "copied": repr(own)}, versions)

    saver, context = ServersSaver(), {"secrets": {"PW": "hunter-22"}, "storage_state": login_of("ada-7q")}
    agent = create_sira(model.chat(), Counter(), checkpointer=saver)
    agent.invoke({"messages": "Go"}, {"configurable": {"thread_id": "t", "team": "sales", **context}}, context=context)
    stored = repr(list(saver.list(None)))
    assert ("sales" in stored, "hunter-22" in stored, "ada-7q" in stored) == (True, False, False)


WORKER = """
import sys
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.store.postgres import PostgresStore
from langgraph.types import Command
from sira import Context, create_sira
database, model, url = sys.argv[1:]
with PostgresSaver.from_conn_string(database) as saver, PostgresStore.from_conn_string(database) as store:
    saver.setup(), store.setup()
    agent = create_sira(ChatOpenAI(model="gpt-6.1-terra", base_url=model, api_key="k"), checkpointer=saver, store=store)
    task, context = ({"messages": "Order"}, Context(start_url=url)) if url else (Command(resume=True), None)
    print(agent.invoke(task, {"configurable": {"thread_id": "t"}}, context=context)["result"].model_dump_json())
"""


@pytest.mark.heavy
def test_another_process_with_another_home_resumes_with_the_login_evidence_and_download(
    site, model, postgres, tmp_path, monkeypatch
):
    stock(site, needs_cookie=True)["/"] = (
        '<p>Lamps ship on Fridays.</p><a href="/terms">Terms</a><a href="/enter">Enter</a>'
    )
    site["/terms"] = Reply(b"No refunds.", headers={"Content-Disposition": "attachment; filename=terms.txt"})
    model.scripts["policy"] = [click("Terms"), buyer, buyer, finish("Ordered.", "Lamps ship on Fridays.")]

    def work(home, url=""):
        monkeypatch.setenv("SIRA_HOME", str(tmp_path / home))
        ran = subprocess.run(
            [sys.executable, "-P", "-c", WORKER, postgres, model.url, url], capture_output=True, text=True
        )
        assert ran.stderr == ""
        return json.loads(ran.stdout)

    paused = work("one", site.url())
    assert (paused["status"], orders(site), list(tmp_path.rglob("session.json"))) == ("paused", [], [])
    shutil.rmtree(tmp_path / "one")
    done = work("two")
    assert (done["status"], done["run_id"], done["steps"], len(orders(site))) == ("success", paused["run_id"], 4, 1)
    assert [Path(path).read_text() for path in done["downloads"]] == ["No refunds."]
    assert "Terms" in report(done["run_dir"]).html


@pytest.mark.heavy
def test_the_command_line_resumes_from_the_database_on_another_machine(site, model, postgres, tmp_path):
    stock(site, needs_cookie=True)
    model.scripts["policy"] = buyer
    one, two = ({"SIRA_HOME": str(tmp_path / name), "SIRA_DATABASE_URL": postgres} for name in ("one", "two"))
    paused = sira("run", "Order", "--url", site.url(), "--base-url", model.url, "--json", **one)
    done = sira("resume", paused.json["run_id"], "--approve", **two)
    assert (paused.code, done.code, len(orders(site))) == (3, 0, 1)


def test_two_workers_that_resume_one_pause_at_once_act_once(model, tmp_path, monkeypatch):
    both, paid = threading.Barrier(2, timeout=60), []

    class Store(InMemoryStore):
        def put(self, namespace, key, value, *args, **named):
            # Both must open the same checkpoint: a later worker would fork, or find an unknown outcome.
            if not paid and ("ledgers" in namespace or '"type":"resumed"' in value["text"]):
                both.wait()
            super().put(namespace, key, value, *args, **named)

    @tool
    def pay() -> str:
        """Pay."""
        paid.append(1)
        return "Paid."

    model.scripts["policy"] = [do("pay"), finish()]
    monkeypatch.setattr("sira.runtime.opening.FileLock", lambda *args, **named: nullcontext())  # each has its own disk
    agent = create_sira(model.chat(), Counter(), tools=[pay], checkpointer=InMemorySaver(), store=Store())
    agent.invoke({"messages": "Pay"}, thread("t"))
    with ThreadPoolExecutor() as workers:
        tries = [workers.submit(agent.invoke, Command(resume=True), thread("t")) for _ in range(2)]
    assert len(paid) <= 1 and any("another worker" in str(each.exception()) for each in tries)


async def test_runs_wait_for_a_place_and_abandoned_pauses_keep_to_the_cap_and_expire(model):
    model.scripts["policy"], world = once("Pay"), Counter(max_open=3, idle_timeout=2)
    agent = create_sira(model.chat(), world, checkpointer=InMemorySaver())
    outs = await asyncio.gather(*(agent.ainvoke({"messages": "Pay"}, thread(f"{n}")) for n in range(20)))
    assert ({out["result"].status for out in outs}, world.most_open, world.opened) == ({"paused"}, 3, 20)
    await asyncio.to_thread(until, lambda: world.open == 0)
    assert (await agent.ainvoke(Command(resume=True), thread("0")))["result"].status == "success"


def test_a_handover_is_neither_expired_nor_closed_for_another(model):
    model.scripts["policy"], world = [do("hand_over", "Solve it"), do("ask", "Which?"), finish()], Counter(2, 0.05)
    agent = create_sira(model.chat(), world, checkpointer=InMemorySaver())
    agent.invoke({"messages": "Go"}, thread("person"))
    agent.invoke({"messages": "Go"}, thread("question"))
    until(lambda: world.open == 1)
    world.max_open = 1
    assert "handed over to people" in agent.invoke({"messages": "Go"}, thread("third"))["result"].reason
    assert (agent.invoke(Command(resume=True), thread("person"))["result"].status, world.opened) == ("success", 2)


@pytest.mark.parametrize("how", ["open", "closed", "in a host"])
def test_a_kept_thread_goes_on_from_its_page_and_login_for_its_own_user_only(greeter, model, how):
    before, saver = browsers(), InMemorySaver()
    model.scripts["policy"] = [click("Enter"), finish()]
    browser = Browser(greeter.url(), keep="thread")
    agent = create_sira(model.chat(), browser, checkpointer=None if how == "in a host" else saver)
    graph = hosted(agent, saver) if how == "in a host" else agent

    def ask(name, namespace):
        out = graph.invoke({"messages": "Look"}, thread(name), context=Context(namespace=namespace))
        return model.asked("policy")[-1].page, out["messages"][-1].response_metadata["run_id"]

    _, first = ask("t", "ada")
    if how == "closed":
        close_paused(first)
    assert "Inside as user=ada." in ask("t", "ada")[0]
    assert len(greeter.sent("/inside")) == 1 + (how == "closed")
    for page, run_id in (ask("u", "ada"), ask("t", "bob")):
        assert "Hello stranger." in page
        close_paused(run_id)
    assert browsers() <= before


@pytest.mark.parametrize(
    ("decision", "quantity"),
    [({"type": "approve"}, ["1"]), ({"type": "reject"}, []), ({"type": "edit"}, ["3"])],
)
def test_approvals_speak_the_shapes_of_langchains_middleware(site, model, decision, quantity):
    model.scripts["policy"] = buyer
    agent = create_sira(model.chat(), Browser(stock(site).url("/order")), checkpointer=InMemorySaver())
    value = agent.invoke({"messages": "Order"}, thread("t"))["__interrupt__"][0].value
    [action], [review] = TypeAdapter(HITLRequest).validate_python(value).values()
    assert (review["action_name"], action["args"]["Name"], value["kind"]) == ("click", "Ada", "approval")
    edit = {"edited_action": {"name": "click", "args": {**action["args"], "Quantity": 3}}}
    agent.invoke(Command(resume={"decisions": [decision | (edit if quantity == ["3"] else {})]}), thread("t"))
    assert [order["quantity"] for order in orders(site)] == quantity


def test_a_question_takes_the_middlewares_response(model):
    model.scripts["policy"] = [do("ask", "Which?"), finish()]
    agent = create_sira(model.chat(), Counter(), checkpointer=InMemorySaver())
    agent.invoke({"messages": "Go"}, thread("t"))
    agent.invoke(Command(resume={"decisions": [{"type": "respond", "message": "The teal one"}]}), thread("t"))
    assert "The teal one" in model.asked("policy")[-1].text


def test_events_name_their_run_and_a_screenshot_is_there_when_its_event_comes(greeter, model, home):
    model.scripts["policy"], pictures = [click("Enter"), finish()], []
    agent = create_sira(model.chat(), Browser(greeter.url()))
    for event in agent.stream({"messages": "Go in"}, stream_mode="custom"):
        assert TypeAdapter(Event).validate_json(event.model_dump_json()) == event
        assert (home / "runs" / event.run_id / "journal.jsonl").exists()
        if event.type == "observed":
            pictures.append((home / "runs" / event.run_id / event.screenshot).read_bytes()[-2:])
    assert pictures == [b"\xff\xd9"] * 2
