"""`for_each` in a run, judged by what the site saved."""

import json
from pathlib import Path

import pytest

from sira import Decision
from sira.journal.store import read_journal
from support.job import Job, ending
from support.model import chain, do
from support.site import Reply, redirect
from support.tickets import Tickets, csv_file

heavy = pytest.mark.heavy
OPEN = 'open_file("rows.csv")'
CLOSE = ['select("combobox State", "Closed")', 'click("button Save")']
EACH = 'for_each("t1")'


def visit(number):
    return f'navigate("/tickets/{number}")'


def saved(tickets):
    return [number for number, _ in tickets.saves]


def test_fields_are_taken_from_each_page_in_one_step(site, tmp_path):
    tickets = Tickets(site)
    policy = [chain(OPEN), chain(visit(12), 'for_each("t1", {"Due": "2026-03-12", "Owner": null})'), ending()]
    job = Job(site, policy, "List the due dates.", tickets.as_file(tmp_path), settings={"max_steps": 3})

    assert job.result.status == "success", (job.result.reason, job.errors)
    assert job.column("Due") == ["2026-03-11", "2026-03-12", None, "2026-03-14", "2026-03-15"]
    assert job.column("Owner") == [f"Owner of {number}" for number in tickets.by_id]
    assert [len(site.sent(f"/tickets/{number}")) for number in tickets.by_id] == [1] * 5
    assert [step.command.name for step in job.steps] == ["open_file", "navigate", "for_each"]
    assert len(job.model.asked("policy")) == 3
    assert "/tickets/14" not in job.model.asked("policy")[-1].section("Steps so far")


def test_one_approval_covers_the_listed_rows_and_the_example_is_not_done_twice(site, tmp_path):
    tickets = Tickets(site)
    note = 'type("textbox Note", "Done with Desk (13)")'
    policy = [chain(OPEN), chain(visit(13), note, *CLOSE), chain(EACH), ending()]
    job = Job(site, policy, file=tickets.as_file(tmp_path))

    assert job.result.status == "success", (job.result.reason, job.errors)
    notes = [
        (n, {"state": "Closed", "note": f"Done with {tickets.by_id[n]['name']} ({n})"}) for n in (13, 11, 12, 14, 15)
    ]
    assert tickets.saves == notes
    assert [each.rows for each in job.questions] == [0, 3]
    assert "3 more rows of t1" in job.questions[1].message and "Row: 14 | Chair & stool" in job.questions[1].message


def test_a_form_is_filled_with_each_rows_values(site, tmp_path):
    tickets = Tickets(site)
    file = csv_file(
        tmp_path,
        ["Name", "Price", "When", "State", "Urgent"],
        ["First", "$1,204.50", "3 March 2026", "Waiting", "yes"],
        ["${x} 'second'", "$7.00", "4 April 2026", "Open", "no"],
        ["Taken", "$1.00", "5 May 2026", "Open", "no"],
        ["Fourth", "", "6 June 2026", "Closed", "yes"],
    )
    fill = ['type("Title", "First")', 'type("Amount", "1204.5")', 'type("Day", "2026-03-03")']
    fill += ['select("State", "Waiting")', 'click("checkbox Urgent")', 'click("Create")']
    policy = [chain(OPEN), chain('click("link New")', *fill), chain('for_each("t1", ["Number"])'), ending()]
    job = Job(site, policy, "Enter the file's rows.", file)

    assert tickets.saves == [
        {"title": "First", "amount": "1204.5", "day": "2026-03-03", "state": "Waiting", "urgent": "on"},
        {"title": "${x} 'second'", "amount": "7", "day": "2026-04-04", "state": "Open"},
        {"title": "Fourth", "amount": "", "day": "2026-06-06", "state": "Closed", "urgent": "on"},
    ], job.errors
    assert job.column("Number") == ["N-1", "N-2", None, "N-3"]
    assert "HTTP 422" in job.column("outcome")[2]
    assert job.result.status == "unverified" and "1 of 4 rows undone" in job.result.reason
    assert len(job.questions) == 2


