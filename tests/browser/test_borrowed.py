"""A browser-use user brings their BrowserProfile or BrowserSession."""

import asyncio
import logging
import os
import tempfile

import pytest

from sira import Browser
from sira.errors import SetupError
from sira.tools.browser.launch import adapter, find_chromium
from sira.tools.browser.launch.flags import flags_for
from support.browser import PATIENCE, opened


@pytest.fixture
def theirs(tmp_path, monkeypatch):
    """The package, which here makes its folders under the test's own and calls nobody."""
    adapter.client_class()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    for name, value in {**adapter._QUIET, "BROWSER_USE_CONFIG_DIR": str(tmp_path), "DISPLAY": ""}.items():
        monkeypatch.setenv(name, value)
    import browser_use

    return browser_use


def test_a_profile_is_honoured(theirs, site, other_site):
    site["/"] = lambda hit: (
        f"""{hit.headers["Cookie"]} {hit.headers["User-Agent"]}
        <script>document.write(innerWidth)</script> <a href={other_site.url()}>Out</a>"""
    )
    profile = theirs.BrowserProfile(
        headless=True,
        allowed_domains=["127.0.0.1"],
        viewport={"width": 900, "height": 700},
        user_agent="Acme",
        storage_state={"cookies": [{"name": "user", "value": "ada", "domain": "127.0.0.1"}]},
    )
    with opened(Browser(site.url(), profile=profile, timeout=PATIENCE)) as page:
        assert page.see().text.startswith("user=ada Acme 900")
        assert "not in the allowed" in page.act("click", "Out").error and not other_site.hits


def test_its_arguments_add_to_ours_and_cannot_undo_a_safeguard(theirs):
    args = ["--lang=de", "--disable-features=WebShare", "--disable-prompt-on-repost", "--remote-debugging-port=9222"]
    flags = flags_for(Browser(theirs.BrowserProfile(args=args, profile_directory="Work"))._options)
    taken = dict(flag.partition("=")[::2] for flag in flags)  # the last of each, as Chromium does
    assert (taken["--lang"], taken["--profile-directory"], taken["--remote-debugging-port"]) == ("de", "Work", "0")
    assert {"WebShare", "Prerender2"} <= set(taken["--disable-features"].split(","))
    assert "--disable-prompt-on-repost" not in taken


def test_its_paths_and_proxy_are_taken_and_our_keywords_win(theirs, tmp_path, caplog):
    proxy = {"server": "http://proxy.test:8080", "username": "ada", "password": "p@ss"}
    profile = theirs.BrowserProfile(
        user_data_dir=tmp_path / "kept", downloads_path=tmp_path / "in", proxy=proxy, devtools=True, headless=False
    )
    with caplog.at_level(logging.WARNING, "sira"):
        options = Browser(profile, downloads=tmp_path / "ours")._options
    assert (options.profile, options.downloads, options.headless) == (tmp_path / "kept", tmp_path / "ours", False)
    assert (options.proxy.server, options.proxy.password) == ("http://proxy.test:8080", "p@ss")
    assert "not used: devtools" in caplog.text
    plain = Browser(theirs.BrowserProfile(user_data_dir=None))._options
    assert (plain.profile, plain.downloads) == (None, None)


@pytest.mark.parametrize(
    ("settings", "allowed", "refused"),
    [
        ({"allowed_domains": ["a.test"]}, ["http://a.test", "https://www.a.test"], ["https://x.a.test"]),
        ({"allowed_domains": ["*.a.test"]}, ["http://a.test", "https://x.a.test"], ["https://xa.test"]),
        ({"allowed_domains": ["https://a.test/*"]}, ["https://a.test/x"], ["http://a.test", "https://www.a.test"]),
        ({"allowed_domains": ["http*://a.test"]}, ["http://a.test", "https://a.test"], ["https://b.test"]),
        ({"prohibited_domains": ["*.a.test"]}, ["https://b.test"], ["https://a.test", "https://x.a.test."]),
        ({"block_ip_addresses": True}, ["https://a.test"], ["http://127.0.0.1", "http://[::1]"]),
    ],
)
def test_its_limits_are_kept(theirs, settings, allowed, refused):
    allowlist = Browser(theirs.BrowserProfile(**settings)).for_caller()._options.allowlist
    assert [url for url in [*allowed, *refused] if allowlist.allows(url)] == allowed


def test_what_cannot_be_honoured_is_refused(theirs):
    for given, cause in [
        (theirs.BrowserProfile(allowed_domains=["https://a.test/docs/*"]), "cannot enforce"),
        (theirs.BrowserProfile(prohibited_domains=["a.*"]), "cannot enforce"),
        (theirs.BrowserProfile(accept_downloads=False), "accept_downloads"),
        (theirs.BrowserSession(), "not running"),
    ]:
        with pytest.raises(SetupError, match=cause):
            Browser(given)
    with pytest.raises(SetupError, match="nothing in common"):
        Browser(theirs.BrowserProfile(allowed_domains=["a.test"]), allowed_domains=["b.test"])


@pytest.mark.heavy
async def test_a_started_session_goes_on_in_its_tab_and_stays_open(theirs, site, other_site):
    site["/first"], site["/"] = "Another tab", f"<input aria-label=Note><a href={other_site.url()}>Out</a>"
    session = theirs.BrowserSession(
        executable_path=find_chromium(),
        headless=True,
        chromium_sandbox=os.geteuid() != 0,
        allowed_domains=["127.0.0.1"],
        args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"],
    )
    await session.start()
    try:
        await session.navigate_to(site.url("/first"))
        await session.navigate_to(site.url(), new_tab=True)
        async with Browser(session, timeout=PATIENCE).session() as page:
            note, out = (await page.observe()).elements
            assert (await page.act("type", ref=note.ref, text="from sira")).ok
            assert not (await page.act("click", ref=out.ref)).ok and not other_site.hits
        assert (
            await (await session.get_current_page()).evaluate("() => document.querySelector('input').value")
            == "from sira"
        )
    finally:
        await session.kill()
        await asyncio.sleep(1)  # or their subprocess is collected after this loop has closed
