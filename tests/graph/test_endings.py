"""Loops, limits, and what counts as success."""

import re
import threading

import pytest

from sira import Browser, create_sira
from sira.world.sightings import says
from support.model import FakeModel, chain, click, do, fill, finish, plan
from support.site import Reply


def run(site, policy, *, model_name="gpt-6.1-terra", roles=None, **options):
    with FakeModel(policy=policy, **roles or {}) as model:
        agent = create_sira(model.chat(model_name), Browser(site.url()), **options)
        return agent.invoke({"messages": "Do the task"})["result"], model


def test_a_link_that_already_worked_is_not_clicked_for_ever(site):
    site["/"] = '<a href="/docs">Docs</a><p>Home</p>'
    site["/docs"] = '<a href="/docs">Docs</a><p>The manual</p>'
    result, _ = run(site, click("Docs"))
    assert result.outcome == "stuck"
    assert result.steps <= 3


def test_an_inert_button_is_pressed_once_and_the_model_is_told(site):
    site["/"] = "<button>Go</button>"
    result, model = run(site, click("Go"))
    assert (result.status, result.outcome, result.steps) == ("failed", "stuck", 1)
    assert "Did nothing here" in model.asked("policy")[1].text


def test_a_cycle_through_pages_with_a_clock_is_a_loop(site):
    for here, there in ("/", "/b"), ("/b", "/c"), ("/c", "/"):
        site[here] = lambda hit, there=there: f'<p>Visit {len(site.hits)}</p><a href="{there}">Next</a>'
    result, model = run(site, click("Next"))
    assert (result.outcome, result.steps) == ("stuck", 6)
    assert "Change your approach" in model.asked("policy")[-1].text


def test_pressing_next_month_six_times_is_no_loop(site):
    site["/"] = '<button onclick="m.textContent++">Next month</button> Month <span id="m">1</span>'
    result, _ = run(site, [*[click("Next month")] * 6, finish("July", "Month 7")])
    assert (result.status, result.steps) == ("success", 6)


def test_a_rejected_form_is_no_success_whatever_the_model_says(site):
    form = '<form method="post"><label>Email <input name="email"></label><button>Sign up</button></form>'
    site["/"] = lambda hit: form + ('<p class="error">That email is taken.</p>' if hit.method == "POST" else "")
    script = [chain(fill("Email", "a@b.test"), click("Sign up")), finish("Signed up!", "Sign up")]
    result, _ = run(site, script, approve=lambda request: True)
    assert result.status == "unverified"
    assert "That email is taken." in result.reason


def test_a_missing_element_stops_the_sequence_before_it_submits(site):
    site["/"] = '<form action="/sent"><input aria-label="Name"><button>Go</button></form>'
    result, model = run(site, [chain(fill(999, "Ada"), click("Go")), do("give_up", "No field")])
    assert not site.sent("/sent")
    assert (result.outcome, result.steps) == ("gave_up", 0)
    assert "999" in model.asked("policy")[1].text


def test_a_sequence_stops_when_the_page_brings_up_something_new(site):
    site["/"] = """<form action="/sent"><input aria-label="City" oninput="hint.hidden = false">
    <button type="button" id="hint" hidden>Oslo, Norway</button><button>Go</button></form>"""
    result, model = run(site, [chain(fill("City", "Oslo"), click("Go")), finish()])
    assert not site.sent("/sent")
    assert result.steps == 1
    assert "Oslo, Norway" in model.asked("policy")[1].page
    assert "1 more not run" in model.asked("policy")[1].text


def test_a_sequence_may_press_a_button_that_is_redrawn_each_time(site):
    site["/"] = """<div id="box"></div><script>
    const draw = month => box.innerHTML = `<h2>Month ${month}</h2><button onclick="draw(${month + 1})">Next</button>`
    draw(1)</script>"""
    result, model = run(site, [chain(*[click("Next")] * 3), finish("April", "Month 4")])
    assert (result.status, result.steps, len(model.asked("policy"))) == ("success", 3, 2)


