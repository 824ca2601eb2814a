"""Kinds of control that real apps are made of, each judged by what its page recorded."""

import io

import pytest
from PIL import Image

from sira import Browser
from sira.tools.browser.acting.formats import holds
from sira.tools.loop import wait
from support.browser import driven

FILES = """<ul id=files><li>plan.txt<li>budget.txt<li>notes.txt</ul>
    <div id=menu role=menu hidden><button role=menuitem onclick="archived = menu.title">Archive</button></div><script>
    chosen = [];
    for (const item of files.children) {
      item.oncontextmenu = (event) => { event.preventDefault(); menu.title = item.innerText; menu.hidden = false };
      item.onclick = (event) => chosen = [...(event.ctrlKey && event.shiftKey ? chosen : []), item.innerText];
    }</script>"""
SHARING = """<button onclick="navigator.clipboard.writeText('INV-58213')">Copy</button>
    <button onclick="code.select(); document.execCommand('copy')">Old copy</button>
    <button onclick="navigator.clipboard.readText().then((text) => read = text)">Paste</button>
    <input aria-label=Code id=code><script>read = null;
    unasked = navigator.clipboard.readText().catch((error) => error.name)</script>"""
FILTERED = """<div id=box role=combobox aria-label=Milestone aria-expanded=false tabindex=0 style="width:200px">
    <b>Milestone</b><div id=menu hidden><input id=filter placeholder=Filter>
      <a href=#1>v2.3</a> <a href=#2>v2.4</a> <a href=#3>v2.4.1</a></div></div><p id=out>None<script>
    const show = (on) => { menu.hidden = !on; box.ariaExpanded = on; filter.focus() };
    box.onclick = ({target}) => { if (target.href) out.innerText = target.text; show(!target.href); return false };
    box.onkeydown = (event) => event.key === "Escape" && show(false);
    filter.oninput = () => menu.querySelectorAll("a").forEach((one) => one.hidden = !one.text.includes(filter.value))
    </script>"""
BOXES = """<form method=post><p id=row>{}</p><button>Verify</button></form><script>sent = [];
    row.oninput = ({{target}}) => {{
      target.nextSibling?.focus();
      const code = [...row.children].map((box) => box.value).join("");
      if (code.length === 6) sent.push(code);
    }}</script>"""


def test_right_click_and_keys_held(page):
    page.show(FILES)
    page.do("click", "plan.txt")
    page.do("click", "notes.txt", keys="ctrl+shift")
    assert page.js("chosen") == ["plan.txt", "notes.txt"]
    assert "Archive" in page.do("click", "budget.txt", button="right").summary
    page.do("click", "Archive")
    assert page.js("[archived, chosen.length]") == ["budget.txt", 2]
    assert "one of left, right" in page.act("click", "plan.txt", button="third").error
    assert "must be among" in page.act("click", "plan.txt", keys="Enter").error


def test_the_plain_tools_take_a_button_and_a_part_of_a_text(site):
    site["/"] = """<input aria-label=Title value="Draft plan"
        oncontextmenu="fetch('/menu?' + new URLSearchParams({title: value, shift: event.shiftKey}))">"""
    with Browser(site.url(), timeout=60).tools() as listed:
        tools = {tool.name: tool for tool in listed}
        assert "[1 textbox" in tools["observe"].invoke({})
        tools["edit"].invoke({"ref": 1, "old": "Draft", "text": "Final"})
        tools["click"].invoke({"ref": 1, "button": "right", "keys": "Shift"})
    assert site.sent("/menu")[0].query == {"title": "Final plan", "shift": "true"}


def test_risk_of_buttons_keys_and_edits(page):
    page.show("<form method=post><input aria-label=Note value='Pay Ada'><button>Delete</button></form>")
    assert (
        page.risk("click", "Delete", keys=["Control"]).reason and page.risk("click", "Delete", button="middle").reason
    )
    assert not page.risk("click", "Delete", button="right").reason
    assert page.risk("edit", "Note", old="Ada", text="Bob").form == {"Note": "Pay Bob"}


