"""collect on the lists of the five apps, against their records.

SIRA_ALL_TASKS=1 takes every list.
"""

import os
import re
from collections import Counter

import pytest

from sira import Secret
from sira.bench.apps.catalogue import APPS
from sira.bench.apps.running import freshly_seeded
from sira.bench.records import Changes, record_fault
from support.collecting import collecting
from support.model import click, do, fill

pytestmark = [pytest.mark.heavy, pytest.mark.timeout(900)]
LOGINS = {
    "redmine": ("/login", "Login", "Password"),
    "wordpress": ("/wp-login.php", "Username or Email Address", "Password"),
    "gitea": ("/user/login", "Username or Email Address", "Password"),
}


def of(table, *fields, **where):
    """The fields of the records that a list must show. A field may be a function of the record."""

    def wanted(records):
        own = [one for one in records.values() if one["table"] == table]
        own = [one for one in own if all(str(one[key]) in values.split("|") for key, values in where.items())]
        return [tuple(str(field(one) if callable(field) else one[field] or "") for field in fields) for one in own]

    return wanted


def number(issue):
    return f"#{issue['number']}"


def seconds(run):
    return int(run["train_seconds"])


def hours(entry):
    return f"{int(entry['hours'])}:{round(entry['hours'] % 1 * 60):02}"


BILLING, RUNS = "/northwind/billing", "/#/experiments/1/runs"
ISSUE = ("id", "subject", "tracker", "status", "priority", "assignee")
LISTS = {
    "redmine": {
        "/issues?set_filter=1&status_id=*": of("issues", *ISSUE, "project"),
        "/issues?set_filter=1&status_id=o&page=3": of("issues", *ISSUE, open="1"),
        "/projects/web-shop/issues?set_filter=1&status_id=*&group_by=category": of(
            "issues", *ISSUE, "category", project="Web Shop"
        ),
        "/time_entries": of("time_entries", "user", "project", "activity", "comments", hours),
        "/users": of("users", "login", "firstname", "lastname", type="User"),
        "/admin/projects": of("projects", "name"),
        "/projects": of("projects", "name", "description"),
        "/projects/web-shop/settings/versions": of("versions", "status", project_id="1"),
        "/issue_statuses": of("issue_statuses", "name", lambda one: "checked" * one["is_closed"]),
        "/trackers": of("trackers", "name"),
        "/roles": of("roles", "name"),
    },
    "wordpress": {
        "/wp-admin/edit.php?post_status=publish": of(
            "posts", "title", "author", "categories", type="post", status="publish"
        ),
        "/wp-admin/edit.php?paged=2": of("posts", "author", "categories", type="post"),
        "/wp-admin/edit.php?post_type=page&post_status=publish": of("posts", "title", type="page", status="publish"),
        "/wp-admin/edit-comments.php?comment_status=moderated": of("comments", "content", approved="0"),
        "/wp-admin/users.php": of("users", "user_login", "user_email"),
        "/wp-admin/edit-tags.php?taxonomy=category": of("terms", "name", "slug", taxonomy="category"),
        "/wp-admin/edit-tags.php?taxonomy=post_tag": of("terms", "name", "slug", taxonomy="post_tag"),
        "/": of("posts", "title", type="post", status="publish"),
    },
    "gitea": {
        f"{BILLING}/issues": of("issue", number, "title", "milestone", "labels", closed="0"),
        f"{BILLING}/issues?state=closed": of("issue", number, "title", "milestone", closed="1"),
        f"{BILLING}/labels": of("label", "name"),
        f"{BILLING}/milestones": of("milestone", "name"),
        "/explore/repos": of("repository", "name", "description"),
        "/explore/users": of("user", "email", type="0"),
        "/-/admin/users": of("user", "id", "email", type="0"),
        "/-/admin/repos": of("repository", "id", "name"),
    },
    "mlflow": {
        RUNS: of("runs", "name", "model", seconds, experiment="churn-model"),
        "/#/experiments/2/runs": of("runs", "name", experiment="demand-forecast"),
        "/#/experiments": of("experiments", "name"),
    },
    "streamlit": {"/": of("orders", "id", "customer", "region", "product", "quarter", "amount")},
}
BEFORE = {
    ("streamlit", "/"): [click("Orders")],
    ("mlflow", RUNS): [click("Columns"), click("Metrics (3)"), click("Parameters (3)"), do("press", "Escape")],
}
IS_THOROUGH = bool(os.environ.get("SIRA_ALL_TASKS"))


def fault_of(table, wanted):
    """Each field must be a column, and each record a row."""
    columns = [[re.sub(r"\s+", " ", str(cell)) for cell in cells] for cells in zip(*table.cells, strict=True)]
    found = [next((c for c in columns if Counter(c) == Counter(values)), None) for values in zip(*wanted, strict=True)]
    if wanted and None not in found and Counter(zip(*found, strict=True)) == Counter(wanted) and not table.shortfall:
        return ""
    return f"{len(table.cells)} rows for {len(wanted)}, such as {wanted[:1]}: {table.cells[:2]} {table.shortfall}"


@pytest.mark.parametrize("name", LISTS if IS_THOROUGH else ["gitea", "mlflow"])
def test_each_list_is_read_whole(name):
    app = freshly_seeded(APPS[name])
    records, faults = app.records(), {}
    with collecting(secrets={"PASSWORD": Secret(app.password, [app.origin])} if app.password else None) as agent:
        if name in LOGINS:
            path, user, password = LOGINS[name]
            agent.run(do("navigate", app.origin + path), fill(user, app.username), fill(password, "{{PASSWORD}}\n"))
        for path, wanted in list(LISTS[name].items())[: None if IS_THOROUGH else 1]:
            table = agent.collect(app.origin + path, *BEFORE.get((name, path), ()), do("collect"))
            faults[path] = fault_of(table, wanted(records))
    assert {path: fault for path, fault in faults.items() if fault} == {}
    assert record_fault(Changes(), records, app.records()) == ""
