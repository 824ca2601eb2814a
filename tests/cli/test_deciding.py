"""Restraining a run, and deciding on its writes, from the command line."""

import pytest

from sira.cli.terminal import Terminal
from sira.state import Command, Request
from sira.world.consents import harmless_kinds
from support.command import sira_here
from support.model import FakeModel, click, do, finish
from support.shop import buyer, orders, stock
from support.site import Reply

pytestmark = pytest.mark.heavy

ROWS = "<title>Inbox</title><p>Your inbox</p><table>{}</table>".format(
    "".join(
        f"""<tr><td>Letter {number}<td><button onclick="fetch('/letters/{number}/archive', {{method: 'POST'}})
        .then(() => this.after('.'))">Archive {word}</button>"""
        for number, word in ((1, "one"), (2, "two"))
    )
)
BOTH = [click("Archive one"), click("Archive two"), finish("Done.", "Your inbox")]


@pytest.fixture
def sira(site, capfd, monkeypatch):
    """With `policy`, it starts a run at `path`."""
    stock(site).pages |= {"/inbox": ROWS, "/letters/1/archive": "", "/letters/2/archive": ""}
    with FakeModel() as model:
        monkeypatch.setenv("OPENAI_BASE_URL", model.url)

        def call(*args, path=None, policy=None):
            if policy:
                replies = iter(policy) if isinstance(policy, list) else None
                model.scripts["policy"] = (lambda request: next(replies)) if replies else policy
                args = ("run", "Do it", "--url", site.url(path), *args)
            return sira_here(capfd, *args)

        yield call


def posts(site):
    return [hit.path for hit in site.hits if hit.method == "POST"]


def pasted(ran):
    """The command that a pause prints."""
    return next(line for line in ran.err.splitlines() if line.strip().startswith("sira resume")).split()[1:]


def test_a_dry_run_outranks_yes_and_shows_what_it_would_have_sent(sira, site):
    ran = sira("--dry-run", "--yes", path="/order", policy=buyer)
    assert (ran.code, posts(site)) == (0, [])
    assert f"POST {site.url('/orders')}" in ran.out and "Name: Ada" in ran.out
    assert "not done" in ran.out and "success" not in ran.out + ran.err


def test_a_resumed_run_stays_read_only(sira, site):
    script = [do("ask", "Which?"), click("Archive one"), do("give_up", "Refused.")]
    run_id = sira("--read-only", "--json", path="/inbox", policy=script).json["run_id"]
    loosened = sira("resume", run_id, "--answer", "One", "--set", "read_only=false")
    assert loosened.code == 2 and "keeps its setting read_only" in loosened.err
    ran = sira("resume", run_id, "--answer", "One", "--yes", "--json")
    assert (ran.code, posts(site), [write["fate"] for write in ran.json["writes"]]) == (1, [], ["refused"])
    assert "/letters/1/archive was held back" in ran.err


def test_a_restraint_that_is_given_on_resuming_stays_too(sira, site):
    run_id = sira("--json", path="/order", policy=buyer).json["run_id"]
    assert sira("resume", run_id, "--dry-run").code == 3
    ran = sira("resume", run_id, "--approve", "--json")
    assert (ran.code, ran.json["outcome"], posts(site)) == (0, "dry_run", [])


def test_the_printed_command_answers_its_own_question_and_no_other(sira, site):
    first = sira(path="/inbox", policy=BOTH)
    second = sira(*pasted(first))
    assert (second.code, posts(site)) == (3, ["/letters/1/archive"])
    assert "/letters/1/archive was sent (HTTP 200)" in second.err
    for command, cause in (pasted(first), "was answered before"), ([*pasted(first)[:-1], ""], "is not this run's"):
        again = sira(*command)
        assert (again.code, again.err.count("\n"), len(posts(site))) == (2, 1, 1)
        assert cause in again.err and pasted(second)[-1] in again.err

    unchecked = sira(*pasted(second)[:-2])
    assert (unchecked.code, len(posts(site))) == (0, 2)
    assert "/letters/2/archive" in unchecked.err.partition("decision")[0]


def test_a_kind_is_allowed_for_one_run_and_marked_for_its_namespace(sira, site):
    def paused(*flags):
        return sira("--json", *flags, path="/inbox", policy=BOTH).json

    assert (sira("resume", paused()["run_id"], "--allow").code, len(posts(site))) == (0, 2)
    asked = paused("--set", "namespace=ada")
    assert (sira("resume", asked["run_id"], "--harmless").code, len(posts(site))) == (0, 4)
    kind = asked["request"]["write"]["kind"]
    assert harmless_kinds("default", None) == set() and kind in sira("memory", "--namespace", "ada").out
    assert (paused("--set", "namespace=ada")["status"], len(posts(site))) == ("success", 6)
    assert (paused("--set", "namespace=ada", "--dry-run")["outcome"], len(posts(site))) == ("dry_run", 6)
    assert sira("memory", "forget", "--harmless", kind).code == 0
    assert paused("--set", "namespace=ada")["status"] == "paused"


def test_yes_answers_no_repeat(sira, site):
    asked = sira("--yes", "--json", path="/inbox", policy=[click("Archive one"), click("Archive one"), BOTH[-1]])
    assert (asked.code, len(posts(site))) == (3, 1)
    assert (sira("resume", asked.json["run_id"], "--yes").code, len(posts(site))) == (3, 1)
    assert (sira(*pasted(asked)).code, len(posts(site))) == (0, 2)


def test_only_a_person_can_say_that_a_write_did_not_arrive(sira, site):
    answers = iter([Reply("Too slow", 504), "<p>Thank you. Your order has been placed.</p>"])
    site["/orders"] = lambda hit: next(answers)

    def policy(request):
        return do("navigate", site.url("/order")) if "Too slow" in request.page else buyer(request)

    asked = sira("--yes", "--json", path="/order", policy=policy)
    assert asked.json["request"]["kind"] == "unknown_outcome" and "--retry" in asked.err
    assert (sira("resume", asked.json["run_id"], "--yes").code, len(orders(site))) == (3, 1)
    done = sira("resume", asked.json["run_id"], "--retry", "--yes", "--json")
    assert (done.code, [write["fate"] for write in done.json["writes"]]) == (0, ["refused", "sent"])


@pytest.mark.parametrize(
    ("kind", "keys", "decided"),
    [
        ("approval", ["r", "", "A"], "allow"),
        ("approval", ["harmless"], "harmless"),
        ("approval", ["e", "", "n"], "reject"),
        ("approval", ["l"], None),
        ("unknown_outcome", ["h", "e", "r"], "retry"),
        ("unknown_outcome", ["y"], "approve"),
    ],
)
def test_a_terminal_takes_the_keys_that_fit_the_question(monkeypatch, kind, keys, decided):
    for stream in ("stdin", "stderr"):
        monkeypatch.setattr(f"sys.{stream}.isatty", lambda: True)
    monkeypatch.setattr("builtins.input", iter(keys).__next__)
    decision = Terminal().decide(Request(kind=kind, message="Send it?", command=Command(name="click")))
    assert (decision and decision.type) == decided
