import pytest
from hypothesis import given
from hypothesis import strategies as st

from sira.settings import Settings
from sira.state import Fact, Inspected, Moved, PlaceFound, Seen
from sira.world.beliefs import Beliefs, SessionBeliefs
from sira.world.beliefs.priors import PRIORS
from support.experience import Flat

WEIGHTS = {"fridge": 5, "table": 3, "drawer": 1, "bed": 0}
ROOM = [
    PlaceFound(id="fridge 1", kind="fridge", cost=2),
    PlaceFound(id="table 1", kind="table"),
    PlaceFound(id="drawer 1", kind="drawer", cost=2),
    PlaceFound(id="drawer 2", kind="drawer", cost=2),
    PlaceFound(id="bed 1", kind="bed"),
    Fact(key="sought", value="apple"),
]


def room(*events, **settings):
    beliefs = Beliefs(Settings(**settings), lambda thing, places: [WEIGHTS[place.kind] for place in places])
    beliefs.update([*ROOM, *events])
    return beliefs


def ids(places):
    return [place.id for place in places]


@st.composite
def truthful_searches(draw):
    """A tree of places, a prior that may be quite wrong, the true place, and looks that never lie."""
    count = draw(st.integers(1, 12))
    weights = draw(st.lists(st.floats(0, 1e6), min_size=count, max_size=count))
    true, events = draw(st.integers(0, count - 1)), []
    for index in range(count):
        parent = draw(st.none() | st.integers(0, count - 1).map(str))
        events.append(PlaceFound(id=str(index), parent=parent, cost=draw(st.floats(0, 50))))
        for place, coverage in draw(st.lists(st.tuples(st.integers(0, index), st.floats(0, 1)), max_size=3)):
            events.append(Inspected(place=str(place), coverage=coverage))
            events += [Seen(thing="key", place=str(place))] if (place, coverage) == (true, 1) else []
    return weights, str(true), events


@given(truthful_searches(), st.sampled_from(["learned", "uniform"]))
def test_probabilities_sum_to_one_and_the_true_place_survives(search, prior):
    weights, true, events = search
    beliefs = Beliefs(Settings(prior=prior), lambda thing, places: [weights[int(place.id)] for place in places])
    beliefs.sought = "key"
    for event, following in zip(events, [*events[1:], None], strict=True):
        beliefs.update([event])
        if isinstance(following, Seen):
            continue  # one look, told in two events
        total = sum(place.probability for place in beliefs.where())
        assert total <= 1 + 1e-9 and total + beliefs.elsewhere() == pytest.approx(1)
        assert (beliefs.probability(true) if true in beliefs.places else beliefs.elsewhere()) > 0


@given(truthful_searches())
def test_the_papers_posterior_sums_to_one_while_a_candidate_remains(search):
    weights, _, events = search
    beliefs = Beliefs(Settings(prior="paper"), lambda thing, places: [weights[int(place.id)] for place in places])
    beliefs.update(events)
    places = beliefs.where("key")
    assert sum(place.probability for place in places) == pytest.approx(1 if places else 0)


def test_ours_ranks_by_probability_over_cost_and_the_paper_by_probability():
    assert ids(room().where())[:2] == ["table 1", "fridge 1"]
    assert ids(room(prior="paper").where()) == ["fridge 1", "table 1", "drawer 1", "drawer 2"]


def test_a_wrong_prior_is_recoverable_except_the_papers():
    misses = [Inspected(place=name) for name in ("fridge 1", "table 1", "drawer 1", "drawer 2")]
    assert ids(room(*misses).where()) == ["bed 1"]
    assert "not found yet" in room(*misses).answer("where is apple")
    assert "no candidate places remain" in room(*misses, prior="paper").answer("where is apple")


def test_a_partial_look_counts_once_and_expires():
    half = Inspected(place="fridge 1", coverage=0.5)
    assert room(half, prior="paper").probability("fridge 1") == pytest.approx(2.5 / 7.5)
    assert room(half, half).where() == room(half).where()
    assert room(half, Fact(key="changed", value="fridge 1")).where() == room().where()


