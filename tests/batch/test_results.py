import csv

import pytest

from sira.errors import SetupError
from sira.runner.batch.dispatch import open_batch
from sira.runner.batch.ledger import Ledger
from sira.runner.batch.results import ResultFiles, TaskResult, read_results
from sira.runner.batch.tasks import Expected, Task


def task(goal="Order", **data):
    return Task(row=2, goal=goal, url="https://example.com", data=data)


def result(**fields):
    return TaskResult(**{"status": "success", "outcome": "answered", "reason": "", "row": 2, **fields})


def ids(folder, *tasks):
    ledger = Ledger(folder)
    found = ledger.match(tasks)
    ledger.save(dict(zip(found, tasks, strict=True)), dropped=())
    return found


def test_a_task_keeps_its_run_through_edits_of_the_sheet(tmp_path):
    ada, bob, twin = ids(tmp_path, task(name="Ada"), task(name="Bob"), task(name="Ada"))
    assert len({ada, bob, twin}) == 3
    new, *moved = ids(tmp_path, task(name="Cy"), task(name="Bob"), task(name="Ada"))
    assert moved == [bob, ada] and new not in (ada, bob, twin)
    assert ids(tmp_path, task(name="Ada"), task(name="Ada")) == [ada, twin]
    assert ids(tmp_path, task(name="Bob", done="yes"), task(name="Ada", done="")) == [bob, ada]
    assert ids(tmp_path, task(name="Bob")) == [bob]
    assert ids(tmp_path, task("Cancel", name="Bob")) != [bob] != ids(tmp_path, task(city="Bob"))


def test_another_folder_has_runs_of_its_own(tmp_path):
    (tmp_path / "other").mkdir()
    assert ids(tmp_path, task()) != ids(tmp_path / "other", task())


@pytest.mark.parametrize(
    ("expected", "answer", "passed"),
    [
        ("45 DAYS", "You have 45\xa0 days.", True),
        ("5", "It costs $15", False),
        ("$5", "It costs $5.99", False),
        ("$5", "It costs $5.00.", True),
        ("200", "1,200 kg", False),
        ("73", "73g", True),
        ("available", "It is unavailable", False),
        ("東京", "首都は東京です", True),
    ],
)
def test_an_expected_text_is_matched_whole(expected, answer, passed):
    expecting = task().model_copy(update={"expected": Expected(texts=[expected])})
    assert result(answer=answer).judged(expecting).passed is passed


def test_the_address_and_status_can_be_expected():
    def passes(expected, **fields):
        return result(**fields).judged(task().model_copy(update={"expected": Expected(**expected)})).passed

    assert passes({"url": "/help"}, url="https://example.com/help?x") and not passes({"url": "/help"}, url="/cart")
    assert not passes({}, status="unverified")
    assert passes({"status": "failed"}, status="failed", outcome="gave_up")
    assert not passes({"status": "failed"}, status="failed", outcome="model_error")


def test_no_cell_starts_a_formula_and_the_json_is_exact(tmp_path):
    texts = ["=1+1", "+1", "-1", "@SUM(A1)", "\t =1", "a;=1", "a\n=1", "＝1"]
    files = ResultFiles(tmp_path, ["note"])
    files.replace([])
    for text in texts:
        files.add(result(answer=text, goal=text, data={"note": text}, run_id=text))
    written = (tmp_path / "results.csv").read_text(encoding="utf-8-sig").splitlines()
    for separator in ",;":
        cells = [cell for row in csv.reader(written, delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@＝"))]
    assert next(csv.DictReader(written))["data.note"] == "'=1+1"
    with (tmp_path / "results.jsonl").open("a") as file:
        file.write('{"status": "succ')
    assert [each.answer for each in read_results(tmp_path).values()] == texts


def test_two_batches_cannot_share_a_folder(tmp_path):
    with open_batch([task()], tmp_path), pytest.raises(SetupError, match="Another batch"):
        open_batch([task()], tmp_path).__enter__()
