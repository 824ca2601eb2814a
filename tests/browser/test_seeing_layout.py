"""What the model reads is what a person sees, in the order seen."""

import re

import pytest

from sira.links import without_credentials
from support.site import Reply


def lines(seen):
    return re.sub(r"\[\d+ ", "[", seen.text).splitlines()


@pytest.mark.parametrize(
    "html",
    [
        "<div style='position:relative'><div style='position:fixed;inset:0'><button>Publish</button></div></div>",
        "<div style='position:relative'><button style='float:left'>Publish</button></div>",
        "<div style='position:relative;top:-5px;height:0'><button>Publish</button></div>",
        "<div style='position:absolute;height:0;overflow:hidden'><p><button style='position:fixed;top:9px'>Publish",
    ],
)
def test_a_wrapper_of_no_height_hides_nothing(page, html):
    assert lines(page.show(f"<body style='margin:0'>{html}")) == ['[button "Publish"]']


def test_a_widgets_unseen_field_is_listed_and_a_trap_for_robots_is_not(page):
    page.show("""<form><div>Fig<input role=combobox aria-label=Fruit style="opacity:0;width:2px"></div>
        <div style="width:20px;height:20px"><input type=range aria-label=Volume
          style="position:absolute;clip:rect(0,0,0,0)"></div>
        <input name=website style="opacity:0;position:absolute;height:0">
        <p>Size <input aria-label=Size><input name=url style="position:absolute;left:-9999px"></p>
        <p>Apple<select tabindex=-1 aria-hidden=true style="opacity:0"><option>Apple</select></p></form>""")
    assert page.names() == ["Fruit", "Volume", "Size"]


def test_a_drawn_editor_holds_its_lines_in_screen_order_without_the_gutter(page):
    rows = [(3, "&nbsp;&nbsp;port: 80"), (1, "server:"), (2, "")]
    drawn = "".join(
        f"<i style='position:absolute;top:{20 * n}px'>{n}</i>"
        f"<b style='position:absolute;top:{20 * n}px;left:30px'>{text}</b>"
        for n, text in rows
    )
    seen = page.show(f"""<div style="position:relative;height:200px">{drawn}<div id=e aria-label=Code tabindex=0
        style="position:absolute;width:0;height:0"></div></div><script>e.editContext = new EditContext()</script>""")
    assert lines(seen) == [r'[textbox "Code" ="server:\n\n  port: 80"]']


def test_an_editor_may_keep_its_textarea_in_a_box_of_no_height(page):
    seen = page.show("""<div style="font-family:monospace"><div style="overflow:hidden;height:0;position:relative">
        <textarea aria-label=Code style="position:absolute"></textarea></div><pre>a:</pre></div>""")
    assert lines(seen) == ['[textbox "Code" ="a:"]']


def test_a_rich_editor_shows_its_structure_and_a_change_of_it(page):
    seen = page.show("""<div contenteditable aria-label=Post><h2>Hours</h2>
        <p id=p>Open at <b>9</b>, <a href=/m>map</a></p>
        <ol><li>Tea<ul><li><i>green</i></ul><li>Cake</ol><pre>a\n  b</pre></div>
        <button onclick="p.outerHTML = `<h3>${p.innerHTML}</h3>`">Heading</button>""")
    assert r'="## Hours\nOpen at **9**, [map](/m)\n1. Tea\n   - *green*\n2. Cake\na\n  b"' in seen.text
    assert page.find("Post").value == "Hours\nOpen at 9, map\nTea\ngreen\nCake\na\n  b"
    assert "### Open at" in page.do("click", "Heading").summary


def grid_part(left, cells, numbered):
    rows = (
        f"<div role=row {f'aria-rowindex={n + 1}' * numbered} style='position:absolute;top:{30 * n}px'>{cells[n]}</div>"
        for n in (3, 1, 0, 2)
    )
    return f"<div role=rowgroup style='position:absolute;left:{left}px' onmouseover=''>{''.join(rows)}</div>"


