import io

import pytest
from PIL import Image

from sira.tools.browser import Browser
from sira.tools.environment import Previewing, Restorable, Visual
from sira.tools.loop import wait
from support.site import Reply


def test_page_reads_as_markdown_with_controls_inline(page):
    seen = page.show("""<title>Shop</title><h1>Tea</h1>
        <p>Our <b>best</b> tea is <a href="/green?x=1">gr<i>ee</i>n</a>,
           picked in spring.</p>
        <ul><li>One</li><li><p>Two</p></li></ul>
        <table><tr><th>Name<th>Stock<th></tr><tr><td><div>Sencha</div><td>0<td><button>7</button></tr></table>
        <p>Qty: <span>5</span></p><pre>a = 1\n  b = 2</pre>
        <label>Email <input name=mail value="a@b" required></label><button disabled>Pay</button>""")
    link, seven, mail, pay = (one.ref for one in seen.elements)
    assert seen.title == "Shop"
    assert seen.text.splitlines() == [
        "# Tea",
        f'Our best tea is [{link} link "green"](/green?x=1), picked in spring.',
        "- One",
        "- Two",
        "| Name | Stock | |",
        f'| Sencha | 0 | [{seven} button "7"] |',
        "Qty: 5",
        "a = 1",
        "  b = 2",
        f'[{mail} textbox "Email" ="a@b" required] [{pay} button "Pay" disabled]',
    ]
    texts = [(passage.heading, passage.text) for passage in seen.passages]
    assert ("Tea", "Our best tea is green, picked in spring.") in texts
    assert ("Tea", "Sencha | 0 | 7") in texts


def test_element_records_are_filled(page):
    page.show("""<nav><a href="help#top">Help</a></nav><main><h2>Account</h2><form>
        <label for=e>Email:</label><input id=e name=email type=email readonly value=a@b.c>
        <label><input type=checkbox name=news checked> News</label>
        <select aria-label=Size><option>S<option selected>M</select>
        <input type=password placeholder=Password value=hunter2><input type=submit value=Save></form>
        <ul><li>Milk <button>Drop</button><li>Eggs <button>Drop</button></ul></main>""")
    email, save = page.find("Email"), page.find("Save")
    assert (email.field, email.input_type, email.readonly, email.value) == ("email", "email", True, "a@b.c")
    assert (email.landmark, email.context) == ("main", "Account")
    assert save.submits and not email.submits and save.form == email.form is not None
    assert (page.find("Help").href, page.find("Help").landmark) == (page.site.url("/help#top"), "nav")
    assert page.find("News").checked is True
    assert (page.find("Size").options, page.find("Size").value) == (["S", "M"], "M")
    assert [one.context for one in page.see().elements if one.name == "Drop"] == ["Milk Drop", "Eggs Drop"]
    assert "hunter2" not in page.see().model_dump_json()


def test_hidden_text_is_left_out(page):
    hidings = [
        "display:none",
        "visibility:hidden",
        "opacity:0",
        "font-size:0",
        "color:transparent",
        "position:absolute;left:-9999px",
        "height:0;overflow:hidden",
        "position:absolute;clip:rect(0,0,0,0)",
        "position:fixed;top:0;left:100%;width:200px",
        "content-visibility:hidden",
    ]
    seen = page.show(
        "".join(f'<div style="{style}">unseen</div>' for style in hidings)
        + """<p hidden><a href=/x>unseen</a></p><details><summary>More</summary>unseen</details>
        <template>unseen</template><input type=hidden value=unseen><dialog>unseen</dialog><!-- unseen -->
        <div style="visibility:hidden"><b style="visibility:visible">shown</b></div>
        <div style="display:contents">also</div><p aria-hidden=true>drawn</p>"""
    )
    assert "unseen" not in seen.model_dump_json()
    assert seen.full_text.split() == ["More", "shown", "also", "drawn"]


def test_icons_are_named_from_whatever_the_page_offers(page):
    page.show("""<style>i,span,div{display:inline-block;width:20px;height:20px;cursor:pointer}
        .star{background:url(/img/star.png)} .plus::before{content:"+"}</style>
        <button aria-label=Close>×</button><button title=Print><i></i></button>
        <a href=/h><img alt=Home width=20 height=20></a><button><svg width=9 height=9><title>Zoom</title></svg></button>
        <button><i class="fa fa-solid fa-trash"></i></button><button><svg width=9 height=9><use
          href="#bell"/></svg></button>
        <span class=star></span><span class=plus></span><span class=reply></span><div style="background:#f00"></div>
        <button><b style="position:absolute;clip:rect(0,0,0,0)">Menu</b></button>""")
    assert page.names() == ["Close", "Print", "Home", "Zoom", "trash", "bell", "star", "+", "reply", "#ff0000", "Menu"]


