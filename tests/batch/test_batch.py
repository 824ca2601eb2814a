import csv
import json
import socket
import threading
from contextlib import suppress

import psutil
import pytest

from sira.bench.local_cluster import local_cluster
from sira.runner.batch.attempt import attempt
from sira.runner.batch.pool import Done
from sira.runner.database import fetch_run
from support.chores import is_gone, until
from support.command import files_holding, sira_here
from support.model import FakeModel, do, finish
from support.shop import buyer, orders, stock
from support.site import redirect

pytestmark = pytest.mark.heavy


def policy(request):
    if "Buy for " in request.text:
        return buyer(request, "Bob" if "Buy for Bob" in request.text else "Ada")
    return do("give_up", "No way") if "Fly to Mars" in request.text else finish("It costs $30.", "The lamp costs $30.")


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "test-key")
    with FakeModel(policy=policy) as served:
        yield served


@pytest.fixture
def batch(site, model, tmp_path, capfd):
    def run(text, *flags):
        (tmp_path / "tasks.csv").write_text(text)
        common = ["--url", stock_url, "--base-url", model.url, "--out", tmp_path / "out", "--json"]
        ran = sira_here(capfd, "batch", tmp_path / "tasks.csv", *common, *flags)
        ran.rows = [json.loads(line) for line in (tmp_path / "out" / "results.jsonl").read_text().splitlines()]
        return ran

    stock_url = stock(site).url("/order")
    return run


def work_in_this_process(monkeypatch):
    """Where the workers are not what is tested, this saves the seconds that each takes to import."""

    def run_all(work, items, **_):
        for item in items:
            outcome = attempt(work, item)
            yield Done(item, outcome.value, outcome.error, 1)

    monkeypatch.setattr("sira.runner.batch.dispatch.run_all", run_all)


def kill_workers():
    for child in psutil.Process().children():
        with suppress(psutil.NoSuchProcess):
            if "spawn_main" in " ".join(child.cmdline()):
                child.kill()
                until(lambda child=child: is_gone(child.pid))


def test_a_batch_is_run_judged_and_taken_up_again(batch, site, model, tmp_path, monkeypatch):
    first = batch("goal,expect\nPrice,$30\nPrice,$31\nFly to Mars\nBuy for Ada\n", "--workers", 2)
    assert [(row["row"], row["status"], row["passed"]) for row in first.rows] == [
        (2, "success", True),
        (3, "success", False),
        (4, "failed", False),
        (5, "paused", False),
    ]
    assert (first.code, first.json["passed"], first.json["failed"], first.json["paused"]) == (1, 1, 2, 1)
    assert f"sira resume {first.rows[3]['run_id']}" in first.err and orders(site) == []
    with (tmp_path / "out" / "results.csv").open(encoding="utf-8-sig") as file:
        assert [row["unmet"] for row in csv.DictReader(file)][:2] == ["", "the answer lacks '$31'"]

    work_in_this_process(monkeypatch)
    asked = len(model.requests)
    edited = "goal,expect\nBuy for Ada\nPrice,$30\nPrice,30\n"
    second = batch(edited)
    assert (second.code, second.json["skipped"], len(model.requests)) == (3, 2, asked)
    assert [row["row"] for row in second.rows] == [2, 3, 4, None]

    third = batch(edited, "--yes")
    assert (third.code, [order["name"] for order in orders(site)]) == (0, ["Ada"])
    assert third.rows[0]["run_id"] == first.rows[3]["run_id"]

    fourth = batch("goal,expect\nBuy for Ada,Refunded\nFly to Mars\n", "--yes", "--redo", "failed")
    assert "row 2 is not started again" in fourth.err and len(orders(site)) == 1
    assert fourth.rows[1]["run_id"] != first.rows[2]["run_id"]


