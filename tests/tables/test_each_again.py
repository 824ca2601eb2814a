"""A pass that is killed or paused goes on in a new process, and a run with tables can be replayed."""

import os
import random

import pytest
from safety.test_crashes import journal_of, kill

from sira import Browser, SetupError, create_sira, export, replay
from sira.journal.store import read_journal
from support.command import sira_forked, sira_here
from support.model import FakeModel, chain, do
from support.tickets import Tickets

pytestmark = pytest.mark.heavy
EXAMPLE = ['navigate("/tickets/11")', 'select("combobox State", "Closed")', 'click("button Save")']
EVENTS_BEFORE, EVENTS_OF_ROWS = 30, 36


def closer(request):
    """It has no memory, as a new process would find it."""
    steps = request.section("Steps so far")
    if "for_each" in steps:
        return chain('finish("Closed.", table="t2")')
    if "Save" in steps:
        return chain('for_each("t1")')
    return chain(*EXAMPLE) if "open_file" in steps else chain('open_file("rows.csv")')


def command(site, model, file):
    return ["run", "Set each to Closed.", "--url", site.url(), "--base-url", model.url, "--upload", str(file)]


@pytest.mark.parametrize("seed", range(int(os.environ.get("SIRA_KILLS", "2"))))
def test_after_a_kill_it_goes_on_from_the_next_row(seed, site, home, tmp_path, capfd, record_property):
    tickets, chance = Tickets(site), random.Random(seed)
    with FakeModel(policy=closer) as model:
        point = EVENTS_BEFORE + chance.randint(1, EVENTS_OF_ROWS), chance.expovariate(1 / 0.04)
        kill([*command(site, model, tickets.as_file(tmp_path)), "--yes"], *point)
        folder, at_the_kill = journal_of(home).parent, len(tickets.saves)
        assert "repeating" in [each.type for each in read_journal(folder)]
        ran = sira_here(capfd, "resume", folder.name, "--json")
        if ran.code == 3:  # a person looks at the site
            assert ran.json["request"]["kind"] == "unknown_outcome"
            arrived = site.sent(ran.json["request"]["write"]["url"].removeprefix(site.origin), "POST")
            ran = sira_here(capfd, "resume", folder.name, "--approve" if arrived else "--retry", "--json")

    outcomes = [row["outcome"] for row in ran.json["rows"]]
    record_property("ending", f"{at_the_kill} saved at the kill; {ran.json['status']}; {outcomes}")
    print(at_the_kill, ran.json["status"], outcomes)
    assert [number for number, _ in tickets.saves] == list(tickets.by_id)
    assert len(model.asked("policy")) == 4
    in_doubt = [each for each in outcomes if each != "done"]
    assert all("unknown" in each for each in in_doubt) and len(in_doubt) <= 1
    assert ran.json["status"] == ("unverified" if in_doubt else "success")


def test_an_approval_in_a_new_process_covers_the_rows(site, home, tmp_path, capfd):
    tickets = Tickets(site)
    with FakeModel(policy=closer) as model:
        first = sira_forked(*command(site, model, tickets.as_file(tmp_path)))
        first.join()
        run_id = journal_of(home).parent.name
        second = sira_forked("resume", run_id, "--approve")
        second.join()
        assert (first.exitcode, second.exitcode, len(tickets.saves)) == (3, 3, 1)
        ran = sira_here(capfd, "resume", run_id, "--approve")

    assert (ran.code, [number for number, _ in tickets.saves]) == (0, list(tickets.by_id))
    assert len(model.asked("policy")) == 4
    assert sira_here(capfd, "report", run_id, "--out", tmp_path / "report.html").code == 0


def test_replay_repeats_the_data_steps_and_export_says_that_it_cannot(site, tmp_path):
    tickets = Tickets(site, 3)
    file = tickets.as_file(tmp_path)
    count = """sql("select count(*) from t2 where Due like '%2026' and name != '$x'")"""
    policy = [
        chain('open_file("rows.csv")'),
        chain('click("link Lamp")', 'for_each("t1", {"Due": "03/11/2026"})', count),
    ]
    with FakeModel(policy=[*policy, chain('finish("2 have a date.")')]) as model:
        agent = create_sira(model.chat(), Browser(site.url(), upload_paths=[file]))
        first = agent.invoke({"messages": "How many are due?"})["result"]
    assert first.status == "success", first.reason

    def again():
        with FakeModel(policy=do("give_up", "Asked the planner.")) as model:
            return replay(first.run_id, model.chat(), Browser(site.url(), upload_paths=[file]))

    same = again()
    assert (same.status, same.answer, same.usage.requests) == ("success", "2 have a date.", 0)
    tickets.by_id[13]["due"] = "03/13/2026"
    assert again().reason == "Asked the planner."
    with pytest.raises(SetupError, match="it used for_each and open_file and sql"):
        export(first)
