import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command

from sira import Browser, SetupError, create_sira
from sira.actions import Action
from sira.runtime.visit import close_paused
from sira.state import ActionResult, Element, Observation, Risk
from support.model import FakeModel, click, plan
from support.shop import buyer, orders, stock

THREAD = {"configurable": {"thread_id": "t"}}


@pytest.fixture
def postgres():
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not initdb:
        pytest.skip("Postgres is not installed")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *args):
            command = [Path(initdb).with_name(program), "-D", f"{folder}/data", *args]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--auth=trust", "--username=sira", "--no-sync", "--encoding=UTF8")
        run("pg_ctl", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder} -F", "start")
        try:
            yield f"postgresql://sira@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


def test_a_pause_in_postgres_is_resumed_by_another_agent_and_browser(site, postgres, monkeypatch, tmp_path):
    stock(site, needs_cookie=True)

    def invoke(given):
        with PostgresSaver.from_conn_string(postgres) as saver:
            saver.setup()
            return create_sira(model.chat(), Browser(site.url()), checkpointer=saver).invoke(given, THREAD)["result"]

    with FakeModel(policy=buyer) as model:
        close_paused(invoke({"messages": "Order a lamp"}).run_id)
        with monkeypatch.context() as elsewhere, pytest.raises(SetupError, match="SIRA_HOME"):
            elsewhere.setenv("SIRA_HOME", str(tmp_path / "other"))
            invoke(Command(resume=True))
        assert orders(site) == []
        assert invoke(Command(resume=True)).status == "success"
    assert len(orders(site)) == 1


class Counter:
    """Nothing of a page reaches a checkpoint, so a browser would add only time."""

    description, actions, page_loads, count = "A counter.", (Action("click", ("ref",)),), 0, 0

    @asynccontextmanager
    async def session(self):
        yield self

    async def observe(self):
        text = f'Count {self.count} [1 button "More"] ' + "Some words. " * 500
        return Observation(url="counter:", text=text, elements=[Element(ref=1, role="button", name="More")])

    async def act(self, name, **args):
        self.count += 1
        return ActionResult(changed=True, summary=f"The count is now {self.count}. " * 8)

    async def risk(self, command):
        return Risk()


def test_checkpoints_stay_under_10_mb_at_300_steps(tmp_path):
    policy = plan(click("More"), belief="The page shows a counter, which has not reached its target yet. " * 40)
    with FakeModel(policy=policy) as model, SqliteSaver.from_conn_string(str(tmp_path / "db")) as saver:
        agent = create_sira(model.chat(), Counter(), settings={"max_steps": 300}, checkpointer=saver)
        assert agent.invoke({"messages": "Count to 1000"}, THREAD)["result"].steps == 300
    print(size := (tmp_path / "db").stat().st_size, "bytes")
    assert size < 10_000_000
