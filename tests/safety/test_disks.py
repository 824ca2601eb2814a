"""Disks that fill, and stored files that are cut short: one line that names the cause, and nothing sent twice."""

import json
import sqlite3
from contextlib import asynccontextmanager, closing

import pytest

from sira.runner import run as runner
from sira.tools.secrets import Vault
from support.command import sira, sira_here
from support.counter import Counter
from support.disk import cramped_checkpoints, filling
from support.model import FakeModel, click, do, finish
from support.shop import buyer, orders, stock


class Till(Counter):
    """Its count is the world's, and so outlives a session."""

    vault, paid = Vault(), 0

    @asynccontextmanager
    async def session(self):
        async with super().session() as session:
            act, session.count = session.act, self.paid

            async def pay(name, **args):
                self.paid += 1
                return await act(name, **args)

            async def restore(saved):
                return True

            session.act, session.restore = pay, restore
            yield session


@pytest.fixture
def till(monkeypatch):
    till, arguments = Till(), runner.agent_arguments
    monkeypatch.setattr(runner, "agent_arguments", lambda job: arguments(job) | {"environment": till})
    with FakeModel(
        policy=lambda request: click("Pay") if "Count 0" in request.page else finish("Café 🫖", "Count")
    ) as m:
        till.run = ["run", "Pay", "--url", m.url, "--base-url", m.url]
        yield till


def seen_through(capfd, home, sent):
    """Resumes as a person who looks whether the write arrived, and wants it once."""
    run_id = next(home.glob("runs/*")).name
    ran = sira_here(capfd, "resume", run_id, "--json")
    for _ in range(4):
        if ran.code != 3:
            break
        request = ran.json["request"]
        if request["kind"] == "unknown_outcome":
            flag = "--approve" if sent() else "--retry"
        else:
            flag = "--reject" if (request["write"] or {}).get("repeats") else "--approve"
        ran = sira_here(capfd, "resume", run_id, flag, "--json")
    return ran


def is_one_line(ran, cause):
    return ran.code == 2 and "Traceback" not in ran.err and cause in ran.err.splitlines()[-1]


@pytest.mark.heavy
def test_a_disk_may_fill_at_any_write(till, capfd, tmp_path, monkeypatch):
    for room in range(99):
        monkeypatch.setenv("SIRA_HOME", str(home := tmp_path / str(room)))
        till.paid = 0
        with filling(home, room) as disk:
            ran = sira_here(capfd, *till.run, "--yes")
        if not disk.is_full:
            break
        assert is_one_line(ran, "No space left on device"), (disk.paths[room], ran.err)
        if list(home.glob("runs/*/journal.jsonl")):
            ran = seen_through(capfd, home, lambda: till.paid)
            assert (ran.json["outcome"], till.paid) == ("answered", 1), (disk.paths[room], ran.err)
    assert (ran.code, room > 15) == (0, True)


@pytest.mark.parametrize("pages", [2, 6, 10, 14, 18])
def test_checkpoints_that_find_no_room_are_not_called_damaged(till, capfd, home, pages):
    with cramped_checkpoints(pages):
        assert is_one_line(sira_here(capfd, *till.run, "--yes"), "disk is full. Make room")
    assert (seen_through(capfd, home, lambda: till.paid).code, till.paid) == (0, 1)


@pytest.mark.parametrize("kept", [slice(10), slice(4096), slice(-4096), slice(-9)])
def test_checkpoints_that_are_cut_short_are_named_and_can_be_done_without(till, capfd, home, kept):
    assert sira_here(capfd, *till.run).code == 3
    (path,) = home.glob("runs/*/checkpoints.sqlite")
    path.write_bytes(path.read_bytes()[kept])
    assert is_one_line(sira_here(capfd, "resume", path.parent.name, "--approve"), "sqlite is damaged: delete it")
    path.unlink()
    assert (seen_through(capfd, home, lambda: till.paid).code, till.paid) == (0, 1)


@pytest.mark.parametrize("share", [0, 0.3, 0.6, 0.9])
def test_a_journal_that_is_cut_short_doubles_no_write(till, capfd, home, share):
    with FakeModel(policy=click("Pay")) as model:  # it would pay again and again
        assert (sira_here(capfd, *till.run[:-1], model.url, "--yes").code, till.paid) == (3, 1)
        (path,) = home.glob("runs/*/journal.jsonl")
        path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
        ran = sira_here(capfd, "resume", path.parent.name)
    assert till.paid == 1 and (ran.code == 3 or is_one_line(ran, "journal")), ran.err


