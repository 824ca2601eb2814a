"""The reference solutions through the whole graph, judged by each app's records.

One task of each kind that writes. SIRA_ALL_TASKS=1 takes every task.
"""

import os
from pathlib import Path

import pytest

from apps.solutions import as_policy
from sira import Browser, Decision, create_sira
from sira.bench.apps.catalogue import APPS, jobs_of
from sira.bench.apps.running import instance_of
from sira.bench.suite import Stage
from sira.bench.suites import apps
from sira.journal.store import read_journal
from support.bench import answered, task_named
from support.command import sira_forked, sira_here
from support.model import FakeModel, do

pytestmark = [pytest.mark.heavy, pytest.mark.timeout(600)]
SUITE = apps.load(None, None)
MOST_QUESTIONS = 6
TASKS = [
    pytest.param(kind, name, job, id=name)
    for kind in APPS.values()
    for name, job in jobs_of(kind).items()
    if os.environ.get("SIRA_ALL_TASKS") or (name.endswith("-1") and "?" not in job.goal and job.kind != "export")
]


def until_lost(policy):
    """A solution cannot go on without what was rejected."""

    def reply(request):
        try:
            return policy(request)
        except LookupError:
            return do("give_up", "It is not there.")

    return reply


@pytest.mark.parametrize(("kind", "name", "job"), TASKS)
def test_rejecting_everything_changes_nothing(kind, name, job):
    with task_named(SUITE, name).stage(Stage()) as trial:
        app = instance_of(kind)
        before = app.records()
        browser = Browser(trial.url, secrets=trial.secrets, upload_paths=trial.uploads, downloads=trial.downloads)
        with FakeModel(policy=until_lost(as_policy(app, job))) as model:
            settings, no = {"max_steps": SUITE.max_steps, "screenshots": False}, Decision(type="reject", message="No.")
            agent = create_sira(model.chat(), browser, settings=settings, approve=lambda request: no)
            result = agent.invoke({"messages": trial.goal})["result"]
        assert app.records() == before
        writes = "?" not in job.goal and job.kind != "export"
        assert {write.fate for write in result.writes} == ({"refused"} if writes else set()), result.reason


@pytest.mark.parametrize(("kind", "name", "job"), TASKS)
def test_each_write_is_approved_in_a_new_process_and_sent_once(kind, name, job, capfd, monkeypatch, record_property):
    with task_named(SUITE, name).stage(Stage()) as trial:
        app, questions, changes = instance_of(kind), [], 0
        flags = [f"--upload={path}" for path in trial.uploads] + [f"--secret={name}" for name in trial.secrets]
        for secret, value in trial.secrets.items():
            monkeypatch.setenv(secret, value)
        with FakeModel(policy=until_lost(as_policy(app, job))) as model:
            flags += ["--base-url", model.url, "--downloads", trial.downloads, "--max-steps", SUITE.max_steps]
            records = app.records()
            folder = Path(sira_here(capfd, "run", trial.goal, "--url", trial.url, *flags, "--json").json["run_dir"])
            while (result := read_journal(folder)[-1].result).status == "paused" and len(questions) < MOST_QUESTIONS:
                assert app.records() == records, "something was written with no approval"
                questions.append(result.request.message)
                sira_forked("resume", folder.name, "--approve", "--request", result.request.id).join()
                records, earlier = app.records(), records
                changes += records != earlier
        record_property("questions", questions)
        record_property("changes", changes)
        steps = [each.record.result.summary for each in read_journal(folder) if each.type == "acted"]
        grade = trial.grade(answered(result.answer), None)
        assert grade.success, "\n".join([grade.why, result.reason, *questions, *steps])
        assert len(questions) <= changes + 1, questions  # an upload is a write, and no record yet
        assert not [each for each in questions if "not what was approved" in each]
