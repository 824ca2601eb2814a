"""Which list collect reads, and what it takes for a column and a value."""

import pytest

from sira import Secret
from support.collecting import collecting, column, shown
from support.model import Command, do

MENU = "<nav><ul>" + "".join(f"<li><a href='/m{n}'>Section {n}</a> <span>{n} new</span></li>" for n in range(30))
MENU += "</ul></nav>"


@pytest.fixture(scope="module")
def agent():
    with collecting(secrets={"key": Secret("s3cret-value", ["http://127.0.0.1:9"])}) as collector:
        yield collector


@pytest.fixture
def read(agent, site):
    def read(html, *commands):
        site["/"] = f"<!doctype html>{html}"
        return agent.collect(site.url("/"), *commands)

    return read


def table(*rows, tag="td"):
    return "".join("<tr>" + "".join(f"<{tag}>{cell}</{tag}>" for cell in row) + "</tr>" for row in rows)


def test_spans_groups_and_sums_inside_a_layout_table(read):
    found = read(f"""{MENU}<table><tr><td>Side</td><td><table>
        <thead><tr><th rowspan=2><input type=checkbox aria-label="Select all"><th rowspan=2>Shop<th colspan=2>Sales
          <th rowspan=2></tr><tr><th>Q1 ▲<th>Q2</tr></thead>
        <tr><th colspan=5>North</tr>
        <tr><td><input type=checkbox><td rowspan=2>Oslo<td>1<td>2<td><button>Delete</button></tr>
        <tr><td><input type=checkbox><td>3<td><td><button>Delete</button></tr>
        <tr><th colspan=5>South</tr>
        <tr><td><input type=checkbox><td>Rome<td>5<td>6<td><button>Delete</button></tr>
        <tr hidden><td><td>Filtered<td>0<td>0<td></tr>
        <tr><td><td>Total<td>9<td>8<td></tr></table></table>""")
    assert shown(found) == [
        ["Shop", "Sales Q1", "Sales Q2", "group"],
        ["Oslo", "1", "2", "North"],
        ["Oslo", "3", "", "North"],
        ["Rome", "5", "6", "South"],
    ]
    assert "Total 9 8" in found.about and not found.shortfall


def test_a_cell_gives_its_value_and_nothing_else(read, site):
    def row(n):
        return [
            f"<a href='/p/{n}?token=abc123'>Post {n}</a><span class=sr>(edit)</span>"
            f"<div class=acts><a href='/p/{n}/delete'>Bin</a></div>",
            f"<input type=checkbox {'checked' * (n == 1)}>",
            f"<select><option>Low<option {'selected' * (n == 1)}>High</select>",
            "<svg width=9 height=9><title>Locked</title></svg>",
            f"<span title='2026-03-0{n} 10:00'>{n} days ago</span>",
            f"<span title='A long story, number {n}'>A long…</span>",
            f"<code>s3cret-value {n}</code> <button>Copy</button>",
            f"p{n}",
        ]

    found = read(f"""<style>.sr {{position:absolute; width:1px; height:1px; overflow:hidden}}
        .acts {{opacity:0; transition:1s}} tr:hover .acts {{opacity:1}}</style>
        <table>{table(["Title", "Paid", "Rank", "State", "When", "Note", "Key", "Page"], tag="th")}
        {table(row(1), row(2))}""")
    assert found.names[-3:] == ["Page", "link", "row page"]
    assert found.cells[0] == [
        *("Post 1", "yes", "High", "Locked", "2026-03-01 10:00", "A long story, number 1", "{{key}} 1", "p1"),
        *(site.url("/p/1?token=…"), site.url("/")),
    ]
    assert found.cells[1][1:3] == ["no", "Low"]


def test_cards_in_rows_of_three_are_aligned_though_some_lack_a_field(read, site):
    def card(n):
        tags = "".join(f"<span class='tag'>{tag}</span> " for tag in ["red", "big", "new"][: n % 4])
        return f"""<div class='col'><div class='card {"sale" * (n == 2)}'><img alt='Lamp {n}' width=9 height=9>
            <a href='/makers/{n % 2}' class='card__maker'>Maker {n % 2}</a>
            <h3><a href='/lamps/{n}'>Lamp <b>{n}</b></a></h3>
            {f"<p class='text-sm'>Stock: {n}</p>" * (n % 3 > 0)}<div>{tags}</div><span class='fw-bold'>${n}.50</span>
            <button>Add to basket</button></div></div>"""

    rows = "".join(f"<div class=row>{''.join(map(card, range(n, min(n + 3, 7))))}</div>" for n in (0, 3, 6))
    found = read(f"{MENU}<main><h1>Lamps</h1><p>7 results</p><div>{rows}</div></main>")
    assert shown(found)[:4] == [
        ["maker", "title", "Stock", "tag", "price"],
        ["Maker 0", "Lamp 0", "", "", "$0.50"],
        ["Maker 1", "Lamp 1", "1", "red", "$1.50"],
        ["Maker 0", "Lamp 2", "2", "red, big", "$2.50"],
    ]
    assert column(found, "link") == [site.url(f"/lamps/{n}") for n in range(7)]
    assert "own total (7 results)" in found.about


def test_boxes_under_a_row_of_names_are_a_table(read):
    lines = [("Name", "City"), ("Ada", "Leeds"), ("Bo", ""), ("Cy", "Graz")]
    rows = [f"<div class=line><div>{name}</div><div>{city}</div></div>" for name, city in lines]
    found = read(f"""<style>.line {{display:flex}} .line div {{width:99px}}</style>
        <header>{rows[0]}</header><div>{"".join(rows[1:])}</div>""")
    assert shown(found) == [list(line) for line in lines]


def test_a_header_in_a_table_of_its_own_names_the_columns(read):
    found = read(f"""<div><div><table><thead>{table(["Id", "Name"], tag="th")}</table></div>
        <div><table>{table([1, "Ada"], [2, "Bo"])}</table></div></div>""")
    assert shown(found) == [["Id", "Name"], ["1", "Ada"], ["2", "Bo"]]


def test_a_ref_picks_another_list_also_in_a_frame_and_a_shadow_root(read, site):
    small = table(["Who", "Role"], tag="th") + table(*([f"<a href='/u/{n}'>User {n}</a>", "Guest"] for n in range(4)))
    site["/frame"] = f"<div><template shadowrootmode=open><table>{small}</table></template></div>"
    page = f"""<h2>Orders</h2><table>{table(["Order", "Item"], tag="th")}
        {table(*([n, "A tin of tea"] for n in range(9)))}
        </table><iframe src=/frame></iframe>"""
    found = read(page)
    assert len(found.cells) == 9 and "this is 'Orders', and other lists here are 'Who, Role' (ref=" in found.about
    assert column(read(page, Command("collect", (), "User 2")), "Who") == [f"User {n}" for n in range(4)]


def test_an_empty_table_has_no_rows_and_a_page_without_a_list_says_so(agent, read, site):
    found = read(f"<table>{table(['Id', 'Name'], tag='th')}<tr><td colspan=2>Nothing found</table>")
    assert shown(found) == [["Id", "Name"]]
    site["/"] = f"{MENU}<h1>About</h1><p>One.</p><p>Two.</p>"
    assert (
        agent.run(do("navigate", site.url("/")), do("collect")).result.error == "there is no table or list on this page"
    )