def test_the_rows_of_a_kind_follow_the_first_with_no_request(batch, site, monkeypatch):
    work_in_this_process(monkeypatch)
    ran = batch("name\nAda\nGrace\nEve\n", "--goal", "Buy for {name}", "--yes")
    assert ran.code == 0 and [order["name"] for order in orders(site)] == ["Ada", "Grace", "Eve"]
    assert [row["usage"]["requests"] > 0 for row in ran.rows] == [True, False, False]


def test_secrets_in_a_sheet_reach_no_result_and_its_rows_stay_known(batch, site, model, home, tmp_path, monkeypatch):
    work_in_this_process(monkeypatch)
    monkeypatch.setenv("KEY", "zq7-walrus")
    url = site.url("/order?key=zq7-walrus").replace("//", "//ada:zq7-narwhal@")
    text = f"goal,url,key,expect\nBuy for Ada with zq7-walrus,{url},zq7-walrus,zq7-walrus\nPrice,ftp{url[4:]}\n"
    first = batch(text, "--secret", "KEY")
    assert [row["status"] for row in first.rows] == ["paused", "failed"] and "zq7" not in first.err
    assert "zq7" not in batch(text, "--secret", "KEY", "--list").out
    assert "give --secret KEY again" in batch(text, "--yes").err

    # As the first release stored it.
    ledger = tmp_path / "out" / "batch.json"
    runs = ledger.read_text().replace("{{KEY}}", "zq7-walrus").replace("{{URL_PASSWORD}}", "zq7-narwhal")
    ledger.write_text(json.dumps({"version": 1, "runs": json.loads(runs)["runs"]}))
    second = batch(text, "--secret", "KEY", "--yes")
    assert (second.rows[0]["run_id"], second.rows[0]["status"]) == (first.rows[0]["run_id"], "success")
    assert (len(orders(site)), second.rows[0]["data"]) == (1, {"key": "{{KEY}}"})
    assert files_holding(tmp_path, "zq7") == ["tasks.csv"]


def test_a_dry_batch_leaves_its_rows_to_be_done_and_forgets_none_that_were(batch, site, tmp_path, monkeypatch):
    work_in_this_process(monkeypatch)
    batch("goal\nBuy for Ada\n", "--yes")
    both = "goal\nBuy for Ada\nBuy for Bob\n"
    dry = batch(both, "--yes", "--dry-run", "--redo", "all")
    assert (dry.code, dry.json["dry_run"], dry.json["passed"], len(orders(site))) == (0, 2, 0, 1)
    assert "Name: Bob" in dry.err

    real = batch(both, "--yes")
    assert (real.code, real.json["skipped"], [order["name"] for order in orders(site)]) == (0, 1, ["Ada", "Bob"])
    assert [[write["fate"] for write in row["writes"]] for row in real.rows] == [["sent"], ["sent"]]
    with (tmp_path / "out" / "results.csv").open(encoding="utf-8-sig") as file:
        assert {row["writes"] for row in csv.DictReader(file)} == {f"POST {site.url('/orders')} was sent (HTTP 303)"}


@pytest.mark.parametrize("flag", ["--read-only", "--dry-run"])
def test_a_restrained_batch_approves_no_row_that_waits(batch, site, monkeypatch, flag):
    work_in_this_process(monkeypatch)
    waiting = batch("goal\nBuy for Ada\n").rows[0]["request"]
    ran = batch("goal\nBuy for Ada\n", "--yes", flag)
    assert (ran.code, ran.rows[0]["request"], orders(site)) == (3, waiting, [])
    assert f"--request {waiting['id']}" in ran.err


def test_a_dead_workers_task_goes_on_and_never_orders_twice(batch, site, model):
    killed_at = []

    def kill_once(moment):
        if moment not in killed_at:
            killed_at.append(moment)
            kill_workers()

    site["/orders"] = lambda hit: kill_once("Ada's order") or redirect("/thanks")
    model.before = lambda request: kill_once("Bob's thanks") if "Thank you" in request.page else None
    ran = batch("goal\nBuy for Ada\nBuy for Bob\n", "--yes")
    assert killed_at == ["Ada's order", "Bob's thanks"]
    assert [order["name"] for order in orders(site)] == ["Ada", "Bob"]
    assert (ran.code, ran.rows[0]["request"]["kind"], ran.rows[1]["passed"]) == (3, "unknown_outcome", True)


