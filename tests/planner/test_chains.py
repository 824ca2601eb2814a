import re
from pathlib import Path

import pytest

from sira import Browser, create_sira
from sira.journal.store import read_journal
from sira.state import Command, Element, Page
from sira.world.naming import named
from support.model import FakeModel, chain, click, do, fill, finish, plan
from support.site import redirect

ROWS = "".join(
    f'<tr><td><input type="checkbox" name="row" value="{n}" aria-label="Pick"><td>{name}<td><a href="/x{n}">Edit</a>'
    for n, name in enumerate(["Lamp", "Desk", "Chair"])
)


@pytest.fixture
def run(site):
    site["/"] = '<h1>Home</h1><a href="/stock">Stock 3</a> <a href="/help">Help</a>'
    site["/stock"] = f"""<style>tr a {{visibility: hidden}} tr:hover a {{visibility: visible}}</style><h1>Stock</h1>
        <form method="post" action="/move"><table>{ROWS}</table><label>Shelf * <input name="shelf"></label>
        <label><input type="checkbox" onchange="more.hidden = !checked"> Urgent</label>
        <label id="more" hidden>Reason <input name="why"></label><button>Move</button></form>"""
    site["/move"] = redirect("/moved")
    site["/moved"] = "<h1>Moved</h1><p>They are on the shelf.</p>"

    def run(*replies, path="/"):
        with FakeModel(policy=[*replies, finish()]) as model:
            agent = create_sira(model.chat(), Browser(site.url(path)), approve=lambda request: True)
            result = agent.invoke({"messages": "Move the stock"})["result"]
        run.steps = [each.record for each in read_journal(Path(result.run_dir)) if each.type == "acted"]
        return model

    return run


def test_a_chain_names_its_targets_on_pages_not_seen_yet(site, run):
    rows = [do("click", f'checkbox in "{name}"') for name in ("Lamp", "Chair")]
    moving = [do("type", 'textbox "Shelf"', "B2"), do("click", "button Move"), do("expect", "on the shelf")]
    model = run(chain(do("click", 'link "Stock"'), do("expect", "Desk"), *rows, *moving))
    assert [hit.body for hit in site.sent("/move")] == [b"row=0&row=2&shelf=B2&why="]
    assert len(model.asked("policy")) == 2 and not any(step.dropped for step in run.steps)


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        (do("expect", "Sofa"), "the page does not show 'Sofa'"),
        (do("click", 'button "Delete"'), 'this page has no button "Delete"'),
        (do("click", 'checkbox "Pick"'), '3 controls fit checkbox "Pick"'),
        (click("Help"), "another page has opened, with new refs"),
        (finish("Done", "Stock"), "the result needs a look first"),
    ],
)
def test_it_says_where_and_why_it_stopped_and_what_was_not_run(site, run, command, reason):
    model = run(chain(click("Stock 3"), command, do("click", 'button "Move"')))
    told = model.asked("policy")[1].section("Steps so far")
    assert reason in told and "Not run: " in told and "Move" in told
    assert not site.sent("/move") and not site.sent("/help")


def test_what_a_hover_shows_does_not_stop_it_and_a_new_field_does(site, run):
    def tick_all(request):
        rows = [click(int(ref)) for ref in re.findall(r'\[(\d+) checkbox "Pick"', request.page)]
        return chain(*rows, fill("Shelf *", "B2"), click("Urgent"), click("Move"))

    run(tick_all, path="/stock")
    assert [step.stopped.partition(".")[0] for step in run.steps] == [*[""] * 4, 'textbox "Reason" has appeared']
    assert not site.sent("/move")


def test_a_chained_extract_is_run(run):
    model = run(chain(click("Stock 3"), do("extract", "What is in stock?")))
    assert "Chair" in model.asked("extractor")[0].text


def test_a_finding_can_be_taken_back_and_a_baseless_one_is_named(run):
    def correcting(request):
        noted = [("There are three items", "Stock"), ("A sofa is there", "Sofa")]
        return {**plan(do("back"), findings=noted)(request), "wrong": ["three orders"]}

    model = run(plan(click("Stock 3"), findings=[("There are three orders", "Stock 3")]), correcting)
    last = model.asked("policy")[-1]
    assert "three items" in last.section("Findings") and "three orders" not in last.section("Findings")
    assert "was not kept" in last.text and "A sofa is there" in last.text


def test_no_request_is_spent_on_a_lone_option(run):
    model = run(chain(click("Move"), risky=True), path="/stock")
    assert model.roles == ["policy", "policy", "verifier"]


CONTROLS = [
    Element(ref=1, role="link", name="Sign in", href="http://a/in"),
    Element(ref=2, role="button", name="Save and delete", submits=True),
    Element(ref=3, role="link", name="Issues 110", href="http://a/issues"),
    Element(ref=4, role="button", name="Delete", context="Order 17"),
    Element(ref=5, role="button", name="Delete", context="Order 171"),
    Element(ref=6, role="searchbox", name="Search issues…"),
    Element(ref=7, role="link", name="Issues by me", href="http://a/mine"),
]


@pytest.mark.parametrize(
    ("name", "ref"),
    [
        ("link Sign in", 1),
        ("Sign in", 1),
        ('[link "issues"]', 3),
        ('button "Delete" in "Order 17"', 4),
        ("button Delete in Order 171", 5),
        ("textbox 'Search'", 6),
        ('button "Save"', None),
        ('button "Delete"', None),
        ('button "Delete" in "Order 1"', None),
    ],
)
def test_a_name_fits_one_control_or_none(name, ref):
    command, page = Command(name="click", args={"ref": name}), Page(url="http://a/", elements=CONTROLS)
    if ref is None:
        with pytest.raises(ValueError, match=r"has no|controls fit"):
            named(command, page)
    else:
        assert named(command, page).args == {"ref": ref}


@pytest.mark.parametrize(
    ("address", "context", "ref"), [("http://a/b", "", 8), ("http://a/", "", 8), ("http://a/", "A row", 3)]
)
def test_of_two_namesakes_the_new_one_is_meant(address, context, ref):
    before = Page(url="http://a/", elements=[CONTROLS[2].model_copy(update={"name": "Issues"})])
    new = Element(ref=8, role="link", name="Issues 4", href="http://a/b/issues", context=context)
    page = Page(url=address, elements=[*before.elements, new])
    assert named(Command(name="click", args={"ref": 'link "Issues"'}), page, before).args == {"ref": ref}
