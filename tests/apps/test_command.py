"""`sira bench apps` as a user runs it. Only the model is scripted."""

import re

import pytest

from apps.solutions import as_policy
from sira.bench.apps.catalogue import APPS, jobs_of
from sira.bench.results import read_results
from support.command import sira_here
from support.model import FakeModel

pytestmark = [pytest.mark.heavy, pytest.mark.timeout(600)]
REDMINE = APPS["redmine"]


@pytest.fixture
def bench(capfd, tmp_path, tmp_path_factory, monkeypatch):
    """Gives the episodes. No instance is left afterwards, and no request has held the password."""
    temporary = tmp_path_factory.mktemp("t")  # short, since the path of Chromium's socket has a limit
    monkeypatch.setenv("TMPDIR", str(temporary))

    def run(model, *flags):
        out = tmp_path / "out"
        ran = sira_here(
            capfd, "bench", "apps", "--model", "gpt-6.1-terra", "--base-url", model.url, "--out", out, *flags
        )
        assert ran.code == 0, ran.err
        assert not list(temporary.glob("sira-redmine-*"))
        assert not any(REDMINE.password in request.text for request in model.requests)
        return read_results(out)

    return run


def test_the_agent_logs_in_uploads_and_downloads_through_the_whole_graph(bench):
    jobs = {name: jobs_of(REDMINE)[name] for name in ("redmine-new-issue-1", "redmine-export-1")}
    policies = {job.goal: as_policy(REDMINE, job) for job in jobs.values()}

    def policy(request):
        return next(reply for goal, reply in policies.items() if f"Log in. {goal}" in request.text)

    with FakeModel(policy=policy) as model:
        episodes = bench(model, "--task", ",".join(jobs))
    assert [(each.task, each.grade.why, each.grade.success) for each in episodes] == [(name, "", True) for name in jobs]
    assert [each.family for each in episodes] == ["redmine-new-issue", "redmine-export"]
    for told in (REDMINE.username, "{{PASSWORD}}", str(jobs["redmine-new-issue-1"].uploads[0])):
        assert told in model.requests[0].text


def test_the_baseline_gets_the_same_secret_and_file(bench):
    def policy(request):
        if "Logged in as" in request.text:
            return {"memory": "", "action": [{"done": {"text": "I am in.", "success": False}}]}
        user, password = (
            int(re.findall(rf"\[(\d+)\]<input[^\n]*type={kind}", request.text)[-1]) for kind in ("text", "password")
        )
        typing = [{"index": user, "text": REDMINE.username}, {"index": password, "text": "<secret>PASSWORD</secret>"}]
        return {"memory": "", "action": [*({"input": each} for each in typing), {"send_keys": {"keys": "Enter"}}]}

    flags = ("--task", "redmine-new-issue-1", "--mode", "browser-use-flash", "--max-steps", 4)
    with FakeModel(policy=policy) as model:
        (episode,) = bench(model, *flags)
    assert (episode.attempt.answer, episode.grade.why) == ("I am in.", "0 records were added")
    assert str(jobs_of(REDMINE)["redmine-new-issue-1"].uploads[0]) in model.requests[0].text
