"""Memory in LangGraph's store: shared by workers, kept apart by namespace, and never needed."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from langgraph.store.memory import InMemoryStore
from langgraph.store.postgres import PostgresStore

from sira.archive import label
from sira.settings import Settings
from sira.state import ActionResult, Command, Element, Inspected, Observation, PlaceFound, Seen
from sira.world.beliefs import SessionBeliefs
from sira.world.experience import Experience
from sira.world.memory import forget, remembered
from sira.world.rules import Rules
from support.experience import HOME, MENU, SITE, Flat, foresee, learn, teach, view
from support.postgres import postgres  # noqa: F401

RELEASED = Path(__file__).parents[1] / "releases" / "586cf9b" / "home" / "memory"
PAY = Observation(
    url=SITE,
    elements=[Element(ref=1, role="button", name="Help"), Element(ref=2, role="button", name="Pay", disabled=True)],
)


class Flaky(InMemoryStore):
    calls, down = 0, False

    def batch(self, ops):
        self.calls += 1
        if self.down:
            raise ConnectionError("down")
        return super().batch(ops)


@pytest.fixture
def store():
    return Flaky()


@pytest.fixture(params=["in memory", "postgres"])
def any_store(request):
    if request.param == "in memory":
        yield InMemoryStore()
        return
    with PostgresStore.from_conn_string(request.getfixturevalue("postgres")) as store:
        store.setup()
        yield store


def items(store, *place):
    return store.search(("sira", "memory", *place), limit=10_000)


def click(ref):
    return Command(name="click", args={"ref": ref})


def teach_rule(store, **settings):
    rules = Rules(Settings(**settings), "app.test", store)
    for ref in (1, 1, 1, 2, 2, 2):
        rules.learn(click(ref), PAY, ActionResult(changed=True) if ref == 1 else ActionResult.failure("No."))
    return rules


def search(store, **settings):
    """Finds the apple on the bed. Returns how likely that was thought to be."""
    beliefs = SessionBeliefs(Settings(**settings), Flat(), store)
    beliefs.update([PlaceFound(id=kind, kind=kind) for kind in ("bed", "desk")])
    chance = beliefs.probability("bed", "apple")
    beliefs.update([Inspected(place="desk"), Inspected(place="bed"), Seen(thing="apple 1", place="bed")])
    beliefs.remember()
    return chance


def teach_all(store, **settings):
    teach(HOME, MENU, store=store, **settings)
    teach_rule(store, **settings)
    search(store, **settings)


def known(store, **settings):
    settings = {"memory": "read_only"} | settings
    objection = Rules(Settings(**settings), "app.test", store).objection(click(2), PAY)
    return [bool(foresee(HOME, store=store, **settings)), bool(objection), search(store, **settings) > 0.6]


def test_each_user_has_a_memory_of_their_own_and_none_is_on_disk(any_store, home):
    ada, adam = "ada@example.com", "ada"
    teach_all(any_store, namespace=ada)
    assert (known(any_store, namespace=ada), known(any_store, namespace=adam)) == ([True] * 3, [False] * 3)
    assert len(items(any_store, label(ada))) == len(any_store.search(())) == 3
    assert not home.exists()

    teach_all(any_store, namespace=adam)
    listed = [(each.site, each.transitions, len(each.rules), each.priors) for each in remembered(ada, store=any_store)]
    assert listed == [("app.test", 1, 1, 0), ("flat", 0, 0, 1)]
    assert [each.namespace for each in forget(site=SITE, store=any_store)] == [adam, ada]
    assert known(any_store, namespace=ada) == [False, False, True]
    forget(adam, store=any_store)
    assert [item.namespace[2:] for item in items(any_store)] == [(label(ada), "priors", "flat")]


def test_concurrent_runs_keep_each_others_pages_and_counts(any_store):
    runs = [Experience(Settings(), any_store) for _ in range(8)]
    for number, run in enumerate(runs):
        for page in range(5):
            run.keep(f"{SITE}/{number}/{page}", view("A NUL\0 in a heading", path=f"/{number}/{page}"))
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(Experience.flush, runs))
    assert remembered(store=any_store)[0].pages == 40

    for run in runs[:3]:
        assert not Experience(Settings(), any_store).preview_is_blind(SITE)
        run.count_preview(SITE, readable=False)
        run.flush()
        run.flush()
    assert Experience(Settings(), any_store).preview_is_blind(SITE)


def test_memory_can_be_off_or_read_only(store):
    teach_all(store, memory="read_only")
    assert items(store) == []
    teach_all(store)
    store.calls = 0
    teach_all(store, memory="off")
    assert (known(store, memory="off"), store.calls) == ([False] * 3, 0)


@pytest.mark.parametrize("down", [False, True])
def test_closing_calls_the_store_only_for_what_is_new_since_the_flush(store, down):
    experience = Experience(Settings(), store)
    learn(experience, HOME, MENU)
    store.down = down
    experience.flush()
    store.calls = 0
    experience.close()
    experience.flush()
    assert store.calls == 0


def test_a_failing_store_ends_nothing_and_gets_what_it_missed(store, caplog):
    store.down = True
    assert teach_rule(store).objection(click(2), PAY)
    assert search(store) < 0.6
    with closing(Experience(Settings(), store)) as experience:
        learn(experience, HOME, MENU)
        experience.flush()
        store.down = False
        experience.flush()
    assert foresee(HOME, store=store)
    assert "The store failed (ConnectionError)" in caplog.text


def test_what_expires_or_exceeds_the_cap_leaves_the_store(store, monkeypatch):
    for run in range(2):
        with closing(Experience(Settings(), store)) as experience:
            for page in range(300):
                experience.keep(f"{SITE}/{run}/{page}", view("Page"))
    assert len(items(store)) == 500
    experience = Experience(Settings(), store)
    assert experience.outline(f"{SITE}/1/299") and not experience.outline(f"{SITE}/0/0")

    later = time.time() + 31 * 24 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    slow, quick = Experience(Settings(), store), Experience(Settings(), store)
    assert slow.addresses(SITE) == []
    quick.keep(f"{SITE}/1/299", view("Page"))
    quick.flush()
    slow.flush()
    assert len(items(store)) == 1


def test_what_is_on_disk_is_heard_until_it_is_contradicted_or_forgotten(store, home):
    shutil.copytree(RELEASED, home / "memory")
    teach_all(None)
    before = {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}
    assert known(store) == [True] * 3
    assert remembered(store=store) == remembered() and remembered(site="127.0.0.1", store=store)[0].pages > 0

    with closing(Experience(Settings(), store)) as experience:
        learn(experience, HOME, HOME, result=ActionResult.failure("gone"))
    Rules(Settings(), "app.test", store).learn(click(2), PAY, ActionResult(changed=True))
    assert known(store) == [False, False, True]
    assert {path: path.read_bytes() for path in home.rglob("*") if path.is_file()} == before

    forget(store=store)
    assert (remembered(store=store), items(store)) == ([], [])


@pytest.mark.parametrize(("change", "replaced"), [({"version": 2}, False), ({"text": "{"}, True), ({"text": 1}, True)])
def test_a_newer_item_is_left_alone_and_a_damaged_one_replaced(store, change, replaced):
    teach_all(store)
    for item in items(store):
        store.put(item.namespace, item.key, item.value | change)
    assert known(store) == [False] * 3
    teach_all(store)
    assert known(store) == [replaced] * 3
    assert {item.value["version"] for item in items(store)} == {1 if replaced else 2}
