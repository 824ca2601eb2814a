"""The request that scores rehearsed pages also proposes the next step."""

import itertools
import re
from pathlib import Path

import pytest

from sira import Browser, create_sira, report
from sira.cli.live import show_event
from sira.journal.store import read_journal
from support.model import FakeModel, click, finish, option, plan

UNSURE = plan(option(click("Returns"), confidence=0.55), option(click("Service"), confidence=0.45))


@pytest.fixture
def ask(site):
    site["/"] = '<h1>Shop</h1><a href="/returns">Returns</a> <a href="/service">Service</a>'
    site["/returns"] = '<h1>Returns on investment</h1><a href="/chart">Chart</a>'
    site["/service"] = '<h1>Service</h1><a href="/policy">Sending things back</a>'
    site["/policy"] = "<h1>Sending things back</h1><p>You have 30 days.</p>"

    def ask(*replies):
        with FakeModel(policy=[UNSURE, *replies]) as model:
            agent = create_sira(model.chat(), Browser(site.url()))
            return agent.invoke({"messages": "How long may I return things?"})["result"], model

    return ask


def onward(request):
    return plan(click(int(re.search(r'\[(\d+) link "Sending things back"', request.text)[1])))


def with_scores(request):
    return {**onward(request)(request), "scores": [{"option": 1, "score": 0.1}, {"option": 2, "score": 0.9}]}


@pytest.mark.parametrize("reply", [with_scores, onward])
def test_a_contested_step_costs_no_more_requests_than_a_routine_one(ask, reply, capsys):
    result, model = ask(reply, finish("30 days", "You have 30 days."))
    assert (result.status, result.steps, model.roles) == ("success", 2, ["policy"] * 3 + ["verifier"]), result.reason
    assert "Returns on investment" in model.requests[1].text
    planned = next(event for event in read_journal(Path(result.run_dir)) if event.type == "planned")
    sources = [(each.parent, each.prediction and each.prediction.source) for each in planned.candidates]
    assert (planned.chosen, sources) == (1, [(None, "rehearsal"), (None, "rehearsal"), (1, None)])
    show_event(planned)
    live = capsys.readouterr().err
    assert [Path(each).is_file() for each in re.findall(r"picture: (.*)", live)] == [True, True] and "then " in live
    assert report(result).html.count('class="shot rehearsed"') == 2


def test_the_policy_is_asked_again_when_the_real_page_is_another(site, ask):
    visits = itertools.count()
    site["/service"] = lambda hit: (
        "<h1>Closed</h1><p>Come back tomorrow.</p>" if next(visits) else '<a href="/policy">Sending things back</a>'
    )
    _, model = ask(with_scores, finish("Closed", "Come back tomorrow."))
    assert "Come back tomorrow." in model.requests[2].page and not site.sent("/policy")


def test_a_rehearsed_page_is_no_evidence(ask):
    def answer(request):
        return {
            **plan(finish("None", "Returns on investment", "Sending things back"))(request),
            "scores": [{"option": 2, "score": 1}],
        }

    result, _ = ask(answer)
    assert result.status == "unverified" and "Returns on investment" in result.reason


@pytest.mark.heavy
def test_when_no_option_is_of_use_the_policy_thinks_again(site, ask):
    def no_use(request):
        return {**onward(request)(request), "scores": [{"option": 1, "score": 0.1}, {"option": 2, "score": 0.2}]}

    result, model = ask(no_use, finish("Not said", "Shop"))
    assert (result.url, site.sent("/policy")) == (site.url(), [])
    assert model.requests[2].text.count("Tried in a spare tab") == 2
    assert "/returns" not in model.requests[2].section("Not looked at yet")


@pytest.mark.heavy
def test_a_dead_end_is_told_with_the_next_request(ask):
    _, model = ask(with_scores, finish("30 days", "You have 30 days."))
    assert model.requests[2].text.count("Tried in a spare tab") == 1
