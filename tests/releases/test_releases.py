"""The two promises: programs written against a release keep working, and what it stored still opens."""

import json
import re
import shutil
import tomllib
from pathlib import Path

import pytest
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command

from sira import Browser, create_sira, export, replay, report
from support.command import sira_here
from support.model import FakeModel, do, finish
from support.release import FEE, NOWHERE, hosted, interface, policy, shop, thread
from support.shop import orders

HERE = Path(__file__).parent
FIRST = "586cf9b"
RELEASES = sorted(path.parent.name for path in HERE.glob("*/interface.txt"))
LATER = [name for name in RELEASES if name != FIRST]
in_every_release = pytest.mark.parametrize("release", RELEASES, indirect=True)
since_the_first = pytest.mark.parametrize("release", LATER, indirect=True)


@pytest.fixture(params=[FIRST, *(pytest.param(name, marks=pytest.mark.heavy) for name in LATER)])
def release(request):
    return HERE / request.param


@pytest.fixture
def runs(release, home):
    shutil.copytree(release / "home", home)
    return json.loads((home / "runs.json").read_text())


@pytest.fixture
def site():
    with shop() as served:
        yield served


@pytest.fixture
def model(monkeypatch):
    with FakeModel(policy=policy) as served:
        monkeypatch.setenv("OPENAI_BASE_URL", served.url)
        monkeypatch.setenv("OPENAI_API_KEY", "test-key")
        yield served


@pytest.fixture
def saver(runs, home):
    with SqliteSaver.from_conn_string(str(home / "python.sqlite")) as opened:
        yield opened


def names(site):
    return [order["name"] for order in orders(site)]


def test_the_packages_version_is_pinned():
    assert tomllib.loads((HERE.parents[1] / "pyproject.toml").read_text())["project"]["version"] in RELEASES


@since_the_first
def test_a_release_names_no_real_folder(release):
    stored = b"".join(path.read_bytes() for path in release.rglob("*") if path.is_file() and path.suffix != ".jpg")
    assert NOWHERE.encode() in stored and not re.findall(rb"/(?:tmp|home|root|work|Users|var)/\w+", stored)


@in_every_release
def test_every_name_keyword_setting_and_flag_is_still_there(release):
    assert set((release / "interface.txt").read_text().splitlines()) - interface() == set()


@in_every_release
def test_every_run_is_reported(release, runs, home):
    pages = {folder.name: report(folder.name).html for folder in (home / "runs").iterdir()}
    assert len(pages) == (9 if release.name == FIRST else 12)
    assert all(("Starred." if name == runs.get("marked") else "Enter") in page for name, page in pages.items())
    assert "Your order has been placed." in pages[runs["solved"]]


def test_a_solved_run_is_replayed_and_exported(runs, site, model):
    result = replay(runs["solved"], data={"name": "Eve"}, approve=lambda request: True)
    assert (result.status, names(site), model.requests) == ("success", ["Eve"], [])
    assert "Place order" in export(runs["solved"])


def test_a_solved_run_is_not_done_again(runs, site, capfd):
    ran = sira_here(capfd, "resume", runs["solved"], "--json")
    assert (ran.code, ran.json["answer"], site.hits) == (0, "Ordered.", [])


@pytest.mark.parametrize(("flag", "code", "ordered"), [("--approve", 0, ["Ada"]), ("--reject", 1, [])])
def test_a_paused_run_is_resumed(release, runs, site, model, capfd, flag, code, ordered):
    ran = sira_here(capfd, "resume", runs["paused"], flag, "--json")
    assert (ran.code, names(site), ran.json["steps"]) == (code, ordered, 2 + len(ordered))
    assert ran.json["usage"]["requests"] == (3 if release.name == FIRST else 2) + len(model.requests)


def test_a_paused_checkpoint_is_resumed(site, model, saver):
    agent = create_sira(model.chat(), Browser(site.url()), checkpointer=saver)
    assert agent.get_state(thread("paused")).values["move"].command.name == "click"
    result = agent.invoke(Command(resume=True), thread("paused"))["result"]
    assert (result.status, result.steps, names(site)) == ("success", 3, ["Ada"])
    assert "Enter" in model.asked("policy")[0].section("Steps so far")


def test_a_checkpoint_in_a_host_graph_is_resumed(site, model, saver):
    host = hosted(create_sira(model.chat(), Browser(site.url())), saver)
    assert host.invoke(Command(resume=True), thread("hosted"))["messages"][-1].text == "Ordered."
    assert names(site) == ["Ada"]


def test_a_breakpoint_is_gone_on_from(site, model, saver):
    agent = create_sira(model.chat(), Browser(site.url()), checkpointer=saver)
    assert agent.invoke(None, thread("stepping"))["result"].answer == "It costs $30."


def test_a_finished_thread_is_read_and_followed_up(site, model, saver):
    agent = create_sira(model.chat(), Browser(site.url()), checkpointer=saver)
    history = list(agent.get_state_history(thread("finished")))
    assert history[0].values["result"].answer == "It costs $30." and len(history) > 10
    done = agent.invoke({"messages": "Find the price once more"}, thread("finished"))
    assert (len(done["messages"]), done["result"].status, done["result"].steps) == (4, "success", 1)
    assert "It costs $30." in model.requests[0].text


