"""`for_each` on many rows, with default budgets and a kill halfway. Run with SIRA_ROWS=300 and -s for the figures."""

import os
from itertools import pairwise

import psutil
import pytest

from support.command import sira_forked, sira_here
from support.model import FakeModel, chain
from support.site import redirect

SIZE = int(os.environ.get("SIRA_ROWS", "0"))
pytestmark = [pytest.mark.heavy, pytest.mark.timeout(3600), pytest.mark.skipif(not SIZE, reason="needs SIRA_ROWS")]
NUMBERS = list(range(1001, 1001 + SIZE))
EXAMPLE = ['navigate("/tickets/1001")', 'type("textbox Note", "Done with 1001")', 'click("button Save")']


class Tracker:
    """It notes what has been spent as each ticket is first opened, and kills the run at the middle one."""

    def __init__(self, site, home):
        self.home, self.process, self.saves, self.spent = home, None, [], {}
        site["/"] = self._list
        for number in NUMBERS:
            site[f"/tickets/{number}"] = lambda hit, number=number: self._ticket(hit, number)

    def run(self, *args):
        self.process = sira_forked(*args)
        self.process.join()
        return self.process.exitcode

    def _list(self, hit):
        start = int(hit.query.get("from", 0))
        rows = "".join(f"<tr><td>{n}<td><a href=/tickets/{n}>Lamp {n}</a>" for n in NUMBERS[start : start + 50])
        return f"<table><tr><th>id<th>name{rows}</table>" + f"<a href=?from={start + 50}>Next</a>" * (start + 50 < SIZE)

    def _ticket(self, hit, number):
        if hit.method == "POST":
            self.saves.append((number, hit.form["note"]))
            return redirect(hit.path)
        if number not in self.spent:
            self.spent[number] = self._spent()
            if number == NUMBERS[SIZE // 2]:
                self.process.kill()
        return f"""<title>Lamp {number}</title><h1>Lamp {number}</h1><p>Owner: No. {number * 7}</p>
            <form method=post><label>Note <input name=note></label><button>Save</button></form>"""

    def _spent(self):
        """Python's CPU seconds, and the bytes of checkpoints and of the journal."""
        files = (next(self.home.glob(f"runs/*/{name}")) for name in ("checkpoints.sqlite", "journal.jsonl"))
        return sum(psutil.Process(self.process.pid).cpu_times()[:2]), *(file.stat().st_size for file in files)


@pytest.mark.parametrize("edits", [False, True])
def test_no_row_is_skipped_or_written_twice(site, home, capfd, edits):
    tracker = Tracker(site, home)
    policy = [chain("collect()"), *[chain(*EXAMPLE)] * edits, chain('for_each("t1", ["Owner"])')]
    with FakeModel(policy=[*policy, chain('finish("Done.", table="t2")')]) as model:
        codes = [tracker.run("run", "Go through the tickets.", "--url", site.url(), "--base-url", model.url)]
        run_id = next(home.glob("runs/*")).name
        codes += [tracker.run("resume", run_id, "--approve") for _ in range(2 * edits)]
        codes.append(tracker.run("resume", run_id))
        ran = sira_here(capfd, "resume", run_id, "--json")

    marks = [NUMBERS[at] for at in range(3, SIZE, SIZE // 10)]
    with capfd.disabled():
        print(
            f"\n{len(model.requests)} requests. From a row on, for each row: CPU ms, bytes of checkpoints, of journal"
        )
        for start, end in (each for each in pairwise(marks) if not each[0] <= NUMBERS[SIZE // 2] < each[1]):
            cpu, *sizes = (
                (b - a) / (end - start) for a, b in zip(tracker.spent[start], tracker.spent[end], strict=True)
            )
            print(start - 1000, round(1000 * cpu), *map(round, sizes))
    assert (codes, ran.json["status"]) == ([3, 3] * edits + [-9, 0], "success"), ran.json["reason"]
    assert [(row["id"], row["Owner"]) for row in ran.json["rows"]] == [(n, f"No. {n * 7}") for n in NUMBERS]
    assert tracker.saves == [(n, f"Done with {n}") for n in NUMBERS] * edits
    assert len(model.asked("policy")) == 3 + edits
