"""When the planner simulates, what that costs at the server, and what it may not leave behind."""

from pathlib import Path

import pytest

from sira import Browser, create_sira
from sira.journal.events import Acted, Planned
from sira.journal.store import read_journal
from support.model import FakeModel, click, finish, intents, option, plan, predicts, scores
from support.site import redirect

SMALL = {"proposals": 5, "critic_samples": 2}
UNREHEARSED = {"sources": "rules,experience,preview,belief,imagination"}


@pytest.fixture
def doors(site):
    site["/"] = """<p>Two doors.</p><button onclick="location='/left'">Left</button>
    <button onclick="location='/right'">Right</button>
    <a href=/a>Attic</a> <a href=/b>Basement</a> <a href=/x>Delete</a>"""
    site["/left"], site["/a"] = "<title>Wall</title><p>A brick wall.</p>", "<title>Attic</title><p>Only dust.</p>"
    site["/right"] = site["/b"] = "<title>Vault</title><p>The treasure is here.</p>"
    return site


def run(site, mode="adaptive", settings=None, **roles):
    with FakeModel(**roles) as model:
        agent = create_sira(
            model.chat(), Browser(site.url()), mode=mode, settings={"screenshots": False, **(settings or {})}
        )
        return agent.invoke({"messages": "Find the treasure"})["result"], model


def events(result, kind):
    return [event for event in read_journal(Path(result.run_dir)) if isinstance(event, kind)]


def torn(first, second, *more):
    return plan(option(click(first), confidence=0.5), option(click(second), confidence=0.4), *more)


@pytest.mark.parametrize(
    ("mode", "door", "status"), [("paper", "/right", "success"), ("reactive", "/left", "unverified")]
)
def test_simulation_overrules_the_most_proposed_intention(doors, mode, door, status):
    result, _ = run(
        doors,
        mode,
        SMALL if mode == "paper" else {},
        policy=[intents({"click Left": 4, "click Right": 1}), finish("Found", "The treasure is here.")],
        actor=lambda request: (
            click(request.intent.split()[1]) if "click" in request.intent else finish("Found", "The treasure is here.")
        ),
        world_model=predicts({"Right": "A vault opens."}),
        critic=scores({"vault": 1}, default=0),
    )
    assert ([hit.path for hit in doors.hits[1:]], result.status) == ([door], status)


@pytest.mark.parametrize("depth", [2, 3])
def test_a_deeper_search_takes_the_first_step_of_the_best_path(doors, depth):
    def policy(request):
        if doors.sent("/right") or doors.sent("/left"):
            return finish()
        if "Imagined step" not in request.text:
            return first
        return dig if "click Right" in request.text else rest

    def critic(request):
        deepest = request.text.count("Imagined step") >= depth
        return {"success": deepest and "Intent: dig" in request.text, "on_track": "Intent: click Left" in request.text}

    first, dig, rest = intents({"click Left": 4, "click Right": 1}), intents({"dig": 1}), intents({"rest": 1})
    result, _ = run(doors, "paper", {**SMALL, "depth": depth}, policy=policy, critic=critic)
    assert [hit.path for hit in doors.hits[1:]] == ["/right"]
    assert len(events(result, Planned)[0].candidates) == 2 * depth


def test_a_contested_step_that_is_not_rehearsed_takes_three_requests(doors):
    back = {"intent": "Go back", "commands": ["back()"], "confidence": 1.0, "risky": False}
    _, model = run(
        doors,
        settings=UNREHEARSED,
        policy=[click("Attic"), plan(lambda request: back), torn("Left", "Right"), finish()],
    )
    assert model.roles == ["policy", "policy", "policy", "world_model", "critic", "policy", "verifier"]


def test_links_are_foreseen_by_preview_and_then_by_experience(doors):
    policy = [torn("Attic", "Basement", option(click("Delete"), confidence=0.1)), finish()]
    sources = []
    for _ in range(2):
        result, _model = run(doors, settings=UNREHEARSED, policy=policy, critic=scores({"Vault": 1}, default=0))
        step = events(result, Acted)[0].record
        assert (step.url_after, step.matched) == (doors.url("/b"), True)
        sources.append((step.prediction.source, result.page_loads))
    assert sources == [("preview", 4), ("experience", 2)]
    assert doors.sent("/x") == []


def test_a_lukewarm_critic_does_not_overrule_the_policy(doors):
    policy = [plan(option(click("Right"), confidence=0.6), option(click("Left"), confidence=0.4)), finish()]
    run(doors, settings=UNREHEARSED, policy=policy, critic=scores({"Left": 0.55, "Right": 0.5}))
    assert [hit.path for hit in doors.hits[1:]] == ["/right"]


def test_a_blind_preview_leaves_the_policys_ranking(doors):
    doors["/a"] = doors["/b"] = lambda hit: redirect("/login") if hit.headers["Sec-Purpose"] else "<p>Inside.</p>"
    doors["/login"] = "<input type=password>"
    result, model = run(doors, settings={"sources": ["preview"]}, policy=[torn("Basement", "Attic"), finish()])
    assert (result.url, model.asked("critic")) == (doors.url("/b"), [])


def test_imagined_and_previewed_text_reaches_no_history_memory_or_evidence(doors, home):
    result, model = run(
        doors,
        settings=UNREHEARSED,
        policy=[torn("Right", "Attic"), finish("A unicorn", "A unicorn grazes.", "Only dust.")],
        world_model=predicts({"Right": "A unicorn grazes."}),
    )
    assert "unicorn" in model.asked("critic")[0].text
    assert (result.status, result.evidence) == ("unverified", [])
    assert "unicorn" not in model.asked("policy")[1].text
    stored = b"".join(path.read_bytes() for path in (home / "memory").rglob("*") if path.is_file())
    assert b"Vault" in stored
    assert b"unicorn" not in stored