def test_a_miss_on_a_hub_favours_what_lies_behind_it():
    beliefs = Beliefs(Settings())
    beliefs.update([PlaceFound(id="hub"), PlaceFound(id="other"), PlaceFound(id="behind", parent="hub")])
    beliefs.update([Inspected(place="hub")])
    assert ids(beliefs.where()) == ["behind", "other"]


def test_where_is_lists_places_up_to_nine_tenths():
    answer = room(prior="paper").answer("Query: Where are the apples?")
    assert answer == "apples may be at: fridge 1 (0.50), table 1 (0.30), drawer 1 (0.10). Anywhere else: 10%."


def test_memory_and_noprob_are_views_of_the_same_state():
    assert room(belief_view="seen").answer("where is apple") == "apple has not been seen."
    assert room(belief_view="seen").shown() == []
    beliefs = room(belief_view="candidates", prior="paper")
    answers = {beliefs.answer("where is apple") for _ in range(10)}
    assert len(answers) > 1
    assert all("0." not in answer and "drawer 2" in answer and "bed" not in answer for answer in answers)
    assert room(belief_view="seen").prediction(["table 1"]) is None


@pytest.mark.parametrize("view", ["probabilities", "candidates", "seen"])
def test_any_thing_is_where_it_was_last_seen_or_carried(view):
    look = [
        Inspected(place="table 1"),
        Seen(thing="desklamp 1", place="table 1"),
        Seen(thing="apple 1", place="table 1"),
    ]
    beliefs = room(*look, belief_view=view)
    assert beliefs.answer("where is the desk lamp") == "desklamp 1 is at table 1."
    beliefs.update([Moved(thing="apple 1", place="inventory")])
    assert beliefs.answer("where is apple") == beliefs.answer("where is apple 1") == "You are holding apple 1."
    assert beliefs.answer("where is apple 2") == "apple 2 has not been located."


def test_the_second_of_two_is_still_sought():
    beliefs = room(Fact(key="count", value=2), Inspected(place="table 1"), Seen(thing="apple 1", place="table 1"))
    assert beliefs.answer("where is apple").startswith("apple 1 is at table 1. Another apple may be at: fridge 1")


def test_names_that_share_a_last_word_are_not_confused():
    beliefs = room(Seen(thing="orange juice", place="fridge 1"))
    assert not beliefs.located("apple juice") and not beliefs.located("orange")
    assert beliefs.located("juice")


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("what is in table 1", "table 1 holds: mug 1, pen 1."),
        ("what is in bed 1", "bed 1 is empty."),
        ("what is in the fridge", "fridge 1 is not searched yet."),
        ("have I searched bed 1", "Yes"),
        ("searched drawer 2", "No,"),
        ("searched moon", "No place"),
        ("where is drawer", "drawer is a place"),
        ("status", "Location: the start. Inventory: nothing. Searched: bed 1, table 1. Known things: mug 1 (table 1)"),
        ("", "Ask one of"),
        ("what now (", "Ask one of"),
    ],
)
def test_the_other_queries(question, answer):
    things = [Seen(thing=name, place="table 1") for name in ("pen 1", "mug 1")]
    assert room(Inspected(place="table 1"), *things, Inspected(place="bed 1")).answer(question).startswith(answer)


def visit(**settings):
    """Finds the apple on the bed and carries it to the table. Returns where it first meant to look."""
    beliefs = SessionBeliefs(Settings(**settings), Flat())
    beliefs.update(ROOM)
    first = beliefs.probability("bed 1"), beliefs.probability("table 1")
    beliefs.update([Inspected(place="bed 1"), Seen(thing="apple 1", place="bed 1")])
    beliefs.update([Moved(thing="apple 1", place="table 1"), Inspected(place="table 1")])
    beliefs.update([Seen(thing="apple 1", place="table 1")])
    beliefs.remember()
    return first


def test_a_prior_is_learned_from_where_things_were_first_found():
    assert visit() == pytest.approx((0.196, 0.196))
    bed, table = visit()
    assert bed > 0.5 > 0.05 > table
    assert visit(namespace="another") == visit(memory="off") == pytest.approx((0.196, 0.196))


@pytest.mark.parametrize("memory", ["off", "read_only"])
def test_nothing_is_stored_unless_memory_is_on(memory):
    visit(memory=memory)
    assert PRIORS.all() == []
