"""Bad input, saved logins, proxies, a browser of the user's, and the tools."""

import base64
import json
import socket
import stat
from contextlib import contextmanager

import pytest

from sira.errors import SetupError
from sira.tools.browser import Browser
from sira.tools.browser.launch import locate
from sira.tools.browser.launch import process as launch
from sira.tools.loop import wait
from support.browser import PATIENCE, driven
from support.site import Reply, redirect


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"start_url": "not a url"}, "not a web address"),
        ({"start_url": ""}, "not a web address"),
        ({"start_url": "file:///notes.html"}, "local files"),
        ({"start_url": "https://a.test", "allowed_domains": ["b.test"]}, "not in the allowed domains"),
        ({"upload_paths": ["/no/such/file"]}, "does not exist"),
        ({"storage_state": "/no/such/file"}, "Cannot read"),
        ({"storage_state": __file__}, "not a storage state"),
        ({"downloads": __file__}, "must be a folder"),
        ({"proxy": "ftp://user:hunter2@x"}, "Bad proxy"),
        ({"cdp_url": "9222"}, "Bad cdp_url"),
        ({"text_budget": 3}, "at least"),
        ({"start_url": 5}, "takes a start URL"),
        ({"timeout": 0}, "positive number"),
        ({"keep": "forever"}, '"run" or "thread"'),
        ({"idle_timeout": "300"}, "positive number"),
        ({"max_open": 0}, "at least 1"),
        ({"viewport": (1280,)}, "a width and a height"),
        ({"viewport": (0, 0)}, "a width and a height"),
        ({"ignore_https_errors": "false"}, "True or False"),
        ({"start_url": "a.test", "basic_auth": "hunter2"}, "user:password"),
        ({"basic_auth": "ada:hunter2"}, "needs a start URL"),
        ({"start_url": "a.test", "secrets": {"CODE": "totp:hunter2!"}}, "TOTP key"),
        ({"start_url": "a.test", "secrets": {"CODE": "otpauth://hotp/a?secret=hunter22"}}, "TOTP key"),
        ({"secrets": {"KEY": "value"}}, "needs a start URL"),
    ],
)
def test_bad_keywords(keywords, cause):
    with pytest.raises(SetupError, match=cause) as caught:
        Browser(**keywords)
    assert "\n" not in str(caught.value) and "hunter2" not in str(caught.value)


@contextmanager
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def test_what_cannot_be_opened_says_why(tmp_path):
    broken = tmp_path / "chromium"
    broken.write_text("#!/bin/sh\necho missing libfoo >&2")
    broken.chmod(0o755)
    with closed_port() as nowhere:
        for keywords, cause in [
            ({"start_url": nowhere}, "connection was refused"),
            ({"cdp_url": nowhere}, "Cannot connect"),
            ({"executable_path": tmp_path / "absent"}, "No browser at"),
            ({"executable_path": broken}, "missing libfoo"),
        ]:
            with pytest.raises(SetupError, match=cause), driven(**keywords):
                pass