@pytest.mark.parametrize(
    ("hidden", "shown"),
    [
        ("position:relative;left:-9999em", "position:static"),
        ("display:none", "display:block"),
        ("visibility:hidden", "visibility:visible"),
        ("opacity:0;pointer-events:none;transition:.2s", "opacity:1;pointer-events:auto"),
    ],
)
def test_a_control_shown_on_hover_is_clicked_directly(page, hidden, shown):
    rows = "".join(f"<tr><td>Row {n}<div><button onclick='edited = {n}'>Edit {n}</button></div>" for n in (1, 2))
    page.show(f"<style>td div{{{hidden}}} tr:hover div{{{shown}}}</style><p style='height:900px'><table>{rows}</table>")
    page.do("click", "Edit 2")
    assert page.js("edited") == 2


def test_the_clipboard_is_the_sessions_own(page, other_site):
    page.show(SHARING)
    assert "INV-58213" in page.do("click", "Copy").summary
    other_site["/"] = SHARING
    page.do("navigate", url=other_site.url())
    page.do("click", "Paste")
    assert page.js("read") == "INV-58213" and page.js("unasked") == "NotAllowedError"
    page.do("click", "Code")
    page.do("press", keys="Control+v ! Control+a Control+x Control+v Shift+Insert")
    assert page.js("code.value") == "INV-58213!INV-58213!"
    page.do("click", "Old copy")
    page.do("click", "Paste")
    assert page.js("read") == "INV-58213!INV-58213!"
    # Input that is not the agent's reaches the browser's own clipboard, where none of this has gone.
    tab = wait(page.session._tabs.current())
    page.do("type", "Code", text="")
    wait(tab.send("Input.dispatchKeyEvent", type="rawKeyDown", commands=["paste"]))
    assert page.js("code.value") == ""


def test_wait_tells_what_changed_since_the_page_was_seen(page):
    page.show("<div id=place></div>")
    page.js("place.innerHTML = '<button>Ready</button>'")
    page.risk("wait", seconds=0)
    assert "Ready" in page.do("wait", seconds=0).summary
    assert page.do("wait", seconds=0).summary == "nothing changed"


@pytest.mark.parametrize("is_open", [False, True])
def test_a_dropdown_with_its_filter_inside(page, is_open):
    ref = page.show(FILTERED).elements[0].ref
    if is_open:
        page.do("click", ref=ref)
    assert "'v2.3', 'v2.4'" in page.act("select", ref=ref, option="v9").error
    assert page.js("[filter.value, menu.hidden, out.innerText]") == ["", not is_open, "None"]
    page.do("select", ref=ref, option="v2.4")
    assert page.js("out.innerText") == "v2.4"


def test_a_virtual_list_with_no_search(page):
    page.show("""<button role=combobox aria-label=Town id=town onclick="list.hidden = false; draw()">None</button>
        <div id=list hidden style="position:absolute;height:200px;width:200px;overflow:auto" onscroll="draw()">
        <div id=rows style="height:2400px"></div></div><script>
        function draw() {
          const first = Math.floor(list.scrollTop / 20);
          rows.innerHTML = Array.from({length: Math.min(11, 120 - first)}, (_, n) =>
            `<div style="position:absolute;top:${20 * (first + n)}px">Town ${first + n}</div>`).join("");
        }
        rows.onclick = (event) => { town.innerText = event.target.innerText; list.hidden = true };
        onkeydown = () => list.hidden = true</script>""")
    for town in ("Town 97", "Town 3"):
        page.do("select", "Town", option=town)
        assert page.js("town.innerText") == town
    assert not page.act("select", "Town", option="Town 120").ok
    assert page.js("[town.innerText, list.hidden]") == ["Town 3", True]


def test_a_list_that_toggles_without_saying_so_and_saves_as_it_closes(page):
    page.show("""<div><button onclick="toggle()">Labels</button><p id=chips></p></div>
        <ul id=list hidden style="position:absolute;left:200px"><li>bug<div>It is broken</div><li>docs<li>ops</ul>
        <script>const on = new Set();
        function toggle() { if (list.hidden = !list.hidden) chips.innerText = [...on].sort().join(", ") }
        list.addEventListener("click", ({target}) => {
          const name = target.closest("li").firstChild.data;
          on.delete(name) || on.add(name);
        })</script>""")
    page.do("select", "Labels", option=["bug", "ops"])
    page.do("select", "Labels", option=["docs", "ops"])
    assert not page.act("select", "Labels", option=["bug", "none"]).ok
    assert page.js("chips.innerText") == "bug, docs, ops"


