"""Basic auth, a company's own certificate, one-time codes and the viewport, from Python and the command line."""

import base64
import datetime
import json
import ssl
import time

import pyotp
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from sira import Browser, Secret, create_sira
from sira.tools.secrets import Vault
from support.browser import driven
from support.command import sira_here
from support.model import FakeModel, chain, click, do, fill, finish
from support.site import Reply, Site, redirect

LOGIN, KEY = "ada:zq7:wälrus", "JBSWY3DPEHPK3PXP"
TOKEN = base64.b64encode(LOGIN.encode()).decode()
DEMAND = Reply("Who are you?", 401, {"WWW-Authenticate": 'Basic realm="staff"'})


def guarded(page):
    return lambda hit: page if hit.headers["Authorization"] == f"Basic {TOKEN}" else DEMAND


@pytest.fixture
def secure_site(tmp_path):
    """Its certificate is signed by itself."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=intranet"), datetime.timedelta(1)
    certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    pem = serialization.Encoding.PEM
    (tmp_path / "site.pem").write_bytes(
        certificate.sign(key, hashes.SHA256()).public_bytes(pem)
        + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "site.pem")
    site = Site()
    site._server.socket = context.wrap_socket(site._server.socket, server_side=True, do_handshake_on_connect=False)
    site._server.handle_error = lambda *_: None  # a browser that refuses the certificate breaks off
    site.origin = site.origin.replace("http", "https")
    with site:
        yield site


def test_basic_auth_goes_to_its_origin_only(site):
    site["/"], site["/other"] = guarded(f"Welcome. You sent {TOKEN}, which means {LOGIN}"), DEMAND
    with Site({"/": guarded("Next door")}) as neighbour, driven(site, site.url(), basic_auth=LOGIN) as page:
        assert page.see().text == "Welcome. You sent {{BASIC_AUTH_TOKEN}}, which means ada:{{BASIC_AUTH_PASSWORD}}"
        site["/away"] = redirect(neighbour.url())
        assert f"given for {site.origin} only" in page.act("navigate", url="/away").error
        assert "refused the name and password" in page.act("navigate", url=site.url("/other")).error
    assert [hit.headers["Authorization"] for hit in neighbour.hits] == [None] and len(site.sent("/other")) < 4


def test_a_callers_address_does_not_move_basic_auth(site):
    options = Browser("https://a.test", basic_auth=("ada", "zq7")).for_caller(start_url=site.url())._options
    assert options.basic_auth.is_for("https://a.test/x") and not options.basic_auth.is_for(site.url())
    assert options.vault.redact("zq7") != "zq7" and not options.vault.offered


def test_a_401_and_a_certificate_error_say_what_to_do(page, secure_site):
    page.site["/"], page.site["/api"] = DEMAND, Reply("No token", 401, {"WWW-Authenticate": "Bearer"})
    result = page.act("navigate", url=page.site.url())
    assert result.status == 401 and "--basic-auth" in result.error and "basic_auth=" in page.see().text
    assert "basic" not in page.act("navigate", url="/api").error + page.see().text
    assert "--ignore-https-errors" in page.act("navigate", url=secure_site.url()).error
    assert "ignore_https_errors=True" in page.see().text and not secure_site.hits


def test_the_flags_survive_a_resume_and_no_secret_is_stored(secure_site, home, monkeypatch, capfd):
    site = secure_site
    site["/"] = guarded(
        """<form method=post action=/in><input aria-label=Code name=code><button>Sign in</button></form>"""
    )
    site["/in"] = lambda hit: redirect(f"/home?code={hit.form['code']}")
    site["/home"] = guarded("""<form method=post action=/close><input type=hidden name=size id=size>
        <button>Delete account</button></form><script>size.value = [innerWidth, innerHeight];
        document.write("Your code was", location.search)</script>""")
    site["/close"] = guarded("Closed.")

    def policy(request):
        if "Sign in" in request.page:
            return chain(fill("Code", "{{CODE}}"), click("Sign in"))
        return click("Delete account") if "Delete account" in request.page else finish("Closed.", "Closed.")

    monkeypatch.setenv("STAFF", LOGIN)
    monkeypatch.setenv("CODE", f"totp:{KEY}")
    flags = ["--basic-auth", "STAFF", "--ignore-https-errors", "--viewport", "900x700", "--page-timeout", "60"]
    began = time.time()
    with FakeModel(policy=policy) as model:
        task = ["run", "Close my account", "--url", site.url(), "--base-url", model.url, "--model", "fake"]
        runs = [sira_here(capfd, *task, "--secret", "CODE", "--json", *flags)]
        while runs[-1].code == 3 and len(runs) < 4:
            runs.append(sira_here(capfd, "resume", runs[0].json["run_id"], "--approve", "--json"))
    assert (runs[0].code, runs[-1].code) == (3, 0), runs[-1]
    code = site.sent("/in")[0].form["code"]
    assert code in {pyotp.TOTP(KEY).at(moment) for moment in range(int(began), int(time.time()) + 1)}
    assert site.sent("/close")[-1].form == {"size": "900,700"}
    assert json.loads(next(home.glob("runs/*/job.json")).read_text())["browser"]["timeout"] == 60
    stored = [path.read_bytes().decode("latin-1") for path in home.rglob("*") if path.is_file()]
    for text in [*stored, *(request.text for request in model.requests), repr(runs), repr(site.sent("/in")[0].form)]:
        assert not [secret for secret in ("zq7", TOKEN, KEY) if secret in text]
    assert not [text for text in [*stored, *(request.text for request in model.requests)] if f"code={code}" in text]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--basic-auth", "ada:hunter2"], "name of an environment variable"),
        (["--basic-auth", "NO_SUCH_VARIABLE"], "is not set"),
        (["--viewport", "wide"], "such as 1920x1080"),
        (["--viewport", "10x10"], "200 to 8000"),
        (["--page-timeout", "0"], "positive number"),
        (["--page-timeout", "nan"], "positive number"),
    ],
)
def test_bad_flags(flags, cause, capfd):
    ran = sira_here(capfd, "run", "Look", "--url", "http://127.0.0.1:1", "--model", "embedded", *flags)
    assert ran.code == 2 and cause in ran.err and "hunter2" not in ran.err and ran.err.count("\n") == 1


@pytest.mark.parametrize(
    ("value", "code"),
    [  # RFC 6238, appendix B, at 59 seconds
        ("totp:gezd gnbv gy3t qojq gezd gnbv gy3t qojq", "287082"),
        ("otpauth://totp/A:ada?secret=GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ&issuer=B&digits=8&color=red", "94287082"),
        (f"otpauth://totp/a?algorithm=SHA256&digits=8&secret={'GEZDGNBVGY3TQOJQ' * 3}GEZA====", "46119246"),
    ],
)
def test_a_key_gives_its_code_and_both_are_hidden(value, code, monkeypatch):
    monkeypatch.setattr(pyotp.TOTP, "now", lambda self: self.at(59))
    vault = Vault({"CODE": Secret(value, ["https://a.test"])})
    assert vault.reveal("{{CODE}}", "https://a.test") == code
    for echo in (code, f"{code[:3]} {code[3:]}", " ".join(code), value):
        assert vault.redact(f"<{echo}>") == "<{{CODE}}>"
    with pytest.raises(PermissionError):
        vault.reveal("{{CODE}}", "https://b.test")


def test_a_page_that_shows_the_key_itself_does_not_reveal_it():
    assert Vault({"CODE": f"totp:{KEY}"}, "https://a.test").redact("Key: jbsw y3dp ehpk 3pxp.") == "Key: {{CODE}}."


@pytest.mark.heavy
@pytest.mark.parametrize("form", ["method=post action=/in", 'onsubmit="event.preventDefault(); enter()"'])
def test_a_login_that_timed_out_may_be_tried_again(site, form):
    site["/"] = f"""<form {form}><input aria-label=Password type=password name=password><button>Sign in</button></form>
        <script>enter = () => fetch("/in?at=" + Date.now()).then(() => document.body.innerText = "Welcome")</script>"""
    site["/in"] = lambda hit: time.sleep(60 * (len(site.sent("/in")) == 1)) or "Welcome"
    with FakeModel(policy=[click("Sign in"), click("Sign in"), finish("In.", "Welcome")]) as model:
        result = create_sira(model.chat(), Browser(site.url(), timeout=6)).invoke({"messages": "Sign in"})["result"]
    assert (result.status, len(site.sent("/in"))) == ("success", 2)


@pytest.mark.heavy
def test_a_form_that_sends_only_once_may_be_tried_again_on_a_fresh_page(site):
    site["/"] = """<form method=post action=/in onsubmit="return !this.sent && (this.sent = true)">
        <input aria-label=Password type=password name=password><button>Sign in</button></form>"""
    site["/in"] = lambda hit: time.sleep(60 * (len(site.sent("/in")) == 1)) or "Welcome"
    script = [
        click("Sign in"),
        click("Sign in"),
        do("navigate", site.url()),
        click("Sign in"),
        finish("In.", "Welcome"),
    ]
    with FakeModel(policy=script) as model:
        result = create_sira(model.chat(), Browser(site.url(), timeout=6)).invoke({"messages": "Sign in"})["result"]
    assert (result.status, len(site.sent("/in"))) == ("success", 2)
    assert "load the page afresh" in model.asked("policy")[2].text
