"""What real analytics and error libraries send is let through, and the write beside it is not."""

import pytest

from sira.tools.loop import wait
from support.holding import eventually, held, holding
from support.site import Reply

PAGE = """<title>Desk</title><label>Note <input id=note></label><button onclick="report(note.value)">Tell</button>
<button onclick="report(note.value); setTimeout(save, 300)">Save</button><script src=/b/reporters.js></script>
<script>const save = () => fetch('/notes', {method: 'POST', body: note.value})</script>"""
NAMES = [
    "amplitude",
    "bugsnag",
    "datadog",
    "mixpanel",
    "plausible",
    "posthog",
    "rollbar",
    "segment",
    "sentry",
    "snowplow",
]
PATHS = ["/r", "/r/a", "/r/t", "/r/e/", "/r/i/v0/e/", "/r/flags/", "/notes"]


@pytest.fixture(scope="module")
def browser():
    with holding(allowed_domains=["127.0.0.1"]) as driver:
        yield driver


@pytest.fixture
def desk(browser, widget_site):
    def open_with(library):
        widget_site.pages |= {"/desk": PAGE} | dict.fromkeys(PATHS, Reply('{"code": 200}'))
        browser.do("navigate", url=widget_site.url(f"/desk?{library}"))
        browser.do("type", "Note", text="Dear Ann")
        return browser

    yield open_with
    wait(browser.writes.take_back())


def reports(site):
    return [hit for hit in site.hits if hit.method == "POST" and hit.path.startswith("/r")]


@pytest.mark.parametrize("library", NAMES)
def test_a_librarys_reports_pass_and_the_write_is_held(browser, desk, widget_site, library):
    known = set(browser.writes.fates)
    page = desk(library)
    before = len(reports(widget_site))
    page.act("click", "Save")
    write = held(page)
    assert (write.url, widget_site.sent("/notes")) == (widget_site.url("/notes"), [])
    wait(page.writes.send(write))
    eventually(lambda: len(reports(widget_site)) > before or wait(page.writes.held()))
    page.do("navigate", url=widget_site.url("/notes"))  # some report as the page is left
    assert set(page.writes.fates) - known == {write.id}


def test_feedback_that_a_library_delivers_is_a_write(desk, widget_site):
    page = desk("sentryFeedback")
    page.act("click", "Tell")
    assert held(page).fields["Note"] == "Dear Ann"
    assert not any(b"Dear Ann" in hit.body for hit in widget_site.hits)