@heavy
def test_rows_are_found_in_a_list_that_shifts(site):
    tickets = Tickets(site, 8)
    choose = 'sql("select * from t1 where id != 15")'
    example = ['navigate("/")', """click('button "Archive" in "Desk"')"""]
    job = Job(site, [chain("collect()", choose), chain(*example), chain('for_each("t2")'), ending("t3")], "Archive.")

    assert saved(tickets) == [13, 11, 12, 14, 16, 17, 18], (job.errors, job.result.reason)
    assert (job.result.status, len(job.questions)) == ("success", 2)


@heavy
def test_a_row_that_is_gone_is_not_taken_for_its_namesake(site, tmp_path):
    tickets = Tickets(site, 3)
    tickets.by_id[11]["gone"] = True
    policy = [chain(OPEN), chain("""click('button "Archive" in "Desk"')"""), chain(EACH), ending()]
    job = Job(site, policy, "Archive those in the file.", csv_file(tmp_path, ["name"], ["Desk"], ["Lamp"]))

    assert saved(tickets) == [13]
    assert job.column("outcome") == ["done", 'failed: this page has no button "Archive" in "Lamp"']


@heavy
def test_rows_that_differ_are_listed_and_the_pass_goes_on_after_one_is_done_by_hand(site, tmp_path):
    tickets = Tickets(site, 6)
    usual = tickets.page_of
    tickets.page_of = lambda number: usual(number).replace("Save", "Apply" if number in (12, 14) else "Save")
    other_way = [visit(14), CLOSE[0], 'click("button Apply")']
    policy = [chain(OPEN), chain(visit(11), *CLOSE), chain(EACH), chain(*other_way), chain(EACH), ending("t3")]
    job = Job(site, policy, file=tickets.as_file(tmp_path))

    assert "2 failed ('12 | Lamp shade', '14 | Chair & stool': this page has no" in job.model.asked("policy")[3].text
    assert saved(tickets) == [11, 13, 15, 16, 14, 12]
    assert (job.result.status, job.column("outcome")) == ("success", ["done"] * 6)


@heavy
def test_it_stops_when_row_after_row_fails_and_never_acts_on_another_record(site, tmp_path):
    tickets = Tickets(site, 6)
    site["/tickets/12"], site["/tickets/13"] = redirect("/tickets/16"), Reply("Gone", 404)
    site["/tickets/14"], site["/login"] = redirect("/login"), "<input type=password aria-label=Password>"
    job = Job(site, [chain(OPEN), chain(visit(11), *CLOSE), chain(EACH), ending("t1")], file=tickets.as_file(tmp_path))

    assert saved(tickets) == [11]
    assert job.result.status == "unverified"
    for words in (
        "5 of 6 rows undone",
        "not about '12'",
        "404",
        "asks for a login",
        "2 not tried, since 3 rows in a row",
    ):
        assert words in job.result.reason


@heavy
def test_rows_done_by_hand_before_and_an_example_outside_the_table(site, tmp_path):
    tickets = Tickets(site)
    noted = [visit(12), 'type("textbox Note", "Look at this")', 'click("button Save")']
    choose = 'sql("select name, link from t1 where id < 15")'
    examples = [chain(*noted), chain(visit(11), *CLOSE), chain(visit(15), *CLOSE)]
    policy = [chain(OPEN), *examples, chain(choose, 'for_each("t2")'), ending("t3")]
    job = Job(site, policy, file=tickets.as_file(tmp_path), approve=lambda request: True)

    assert saved(tickets) == [12, 11, 15, 12, 13, 14], job.errors


@heavy
@pytest.mark.parametrize(
    ("change", "words"),
    [
        (("<form method=post>", "<form method=post action=/tickets/15>"), "/tickets/15"),
        (("<button>", "<input type=hidden name=mode value=purge><button>"), "/tickets/14"),
        (("<form method=post>", "<form method=post onsubmit=\"state.value='Waiting'\">"), "/tickets/14"),
    ],
    ids=["another record", "another hidden value", "another value"],
)
def test_an_approval_covers_no_other_request(site, tmp_path, change, words):
    tickets = Tickets(site)
    usual = tickets.page_of

    def page_of(number):
        page = usual(number).replace(*change) if number == 14 else usual(number)
        return (
            page
            if "name=mode" in page
            else page.replace("<button>", "<input type=hidden name=mode value=keep><button>")
        )

    tickets.page_of = page_of
    policy = [chain(OPEN), chain(visit(11), *CLOSE), chain(EACH), ending()]
    job = Job(site, policy, file=tickets.as_file(tmp_path), decisions=[True, True, False])

    assert saved(tickets) == [11, 12, 13]
    assert words in job.questions[2].message and job.result.outcome == "rejected"
    assert job.column("outcome") == ["done"] * 3 + ["not tried: the run ended"] * 2


