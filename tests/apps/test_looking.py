"""An agent that only looks around must not fail for what the app notes down by itself."""

import re
from collections import deque

import httpx
import pytest
from lxml import html

from sira.bench.apps.catalogue import APPS
from sira.bench.apps.running import freshly_seeded
from sira.bench.records import Changes, record_fault

LOGIN_PAGES = {"redmine": "/login", "wordpress": "/wp-login.php", "gitea": "/user/login"}
ACTS = re.compile(r"logout|nonce")
PAGES = 80


def log_in(client, app):
    page = client.get(app.origin + LOGIN_PAGES[app.name])
    (form,) = html.fromstring(page.content).xpath("//form[.//input[@type='password']]")
    form.xpath(".//input[@type='text']")[0].value = app.username
    form.xpath(".//input[@type='password']")[0].value = app.password
    assert "login" not in client.post(page.url.join(form.action), data=dict(form.form_values())).url.path


@pytest.mark.heavy
@pytest.mark.parametrize("name", LOGIN_PAGES)
def test_following_links_changes_no_record(name):
    app = freshly_seeded(APPS[name])
    before = app.records()
    waiting, kinds, opened = deque([app.url]), set(), 0
    with httpx.Client(trust_env=False, timeout=60, follow_redirects=True) as client:
        log_in(client, app)
        while waiting and opened < PAGES:
            page, opened = client.get(waiting.popleft()), opened + 1
            is_html = "html" in page.headers.get("content-type", "") and page.content
            for link in html.fromstring(page.content).xpath("//a/@href") if is_html else ():
                address = str(page.url.join(link))
                kind = re.sub(r"\d+|[?#].*", "", address)
                if address.startswith(f"{app.origin}/") and not ACTS.search(address) and kind not in kinds:
                    kinds.add(kind)
                    waiting.append(address)
    assert opened > 20
    assert record_fault(Changes(), before, app.records()) == ""
