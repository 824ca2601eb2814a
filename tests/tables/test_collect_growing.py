"""A long list that grows is read by what each load adds, and what happens to its earlier rows is still seen."""

import pytest

from sira.tools.browser.seeing.camera import Camera
from support.collecting import collecting, column
from support.model import do

pytestmark = pytest.mark.heavy
SIZE = 700
NAMES = [f"Item {n}" for n in range(SIZE)]
TABLE = """<!doctype html><table><thead><tr><th>Name<th>Size<tbody id=rows></table>
    <button id=more onclick=load()>Load more</button><script>
    const line = (n) => `<tr id=r${n}><td>Item ${n}<td>7`;"""
CARDS = """<!doctype html><div id=rows></div><p id=more>.</p><script>
    const line = (n) => `<article id=r${n} class=item><h3>Item ${n}</h3><span class=size>7</span></article>`;
    new IntersectionObserver(([one]) => one.isIntersecting && load()).observe(more);"""


@pytest.fixture(scope="module")
def agent():
    with collecting() as collector:
        yield collector


def growing(page, *, line="line", at_each_load=""):
    return f"""{page} let at = 0;
        function load() {{
          {at_each_load};
          rows.insertAdjacentHTML("beforeend", Array.from({{length: 100}}, () => at++).map({line}).join(""));
          more.hidden = at >= {SIZE};
        }}
        load()</script>"""


def test_a_load_costs_what_it_adds_and_the_page_is_whole_afterwards(agent, site, monkeypatch):
    sizes, take = [], Camera.take

    async def counted(*args, **keywords):
        snapshot = await take(*args, **keywords)
        sizes.append(len(snapshot.elements))
        return snapshot

    monkeypatch.setattr(Camera, "take", counted)
    site["/"] = growing(TABLE, line="(n) => `<tr><td><a href=/${n}>Item ${n}</a><td><button>Show more</button>`")
    found = agent.collect(site.url("/"))
    assert (column(found, "Name"), found.shortfall) == (NAMES, "")
    assert {size for size in sizes if size > 2 * 300 + 1} == {2 * SIZE}
    assert "Item 222" in agent.run(do("read", "Item 222")).result.output


def test_an_earlier_row_that_changes_or_comes_late_is_read(agent, site):
    late = """if (at === 500) r100.style.height = "9000px";
        if (at === 600) { r200.lastChild.textContent = "8"; r100.insertAdjacentHTML("afterend", line("late")) }"""
    site["/"] = growing(CARDS, at_each_load=late)
    found = agent.collect(site.url("/"))
    sizes = dict(zip(column(found, "title"), column(found, "size"), strict=True))
    assert len(found.cells) == SIZE + 1
    assert sizes == dict.fromkeys([*NAMES, "Item late"], "7") | {"Item 200": "8"}


def test_rows_that_are_drawn_anew_are_not_read_twice(agent, site):
    site["/"] = growing(TABLE, at_each_load="if (at === 600) rows.innerHTML += ''")
    assert column(agent.collect(site.url("/")), "Name") == NAMES


def test_twins_stay_and_a_row_keeps_the_group_that_began_far_above(agent, site):
    band = "(n % 600 === 0 || n === 150 ? `<tr class=group><th colspan=2>From ${n}` : '')"
    site["/"] = growing(TABLE, line=f"(n) => {band} + line(n % 50)")
    found = agent.collect(site.url("/"))
    assert column(found, "Name") == NAMES[:50] * 14
    assert column(found, "group") == ["From 0"] * 150 + ["From 150"] * 450 + ["From 600"] * 100
