"""Secrets and passwords in the addresses that a command is given."""

from base64 import b64encode
from urllib.parse import quote

import pytest

from sira import SetupError, export
from sira.runner.addresses import concealed, restored
from sira.runner.job import Job
from support.command import files_holding, sira_here
from support.exported import play
from support.model import FakeModel
from support.shop import buyer, orders, stock
from support.site import Reply

KEY, PASSWORD = "zq7-walrus &/", "zq7-narwhal/#"


@pytest.mark.heavy
def test_a_run_is_resumed_replayed_and_exported_without_them(site, home, tmp_path, capfd, monkeypatch):
    def guarded(hit):
        if hit.headers.get("Authorization") != f"Basic {b64encode(f'ada:{PASSWORD}'.encode()).decode()}":
            return Reply("Who?", 401, {"WWW-Authenticate": "Basic realm=shop"})
        return form(hit) if hit.query == {"key": KEY} else Reply("No key", 403)

    form, site["/order"] = stock(site).pages["/order"], guarded
    monkeypatch.setenv("KEY", KEY)
    url = site.url(f"/order?key={quote(KEY, safe='')}").replace("//", f"//ada:{quote(PASSWORD, safe='')}@")
    with FakeModel(policy=buyer) as model:
        paused = sira_here(capfd, "run", "Order", "--url", url, "--secret", "KEY", "--base-url", model.url, "--json")
        run_id = paused.json["run_id"]
        assert (paused.code, files_holding(home, "zq7")) == (3, ["passwords.json"])
        assert files_holding(home, "walrus") == []
        done = sira_here(capfd, "resume", run_id, "--approve")
        assert (done.code, len(orders(site))) == (0, 1)

        assert "environment variable URL_PASSWORD" in sira_here(capfd, "replay", run_id).err
        monkeypatch.setenv("URL_PASSWORD", PASSWORD)
        assert (sira_here(capfd, "replay", run_id, "--yes").code, len(orders(site))) == (0, 2)
    assert sira_here(capfd, "report", run_id).code == 0
    played = play(export(run_id), tmp_path, "--yes")
    assert (played.returncode, len(orders(site))) == (0, 3), played.stderr
    assert files_holding(tmp_path, "zq7") == []
    assert "zq7" not in paused.out + paused.err + done.err + "".join(request.text for request in model.requests)


@pytest.mark.parametrize(
    "fields",
    [
        {"url": "https://shop.test/in/zq7/a?b=c"},
        {"url": "https://ada:x-zq7%2Fa@shop.test"},
        {"base_url": "https://ada:zq7-model@llm.test/v1"},
        {"browser": {"proxy": "ada:zq7-proxy@proxy.test:3128", "timeout": 3}},
        {"browser": {"cdp_url": "wss://browsers.test/?token=zq7%2Fa"}},
    ],
)
def test_each_address_is_stored_without_them_and_comes_back_whole(monkeypatch, fields):
    monkeypatch.setenv("KEY", "zq7/a")
    job = Job(goal="", secrets=["KEY@https://other.test"], **fields)
    stored, passwords = concealed(job)
    assert "zq7" not in stored.model_dump_json()
    assert restored(stored, passwords) == job
    monkeypatch.delenv("KEY")
    with pytest.raises(SetupError, match="environment variable"):
        restored(stored)


def test_a_placeholder_that_came_with_an_address_is_not_filled_in(monkeypatch):
    monkeypatch.setenv("KEY", "zq7-walrus")
    job = Job(goal="", secrets=["KEY@https://shop.test"], url="https://other.test/?key={{KEY}}")
    assert restored(*concealed(job)) == job