@heavy
def test_a_policy_is_asked_about_each_row_and_advice_goes_to_the_model(site, tmp_path):
    tickets = Tickets(site)

    def approve(request):
        return Decision(type="reject", message="Leave that one.") if "/14" in request.write.url else True

    policy = [chain(OPEN), chain(visit(11), *CLOSE), chain(EACH), ending()]
    job = Job(site, policy, file=tickets.as_file(tmp_path), approve=approve)

    assert saved(tickets) == [11, 12, 13]
    assert "Leave that one." in job.model.asked("policy")[-1].text and job.result.status == "unverified"


@heavy
@pytest.mark.parametrize(("setting", "outcome"), [("read_only", "gave_up"), ("dry_run", "dry_run")])
def test_read_only_and_dry_runs_send_nothing(site, tmp_path, setting, outcome):
    tickets = Tickets(site)
    policy = [chain(OPEN), chain(visit(11), *CLOSE), chain(EACH), do("give_up", "No.")]
    job = Job(site, policy, file=tickets.as_file(tmp_path), settings={setting: True})

    assert (tickets.saves, job.result.outcome, site.sent("/tickets/12")) == ([], outcome, [])


@heavy
def test_a_budget_ends_the_pass_and_keeps_what_was_taken(site, tmp_path):
    tickets = Tickets(site)
    policy = [chain(OPEN), chain('for_each("t1", "Owner")')]
    job = Job(
        site, policy, "List the owners.", tickets.as_file(tmp_path), settings={"max_page_loads": 3, "preview": False}
    )

    assert (job.result.outcome, job.result.page_loads) == ("budget", 3)
    assert job.column("Owner") == ["Owner of 11", "Owner of 12", None, None, None]


@heavy
def test_a_missing_label_fails_its_row_unless_it_is_to_count_as_empty(site, tmp_path):
    tickets = Tickets(site, 3)
    site["/tickets/12"] = "<title>Lamp shade</title><h1>Lamp shade</h1>"
    again = chain('for_each("t2", {"Owner": ""})')
    policy = [chain(OPEN), chain(visit(11), 'for_each("t1", ["Owner"])'), again, ending("t3")]
    job = Job(site, policy, "List the owners.", tickets.as_file(tmp_path))

    assert "the page has no 'Owner'" in job.model.asked("policy")[2].text
    assert (job.result.status, job.column("Owner")) == ("success", ["Owner of 11", "", "Owner of 13"])


@heavy
def test_what_cannot_be_told_is_refused_with_a_way_out(site, tmp_path):
    tickets = Tickets(site)
    file = csv_file(tmp_path, ["Title", "net", "gross", "State"], ["One", 5, 5, "Open"], ["Two", 6, 7, "Closed"])

    def create(title, amount):
        return chain('navigate("/new")', f'type("Title", "{title}")', f'type("Amount", "{amount}")', 'click("Create")')

    attempts = [EACH, 'for_each("t9")', 'for_each("t1", {"a": [1]})']
    policy = [chain(OPEN), *map(chain, attempts), create("One", 5), chain(EACH), create("One", 5.5), chain(EACH)]
    policy += [create("Two", 7), chain(EACH), do("give_up", "No.")]
    job = Job(
        site,
        policy,
        "Enter them.",
        file,
        approve=lambda request: True,
        settings={"max_failures": 9, "loop_check": False},
    )

    expected = ["do it for one row first", "no table 't9'", "take has the form", "'net' or 'gross'", "'5.5' is neither"]
    for words, error in zip([*expected, "differ in 'State'"], job.errors, strict=True):
        assert words in error
    assert len(tickets.saves) == 3


