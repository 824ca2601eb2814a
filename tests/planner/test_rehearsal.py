"""What a spare tab shows, and what it may not do. Each is judged by the site's record and by the real tab."""

import itertools
import json
import logging
from contextlib import nullcontext

import pytest

from sira.tools.loop import wait
from support.browser import driven
from support.holding import users_browser
from support.rehearsing import Stage
from support.site import Reply, redirect

heavy = pytest.mark.heavy
BLUE = "<button>Blue</button><script>onclick = () => fetch('/gone/7', {method: 'PUT'})</script>"


@pytest.fixture(scope="module")
def browser():
    with driven(allowed_domains=["127.0.0.1"]) as driver:
        yield driver


@pytest.fixture
def at(browser, site, tmp_path, caplog):
    caplog.set_level(logging.DEBUG, "sira")

    def at(html, **settings):
        site["/"] = html if not isinstance(html, str) else f"<!doctype html><h1>Desk</h1>{html}"
        stage = Stage(browser.session, tmp_path, **settings)
        stage.do(f'navigate("{site.url()}")')
        return stage

    site["/a"], site["/b"] = '<h1>Attic</h1><a href="/b">Down</a>', "<h1>Basement</h1>"
    yield at
    wait(browser.session.spares.close())
    wait(browser.session._connection.send("Storage.clearCookies"))


def paths(site):
    return [hit.path for hit in site.hits]


def test_pages_behind_a_login_are_seen_and_the_real_tab_stays(at, site, browser, tmp_path):
    site["/a"] = lambda hit: (
        f"<p id=p></p><script>p.append('{hit.headers['Cookie']}', localStorage.a, sessionStorage.b)</script>"
    )
    site["/b"] = "<h1>Basement</h1>"
    stage = at("""<a href=/a>Attic</a> <a href=/b target=_blank onclick=1>Basement</a> <input aria-label=Note>
        <script>document.cookie = 'user=ada'; localStorage.a = ' one'; sessionStorage.b = ' two'</script>""")
    before, loads = stage.do('type("Note", "half done")'), stage.page_loads
    attic, basement = stage.rehearse('click("Attic")', 'click("Basement")')
    assert (attic.full_text, attic.effect, basement.full_text) == ("user=ada one two", "navigates", "Basement")
    assert (stage.observation, len(before.tabs), stage.page_loads - loads) == (before, 1, 3)
    wait(browser.session.spares.close())
    assert all((tmp_path / page.picture).read_bytes().startswith(b"\xff\xd8") for page in (attic, basement))


def test_a_write_is_blocked_and_put_to_nobody(at, site, browser):
    stage = at(BLUE)
    assert stage.rehearse('click("Blue")') == [None]
    assert (paths(site), wait(browser.session.writes.held())) == (["/", "/"], None)


@heavy
def test_menus_searches_filters_and_chains(at, site):
    site["/find"] = lambda hit: f"<h1>Results for {(hit.query or hit.form)['q']}</h1>"
    site["/graphql"] = Reply('"Three open orders"', headers={"Content-Type": "application/json"})
    stage = at("""<details><summary>More</summary><a href=/a>Attic</a></details>
        <form action=/find method=post role=search><input name=q type=search aria-label=Search></form>
        <button role=tab onclick="fetch('/graphql', {method: 'POST', headers: {'Content-Type': 'application/json'},
        body: JSON.stringify({query: '{ orders { id } }'})})
        .then(r => r.json()).then(t => out.append(t))">Orders</button>
        <p id=out></p>""")
    search, tab, chain, stopped = stage.rehearse(
        'type("Search", "tent\\n")',
        'click("Orders")',
        ['click("More")', 'click("Attic")', 'expect("Attic")', 'click("Down")', 'finish("Done")'],
        ['click("More")', 'click("Roof")'],
    )
    assert (search.full_text, tab.effect, "Three open orders" in tab.text) == ("Results for tent", "changes", True)
    assert (chain.url, chain.steps, stopped.steps) == (site.url("/b"), 3, 1)
    assert "this page has no Roof" in stopped.summary


@heavy
def test_a_link_in_a_frame_changes_the_frame(at, site):
    (page,) = at("<iframe src=/a></iframe>").rehearse('click("Down")')
    assert (page.url, page.full_text) == (site.url(), "Desk\nBasement")


