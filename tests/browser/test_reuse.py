"""A service's sessions take turns in one browser process, and share nothing through it."""

import base64
import os
import signal
import time
from contextlib import ExitStack

import psutil
import pytest

from sira.tools.browser import Browser
from sira.tools.browser.browser import starting
from sira.tools.browser.launch import standby
from sira.tools.loop import wait
from support.browser import driven
from support.command import browsers, forking, sira_here
from support.holding import after_another_session, eventually, held, holding, process_of
from support.site import Reply, Site, hang_up_on_writes
from support.sockets import socket_server

SERVICE = {"max_open": 2}
ORDER = (
    "<button onclick=\"fetch('/orders', {method: 'POST', body: 'item=tent', keepalive: true})\">Place order</button>"
)
LEAVE_TRACES = """(async () => {
  document.cookie = "who=ada; max-age=999"; localStorage.who = sessionStorage.who = "ada";
  await new Promise((done) => indexedDB.open("ada").onsuccess = done);
  await caches.open("ada");
  await navigator.serviceWorker.register("/worker.js"); await navigator.serviceWorker.ready;
  await fetch("/cached"); await fetch("/cached");
})()"""
TRACES = """(async () => [
  document.cookie, localStorage.length, sessionStorage.length, (await indexedDB.databases()).length,
  (await caches.keys()).length, (await navigator.serviceWorker.getRegistrations()).length,
  (await navigator.permissions.query({name: "geolocation"})).state == "granted",
].filter(Boolean).length)()"""


@pytest.fixture(autouse=True)
def nothing_left():
    before = browsers()
    yield
    while standby._waiting:
        standby._end(next(iter(standby._waiting)))
    assert browsers() <= before


def test_nothing_passes_to_a_session_beside_it_or_to_the_next(site, tmp_path):
    login = "Basic " + base64.b64encode(b"ada:horse").decode()
    site["/"], site["/popup"] = "<a href=/file download=file.txt>File</a>", "Popup"
    site["/file"], site["/worker.js"] = "A file", Reply("", headers={"Content-Type": "text/javascript"})
    site["/cached"] = Reply("Kept", headers={"Cache-Control": "max-age=999"})
    site["/staff"] = lambda hit: (
        "In" if hit.headers["Authorization"] == login else Reply("", 401, {"WWW-Authenticate": "Basic realm=staff"})
    )
    with ExitStack() as beside:
        with driven(site, site.url(), basic_auth="ada:horse", downloads=tmp_path / "ada", **SERVICE) as ada:
            first, connection = process_of(ada), ada.session._connection
            grant = {"permissions": ["geolocation"], "browserContextId": connection.context}
            wait(connection.send("Browser.grantPermissions", **grant))
            ada.do("click", "File")
            ada.js(LEAVE_TRACES)
            assert ada.js(TRACES) == 7 and len(site.sent("/cached")) == 1
            assert [cookie["name"] for cookie in wait(ada.session.save())["cookies"]] == ["who"]
            ada.do("navigate", url=site.url("/staff"))
            ada.js("void open('/popup')")
            eventually(lambda: len(ada.see().tabs) == 2)
            bob = beside.enter_context(driven(site, site.url(), **SERVICE))
            assert bob.js(TRACES) == 0 and len(bob.see().tabs) == 1
            assert not bob.act("navigate", url=site.url("/staff")).ok
        with driven(site, site.url(), downloads=tmp_path / "cy", **SERVICE) as cy:
            assert process_of(cy) == first != process_of(bob)
            assert cy.js(TRACES) == 0 and len(cy.see().tabs) == 1 and wait(cy.session.save())["cookies"] == []
            cy.js("fetch('/cached').then(() => 1)")
            assert len(site.sent("/cached")) == 2
            cy.do("click", "File")
            assert not cy.act("navigate", url=site.url("/staff")).ok
    assert [[file.name for file in (tmp_path / name).iterdir()] for name in ("ada", "cy")] == [["file.txt"]] * 2