def test_a_choice_that_is_ignored_is_a_failure(page):
    page.show("""<div role=combobox aria-label=Size onclick="list.hidden = false">Small</div>
        <ul id=list hidden onclick="this.hidden = true"><li role=option>Small<li role=option>Large</ul>""")
    assert "did not stick" in page.act("select", "Size", option="Large").error


def test_a_list_of_commands_may_go_back_to_its_caption(page):
    page.show("""<select aria-label=Add onchange="out.innerText = this.value; this.value = ''"><option><option>Tracker
        </select><select aria-label=Stuck onchange="this.value = 'a'"><option>a<option>b</select><p id=out></p>""")
    assert "Tracker" in page.do("select", "Add", option="Tracker").summary
    assert "did not stick" in page.act("select", "Stuck", option="b").error


def test_a_drawn_slider_that_reports_when_a_key_lets_go(page):
    page.show("""<div style="width:200px;height:20px;background:gray"><input type=range aria-label=Quarter min=1 max=4
        value=1 aria-valuetext=Q1 style="opacity:0" oninput="this.ariaValueText = 'Q' + this.value"
        onkeyup="reported = this.value"></div><input aria-label=Seats aria-valuemax=9 value=2>""")
    for text, reported in (("3", "3"), ("1", "1"), ("q4", "4")):
        page.do("type", "Quarter", text=text)
        assert page.js("reported") == reported
    assert "Q3, Q2" in page.act("type", "Quarter", text="Q5").error and page.js("reported") == "4"
    assert not page.act("type", "Seats", text="10").ok and page.find("Seats").value == "2"


def test_a_dropdown_that_draws_its_choice_over_its_input(page):
    page.show("""<div style="position:relative;width:200px" onclick="list.hidden = false">
        <span><input role=combobox aria-label=Size readonly></span>
        <div id=shown style="position:absolute;inset:0;cursor:pointer">Small</div></div><ul id=list hidden
        onclick="shown.innerText = event.target.innerText; this.hidden = true"><li role=option>Large</ul>""")
    page.do("select", ref=page.find("Size", "combobox").ref, option="Large")
    assert page.js("shown.innerText") == "Large"


def test_edit_changes_only_its_part(page):
    page.show("""<input aria-label=Title value="Draft plan, plan B"><textarea aria-label=Notes>a:\n  b: 1\n</textarea>
        <div contenteditable aria-label=Body id=rich><h2>Hours</h2><p>Open at <b>9am</b></p></div>""")
    assert "2 times" in page.act("edit", "Title", old="plan", text="x").error
    page.do("edit", "Title", old="Draft", text="Final")
    page.do("edit", "Notes", old="b: 1", text="b: 2\n  c: 3")
    page.do("edit", "Notes", old="", text="d: 4")
    page.do("edit", "Body", old="at 9am", text="at 8am")
    page.do("edit", "Body", old="Hours", text="Hours today")
    assert page.js("[...document.querySelectorAll('input,textarea')].map((one) => one.value)") == [
        "Final plan, plan B",
        "a:\n  b: 2\n  c: 3\nd: 4",
    ]
    assert page.js("rich.innerHTML") == "<h2>Hours today</h2><p>Open at <b>8am</b></p>"


def test_a_textarea_that_closes_brackets_and_an_editor_that_loses_line_breaks(page):
    page.show("""<textarea aria-label=Query id=query
          onkeydown="if (event.key === '(') this.setRangeText(')', this.selectionStart, this.selectionEnd, 'start')">
        </textarea><div contenteditable aria-label=Line id=line
          oninput="if (this.innerText.includes('b')) this.innerText = 'a b'">Old <i>words</i></div>""")
    page.do("type", "Query", text="count(")
    assert page.js("query.value") == "count("
    assert "did not stick" in page.act("type", "Line", text="a\nb").error
    assert page.js("line.innerHTML").replace("&nbsp;", " ") == "Old <i>words</i>"


def test_a_number_spread_over_boxes_and_small_fields_that_are_not(page):
    page.show("""<p><input aria-label=Area maxlength=3>-<input maxlength=3>-<input maxlength=4></p>
        <p><input aria-label=Count size=2><input size=2 value=7></p>""")
    page.do("type", "Area", text="(555) 010-0199")
    page.do("type", "Count", text="12")
    assert [one.value for one in page.see().elements] == ["555", "010", "0199", "12", "7"]