def test_any_number_of_listener_only_elements_is_listed(page):
    page.show("""<div id=all></div><script>for (let n = 0; n < 150; n++) {
        const item = all.appendChild(document.createElement("div")); item.textContent = "Item " + n;
        item.addEventListener("click", () => fetch("/hit?n=" + n)) }</script>""")
    assert page.names() == [f"Item {n}" for n in range(150)]
    page.do("click", "Item 149")
    assert page.site.sent("/hit")[0].query == {"n": "149"}


def test_only_real_controls_get_refs(page):
    page.show("""<div id=app><h1>Title</h1><p tabindex=0>Prose <a name=x>anchor</a></p>
        <div style="cursor:pointer"><b>Card</b> <i>text</i></div><div onclick=""><button>
          <span>Inner</span></button></div>
        <ul id=list><li>Red<li>Blue</ul><span class=chip>Chip</span><a href=/a></a><label>Loose</label></div>
        <svg width=99 height=50><circle id=dot cx=20 cy=20 r=10 fill=red /><rect x=50 width=9 height=9 /></svg>
        <script>app.addEventListener("click", () => {}); dot.addEventListener("click", () => {});
        list.addEventListener("click", (event) => event.target.remove());
        document.addEventListener("click", (event) => event.target.closest(".chip")?.remove())</script>""")
    assert page.names() == ["Card text", "Inner", "Red", "Blue", "Chip", "red circle dot 20x20"]


def test_closed_shadow_roots_are_read_and_clicked(page):
    page.show("""<x-made></x-made>
        <x-declared><template shadowrootmode=closed><button
          onclick="fetch('/declared')"><slot></slot></button></template>
        Declared</x-declared><script>document.querySelector("x-made").attachShadow({mode: "closed"}).innerHTML =
        `<p>Inside</p><button onclick="fetch('/made')">Made</button>`</script>""")
    assert "Inside" in page.see().text
    page.do("click", "Made")
    page.do("click", "Declared")
    assert len(page.site.sent("/made")) == len(page.site.sent("/declared")) == 1


def test_refs_last_as_long_as_their_element(page):
    page.show(
        "<button onclick=\"this.before(Object.assign(document.createElement('button'), {innerText: 'New'}))\">Old"
    )
    old = page.find("Old").ref
    page.do("click", ref=str(old))
    assert page.find("Old").ref == old != page.find("New").ref


def test_long_page_fits_the_budget_and_nothing_is_out_of_reach(page):
    rows = "".join(f"<tr><td>Part {n}<td>{n * 7} kg<td><a href=/p/{n}>Open</a>" for n in range(3000))
    page.site["/p/2999"] = "the last one"
    seen = page.show(f"<h1>Parts</h1><table><tr><th>Name<th>Weight<th>Link{rows}</table><h2>Terms</h2><p>No returns.")
    assert len(seen.text) <= 8000
    assert "Outline: # Parts; ## Terms" in seen.text and "Part 0 " in seen.text and "Part 2999" not in seen.text
    assert len(seen.elements) == 3000 and seen.passages[-1].text == "No returns."
    found = page.do("read", query="part 2999").output
    assert f"| Part 2999 | 20993 kg | [{seen.elements[-1].ref} link" in found and "| Name | Weight" in found
    assert "No returns." in page.do("read", query="terms").output
    assert page.do("read", query="zebra").output == ""
    page.do("scroll", direction="bottom")
    assert "Part 2999" in page.see().text
    page.do("click", ref=seen.elements[-1].ref)
    assert page.see().text == "the last one"


def test_the_end_of_one_huge_paragraph_or_list_of_options_can_be_read(page):
    options = "".join(f"<option>Town {n}" for n in range(400))
    seen = page.show(f"<p>{'Filler words go on. ' * 3000}The code is 4711.</p><select>{options}</select>")
    assert len(seen.text) <= 8000
    assert "The code is 4711." in page.do("read", query="code").output
    assert "Town 399" in page.do("read", query="Town 399").output


