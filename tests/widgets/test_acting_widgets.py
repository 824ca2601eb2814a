"""Typing and choosing in real libraries' widgets. Each test is judged by what the widget itself then holds."""

import json

import pytest

from support.browser import driven
from support.site import Reply

CODE = 'def total(rows):\n    if not rows:\n        return {"sum": [\n\n\tprint("it\'s (open\nend\n'


def test_code_boxes(widget):
    page = widget("otp")
    first = page.see().elements[0].ref
    for code in ("482913", "110 022"):
        page.do("type", ref=first, text=code)
        assert page.js("REC.code") == code.replace(" ", "")
    assert not page.act("type", ref=first, text="12345678").ok and page.js("REC.code") == "110022"


def test_a_secret_code_never_shows(widget_site):
    with driven(widget_site, widget_site.url("/otp.html"), secrets={"CODE": "482913"}) as page:
        result = page.do("type", ref=page.see().elements[0].ref, text="{{CODE}}")
        assert page.js("REC.code") == "482913"
        assert {one.value for one in page.see().elements} == {"{{CODE}}"} and '="4"' not in result.summary
        page.do("press", keys="Backspace")
        assert {one.value for one in page.see().elements} == {"", "{{CODE}}"}


@pytest.mark.parametrize(
    ("name", "key", "text", "held"),
    [
        ("Phone", "phone", "5550100199", "+1 (555) 010-0199"),
        ("Phone", "phone", "+1 (555) 010-0199", "+1 (555) 010-0199"),
        ("Born", "born", "07.04.1990", "07.04.1990"),
        ("Betrag", "amount", "1234", "1.234"),
        ("Betrag", "amount", "1234,5", "1.234,5"),
        ("Betrag", "amount", "1234.50", "1.234,50"),
        ("Card", "card", "4111111111111111", "4111 1111 1111 1111"),
    ],
)
def test_masks(widget, name, key, text, held):
    page = widget("imask")
    for _ in range(2):
        page.do("type", name, text=text)
        assert page.js("REC")[key] == held


def test_a_mask_that_refuses_is_left_as_it_was(widget):
    page = widget("imask")
    assert not page.act("type", "Phone", text="555 call me").ok and page.js("phone.value") == "+1 (___) ___-____"
    page.do("type", "Born", text="07.04.1990")
    assert not page.act("type", "Born", text="99.99.1990").ok and page.js("REC.born") == "07.04.1990"
    page.do("type", "Born", text="")
    assert page.js("REC.born") == "__.__.____"


@pytest.mark.parametrize("library", ["monaco", "monaco_edit_context", "codemirror"])
def test_code_editors(widget, library):
    page = widget(library, "?long")
    page.do("wait", seconds=0)
    old = page.js("REC.text")
    page.do("edit", "Program", old="old_37 = 37", text="if (x:\n  new = [")
    page.do("edit", "Program", old="", text="\n# end")
    edited = old.replace("old_37 = 37", "if (x:\n  new = [") + "\n# end"
    assert page.js("REC.text") == edited
    assert "times" in page.act("edit", "Program", old="old_3", text="x").error
    assert "does not hold" in page.act("edit", "Program", old="nowhere", text="x").error
    assert page.js("REC.text") == edited
    for text in (CODE, "f(", "", "    x = [", "\n".join(f"  line {n}" for n in range(300))):
        page.do("type", "Program", text=text)
        assert page.js("REC.text") == text


