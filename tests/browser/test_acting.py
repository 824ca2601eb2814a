import hashlib
import time
from pathlib import Path

import pytest

from support.site import Reply, redirect


def test_input_is_real(page):
    page.show("""<input aria-label=Name><button ondblclick="log.push('double')">Twice</button>
        <canvas style="position:fixed;left:500px;top:300px" onclick="log.push([event.offsetX, event.offsetY])"></canvas>
        <body style="height:3000px"><script>log = []; seen = new Set();
        for (const type of ["mousedown", "click", "keydown", "input", "keyup", "wheel"])
          addEventListener(type, (event) => seen.add(type + event.isTrusted))</script>""")
    page.do("type", "Name", text="Ab c!")
    page.do("press", keys="ctrl+a")
    page.do("press", keys="x Shift+y Backspace z")
    page.do("double_click", "Twice")
    page.do("click_at", x=520, y=330)
    page.do("scroll", direction="down")
    assert page.find("Name").value == "xz"
    assert page.js("log") == ["double", [20, 30]]
    assert set(page.js("[...seen]")) == {
        f"{t}true" for t in ("mousedown", "click", "keydown", "input", "keyup", "wheel")
    }


def test_results_say_what_happened(page):
    page.site["/post"], page.site["/next"] = redirect("/next"), "<title>Next</title>"
    page.show("""<button>Inert</button><button onclick="out.innerText = 'Total: 3'">Sum</button><p id=out></p>
        <button onclick="this.className = 'on'">Tint</button><a href=#out>Jump</a>
        <form method=post action=/post><input aria-label=Word name=word></form>""")
    inert = page.do("click", "Inert")
    assert (inert.changed, inert.summary) == (False, "nothing changed")
    summed = page.do("click", "Sum")
    assert summed.changed and not summed.navigated and not summed.wrote and "Total: 3" in summed.summary
    assert page.do("click", "Tint").changed
    assert page.do("click", "Jump").status is None
    sent = page.do("type", "Word", text="hi\n")
    assert sent.navigated and sent.status == 200 and sent.wrote and "/next" in sent.summary
    assert page.do("back").navigated and "Inert" in page.names()
    assert page.do("forward").navigated and page.see().title == "Next"
    assert not page.act("forward").ok
    assert len(page.site.sent("/post")) == 1


@pytest.mark.parametrize("reply", [Reply("<h1>Gone</h1>", 404), Reply("", 500)])
def test_http_error_page_is_a_failure(page, reply):
    page.site["/bad"] = reply
    page.show("<a href=/bad>Bad</a>")
    result = page.act("click", "Bad")
    assert not result.ok and result.status == reply.status and str(reply.status) in result.error
    assert page.see().url == page.site.url("/bad")
    assert page.do("back").status == 200


def test_a_change_within_a_long_line_is_told_alone(page):
    fields = "".join(f"<label>Field {n} <input></label> " for n in range(20))
    page.show(f"{fields}<button onclick=\"this.after(' Done')\">Check</button>")
    assert page.do("click", "Check").summary == "appeared: Done"


def test_missing_removed_and_stale_elements_have_no_effect(page):
    html = """<div id=box><button onclick="fetch('/hit')">Go</button></div>"""
    go = page.show(html).elements[0].ref
    assert "no element 999999" in page.act("click", ref=999999).error
    page.js("kept = box.firstChild, box.innerHTML += ''")
    assert not page.act("click", ref=go).ok
    redrawn = page.find("Go").ref
    page.show(html)
    assert not page.act("click", ref=redrawn).ok
    assert not page.site.sent("/hit")


def test_covered_and_disabled_elements_have_no_effect(page):
    page.show("""<input type=checkbox aria-label=Agree><input aria-label=Name><select
          aria-label=Size><option>S<option>L</select>
        <p style="margin-top:2000px"><a href=/far>Far</a></p>
        <div id=veil style="position:fixed;inset:0;background:#0008">Cookies? <button disabled
          onclick="fetch('/hit')">Off</button>
        <div role=button aria-disabled=true onclick="fetch('/hit')">Greyed</div><button
          onclick="veil.remove()">Fine</button></div>""")
    assert [one.name for one in page.see().elements if one.covered] == ["Agree", "Name", "Size", "Far"]
    for action, name, args in [("click", "Agree", {}), ("type", "Name", {"text": "x"}), ("click", "Far", {})]:
        assert "covered by <div#veil> Cookies?" in page.act(action, name, **args).error
    assert not page.act("select", "Size", option="L").ok
    assert all("disabled" in page.act("click", name).error for name in ("Off", "Greyed"))
    assert not page.find("Agree").checked and not page.site.sent("/hit") and page.js("scrollY") == 0
    page.do("click", "Fine")
    page.do("click", "Agree")
    assert "'S', 'L'" in page.act("select", "Size", option="XL").error and page.find("Size").value == "S"


def test_a_fixed_bar_is_scrolled_clear_of(page):
    page.show("""<body style="height:3000px"><button style="margin-top:750px" onclick="fetch('/hit')">Low</button>
        <div style="position:fixed;bottom:0;left:0;right:0;height:120px;background:gray">Banner</div>""")
    assert not page.find("Low").covered
    page.do("click", "Low")
    assert page.site.sent("/hit")