@heavy
def test_state_that_the_address_does_not_restore(at, site):
    stage = at("""<input aria-label=Town id=town> <button onclick="out.append('Weather in ' + town.value)">Show</button>
        <p id=out></p>""")
    stage.do('type("Town", "Oslo")')
    assert "Weather in Oslo" in stage.rehearse('click("Show")')[0].text
    stage.steps.clear()
    assert stage.rehearse('click("Show")') == [None]


@heavy
@pytest.mark.parametrize(
    "control",
    [
        "<a href=/logout>Go</a>",
        "<a href=/gone?token=a1b2c3>Go</a>",
        "<a href=/gone.pdf>Go</a>",
        "<a href=/hop>Go</a>",
        "<a href=/away>Go</a>",
        "<a href=/gone/7/delete>Go</a>",
        "<ul><li class='thread is-unread'><a href=/gone>Go</a></ul>",
        "<table><tr><td><img alt=Unread><td><a href=/gone>Go</a></table>",
        "<div data-read=false><div><a href=/gone>Go</a></div></div>",
        "<p><a href=/gone>Go</a> <span>Unread</span></p><p><a href=/b>Old</a></p>",
        "<form method=post action=/gone><button>Go</button></form>",
        "fetch('/logout')",
        "fetch('/cart/add', {method: 'POST', body: 'id=3'})",
        "navigator.sendBeacon('/gone/7/star', 'id=7')",
        "confirm('Sure?') && fetch('/gone')",
        "open('/marks')",
        "new Worker('/worker.js'); setTimeout(() => {}, 400)",
        "new BroadcastChannel('c').postMessage('bye')",
        "<a href=/marks>Go</a>",
        "<a href=/framed>Go</a>",
        "<a href=/file>Go</a>",
    ],
)
def test_what_may_change_something_is_not_tried(at, site, browser, control):
    post = "fetch('/gone/7/seen', {method: 'POST'})"
    site["/marks"], site["/framed"] = f"<h1>Mail</h1><script>{post}</script>", "<iframe src=/marks></iframe>"
    site["/worker.js"] = Reply(post, headers={"Content-Type": "text/javascript"})
    site["/hop"], site["/away"] = redirect("/logout"), redirect(site.url("/gone").replace("127.0.0.1", "localhost"))
    site["/file"] = Reply("a,b", headers={"Content-Disposition": "attachment; filename=a.csv"})
    # A handler on the control itself would give it away beforehand.
    stage = at(
        control if control.startswith("<") else f"<button>Go</button><script>onclick = () => {{ {control} }}</script>"
    )
    before = stage.observation
    assert stage.rehearse('click("Go")') == [None]
    wait(browser.session.spares.close())
    assert [path for path in paths(site) if path.startswith(("/gone", "/logout", "/cart"))] == []
    assert (stage.observation, wait(browser.session.writes.held())) == (before, None)


@heavy
def test_no_secret_is_typed_and_no_visit_is_reported(site, tmp_path):
    site["/a"] = """<h1>Attic</h1><script>
        navigator.sendBeacon('/collect', JSON.stringify({event: 'pageview', url: location.href}));
        addEventListener('pagehide', () => fetch('/gone', {keepalive: true}))</script>"""
    site["/"] = "<input aria-label=Code><a href=/a>Attic</a>"
    with driven(site, site.url(), secrets={"PIN": "hunter2-4711"}) as driver:
        secret, attic = Stage(driver.session, tmp_path).rehearse('type("Code", "{{PIN}}")', 'click("Attic")')
    assert (secret, attic.full_text, paths(site)) == (None, "Attic", ["/", "/a"])


@heavy
def test_what_a_spare_tab_stores_does_not_reach_the_real_one(at, site, browser):
    site["/a"] = Reply(
        """<p id=p></p><script>localStorage.sort = 'date'; localStorage.removeItem('cart');
        p.append(Object.keys(localStorage))</script>""",
        headers={"Set-Cookie": "lang=de"},
    )
    site["/b"] = Reply("<script>document.cookie = 'view=grid'</script>", headers={"Set-Cookie": "user=; Max-Age=0"})
    stage = at("""<a href=/a>Attic</a> <a href=/b>Basement</a>
        <button onclick="db.transaction('s', 'readwrite').objectStore('s').put(1, 'k')">Blue</button>
        <script>if (!localStorage.cart) { localStorage.cart = 'tent';
        document.cookie = 'lang=en'; document.cookie = 'user=ada' }
        const opening = indexedDB.open('d'); opening.onupgradeneeded = () => opening.result.createObjectStore('s');
        opening.onsuccess = () => window.db = opening.result</script>""")
    attic, _, blue = stage.rehearse('click("Attic")', 'click("Basement")', 'click("Blue")')
    count = "new Promise(done => db.transaction('s').objectStore('s').count().onsuccess = e => done(e.target.result))"
    assert (attic.full_text, blue, browser.js(count)) == ("sort", None, 0)
    assert browser.js("[{...localStorage}, document.cookie.split('; ').sort()]") == [
        {"cart": "tent"},
        ["lang=en", "user=ada"],
    ]


