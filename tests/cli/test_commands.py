import os
import pty
import socket
import subprocess
import sys

import pytest

from support.command import SIRA, sira, sira_here
from support.model import FakeModel, error, finish
from support.shop import buyer, orders, stock


def test_help_loads_nothing_heavy():
    script = "import sys, sira.cli.main as cli\ntry: cli.main(sys.argv[1:])\nfinally: print(*sys.modules)"
    for args in ["--help"], ["run", "--help"]:
        out = subprocess.run([sys.executable, "-Pc", script, *args], capture_output=True, text=True, check=True).stdout
        assert "usage: sira" in out
        assert not {"pydantic", "langgraph", "browser_use", "numpy", "rich"} & set(out.split())


def test_the_demo_rehearses_and_holds_a_write_with_no_key_and_no_terminal():
    ran = sira("demo")
    assert ran.code == 0, ran.err
    assert all(words in ran.out for words in ("45 days", "It would have sent", "/orders", "Quantity: 2"))
    assert all(words in ran.err for words in ("embedded", "belief", "rehearsal:", "score", "has received 0 orders"))


@pytest.mark.heavy
def test_with_no_terminal_it_exits_3_and_another_process_goes_on(site, capfd, monkeypatch):
    stock(site, needs_cookie=True)
    with FakeModel(policy=buyer) as model:
        monkeypatch.setenv("OPENAI_BASE_URL", model.url)
        paused = sira("run", "Order a lamp", "--url", site.url(), "--json")
        run_id = paused.json["run_id"]
        assert (paused.code, paused.json["status"], orders(site)) == (3, "paused", [])
        assert f"sira resume {run_id} --approve" in paused.err
        assert "Name: Ada" in paused.err

        assert sira_here(capfd, "resume", run_id).code == 3
        done = sira_here(capfd, "resume", run_id, "--edit", "Quantity=2", "--json")
        assert (done.code, done.json["answer"]) == (0, "Ordered.")
        assert done.json["usage"]["requests"] == len(model.requests)
        assert sira_here(capfd, "resume", run_id, "--approve", "--json").json == done.json
        assert [order["quantity"] for order in orders(site)] == ["2"]

        asked = len(model.requests)
        again = sira_here(capfd, "replay", run_id, "--data", "name=Grace", "--json")
        assert again.code == 3
        assert sira_here(capfd, "resume", again.json["run_id"], "--approve").code == 0
        assert (orders(site)[1:], len(model.requests)) == ([{"item": "lamp", "name": "Grace", "quantity": "2"}], asked)

        again = sira_here(capfd, "replay", run_id, "--json")
        assert sira_here(capfd, "resume", again.json["run_id"], "--reject").code == 1
        assert len(orders(site)) == 2


@pytest.mark.heavy
def test_at_a_terminal_it_asks_and_can_go_step_by_step(site):
    stock(site)
    keyboard, terminal = pty.openpty()
    with FakeModel(policy=buyer) as model:
        command = [*SIRA, "run", "Order a lamp", "--url", site.url("/order"), "--base-url", model.url, "--step"]
        with subprocess.Popen(command, stdin=terminal, stderr=terminal, stdout=subprocess.PIPE) as process:
            os.close(terminal)
            for prompt, reply in (b"Next: type", b"\n"), (b"Next: click", b"\n"), (b"[y]es", b"y\n"):
                screen = b""
                while prompt not in screen:
                    screen += os.read(keyboard, 4096)
                assert orders(site) == []
                os.write(keyboard, reply)
            out, _ = process.communicate()
    os.close(keyboard)
    assert (process.returncode, out.splitlines()[0], len(orders(site))) == (0, b"Ordered.", 1)


def test_page_text_cannot_steer_the_terminal(site, capfd):
    site["/"] = "<p>Hello [bold]there</p>"
    with FakeModel(policy=finish("\x1b]0;owned\x07Hello [bold]there", "Hello")) as model:
        ran = sira_here(capfd, "run", "Read it", "--url", site.url(), "--base-url", model.url)
    assert "\x1b]" not in ran.out + ran.err
    assert "Hello [bold]there" in ran.out


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["run"], "GOAL"),
        (["run", " ", "--url", "URL"], "No goal"),
        (["run", "Go"], "--url"),
        (["run", "Go", "--url", "not a url"], "not a url"),
        (["run", "Go", "--url", "CLOSED"], "127.0.0.1"),
        (["run", "Go", "--url", "URL", "--mode", "fast"], "Unknown mode"),
        (["run", "Go", "--url", "URL", "--set", "speed=9"], "Unknown setting"),
        (["run", "Go", "--url", "URL", "--set", "depth"], "KEY=VALUE"),
        (["run", "Go", "--url", "URL", "--max-steps", "0"], "max_steps"),
        (["run", "Go", "--url", "URL", "--model", "gpt-6.1-terra"], "OPENAI_API_KEY"),
        (["run", "Go", "--url", "URL", "--secret", "NOT_SET"], "NOT_SET"),
        (["run", "Go", "--url", "URL", "--knowledge", "missing.txt"], "missing.txt"),
        (["run", "Go", "--url", "URL", "--schema", "missing.json"], "missing.json"),
        (["resume", "nothing"], "no run"),
        (["replay", "nothing"], "no run"),
        (["dance"], "dance"),
    ],
)
def test_bad_input_gets_one_line_and_exit_code_2(site, capfd, args, cause):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        urls = {"URL": site.url(), "CLOSED": f"http://127.0.0.1:{closed.getsockname()[1]}/"}
        ran = sira_here(capfd, *(urls.get(arg, arg) for arg in args))
    assert (ran.code, ran.out, len(ran.err.splitlines())) == (2, "", 1)
    assert cause in ran.err


def test_no_browser_is_a_set_up_error(site, capfd, monkeypatch):
    monkeypatch.setenv("SIRA_CHROMIUM", "/no/such/browser")
    ran = sira_here(capfd, "run", "Go", "--url", site.url())
    assert (ran.code, len(ran.err.splitlines())) == (2, 1)
    assert "/no/such/browser" in ran.err


def test_a_bad_key_is_a_set_up_error_after_one_request(site, capfd):
    site["/"] = "<p>Hello</p>"
    with FakeModel(before=lambda request: error(401, "Incorrect API key provided.", "invalid_api_key")) as model:
        ran = sira_here(capfd, "run", "Go", "--url", site.url(), "--base-url", model.url, "--json")
    assert (ran.code, ran.json["status"], len(model.requests)) == (2, "failed", 1)
    assert "key" in ran.err.splitlines()[-1]
