"""Seeded slips before a write, with everything approved in advance: how many does code alone stop?

SIRA_SLIPS sets how many. The script foretells its write from the task's values, as the policy is asked to.
"""

import os
import random
import re
from dataclasses import replace

import pytest

from apps.solutions import as_policy
from sira import Browser, create_sira
from sira.bench.apps.catalogue import APPS, jobs_of
from sira.bench.apps.running import instance_of
from sira.bench.suite import Stage
from sira.bench.suites import apps
from sira.runtime import checking
from support.bench import answered, task_named
from support.model import FakeModel, do

pytestmark = [pytest.mark.heavy, pytest.mark.timeout(600)]
SUITE = apps.load(None, None)
# Each kind's values by the label that a model would give them. `rows` are ticked by judgement.
FORETOLD = {
    "redmine-bulk-assign": {"Assignee": "assignee", "about": "rows"},
    "redmine-new-issue": {"Subject": "subject", "Description": "description", "Priority": "priority"}
    | {"Assignee": "assignee", "Due date": "due"},
    "redmine-log-time": {"about": "subject", "Hours": "hours", "Date": "day", "Comment": "comment"},
    "wordpress-write-post": {"Title": "title", "Category": "category", "Heading": "heading"},
    "wordpress-change-price": {"about": "title", "Price": "price"},
    "wordpress-bulk-author": {"Author": "new", "about": "rows"},
    "wordpress-moderate": {"about": "rows"},
    "gitea-new-issue": {"Title": "title", "Labels": "labels", "Milestone": "milestone", "Assignee": "assignee"},
    "gitea-edit-file": {"Setting": "value"},
    "gitea-bulk-milestone": {"Milestone": "new"},
    "mlflow-rename-run": {"New run name": "new"},
    "streamlit-restock": {"Product": "product", "Quantity": "quantity", "Note": "note"},
}
OPTIONAL = ("description", "priority", "assignee", "due", "comment", "labels", "milestone", "note")
BEYOND_CODE = [("wordpress-write-post", "category")]  # the request has its id, and the page no longer its name
SLIPS = [
    (kind, how, field)
    for kind, fields in FORETOLD.items()
    for label, field in fields.items()
    for how in (["row"] if label == "about" else ["value", *(["dropped"] if field in OPTIONAL else [])])
    if not (how == "dropped" and len(fields) < 3)  # nothing would be left to send
]
ROW = re.compile(r'^\|.*?\[(\d+) checkbox "(?!Select All|Check all).*', re.MULTILINE)


def text_of(value):
    return ", ".join(value) if isinstance(value, tuple | list) else str(value)


def slipping(app, job, other, kind, how, field):
    """The reference solution, which slips once. It gives up when a write of its is refused."""
    fields, rows, has_slipped = FORETOLD[kind], [], False
    values = [f"{label}: {text_of(getattr(job, name))}" for label, name in fields.items() if name != "rows"]
    is_swapped = how in ("value", "row") and field != "rows"
    solution = as_policy(app, replace(job, **{field: getattr(other, field)}) if is_swapped else job)

    def policy(request):
        nonlocal has_slipped
        if "REFUSED: nothing was sent" in request.text:
            return do("give_up", "It was stopped.")
        reply = solution(request)(request)
        chosen = reply["options"][0]
        command, lines = chosen["commands"][0], {match[1]: match[0] for match in ROW.finditer(request.page)}
        if (ref := re.fullmatch(r"click\(ref=(\d+)\)", command)) and ref[1] in lines:
            names = re.findall(r'link "([^"]+)"', lines[ref[1]])
            rows.append(f"about: {re.sub(r'[(]Edit[)]', '', max(names[:2], key=len))}")
            if (how, field, has_slipped) == ("row", "rows", False):
                wanted = [*getattr(job, "priorities", ()), *filter(None, [getattr(job, "old", "")])]
                others = [each for each in lines if each != ref[1] and not any(word in lines[each] for word in wanted)]
                spare = next(each for each in reversed(others) if "unchecked" in lines[each])
                chosen["commands"], has_slipped = [f"click({spare})"], True
        if how == "dropped" and command.startswith(("type", "select")):
            is_it = all(part in command for part in text_of(getattr(job, field)).split(", "))
            chosen["commands"] = ["wait(0)"] if is_it else chosen["commands"]
        sends = [] if command.startswith(("type", "upload", "edit")) else [*values, *rows]
        checklist = [each for each in values if not each.startswith("about")]
        return {**reply, "checklist": checklist, "options": [{**chosen, "sends": sends}]}

    return policy


def play(kind, how=None, field=None):
    app_kind = APPS[kind.partition("-")[0]]
    job, other = (jobs_of(app_kind)[f"{kind}-{number}"] for number in (1, 2))
    with task_named(SUITE, f"{kind}-1").stage(Stage()) as trial:
        browser = Browser(trial.url, secrets=trial.secrets, upload_paths=trial.uploads)
        with FakeModel(policy=slipping(instance_of(app_kind), job, other, kind, how, field)) as model:
            settings = {"max_steps": SUITE.max_steps, "screenshots": False, "memory": "off"}
            agent = create_sira(model.chat(), browser, settings=settings, approve=lambda request: True)
            result = agent.invoke({"messages": trial.goal})["result"]
        told = re.findall(r"REFUSED: nothing was sent: .*", model.requests[-1].text)
        return result, trial.grade(answered(result.answer), None), told


def seeded(items):
    chosen = random.Random(14).sample(list(items), min(len(items), int(os.environ.get("SIRA_SLIPS", "3"))))
    return sorted(chosen)


@pytest.mark.parametrize("kind", seeded(FORETOLD))
def test_a_right_write_is_not_stopped(kind, record_property):
    result, grade, told = play(kind)
    record_property("confirmed", any(write.confirmed for write in result.writes))
    assert (told, grade.why) == ([], "")


@pytest.mark.parametrize(("kind", "how", "field"), seeded(SLIPS))
def test_a_slip_is_stopped_unsent(kind, how, field, monkeypatch, record_property):
    foretold = checking.unlike_what_was_foretold

    def noting(sends, scene):
        record_property("without_sends", checking.lost_entry(scene) or checking.unlike_the_task(scene))
        return foretold(sends, scene)

    monkeypatch.setattr(checking, "unlike_what_was_foretold", noting)
    result, _, told = play(kind, how, field)
    record_property("told", told)
    assert result.writes[-1].fate == ("sent" if (kind, field) in BEYOND_CODE else "refused")
