"""An action waits for what it set off, and for nothing else. What is left unfinished is said."""

import threading
import time

import pytest

from sira import Browser
from sira.tools.browser.tabs import tab
from sira.tools.browser.traffic import pending, settle
from support.browser import opened
from support.site import Reply

SCRIPT = {"Content-Type": "text/javascript"}


@pytest.fixture
def gate():
    """Holds a server's reply until the test lets it go."""
    event = threading.Event()
    yield event
    event.set()


@pytest.fixture
def hasty(monkeypatch):
    """Shortens the wait for what may be a poll, so that a server is slow sooner."""
    monkeypatch.setattr(pending, "_BRIEF_SECONDS", 1.1)
    monkeypatch.setattr(settle, "_WORKING", 1.1)
    monkeypatch.setattr(settle, "_LOADING", 1.1)


@pytest.fixture
def impatient(page, monkeypatch):
    """Once it is called, a server has two seconds for all but the start of a document."""

    def shorten():
        session = page.session
        for part in (session._settler, session._pending):
            monkeypatch.setattr(part, "_timeout", 2)

    return shorten


def after(seconds, body):
    return lambda hit: time.sleep(seconds) or body


def test_requests_timers_and_redirects_are_waited_for(page):
    page.site["/slow"] = lambda hit: time.sleep(0.3) or "fetched"
    page.site["/hop"], page.site["/end"] = "<script>setTimeout(() => location = '/end', 100)</script>", "The end"
    page.show("""<p id=out></p><a href=/hop>Hop</a><button onclick="setTimeout(async () => {
        const text = await (await fetch('/slow')).text(); setTimeout(() =>
          out.innerText = text, 200) }, 200)">Load</button>""")
    assert "fetched" in page.do("click", "Load").summary
    page.do("click", "Hop")
    assert page.see().text == "The end"


@pytest.mark.heavy
def test_a_spinner_is_waited_out_although_a_request_never_ends(page, gate):
    page.site["/forever"] = lambda hit: gate.wait(60) and ""
    seen = page.show("""<div class=spinner style="width:30px;height:30px"></div><script>fetch("/forever");
        setTimeout(() => document.body.innerHTML = "Balance: 12", 6000)</script>""")
    assert seen.text.endswith("Balance: 12") and "GET /forever has no answer yet" in seen.text


def test_a_page_that_never_rests_can_be_used(page):
    page.show("""<p id=clock></p><button onclick="fetch('/hit')">Go</button><script>
        setInterval(() => clock.innerText = Date.now(), 10); (function draw()
          { requestAnimationFrame(draw) })()</script>""")
    page.do("click", "Go")
    assert len(page.site.sent("/hit")) == 1


def test_a_page_that_reloads_itself_holds_nothing_up(page):
    page.show("<script>setTimeout(() => location.reload(), 200)</script>Again")
    assert len(page.site.sent("/")) > 1
    page.site["/"] = "Still"
    page.do("wait", seconds=0.3)
    assert page.see().text == "Still"


def test_a_slow_save_is_waited_for(page, hasty):
    page.site["/save"] = after(2.5, "Saved")
    page.show("""<button onclick="fetch('/save', {method: 'POST'}).then((reply) => reply.text())
        .then((text) => setTimeout(() => this.after(text), 300))">Save</button>""")
    assert page.do("click", "Save").summary == "appeared: Saved; POST /save gave HTTP 200"


@pytest.mark.heavy
@pytest.mark.parametrize("meanwhile", ["", "<p aria-busy=true>Rows</p>"])
def test_a_page_that_is_blank_or_busy_is_waited_for_while_its_data_is_on_its_way(page, hasty, meanwhile):
    page.site["/rows"] = after(2.5, "20 rows")
    script = "fetch('/rows').then((reply) => reply.text()).then((text) => document.body.innerText = text)"
    assert page.show(f"<body>{meanwhile}<script>{script}</script>").text == "20 rows"


@pytest.mark.heavy
def test_by_default_a_server_has_longer_than_ten_seconds(site):
    def halves():
        yield b"<p>First half</p>" + b" " * 2000
        time.sleep(10)
        yield b"<button onclick=\"fetch('/count').then(() => this.after('Counted'))\">Count</button>"

    site["/"], site["/count"] = lambda hit: time.sleep(10) or Reply(halves()), after(10, "")
    with opened(Browser(site.url())) as page:
        assert "Counted" in page.do("click", "Count").summary


def test_a_request_that_outlasts_the_timeout_is_said_to_until_it_ends(page, impatient, gate):
    page.site["/report"] = lambda hit: gate.wait(60) and "Done"
    page.show("""<button onclick="done = fetch('/report').then((reply) => reply.text())
        .then((text) => this.after(text))">Report</button>""")
    impatient()
    result = page.do("click", "Report")
    assert result.changed and result.summary == "GET /report is still loading"
    assert page.see().text.startswith("The page is still loading (GET /report")
    gate.set()
    page.js("done")
    assert "Done" in page.see().text and "loading" not in page.see().text


