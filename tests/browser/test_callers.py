"""One Browser, copied for each of many callers."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sira import Browser, Secret
from sira.errors import SetupError
from sira.tools.browser.traffic.allowlist import Allowlist
from support.browser import PATIENCE, opened
from support.sockets import socket_server


def login(value):
    return {"cookies": [{"name": "user", "value": value, "domain": "127.0.0.1"}]}


def test_the_pools_keywords_are_kept():
    plain, pooled = Browser(), Browser(keep="thread", idle_timeout=300, max_open=8).for_caller()
    assert (plain.keep, plain.idle_timeout, plain.max_open) == ("run", None, None)
    assert (pooled.keep, pooled.idle_timeout, pooled.max_open) == ("thread", 300, 8)


def test_own_secrets_stay_where_they_were_and_the_callers_follow_the_start_url():
    own = Browser("https://a.test", secrets={"KEY": "own-key", "PW": "own-password"})
    theirs = {"PW": "her-password", "FAR": Secret("her-token", ["https://c.test"])}
    vault = own.for_caller(start_url="b.test/in", secrets=theirs).vault
    assert vault.reveal("{{KEY}}", "https://a.test") == "own-key"
    assert vault.reveal("{{PW}}", "https://b.test") == "her-password"
    assert vault.reveal("{{FAR}}", "https://c.test") == "her-token"
    for text, url in [("{{KEY}}", "https://b.test"), ("{{PW}}", "https://a.test"), ("{{FAR}}", "https://b.test")]:
        with pytest.raises(PermissionError):
            vault.reveal(text, url)
    assert own.for_caller(secrets={"PW": "his"}).vault.reveal("{{PW}}", "https://a.test") == "his"
    assert (own.start_url, own.vault.reveal("{{PW}} {{FAR}}", "https://a.test")) == (
        "https://a.test",
        "own-password {{FAR}}",
    )


@pytest.mark.parametrize(
    ("own", "call", "cause"),
    [
        ({"allowed_domains": ["a.test"]}, {"start_url": "https://b.test"}, "not in the allowed"),
        ({"start_url": "https://a.test"}, {"allowed_domains": ["b.test"]}, "not in the allowed"),
        ({"allowed_domains": ["a.test"]}, {"allowed_domains": ["b.test"]}, "nothing in common"),
        ({}, {"start_url": "file:///notes.html"}, "local files"),
        ({}, {"secrets": {"PW": "value"}}, "needs a start URL"),
        ({"start_url": "a.test"}, {"secrets": {"PW": 1234}}, "must be text"),
        ({}, {"storage_state": {"cookies": [{"name": "a"}]}}, "cookies.0.value"),
        ({"profile": "shared"}, {"storage_state": login("ada")}, "would share"),
        ({"cdp_url": "http://127.0.0.1:1", "start_url": "a.test"}, {"secrets": {"PW": "value"}}, "would share"),
    ],
)
def test_what_a_caller_cannot_ask(own, call, cause):
    with pytest.raises(SetupError, match=cause):
        Browser(**own).for_caller(**call)


hosts = st.sampled_from(["a.test", "x.a.test", "y.x.a.test", "xa.test", "b.test", "127.0.0.1"])
ports = st.sampled_from(["", ":80", ":443", ":8443"])
entries = st.lists(st.builds("{}{}{}".format, st.sampled_from(["", "http://", "https://"]), hosts, ports), max_size=4)
urls = st.lists(st.builds("{}://{}{}/".format, st.sampled_from(["http", "https", "wss"]), hosts, ports), min_size=20)


@given(entries, entries, urls)
def test_a_narrowed_list_allows_just_what_both_do(first, second, urls):
    one, other = Allowlist(first), Allowlist(second)
    try:
        allows = one.narrowed(other).allows
    except SetupError:
        allows = lambda url: False  # noqa: E731
    assert [url for url in urls if allows(url)] == [url for url in urls if one.allows(url) and other.allows(url)]


def test_a_caller_has_their_own_login_and_narrower_reach(site, other_site):
    with socket_server(host="localhost") as socket:
        attempt = (
            f"new Promise((done) => {{ const one = new WebSocket('{socket.url}'); one.onopen = one.onclose = done }})"
        )
        site["/"] = lambda hit: (
            f"""{hit.headers["Cookie"]}<script>tried = Promise.allSettled([{attempt},
            fetch("{other_site.url()}"), new Promise((done) => new Worker(URL.createObjectURL(new Blob(
            [`{attempt}.then(() => postMessage(1))`]))).onmessage = done)])</script>"""
        )
        own = Browser(
            site.url(), allowed_domains=["127.0.0.1", "localhost"], storage_state=login("own"), timeout=PATIENCE
        )
        with opened(own.for_caller(storage_state=login("ada"), allowed_domains=[site.origin, "a.test"])) as page:
            page.js("tried")
            assert page.see().text == "user=ada" and not other_site.hits and not socket.visitors
        with opened(own) as page:
            page.js("tried")
            assert page.see().text == "user=own" and other_site.hits and socket.visitors == 2
