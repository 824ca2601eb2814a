import ast

import pyotp
import pytest

from sira import Browser, SetupError, create_sira, export, replay
from sira.runner.job import Job
from sira.runner.run import run_job
from sira.state import ActionResult, Element, Risk
from support.command import sira_here
from support.exported import play, recorded, step
from support.model import Command as Do
from support.model import FakeModel, click, do, fill, finish, select
from support.site import Site, redirect

pytestmark = pytest.mark.heavy

PASSWORD = "tr0ub4dor&3"
DESK = """<title>Desk</title><h1>Desk</h1>
<label>Password: <input type="password" id="password" onchange="note('password', this.value)"></label>
<select aria-label="Size" onchange="note('size', this.value)"><option>Small<option value="l">Large (tall)</select>
<label><input type="checkbox" onchange="note('gift', this.checked)"> Gift</label>
<label>Day <input type="date" onchange="note('day', this.value)"></label>
<label>Photo <input type="file" onchange="note('photo', this.files[0].name)"></label>
<i class="fa fa-star" style="cursor:pointer;padding:9px" onclick="note('star', 1)"></i>
<button onclick="note('label', prompt('Which label?'))">Label</button>
<div draggable="true">Card</div><div ondragover="return false" ondrop="note('drop', 1)">Tray</div>
<table>{rows}</table><iframe src="{frame}"></iframe><a href="/next" target="_blank">Next</a>
<script>const note = (key, value) => fetch("/note?" + new URLSearchParams({{[key]: value}}))</script>"""
ROW = """<tr><td>{0}</td><td><button onclick="note('opened', '{0}')">Show</button></td></tr>"""
WIDGETS = """<script>const note = (key, value) => fetch("/note?" + new URLSearchParams({[key]: value}))</script>
<style>.menu a { display: none } .menu:hover a { display: inline }</style>
<div class="menu"><span>More</span> <a href="/about">About</a></div><p ondblclick="note('twice', 1)">Rename</p>
<button role="combobox" aria-label="Colour" onclick="list.hidden = false"></button>
<ul id="list" hidden onclick="note('colour', event.target.innerText)"><li role="option">Red<li role="option">Blue</ul>
<div role="slider" aria-label="Volume" aria-valuenow="1" tabindex="0" onblur="note('volume', this.ariaValueNow)"
  onkeydown="if (event.key === 'ArrowRight') this.ariaValueNow++">-</div>
<input id="file" type="file" hidden onchange="note('file', this.files[0].name)">
<button onclick="file.click()">Attach</button>
<a href="/about" download="about.html">Save</a><button onclick="window.open('/popup')">Sign in</button>
<div style="height: 3000px"></div>
<script>onkeydown = (e) => e.key === "k" && e.ctrlKey && note("key", 1);
onscroll = () => note("scrolled", 1)</script>"""
GESTURES = """<script>const note = (key, value) => fetch("/note?" + new URLSearchParams({[key]: value}))</script>
<style>td div { display: none } tr:hover div { display: block }</style>
<button oncontextmenu="note('menu', 1); return false"
  onclick="note('held', event.ctrlKey && event.shiftKey)">File</button>
<input aria-label="Title" value="Draft plan" onblur="note('title', this.value)">
<input aria-label="Code" onblur="note('code', this.value)">
<button onclick="navigator.clipboard.writeText('A-1')">Copy</button>
<button onclick="navigator.clipboard.readText().then((text) => note('pasted', text))">Paste</button>"""
ORDER = '<h1>Basket</h1><form method="post" action="/orders"><button>Place order</button></form>'


