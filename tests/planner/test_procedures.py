import pytest
from langgraph.store.memory import InMemoryStore

from sira import Browser, create_sira, replay
from sira.world.memory import forget, remembered
from support.command import sira_here
from support.model import FakeModel, chain, click, do, fill, finish, select
from support.site import redirect

GOAL = "Move the {} from the Harbour depot to the shelf '{}' by courier."
MOVED = finish("Moved.", "They are on the shelf")


@pytest.fixture
def depot(site):
    def stock(hit):
        rows = "".join(
            f'<tr><td><input type="checkbox" name="row" value="{name}" aria-label="Pick"><td>{name}<td>in stock'
            for name in site.stock
        )
        return f"""<title>{hit.path[8:]}</title><form method="post" action="/move"><table>{rows}</table>
            <label>Shelf <input name="shelf"></label>
            <label>Way <select name="way"><option>Van<option>Courier<option>Barge</select></label>
            <button>Move</button>"""

    site.stock = ["Lamp", "Desk", "Chair", "Lamp shade", "Sofa"]
    site["/"] = '<a href="/depots/harbour">Harbour</a> <a href="/depots/uptown">Uptown</a> <a href="/help">Help</a>'
    site.pages |= {"/depots/harbour": stock, "/depots/uptown": stock, "/help": "<p>None</p>"}
    site.pages |= {"/move": redirect("/moved"), "/moved": "<h1>Moved</h1><p>They are on the shelf.</p>"}
    return site


def run(site, goal, *policy, store=None, **settings):
    with FakeModel(policy=list(policy)) as model:
        options = {"settings": settings, "store": store, "approve": lambda request: True}
        model.result = create_sira(model.chat(), Browser(site.url()), **options).invoke({"messages": goal})["result"]
    return model


def teach(site, goal=GOAL.format("desk and the chair", "B2"), **options):  # noqa: B008
    rows = [do("click", f'checkbox in "{name}"') for name in ("Desk", "Chair")]
    form = chain(fill("Shelf", "Z9"), fill("Shelf", "B2"), select("Way", "Courier"), click("Move"))
    model = run(site, goal, click("Help"), do("back"), chain(click("Harbour"), *rows), form, MOVED, **options)
    assert model.result.status == "success"
    site.hits.clear()
    return model.result


def moves(site):
    return [hit.body.decode() for hit in site.sent("/move")]


def call(rows, depot="Uptown"):
    return chain(f"move_depot(depot={depot!r}, rows={rows!r}, shelf='C7', way='Barge')")


def test_a_success_is_offered_as_one_action_and_keeps_no_value(depot, home, capfd):
    teach(depot)
    (kept,) = (path.read_text().casefold() for path in (home / "memory" / "procedures").glob("*.json"))
    assert not [value for value in ("harbour", "desk", "chair", '"b2', "'b2", "z9", "courier") if value in kept]
    assert "procedure: move_depot(depot, rows, shelf, way)" in sira_here(capfd, "memory").out

    model = run(
        depot,
        GOAL.format("lamp, sofa and desk", "C7").replace("courier", "barge"),
        call(["Lamp", "Sofa", "Desk"]),
        MOVED,
    )
    assert moves(depot) == ["row=Lamp&row=Desk&row=Sofa&shelf=C7&way=Barge"]
    assert depot.sent("/depots/uptown") and not depot.sent("/help")
    first, _ = model.asked("policy")
    assert "move_depot" in first.section("Procedures") and "move_depot" not in str(first.body["messages"][0])


@pytest.mark.heavy
def test_it_hands_back_rather_than_take_a_similar_row_and_is_retired(depot):
    teach(depot)
    depot.stock.remove("Lamp")
    for _ in range(3):
        model = run(depot, GOAL.format("lamp", "C7"), call(["Lamp"]), do("give_up", "There is none."))
        assert 'this page has no checkbox "Pick" in "Lamp"' in model.requests[-1].section("Steps so far")
    assert not moves(depot) and not remembered()[0].procedures


@pytest.mark.heavy
def test_rows_that_were_picked_by_judgement_are_asked_for_on_their_page(depot):
    solved = teach(depot, "Move whatever is wooden from the Harbour depot to the shelf 'B2' by courier.")
    goal = "Move whatever is soft from the Uptown depot to the shelf 'C7' by van."
    first = chain("move_whatever(depot='Uptown', shelf='C7', way='Van')")
    model = run(depot, goal, first, chain("move_whatever(depot='Uptown', rows=['Sofa'], shelf='C7', way='Van')"), MOVED)
    assert "call it again with rows" in model.asked("policy")[1].text
    assert moves(depot) == ["row=Sofa&shelf=C7&way=Van"]

    with FakeModel(policy=do("give_up", "Asked.")) as model:
        options = {"model": model.chat(), "approve": lambda request: True}
        assert replay(solved.run_id, data={"depot": "Uptown"}, **options).reason == "Asked."
        assert replay(solved.run_id, data={"shelf": "D1"}, **options).status == "success"
    assert moves(depot)[1:] == ["row=Desk&row=Chair&shelf=D1&way=Courier"]


@pytest.mark.heavy
def test_it_belongs_to_its_namespace_and_store(depot, home):
    def is_offered(goal=GOAL, **options):
        return "move_depot" in run(depot, goal, do("give_up", "No."), **options).requests[0].text

    store = InMemoryStore()
    teach(depot, memory="read_only")
    teach(depot, store=store, namespace="ada")
    assert not (home / "memory" / "procedures").exists() and is_offered(store=store, namespace="ada")
    assert not is_offered(store=store, namespace="bob")
    assert not is_offered("What are the opening hours?", store=store, namespace="ada")
    forget("ada", store=store)
    assert not is_offered(store=store, namespace="ada")


@pytest.mark.heavy
def test_a_replay_takes_new_clicked_values_and_stops_on_another_page(depot):
    solved = teach(depot)
    with FakeModel(policy=do("give_up", "Asked.")) as model:
        options = {"model": model.chat(), "approve": lambda request: True}
        assert replay(solved.run_id, data={"Harbour": "Uptown", "rows": "Sofa"}, **options).status == "success"
        assert moves(depot) == ["row=Sofa&shelf=B2&way=Courier"] and not model.requests
        depot["/depots/uptown"] = redirect("/depots/harbour")
        assert replay(solved.run_id, data={"depot": "Uptown"}, **options).reason == "Asked."
    assert len(moves(depot)) == 1
