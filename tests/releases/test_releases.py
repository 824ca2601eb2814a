"""The two promises: programs written against a release keep working, and what it stored still opens."""

import json
import shutil
from pathlib import Path

import pytest
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command

from sira import Browser, create_sira, export, replay, report
from support.command import sira_here
from support.model import FakeModel
from support.release import hosted, interface, policy, shop, thread
from support.shop import orders


@pytest.fixture(params=sorted(path.parent.name for path in Path(__file__).parent.glob("*/interface.txt")))
def release(request):
    return Path(__file__).parent / request.param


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


def test_every_name_keyword_setting_and_flag_is_still_there(release):
    assert set((release / "interface.txt").read_text().splitlines()) - interface() == set()


def test_every_run_is_reported(runs, home):
    pages = {folder.name: report(folder.name).html for folder in (home / "runs").iterdir()}
    assert len(pages) == 9 and all("Enter" in page for page in pages.values())
    assert "Your order has been placed." in pages[runs["solved"]]


def test_a_solved_run_is_replayed_and_exported(runs, site, model):
    result = replay(runs["solved"], data={"name": "Eve"}, approve=lambda request: True)
    assert (result.status, names(site), model.requests) == ("success", ["Eve"], [])
    assert "Place order" in export(runs["solved"])


def test_a_solved_run_is_not_done_again(runs, site, capfd):
    ran = sira_here(capfd, "resume", runs["solved"], "--json")
    assert (ran.code, ran.json["answer"], site.hits) == (0, "Ordered.", [])


@pytest.mark.parametrize(("flag", "code", "ordered"), [("--approve", 0, ["Ada"]), ("--reject", 1, [])])
def test_a_paused_run_is_resumed(runs, site, model, capfd, flag, code, ordered):
    ran = sira_here(capfd, "resume", runs["paused"], flag, "--json")
    assert (ran.code, names(site), ran.json["steps"]) == (code, ordered, 2 + len(ordered))
    assert ran.json["usage"]["requests"] == 3 + len(model.requests)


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