@pytest.mark.parametrize("numbered", [True, False])
def test_a_grid_is_read_in_screen_order_with_its_pinned_columns_joined(page, numbered):
    names = ["<b role=columnheader>Run</b>", *(f"<i role=gridcell>{name}</i>" for name in ("best", "next", "worst"))]
    scores = ["<b role=columnheader aria-sort=descending><b role=columnheader>Score</b></b>"]
    scores += [f"<i role=gridcell>{score}</i>" for score in (9, 5, 1)]
    seen = page.show(f"""<div role=grid aria-rowcount=51 style="position:relative;height:150px">
        {grid_part(100, scores, numbered)}{grid_part(0, names, numbered)}</div>""")
    assert lines(seen) == [
        "| Run | Score (sorted descending) |",
        "| best | 9 |",
        "| next | 5 |",
        "| worst | 1 |",
        "Note: Only 3 of this grid's 50 rows are drawn: scroll for the rest.",
    ]


def test_a_grid_on_a_canvas_and_a_charts_marks_are_read(page):
    seen = page.show("""<canvas><table role=grid><tr><th>Town<th>Sales<tr><td>Oslo<td>7</table></canvas>
        <svg width=50 height=50><rect width=9 height=9 aria-label="Rome: 12"/></svg>""")
    assert lines(seen) == ["| Town | Sales |", "| Oslo | 7 |", "(Rome: 12)"]


def test_items_that_css_reorders_are_read_as_seen(page):
    seen = page.show("""<div style="display:flex;flex-direction:column-reverse"><p>Two</p><p>One</p></div>
        <div style="display:grid"><p style="order:1">Four</p><p>Three</p></div>""")
    assert lines(seen) == ["One", "Two", "Three", "Four"]


def test_a_containers_listener_does_not_swallow_its_items(page):
    seen = page.show("""<table onmouseover=""><tr><td>Ada<td>30<tr><td>Bo<td>41</table>
        <div id=list><div>Wash</div><div>Dry</div><div>Fold</div></div>
        <script>list.addEventListener("pointerdown", (() => {}).bind(null))</script>""")
    assert lines(seen)[:2] == ["| Ada | 30 |", "| Bo | 41 |"] and page.names() == ["Wash", "Dry", "Fold"]


VIRTUAL = """<div id=area style="{}"><div id=list style="height:6000px;position:relative"></div></div><script>
    function draw() {{ const first = Math.floor((area.scrollTop + scrollY) / 30);
      list.innerHTML = Array.from({{length: 30}}, (_, n) => first + n).filter((n) => n < 200).reverse()
        .map((n) => `<div style="position:absolute;top:${{30 * n}}px">Row ${{n}}</div>`).join("") }}
    draw(); area.onscroll = onscroll = draw</script>"""


@pytest.mark.parametrize("style", ["height:300px;overflow:auto", ""])
def test_a_virtual_list_says_that_it_is_a_part(page, style):
    seen = page.show(VIRTUAL.format(style))
    assert seen.full_text.splitlines() == [f"Row {n}" for n in range(30)]
    advice = f"scroll(direction, ref={seen.elements[0].ref})" if style else "scroll"
    note = f"Only a part of this is drawn, and there is more below: {advice} for the rest."
    assert note in seen.text and note in page.do("read", query="199").summary
    page.do("scroll", direction="bottom")
    assert "Row 199" in page.see().text and "there is more above:" in page.see().text


def test_a_list_that_is_all_there_says_nothing_of_parts(page):
    rows = "<div style='height:200px'>Row</div>" * 20
    seen = page.show(f"""<div style="height:300px;overflow:auto">{rows}</div>
        <div style="height:3000px">{"<p>Link</p>" * 9}</div>""")
    assert "Note:" not in seen.text


def test_an_embedded_pdf_is_mentioned(page):
    page.site["/tariff.pdf"] = Reply("%PDF-1.4", headers={"Content-Type": "application/pdf"})
    seen = page.show("<object data='/tariff.pdf?token=a1b2c3d4e5' width=300 height=200></object>")
    assert "A PDF is embedded here" in seen.text and seen.text.endswith("/tariff.pdf?token=…")


BEHIND = "<h1>Orders</h1><a href=/a>Archive</a><p style='margin-top:2000px'>Small print</p>"
VEIL = "position:fixed;inset:0;background:#0008"