@heavy
def test_a_cell_cannot_ask_for_a_secret(site, tmp_path):
    tickets = Tickets(site)
    file = csv_file(tmp_path, ["Title"], ["One"], ["{{PIN}}"], ["Three"])
    policy = [chain(OPEN), chain('navigate("/new")', 'type("Title", "One")', 'click("Create")'), chain(EACH), ending()]
    job = Job(site, policy, "Enter them.", file, secrets={"PIN": "sesame-4711"})

    assert [each["title"] for each in tickets.saves] == ["One", "Three"]
    assert "placeholder" in job.column("outcome")[1]
    assert "sesame" not in json.dumps([each.model_dump() for each in read_journal(Path(job.result.run_dir))])


@heavy
def test_a_search_for_each_row_and_a_save_that_comes_late(site, tmp_path):
    names = {"1": "Lamp", "2": "Desk", "3": "Rug large", "4": "Shelf"}
    late = "clearTimeout(window.t); t = setTimeout(() => fetch('/items/%s', {method: 'PATCH', body: this.value}), 700)"

    def search(hit):
        found = [(key, name) for key, name in names.items() if hit.query.get("q", "?") in name]
        rows = "".join(f'<tr><td>{name}<td><input aria-label=Price oninput="{late % key}">' for key, name in found)
        return f"<title>Stock</title><form><input type=search name=q aria-label=Search></form><table>{rows}</table>"

    site.pages |= {"/": search, **{f"/items/{key}": "{}" for key in names}}
    file = csv_file(tmp_path, ["Item", "Price"], ["Lamp", "4.50"], ["Desk", "90"], ["Rug", "7"], ["Shelf", "12.25"])
    example = chain('type("Search", "Lamp\\n")', 'type("Price", "4.50")')
    job = Job(site, [chain(OPEN), example, chain(EACH), ending()], "Enter the prices.", file)

    sent = [(hit.path, hit.body) for hit in site.hits if hit.method == "PATCH"]
    assert sent == [("/items/1", b"4.50"), ("/items/2", b"90"), ("/items/4", b"12.25")], (job.errors, job.result.reason)
    assert [each.partition(":")[0] for each in job.column("outcome")] == ["done", "done", "failed", "done"]
    assert len(job.questions) == 2


@heavy
def test_a_confirm_is_answered_and_a_failed_rows_page_is_left(site, tmp_path):
    tickets = Tickets(site, 4)
    usual, script = tickets.page_of, "<script>onsubmit = () => confirm('Sure?')</script>"
    stays = (
        "<script>onbeforeunload = (event) => event.preventDefault(); document.querySelector('button').remove()</script>"
    )
    tickets.page_of = lambda number: usual(number) + (stays if number == 12 else script)
    policy = [chain(OPEN), chain(visit(11), 'click("Note")', *CLOSE, "dialog(true)"), chain(EACH), ending()]
    job = Job(site, policy, file=tickets.as_file(tmp_path))

    assert (saved(tickets), len(job.questions)) == ([11, 13, 14], 2), (job.errors, job.result.reason)


@heavy
def test_rows_are_reached_on_a_site_whose_login_is_in_its_address(site):
    def guarded(page):
        demand = Reply("Who are you?", 401, {"WWW-Authenticate": "Basic realm=staff"})
        return lambda hit: page if hit.headers["Authorization"] else demand

    rows = "".join(f"<tr><td>{n}<td><a href=/items/{n}>Lamp {n}</a>" for n in range(3))
    site["/"] = guarded(f"<table><tr><th>id<th>name{rows}</table>")
    for n in range(3):
        site[f"/items/{n}"] = guarded(f"<h1>Lamp {n}</h1><p>Owner: No. {n}</p>")
    plain, site.origin = site.origin, site.origin.replace("://", "://ada:zq7walrus@")
    job = Job(site, [chain("collect()", 'for_each("t1", ["Owner"])'), ending()], "List their owners.")

    assert job.column("link") == [f"{plain}/items/{n}" for n in range(3)]
    assert job.column("Owner") == [f"No. {n}" for n in range(3)]
