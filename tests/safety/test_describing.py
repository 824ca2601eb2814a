"""What a held write says of itself, to a person and to the guard that compares it."""

import secrets
import time

import pytest

from sira.tools.loop import wait
from support.holding import held, holding
from support.ways import SCRIPT, Everything, box, button, hidden, post_form, take, typed

SECRET = "s3cret & more"
LABELS = """<div><input type=hidden name=label_ids><strong>Labels</strong>
<a data-value=1>bug</a><a data-value=6>payments</a>
<button type=button onclick="form.label_ids.value = '1,6'">Pick</button></div>"""


@pytest.fixture(scope="module")
def page():
    with holding() as driver:
        yield driver


def write_of(page, site, html, *steps):
    page.site, site.pages = site, Everything()
    page.show(f"<title>Desk</title>{SCRIPT}{html}", "/start")
    for step in steps:
        take(page, step)
    write = held(page)
    wait(page.writes.take_back())
    return write


def rows(cell):
    return "<table>" + "".join(f"<tr><td>{name}<td>{cell(n)}" for n, name in enumerate(["Tea", "Rum", "Gin"], 41))


def test_a_form_is_told_by_its_labels_changed_ones_first(page, site):
    noise = hidden(csrf="a1b2", back_url="/x", amount="500", **{f"flag{n}": "1" for n in range(9)})
    state = "<label>State <select name=s><option value=1>Open<option value=2>Shut</select></label>"
    html = post_form("/issues/7?_wpnonce=ab12", noise + state + box("Title", "name=t") + LABELS, "Done")
    write = write_of(page, site, html, typed("Title", "Late"), ("select", "State", "Shut"), "Pick", "Done")
    assert list(write.fields.items()) == [
        ("State", "Shut"),
        ("Title", "Late"),
        ("Labels", "bug, payments"),
        ("amount", "500"),
    ]
    assert (write.changed, write.title, write.timing) == (["State", "Title", "Labels"], "Desk", "at_once")
    assert (write.url, write.kind) == (site.url("/issues/7"), f"POST {site.url('/issues/*')}")
    assert "amount" in write.unshown and "t" not in write.unshown


def test_the_value_that_is_sent_is_shown_where_a_script_has_changed_it(page, site):
    html = box("Amount", "id=amount") + button("OK", "post('/pay', {amount: amount.value * 100})")
    assert write_of(page, site, html, typed("Amount", "5"), "OK").fields == {"Amount": "500"}


def test_content_is_equal_exactly_when_what_matters_is(page, site):
    def content(**values):
        noise = {"csrf": secrets.token_hex(4), "requestId": "a1" + secrets.token_hex(8), "at": time.time() * 1000 // 1}
        body = {**noise, "at": int(noise["at"]), "referer": f"/{secrets.token_hex(2)}", "max_tokens": 5, **values}
        return write_of(page, site, button("OK", f"post('/o', {body})"), "OK").content

    first = content(item={"id": 3})
    assert first == content(item={"id": 3}) == {"path": "/o", "max_tokens": "5", "item.id": "3"}
    assert content(text="a" * 900 + "b") != content(text="a" * 900 + "c")


def test_one_edit_of_two_rows_is_one_kind_and_two_operations_are_two(page, site):
    def write(action, name):
        html = rows(lambda n: button(f"Go {n}", f"encoded('/items/{n}', {{action: '{action}'}})"))
        return write_of(page, site, html, name)

    tea, rum, other = write("shelve", "Go 41"), write("shelve", "Go 42"), write("burn", "Go 41")
    assert tea.kind == rum.kind != other.kind and tea.content != rum.content
    assert "Tea" in tea.records[0] and "Rum" in rum.records[0]


def test_a_bulk_change_names_its_rows(page, site):
    html = post_form(
        "/bulk", rows(lambda n: f"<input type=checkbox name=ids[] value={n} aria-label=r{n}>") + "</table>", "Go"
    )
    write = write_of(page, site, html, "r41", "r43", "Go")
    assert [record.split()[0] for record in write.records] == ["Tea", "Gin"]


def test_a_long_id_is_shown_where_there_is_nothing_else(page, site):
    html = button("OK", "post('/runs/delete', {run_id: '9f86d081884c7d659a2feaa0c55ad015'})")
    assert write_of(page, site, html, "OK").fields == {"run_id": "9f86d081…"}


def test_a_switch_keeps_its_spot_and_changes_its_setting(page, site):
    html = box("Alerts", "type=checkbox onchange=\"post('/me', {{on: checked}})\" {}")
    on, off = (write_of(page, site, html.format(state), "Alerts") for state in ("", "checked"))
    assert (on.spot, on.setting, off.setting) == (off.spot, "unchecked", "checked")
    assert on.fields["Alerts"] == "checked"


@pytest.mark.parametrize(
    "code",
    [
        "post('/n', {key: k.value, pin: p.value})",
        "encoded('/n?x=' + encodeURIComponent(k.value), {pin: p.value})",
        "post('/n/' + encodeURIComponent(k.value), {data: btoa(JSON.stringify({key: k.value}))})",
    ],
    ids=["json", "query", "path and base64"],
)
def test_no_secret_is_in_a_write(site, code):
    with holding(start_url=site.url(), secrets={"KEY": SECRET}) as page:
        html = "<div>" + box("Key", "id=k") + box("Pin", "id=p type=password") + button("Save", code)
        write = write_of(page, site, html, typed("Key", "{{KEY}}"), typed("Pin", "typed-out"), "Save")
    assert "s3cret" not in write.model_dump_json() and "typed-out" not in write.model_dump_json()
    assert write.fields["Key"] == "{{KEY}}"