@pytest.mark.parametrize(
    "modal",
    [
        "<dialog id=d>Sure? <button>Yes</button></dialog><script>d.showModal()</script>",
        f"<div style='{VEIL}'><div role=dialog aria-modal=true>Sure? <button>Yes</button></div></div>",
        f"<div style='{VEIL}'></div><div style='position:fixed;top:200px'>Sure? <button>Yes</button></div>",
    ],
)
def test_the_page_behind_a_modal_is_left_out(page, modal):
    seen = page.show(BEHIND + modal)
    assert lines(seen) == ['Sure? [button "Yes"]', "(The page behind this is left out until it is closed.)"]
    assert page.find("Archive").covered and "Small print" in page.do("read", query="print").output


def test_a_banner_that_only_calls_itself_modal_comes_first_and_hides_nothing(page):
    seen = page.show(f"{BEHIND}<div aria-modal=true style='position:fixed;bottom:0'>Cookies?</div>")
    assert lines(seen) == ["In front:", "Cookies?", "The page:", "# Orders", '[link "Archive"](/a)', "Small print"]


def test_over_the_budget_the_menu_and_the_pager_stay_and_navigation_and_charts_yield(page):
    nav = "".join(f"<a href=/section/{n}>Section {n}</a> " for n in range(300))
    chart = "".join(f"<rect x={n} width=1 height=9 aria-label='Day {n}' onclick='' />" for n in range(400))
    rows = "".join(f"<tr><td><a href=/issues/{n}>Issue {n}</a><td>{'words ' * 12}" for n in range(200))
    page.show(f"""<nav style="font-size:4px">{nav}</nav><svg width=400 height=9>{chart}</svg>
        <button onclick="menu.hidden = false">More</button><table><tr><th>Name<th>Words{rows}</table>
        <p><a href="?page=2">2</a> <a href="?page=2">Next »</a></p><p>1-200 of 950</p><p>{"Footer. " * 99}</p>
        <div id=menu hidden style="position:absolute;top:99px;right:0;z-index:9"><a href=/x>Export</a></div>""")
    page.do("click", "More")
    text = page.see().text
    assert len(text) <= 8000 and re.search(r'In front:\n\[\d+ link "Export"\]\nThe page:', text)
    for kept in ('"Next »"', "1-200 of 950", '"Issue 30"', '"Section 0"', "(and 398 more like these)"):
        assert kept in text
    assert not any(left_out in text for left_out in ("/issues/", "Section 299", "Day 200"))
    assert "Day 200" in page.do("read", query="Day 200").output
    assert "(/issues/30)" in page.do("read", query="Issue 30").output


def test_over_the_budget_what_follows_a_table_stays_and_its_last_rows_yield(page):
    rows = "".join(f"<tr><td><a href=/issues/{n}>Issue {n}</a><td>{'words ' * 12}" for n in range(200))
    text = page.show(f"<table>{rows}</table><p>Save as <a href=/all.csv>CSV</a><p>{'Small print. ' * 99}").text
    assert 'link "CSV"' in text and '"Issue 30"' in text
    assert "Issue 199" not in text and "Small print" not in text


def test_options_are_all_listed_or_found_by_the_name_of_their_control(page):
    def select(name, count):
        return f"<p><select aria-label={name}>{''.join(f'<option>{name[0]}{n:03}' for n in range(count))}</select>"

    seen = page.show(select("Filter", 40) + select("Country", 250))
    assert "F039" in seen.text and "C249" not in seen.text and "more, which read(query) finds" in seen.text
    assert "C249" in page.do("read", query="Country").output


@pytest.mark.parametrize(
    "css",
    [
        ".a{position:relative;left:-9999em} tr:hover .a{position:static}",
        ".a{display:none} @media (min-width:1px){tr:hover>td>.a{display:block}}",
        "tr:not(:hover) .a{visibility:hidden}",
        ".a{opacity:0; &:is(:where(tr):hover *){opacity:1}}",
    ],
)
def test_actions_that_show_on_hover_are_listed_before_it(page, css):
    page.site["/edit/Two"] = "Editing"
    rows = (f"<tr><td>{name}<div class=a>tip <a href=/edit/{name}>Quick Edit</a></div>" for name in ("One", "Two"))
    seen = page.show(f"<style>{css}</style><table style='margin:200px'>{''.join(rows)}</table>")
    link = seen.elements[-1]
    assert (link.name, link.context) == ("Quick Edit", "Two") and "tip" not in seen.text
    assert f'Two [{link.ref} link "Quick Edit" on hover]' in page.do("read", query="Quick Edit").output
    page.do("click", ref=link.ref)
    assert page.site.sent("/edit/Two")
    page.do("click_at", x=1, y=1)  # the pointer would still be over a row of the next page