def test_a_body_that_never_ends_leaves_a_usable_page_that_says_so(page, impatient, gate):
    def body():
        yield b"<p>The first half</p>" + b" " * 2000
        gate.wait(60)

    page.site["/"] = lambda hit: Reply(body())
    impatient()
    assert "still loading" in page.do("navigate", url=page.site.url()).summary
    text = page.see().text
    assert text.startswith("The page is still loading") and text.endswith("The first half")


@pytest.mark.heavy
def test_a_window_that_is_written_to_and_never_closed_is_not_loading(page):
    page.show("""<button onclick="window.open('').document.write('<p>Invoice')">Print</button>""")
    assert "loading" not in page.do("click", "Print").summary and "loading" not in page.see().text


@pytest.mark.heavy
def test_a_long_poll_is_not_waited_for(page, hasty, gate):
    """Each write is answered on the poll, which is then sent again."""
    news = threading.Semaphore(0)
    page.site["/poll"] = lambda hit: news.acquire(timeout=60) and "news"
    page.site["/write"] = lambda hit: news.release() or time.sleep(0.3) or "ok"
    page.show("""<button onclick="fetch('/write', {method: 'POST'})">Write</button><script>
        (async () => { for (let n = 0; ; n++) await (await fetch(`/poll?since=${n}`)).text() })()</script>""")
    assert page.do("click", "Write").summary == "nothing changed; POST /write gave HTTP 200"
    assert "loading" not in page.see().text and len(page.site.sent("/poll")) == 2


def test_a_workers_start_is_not_waited_for(page):
    page.site["/worker.js"] = Reply("onconnect = () => {}", headers=SCRIPT)
    page.show("""<button onclick="new SharedWorker('/worker.js'); this.after('Started')">Start</button>""")
    assert page.do("click", "Start").summary == "appeared: Started"


def test_a_list_that_is_built_by_a_timer_is_waited_for_or_said_to_grow(page, hasty):
    page.show("""<button onclick="build(5)">Few</button><button onclick="build(9999)">Many</button><ul id=list></ul>
        <script>function build(count) { const timer = setInterval(() => list.children.length < count
          ? list.insertAdjacentHTML("beforeend", "<li>Row") : clearInterval(timer), 150) }</script>""")
    assert "changing" not in page.do("click", "Few").summary and page.see().text.count("Row") == 5
    assert "still changing" in page.do("click", "Many").summary
    assert page.see().text.startswith("The page is still changing")


def test_a_name_alone_makes_no_spinner(page):
    seen = page.show("""<div class=layout-skeleton><button>Publish</button></div>
        <i class=loading-icon><svg width=16 height=16></svg></i>
        <div class="health loading">No information yet</div><script>setInterval(() => {}, 5000)</script>""")
    assert "still loading" not in seen.text


def test_a_clock_is_not_said_to_be_a_change(page):
    seen = page.show("<p id=clock></p><script>setInterval(() => clock.innerHTML = `<b>${Date.now()}</b>`, 50)</script>")
    assert seen.text.isdigit()


def test_each_look_is_fresh(page):
    asked, done = threading.Event(), threading.Event()
    page.site["/frame"] = "<p id=out>old frame</p>"
    page.site["/change"] = lambda hit: asked.wait(60) and "new"
    page.site["/changed"] = lambda hit: done.set() or ""
    page.show("<p id=out>old text</p><input id=field aria-label=Field value=old><iframe src=/frame></iframe>")
    page.js("""void fetch("/change").then(() => {
        out.innerText = field.value = frames[0].out.innerText = "new"; fetch("/changed") })""")
    assert page.see().text.count("old") == 3
    asked.set()
    assert done.wait(60) and page.see().text.count("new") == 3


@pytest.mark.parametrize("script", ["while (true) {}", "setInterval(() => { while (true) {} }, 10)"])
def test_a_busy_loop_is_stopped(page, script, monkeypatch):
    monkeypatch.setattr(tab, "_BUSY_SECONDS", 2)
    page.show(f"<button onclick='{script}'>Spin</button><button onclick=\"fetch('/hit')\">Fine</button>")
    assert "busy" in page.act("click", "Spin").error
    page.do("click", "Fine")
    assert page.site.sent("/hit")


@pytest.mark.heavy
def test_a_script_that_gets_little_of_the_processor_is_not_stopped(page, monkeypatch):
    """Its pauses, which use none, stand for the turns of other programs."""
    monkeypatch.setattr(tab, "_BUSY_SECONDS", 3)
    page.site["/pause"] = after(0.5, "")
    page.show("""<button onclick="work(); this.after('Worked')">Work</button><script>function work() {
        for (let turn = 0; turn < 8; turn++) {
          for (const end = Date.now() + 220; Date.now() < end; );
          const pause = new XMLHttpRequest(); pause.open("GET", "/pause", false); pause.send() } }</script>""")
    assert "Worked" in page.do("click", "Work").summary