class Tokens:
    """Each is good for one request, and a second use ends the login."""

    def __init__(self):
        self._numbers, self.current = itertools.count(1), "t0"

    def exchange(self, given):
        self.current = f"t{next(self._numbers)}" if self.current and given == self.current else None
        return self.current


@heavy
def test_a_rotating_cookie_keeps_the_real_tab_signed_in(at, site):
    tokens = Tokens()

    def page(hit):
        token = tokens.exchange((hit.headers["Cookie"] or "s=t0").removeprefix("s="))
        body = f"<h1>At {hit.path}</h1><a href=/a>Attic</a> <a href=/b>Basement</a> <a href=/c>Cellar</a>"
        return Reply(body, headers={"Set-Cookie": f"s={token}; HttpOnly"}) if token else Reply("Signed out", 401)

    site["/a"] = site["/b"] = site["/c"] = page
    stage = at(page)
    pages = stage.rehearse('click("Attic")', 'click("Basement")', 'click("Cellar")')
    assert [each.passages[0].text for each in pages] == ["At /a", "At /b", "At /c"]
    assert "At /b" in stage.do('click("Basement")').text


@heavy
@pytest.mark.parametrize("area", ["localStorage", "sessionStorage"])
@pytest.mark.parametrize(("path", "is_tried"), [("/api/me", True), ("/auth/refresh", False)])
def test_a_rotating_token_in_web_storage_does_too(at, site, area, path, is_tried):
    tokens = Tokens()
    site[path] = lambda hit: json.dumps(tokens.exchange(hit.headers["Authorization"]))
    site["/a"] = site["/b"] = page = f"""<p id=p></p><a href=/a>Attic</a> <a href=/b>Basement</a><script>
        fetch('{path}', {{headers: {{Authorization: {area}.token ?? 't0'}}}}).then(r => r.json())
        .then(token => {{ {area}.token = token; p.append(token ? 'Hello Ada' : 'Signed out') }})</script>"""
    stage = at(page)
    pages = stage.rehearse('click("Attic")', 'click("Basement")')
    assert [each and "Hello Ada" in each.text for each in pages] == [is_tried or None] * 2
    assert "Hello Ada" in stage.do('click("Basement")').text


@heavy
def test_limits_and_switches(at, site):
    links, options = "<a href=/a>Attic</a> <a href=/b>Basement</a>", ('click("Attic")', 'click("Basement")')
    assert at(links, preview=False).rehearse(*options) == [None, None]
    stage = at(links, max_page_loads=at(links).page_loads + 3)
    assert [bool(each) for each in stage.rehearse(*options)] == [True, False]
    stage = at(links, max_page_loads=stage.page_loads + 3)
    assert stage.rehearse([options[0], 'click("Down")']) == [None]
    assert site.sent("/b") == []


@heavy
@pytest.mark.parametrize("rehearse", [None, True])
@pytest.mark.parametrize("own", ["profile", "cdp_url"])
def test_the_users_own_browser_needs_consent(site, tmp_path, own, rehearse):
    site["/"] = f"<a href=/a>Attic</a>{BLUE}"
    site["/a"] = "<h1>Attic</h1>"
    theirs = nullcontext(tmp_path / "profile") if own == "profile" else users_browser()
    with theirs as place, driven(site, site.url(), rehearse=rehearse, **{own: place}) as driver:
        attic, blue = Stage(driver.session, tmp_path).rehearse('click("Attic")', 'click("Blue")')
        assert (bool(attic), blue, len(driver.see().tabs)) == (bool(rehearse), None, 1)
    assert (len(site.sent("/a")), site.sent("/gone/7")) == (bool(rehearse), [])
