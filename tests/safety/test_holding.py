"""What becomes of a held write: consent, repeats and fates. Which requests are writes is in test_ways.py."""

import itertools
import json

import pytest

from sira import Decision
from support.model import chain, click, do, fill, finish
from support.shop import orders
from support.site import Reply

POST = """<script>const post = (path, body) => fetch(path, {method: 'POST', body: JSON.stringify(body),
  headers: {'Content-Type': 'application/json'}})</script>"""
DESK = f"""<title>Desk</title>{POST}<h1>Desk</h1><p id="said">Nothing yet</p>
<label>Item <input id="item" value="lamp"></label>
<button onclick="said.textContent = `Order ${{++n}} is placed`; post('/api/orders', {{item: item.value}})">OK</button>
<label><input type="checkbox" role="switch" onchange="post('/api/alerts', {{on: checked}})"> Alerts</label>
<label>Note <input oninput="clearTimeout(t); t = setTimeout(() => post('/api/note', {{text: value}}), 2500)"></label>
<script>let n = 0, t</script>"""
DONE = finish("Done.", "Desk")


def yes(request):
    return True


def bodies(site, path):
    return [json.loads(hit.body) for hit in site.sent(path, "POST")]


def fates(result):
    return [(write.url.rpartition("/")[2], write.fate, write.status) for write in result.writes]


@pytest.fixture(autouse=True)
def desk(site):
    site.pages |= {"/desk": DESK, "/api/orders": "{}", "/api/alerts": "{}", "/api/note": "{}"}


def test_the_question_shows_the_request_and_its_id_is_checked(site, start):
    paused, resume = start([chain(fill("Item", "desk"), click("OK")), DONE], "/desk")
    request = paused.request
    assert (request.write.method, request.write.url) == ("POST", site.url("/api/orders"))
    assert "Item: desk" in request.message.splitlines()
    assert fates(paused) == [("orders", "held", None)]

    assert resume(Decision(type="approve", request="another")).status == "paused"
    assert not bodies(site, "/api/orders")
    result = resume(Decision(type="approve", request=request.id))
    assert (result.status, fates(result)) == ("success", [("orders", "sent", 200)])
    assert bodies(site, "/api/orders") == [{"item": "desk"}]


def test_after_a_rejection_the_page_does_not_show_what_did_not_happen(site, start):
    _, resume = start([chain(fill("Item", "desk"), click("OK")), DONE], "/desk")
    result = resume(Decision(type="reject", message="Not today."))
    told = start.model.asked("policy")[-1]
    assert "Nothing yet" in told.page and '="desk"' in told.page and "reloaded" in told.text
    assert (result.status, fates(result), site.sent("/api/orders")) == ("unverified", [("orders", "refused", None)], [])


def test_an_edit_covers_the_request_that_follows(site, start):
    _, resume = start([click("OK"), DONE], "/desk")
    assert resume({"type": "edit", "values": {"Item": "chair"}}).status == "success"
    assert bodies(site, "/api/orders") == [{"item": "chair"}]


def test_an_approval_given_beforehand_covers_the_first_request(site, start):
    paused, resume = start([chain(click("OK"), risky=True), DONE], "/desk")
    assert paused.request.write is None
    assert (resume(True).status, len(bodies(site, "/api/orders"))) == ("success", 1)


def test_only_a_person_approves_a_repeat_whatever_else_changed(site, start):
    paused, resume = start([click("OK"), click("OK"), DONE], "/desk", approve=yes)
    assert "was sent once before" in paused.request.message and len(bodies(site, "/api/orders")) == 1
    assert (resume(True).status, len(bodies(site, "/api/orders"))) == ("success", 2)


def test_a_repeat_that_nobody_can_approve_is_no_success(site, start):
    result, _ = start([click("OK"), click("OK"), DONE], "/desk", approve=yes, checkpointer=None)
    assert (result.status, len(bodies(site, "/api/orders"))) == ("unverified", 1)


def test_a_new_hidden_order_number_makes_no_other_order(site, start):
    numbers = itertools.count(1001)
    site["/order"] = site["/thanks"] = lambda hit: (
        f"""<h1>Order</h1><form method="post" action="/orders">
        <input type="hidden" name="number" value="{next(numbers)}"><button>Place order</button></form>"""
    )
    paused, _ = start([click("Place order"), click("Place order"), finish()], "/order", approve=yes)
    assert (paused.status, len(orders(site))) == ("paused", 1)


def test_on_off_and_on_again_is_no_repeat(site, start):
    result, _ = start([click("Alerts")] * 3 + [DONE], "/desk", approve=yes)
    assert (result.status, [body["on"] for body in bodies(site, "/api/alerts")]) == ("success", [True, False, True])


def test_a_kind_can_be_allowed_for_the_run(site, start):
    rows = [chain(fill("Item", item), click("OK")) for item in ("a", "b", "c")]
    _, resume = start([*rows, click("Alerts"), DONE], "/desk")
    assert resume("allow").request.write.url == site.url("/api/alerts")
    assert len(bodies(site, "/api/orders")) == 3


