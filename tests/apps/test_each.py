"""`for_each` on the real apps, by a script, against their records. Run with -s for the figures.

They take minutes, so they run only with SIRA_ALL_TASKS=1.
"""

import json
import os
import re
from pathlib import Path

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from sira import Browser, create_sira
from sira.bench.apps.catalogue import APPS
from sira.bench.apps.running import freshly_seeded
from sira.journal.store import read_journal
from support.model import FakeModel, chain, click

on_request = pytest.mark.skipif(not os.environ.get("SIRA_ALL_TASKS"), reason="needs SIRA_ALL_TASKS=1")
pytestmark = [pytest.mark.heavy, pytest.mark.timeout(900), on_request]
THREAD = {"configurable": {"thread_id": "1"}}
LOGINS = {
    "redmine": ("/login", "Login"),
    "gitea": ("/user/login", "Username"),
    "wordpress": ("/wp-login.php", "Username"),
}


def done(app, goal, *replies):
    """A person approves each question."""
    page, name = LOGINS[app.name]
    sign_in = chain(f'type("textbox {name}", "{app.username}")', 'type("textbox Password", "{{PASSWORD}}\\n")')
    browser, questions = Browser(app.origin + page, secrets={"PASSWORD": app.password}), 0
    with FakeModel(policy=[sign_in, *replies, chain('give_up("The script is over.")')]) as model:
        agent = create_sira(model.chat(), browser, settings={"screenshots": False}, checkpointer=InMemorySaver())
        result = agent.invoke({"messages": goal}, THREAD)["result"]
        while result.request:
            print(result.request.message)
            questions, result = questions + 1, agent.invoke(Command(resume=True), THREAD)["result"]
    events = read_journal(Path(result.run_dir))
    faults = [each.record.stopped or each.record.result.error for each in events if each.type == "acted"]
    assert result.status == "success", (result.reason, [each for each in faults if each])
    times = [each.time for each in events if each.type in ("repeating", "repeated")]
    sent = sum(each.characters for each in model.requests)
    print(f"{app.name}: {len(result.rows)} rows, {len(model.requests)} requests of {sent:,} characters in all,")
    print(f"{questions} questions, {(times[-1] - times[0]) / (len(times) - 1):.2f} s a row")
    return result, questions


def changes(before, after):
    return {
        name: {field: value for field, value in after[name].items() if value != before.get(name, {}).get(field)}
        for name in after
        if after[name] != before.get(name)
    }


def rows_of(app, view):
    return {row["id"]: row for row in app.records().values() if row["table"] == view}


def test_fields_from_forty_redmine_issues():
    app = freshly_seeded(APPS["redmine"])
    issues = rows_of(app, "issues")
    first = issues[5]
    take = f'{{"Due date": "{first["due_date"]}", "Category": null, "Description": null}}'
    result, _ = done(
        app,
        "Give the due date, category and description of issues 1 to 40.",
        chain('navigate("/issues?set_filter=1&status_id=*")', "collect()"),
        chain("""sql('select "#", Subject, link from t1 where "#" <= 40')""", 'navigate("/issues/5")'),
        chain(f'for_each("t2", {take})'),
        chain('finish("Here they are.", table="t3")'),
    )

    assert result.usage.requests <= 8
    wanted = {n: (issues[n]["due_date"], issues[n]["category"] or "-", issues[n]["description"]) for n in range(1, 41)}
    assert {row["#"]: (row["Due date"], row["Category"], row["Description"]) for row in result.rows} == wanted


def test_an_edit_on_each_redmine_issues_page():
    app = freshly_seeded(APPS["redmine"])
    before = rows_of(app, "issues")
    chosen = [number for number in range(1, 12) if before[number]["priority"] != "Low"][:6]
    edit = [click("Edit"), 'select("combobox Priority", "Low")', 'click("button Submit")']
    _, questions = done(
        app,
        "Set the priority of the first few issues to Low.",
        chain('navigate("/issues?set_filter=1&status_id=*")', "collect()"),
        chain(f"""sql('select * from t1 where "#" in {tuple(chosen)}')""", f'navigate("/issues/{chosen[0]}")'),
        chain(*edit),
        chain('for_each("t2")'),
        chain('finish("They are Low.", table="t3")'),
    )

    assert changes(before, rows_of(app, "issues")) == {number: {"priority": "Low"} for number in chosen}
    assert questions == 2


def test_a_comment_on_each_gitea_issue():
    app = freshly_seeded(APPS["gitea"])
    before, issues = rows_of(app, "comment"), rows_of(app, "issue")

    def example(request):
        number = int(request.text.partition("/northwind/billing/issues/")[2][:9].split()[0])
        comment = [f'type("textbox Leave a comment", "Is issue {number} still wanted?")', 'click("button Comment")']
        return chain(f'navigate("/northwind/billing/issues/{number}")', *comment)

    result, questions = done(
        app,
        "Ask on the five newest issues whether each is still wanted.",
        chain('navigate("/northwind/billing/issues")', "collect()", 'sql("select * from t1 limit 5")'),
        example,
        chain('for_each("t2")'),
        chain('finish("Asked.", table="t3")'),
    )

    new = changes(before, rows_of(app, "comment")).values()
    numbers = [int(row["link"].rpartition("/")[2]) for row in result.rows]
    said = [(issues[each["issue_id"]]["number"], each["content"]) for each in new]
    assert sorted(said) == [(number, f"Is issue {number} still wanted?") for number in sorted(numbers)]
    assert (len(said), questions) == (5, 2)


def test_an_edit_inline_in_wordpress_list():
    app = freshly_seeded(APPS["wordpress"])
    before = rows_of(app, "posts")

    def example(request):
        row = re.search(r'checkbox "Select ((?!All)[^"]*)"', request.page)[1]
        edit = [f'button "Quick edit “{row}” inline"', "checkbox Allow Comments", "button Update"]
        return chain(*(f"click({json.dumps(each)})" for each in edit))

    result, questions = done(
        app,
        "Turn comments off on the five newest posts.",
        chain('navigate("/wp-admin/edit.php")', "collect()", 'sql("select * from t1 limit 5")'),
        chain('navigate("/wp-admin/edit.php")'),
        example,
        chain('for_each("t2")'),
        chain('finish("They are off.", table="t3")'),
    )

    posts = [int(re.search(r"post=(\d+)", row["link"])[1]) for row in result.rows]
    after = rows_of(app, "posts")
    closed = [int(post) for post in before if before[post]["comment_status"] != after[post]["comment_status"]]
    assert (sorted(closed), len(closed), questions) == (sorted(posts), 5, 2)
