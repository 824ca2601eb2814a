"""Progress is read from a step's marks, and from its wording only if the first release stored it."""

import json
from pathlib import Path

import pytest

from sira import Browser, create_sira, replay
from sira.models.embedded import EmbeddedReasoner
from sira.models.embedded.progress import Purpose, in_part
from sira.models.marks import with_marks
from sira.runner.replay.reasoner import Replayer
from sira.runner.replay.script import load_script
from support.situation import situation, step

GOAL = 'Subscribe to the newsletter with "bo@example.com", then tell me the phone number'
FORM = '<form method=post action="/join"><label>Email <input name=email></label><button>Subscribe</button></form>'


@pytest.mark.parametrize("purpose", Purpose)
def test_an_old_step_gets_the_marks_that_it_would_have_today(purpose):
    intent = in_part(purpose.by("click", "Open (part 9)"), 2).intent
    marked, replayed = with_marks(step(1, intent=intent)), with_marks(step(1, intent=f"Replay: {intent}"))
    assert (marked.purpose, marked.part, replayed.purpose, replayed.part) == (purpose, 2, f"replay:{purpose}", 2)


def test_marks_count_for_more_than_wording():
    marked = step(1, intent='Replay: Press "Go" (part 2)', purpose="fill")
    assert with_marks(marked) == marked


def solve(site):
    site["/"] = FORM
    site["/join"] = '<p>Thank you, you are now subscribed.</p><a href="/phone">Phone number</a>'
    site["/phone"] = "<h1>Phone</h1><p>Our phone number is 0113 496 0101.</p>"
    agent = create_sira("embedded", Browser(site.url()), approve=lambda request: True)
    result = agent.invoke({"messages": GOAL})["result"]
    assert "0113 496 0101" in result.answer
    return Path(result.run_dir)


def rewrite_steps(folder, change):
    events = [json.loads(line) for line in (folder / "journal.jsonl").read_text().splitlines()]
    for event in events:
        if "record" in event:
            event["record"] = change(event["record"])
    (folder / "journal.jsonl").write_text("".join(f"{json.dumps(event)}\n" for event in events))


def as_first_released(record):
    return {name: value for name, value in record.items() if name not in ("purpose", "part")}


def reworded(record):
    return record | {"intent": "Weiter"}


@pytest.mark.parametrize("change", [as_first_released, reworded])
def test_the_embedded_reasoner_takes_over_a_replay_where_it_stopped(site, change):
    rewrite_steps(folder := solve(site), change)
    site["/join"] = '<p>Thank you, you are now subscribed.</p><a href="/call">Our phone</a>'
    site["/call"] = "<h1>Phone</h1><p>Our phone number is 0113 496 0999.</p>"
    result = replay(folder, "embedded", Browser(site.url()), approve=lambda request: True)
    assert "0113 496 0999" in result.answer, result
    assert [hit.form for hit in site.hits if hit.method == "POST"] == [{"email": "bo@example.com"}] * 2

    replayer = Replayer(load_script(folder, {}), EmbeddedReasoner)
    assert not replayer.proposes_for_free
    replayer.propose(situation(goal=GOAL))  # on a page that has no such form
    assert replayer.proposes_for_free
