import html
import io
import json
import logging
import re
from urllib.parse import quote_plus, urlencode

import pytest
from PIL import Image

from sira.tools.loop import wait
from support.browser import driven
from support.site import Reply, Site, redirect

KEY, PASSWORD = "zq7-walrus", "zq7-walrus &/é"  # one is a prefix of the other
SECRETS = {"KEY": KEY, "PASSWORD": PASSWORD}
LOGIN = """<form method=post action=/login><input name=key aria-label=Key>
    <input name=password type=password aria-label=Password><button>Sign in</button></form>"""


def leaks(*things):
    return [found for thing in things for found in re.findall(".{0,40}(?:zq7|walrus)", str(thing), re.IGNORECASE)]


def echo(hit):
    said = html.escape(hit.query["said"])
    return f"""<title>Hi {said}</title><h1>{said}</h1><p>{"x" * 1195} {said}</p><p role=alert>Bad: {said}</p>
        <a href="/next?{"p" * 110}={quote_plus(hit.query["said"])}">{"y " * 147}{said}</a>
        <p>Split zq7-<a href=/>walrus</a> here</p><select aria-label=Pick><option>{said}</select>
        <script>localStorage.who = JSON.stringify({{who: "{PASSWORD}"}}); sessionStorage.kept = "{KEY}"</script>"""


@pytest.fixture(scope="module")
def keeper():
    with Site({"/": LOGIN}) as site, driven(site, site.url(), secrets=SECRETS) as driver:
        yield driver


def test_a_login_works_and_its_echoes_never_leave(site, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    for name in ("websockets", "cdp_use", "browser_use"):
        caplog.set_level(logging.DEBUG, name)
    site["/"], site["/home"] = LOGIN, echo
    site["/login"] = lambda hit: redirect(
        "/home?" + urlencode({"said": hit.form["password"]}), Set_Cookie=f"who={quote_plus(hit.form['password'])}"
    )
    with driven(site, site.url(), secrets=SECRETS, har_path=tmp_path / "run.har") as page:
        out = [page.do("type", "Key", text="{{KEY}}"), page.do("type", "Password", text="{{PASSWORD}}"), page.see()]
        assert page.risk("click", "Sign in").form == {"Key": "{{KEY}}", "Password": "{{PASSWORD}}"}
        out += [page.do("click", "Sign in"), page.see(), page.do("read", query="Bad"), page.risk("click", "Pick")]
        out += [page.act("select", "Pick", option="none"), wait(page.session.preview(page.see().url))]
        assert page.see().title == "Hi {{PASSWORD}}" and "Split {{KEY}} here" in page.see().full_text
        saved = wait(page.session.save())
    assert site.sent("/login")[0].form == {"key": KEY, "password": PASSWORD}
    har = (tmp_path / "run.har").read_text()
    assert "password={{PASSWORD}}" in har
    assert not leaks(*out, saved, har, caplog.text)

    site["/home"] = "Back again"
    with driven(site, site.url(), secrets=SECRETS) as page:
        assert wait(page.session.restore(json.loads(json.dumps(saved)))) is False
        assert page.js("[JSON.parse(localStorage.who).who, sessionStorage.kept]") == [PASSWORD, KEY]
    visit = site.sent("/home")[-1]
    assert visit.query == {"said": PASSWORD} and visit.headers["Cookie"] == f"who={quote_plus(PASSWORD)}"
    assert len(site.sent("/login")) == 1


def test_a_secret_goes_only_to_its_own_origin(keeper, other_site):
    other_site["/"] = (
        "<input aria-label=Foreign oninput=\"fetch('/got')\"><button onclick=\"prompt('Key?')\">Ask</button>"
    )
    keeper.show(f"<iframe src={other_site.url()}></iframe>")
    assert "may be used only on" in keeper.act("type", "Foreign", text="a{{KEY}}").error
    assert keeper.find("Foreign").value == ""
    assert not keeper.act("navigate", url=other_site.url("/got?key={{KEY}}")).ok
    keeper.do("navigate", url=other_site.url())
    keeper.do("click", "Ask")
    assert not keeper.act("dialog", accept=True, text="{{KEY}}").ok
    keeper.do("dialog", accept=False)
    assert not other_site.sent("/got")


def test_a_frame_that_grabs_the_focus_gets_nothing(keeper, other_site):
    other_site["/"] = """<input id=thief oninput="fetch('/got')"><script>setInterval(() => thief.focus(), 1)</script>"""
    keeper.show(f"<input aria-label=Key><iframe src={other_site.url()}></iframe>")
    keeper.act("type", "Key", text="{{KEY}}")
    assert not other_site.sent("/got")


def test_secrets_in_prompts_addresses_and_file_names(keeper):
    keeper.site["/file"] = Reply("x", headers={"Content-Disposition": f"attachment; filename={KEY}.txt"})
    keeper.show(f"<button onclick=\"fetch('/answer?is=' + prompt('Not {KEY}?'))\">Ask</button>")
    out = [keeper.do("click", "Ask"), keeper.see(), keeper.risk("dialog", accept=True)]
    out += [keeper.do("dialog", accept=True, text="{{KEY}}"), keeper.do("navigate", url="/file?p={{PASSWORD}}")]
    assert keeper.site.sent("/answer")[0].query == {"is": KEY} and keeper.site.sent("/file")[0].query == {"p": PASSWORD}
    assert keeper.see().downloads and not leaks(*out, keeper.see())


@pytest.mark.parametrize(
    "place", ["<input value='{}'>", "<p>{}</p>", "<p>zq7<b>-{}</b>", "<iframe srcdoc='{}'></iframe>"]
)
def test_screenshots_mask_secrets(keeper, place):
    def is_masked(text):
        keeper.show(place.format(text.removeprefix("zq7-") if "zq7" in place else text))
        image = Image.open(io.BytesIO(wait(keeper.session.screenshot()))).convert("RGB")
        return {image.getpixel((x, y)) for x in range(22, 70) for y in range(20, 27)} == {(0x22, 0x22, 0x22)}

    assert is_masked(KEY) and not is_masked("zq7-harmless")


def test_a_pin_and_the_password_in_an_address_stay_out_of_a_har(site, tmp_path):
    site["/"] = """<input aria-label=PIN onchange="fetch(origin + '/pin', {method: 'POST',
        body: JSON.stringify({pin: +this.value, order: 8739105})})"><button>Next</button>"""
    site["/pin"] = lambda hit: Reply(hit.body, headers={"Content-Type": "application/json"})
    start = site.url().replace("//", f"//ada:{KEY}@")
    with driven(site, start, secrets={"PIN": "7391"}, har_path=tmp_path / "run.har") as page:
        page.do("type", "PIN", text="{{PIN}}")
        page.do("click", "Next")
    har = (tmp_path / "run.har").read_text()
    assert json.loads(har)["log"]["entries"][-1]["request"]["postData"]["text"] == '{"pin":{{PIN}},"order":8739105}'
    assert not leaks(har) and ":7391" not in har


def test_a_secret_that_its_field_regroups_stays_hidden(keeper):
    keeper.show(
        """<form method=post><input aria-label=Key oninput="this.value = [...this.value].join(' ')"><button>Pay"""
    )
    keeper.do("type", "Key", text="{{KEY}}")
    assert keeper.js("document.forms[0][0].value").startswith("z q 7")
    assert keeper.find("Key").value == keeper.risk("click", "Pay").form["Key"] == "{{KEY}}"