def test_checkpoints_need_no_shared_memory_even_if_an_earlier_release_made_them(till, capfd, home):
    sira_here(capfd, *till.run)
    (path,) = home.glob("runs/*/checkpoints.sqlite")
    assert path.read_bytes()[18:20] == b"\1\1"  # the header's mark of a rollback journal
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
    path.with_name(f"{path.name}-shm").mkdir()  # so that none can be had
    assert (sira_here(capfd, "resume", path.parent.name, "--approve").code, till.paid) == (0, 1)
    assert path.read_bytes()[18:20] == b"\1\1"


def test_json_survives_a_code_page(till, capfd, home):
    sira_here(capfd, *till.run, "--yes")
    ran = sira("resume", next(home.glob("runs/*")).name, "--json", PYTHONIOENCODING="cp1252")
    assert json.loads(ran.out)["answer"] == "Café 🫖"


@pytest.mark.heavy
def test_a_batch_whose_results_find_no_room_does_no_row_twice(site, capfd, tmp_path):
    (sheet := tmp_path / "tasks.csv").write_text(f"goal,url\nOrder a lamp,{stock(site).url()}\n")
    with FakeModel(policy=buyer) as model:
        batch = ["batch", sheet, "--base-url", model.url, "--yes", "--out", tmp_path / "out"]
        with filling(tmp_path / "out") as disk:
            model.before = lambda request: setattr(disk, "is_full", True)
            assert is_one_line(sira_here(capfd, *batch), "No space left on device")
        assert (sira_here(capfd, *batch).code, len(orders(site))) == (0, 1)


@pytest.mark.heavy
def test_a_table_that_finds_no_room_does_not_end_its_run(site, capfd, home):
    site["/"] = "<table><tr><th>Item<th>Price" + "".join(f"<tr><td>Lamp {n}<td>{n}" for n in range(5)) + "</table>"
    with FakeModel(
        policy=lambda request: finish("Five.", "Lamp 4") if "made t1" in request.text else do("collect")
    ) as m:
        with filling(home, at="tables"):
            ran = sira_here(capfd, "run", "List the lamps", "--url", site.url(), "--base-url", m.url)
        assert is_one_line(ran, "No space left on device"), ran.err
        assert seen_through(capfd, home, list).code == 0
    (table,) = home.glob("runs/*/tables/*")
    table.write_bytes(table.read_bytes()[:99])
    ran = sira_here(capfd, "report", table.parents[1].name, "--out", home.parent / "report.html")
    assert ran.code == 0 or is_one_line(ran, table.name)


@pytest.mark.heavy
def test_any_stored_file_may_be_cut_short(site, capfd, home):
    stock(site, needs_cookie=True)
    with FakeModel(policy=buyer) as model:
        assert sira_here(capfd, "run", "Order a lamp", "--url", site.url(), "--base-url", model.url).code == 3
        run_id = next(home.glob("runs/*")).name
        stored = {path: path.read_bytes() for path in home.rglob("*") if path.is_file() and path.stat().st_size}
        assert {"session.json", "job.json", "experience.sqlite"} <= {path.name for path in stored}
        for cut, whole in stored.items():
            cut.write_bytes(whole[: len(whole) // 2])
            commands = [["report", run_id, "--out", home.parent / "report.html"], ["memory"]]
            must_stop = cut.suffix in (".json", ".sqlite") and cut.parent.parent.name != "memory"
            for command in commands + [["resume", run_id, "--approve"]] * must_stop:
                ran = sira_here(capfd, *command)
                assert is_one_line(ran, cut.name) or (ran.code == 0 and command[0] != "resume"), (cut, ran.err)
            cut.write_bytes(whole)
        assert orders(site) == []
        seen_through(capfd, home, lambda: orders(site))
    assert len(orders(site)) == 1


@pytest.mark.heavy
@pytest.mark.parametrize("at", ["screenshots", "ledgers", "the order's arrival"])
def test_a_disk_that_fills_under_a_browser_doubles_no_order(site, capfd, home, at):
    thanks = stock(site, needs_cookie=True).pages["/orders"]
    with FakeModel(policy=buyer) as model:
        with filling(home, at=at) as disk:
            site["/orders"] = lambda hit: setattr(disk, "is_full", True) or thanks(hit)
            ran = sira_here(capfd, "run", "Order a lamp", "--url", site.url(), "--base-url", model.url, "--yes")
        assert is_one_line(ran, "No space left on device"), ran.err
        assert len(orders(site)) == (at == "the order's arrival")
        seen_through(capfd, home, lambda: orders(site))
    assert len(orders(site)) == 1