def test_a_secret_stays_whole_hidden_and_at_home(site, other_site):
    other_site["/"] = SHARING
    note = "<div contenteditable aria-label=Note>Use 482913</div>"
    site["/"] = BOXES.format("<input maxlength=1 style='width:30px'>" * 6) + SHARING + note
    with driven(site, site.url(), secrets={"CODE": "482913"}) as page:
        page.do("type", ref=page.see().elements[0].ref, text="{{CODE}}")
        assert page.js("sent") == ["482913"]
        for _ in range(2):
            shown = [one.value for one in page.see().elements[:6]] + list(page.risk("click", "Verify").form.values())
            assert not any(value.isdigit() for value in shown)
            picture = Image.open(io.BytesIO(wait(page.session.screenshot()))).convert("RGB")
            assert {picture.getpixel((x, 18)) for x in range(12, 150)} == {(0x22, 0x22, 0x22)}
            page.do("press", keys="Backspace")
        page.do("type", "Code", text="a {{CODE}}")
        assert not any(page.act("edit", name, old="48", text="x").ok for name in ("Code", "Note"))
        page.do("edit", "Code", old="a", text="b")
        assert "b {{CODE}}" in page.do("click", "Old copy").summary
        page.do("navigate", url=other_site.url())
        page.do("click", "Paste")
        assert page.js("read") == ""


@pytest.mark.parametrize(
    ("typed", "held", "is_right"),
    [
        ("5550100199", "+1 (555) 010-0199", True),
        ("555", "(555) ___-____", True),
        ("1234", "1.234,00 €", True),
        ("1234.5", "$1,234.50", True),
        ("1234567", "12,34,567", True),
        ("07041990", "07.04.1990", True),
        ("1230", "12:30", True),
        ("ab12", "AB-12", True),
        ("", "+1 (___) ___-____", True),
        ("1234.50", "123.450", False),
        ("1234", "12.34", False),
        ("5", "15", False),
        ("-5", "5", False),
        ("02134", "2134", False),
        ("482913", "82913", False),
        ("", "ice", False),
    ],
)
def test_what_a_field_may_make_of_a_text(typed, held, is_right):
    assert holds(held, typed) == is_right


def test_a_highlighted_option_is_not_taken_for_a_chosen_one(page):
    page.show("""<div><select id=held multiple hidden><option>Java<option>Rust</select><span id=chips></span>
        <input id=box role=combobox aria-label=Skills aria-controls=list aria-expanded=false>
        <div id=list role=listbox aria-multiselectable=true hidden>
          <div role=option aria-selected=true>Java</div><div role=option aria-selected=false>Rust</div></div></div>
        <script>const show = (on) => { list.hidden = !on; box.ariaExpanded = on };
        box.onclick = () => show(true);
        box.onkeydown = (event) => event.key === "Escape" && show(false);
        list.onclick = ({target}) => {
          [...held.options].find((one) => one.text === target.innerText).selected = true;
          chips.append(target.innerText);
          show(false);
        }</script>""")
    page.do("select", "Skills", option=["Java", "Rust"])
    assert page.js("[...held.selectedOptions].map((one) => one.text)") == ["Java", "Rust"]


def test_every_item_that_shares_a_tab_stop_can_be_clicked(page):
    page.show("""<ul><li><span class=file role=button tabindex=0>conf</span>
        <li><span class=file tabindex=-1>draft.txt</span></ul>
        <script>addEventListener("click", {handleEvent: (event) => opened = event.target.innerText})</script>""")
    page.do("click", "draft.txt")
    assert page.js("opened") == "draft.txt"


def test_a_final_line_break_is_enter_in_an_editor_of_one_line(page):
    page.show("""<div id=box contenteditable role=textbox aria-multiline=false aria-label=Tags></div><script>tags = [];
        box.onkeydown = (event) => {
          if (event.key !== "Enter") return;
          event.preventDefault(); tags.push(box.innerText); box.innerText = "";
        }</script>""")
    page.do("type", "Tags", text="beta\n")
    assert page.js("tags") == ["beta"]
