"""Names and states. Chromium's accessibility tree is the judge of a name."""

import re
from collections import Counter

from sira.bench.browser_names import names_on
from sira.state import Element
from sira.tools.browser.tabs.tab import page_script
from sira.tools.loop import wait
from sira.world.elements import locate
from support.browser import driven

STYLE = """<style>.sr{position:absolute;width:1px;height:1px;overflow:hidden} img{width:9px;height:9px}
    .new::before{content:"New "} .arrow::after{content:"→" / "onward"} .count::after{content:" (" attr(data-n) ")"}
    </style>"""
CASES = {
    "New order": "<button class=new>order</button>",
    "Go onward": "<a href=/ class=arrow>Go</a>",
    "Inbox (3)": "<a href=/ class=count data-n=3>Inbox</a>",
    "Edit the post": "<button>Edit<span class=sr>the post</span></button>",
    "Save": "<button><i aria-hidden=true>disk</i> Save<b hidden>d</b></button>",
    "Cart icon Basket": "<a href=/><img alt='Cart icon'>Basket</a>",
    "Wait 5 days": "<label><input type=checkbox> Wait <span role=spinbutton aria-valuenow=5></span> days",
    "Repeat weekly": "<label><input type=checkbox>Repeat <select aria-label=Rate><option>daily<option selected>weekly",
    "Postcode": "<input title=Postcode placeholder='AB1 2CD'>",
    "Delete report.pdf": "<button id=d aria-labelledby='d f' aria-label=Delete>×</button><i id=f>report.pdf</i>",
    "Far and hidden": "<input aria-labelledby=h><div id=h hidden>Far <b hidden>and hidden</b></div>",
    "First Second": "<label for=two>First</label><input id=two><label for=two>Second</label>",
    "Two blocks": "<a href=/><div>Two</div><div>blocks</div></a>",
    "Send it": "<input type=image alt='Send it' width=9 height=9>",
    "Fruit": "<div role=tree><div role=treeitem>Fruit<div role=group><div role=treeitem>Fig</div></div></div></div>",
    "Slotted text": "<div role=button><template shadowrootmode=open><slot></slot> text</template>Slotted</div>",
    "×": "<button title=Close>×</button>",
}


def test_names_are_those_of_the_specification_and_of_chromium(page):
    page.show(STYLE + "".join(f"<section>{html}</select></label></section>" for html in CASES.values()))
    pairs = wait(names_on(page.session))
    assert [pair for pair in pairs if pair.theirs and pair.ours != pair.theirs] == []
    assert set(CASES) <= {pair.ours for pair in pairs}


def test_what_a_control_shows_is_kept_beside_its_name_and_finds_it_in_an_old_run(page):
    seen = page.show(f"""{STYLE}<button title=Close>×</button><input title=Postcode placeholder="AB1 2CD">
        <button>Edit<span class=sr>the post</span></button><button>Edit all</button>""")
    assert 'button "×" shows "× Close"]' in seen.text and 'textbox "Postcode" shows "AB1 2CD"]' in seen.text
    for old, new in (("× Close", "×"), ("Edit", "Edit the post")):
        assert locate(Element(ref=0, role="button", name=old), seen) == page.find(new)


def test_a_password_is_no_part_of_a_name(page):
    seen = page.show("<label><input type=checkbox> Keep <input type=password value=hunter2></label>")
    assert "hunter2" not in seen.model_dump_json()


def test_a_secret_that_is_split_over_the_fields_of_one_label_is_no_part_of_a_name(site):
    boxes = "<input maxlength=1 oninput='this.nextSibling?.focus()'>" * 6
    site["/"] = f"<label>Code {boxes}</label>"
    with driven(site, site.url(), secrets={"CODE": "482913"}) as page:
        page.do("type", "Code", text="{{CODE}}")
        assert page.names()[0] == "Code" and "2 9" not in page.see().model_dump_json()


def test_a_dropdown_takes_its_label_but_not_the_words_of_the_widget_before_it(page):
    page.show("""<p>No Label</p><div role=combobox aria-expanded=true>Milestone<div><input><a href=#1>v2</a></div></div>
        <div><label>Owner</label><div role=combobox>maria</div></div>""")
    boxes = [(one.name, one.value) for one in page.see().elements if one.role == "combobox"]
    assert boxes == [("Milestone", "Milestone"), ("Owner", "maria")]


def test_scripted_items_show_their_state(page):
    tick = "<svg width=9 height=9 class=icon-check style='visibility:{}'></svg>"
    seen = page.show(f"""<div><a href=#1>{tick.format("visible")}bug</a><a href=#2>{tick.format("hidden")}docs</a></div>
        <ul><li class=is-selected><a href=/open>Open</a><li><a href=/closed>Closed</a></ul>
        <p><a href=# class=icon-checked>Apply</a><a href=#>Clear</a></p>
        <div role=checkbox aria-checked=mixed>All</div>""")
    assert [one.name for one in seen.elements if one.checked] == ["bug"]
    for written in ('"Open" selected]', '"Closed"]', '"Apply"]', '"All" unchecked mixed]'):
        assert written in seen.text


def test_the_page_scripts_declare_no_name_twice():
    """They share one scope, where a second function of one name would silently replace the first."""
    names = Counter(re.findall(r"^(?:async function|function|const|let|class) (\w+)", page_script(), re.MULTILINE))
    assert "snapshot" in names and [name for name, count in names.items() if count > 1] == []