def test_a_task_that_could_not_start_is_tried_again(batch, site, monkeypatch):
    work_in_this_process(monkeypatch)
    site["/down"] = redirect("/down")
    text = f"goal,url\nPrice,{site.url('/down')}\n"
    first = batch(text)
    assert first.code == 2 and "No task could run. Row 2" in first.err
    site["/down"] = site.pages["/order"]
    second = batch(text, "--allow-domain", "127.0.0.1")
    assert (second.code, len(second.rows)) == (0, 1)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--workers", "0"], "--workers must be at least 1"),
        (["--mode", "quick"], "Unknown mode 'quick'"),
        (["--secret", "NOT_SET_ANYWHERE"], "NOT_SET_ANYWHERE is not set"),
        (["--profile", "p", "--workers", "2"], "cannot share one browser"),
        (["--goal", "Find {item}"], "no header row has the column item"),
    ],
)
def test_a_mistake_is_one_line_and_starts_nothing(tmp_path, capfd, flags, message):
    (tmp_path / "t.csv").write_text("goal,url\nGo,http://127.0.0.1:1\n")
    ran = sira_here(capfd, "batch", tmp_path / "t.csv", "--out", tmp_path / "out", *flags)
    assert (ran.code, ran.err.count("\n")) == (2, 1) and message in ran.err
    assert not (tmp_path / "out").exists()


def test_tasks_can_be_listed_without_running(tmp_path, capfd, home):
    (tmp_path / "t.csv").write_text("Title\ngoal;url;zip\nShip to {zip};http://127.0.0.1:1;007\n")
    listed = "row 3: Ship to 007\n    url: http://127.0.0.1:1\n    zip = 007\n"
    assert sira_here(capfd, "batch", tmp_path / "t.csv", "--list").out == listed
    assert sira_here(capfd, "batch", tmp_path / "t.csv", "--list", "--json").json["tasks"][0]["data"] == {"zip": "007"}
    assert not home.exists()


@pytest.mark.parametrize("shared", ["disk", "database"])
def test_a_node_that_dies_while_ordering_loses_nothing_and_repeats_nothing(
    batch, site, home, shared, request, monkeypatch
):
    if shared == "database":
        monkeypatch.setenv("SIRA_DATABASE_URL", request.getfixturevalue("postgres"))
    with local_cluster(own_homes=shared == "database") as cluster:
        both_ordering, first = threading.Barrier(2, action=cluster.nodes[1].kill), []

        def order(hit):
            first.append(hit)
            if len(first) <= 2:  # one CPU a node, so one of these comes from each
                both_ordering.wait()
            return redirect("/thanks")

        site["/orders"] = order
        started = [process.pid for node in cluster.nodes for process in node.processes()]
        ran = batch("goal\nBuy for Ada\nBuy for Bob\nPrice\nPrice\n", "--yes", "--ray", cluster.address)
    assert sorted(order["name"] for order in orders(site)) == ["Ada", "Bob"]
    assert (home / "runs").exists() == (shared == "disk")
    for row in ran.rows:
        fetch_run(row["run_id"])
    resumed = [row for row in ran.rows if '"resumed"' in (home / "runs" / row["run_id"] / "journal.jsonl").read_text()]
    assert [row["request"]["kind"] for row in resumed] == ["unknown_outcome"]
    assert [row["passed"] for row in ran.rows[2:]] == [True, True]
    assert until(lambda: all(map(is_gone, started)))


@pytest.mark.parametrize(("address", "message"), [("nonsense", "not a Ray address"), (None, "No Ray cluster answers")])
def test_a_wrong_cluster_address_is_one_line(batch, address, message):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        ran = batch("goal\nPrice\n", "--ray", address or f"127.0.0.1:{unused.getsockname()[1]}")
    assert (ran.code, ran.err.count("\n")) == (2, 1) and message in ran.err
