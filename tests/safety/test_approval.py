from pathlib import Path

import pytest

from sira import Decision, SetupError
from sira.journal.store import read_journal
from sira.runtime.visit import close_paused
from support.model import chain, click, do, fill, finish
from support.shop import buyer, orders
from support.site import Reply, redirect


def test_it_shows_the_command_values_and_intent_and_acts_once_approved(site, start):
    paused, resume = start()
    request = paused.request
    assert (paused.status, request.command.name, orders(site)) == ("paused", "click", [])
    assert request.risk.form.items() >= {"Name": "Ada", "Quantity": "1"}.items()
    assert request.predicted == "type Name Ada, click Place order"

    assert "cannot be used" not in resume("perhaps").reason
    assert orders(site) == []

    result = resume(True)
    assert result.status == "success"
    assert orders(site) == [{"item": "lamp", "name": "Ada", "quantity": "1"}]
    assert len(site.sent("/order")) == 1  # the browser stayed open
    assert not (Path(result.run_dir) / "session.json").exists()


def test_a_rejection_ends_the_run(site, start):
    _, resume = start()
    result = resume(False)
    assert (result.status, result.outcome, orders(site)) == ("failed", "rejected", [])


def test_a_rejection_with_advice_is_passed_on_and_not_asked_again(site, start):
    _, resume = start()
    result = resume(Decision(type="reject", message="Wait for the sale."))
    assert (result.status, orders(site)) == ("failed", [])
    assert "Wait for the sale." in start.model.asked("policy")[-1].text


def test_an_edit_changes_the_values_that_are_sent(site, start):
    _, resume = start()
    assert "Quantity" in resume({"type": "edit", "values": {"Colour": "red"}}).request.risk.form
    assert resume({"type": "edit", "values": {"Quantity": "3"}}).status == "success"
    assert orders(site) == [{"item": "lamp", "name": "Ada", "quantity": "3"}]


def test_an_edit_may_replace_the_command(site, start):
    _, resume = start()
    resume({"type": "edit", "command": f"navigate('{site.url('/thanks')}')"})
    assert (len(site.sent("/thanks")), orders(site)) == (1, [])


def test_with_no_checkpointer_it_ends_as_paused(site, start):
    result, _ = start(checkpointer=None)
    assert (result.status, result.request.kind, orders(site)) == ("paused", "approval", [])


def test_a_policy_decides_in_advance(site, start):
    result, _ = start(checkpointer=None, approve=lambda request: request.risk.form["Quantity"] == "1")
    assert (result.status, len(orders(site))) == ("success", 1)
    assert [event.by for event in read_journal(Path(result.run_dir)) if event.type == "decided"] == ["policy"]


def test_the_model_may_raise_a_risk(site, start):
    result, _ = start(chain(click("Enter"), risky=True))
    assert result.status == "paused"
    assert not [hit for hit in site.sent("/enter") if "Sec-Purpose" not in hit.headers]


def test_a_raised_risk_holds_back_a_button_in_the_middle_of_a_sequence(site, start):
    site["/odd"] = """<input aria-label="Code"><button onclick="fetch('/done')">Onward</button>"""
    result, _ = start(chain(fill("Code", "7"), click("Onward"), do("wait", 1), risky=True), "/odd")
    assert (result.request.command.name, result.steps, site.sent("/done")) == ("click", 1, [])


def test_enter_is_held_back_like_a_click(site, start):
    result, _ = start(chain(fill("Name", "Ada"), do("press", "Enter")), "/enter")
    assert (result.status, result.request.command.name, orders(site)) == ("paused", "press", [])


def test_a_new_browser_gets_the_login_and_the_form_back(site, start):
    paused, resume = start()
    close_paused(paused.run_id)
    assert resume(True).status == "success"
    assert orders(site) == [{"item": "lamp", "name": "Ada", "quantity": "1"}]
    assert len([hit for hit in site.sent("/enter") if "Sec-Purpose" not in hit.headers]) == 1


def test_a_site_that_is_down_does_not_cost_the_paused_run(site, start):
    paused, resume = start()
    close_paused(paused.run_id)
    front_page, site["/"] = site.pages["/"], redirect("http://127.0.0.1:1/")
    with pytest.raises(SetupError, match="start URL"):
        resume(True)
    site["/"] = front_page
    assert resume(True).status == "success"
    assert len(orders(site)) == 1


def test_it_asks_again_when_the_form_is_no_longer_what_was_approved(site, start):
    paused, resume = start()
    close_paused(paused.run_id)
    site.item = "chandelier"
    again = resume(True)
    assert (again.status, orders(site)) == ("paused", [])
    assert "not what was approved" in again.reason
    assert resume(True).status == "success"
    assert [order["item"] for order in orders(site)] == ["chandelier"]


def test_a_new_browser_reopens_the_form_but_does_not_refill_the_cart(site, start):
    site["/cart"] = "ok"
    site[
        "/app"
    ] = """<button onclick="fetch('/cart', {method: 'POST'}); note.textContent = 'Added'">Add to cart</button>
    <p id="note"></p><button onclick="f.hidden = false">Details</button>
    <form id="f" hidden method="post" action="/orders"><label>Name <input name="name"></label>
    <label><input type="checkbox" name="gift"> Gift</label><button>Place order</button></form>"""
    filling = chain(fill("Name", "Ada"), click("Gift"), click("Place order"))
    paused, resume = start([click("Add to cart"), click("Details"), filling, buyer], "/app")
    close_paused(paused.run_id)
    assert resume(True).status == "success"
    assert (len(site.sent("/cart")), orders(site)) == (1, [{"name": "Ada", "gift": "on"}])


def test_a_confirm_is_asked_about_and_survives_a_new_browser(site, start):
    site["/gone"] = "ok"
    site["/list"] = """<p id="row">Note 1</p><button onclick="if (confirm('Sure?')) {
        fetch('/gone', {method: 'POST'}); row.textContent = 'Note deleted' }">Delete</button>"""
    paused, resume = start([click("Delete"), do("dialog", True), finish("Done", "Note deleted")], "/list")
    assert (paused.request.command.name, site.sent("/gone")) == ("dialog", [])
    close_paused(paused.run_id)
    assert resume(True).status == "success"
    assert len(site.sent("/gone")) == 1


def test_the_same_order_is_not_placed_twice_even_with_consent(site, start):
    site["/thanks"] = site.pages["/"]
    result, _ = start(approve=lambda request: True)
    assert (result.status, result.request.write.repeats, len(orders(site))) == ("paused", 1, 1)
    alone, _ = start(approve=lambda request: True, checkpointer=None)
    assert (alone.status, len(orders(site))) == ("failed", 2)


def test_a_server_error_leaves_the_outcome_to_a_person_and_is_not_retried(site, start):
    site["/orders"] = Reply(site.pages["/"], 502)
    paused, resume = start(approve=lambda request: True)
    assert (paused.status, paused.request.kind) == ("paused", "unknown_outcome")
    assert resume(True).request.write.repeats == 1  # the model tried again, and the hook was not asked
    assert len(orders(site)) == 1


@pytest.mark.parametrize(("action", "kind"), [("ask", "question"), ("hand_over", "handover")])
def test_the_agent_may_turn_to_a_person(start, action, kind):
    paused, resume = start([do(action, "Which code?"), finish()], approve=lambda request: True)
    assert (paused.request.kind, paused.request.message) == (kind, "Which code?")
    assert resume("4711").status == "success"
    assert "4711" in start.model.asked("policy")[-1].text