def test_memory_is_listed_and_used(runs, site, model, capfd):
    [entry] = sira_here(capfd, "memory", "--json").json
    assert site.origin.endswith(entry["site"]) and entry["transitions"] >= 1
    agent = create_sira(model.chat(), Browser(site.url()), settings={"simulate": "always", "sources": "experience"})
    events = list(agent.stream({"messages": "Find the price"}, stream_mode="custom"))
    predicted = next(event for event in events if event.type == "planned").candidates[0].prediction
    assert (predicted.source, predicted.url) == ("experience", site.url("/order"))


def test_a_saved_login_signs_in(runs, home, site, model):
    agent = create_sira(model.chat(), Browser(site.url("/order"), storage_state=home / "login.json"))
    assert agent.invoke({"messages": "Find the price"})["result"].answer == "It costs $30."


@pytest.mark.heavy
def test_a_half_done_batch_is_finished(runs, home, site, model, capfd):
    flags = ["--url", site.url(), "--out", home / "batch", "--workers", 1, "--yes", "--json"]
    before = set((home / "runs").iterdir())
    ran = sira_here(capfd, "batch", home / "tasks.csv", *flags)
    assert (ran.code, ran.json["skipped"], ran.json["passed"], sorted(names(site))) == (0, 1, 4, ["Bob", "Cy"])
    assert len(set((home / "runs").iterdir()) - before) == 1


@since_the_first
def test_a_held_write_is_sent_as_it_was_shown_and_the_runs_tables_and_document_serve(runs, site, model, capfd):
    ran = sira_here(capfd, "resume", runs["stocking"], "--approve", "--json")
    assert (ran.code, orders(site)) == (0, [{"item": "lamp", "name": "Ada", "quantity": "1"}]), ran.json["reason"]
    rows = [(row["Item"], row["Count"], row["Colour"]) for row in ran.json["rows"]]
    assert rows == [("Lamp", 3, "Green"), ("Desk", 12, "Oak")]
    [quoted] = [each["url"] for each in ran.json["evidence"] if each["quote"] == FEE]
    assert quoted.endswith("/terms.pdf#page=2")
    assert not {"/terms.pdf", "/items/1"} & {hit.path for hit in site.hits}


@pytest.mark.heavy
@since_the_first
def test_a_held_write_that_would_now_differ_is_asked_about_again(runs, site, model, capfd):
    site.item = "sofa"
    ran = sira_here(capfd, "resume", runs["paused"], "--approve", "--json")
    assert (ran.code, orders(site)) == (3, []) and "sofa" in ran.json["request"]["message"]


@pytest.mark.heavy
@since_the_first
def test_a_mark_still_lets_its_request_through(runs, site, model):
    result = create_sira(model.chat(), Browser(site.url("/notes"))).invoke({"messages": "Star the note"})["result"]
    assert (result.status, len(site.sent("/notes/1", "POST"))) == ("success", 1)


@pytest.fixture
def store(runs, home):
    filled = InMemoryStore()
    for place, key, value in map(json.loads, (home / "store.jsonl").read_text().splitlines()):
        filled.put(tuple(place), key, value)
    return filled


@pytest.mark.heavy
@since_the_first
@pytest.mark.parametrize("is_in_store", [False, True])
def test_a_procedure_is_called_with_new_values(site, store, home, is_in_store):
    if is_in_store:
        shutil.rmtree(home / "memory")
    with FakeModel(policy=[do("order_lamp", "Eve"), finish()]) as model:
        options = {"store": store if is_in_store else None, "approve": lambda request: True}
        result = create_sira(model.chat(), Browser(site.url()), **options).invoke({"messages": "Order a lamp for Eve"})
    assert (result["result"].status, names(site), len(model.asked("policy"))) == ("success", ["Eve"], 2)


@pytest.mark.heavy
@since_the_first
def test_a_run_that_only_the_store_has_is_resumed(site, model, saver, store):
    agent = create_sira(model.chat(), Browser(site.url()), checkpointer=saver, store=store)
    result = agent.invoke(Command(resume=True), thread("waiting"))["result"]
    assert (result.status, result.steps, names(site)) == ("success", 3, ["Ada"])


@pytest.mark.heavy
@since_the_first
@pytest.mark.parametrize("name", ["ordered", "served"], ids=["on disk", "in the store"])
def test_a_ledger_keeps_a_fork_from_ordering_again(site, model, saver, store, name):
    options = {"store": store if name == "served" else None, "approve": lambda request: True}
    agent = create_sira(model.chat(), Browser(site.url()), checkpointer=saver, **options)
    start = next(each for each in agent.get_state_history(thread(name)) if each.next == ("begin",))
    result = agent.invoke(None, start.config)["result"]
    assert (result.status, result.request.write.repeats, orders(site)) == ("paused", 1, [])