@pytest.mark.parametrize(
    ("ending", "roles", "check", "status", "reason"),
    [
        (finish("$9", "costs $9"), {}, None, "unverified", "costs $9"),
        (do("finish", "About twenty dollars"), {}, None, "unverified", "quotes nothing"),
        (
            finish("$19", "$19"),
            {"verifier": {"met": False, "reason": "Wrong size."}},
            None,
            "unverified",
            "Wrong size.",
        ),
        (finish("$19", "$19"), {}, lambda result, page: "Too dear.", "failed", "Too dear."),
        (do("finish", "Nineteen"), {}, lambda result, page: "$19" in page.text, "success", "Your check"),
    ],
)
def test_success_needs_evidence(site, ending, roles, check, status, reason):
    site["/"] = "<p>The lamp costs $19.</p>"
    result, _ = run(site, ending, roles=roles, check=check)
    assert result.status == status
    assert reason in result.reason


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("it’s   ONLY $19.50", True),
        ("| only | $19.50 |", True),
        ("only $19", False),
        ("only €19.50", False),
        ("9.50", False),
        ("3 degrees", False),
        ("-3 degrees", True),
        ("東京", True),
        ("...", False),
    ],
)
def test_a_quote_may_differ_in_form_but_not_in_value(quote, found):
    assert says("It's only $19.50 at -3 degrees in 東京都.", quote) is found


@pytest.mark.parametrize(
    ("settings", "model_name", "outcome", "reason"),
    [
        ({"max_steps": 2}, "gpt-6.1-terra", "max_steps", "2 steps"),
        ({"max_tokens": 10}, "gpt-6.1-terra", "budget", "10 tokens"),
        ({"max_cost": 0.00001}, "gpt-6.1-terra", "budget", "cost limit"),
        ({"max_cost": 5}, "home-made", "budget", "price is unknown"),
    ],
)
def test_a_limit_ends_the_run_with_what_was_found(site, settings, model_name, outcome, reason):
    site["/"] = '<p>The lamp costs $19.</p><button onclick="n.textContent++">More</button><p id="n">0</p>'
    policy = plan(click("More"), findings=[("Lamp: $19", "costs $19"), ("Desk: $90", "desk costs $90")])
    result, _ = run(site, policy, settings=settings, model_name=model_name)
    assert (result.status, result.outcome, result.answer) == ("failed", outcome, "Lamp: $19")
    assert reason in result.reason
    assert result.steps <= 2
    assert (result.usage.cost is None) is (model_name == "home-made")


def test_a_time_limit_ends_the_run(site):
    site["/"] = "<p>Hello</p>"
    result, model = run(site, finish(), settings={"max_seconds": 0.001})
    assert (result.outcome, model.requests) == ("budget", [])


def test_failures_in_a_row_end_the_run(site):
    site["/"] = "<p>Hello</p>"
    result, _ = run(site, [do("navigate", site.url(f"/missing/{n}")) for n in range(9)])
    assert (result.outcome, result.steps) == ("action_errors", 4)
    assert "404" in result.reason


@pytest.mark.parametrize(("change", "answers"), [("figure.textContent = 'Total: 9'", 2), ("figure.remove()", 1)])
def test_a_figure_that_the_page_replaced_while_the_model_thought_is_read_again(site, change, answers):
    asked, changed = threading.Event(), threading.Event()
    site["/"] = f"""<h1>Sales</h1><p id="figure">Total: 4</p>
    <script>new EventSource("/news").onmessage = () => {{ {change}; fetch("/changed") }}</script>"""
    site["/changed"] = lambda hit: changed.set() or "ok"

    def news():
        asked.wait(60)
        yield b"data: now\n\n"

    def policy(request):
        asked.set()
        changed.wait(60)
        total = re.search(r"Total: \d", request.page)[0]
        return finish(total, total)

    site["/news"] = lambda hit: Reply(news(), headers={"Content-Type": "text/event-stream"})
    with FakeModel(policy=policy) as model:
        result = create_sira(model.chat(), Browser(site.url())).invoke({"messages": "The total?"})["result"]
    assert (result.status, len(model.asked("policy"))) == ("success", answers)
    assert result.answer == ("Total: 9" if answers == 2 else "Total: 4")
    assert ("Total: 4" in model.asked("verifier")[0].page, "Sales" in model.asked("verifier")[0].page) == (False, True)