def test_a_page_past_the_stated_size_is_cut_with_a_notice(page):
    seen = page.show("<p>Start</p><p>" + "<i hidden></i>" * 150_001 + "</p><p>Beyond</p>")
    assert "too large" in seen.text and "Beyond" not in seen.full_text


def test_errors_are_collected(page):
    page.show("""<div role=alert>Card declined</div><div role=alert>Saved successfully</div>
        <p class="field-error">Too short</p><p class=error hidden>Old</p><button class=btn-danger>Remove</button>
        <input aria-label=Age aria-invalid=true aria-describedby=why><span id=why>Must be a number</span>
        <form><input aria-label=Town required><button>Next</button></form>""")
    assert page.see().alerts == ["Card declined", "Too short", "Age: Must be a number"]
    assert "Town: " in page.do("click", "Next").summary
    assert page.see().alerts[-1].startswith("Town: ")


def test_pages_that_replace_built_ins_or_hold_broken_text_are_read(page):
    page.show("""<form><input name=action><input name=id><input name=getAttribute><button>Go</button></form><p id=p></p>
        <script>var Map = 1, URL = 2; Array.prototype.toJSON = () => "no"; JSON.stringify = null;
        p.textContent = "half \\ud83d pair \\x01 mark"</script>""")
    assert "half \ufffd pair mark" in page.see().text
    assert page.risk("click", "Go").form == {"action": "", "id": "", "getAttribute": ""}


def test_screenshots(page):
    page.show("<body style='height:1900px'><button style='position:absolute;left:100px;top:100px;width:90px'>Hi")
    page.js("scrollTo(0, 30)")
    plain, marked = (Image.open(io.BytesIO(wait(page.session.screenshot(refs=refs)))) for refs in (False, True))
    assert plain.format == "PNG" and plain.size == (1280, 800)
    assert marked.getpixel((150, 70)) == (0xD8, 0x1B, 0x60) != plain.convert("RGB").getpixel((150, 70))
    assert Image.open(io.BytesIO(wait(page.session.screenshot(small=True)))).format == "JPEG"
    assert len(wait(page.session.scan())) == 3
    assert page.js("scrollY") == 30


def test_previews_count_as_page_loads(page):
    page.site["/next"] = "<title>Next</title><p>" + "Plenty of words to read here. " * 20
    page.show("<a href=/next>Next</a>")
    before = page.session.page_loads
    assert wait(page.session.preview(page.site.url("/next"))).title == "Next"
    page.do("click", "Next")
    assert page.session.page_loads == before + 2
    assert all(isinstance(page.session, protocol) for protocol in (Previewing, Restorable, Visual))


def test_what_every_prompt_carries_is_short():
    browser = Browser()
    assert len(browser.description) + sum(len(str(action)) + 1 for action in browser.actions) < 1700


def test_numbers_strikes_rows_and_loose_labels(page):
    seen = page.show("""<ol start=3><li>Third<li>Fourth</ol><p><s>$9</s> $5</p>
        <table><tr onclick=""><td>Ada<td>30</table><p>Type <b>this</b> word into the field below.</p><input name=word>
        <p>Town: <input><input type=radio> By post</p><div onclick="" class=card
          style="font-size:0;height:9px">7</div>""")
    assert [passage.text for passage in seen.passages[:4]] == ["Third", "Fourth", "~~$9~~ $5", "Ada | 30"]
    assert seen.text.startswith("3. Third\n4. Fourth")
    assert page.names() == ["Ada 30", "word", "Town", "By post", "card"]


def test_large_pictures_are_mentioned(page):
    seen = page.show("<canvas width=500 height=300 aria-label=Sales></canvas><svg width=20 height=20></svg>")
    assert seen.text == "(picture 500x300 Sales)"


def test_the_rest_of_a_long_value_can_be_read(page):
    seen = page.show(f"<textarea aria-label=Essay>{'Words go on. ' * 900}The end is zebra.</textarea>")
    assert "zebra" not in seen.text and "The end is zebra." in page.do("read", query="zebra").output


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        ('{"price": 12}', {"Content-Type": "application/json"}),
        (
            '<svg xmlns="http://www.w3.org/2000/svg"><text y="20">price 12</text></svg>',
            {"Content-Type": "image/svg+xml"},
        ),
        ("<p>price 12", {"Content-Security-Policy": "sandbox; default-src 'none'"}),
    ],
)
def test_documents_other_than_scripted_html(page, body, headers):
    assert "12" in page.show(Reply(body, headers=headers)).text
