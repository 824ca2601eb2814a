"""An approval is carried out in a browser that never saw the request."""

import itertools
import time

import pytest

from sira.runtime.visit import close_paused
from support.holding import users_browser
from support.model import chain, click, fill, finish, select
from support.shop import orders
from support.site import redirect

pytestmark = pytest.mark.heavy

DONE = finish("Done.", "Desk")
SEND = "const send = (path, body) => fetch(path, {method: 'POST', body: new URLSearchParams(body)})"


@pytest.fixture
def approve_anew(site):
    site.pages |= {"/saved": "{}", "/notes": "{}", "/preview": "{}", "/thanks": "<h1>Desk</h1>"}

    def approve_anew(paused, resume):
        assert paused.status == "paused"
        close_paused(paused.run_id)
        return resume(True)

    return approve_anew


def saved(site, path="/saved"):
    return [hit.form for hit in site.sent(path, "POST")]


def test_it_waits_for_a_form_that_a_script_draws_and_tells_of_the_reload(site, start, approve_anew):
    site["/slow"] = lambda hit: time.sleep(0.3) or "{}"
    site["/app"] = f"""<h1>Desk</h1><div id="root"></div><script>{SEND}
    fetch('/slow').then(() => setTimeout(() => root.innerHTML = `<label>Name <input id="who"></label>
      <button onclick="send('/saved', {{name: who.value}})">OK</button>`, sessionStorage.seen ? 2500 : 0))
    addEventListener('input', () => sessionStorage.seen = 1)</script>"""
    result = approve_anew(*start([chain(fill("Name", "Ada"), click("OK")), DONE], "/app"))
    assert (result.status, saved(site)) == ("success", [{"name": "Ada"}])
    assert "reloaded" in start.model.asked("policy")[-1].text


def test_a_field_that_wrote_is_filled_again_and_sends_nothing(site, start, approve_anew):
    site["/app"] = f"""<h1>Desk</h1><script>{SEND}</script><form method="post" action="/orders">
    <label>Size <select name="size" onchange="send('/saved', {{size: value}})"><option>S<option>L</select></label>
    <label>Name <input name="name"></label><button>OK</button></form>"""
    paused, resume = start([chain(select("Size", "L"), fill("Name", "Ada"), click("OK")), DONE], "/app")
    result = approve_anew(approve_anew(paused, resume), resume)
    assert (result.status, saved(site), orders(site)) == ("success", [{"size": "L"}], [{"size": "L", "name": "Ada"}])


def test_the_second_write_of_one_click_gets_the_first_ones_answer(site, start, approve_anew):
    site["/saved"] = '{"id": "41"}'
    site["/app"] = f"""<h1>Desk</h1><script>{SEND}</script><button onclick="send('/saved', {{title: 'Lamp'}})
      .then(reply => reply.json()).then(made => send('/notes', {{about: made.id}}))">OK</button>"""
    paused, resume = start([click("OK"), DONE], "/app")
    result = approve_anew(approve_anew(paused, resume), resume)
    assert (result.status, saved(site), saved(site, "/notes")) == ("success", [{"title": "Lamp"}], [{"about": "41"}])


def test_a_delayed_save_is_set_off_again(site, start, approve_anew):
    site["/app"] = f"""<h1>Desk</h1><script>{SEND}; let t</script><label>Note <input
      oninput="clearTimeout(t); t = setTimeout(() => send('/saved', {{note: value}}), 2500)"></label>"""
    result = approve_anew(*start([fill("Note", "Call Ada"), DONE], "/app"))
    assert (result.status, saved(site)) == ("success", [{"note": "Call Ada"}])


def test_a_request_that_the_page_gave_up_is_made_again(site, start, approve_anew):
    site["/app"] = """<h1>Desk</h1><label>Name <input id="who"></label><button onclick="fetch('/saved',
      {method: 'POST', body: new URLSearchParams({name: who.value}), signal: AbortSignal.timeout(2500)})">OK</button>"""
    _, resume = start([chain(fill("Name", "Ada"), click("OK")), DONE], "/app")
    time.sleep(2.6)
    assert (resume(True).status, saved(site)) == ("success", [{"name": "Ada"}])


def hidden_field(site, name, values):
    site["/app"] = lambda hit: (
        f"""<h1>Desk</h1><form method="post" action="/orders">
        <input type="hidden" name="{name}" value="{next(values)}"><button>OK</button></form>"""
    )
    site["/orders"] = redirect("/thanks")


def test_a_hidden_value_that_is_new_at_each_load_is_no_difference(site, start, approve_anew):
    hidden_field(site, "number", itertools.count(1001))
    assert (approve_anew(*start([click("OK"), DONE], "/app")).status, len(orders(site))) == ("success", 1)


def test_an_amount_that_changed_is_asked_about_with_the_difference(site, start, approve_anew):
    hidden_field(site, "total", itertools.count(5, 100))
    again = approve_anew(*start([click("OK"), DONE], "/app"))
    assert "total was '5' and is now '" in again.request.message and not orders(site)


def test_what_was_approved_and_is_gone_is_no_success(site, start, approve_anew):
    hidden_field(site, "item", itertools.repeat("lamp"))
    paused, resume = start([click("OK"), DONE], "/app")
    site["/app"] = "<h1>Desk</h1>"
    result = approve_anew(paused, resume)
    assert (result.status, orders(site)) == ("unverified", [])


def test_a_panel_that_the_site_remembers_as_shut_is_opened(site, start, approve_anew):
    site[
        "/app"
    ] = f"""<h1>Desk</h1><script>{SEND}; const show = is => (side.hidden = !is, bar.ariaExpanded = is)</script>
    <button id="bar" onclick="show(side.hidden)">Sidebar</button><label id="side">Tag <input id="tag"></label>
    <button onclick="show(false); localStorage.shut = 1">Focus</button>
    <button onclick="send('/saved', {{tag: tag.value}})">OK</button><script>show(!localStorage.shut)</script>"""
    result = approve_anew(*start([chain(fill("Tag", "new"), click("Focus"), click("OK")), DONE], "/app"))
    assert (result.status, saved(site)) == ("success", [{"tag": "new"}])


def test_a_panel_that_the_site_remembers_as_open_is_not_closed_again(site, start, approve_anew):
    site[
        "/app"
    ] = f"""<h1>Desk</h1><script>{SEND}</script><form onsubmit="send('/saved', {{tag: tag.value}}); return false">
    <button type="button" onclick="localStorage.open = (more.hidden = !more.hidden) ? '' : 1">Tags</button>
    <label id="more">Tag <input id="tag"></label><button>OK</button></form>
    <script>more.hidden = !localStorage.open</script>"""
    result = approve_anew(*start([click("Tags"), chain(fill("Tag", "new"), click("OK")), DONE], "/app"))
    assert (result.status, saved(site)) == ("success", [{"tag": "new"}])


@pytest.mark.parametrize("is_the_same_process", [True, False])
def test_the_users_browser_holds_nothing_during_a_pause_and_sends_once_after_it(site, start, is_the_same_process):
    site["/saved"] = "{}"
    site["/app"] = f"""<h1>Desk</h1><script>{SEND}</script><label>Name <input id="who"></label>
    <button onclick="send('/saved', {{name: who.value}})">OK</button>"""
    with users_browser() as address:
        paused, resume = start([chain(fill("Name", "Ada"), click("OK")), DONE], "/app", {"cdp_url": address})
        if not is_the_same_process:
            close_paused(paused.run_id)
        assert saved(site) == []
        assert (resume(True).status, saved(site)) == ("success", [{"name": "Ada"}])
