"""A pager whose request may be a write is asked about, and one approval covers the list's other pages."""

import pytest

from sira import Decision
from support.command import sira_forked, sira_here
from support.job import Job, ending
from support.model import FakeModel, chain

heavy = pytest.mark.heavy
NAMES = [f"Item {n}" for n in range(8)]
HEAD = "<!doctype html><table><thead><tr><th>Name<th>Size<tbody id=rows>"
BY_FORM = "<form method=post action={}><input type=hidden name=id value={}><button>Next</button></form>"
BY_SCRIPT = """<button onclick="fetch('/cursor', {method: 'PUT'}).then((reply) => reply.text()).then((text) => {
    rows.insertAdjacentHTML('beforeend', text); this.hidden = rows.children.length > 7 })">Load more</button>"""
POLICY = [chain("collect()"), ending("t1")]


def lines(start):
    return "".join(f"<tr><td><a href=/items/{n}>{NAMES[n]}</a><td>7" for n in range(start, start + 2))


def by_form(site, last="/cursor"):
    def page(start):
        pager = BY_FORM.format(last if start == 4 else "/cursor", start + 2)
        return f"{HEAD}{lines(start)}</table>" + pager * (start < 6)

    site["/"], site["/cursor"] = page(0), lambda hit: page(int(hit.form["id"]))


def by_script(site):
    """The server keeps the place, so each request is the same."""
    starts = iter([2, 4, 6])
    site["/"], site["/cursor"] = f"{HEAD}{lines(0)}</table>{BY_SCRIPT}", lambda hit: lines(next(starts))


@pytest.mark.parametrize("serve", [by_form, pytest.param(by_script, marks=heavy)])
def test_one_approval_covers_the_other_pages(site, serve):
    serve(site)
    job = Job(site, POLICY, "List them.")

    assert (job.result.status, job.column("Name")) == ("success", NAMES), job.errors
    assert [each.write.url for each in job.questions] == [site.url("/cursor")]
    assert "also covers that for its other pages" in job.questions[0].message
    assert [each.fate for each in job.result.writes] == ["sent"] * 3 and len(site.sent("/cursor")) == 3
    assert [step.command.name for step in job.steps] == ["collect"]


@pytest.mark.parametrize(("mode", "serve"), [("read_only", by_form), pytest.param("dry_run", by_script, marks=heavy)])
def test_a_run_that_may_not_write_keeps_the_first_page(site, mode, serve):
    serve(site)
    job = Job(site, POLICY + POLICY[1:], "List them.", settings={mode: True}, approve=lambda request: True)

    assert (job.column("Name"), job.questions, site.sent("/cursor")) == (NAMES[:2], [], [])
    assert job.result.status == "unverified" and "/cursor" in job.result.reason


@heavy
def test_after_a_rejection_the_first_page_can_still_be_had(site):
    by_form(site)
    no = Decision(type="reject", message="The first page will do.")
    job = Job(site, POLICY[:1] + POLICY + POLICY[1:], "List them.", decisions=[no])

    assert (job.column("Name"), len(job.questions), site.sent("/cursor")) == (NAMES[:2], 1, []), job.errors


@heavy
def test_the_approval_covers_no_other_request_and_no_later_step(site):
    by_form(site, last="/archive")
    policy = [chain("collect()"), chain('navigate("/")', 'click("button Next")')]
    job = Job(site, policy, "List them.", decisions=[True, Decision(type="reject", message="No."), False])

    assert [each.write.url for each in job.questions] == [site.url(each) for each in ("/cursor", "/archive", "/cursor")]
    assert ([hit.form["id"] for hit in site.sent("/cursor")], site.sent("/archive")) == (["2", "4"], [])


@heavy
def test_an_approve_function_is_asked_once_and_the_rows_can_be_visited(site):
    by_form(site)
    for n in range(8):
        site[f"/items/{n}"] = f"<h1>Item {n}</h1><p>Owner: No. {n}</p>"
    seen = []
    policy = [chain("collect()", 'for_each("t1", ["Owner"])'), ending()]
    job = Job(site, policy, "List their owners.", approve=lambda request: seen.append(request) or True)

    assert job.column("Owner") == [f"No. {n}" for n in range(8)], job.errors
    assert (len(seen), job.questions, len(site.sent("/cursor"))) == (1, [], 3)


@heavy
def test_it_can_be_approved_in_a_new_process(site, home, capfd):
    by_form(site)
    with FakeModel(policy=POLICY) as model:
        first = sira_forked("run", "List them.", "--url", site.url(), "--base-url", model.url)
        first.join()
        assert (first.exitcode, site.sent("/cursor")) == (3, [])
        ran = sira_here(capfd, "resume", next(home.glob("runs/*")).name, "--approve", "--json")

    assert (ran.code, [row["Name"] for row in ran.json["rows"]]) == (0, NAMES)
    assert [hit.form["id"] for hit in site.sent("/cursor")] == ["2", "4", "6"]
