"""examples/service.py, as two workers with separate homes."""

import os
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import pytest

from support.model import FakeModel
from support.shop import buyer, orders, stock


@contextmanager
def worker(**env):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-m", "uvicorn", "service:app", "--fd", str(listener.fileno())]
        folder = Path(__file__).parents[1] / "examples"
        server = subprocess.Popen(command, cwd=folder, env=os.environ | env, pass_fds=[listener.fileno()])
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    try:
        with httpx.Client(base_url=url, timeout=200, trust_env=False) as client:
            assert client.post("/tasks", json={"goal": "Go"}, headers={"Authorization": "Bearer x"}).status_code == 401
            yield lambda token, path, **body: client.post(path, json=body, headers={"Authorization": f"Bearer {token}"})
    finally:
        server.terminate()
        server.wait()


@pytest.mark.heavy
def test_each_user_approves_their_own_order_on_any_worker(site, postgres, tmp_path):
    stock(site)
    with FakeModel(policy=buyer) as model, ExitStack() as stack:
        env = {"DATABASE_URL": postgres, "START_URL": site.url("/order"), "USERS": "a:ada,b:bob"}
        env |= {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "test-key"}
        one, two = (stack.enter_context(worker(**env, SIRA_HOME=str(tmp_path / name))) for name in ("one", "two"))
        paths = {}
        for token in "ab":
            login = {"cookies": [{"name": "user", "value": token, "domain": "127.0.0.1", "path": "/"}]}
            started = one(token, "/tasks", goal="Order a lamp", login=login).json()
            assert started["result"]["status"] == "paused"
            paths[token] = f"/tasks/{started['task_id']}/decision"
        approve = {"decision": {"type": "approve"}}
        assert (two("b", paths["a"], **approve).status_code, orders(site)) == (409, [])
        assert two("a", paths["a"], **approve).json()["result"]["status"] == "success"
        assert one("b", paths["b"], **approve).json()["result"]["status"] == "success"
        assert one("a", paths["a"], **approve).status_code == 409
    assert [hit.headers["Cookie"] for hit in site.sent("/orders")] == ["user=a", "user=b"]
