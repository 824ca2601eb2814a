import pytest

from sira import Browser, SetupError, create_sira, replay
from support.model import FakeModel, chain, click, do, fill, finish
from support.shop import buyer, orders, stock
from support.site import Site

pytestmark = pytest.mark.heavy

SEARCH = '<form action="/parts"><label>Part <input name="part"></label><button>Search</button></form>'
REDESIGNED = """<nav><a href="/help">Search tips</a><button>Menu</button></nav><h2>Find it fast</h2>
<form action="/parts"><input aria-label="Newsletter" name="mail">
<div><input id="x91" name="part" aria-label="Part name"></div>
<input type="submit" value="Search"></form>"""


@pytest.fixture
def parts(site):
    site.prices = {"bolt": "$2.50", "nut": "$0.80", "washer": "$0.10"}
    site["/"] = SEARCH
    site["/parts"] = lambda hit: "<h1>Prices</h1><table>{}</table>".format(
        "".join(f"<tr><td>{name}</td><td>{price} each</td></tr>" for name, price in site.prices.items())
    )
    return site


def solve(site, goal="What does a bolt cost?", ending=finish("A bolt costs $2.50.", "$2.50")):  # noqa: B008
    with FakeModel(policy=[chain(fill("Part", "bolt"), click("Search")), ending]) as model:
        result = create_sira(model.chat(), Browser(site.url())).invoke({"messages": goal, "data": {"part": "bolt"}})
    assert result["result"].status == "success"
    return result["result"].run_id


def repeat(run_id, policy=None, **options):
    with FakeModel(policy=policy or do("give_up", "Asked the planner.")) as model:
        return replay(run_id, model.chat(), **options), model


def test_after_a_redesign_it_reads_todays_value_with_no_request(parts):
    run_id = solve(parts)
    parts["/"], parts.prices = REDESIGNED, {"washer": "$0.10", "nut": "$2.50", "bolt": "$3.10"}
    result, model = repeat(run_id)
    assert (result.status, result.answer, model.requests) == ("success", "A bolt costs $3.10.", [])
    assert parts.sent("/parts")[-1].query == {"mail": "", "part": "bolt"}

    result, model = repeat(run_id, data={"part": "washer"})
    assert (result.status, result.answer, model.requests) == ("success", "A washer costs $0.10.", [])
    assert parts.sent("/parts")[-1].query["part"] == "washer"

    del parts.prices["bolt"]
    assert repeat(run_id)[0].reason == "Asked the planner."
    with pytest.raises(SetupError, match="colour"):
        repeat(run_id, data={"colour": "red"})


def test_it_hands_over_when_a_control_is_gone(parts):
    run_id = solve(parts)
    parts["/"] = '<a href="/parts">Price list</a>'
    result, model = repeat(run_id, [click("Price list"), finish("$2.50", "$2.50")])
    assert (result.status, len(model.asked("policy"))) == ("success", 2)
    with open(f"{result.run_dir}/journal.jsonl") as journal:  # noqa: PTH123
        assert "Replay hands over to the planner: the site has changed" in journal.read()


@pytest.mark.parametrize(
    ("goal", "ending", "change"),
    [
        ("Which part is the cheapest?", finish("The washer.", "washer | $0.10"), {"nut": "$0.05"}),
        ("What do ten bolts cost?", finish("$25 at $2.50 each.", "bolt | $2.50"), {"bolt": "$3.00"}),
        ("What does a bolt cost?", finish("$2.50", "nut"), {"bolt": "$3.00"}),
    ],
)
def test_an_answer_that_was_worked_out_is_worked_out_again(parts, goal, ending, change):
    run_id = solve(parts, goal, ending)
    parts.prices |= change
    assert repeat(run_id)[0].reason == "Asked the planner."


def test_a_replay_needs_consent_of_its_own(site):
    stock(site)
    with FakeModel(policy=buyer) as model:
        agent = create_sira(model.chat(), Browser(site.url("/order")), approve=lambda request: True)
        run_id = agent.invoke({"messages": "Order a lamp for Ada"})["result"].run_id
    paused, _ = repeat(run_id)
    assert (paused.status, len(orders(site))) == ("paused", 1)
    with pytest.raises(SetupError, match="Only a solved run"):
        repeat(paused.run_id)

    result, model = repeat(run_id, data={"name": "Grace"}, approve=lambda request: True)
    assert (result.status, model.requests) == ("success", [])
    assert [order["name"] for order in orders(site)] == ["Ada", "Grace"]


def test_a_replay_on_another_copy_of_the_site_stays_there(parts):
    with FakeModel(policy=[do("navigate", parts.url("/parts")), finish("$2.50", "$2.50")]) as model:
        solved = create_sira(model.chat(), Browser(parts.url())).invoke({"messages": "What does a bolt cost?"})
    with Site(parts.pages) as copy:
        result, _ = repeat(solved["result"].run_id, environment=Browser(copy.url()))
    assert (result.status, len(parts.sent("/parts")), len(copy.sent("/parts"))) == ("success", 1, 1)
