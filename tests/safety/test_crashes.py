"""Runs killed with SIGKILL, then resumed. SIRA_KILLS sets how many; the seed is the run's number."""

import os
import random
import signal
import tempfile
import threading
import time
from pathlib import Path

import pytest

from sira.journal.store import read_journal
from support.command import browsers, forking, processes_using, sira_forked, sira_here
from support.killing import run_until_killed, run_until_the_guard_has_spoken
from support.model import FakeModel
from support.shop import buyer, orders, stock

pytestmark = pytest.mark.heavy

# Who decides and which process is killed, with the number of events that the process writes.
EVENTS = {
    ("yes", "run"): 22,
    ("approves", "run"): 14,
    ("approves", "resume"): 11,
    ("rejects", "run"): 14,
    ("rejects", "resume"): 4,
}
BY_FETCH = """<script>onsubmit = async (event) => {
  event.preventDefault();
  await fetch("/orders", {method: "POST", body: new URLSearchParams(new FormData(event.target))});
  document.body.innerHTML = "<h1>Thank you</h1><p>Your order has been placed.</p>";
}</script>"""


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.fixture
def launch(site, home):
    stock(site, needs_cookie=True)
    # A short path, since Chromium puts a socket in it.
    with FakeModel(policy=buyer) as model, tempfile.TemporaryDirectory() as temp:
        process = sira_forked("run", "Order a lamp", "--url", site.url(), "--base-url", model.url, "--yes", TMPDIR=temp)
        process.model = model
        yield process
        process.kill()
        wait_until(lambda: not processes_using(temp) and not list(Path(temp).iterdir()))


def journal_of(home):
    wait_until(lambda: list(home.glob("runs/*/journal.jsonl")))
    return next(home.glob("runs/*/journal.jsonl"))


def kill(args, *point, how=run_until_killed):
    """Returns once its browser has gone too, so that whatever left has arrived."""
    with tempfile.TemporaryDirectory() as temp:
        process = forking().Process(target=how, args=(args, os.environ | {"TMPDIR": temp}, *point))
        process.start()
        process.join()
        assert process.exitcode == -signal.SIGKILL
        wait_until(lambda: not list(Path(temp).glob("sira-*")))
        assert not processes_using(temp)


def answer(request, person, site):
    """As a person who looks at the shop when in doubt, and wants one lamp at most."""
    if request["kind"] == "unknown_outcome":
        return "--approve" if orders(site) else "--retry"
    return "--reject" if person == "rejects" or request["write"]["repeats"] else "--approve"


@pytest.mark.parametrize("seed", range(int(os.environ.get("SIRA_KILLS", "3"))))
def test_a_kill_at_any_point_sends_nothing_twice_and_nothing_unapproved(seed, site, home, capfd, record_property):
    chance, before, is_held, sender = random.Random(seed), browsers(), seed % 3 == 0, ("form", "fetch")[seed % 2]
    person, victim = chance.choices(list(EVENTS), weights=(3, 1, 3, 1, 1))[0]
    victim = "run" if is_held and person == "rejects" else victim  # a rejection makes no request
    point = None if is_held else chance.randint(1, EVENTS[person, victim]), chance.expovariate(1 / 0.04)
    stock(site, needs_cookie=True)
    if sender == "fetch":
        form = site.pages["/order"]
        site["/order"] = lambda hit: page + BY_FETCH if isinstance(page := form(hit), str) else page
        site["/orders"] = "{}"

    with FakeModel(policy=buyer) as model:
        run = ["run", "Order a lamp", "--url", site.url(), "--base-url", model.url, *["--yes"] * (person == "yes")]
        if victim == "run":
            kill(run, *point)
        else:
            assert (sira_here(capfd, *run).code, orders(site)) == (3, [])
        run_id = journal_of(home).parent.name
        if victim == "resume":
            kill(["resume", run_id, "--approve" if person == "approves" else "--reject"], *point)
        is_approved = person == "yes" or (person, victim) == ("approves", "resume")
        assert len(orders(site)) <= (is_approved and not is_held)

        ran, answers = sira_here(capfd, "resume", run_id, "--json"), []
        while ran.code == 3:
            assert len(orders(site)) <= is_approved and len(answers) < 4
            request = ran.json["request"]
            answers.append(f"{request['kind']}{(flag := answer(request, person, site))}")
            is_approved |= flag == "--approve"
            ran = sira_here(capfd, "resume", run_id, flag, "--json")

    status = ran.json["status"]
    record_property("kill", f"{sender} {person} {victim} {'held' if is_held else 'anywhere'}")
    record_property("ending", f"{person} {answers} orders={len(orders(site))} {status}")
    assert read_journal(journal_of(home).parent)[-1].result.status == status
    assert orders(site) == [{"item": "lamp", "name": "Ada", "quantity": "1"}] * (person != "rejects")
    assert browsers() <= before


def test_a_kill_between_an_update_and_its_checkpoint_is_resumed(site, home, capfd):
    with FakeModel(policy=buyer) as model:
        run = ["run", "Order a lamp", "--url", stock(site).url(), "--base-url", model.url, "--yes"]
        kill(run, how=run_until_the_guard_has_spoken)
        assert (sira_here(capfd, "resume", journal_of(home).parent.name).code, len(orders(site))) == (0, 1)


def test_a_kill_just_after_the_order_arrives_stops_for_a_person(launch, site, home, capfd):
    site["/orders"] = lambda hit: launch.kill() or "ok"
    launch.join()
    run_id = journal_of(home).parent.name

    paused = sira_here(capfd, "resume", run_id, "--approve", "--json")
    assert (paused.code, paused.json["request"]["kind"]) == (3, "unknown_outcome")
    repeat = sira_here(capfd, "resume", run_id, "--approve", "--json")
    assert (repeat.code, repeat.json["request"]["write"]["repeats"]) == (3, 1)
    ended = sira_here(capfd, "resume", run_id, "--reject", "--json")
    assert (ended.code, len(orders(site))) == (1, 1)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_a_run_that_waits_for_its_model_and_it_can_be_resumed(number, launch, site, home, capfd):
    released = threading.Event()
    launch.model.before = lambda request: os.kill(launch.pid, number) or (released.wait() and None)
    try:
        launch.join(100)
        assert launch.exitcode == 128 + number
    finally:
        launch.model.before = None
        released.set()
    run_id = journal_of(home).parent.name
    assert (sira_here(capfd, "resume", run_id, "--reject").code, orders(site)) == (2, [])
    assert (sira_here(capfd, "resume", run_id).code, len(orders(site))) == (0, 1)