def test_no_write_leaves_as_its_session_ends_and_a_crashed_browser_is_replaced(site):
    heard = []
    with socket_server(lambda message, send: heard.append(message)) as server:
        site["/"] = f"""{ORDER}<button onclick="socket.send('{{&quot;action&quot;: &quot;order&quot;}}')">Buy</button>
            <script>const socket = new WebSocket('{server.url}');
            opened = new Promise((done) => socket.onopen = done);
            onpagehide = () => {{
              navigator.sendBeacon('/orders', 'beacon');
              fetch('/orders', {{method: 'DELETE', keepalive: true}});
              socket.send('{{"action": "delete", "id": 7}}');
            }};
            window.fetchLater?.('/orders', {{method: 'POST', body: 'later'}})</script>"""
        used = []
        for ending in ("closing words", "held", "crashed while waiting", "held message"):
            with holding(site, **SERVICE) as page:
                page.do("navigate", url=site.url())
                page.js("opened.then(() => 1)")
                used.append(process_of(page))
                if ending.startswith("held"):
                    page.act("click", "Place order" if ending == "held" else "Buy")
                    assert held(page).fate == "held"
            if ending == "crashed while waiting":
                psutil.Process(used[-1]).kill()
        time.sleep(0.3)
    assert not site.sent("/orders") and not heard
    assert used[0] == used[1] and len(set(used)) == 3 and not psutil.pid_exists(used[1])


@pytest.mark.heavy
def test_a_proxy_or_an_allow_list_gets_a_browser_of_its_own_and_the_waiting_one_makes_room(site):
    site["/"] = "Direct"
    with Site({"/": "Through the proxy"}) as proxy:
        used = []
        for keywords, text in [
            ({"proxy": proxy.origin}, "proxy"),
            ({}, "Direct"),
            ({"allowed_domains": ["127.0.0.1"]}, ""),
        ]:
            with driven(site, site.url(), **keywords, **SERVICE) as page:
                assert text in page.see().text and not any(map(psutil.pid_exists, used))
                used.append(process_of(page))
    assert len(proxy.sent("/")) == 1


@pytest.mark.heavy
def test_only_a_services_browser_waits_and_not_for_long(tmp_path, monkeypatch):
    before = browsers()
    for keywords in ({}, {"profile": tmp_path / "profile", **SERVICE}):
        with driven(**keywords):
            pass
        assert browsers() == before
    with driven(idle_timeout=1):
        pass
    assert browsers() > before
    eventually(lambda: browsers() == before)
    monkeypatch.setenv("SIRA_REUSE_BROWSER", "0")
    with driven(**SERVICE):
        pass
    assert browsers() == before


@pytest.mark.heavy
@pytest.mark.parametrize("keywords", [{}, SERVICE], ids=["own", "context"])
def test_a_context_behaves_like_a_browser_of_its_own(site, monkeypatch, keywords):
    orders = hang_up_on_writes(monkeypatch)
    with Site(host="localhost") as other, holding(site, **keywords) as page:
        other["/"] = Reply("<img src=/inside>", headers={"Set-Cookie": "framed=1; SameSite=None; Secure"})
        site["/a.pdf"] = Reply(b"%PDF-1.4", headers={"Content-Type": "application/pdf"})
        page.show(f"<img src=/1><img src=/2><iframe src={other.url()}></iframe><a href=/a.pdf>Paper</a>{ORDER}")
        assert eventually(lambda: other.sent("/inside"))[0].headers["Cookie"] == "framed=1"
        assert "a.pdf" in page.do("click", "Paper").summary
        page.act("click", "Place order")
        wait(page.writes.send(held(page)))
        assert len(orders) == 1


@pytest.mark.heavy
def test_a_write_held_in_a_reused_browser_is_not_sent_when_sira_is_killed(site):
    site["/"] = ORDER
    ours, theirs = forking().Pipe()
    process = forking().Process(target=after_another_session, args=(site.url(), "Place order", theirs, SERVICE))
    process.start()
    try:
        browser = ours.recv()
        assert ours.recv() == "held" and psutil.pid_exists(browser)
    finally:
        os.kill(process.pid, signal.SIGKILL)
    eventually(lambda: not psutil.pid_exists(browser))
    assert not site.sent("/orders")


def test_a_browser_that_was_launched_early_is_used_or_else_ended(site, capfd):
    before = browsers()
    with starting(Browser()):
        early = eventually(lambda: browsers() - before)
        with driven() as page:
            assert process_of(page) in early
    ran = sira_here(capfd, "run", "Look", "--url", site.url(), "--secret", "NOT_SET_ANYWHERE")
    assert ran.code == 2 and browsers() == before and not standby._waiting
