import pytest
from hypothesis import given
from hypothesis import strategies as st

from sira.errors import SetupError
from sira.tools.browser.traffic.allowlist import Allowlist
from support.browser import driven
from support.site import Reply, Site, redirect

labels = st.from_regex(r"[a-z][a-z0-9]{0,7}", fullmatch=True)
domains = st.builds("{}.{}".format, labels, labels)


@given(domains, labels, st.sampled_from(["http", "https", "wss"]), st.sampled_from(["", ":8443"]))
def test_a_domain_covers_itself_and_its_subdomains(domain, label, scheme, port):
    allowlist = Allowlist([domain])
    for host in (domain, f"{label}.{domain}", domain.upper(), f"{domain}.", f"user:pw@{domain}"):
        assert allowlist.allows(f"{scheme}://{host}{port}/path?to=elsewhere.test")


@given(domains, labels)
def test_look_alikes_are_refused(domain, label):
    other = f"{label}.not-listed"
    for rest in (
        f"{label}{domain}",
        f"{domain}.{other}",
        f"{domain}@{other}",
        f"{domain}:80@{other}",
        f"{other}\\@{domain}",
        f"{other}\\.{domain}",
        f"{other}%2F.{domain}",
        *(f"{other}{separator}.{domain}" for separator in "/?#"),
    ):
        assert not Allowlist([domain]).allows(f"https://{rest}/")


@given(st.text())
def test_any_text_gets_an_answer_and_no_text_escapes(text):
    assert not Allowlist(["listed.test"]).allows(f"http://other.test/{text}")
    assert not Allowlist(["listed.test"]).allows(text) or "listed.test" in text.lower()


@pytest.mark.parametrize(
    ("entry", "url", "allowed"),
    [
        ("*.shop.test", "https://a.b.shop.test/", True),
        ("https://shop.test", "http://shop.test/", False),
        ("shop.test:8443", "https://shop.test/", False),
        ("shop.test:443", "https://shop.test/", True),
        ("bücher.test", "https://xn--bcher-kva.test/", True),
        ("[::1]", "http://[::1]:8000/", True),
        ("127.0.0.1", "http://a.127.0.0.1/", False),
    ],
)
def test_entries(entry, url, allowed):
    assert Allowlist([entry]).allows(url) is allowed


@pytest.mark.parametrize("entry", ["", "*", "a b", "ftp://shop.test", "shop.test:port", "sh*p.test"])
def test_bad_entries(entry):
    with pytest.raises(SetupError, match="Bad allowed domain"):
        Allowlist([entry])


@pytest.fixture(scope="module")
def fenced():
    with Site() as site, driven(site, allowed_domains=[site.origin]) as driver:
        yield driver


@pytest.fixture(params=["localhost", "127.0.0.1"], ids=["other host", "other port"])
def outside(request):
    with Site({"/": "Outside"}, host=request.param) as served:
        yield served


def test_every_way_out_is_blocked_and_reported(fenced, outside):
    fenced.site["/hop"] = redirect(outside.url())
    fenced.show(f"""<a href={outside.url()}>link</a><a href=/hop>redirect</a><a
          href={outside.url()} target=_blank>tab</a>
        <button onclick="location = '{outside.url()}'">script</button>
        <button onclick="window.open('{outside.url()}')">popup</button>
        <form method=post action={outside.url()}><button>form</button></form>""")
    results = [fenced.act("click", name) for name in ("link", "redirect", "tab", "script", "popup", "form")]
    results += [fenced.act("navigate", url=url) for url in (outside.url(), "/hop")]
    assert all(not result.ok and "not in the allowed domains" in result.error for result in results)
    assert [tab.url for tab in fenced.see().tabs] == [fenced.site.url()]
    assert not outside.hits


def test_nothing_that_a_page_embeds_or_fetches_leaves(fenced, outside):
    url, socket = outside.url(), outside.url().replace("http", "ws")
    script = f"fetch('{url}').catch(() => {{}}).then(() => postMessage(1))"
    fenced.site["/worker.js"] = Reply(script, headers={"Content-Type": "text/javascript"})
    fenced.site["/"] = f"""<iframe src={url}></iframe><img src={url}><script src={url}></script>
        <link rel=prefetch href={url}><script type=speculationrules>{{"prefetch": [{{"urls": ["{url}"]}}]}}</script>
        <script>navigator.sendBeacon("{url}"); tried = Promise.allSettled([fetch("{url}"),
          new Promise((done) => new Worker("/worker.js").onmessage = done),
          new Promise((done) => new WebSocket("{socket}").onclose = done)])</script>"""
    assert "a frame was blocked" in fenced.do("navigate", url=fenced.site.url()).summary
    fenced.js("tried")
    assert not outside.hits


def test_local_schemes_are_refused_unless_allowed(page, tmp_path):
    file = tmp_path / "note.html"
    file.write_text("<p>On disk")
    page.show(f"<a href={file.as_uri()}>File</a>")
    for url in (file.as_uri(), f"view-source:{file.as_uri()}", "chrome://version", "javascript:1", "data:text/html,x"):
        assert "not allowed" in page.act("navigate", url=url).error
    page.act("click", "File")
    assert page.see().url == page.site.url()
    with driven(start_url=file.as_uri(), allow_files=True) as reader:
        assert reader.see().text == "On disk"
