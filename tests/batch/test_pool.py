import logging
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from sira.bench.local_cluster import local_cluster
from sira.errors import SetupError
from sira.runner.batch.pool import run_all
from support.chores import chore, hanging_pids, is_gone, until


def hanging_parent(path, ray=None, **env):
    script = (
        "import signal; from sira.runner.batch.pool import run_all; from support.chores import chore;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        f"list(run_all(chore, [('hang', {str(path)!r})], ray={ray!r}))"
    )
    options = {"cwd": Path(__file__).parents[1], "env": os.environ | env, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", script], **options)


def test_results_come_as_they_finish_from_reused_workers(tmp_path):
    slow = ("await", tmp_path / "go")
    results = run_all(chore, [slow, *[("work", str(n)) for n in range(5)]], workers=2)
    quick = [next(results) for _ in range(5)]
    (tmp_path / "go").touch()
    (last,) = results
    assert last.item == slow
    assert len({done.value for done in quick}) == 1
    assert len({quick[0].value, last.value, os.getpid()}) == 3
    assert is_gone(quick[0].value) and is_gone(last.value)


def test_errors_and_deaths_are_reported_and_stop_nothing(tmp_path):
    orders = [(verb, tmp_path / verb) for verb in ("raise", "die", "die once", "unpicklable", "work")]
    done = {done.item[0]: done for done in run_all(chore, orders, retries=1)}
    assert (done["raise"].error, done["raise"].attempts) == ("KeyError: 'no such\\nthing'", 1)
    assert (done["die"].error, done["die"].attempts) == ("The worker died (signal 9).", 2)
    assert (done["die once"].error, done["die once"].attempts) == (None, 2)
    assert "lambda" in done["unpicklable"].error
    assert done["work"].value == done["die once"].value


def test_what_a_dead_worker_started_is_ended(tmp_path):
    results = run_all(chore, [("hang once", tmp_path / "pids"), ("work", "")], workers=2)
    next(results)
    worker, child = hanging_pids(tmp_path / "pids")
    os.kill(worker, signal.SIGKILL)
    assert [done.attempts for done in results] == [2]
    assert until(lambda: is_gone(child))


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_nothing_outlives_the_parent(tmp_path, how):
    with hanging_parent(tmp_path / "pids") as parent:
        pids = hanging_pids(tmp_path / "pids")
        parent.send_signal(how)
    assert until(lambda: all(map(is_gone, pids)))
    assert (tmp_path / "pids.tidied").exists()


def test_no_workers_is_refused():
    with pytest.raises(SetupError, match="at least 1, not 0"):
        list(run_all(chore, [1], workers=0))


@pytest.mark.heavy
def test_a_cluster_keeps_no_work_of_a_parent_that_is_gone_and_admits_no_stranger(tmp_path):
    with local_cluster(1) as cluster:
        for how in (signal.SIGINT, signal.SIGKILL):
            with hanging_parent(tmp_path / how.name, cluster.address) as parent:
                worker, _ = hanging_pids(tmp_path / how.name)
                parent.send_signal(how)
            assert until(lambda worker=worker: is_gone(worker))
        stranger = hanging_parent(tmp_path / "stranger", cluster.address, RAY_AUTH_TOKEN="mistyped")
        assert "SetupError: Cannot join the Ray cluster" in stranger.communicate()[1]


@pytest.mark.heavy
def test_a_cluster_with_no_cpus_is_waited_for(monkeypatch):
    with local_cluster(1, head_cpus=0) as cluster:
        with monkeypatch.context() as impatient, pytest.raises(SetupError, match="No node of the Ray cluster has a"):
            impatient.setattr("sira.runner.batch.cluster._MINUTES_TO_SCALE_UP", 0)
            list(run_all(abs, [-1], ray=cluster.address))
        monkeypatch.setattr(logging.getLogger("sira"), "warning", lambda *_: cluster.grow())
        assert [done.value for done in run_all(abs, [-1, -2], ray=cluster.address)] == [1, 2]
