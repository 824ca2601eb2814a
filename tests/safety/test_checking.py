"""A write that is plainly wrong goes back to the planner, and a right one is never stopped."""

from dataclasses import replace

import pytest

from sira.state import ActionResult, Command, Element, Observation, Passage, Step, Write
from sira.world.confirmation import is_confirmed
from sira.world.slips import Scene, is_as_foretold, lost_entry, unlike_the_task, unlike_what_was_foretold
from support.model import click, fill, finish, option, plan
from support.shop import ORDER_FORM, orders

ROWS = ["17 Lamp Ada", "18 Desk Grace", "19 Chair Ada"]
PRIORITY = Element(ref=5, role="combobox", name="Priority", form=1, value="Normal", options=["Low", "Normal", "High"])
QUANTITY = Element(ref=6, role="textbox", name="Quantity", form=1)
TITLE = Element(ref=7, role="textbox", name="Title", field="title", form=1)
BUTTON = Element(ref=8, role="button", name="Save", form=1)
DELETE = [Element(ref=index, role="button", name="Delete", context=row) for index, row in enumerate(ROWS)]


def scene(fields=(), *, records=(), entered=(), goal="Do it", checklist=(), form=(), target=BUTTON):
    steps = [
        Step(
            number=1,
            intent="",
            command=Command(name="select" if field.options else "type", args={"option": text, "text": text}),
            result=ActionResult(),
            target=field,
        )
        for field, text in entered
    ]
    page = Observation(
        url="http://a/", elements=[*DELETE, PRIORITY, QUANTITY, TITLE], passages=[Passage(text=row) for row in ROWS]
    )
    write = Write(method="POST", url="http://a/save", fields=dict(fields), changed=list(fields), records=records)
    return Scene(
        write=write, form=dict(form), page=page, target=target, steps=steps, goal=goal, checklist=checklist, data=[]
    )


@pytest.mark.parametrize(
    ("sends", "held", "slip"),
    [
        (["Quantity: 2"], scene({"Quantity": "20"}), "Quantity is '20', not '2'"),
        (["Quantity: 2.5"], scene({"Quantity *": "2.50"}), None),
        (["Labels: bug, tax"], scene({"Labels": "tax, bug"}), None),
        (["Labels: bug, tax"], scene({"Labels": "bug"}), "Labels is 'bug'"),
        (["Title: Lamp"], scene(form={"Title": ""}), "Title is ''"),
        (["Milestone: v2.4"], scene({"Title": "x"}, goal="Set v2.4"), "no Milestone 'v2.4'"),
        (["Action: remove them"], scene({"Title": "x"}), None),
        (["Urgent: yes"], scene({"Urgent": "checked"}), None),
        (["Assignee: Grace"], scene({"Assignee": "7"}), None),
        (["about: Desk"], scene(records=ROWS[:1], target=DELETE[0]), "not about 'Desk'"),
        (["about: #17 lamp"], scene(records=ROWS[:1], target=DELETE[0]), None),
        (["about: 17"], scene(records=ROWS[:2], target=DELETE[0]), "also about '18 Desk Grace'"),
        (["about: Sofa 21"], scene({"Title": "x"}, goal="Rename sofa 21"), "not about 'Sofa 21'"),
    ],
)
def test_against_what_was_foretold(sends, held, slip):
    found = unlike_what_was_foretold(sends, held)
    assert found is None if slip is None else slip in found
    assert not (slip and is_as_foretold(sends, held))


@pytest.mark.parametrize(
    ("held", "slip"),
    [
        (scene({"Quantity": "3"}, checklist=["Quantity is 2"]), "Quantity is '3', not '2'"),
        (scene({"Quantity": "3"}, checklist=["Quantity: 2", "Quantity: 3"]), None),
        (scene(form={"Title": ""}, goal="Call it Big lamp", checklist=["Title: Big lamp"]), "Title is ''"),
        (scene({"Title": "A fine lamp"}, checklist=["Title is descriptive"]), None),
        (scene({"Quantity": "20"}, entered=[(QUANTITY, "20")], goal="Order a quantity of 2"), "the task says '2'"),
        (scene({"Quantity": "7"}, entered=[(QUANTITY, "7")], goal="Raise the quantity by 2"), None),
        (scene({"Priority": "Low"}, entered=[(PRIORITY, "Low")], goal="Make it High"), "the task says 'High'"),
        (scene({"Priority": "Low"}, entered=[(PRIORITY, "Low")], goal="Lower what is Normal"), None),
        (scene({"Title": "Big lamb"}, entered=[(TITLE, "Big lamb")], goal="Name it 'Big lamp'"), "says 'Big lamp'"),
        (scene(entered=[(TITLE, "Sofa")], form={"Title": ""}), "Title has lost 'Sofa'"),
        (scene(entered=[(TITLE, "Sofa\n")], form={"Title": ""}), None),
        (scene(records=ROWS[:1], target=DELETE[0], goal="Delete the desk"), "the task names '18 Desk Grace'"),
        (scene(records=ROWS[:1], target=DELETE[0], goal="Delete all except the desk"), None),
        (scene({"To": "Grace"}, records=ROWS[:1], target=DELETE[0], goal="Give the oldest to Grace"), None),
    ],
)
def test_against_the_task_and_what_was_entered(held, slip):
    found = lost_entry(held) or unlike_the_task(held)
    assert found is None if slip is None else slip in found


@pytest.mark.parametrize(("changed", "is_stopped"), [("Full Name", False), ("Website", True)])
def test_a_field_that_the_task_names_is_no_other_record(changed, is_stopped):
    save = Element(ref=1, role="button", name="Update", context="Public Profile")
    field = Element(ref=2, role="textbox", name="Full Name", context="Full Name")
    goal = 'Change my full name to "Ada King"'
    held = scene({changed: "Ada King"}, entered=[(field, "Ada King")], target=save, goal=goal)
    page = Observation(url="http://a/", elements=[save, field])
    assert bool(unlike_the_task(replace(held, page=page))) == is_stopped


def ordering(quantity, *more):
    chain = option(fill("Quantity", quantity), click("Place order"), *more)
    return plan(lambda request: {**chain(request), "sends": ["Quantity: 12"]}, checklist=["12 lamps"])


def test_a_slip_is_not_sent_and_a_confirmed_write_needs_no_verifier(site, start):
    site["/order"] = ORDER_FORM.format(item="lamp")
    asked = []
    done = finish("Ordered.", "Your order has been placed.")
    result, _ = start(
        [ordering("21", done), ordering("12", done)], "/order", approve=lambda each: asked.append(each) or True
    )
    assert (result.status, len(asked), [order["quantity"] for order in orders(site)]) == ("success", 1, ["12"])
    assert "Quantity is '21', not '12'" in start.model.requests[1].text
    assert start.model.roles == ["policy", "policy"]


@pytest.mark.parametrize(
    ("checklist", "is_enough"),
    [
        (["Shop: north/lamps", "Quantity: 12"], True),
        (["Shop: south/lamps", "Quantity: 12"], False),
        (["Quantity: 12", "The order is then cancelled"], False),
        (["Shop: north/lamps"], False),
        ([], False),
    ],
)
def test_code_confirms_a_result_only_where_the_write_covers_the_checklist(checklist, is_enough):
    details = {"fields": {"Quantity": "12"}, "changed": ["Quantity"], "fate": "sent", "confirmed": True}
    write = Write(method="POST", url="http://a/north/lamps/orders", **details)
    step = Step(number=1, intent="", command=Command(name="click"), result=ActionResult(), writes=[write])
    assert is_confirmed(checklist, [step]) == is_enough
