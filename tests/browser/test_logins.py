"""Logins from elsewhere: other tools' files, kept profiles, and a person's own hands."""

import json
import shutil
import stat
import subprocess
import threading
import time

import pytest

from sira import Browser
from sira.errors import SetupError
from sira.tools.browser.launch import flags, process
from sira.tools.browser.logins.stored import login_from
from sira.tools.loop import wait
from support.browser import PATIENCE, driven
from support.command import SIRA, sira_here
from support.site import Reply

PLAIN = {"name": "sid", "value": "a", "domain": "shop.test", "path": "/", "httpOnly": False, "secure": False}


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ({"expirationDate": 1900000000.5, "sameSite": "lax"}, {"expires": 1900000000.5, "sameSite": "Lax"}),
        ({"expiry": 1900000000, "sameSite": "Strict"}, {"expires": 1900000000, "sameSite": "Strict"}),
        ({"sameSite": "no_restriction", "secure": True}, {"sameSite": "None", "secure": True}),
        ({"expirationDate": 1900000000000}, {"expires": 1900000000}),
        ({"sameSite": "no_restriction"}, {}),
        ({"sameSite": "unspecified", "storeId": "0", "id": 1}, {}),
        ({"sameSite": None, "partitionKey": None, "session": True, "expirationDate": 0}, {}),
        ({"hostOnly": False}, {"domain": ".shop.test"}),
        ({"hostOnly": True, "domain": ".shop.test"}, {}),
        (
            {"partitionKey": {"topLevelSite": "https://a.test", "hasCrossSiteAncestor": False}},
            {"partitionKey": {"topLevelSite": "https://a.test", "hasCrossSiteAncestor": False}},
        ),
    ],
)
def test_other_tools_cookies(written, meant):
    assert login_from([PLAIN | written], "file").cookies[0].for_browser() == PLAIN | meant


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sid=hunter2", "nor any JSON"),
        ('"hunter2"', "neither an object nor a list"),
        ('[{"name": "sid", "value": "hunter2"}]', "cookies.0.domain"),
        (json.dumps([PLAIN | {"sameSite": "sometimes"}]), "cookies.0.sameSite"),
    ],
)
def test_bad_files(text, cause, tmp_path):
    (tmp_path / "login.json").write_text(text)
    with pytest.raises(SetupError, match=cause) as caught:
        Browser(storage_state=tmp_path / "login.json")
    assert "hunter2" not in str(caught.value).replace(str(tmp_path), "")


def test_an_extensions_export_opens_and_partitions_are_kept(site, other_site, tmp_path):
    site["/"] = lambda hit: f"{hit.headers['Cookie']}<iframe src={other_site.url('/frame')}></iframe>"
    other_site["/frame"] = other_site["/"] = "Framed"
    own = PLAIN | {"domain": "127.0.0.1", "expirationDate": time.time() + 999, "sameSite": "lax"}
    framed = PLAIN | {"domain": "localhost", "secure": True, "sameSite": "None", "partitionKey": "http://127.0.0.1"}
    (tmp_path / "export.json").write_text(json.dumps([own, framed]))
    with driven(site, site.url(), storage_state=tmp_path / "export.json") as page:
        assert page.see().text.startswith("sid=a")
        page.do("navigate", url=other_site.url())
        wait(page.session.save_login(tmp_path / "saved.json"))
    assert [hit.headers["Cookie"] for hit in other_site.hits] == ["sid=a", None]
    saved = {one["domain"]: one for one in json.loads((tmp_path / "saved.json").read_text())["cookies"]}
    assert saved["localhost"]["partitionKey"] == "http://127.0.0.1" and saved["localhost"]["_crHasCrossSiteAncestor"]


def has_mock_keychain(**keywords):
    given = set(flags.flags_for(Browser(**keywords)._options))
    return {"--use-mock-keychain", "--password-store=basic"} & given != set()


def test_a_users_own_profile_keeps_its_keychain(tmp_path):
    assert has_mock_keychain() and not has_mock_keychain(profile=tmp_path)
    (tmp_path / "Default").mkdir()
    (tmp_path / "Default" / "Preferences").write_text('{"plugins": {"always_open_pdf_externally": true}}')
    assert not has_mock_keychain(profile=tmp_path)


