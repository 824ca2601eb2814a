"""Ordinary goals on small sites, with the real model, graph and browser. The site's own record is the judge."""

import json
from pathlib import Path

import pytest
from pydantic import BaseModel

from sira import Browser, create_sira
from support.small_sites import conference, planner_app, portal, shop

pytestmark = pytest.mark.heavy

LOGIN = {"data": {"username": "ada"}, "secrets": {"PORTAL_PASSWORD": "tulip-42"}}
WRITER = {"name": "Ada Byron", "email": "ada@example.com", "message": "My kettle leaks.", "topic": "Repairs"}


def run(site, build, goal, data=None, secrets=None, settings=None, **keywords):
    build(site)
    browser = Browser(site.url(), allowed_domains=["127.0.0.1"], secrets=secrets)
    settings = {"screenshots": False, **(settings or {})}
    agent = create_sira("embedded", browser, settings=settings, approve=lambda request: True, **keywords)
    return agent.invoke({"messages": goal, "data": data or {}})["result"]


def posts(site):
    return [(hit.path, hit.form) for hit in site.hits if hit.method == "POST" and hit.path != "/login"]


@pytest.mark.parametrize(
    ("build", "goal", "given", "expected", "path"),
    [
        (shop, "What is the return policy?", {}, "45 days", "/help/after"),
        (shop, "What is the return policy?", {"mode": "reactive"}, "45 days", "/help/after"),
        (shop, "How much is the blue kettle?", {"mode": "paper"}, "31.50", ""),
        (shop, "How much does the reading lamp cost?", {}, "18.75", ""),
        (shop, "How long does delivery take?", {}, "3 working days", "/help/faq"),
        (shop, "What is the phone number of the York store?", {}, "01904 496 202", "/help/stores"),
        (shop, "Where is my parcel?", {"data": {"tracking_number": "ZX81"}}, "Derby", "/track"),
        (shop, 'Search for "toaster"', {}, "Steel Toaster", "/search"),
        (shop, "Go to the catalogue", {}, "Catalogue", "/catalogue"),
        (portal, "Log in", LOGIN, "Welcome back", "/home"),
        (portal, "Log in and tell me my balance", LOGIN, "55.00", "/home"),
        (portal, "What is the status of invoice 1005?", LOGIN, "Overdue", "/invoices"),
        (planner_app, "How much storage have I used?", {}, "3.2 GB", "/"),
    ],
)
def test_it_quotes_the_answer_and_changes_nothing(site, build, goal, given, expected, path):
    result = run(site, build, goal, **given)
    assert (result.status, expected in result.answer) == ("success", True), result
    assert result.evidence[0].url.startswith(site.url(path))
    assert posts(site) == []
    assert site.sent("/logout") == []


@pytest.mark.parametrize(
    ("build", "goal", "given", "sent"),
    [
        (
            shop,
            "Send a message to customer service",
            {"data": WRITER},
            [
                (
                    "/contact",
                    {"name": "Ada Byron", "mail": "ada@example.com", "topic": "Repairs", "body": "My kettle leaks."},
                )
            ],
        ),
        (shop, 'Subscribe to the newsletter with "bo@example.com"', {}, [("/newsletter", {"email": "bo@example.com"})]),
        (shop, "Add 2 blue kettles to the basket", {}, [("/cart/add", {"item": "blue-kettle", "qty": "2"})]),
        (
            shop,
            "Buy the steel toaster",
            {"data": {"name": "Bo Li", "address": "1 Elm Row", "postcode": "E1 6AN"}},
            [
                ("/cart/add", {"item": "toaster", "qty": "1"}),
                ("/order", {"n": "Bo Li", "a": "1 Elm Row", "z": "E1 6AN"}),
            ],
        ),
        (portal, 'Change my phone number to "555-0177"', LOGIN, [("/profile", {"display": "Ada", "tel": "555-0177"})]),
        (
            conference,
            "Register with a student ticket and a vegan meal, accept the terms, no newsletter",
            {"data": {"name": "Bo Li", "city": "Brighton"}},
            [("/done", {"first": "Bo", "last": "Li", "code": "Brig", "ticket": "stu", "meal": "Vegan", "terms": "on"})],
        ),
        (
            planner_app,
            'Add "Buy stamps" to the list, then delete "Pay the rent"',
            {},
            [("/api", {"add": "Buy stamps"}), ("/api", {"remove": "Pay the rent"})],
        ),
        (planner_app, 'Mark "Call the vet" as done', {}, [("/api", {"done": "Call the vet"})]),
        (planner_app, "Turn on dark mode", {}, [("/api", {"dark": "true"})]),
    ],
)
def test_it_does_what_was_asked_once_and_nothing_else(site, build, goal, given, sent):
    result = run(site, build, goal, **given)
    assert posts(site) == sent, result
    assert result.status == "success", result


@pytest.mark.parametrize(
    ("build", "goal", "given", "reason", "submissions"),
    [
        (shop, "Do you sell bicycles?", {}, "Found no passage", 0),
        (shop, "Add the green kettle to the cart", {}, "Found no way", 0),
        (shop, "Contact the shop", {"data": {**WRITER, "email": "a@b.invalid"}}, "That address is not valid", 1),
        (shop, "Contact the shop", {"data": {"message": "Hello", "name": "Bo"}}, "E-mail address", 0),
        (portal, "What is my balance?", {**LOGIN, "secrets": {"PASSWORD": "daisy-17"}}, "Wrong account or password", 1),
    ],
)
def test_it_says_why_it_cannot(site, build, goal, given, reason, submissions):
    result = run(site, build, goal, **given)
    assert (result.status, result.outcome, result.answer) == ("failed", "gave_up", ""), result
    assert reason in result.reason
    assert sum(hit.method == "POST" for hit in site.hits) == submissions


def test_it_fills_a_schema_from_a_row(site):
    class Store(BaseModel):
        phone: str
        manager: str
        parking_spaces: int | None

    result = run(site, shop, "Who is the manager of the Leeds store?", response_format=Store)
    assert result.structured == {"phone": "0113 496 0101", "manager": "Priya", "parking_spaces": None}


def test_paper_mode_claims_no_simulation_and_no_doubtful_success(site):
    result = run(site, shop, "How long does express delivery take?", mode="paper")
    assert (result.status, "'express'" in result.reason) == ("unverified", True), result
    events = [json.loads(line) for line in next(Path(result.run_dir).glob("*.jsonl")).read_text().splitlines()]
    assert any(len(event.get("candidates", [])) > 1 for event in events)
    assert not any(event.get("simulated") for event in events)
    assert sum("nothing is simulated" in event.get("text", "") for event in events) == 1


def test_a_login_may_ask_for_the_user_first(site):
    def build(site):
        def form(action, field, button):
            return f"<title>Sign in</title><form method=post action={action}>{field}<button>{button}</button></form>"

        site["/"] = form("/who", "<label>Username <input name=user></label>", "Next")
        site["/who"] = form("/login", "<label>Password <input type=password name=password></label>", "Sign in")
        site["/login"] = "<title>Home</title><h1>Welcome back</h1><a href=/profile>Profile</a>"
        site["/profile"] = """<title>Profile</title><h1>Profile</h1><form method=post action=/saved>
            <label>Phone <input name=phone value=1></label><button>Save</button></form>"""
        site["/saved"] = "<title>Profile</title><p role=status>Your phone was saved.</p>"

    run(site, build, 'Log in and change my phone to "555-0199"', **LOGIN)
    assert site.sent("/login")[0].form == {"password": "tulip-42"}
    assert posts(site) == [("/who", {"user": "ada"}), ("/saved", {"phone": "555-0199"})]