@pytest.mark.parametrize(
    ("action", "args"),
    [
        ("fly", {}),
        ("click", {}),
        ("click", {"ref": "the button"}),
        ("click", {"ref": 1, "force": True}),
        ("click", {"ref": 1e30}),
        ("type", {"ref": 1, "text": {"a": 1}}),
        ("scroll", {"direction": "sideways"}),
        ("press", {"keys": "Hyper+q"}),
        ("wait", {"seconds": float("nan")}),
        ("wait", {"seconds": 9999}),
        ("click_at", {"x": -5, "y": 99999}),
        ("dialog", {"accept": True}),
        ("switch_tab", {"index": 7}),
        ("close_tab", {"index": 0}),
        ("navigate", {"url": ""}),
        ("navigate", {"url": "http://[bad"}),
        ("read", {"query": " "}),
    ],
)
def test_bad_commands_fail_without_raising(shared_browser, action, args):
    result = shared_browser.act(action, **args)
    assert not result.ok and result.error and not result.changed


@pytest.mark.parametrize(
    "opener",
    [
        "<a href=/answer target=_blank>Open</a>",
        "<button onclick=\"setTimeout(() => window.open('/answer'), 500)\">Open</button>",
    ],
)
def test_a_new_tab_is_switched_to(page, opener):
    page.site["/answer"] = "<title>Answer</title>It is 42. <button onclick='window.close()'>Shut</button>"
    page.show(f"<title>Home</title>{opener}")
    result = page.do("click", "Open")
    seen = page.see()
    assert result.navigated and "tab 1" in result.summary and len(page.site.sent("/answer")) == 1
    assert "It is 42." in seen.text and "Tabs: 0 Home; 1 (this one) Answer" in seen.text
    page.do("switch_tab", index=0)
    assert [tab.active for tab in page.see().tabs] == [True, False]
    page.do("switch_tab", index=1)
    page.do("click", "Shut")
    assert [tab.title for tab in page.see().tabs] == ["Home"]


def test_dialogs(page):
    page.show("""<button onclick="alert('Hello'); fetch('/after')">Alert</button>
        <button onclick="confirm('Delete it?') && fetch('/delete')">Delete</button>
        <button onclick="fetch('/name?is=' + prompt('Name?', 'none'))">Rename</button>""")
    assert "Hello" in page.do("click", "Alert").summary and page.site.sent("/after")
    assert "Hello" in page.see().text and page.see().dialog is None
    page.do("click", "Delete")
    assert page.see().dialog == "Delete it?" and "Delete it?" in page.see().text
    assert "dialog is open" in page.act("click", "Alert").error
    page.do("dialog", accept=False)
    assert page.see().dialog is None and not page.site.sent("/delete")
    page.do("click", "Delete")
    page.do("dialog", accept="true")
    page.do("click", "Rename")
    page.do("dialog", accept=True, text="Ada")
    assert len(page.site.sent("/delete")) == 1 and page.site.sent("/name")[0].query == {"is": "Ada"}


def test_leaving_a_page_with_unsaved_changes_is_asked(page):
    page.site["/away"] = "Away"
    page.show("<input aria-label=Draft><script>onbeforeunload = (event) => event.preventDefault()</script>")
    page.do("type", "Draft", text="x")
    page.do("navigate", url="/away")
    assert page.see().dialog
    page.do("dialog", accept=False)
    assert page.find("Draft").value == "x" and not page.site.sent("/away")
    page.do("navigate", url="/away")
    assert page.do("dialog", accept=True).navigated and page.see().text == "Away"


def test_a_dialog_while_the_page_loads(page):
    assert page.show("<script>document.write(confirm('Adult?'))</script>").dialog == "Adult?"
    page.do("dialog", accept=True)
    assert page.see().text == "true"


@pytest.mark.parametrize("link", ["<a href=/file>Get</a>", "<a href=/file target=_blank>Get</a>", None])
def test_a_slow_download_is_whole(page, link):
    chunks = [bytes([n]) * 50_000 for n in range(5)]
    headers = {"Content-Disposition": 'attachment; filename="../report.bin"', "Content-Type": "application/x-thing"}
    page.site["/file"] = lambda hit: Reply((time.sleep(0.1) or chunk for chunk in chunks), headers=headers)
    before = page.show(link or "No link").downloads
    result = page.do("click", "Get") if link else page.do("navigate", url="/file")
    seen = page.see()
    (path,) = seen.downloads[len(before) :]
    assert hashlib.sha256(Path(path).read_bytes()).digest() == hashlib.sha256(b"".join(chunks)).digest()
    assert path in result.summary and path in seen.text and path not in before
    assert len(seen.tabs) == 1 and seen.url == page.site.url()


def test_a_download_that_breaks_off_is_not_listed(page):
    headers = {"Content-Disposition": "attachment; filename=cut.bin", "Content-Length": "900000"}
    page.site["/file"] = lambda hit: Reply(iter([b"x" * 5000]), headers=headers)
    before = page.show("<a href=/file>Get</a>").downloads
    assert "broke off" in page.act("click", "Get").error and page.see().downloads == before


def test_going_back_never_sends_a_form_again(page):
    page.site["/order"] = Reply("<a href=/>Home</a>", headers={"Cache-Control": "no-store"})
    page.show("<form method=post action=/order><button>Order</button></form>")
    page.do("click", "Order")
    page.do("click", "Home")
    page.act("back")
    assert len(page.site.sent("/order", "POST")) == 1


def test_links_with_a_download_attribute_are_waited_for(page):
    page.site["/late"] = lambda hit: time.sleep(0.5) or "a,b"
    page.show("""<a href=/late download=late.csv>Late</a><button onclick="save()">Made</button><script>
        const href = URL.createObjectURL(new Blob(["made"]));
        const save = () => Object.assign(document.createElement("a"), {href, download: "made.txt"}).click()</script>""")
    for name, content in (("Late", "a,b"), ("Made", "made")):
        page.do("click", name)
        assert Path(page.see().downloads[-1]).read_text() == content


def test_a_navigation_that_loads_nothing_is_a_failure(page):
    page.site["/empty"] = Reply(status=204)
    page.show("Here")
    assert not page.act("navigate", url="/empty").ok and page.see().text == "Here"