def test_a_hover_names_the_controls_that_it_shows(page):
    page.show("""<style>ul{display:none} div:hover ul{display:block}</style>
        <div style="margin:300px"><a href=#>Assignee</a><ul><li><a href=/ada>Ada</a></ul></div>""")
    assert 'link "Ada"]' in page.do("hover", ref=page.find("Assignee", "link").ref).summary


def test_a_dialogs_button_is_not_under_the_pages_heading(page):
    page.show("<h1>Orders</h1><dialog open><button>Close</button></dialog><button>New</button>")
    assert (page.find("Close").context, page.find("New").context) == ("", "Orders")


def test_what_is_hidden_for_another_reason_is_not_promised_on_hover(page):
    page.show("""<style>p:hover a{opacity:1} a:hover{display:inline}</style>
        <p>Row <a href=/x style="display:none">Delete</a></p>""")
    assert page.names() == []


def test_text_that_comes_and_goes_within_an_action_is_reported(page):
    page.show("""<p>Time <b id=clock>0</b> s</p><div id=toast style="position:fixed;top:0"></div><script>
        function save() {
          toast.innerHTML = "<p>Quota exceeded</p>"; clock.textContent++;
          setTimeout(() => { toast.innerHTML = "" }, 900);
        }</script><button onclick="save()">Save</button>""")
    assert "shown for a moment: Quota exceeded" in page.do("click", "Save").summary
    assert "Quota" not in page.see().text + page.do("wait", seconds=0).summary


def test_a_key_in_an_address_is_not_shown_and_its_link_still_works(page):
    page.site["/feed"] = "The feed"
    html = "<a href='/feed?key=9f86d081884c7d659a2f&sort=id'>Atom</a>"
    assert lines(page.show(html)) == ['[link "Atom"](/feed?key=…&sort=id)']
    assert "9f86" not in page.do("click", "Atom").summary
    assert "click its link" in page.act("navigate", url="/other?key=…").error
    page.show(html)
    page.do("navigate", url="/feed?key=…&sort=id")
    assert [hit.query["key"] for hit in page.site.sent("/feed")] == ["9f86d081884c7d659a2f"] * 2


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("/post.php?post=7&_wpnonce=ab12cd34ef", "/post.php?post=7&_wpnonce=…"),
        ("/post.php?_wpnonce=abdecdfaef", "/post.php?_wpnonce=…"),
        ("/file?X-Amz-Signature=0a1b2c3d4e5f&n=1", "/file?X-Amz-Signature=…&n=1"),
        ("/back#access_token=QwErTyUiOpAs", "/back#access_token=…"),
        ("/login?next=%2Ffeed%3Fkey%3D0a1b2c3d4e", "/login?next=%2Ffeed%3Fkey%3D…"),
        ("https://ada:hunter2@host/?password=abc", "https://ada:…@host/?password=…"),
        ("/invite/0a1b2c3d4e5f6a7b8c9d0e", "/invite/…"),
        ("/go?t=eyJhbGc.eyJzdWI.c2ln", "/go?t=…"),
        ("/browse?key=WEBSHOP-1234&sort_key=priority&code=GB", None),
        ("/#/runs?orderByKey=metrics.%60f1_score%60", None),
        ("/posts?author=maria2024&keyword=iphone15pro&design=modern2024", None),
        ("/commit/9f86d081884c7d659a2feaa0c55ad015a3bf4f1b?run=9f86d081884c7d659a2f", None),
        ("https://ada:{{PW}}@host/?token={{API_KEY_2}}", None),
    ],
)
def test_only_credentials_are_taken_out_of_an_address(address, shown):
    assert without_credentials(address) == (shown or address)


@pytest.mark.parametrize("around", ["<div>", "<div contenteditable>"])
def test_a_list_that_shows_no_numbers_is_given_none(page, around):
    seen = page.show(f"{around}<ol><li style='list-style:none'>Bring a badge</ol><ol><li>Sign the book</ol></div>")
    assert "- Bring a badge" in seen.text
    assert "1. Sign the book" in seen.text
