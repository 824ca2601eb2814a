"""Each pair's second task, done as its first was: as an offered procedure, by replay, and by an exported script.

SIRA_ALL_TASKS=1 takes every pair.
"""

import json
import os
import re
from pathlib import Path

import pytest

from apps.solutions import as_policy
from sira import Browser, SetupError, create_sira, export, replay
from sira.bench.apps.catalogue import APPS, jobs_of
from sira.bench.apps.running import instance_of
from sira.bench.suite import Stage
from sira.bench.suites import apps
from sira.journal.store import read_journal
from sira.runner.replay.script import load_script
from support.bench import answered, task_named
from support.exported import play
from support.model import FakeModel, chain, do

pytestmark = [pytest.mark.heavy, pytest.mark.timeout(900)]
SUITE = apps.load(None, None)
SETTINGS = {"max_steps": SUITE.max_steps, "screenshots": False}
# Others may pick rows or text by judgement, or have a value that no step enters.
DONE_ALONE = {"gitea-new-issue"}
PAIRS = [
    pytest.param(kind, name[:-2], id=name[:-2])
    for kind in APPS.values()
    for name in jobs_of(kind)
    if name.endswith("-1") and (os.environ.get("SIRA_ALL_TASKS") or name == "gitea-new-issue-1")
]


def changes_between(first, second):
    """Old to new, for each of the job's values as the goals spell them."""
    changes = {}
    for name, old in vars(first).items():
        new = getattr(second, name)
        if isinstance(old, bool):
            old, new = {"urgent": ("urgent", ""), "highest": ("highest", "lowest")}[name]
        elif name == "month":
            old, new = (f"{each:%B %Y}" for each in (old, new))
        elif name == "tracker":
            old, new = old.lower(), new.lower()
        pairs = zip(old, new, strict=True) if isinstance(old, tuple) else [(str(old), str(new))]
        changes |= {was: now for was, now in pairs if was in first.goal}
    return changes


def browser_for(trial):
    return Browser(trial.url, secrets=trial.secrets, upload_paths=trial.uploads, downloads=trial.downloads)


def solved(trial, policy):
    with FakeModel(policy=policy) as model:
        agent = create_sira(model.chat(), browser_for(trial), settings=SETTINGS, approve=lambda request: True)
        return agent.invoke({"messages": trial.goal, "data": trial.data})["result"]


def story_of(result):
    events = read_journal(Path(result.run_dir))
    steps = [each.record for each in events if each.type == "acted"]
    return [
        *(each.text for each in events if each.type == "notice"),
        *(s.stopped or s.result.error for s in steps[-1:]),
    ]


def by_procedure(first, changes, trial, folder):
    script = load_script(Path(first.run_dir), changes)
    values = {
        name: value for name, value in script.changes.values.items() if name not in script.learned.procedure.judged
    }

    def call(request):
        name, offered = re.match(r"(\w+)\((.*?)\)", request.section("Procedures")).groups()
        given = (f"{key}={json.dumps(value)}" for key, value in values.items() if f"{key}?" in offered.split(", "))
        return chain(f"{name}({', '.join(given)})")

    if script.changes.unplaced and not script.learned.procedure.judged and any(w.fate == "sent" for w in first.writes):
        return "", "no call can express the task"
    result = solved(trial, [call, do("give_up", "Handed back.")])
    return "", story_of(result)


def by_replay(first, changes, trial, folder):
    with FakeModel(policy=do("give_up", "Handed back.")) as model:
        options = {"data": changes, "settings": SETTINGS, "approve": lambda request: True}
        result = replay(first.run_id, model.chat(), browser_for(trial), **options)
    return result.answer if result.status == "success" else "", story_of(result)


def by_script(first, changes, trial, folder):
    data = [f"--data={old}={new}" for old, new in changes.items()]
    flags = ["--yes", "--timeout", "20", "--downloads", trial.downloads, *data]
    done = play(export(first), folder, *flags, **trial.secrets)
    return "", done.stderr.splitlines()[-1:] if done.returncode else []


@pytest.mark.parametrize(("kind", "pair"), PAIRS)
def test_the_second_task_is_done_right_or_left_undone(kind, pair, home, tmp_path, record_property):
    jobs = jobs_of(kind)
    with task_named(SUITE, f"{pair}-1").stage(Stage()) as trial:
        first = solved(trial, as_policy(instance_of(kind), jobs[f"{pair}-1"]))
        assert first.status == "success", first.reason
    changes, outcomes = changes_between(jobs[f"{pair}-1"], jobs[f"{pair}-2"]), {}
    kept = "".join(path.read_text() for path in (home / "memory" / "procedures").glob("*.json"))
    for way in (by_procedure, by_replay, by_script):
        with task_named(SUITE, f"{pair}-2").stage(Stage()) as trial:
            before = instance_of(kind).records()
            try:
                answer, story = way(first, changes, trial, tmp_path)
            except SetupError as error:
                answer, story = "", str(error)
            grade = trial.grade(answered(answer), None)
            is_undone = instance_of(kind).records() == before and not (answer or list(trial.downloads.iterdir()))
            outcomes[way.__name__] = "right" if grade.success else "undone" if is_undone else f"WRONG: {grade.why}"
            print(pair, way.__name__, outcomes[way.__name__], story)
    record_property("outcomes", outcomes)
    assert set(outcomes.values()) <= ({"right"} if pair in DONE_ALONE else {"right", "undone"}), outcomes
    steps = [each.record for each in read_journal(Path(first.run_dir)) if each.type == "acted"]
    entered = " ".join(f"{step.command} {step.target and step.target.name}" for step in steps)
    values = [old for old in changes if len(old) > 3 and old in entered]  # the goal's other words describe it
    assert kept and not [old for old in values if re.search(rf"(?i)\b{re.escape(old)}\b", kept)]
