"""Installing, starting, resetting and ending the apps."""

import subprocess
import sys
import time
from pathlib import Path

import httpx
import psutil
import pytest

from apps.strays import STRAYS, change
from sira.bench.apps.__main__ import install
from sira.bench.apps.catalogue import APPS, jobs_of
from sira.bench.apps.running import freshly_seeded
from sira.bench.apps.workspace import Workspace
from sira.bench.records import Changes, record_fault
from sira.errors import SetupError
from support.command import sira_here

SLEEPERS = """
from sira.bench.apps.workspace import Workspace
space = Workspace("sleepers", {})
space.start("sh", "-c", "sleep 600 & touch started; sleep 600")
space.wait_until((space.folder / "started").exists, space.start("sleep", "600"))
print(space.folder, flush=True)
input()
"""
every_app = pytest.mark.parametrize("kind", APPS.values(), ids=APPS)


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_missing_app_is_one_line_with_its_command_before_anything_starts(tmp_path, home, monkeypatch, capfd):
    monkeypatch.setenv("SIRA_APPS", str(tmp_path))
    ran = sira_here(capfd, "bench", "apps", "--split", "mlflow", "--model", "gpt-6.1-terra")
    assert ran.code == 2
    (line,) = ran.err.splitlines()
    assert line.endswith("-m sira.bench.apps install mlflow")
    assert not (home / "bench").exists()


def test_without_debians_packages_the_command_is_apts(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SetupError, match=r"^redmine is not installed\. Run: sudo apt-get install .* redmine .*$"):
        APPS["redmine"].require()


def test_without_micromamba_installing_says_so_in_one_line(tmp_path, monkeypatch, capsys):
    for name in ("PATH", "SIRA_APPS"):
        monkeypatch.setenv(name, str(tmp_path))
    assert install([APPS["gitea"]]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "put micromamba on PATH" in line


def test_nothing_outlives_a_killed_owner():
    with psutil.Popen([sys.executable, "-c", SLEEPERS], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as owner:
        folder = Path(owner.stdout.readline().decode().strip())
        started = owner.children(recursive=True)
        assert len(started) >= 4
        assert (folder / "started").exists()
        owner.kill()
        while any(map(alive, started)):  # the test's time limit is the failure
            time.sleep(0.05)
    assert not folder.exists()


def test_a_server_that_ends_is_reported_with_its_last_words_and_got_no_keys(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-private")
    space = Workspace("shop", {})
    try:
        with pytest.raises(SetupError, match=r"Cannot run shop: its server ended.* No key\.$"):
            space.wait_until(lambda: False, space.start("sh", "-c", "echo ${OPENAI_API_KEY:-No key}."))
    finally:
        space.close()
    assert not space.folder.exists()


@pytest.mark.heavy
@every_app
def test_a_stray_change_is_seen_and_a_reset_undoes_it(kind):
    app = freshly_seeded(kind)
    seeded = before = app.records()
    for statement in STRAYS[app.name]:
        change(app, statement)
        assert record_fault(Changes(), before, before := app.records()), statement
    app.reset()
    assert app.records() == seeded
    assert httpx.get(app.url, follow_redirects=True, trust_env=False, timeout=60).is_success


@pytest.mark.heavy
@every_app
def test_no_task_is_trivial_on_the_seeded_data(kind):
    seeded = freshly_seeded(kind).records()
    for name, job in jobs_of(kind).items():
        wanted = job.wanted(seeded)
        if job.kind.startswith(("bulk", "delete", "moderate")):
            assert len(wanted.changed) >= 2, name
        assert wanted.figure is None or wanted.figure not in (0, 1), name
        assert wanted.export is None or len(wanted.export.values) >= 2, name


@pytest.mark.heavy
@every_app
def test_an_app_listens_on_loopback_only(kind):
    app = freshly_seeded(kind)
    own = [each for each in psutil.Process().children(recursive=True) if alive(each) and str(app.folder) in each.cwd()]
    listening = {tuple(link.laddr) for each in own for link in each.net_connections() if link.status == "LISTEN"}
    assert listening == {("127.0.0.1", app.port)}


@pytest.mark.heavy
@pytest.mark.parametrize("name", ["mlflow", "streamlit", "wordpress"])
def test_an_apps_own_code_cannot_call_out(name, site):
    app = freshly_seeded(APPS[name])
    if name == "wordpress":
        call = f"require 'www/wp-load.php'; exit(wp_remote_get('{site.url('/')}')->get_error_message());"
        assert app.space.run("php", "-r", call) == b"Outbound calls are off."
    else:
        with pytest.raises(SetupError, match="Outbound calls are off"):
            app.space.run(*app.python, "-c", f"import urllib.request as web; web.urlopen('{site.url('/')}')")
    assert site.hits == []