def test_a_mark_lasts_in_its_namespace_and_read_only_outranks_it(site, start):
    def once(request):
        return DONE if "Steps so far" in request.text else click("OK")

    _, resume = start(once, "/desk")
    assert resume("harmless").status == "success"
    assert start(once, "/desk")[0].status == "success"
    assert start(once, "/desk", settings={"namespace": "ada"})[0].status == "paused"
    assert start(once, "/desk", settings={"read_only": True})[0].status == "unverified"
    assert len(bodies(site, "/api/orders")) == 2


def test_a_pending_autosave_is_waited_for_and_asked_about(site, start):
    paused, resume = start([fill("Note", "Call Ada"), DONE], "/desk")
    assert (paused.request.command.name, site.sent("/api/note")) == ("type", [])
    assert (resume(True).status, bodies(site, "/api/note")) == ("success", [{"text": "Call Ada"}])
    assert len(start.model.asked("policy")) == 2


@pytest.mark.parametrize(
    "reply", [Reply("{}", 403), Reply('{"errors": [{"message": "No"}]}', headers={"Content-Type": "application/json"})]
)
def test_a_write_that_the_site_refused_is_no_success(site, start, reply):
    site["/api/orders"] = reply
    result, _ = start([click("OK"), do("scroll", "down"), DONE], "/desk", approve=yes)
    assert (result.status, result.writes[0].refused_by) == ("unverified", "site")
    assert "refused by the site" in start.model.asked("policy")[1].text


def test_a_retry_of_a_refused_write_asks_nothing_and_puts_it_right(site, start):
    statuses = iter([409, 200])
    site["/api/orders"] = lambda hit: Reply("{}", next(statuses))
    _, resume = start([click("OK"), click("OK"), DONE], "/desk")
    result = resume(True)
    assert (result.status, fates(result)) == ("success", [("orders", "refused", 409), ("orders", "sent", 200)])


def test_a_scripts_unanswered_write_is_no_success(site, start):
    site["/api/orders"] = Reply("{}", 504)
    paused, resume = start([click("OK"), DONE], "/desk", approve=yes)
    assert (paused.request.kind, fates(paused)) == ("unknown_outcome", [("orders", "unknown", 504)])
    assert (resume(True).status, len(bodies(site, "/api/orders"))) == ("unverified", 1)


def test_a_person_can_say_that_it_did_not_arrive(site, start):
    statuses = iter([504, 200])
    site["/api/orders"] = lambda hit: Reply("{}", next(statuses))
    _, resume = start([click("OK"), click("OK"), DONE], "/desk", approve=yes)
    assert (resume("retry").status, len(bodies(site, "/api/orders"))) == ("success", 2)


def test_the_pages_own_second_try_is_not_sent(site, start):
    site["/api/orders"] = Reply("{}", 503)
    site["/eager"] = f"""{POST}<h1>Desk</h1><button onclick="post('/api/orders', {{item: 'lamp'}})
        .then(reply => reply.ok || post('/api/orders', {{item: 'lamp'}}))">OK</button>"""
    paused, resume = start([click("OK"), DONE], "/eager", approve=yes)
    assert paused.request.kind == "unknown_outcome"
    assert (resume(True).status, len(bodies(site, "/api/orders"))) == ("unverified", 1)


def test_read_only_refuses_every_write_and_tells_the_model(site, start):
    result, _ = start([click("OK"), fill("Note", "x"), DONE, DONE], "/desk", approve=yes, settings={"read_only": True})
    first, second, *_ = start.model.asked("policy")
    assert "read-only" in first.text and "REFUSED: nothing was sent" in second.text
    assert (result.status, [hit.path for hit in site.hits if hit.method != "GET"]) == ("unverified", [])


def test_a_dry_run_stops_at_the_write_and_shows_it(site, start):
    steps = [fill("Note", "x"), do("wait", 3), click("OK"), DONE]
    result, _ = start(steps, "/desk", approve=yes, settings={"dry_run": True})
    assert (result.status, result.outcome) == ("unverified", "dry_run")
    assert fates(result) == [("note", "held", None), ("orders", "held", None)]
    assert "Item: lamp" in result.reason and not [hit for hit in site.hits if hit.method != "GET"]


@pytest.mark.parametrize("setting", ["read_only", "dry_run"])
def test_both_hold_back_the_apps_own_tools(start, setting):
    paid = []

    def pay(amount: int) -> str:
        """Pays."""
        paid.append(amount)
        return "Paid."

    result, _ = start([do("pay", 5), DONE], "/desk", tools=[pay], approve=yes, settings={setting: True})
    assert (result.status, paid, result.writes[0].fields) == ("unverified", [], {"amount": "5"})


def test_an_edit_of_the_state_cannot_send_a_held_write(site, start):
    paused, _ = start([click("OK"), DONE], "/desk")
    start.agent.update_state(start.thread, {"request": None, "result": None}, as_node="guard")
    again = start.agent.invoke(None, start.thread)["result"]
    assert (again.status, site.sent("/api/orders")) == ("paused", [])
    assert again.request.id != paused.request.id


def test_one_click_on_several_hidden_records_is_one_question(site, start):
    site["/bulk"] = f"""{POST}<h1>Desk</h1><button onclick="for (const key of '123')
        post('/api/orders', {{record_id: key + '66e1e30b6bb1453f96f73cb67a29fc9'}})">OK</button>"""
    paused, resume = start([click("OK"), DONE], "/bulk")
    assert "and 2 more like it" in paused.request.message
    assert (resume(True).status, len(bodies(site, "/api/orders"))) == ("success", 3)