def test_rich_text(widget):
    page = widget("tinymce")
    (body,) = [one.ref for one in page.see().elements if one.role == "textbox"]
    page.do("type", ref=body, text="Dear <Ada> & co,\nWe open at 9am.")
    assert page.js("REC.html") == "<p>Dear &lt;Ada&gt; &amp; co,</p>\n<p>We open at 9am.</p>"
    page.do("type", ref=body, text="2*3*4 (and #5")
    assert page.js("REC.html") == "<p>2*3*4 (and #5</p>"
    page.do("type", ref=body, text="## Menu\n\nTea is **hot**\n- green\n- black")
    menu = "<h2>Menu</h2><p>Tea is <strong>hot</strong></p><ul><li>green</li><li>black</li></ul>"
    assert page.js("REC.html").replace("\n", "") == menu
    page.do("edit", ref=body, old="is **hot**", text="is **cold**")
    page.do("edit", ref=body, old="green", text="*green*")
    assert page.js("REC.html").replace("\n", "") == menu.replace("hot", "cold").replace("green", "<em>green</em>")
    page.js("tinymce.activeEditor.setContent('<h2>Hours</h2><p>Open at <strong>9am</strong> daily</p>')")
    page.do("edit", ref=body, old="at 9am daily", text="at 10am daily")
    page.do("edit", ref=body, old="Hours", text="New Hours")
    page.do("edit", ref=body, old=" daily", text=" on weekdays")
    page.do("edit", ref=body, old="", text="\nWelcome")
    assert page.js("REC.html") == "<h2>New Hours</h2>\n<p>Open at <strong>10am</strong> on weekdays</p>\n<p>Welcome</p>"


def test_react_select(widget):
    page = widget("react_select")
    fruit, extras, town, size = [one.ref for one in page.see().elements if one.role == "combobox"]
    for ref, option in [(fruit, "Pear"), (fruit, "fig"), (extras, ["Lemon", "Apple"]), (extras, ["Apple", "Fig"])]:
        page.do("select", ref=ref, option=option)
    page.do("select", ref=town, option="Town 150")
    page.do("select", ref=size, option="Large")
    held = {"fruit": "Fig", "extras": ["Lemon", "Apple", "Fig"], "town": "Town 150", "size": "Large"}
    assert page.js("REC") == held
    for ref, option in [(fruit, "Kiwi"), (fruit, ["Pear", "Apple"]), (extras, ["Pear", "Kiwi"]), (town, "Oslo")]:
        assert not page.act("select", ref=ref, option=option).ok
    assert page.js("REC") == held
    assert page.js("[a.value + b.value + c.value, document.querySelector('[role=listbox]')]") == ["", None]


def test_mui(widget):
    page = widget("mui")
    town, fruit, extras = [one.ref for one in page.see().elements if one.role == "combobox"]
    page.do("select", ref=town, option="Town 150")
    assert not page.act("select", ref=town, option="Oslo").ok and page.find("Town", "combobox").value == "Town 150"
    page.do("select", ref=fruit, option="Pear")
    assert "'Apple', 'Apricot'" in page.act("select", ref=fruit, option="Kiwi").error
    page.do("select", ref=extras, option=["Fig", "Lemon"])
    page.do("type", ref=page.find("Delivery", "textbox").ref, text="2030-04-07")
    page.do("type", ref=page.find("Volume", "slider").ref, text="35")
    page.do("click", ref=extras)
    page.do("select", ref=extras, option=["Fig", "Mango"])
    assert page.js("REC") == {
        **{"town": "Town 150", "fruit": "Pear", "extras": ["Fig", "Lemon", "Mango"]},
        **{"date": "2030-04-07", "volume": 35},
    }


def test_widgets_that_hide_a_native_select(widget, widget_site):
    def towns(hit):
        found = [{"id": name, "text": name} for name in ("Oslo East", "Oslo", "Rome") if hit.query["q"] in name]
        return Reply(json.dumps({"results": found}), headers={"Content-Type": "application/json"})

    widget_site["/towns"] = towns
    page = widget("enhanced_select")
    refs = [one.ref for one in page.see().elements if one.role == "combobox"]
    chosen = {
        "fruit": ["Fig"],
        "extras": ["Banana", "Pear"],
        "town": ["Oslo"],
        "jam": ["Pear"],
        "juices": ["Fig", "Pear"],
    }
    for _ in range(2):
        for ref, option in zip(refs, chosen.values(), strict=True):
            page.do("select", ref=ref, option=option)
        assert page.js("REC") == chosen
    for ref in refs:
        assert "no option" in page.act("select", ref=ref, option="Kiwi").error
    assert page.js("REC") == chosen