@pytest.mark.heavy
@pytest.mark.parametrize("is_old", [True, False])
def test_a_profile_is_opened_with_the_key_that_it_was_made_with(is_old, site, tmp_path, monkeypatch):
    site["/in"] = Reply("In", headers={"Set-Cookie": "user=ada; Max-Age=999"})
    site["/me"] = lambda hit: str(hit.headers["Cookie"])
    with monkeypatch.context() as first_release:
        if is_old:
            first_release.setattr(flags, "_has_mock_key", lambda profile: True)
            first_release.delitem(process.PREFERENCES, "sira")
        with driven(start_url=site.url("/in"), profile=tmp_path / "profile"):
            pass
    for _ in range(2):
        assert has_mock_keychain(profile=tmp_path / "profile") is is_old
        with driven(start_url=site.url("/me"), profile=tmp_path / "profile") as page:
            assert page.see().text == "user=ada"


def test_login_says_at_once_why_it_cannot_work(capfd, tmp_path, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    for args, cause in [
        (["not a url"], "not a web address"),
        (["http://127.0.0.1:1", "--out", tmp_path], "is a folder"),
        (["http://127.0.0.1:1", "--out", f"{__file__}/login.json"], "no folder"),
        (["http://127.0.0.1:1"], "no display"),
    ]:
        ran = sira_here(capfd, "login", *args)
        assert ran.code == 2 and cause in ran.err


@pytest.fixture
def desktop(monkeypatch):
    """Sends real keys to a virtual display."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x1000x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        yield lambda *args: subprocess.run(["xdotool", *args], check=True)
        server.terminate()


@pytest.mark.heavy
@pytest.mark.parametrize("ending", ["Enter", "ctrl+w", "ctrl+shift+w"])
def test_a_person_signs_in(ending, desktop, site, home):
    focused, arrived = threading.Event(), threading.Event()
    site["/"] = """<form method=post action=/in><input name=user style="width:99vw;height:90vh"
        onclick="fetch('/focused')"></form>"""
    site["/in"] = lambda hit: Reply(
        "<script>localStorage.token = 't1'; sessionStorage.tab = 't2'; setTimeout(fetch, 2000, '/arrived')</script>",
        headers={"Set-Cookie": f"user={hit.form['user']}; HttpOnly"},
    )
    site["/focused"], site["/arrived"] = lambda hit: focused.set() or "", lambda hit: arrived.set() or ""
    site["/me"] = lambda hit: (
        f"{hit.headers['Cookie']} <script>document.write(localStorage.token, sessionStorage.tab)</script>"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    stdin = subprocess.PIPE if ending == "Enter" else subprocess.DEVNULL
    with subprocess.Popen([*SIRA, "login", site.url()], stdin=stdin, **pipes) as run:
        try:
            assert "Sign in in the window" in run.stderr.readline()
            for _ in range(PATIENCE):
                desktop("mousemove", "400", "500", "click", "1")
                if focused.wait(1):
                    break
            desktop("type", "ada\n")
            assert arrived.wait(PATIENCE)
            if ending != "Enter":
                desktop("key", ending)
            out, err = run.communicate("\n" if ending == "Enter" else None, PATIENCE)
        finally:
            run.kill()
    (file,) = home.glob("logins/*.json")
    assert (run.returncode, out.strip()) == (0, str(file)) and "--storage-state" in err and err.count("\n") == 1
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    with driven(start_url=site.url("/me"), storage_state=file) as page:
        assert page.see().text == "user=ada t1t2"


@pytest.mark.heavy
def test_an_empty_login_replaces_no_file(desktop, site, tmp_path):
    site["/"], file = "Nothing is stored", tmp_path / "login.json"
    file.write_text("earlier")
    done = subprocess.run([*SIRA, "login", site.url(), "--out", file], input="\n", capture_output=True, text=True)
    assert done.returncode == 1 and "nothing was saved" in done.stderr and file.read_text() == "earlier"
