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
from support.command import browsers, processes_using, sira_forked, sira_here
from support.model import FakeModel
from support.shop import buyer, orders, stock

EVENTS_IN_A_RUN = 22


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


@pytest.mark.parametrize("seed", range(int(os.environ.get("SIRA_KILLS", "3"))))
def test_a_kill_at_any_point_never_orders_twice(seed, launch, site, home, capfd, record_property):
    chance, journal, before = random.Random(seed), journal_of(home), browsers()
    events = chance.randrange(EVENTS_IN_A_RUN)
    wait_until(lambda: journal.read_bytes().count(b"\n") >= events or launch.exitcode is not None)
    time.sleep(chance.expovariate(1 / 0.03))
    launch.kill()
    launch.join()
    read_journal(journal.parent)

    ran = sira_here(capfd, "resume", journal.parent.name, "--json")
    was_unknown = ran.code == 3
    if was_unknown:
        assert ran.json["request"]["kind"] == "unknown_outcome"
        ran = sira_here(capfd, "resume", journal.parent.name, "--approve", "--json")

    record_property("ending", f"unknown={was_unknown} orders={len(orders(site))} status={ran.json['status']}")
    assert read_journal(journal.parent)[-1].result.status == ran.json["status"] != "paused"
    assert len(orders(site)) <= 1
    assert browsers() <= before
    assert was_unknown or (ran.code, len(orders(site))) == (0, 1)


def test_a_kill_just_after_the_order_arrives_stops_for_a_person(launch, site, home, capfd):
    site["/orders"] = lambda hit: launch.kill() or "ok"
    launch.join()
    run_id = journal_of(home).parent.name

    paused = sira_here(capfd, "resume", run_id, "--approve", "--json")
    assert (paused.code, paused.json["request"]["kind"]) == (3, "unknown_outcome")
    ended = sira_here(capfd, "resume", run_id, "--approve", "--json")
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