def test_a_run_is_repeated_by_playwright_alone(site, tmp_path, monkeypatch):
    def notes():
        return sorted(pair for hit in [*site.sent("/note"), *other.sent("/note")] for pair in hit.query.items())

    def desk(*names):
        return DESK.format(rows="".join(map(ROW.format, names)), frame=other.url())

    (tmp_path / "me.txt").write_text("me")
    monkeypatch.setenv("PASSWORD", PASSWORD)
    monkeypatch.setenv("OPENAI_API_KEY", "test-key")
    script = [
        fill("Password", "{{PASSWORD}}"),
        select("Size", "large"),
        click("Gift"),
        fill("Day", "2030-03-04"),
        Do("upload", ("me.txt",), "Photo"),
        click("star"),
        click("Label"),
        do("dialog", True, 'It\'s "fragile"'),
        lambda request: Do("drag", (request.ref("Tray"),), "Card"),
        lambda request: click(request.ref("Show") + 1),
        fill("Coupon", "SPRING\n"),
        click("Next"),
        do("switch_tab", 0),
        do("close_tab", 0),
        click("Place order"),
        finish("Ordered.", "Order 1 has been placed"),
    ]
    frame = '<form action="/note"><input name="coupon" placeholder="Coupon"></form>'
    with Site({"/": frame, "/note": "Taken"}) as other, FakeModel(policy=script) as model:
        site.pages |= {"/": desk("Mug", "Lamp"), "/note": "", "/next": ORDER, "/orders": redirect("/thanks")}
        site["/thanks"] = lambda hit: f"<p>Order {len(site.sent('/orders'))} has been placed</p>"
        browser = {"upload_paths": [str(tmp_path / "me.txt")]}
        job = Job(goal="Order", url=site.url(), secrets=["PASSWORD"], base_url=model.url, yes=True, browser=browser)
        result = run_job(job)
        assert result.status == "success", result.reason
        by_agent, text = notes(), export(result)
        assert len(by_agent) == 10 and {("password", PASSWORD), ("opened", "Lamp")} <= set(by_agent)
        assert PASSWORD not in text and "# CANNOT BE UNDONE" in text

        unset = play(text, tmp_path)
        assert (unset.returncode, unset.stderr) == (2, "Set PASSWORD in the environment.\n")
        site["/"] = desk("Lamp", "Rug", "Mug")
        done = play(text, tmp_path, "--yes", PASSWORD=PASSWORD)
    assert (done.returncode, done.stdout) == (0, "Order 2 has been placed\n"), done.stderr
    assert notes() == sorted(by_agent * 2)


def test_a_late_save_is_consented_to_and_waited_for_in_a_script_and_a_replay(site, tmp_path):
    site["/notes/7"] = ""
    site["/"] = """<p>Your notes</p><input aria-label="Note" oninput="clearTimeout(this.timer); this.timer = setTimeout(
        () => fetch('/notes/7', {method: 'PUT', body: 'note=' + this.value}), 2500)">"""
    with FakeModel(policy=[fill("Note", "milk"), finish("Noted.", "Your notes")]) as model:
        agent = create_sira(model.chat(), Browser(site.url()), approve=lambda request: True)
        result = agent.invoke({"messages": "Note milk"})["result"]
    asked = []
    again = replay(result.run_id, data={"note": "tea"}, approve=lambda request: not asked.append(request))
    assert (again.status, [request.write.method for request in asked]) == ("success", ["PUT"])

    assert play(export(result), tmp_path).returncode == 3
    done = play(export(result), tmp_path, "--yes")
    assert done.returncode == 0, done.stderr
    assert [hit.form["note"] for hit in site.sent("/notes/7")] == ["milk", "tea", "milk"]


def test_widgets_keys_popups_and_downloads_are_repeated(site, tmp_path):
    def on(name, role, label, **args):
        return step(name, Element(ref=1, role=role, name=label), ref=1, **args)

    site.pages |= {"/": WIDGETS, "/note": "", "/about": "<p>Founded in 1990</p>"}
    site["/popup"] = """<button onclick="opener.eval(`note('signed', 1)`); window.close()">Allow</button>"""
    (tmp_path / "me.txt").write_text("me")
    steps = [
        on("hover", "hoverable", "More"),
        on("click", "link", "About"),
        step("back"),
        on("double_click", "clickable", "Rename"),
        on("select", "combobox", "Colour", option="blue"),
        on("type", "slider", "Volume", text="3"),
        on("upload", "button", "Attach", path=str(tmp_path / "me.txt")),
        on("click", "link", "Save"),
        on("click", "button", "Sign in", result=ActionResult(summary="opened and switched to tab 1")),
        on("click", "button", "Allow"),
        step("press", keys="ctrl+k"),
        step("scroll", direction="down"),
    ]
    done = play(export(recorded(*steps, url=site.url(), text="Founded in 1989")), tmp_path)
    assert (done.returncode, done.stdout) == (0, "Founded in 1990\n"), done.stderr
    noted = {key: value for hit in site.sent("/note") for key, value in hit.query.items()}
    ones = dict.fromkeys(["twice", "signed", "key", "scrolled"], "1")
    assert noted == {"colour": "Blue", "volume": "3", "file": "me.txt", **ones}
    assert "Founded" in (tmp_path / "downloads" / "about.html").read_text()


