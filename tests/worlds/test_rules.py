import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from sira.errors import SetupError
from sira.settings import Settings
from sira.state import ActionResult, Command, Element, Observation
from sira.world.rules import RULEBOOKS, Rules, scope_of
from support.household import do

PAGE = Observation(
    url="https://ada:hunter2@shop.test/cart",
    elements=[
        Element(ref=1, role="button", name="Help"),
        Element(ref=2, role="button", name="Pay", disabled=True),
        Element(ref=3, role="button", name="Next", covered=True),
        Element(ref=4, role="textbox", name="Card", required=True, value="", form=0),
        Element(ref=5, role="button", name="Send", submits=True, form=0),
    ],
)
WORKED, FAILED = ActionResult(changed=True), ActionResult.failure("It cannot be clicked.")


def click(ref):
    return Command(name="click", args={"ref": ref})


def taught(ref, result=FAILED, *, failures=3, successes=3, **settings):
    rules = Rules(Settings(**settings), "shop.test")
    for command, outcome in [(click(1), WORKED)] * successes + [(click(ref), result)] * failures:
        rules.learn(command, PAGE, outcome)
    return rules


@pytest.mark.parametrize(
    ("ref", "result", "reason"),
    [(2, FAILED, "disabled"), (3, FAILED, "covered"), (99, FAILED, "stale"), (5, ActionResult(), "required field")],
)
def test_a_pages_causes_become_rules(ref, result, reason):
    rules = taught(ref, result)
    assert reason in rules.objection(click(ref), PAGE)
    assert rules.objection(click(1), PAGE) is None


@pytest.mark.parametrize("evidence", [{"failures": 2}, {"successes": 2}])
def test_a_rule_needs_three_failures_and_three_successes(evidence):
    assert taught(2, **evidence).book.rules == []


def test_timeouts_and_unexplained_failures_teach_nothing():
    assert taught(2, ActionResult.failure("The click timed out.")).book.rules == []
    assert taught(4).book.rules == []


def test_a_success_retires_the_rule_for_good():
    rules = taught(3)
    rules.learn(click(3), PAGE, WORKED)
    rules.learn(click(3), PAGE, FAILED)
    assert rules.objection(click(3), PAGE) is None
    assert Rules(Settings(), "shop.test").book.rules == []


def test_rules_keep_to_their_site_and_namespace():
    taught(2)
    assert scope_of(PAGE) == "shop.test"
    assert Rules(Settings(memory="read_only"), "shop.test").objection(click(2), PAGE)
    assert not Rules(Settings(), "other.test").book.rules
    assert not Rules(Settings(namespace="../other"), "shop.test").book.rules
    assert not Rules(Settings(memory="off"), "shop.test").book.rules
    assert RULEBOOKS.forget(scope="other.test") == 0
    assert RULEBOOKS.forget(scope="shop.test") == 1
    assert RULEBOOKS.all() == []


@pytest.mark.parametrize("memory", ["off", "read_only"])
def test_without_memory_a_rule_lasts_for_the_run(memory, home):
    assert taught(2, memory=memory).objection(click(2), PAGE)
    assert not home.exists()


def test_no_typed_value_or_page_text_is_stored(home):
    taught(2).learn(Command(name="type", args={"ref": 4, "text": "4111-secret"}), PAGE, WORKED)
    [stored] = (path.read_text() for path in home.rglob("*.json"))
    assert json.loads(stored)["version"] == 1 and '"type"' in stored
    assert not any(word in stored for word in ("4111", "Card", "Pay", "hunter2"))


def test_concurrent_runs_lose_no_evidence():
    lessons = [(click(1), WORKED), (click(2), FAILED), (click(3), FAILED)] * 3
    runs = [Rules(Settings(), "shop.test") for _ in lessons]
    with ThreadPoolExecutor(9) as pool:
        list(pool.map(lambda rules, lesson: rules.learn(lesson[0], PAGE, lesson[1]), runs, lessons))
    assert len(Rules(Settings(), "shop.test").book.rules) == 2


def test_a_damaged_store_is_learned_again_and_a_newer_one_is_left_alone(home):
    taught(2)
    [path] = home.rglob("*.json")
    path.write_text("{broken")
    assert taught(3).objection(click(3), PAGE)
    path.write_text('{"version": 2}')
    with pytest.raises(SetupError, match="newer sira"):
        taught(3)
    assert path.read_text() == '{"version": 2}'


def test_a_text_rule_carries_over_to_other_names_and_abstains_on_unknown_ones():
    def kitchen(place, near):
        return Observation(url="text://flat/1", elements=[Element(ref=1, role="place", name=place, landmark=near)])

    rules = Rules(Settings(), "flat")
    for place in ("box 1", "box 2", "box 12"):
        rules.learn(do(f"open {place}"), kitchen(place, "here"), WORKED)
        rules.learn(do(f"open {place}"), kitchen(place, "not here"), FAILED)
    assert "`open X` fails when X is not here" in rules.objection(do("Open safe 1"), kitchen("safe 1", "not here"))
    assert rules.objection(do("open safe 1"), kitchen("safe 1", "here")) is None
    assert rules.objection(do("open safe 2"), kitchen("safe 1", "not here")) is None
