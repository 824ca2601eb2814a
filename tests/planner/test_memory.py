"""What experience keeps, for whom and for how long, and how `sira memory` shows it."""

import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from sira.errors import SetupError
from sira.settings import Settings
from sira.state import ActionResult, Command, Element, Observation, Prediction
from sira.world.experience import Experience
from sira.world.experience.database import memory_path
from support.command import sira_here
from support.experience import HOME, MENU, SITE, foresee, learn, teach, view


def test_a_transition_survives_new_refs_and_is_searched_several_steps_deep():
    teach(HOME, MENU, view("Account", "Billing"), view("Invoices", "Close"))
    prediction = foresee(view("Home", "Menu", first_ref=70), "Find my invoices")
    assert prediction.summary == "Shows Sections, Account; 2 known steps further: Invoices, Close"


def test_a_contradicted_transition_is_replaced_and_a_failed_one_dropped():
    teach(HOME, MENU)
    teach(HOME, view("Redesigned", "Account"))
    assert "Redesigned" in foresee(HOME).summary
    with closing(Experience(Settings())) as experience:
        learn(experience, HOME, HOME, result=ActionResult.failure("gone"))
    assert foresee(HOME) is None


def test_a_transition_expires(monkeypatch):
    teach(HOME, MENU)
    later = time.time() + 31 * 24 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert foresee(HOME) is None


def test_memory_can_be_off_read_only_or_another_users():
    teach(HOME, MENU, memory="off")
    teach(HOME, MENU, memory="read_only")
    assert not memory_path().parent.exists()
    teach(HOME, MENU, namespace="ada")
    stored = memory_path().read_bytes()
    teach(HOME, view("Other"), namespace="ada", memory="read_only")
    assert memory_path().read_bytes() == stored
    assert foresee(HOME, namespace="ada", memory="read_only")
    assert foresee(HOME, namespace="ada", memory="off") is foresee(HOME, namespace="bo") is None


def test_typed_values_are_not_kept_however_they_are_echoed():
    echoes = [
        view("Hello, ZENOBIA", "Menu", path="/hello"),
        view("Results", "Menu", path="/find?q=Zenobia+Quill"),
        view("Profile", "Edit Zenobia Quill", "Sign {{PASSWORD}}", path="/profile"),
        view("Person", "Menu", path="/people/zenobia-quill"),
    ]
    with closing(Experience(Settings())) as experience:
        learn(experience, HOME, HOME, Command(name="type", args={"ref": 1, "text": "Zenobia Quill"}))
        for index, page in enumerate(echoes):
            learn(experience, view(f"Start {index}", "Go"), page)
    stored = memory_path().read_bytes().lower()
    assert b"profile" in stored
    assert not any(word in stored for word in (b"zenobia", b"quill", b"password"))


def test_a_source_loses_rank_only_where_it_mispredicts():
    with closing(Experience(Settings())) as experience:
        for _ in range(3):
            learn(experience, HOME, MENU, prediction=Prediction(source="preview", summary=""), matched=False)
            experience.count_preview(SITE, readable=False)
        assert experience.ranked(["preview", "belief"], SITE) == ["belief", "preview"]
        assert experience.ranked(["preview", "belief"], "http://other.test") == ["preview", "belief"]
        assert experience.preview_is_blind(SITE)
        assert not experience.preview_is_blind("http://other.test")


def test_concurrent_runs_lose_nothing():
    routes = [[view(f"Run {run} page {page}", "Next") for page in range(10)] for run in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda pages: teach(*pages), routes))
    assert all(foresee(page) for pages in routes for page in pages[:-1])


def test_a_newer_or_damaged_file_is_refused_by_name():
    teach(HOME, MENU)
    with closing(sqlite3.connect(memory_path())) as store:
        store.execute("PRAGMA user_version = 99")
    with pytest.raises(SetupError, match="newer sira"):
        Experience(Settings())
    memory_path().write_text("not a database, though long enough to be taken for one")
    with pytest.raises(SetupError, match=r"experience\.sqlite"):
        Experience(Settings())


def test_the_command_lists_and_forgets(capfd):
    assert sira_here(capfd, "memory").out == "Nothing is remembered.\n"
    teach(HOME, MENU, namespace="ada")
    teach(HOME, view("Diary"), namespace="bo")
    assert "app.test (namespace ada): 1 transition" in sira_here(capfd, "memory").out
    assert sira_here(capfd, "memory", "forget").code == 2
    assert sira_here(capfd, "memory", "forget", f"{SITE}/page", "--namespace", "bo").code == 0
    assert [entry["namespace"] for entry in sira_here(capfd, "memory", "--json").json] == ["ada"]
    assert b"Diary" not in memory_path().read_bytes()
    sira_here(capfd, "memory", "forget", "--all")
    assert foresee(HOME, namespace="ada") is None


def test_a_link_that_only_sorts_its_page_is_not_recalled():
    hrefs = {"City": f"{SITE}/people?sort=city", "Publishers": f"{SITE}/publishers"}
    links = [Element(ref=ref, role="link", name=name, href=hrefs[name]) for ref, name in enumerate(hrefs)]
    with closing(Experience(Settings())) as experience:
        experience.keep(f"{SITE}/people", Observation(url=f"{SITE}/people", title="People", elements=links))
        assert [label for _, label in experience.addresses(SITE)] == ["People", "Publishers"]