def test_gestures_edits_and_time_based_codes_are_repeated(site, tmp_path):
    def on(name, role, label, context="", **args):
        return step(name, Element(ref=1, role=role, name=label, context=context), ref=1, **args)

    key = "JBSWY3DPEHPK3PXP"
    rows = "".join(
        f"<tr><td>{n}<td><div><button onclick=\"note('row', '{n}')\">Edit</button></div>" for n in ("Mug", "Rug")
    )
    site.pages |= {"/note": "", "/": GESTURES + f"<table>{rows}</table>"}
    steps = [
        on("click", "button", "File", button="right"),
        on("click", "button", "File", keys="ctrl+shift"),
        on("edit", "textbox", "Title", old="Draft", text="Final"),
        on("type", "textbox", "Code", text="{{KEY}}"),
        on("click", "button", "Copy"),
        on("click", "button", "Paste"),
        on("click", "button", "Edit", "Mug"),
        on("click", "button", "Edit", "Rug"),
    ]
    steps[3] = steps[3].model_copy(update={"url": site.url()})
    script = export(recorded(*steps, url=site.url(), text="Copy", secrets=["KEY"]))
    done = play(script, tmp_path, KEY=f"totp:{key}")
    assert done.returncode == 0, done.stderr
    noted = {key: value for hit in site.sent("/note") for key, value in hit.query.items()}
    assert pyotp.TOTP(key).verify(noted.pop("code"), valid_window=10)
    assert noted == {"menu": "1", "held": "true", "title": "Final plan", "pasted": "A-1", "row": "Rug"}


def test_what_cannot_be_undone_needs_consent_and_the_very_same_row(site, tmp_path):
    row = '<tr><td>Order {0}</td><td><form method="post" action="/delete/{0}"><button>Delete</button></form>'
    site["/"] = f"<table>{row.format(18)}</table>"
    target = Element(ref=1, role="button", name="Delete", context="Order 17 | Delete")
    script = export(
        recorded(step("click", target, risk=Risk(reason="deletes", target="Delete"), ref=1), url=site.url())
    )
    stopped = play(script, tmp_path)
    assert stopped.returncode == 3 and "Run with --yes" in stopped.stderr
    hurried = script.replace("    site.irreversible(", "    site.options.timeout = 1\n    site.irreversible(", 1)
    failed = play(hurried, tmp_path, "--yes")
    assert failed.returncode == 1 and "there is no button 'Delete' near 'Order 17 | Delete'" in failed.stderr
    assert [hit.method for hit in site.hits] == ["GET", "GET"]


def test_text_from_pages_is_only_ever_a_literal(capfd, tmp_path):
    text = '\'""")\n\rimport os  # \\ {x} \u2028'
    target = Element(ref=1, role=text, name=text, field=text, context=text)
    run = recorded(step("type", target, risk=Risk(target=text), intent=text, ref=1, text=text), text=text)
    assert sira_here(capfd, "export", run, "--out", tmp_path / "s.py").code == 0
    source = (tmp_path / "s.py").read_text()
    assert sira_here(capfd, "export", run).out == source
    steps = next(node for node in ast.parse(source).body if getattr(node, "name", "") == "steps")
    assert [line.value.func.attr for line in steps.body] == ["goto", "step", "irreversible", "type", "step", "expect"]
    assert [node.value for node in ast.walk(steps) if isinstance(node, ast.Constant)].count(text) == 6
    values = next(node.value for node in ast.parse(source).body if ast.unparse(node).startswith("VALUES"))
    assert list(ast.literal_eval(values).values()) == [text]


def test_an_address_that_the_first_release_stored_whole_is_exported_without_its_secrets(home):
    run = recorded(url="http://ada:zq7-pass@127.0.0.1:1/?key={{KEY}}", secrets=["KEY"])
    job = Job(version=1, goal="", url="http://ada:zq7-pass@127.0.0.1:1/?key=zq7-key", secrets=["KEY"])
    (home / "runs" / run / "job.json").write_text(job.model_dump_json(exclude={"concealed"}))
    script = export(run)
    assert "zq7" not in script and "site.goto('http://ada:{{URL_PASSWORD}}@127.0.0.1:1/?key={{KEY}}')" in script


def test_detours_are_left_out():
    missed = step("navigate", result=ActionResult(ok=False, navigated=True, status=404), url="/missing")
    returned = step("back").model_copy(update={"url_after": "http://127.0.0.1:1/list"})
    script = export(recorded(missed, returned, step("read", query="price")))
    assert "/missing" not in script and "price" not in script and "site.goto('http://127.0.0.1:1/list')" in script


@pytest.mark.parametrize(
    ("steps", "details", "message"),
    [
        ([], {"status": "failed"}, "ended as failed"),
        ([], {"url": "text://world/1"}, "Only a run in a browser"),
        ([step("send_mail", to="x")], {}, "cannot call your tool 'send_mail'"),
        ([step("click", result=ActionResult(ok=False, unknown=True), ref=1)], {}, "outcome of click"),
    ],
)
def test_a_run_that_no_script_can_repeat_is_refused(steps, details, message):
    with pytest.raises(SetupError, match=message):
        export(recorded(*steps, **details))
