import json

import pytest

from sira.bench.judge import Judge
from sira.bench.suite import Attempt, Stage
from sira.bench.suites import webarena
from sira.bench.suites.webarena.checks import answer_matches, url_matches
from sira.bench.suites.webarena.helpers import call_helper
from sira.bench.suites.webarena.tasks import Checks
from sira.errors import SetupError
from support.bench import answered
from support.forum import arena_task, open_forum
from support.site import Reply


@pytest.mark.parametrize(
    ("expected", "answer", "right"),
    [
        ({"exact_match": "Blue Mug"}, ' "blue mug" ', True),
        ({"exact_match": "Blue Mug"}, "The Blue Mug", False),
        ({"must_include": ["Ann", "Bo"]}, "bo and ann", True),
        ({"must_include": ["Ann", "Bo"]}, "Ann", False),
        ({"must_include": ["0"]}, "There are 0.", True),
        ({"must_include": ["0"]}, "10, or 0.5", False),
        ({"must_include": ["65 |OR| 3"]}, "3 stars", True),
        ({"fuzzy_match": "N/A"}, "n/a", True),
        ({"fuzzy_match": "N/A"}, "It has no phone", True),
        ({"fuzzy_match": "N/A"}, "555", False),
        ({"fuzzy_match": ["no phone"]}, "It has no phone", True),
        ({"fuzzy_match": ["no phone", "closed"]}, "It has no phone", False),
        ({"fuzzy_match": ["no phone"]}, "", False),
    ],
)
def test_answer_checks(expected, answer, right):
    def agrees(prompt):
        return f"<correct>{'yes' if prompt.count('no phone') == 2 else 'no'}</correct>"

    checks = Checks(eval_types=["string_match"], reference_answers=expected, string_note="no phone")
    assert answer_matches(checks, "What?", answer, Judge(agrees)) == right


@pytest.mark.parametrize(
    ("reference", "url", "right"),
    [
        ("http://a/f/books", "http://a/f/books/12/", True),
        ("http://a/f/books", "http://a/f/films", False),
        ("http://a/x |OR| http://a/y", "http://a/y", True),
        ("http://a/s?q=red+mug", "http://a/s/?page=2&q=red%20mug", True),
        ("http://a/s?q=red+mug", "http://a/s?q=mug", False),
        ("http://a/s?q=1 |OR| http://a/s?q=2", "http://a/s?q=2", True),
    ],
)
def test_url_checks(reference, url, right):
    assert url_matches(reference, url) == right


def load(tmp_path, *tasks, split=None):
    (tmp_path / "tasks.json").write_text(json.dumps(tasks))
    return webarena.load(tmp_path / "tasks.json", split)


def test_a_task_logs_in_and_is_graded_by_the_page_that_it_made(tmp_path, site, hands, monkeypatch):
    open_forum(site, monkeypatch)
    check = {
        "url": "func:reddit_get_post_url('__last_url__')",
        "prep_actions": [],
        "locator": "document.querySelector('.post').outerText",
        "required_contents": {"must_include": ["tea |OR| coffee"]},
    }
    task = arena_task(1, ["url_match", "program_html"], reference_url="__REDDIT__/f/food", program_html=[check])
    with load(tmp_path, task).tasks[0].stage(Stage()) as trial:
        trial.log_in(hands)
        hands.open(trial.url)
        assert trial.grade(answered(), hands).why == "url_match failed"
        for text, right in (("Water", False), ("Green tea", True)):
            hands.open(trial.url)
            hands.type("Text", text)
            hands.click("Post")
            assert trial.grade(answered(), hands).success == right
    assert "sesame" not in trial.goal


def test_a_refused_login_or_a_missing_address_is_bad_setup(tmp_path, site, hands, monkeypatch):
    open_forum(site, monkeypatch)
    [task] = load(tmp_path, arena_task(1, ["url_match"], reference_url="__REDDIT__")).tasks
    monkeypatch.setenv("REDDIT_PASSWORD", "wrong")
    with task.stage(Stage()) as trial, pytest.raises(SetupError, match="did not accept the login of ann"):
        trial.log_in(hands)
    monkeypatch.delenv("REDDIT")
    with pytest.raises(SetupError, match="Set REDDIT to"), task.stage(Stage()):
        pass


def test_a_saved_login_is_used_when_it_exists(tmp_path, site, monkeypatch):
    open_forum(site, monkeypatch)
    (tmp_path / ".auth").mkdir()
    (tmp_path / ".auth" / "reddit_state.json").write_text('{"cookies": []}')
    with load(tmp_path, arena_task(1, ["url_match"])).tasks[0].stage(Stage()) as trial:
        assert (trial.log_in, trial.storage_state) == (None, tmp_path / ".auth" / "reddit_state.json")


def test_the_task_files_functions(site, hands, monkeypatch):
    for name, value in {"SHOPPING": site.origin, "SHOPPING_ADMIN_USER": "a", "SHOPPING_ADMIN_PASSWORD": "b"}.items():
        monkeypatch.setenv(name, value)
    reviews = [{"nickname": name, "ratings": [{"percent": percent}]} for name, percent in (("Old", 20), ("New", 80))]
    site["/rest/default/V1/integration/admin/token"] = Reply('"token"')
    site["/rest/V1/orders"] = Reply('{"items": [{"increment_id": "000000189"}]}')
    site["/rest/V1/products/B1/reviews"] = Reply(json.dumps(reviews))
    row = "<tr><td data-label=Account><span class=gl-avatar-labeled-sublabel>@{}</span><td class=col-max-role><span>{}"
    site["/members"] = f"<table>{row.format('ann', 'Owner')}{row.format('bo', 'Guest')}</table>"
    hands.open(site.url("/members"))
    calls = {
        "shopping_get_latest_order_url()": site.url("/sales/order/view/order_id/189/"),
        "shopping_get_sku_latest_review_author('B1')": "New",
        "shopping_get_sku_latest_review_rating('B1')": "80",
        "gitlab_get_project_memeber_role(__page__, 'bo')": "Guest",
        "gitlab_get_project_memeber_role(__page__, 'cy')": "",
    }
    assert {call: call_helper(f"func:{call}", hands, "") for call in calls} == calls
    assert site.sent("/rest/V1/orders")[0].headers["Authorization"] == "Bearer token"
    with pytest.raises(SetupError, match="not one of WebArena's functions"):
        call_helper("func:__import__('os')", hands, "")


def test_the_papers_sample_is_a_hundred_tasks_of_a_seeded_shuffle(tmp_path):
    suite = load(tmp_path, *(arena_task(number, ["url_match"]) for number in range(812)), split="paper")
    assert (len(suite.tasks), suite.max_steps, suite.live) == (100, 15, True)


def test_a_folder_of_task_files_is_read_in_order(tmp_path):
    for number in (10, 2):
        (tmp_path / f"{number}.json").write_text(json.dumps(arena_task(number, ["url_match"])))
    (tmp_path / "test.json").write_text("[]")
    assert [task.id for task in webarena.load(tmp_path, None).tasks] == ["2", "10"]


def test_an_answer_without_json_is_an_error_for_the_verified_scorer():
    response = json.loads(webarena.verified_response(Attempt(outcome="max_steps", reason="No steps left.")))
    assert (response["status"], response["error_details"]) == ("UNKNOWN_ERROR", "No steps left.")