def test_chromium_is_looked_for_in_playwrights_cache(tmp_path, monkeypatch):
    monkeypatch.delenv("SIRA_CHROMIUM", raising=False)
    for name in ("PATH", "HOME", "PLAYWRIGHT_BROWSERS_PATH"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setattr(locate, "_INSTALLED", ())
    with pytest.raises(SetupError, match="apt install chromium"):
        locate.find_chromium()
    program = tmp_path / "chromium-1200" / "chrome-linux64" / "chrome"
    program.parent.mkdir(parents=True)
    program.touch(0o755)
    assert locate.find_chromium() == str(program)


def test_a_snap_and_its_wrapper_come_last(tmp_path, monkeypatch):
    monkeypatch.delenv("SIRA_CHROMIUM", raising=False)
    for name in ("PATH", "HOME", "PLAYWRIGHT_BROWSERS_PATH"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setattr(locate, "_INSTALLED", ())
    for name in ("snap", "chromium-browser", "google-chrome"):
        (tmp_path / name).touch(0o755)
    (tmp_path / "chromium").symlink_to(tmp_path / "snap")
    (tmp_path / "chromium-browser").write_text('#!/bin/sh\nexec /snap/bin/chromium "$@"')
    assert locate.find_chromium() == str(tmp_path / "google-chrome")
    (tmp_path / "google-chrome").unlink()
    assert locate.find_chromium() == str(tmp_path / "chromium")


def test_the_browser_has_a_mouse(page):
    page.show("""<style>a { display: none }
        @media (hover: hover) and (pointer: fine) { button:hover + a { display: block } }
        </style><button>Menu</button><a href=/settings>Settings</a>""")
    page.do("hover", "Menu")
    assert "Settings" in page.names()


@pytest.fixture
def portal(site):
    site["/login"] = Reply(
        "<script>localStorage.token = 't1'</script>", headers={"Set-Cookie": "user=ada; Max-Age=999"}
    )
    site["/me"] = lambda hit: f"{hit.headers['Cookie']} <script>document.write(localStorage.token)</script>"
    return site


def test_a_storage_state_keeps_the_login(portal, other_site, tmp_path):
    file = tmp_path / "login.json"
    other_site["/"] = "Elsewhere"
    with driven(start_url=portal.url("/login")) as page:
        page.do("navigate", url=other_site.url())
        wait(page.session.save_login(file))
    written = file.read_bytes()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    with driven(start_url=portal.url("/me"), storage_state=file) as page:
        assert page.see().text == "user=ada t1"
        assert page.session.page_loads == 1 and not page.act("back").ok
    assert file.read_bytes() == written and [hit.path for hit in portal.hits] == ["/login", "/me"]


def test_a_profile_keeps_the_login(portal, tmp_path):
    profile = tmp_path / "profile"
    with driven(start_url=portal.url("/login"), profile=profile):
        pass
    with driven(start_url=portal.url("/me"), profile=profile) as page:
        assert page.see().text == "user=ada t1"
        with pytest.raises(SetupError, match="in use"), driven(profile=profile):
            pass
    assert stat.S_IMODE(profile.stat().st_mode) == 0o700


def test_restoring_repeats_neither_a_post_nor_a_deleting_link(page):
    page.site["/order"], page.site["/items/1/delete"] = "<a href=/items/1/delete>Undo</a>", "Deleted"
    page.show("<form method=post action=/order><button>Order</button></form>")
    page.do("click", "Order")
    after_post = wait(page.session.save())
    page.do("click", "Undo")
    for saved in (wait(page.session.save()), after_post):
        assert wait(page.session.restore(saved)) is False
        assert page.see().url == page.site.url()
    assert len(page.site.sent("/order")) == len(page.site.sent("/items/1/delete")) == 1


def test_the_users_browser_and_its_tabs_stay_open(site, other_site):
    site["/"], other_site["/"] = "<input aria-label=Note><a href=/out>Out</a>", "The user's own page"
    site["/out"] = redirect(other_site.url("/out"))
    process, address = wait(launch.launch(Browser()._options))
    try:
        with driven(cdp_url=address) as user:
            user.do("navigate", url=other_site.url())
        keywords = {"start_url": site.url(), "cdp_url": address, "allowed_domains": ["127.0.0.1"]}
        with driven(**keywords) as page:
            page.do("type", "Note", text="half done")
            assert not page.act("click", "Out").ok and len(page.see().tabs) == 1
            saved = wait(page.session.save())
        with driven(**keywords) as page:
            assert wait(page.session.restore(saved)) is True
            assert page.find("Note").value == "half done"
            targets = wait(page.session._connection.send("Target.getTargets"))["targetInfos"]
        assert sorted(one["url"] for one in targets if one["type"] == "page") == [site.url(), other_site.url()]
        assert not other_site.sent("/out")
    finally:
        wait(process.stop())


def test_a_proxy_sees_the_pages_requests_and_nothing_else(site, monkeypatch):
    """The site stands in for the proxy, so whatever Chromium sent on its own account would be recorded."""
    login = "Basic " + base64.b64encode(b"ada:p@ss").decode()
    tunnels = []
    monkeypatch.setattr("support.site._Handler.do_CONNECT", lambda self: tunnels.append(self.path), raising=False)
    form = "<form method=post action=/in><input name=email aria-label=Email><input type=password aria-label=Password>"
    demand = Reply(status=407, headers={"Proxy-Authenticate": 'Basic realm="proxy"'})
    site["/"] = site["/in"] = lambda hit: form + "<button>Go" if hit.headers["Proxy-Authorization"] == login else demand
    with driven(site, "http://shop.test/", proxy=site.origin.replace("//", "//ada:p%40ss@")) as page:
        page.do("type", "Email", text="ada@shop.test")
        page.do("type", "Password", text="misspeled wurds\n")
        page.do("wait", seconds=3)
    assert site.sent("/in", "POST") and {hit.headers["Host"] for hit in site.hits} == {"shop.test"}
    assert not tunnels


def test_the_har_holds_each_request(site, tmp_path):
    site["/"] = "<form method=post action=/add?x=1><input name=item value=tea><button>Add</button></form>"
    site["/add"], site["/cart"] = redirect("/cart", Set_Cookie="cart=1"), "Cart"
    with driven(site, site.url(), har_path=tmp_path / "run.har") as page:
        page.do("click", "Add")
    entries = json.loads((tmp_path / "run.har").read_text())["log"]["entries"]
    _, add, cart = [entry for entry in entries if "favicon" not in entry["request"]["url"]]
    assert (add["request"]["method"], add["request"]["postData"]["text"]) == ("POST", "item=tea")
    assert (add["response"]["status"], add["response"]["redirectURL"]) == (303, "/cart")
    assert cart["request"]["cookies"] == add["response"]["cookies"] == [{"name": "cart", "value": "1"}]
    assert {"name": "Sec-Fetch-Dest", "value": "document"} in cart["request"]["headers"]


async def test_actions_are_plain_langchain_tools(site):
    site["/"], site["/next"] = "<a href=/next>Next</a>", "Arrived"
    browser = Browser(site.url(), timeout=PATIENCE)
    with browser.tools() as tools:
        named = {tool.name: tool for tool in tools}
        assert set(named) == {"observe", *(action.name for action in browser.actions)}
        assert '[1 link "Next"]' in named["observe"].invoke({})
        assert "Arrived" in await named["click"].ainvoke({"ref": 1})
        assert named["click"].invoke({"ref": 1}).startswith("Failed: there is no element 1")
        assert "1920x1080" in named["maximize"].invoke({})
        assert "nothing to scroll" in named["scroll"].invoke({"direction": "down"})
