"""A stored file of a later format is named as such, whatever its shape, and is left as it is."""

import json

import pytest

from sira import Settings, SetupError
from sira.archive import Archive
from sira.bench import results as bench_results
from sira.bench.worlds.pooling import terms_in
from sira.bench.worlds.records import Played
from sira.documents import document
from sira.journal.store import read_journal
from sira.runner.addresses import KeptPasswords
from sira.runner.batch import ledger as batches
from sira.runner.batch.results import read_results
from sira.runner.run import stored_job
from sira.runtime.belongings import Belongings
from sira.runtime.ledger import Ledger
from sira.state import Write
from sira.tables import keeping
from sira.tools.browser.logins.stored import read_login
from sira.world.consents import MARKS, harmless_kinds, mark_harmless
from sira.world.procedures.book import BOOKS

LATER = json.dumps({"version": 99, "goal": 1, "outcome": "unheard of"})
READERS = {
    "runs/r/journal.jsonl": lambda path: read_journal(path.parent),
    "runs/r/job.json": lambda path: stored_job(path.parent),
    "runs/r/session.json": lambda path: Belongings("r", None).login(),
    "runs/r/evidence.json": lambda path: Belongings("r", None).evidence(),
    "runs/r/downloads.json": lambda path: Belongings("r", None).downloads(),
    "runs/r/passwords.json": lambda path: KeptPasswords("r", None).read(),
    "runs/r/tables/t1-a.json": lambda path: keeping.load("r/t1-a", None),
    "runs/r/documents/a.json": lambda path: document.load("r/a", None),
    "ledgers/k/w.json": lambda path: Ledger(Archive(None, "ledgers", "k"), "r").repeated_by(
        Write(method="POST", url="http://shop.test/"), []
    ),
    "memory/procedures/a.json": lambda path: BOOKS.all(),
    "memory/harmless/a.json": lambda path: MARKS.all(),
    "logins/a.json": read_login,
    "batch/batch.json": lambda path: batches.Ledger(path.parent),
    "batch/results.jsonl": lambda path: read_results(path.parent),
    "bench/results.jsonl": lambda path: bench_results.read_results(path.parent),
    "world/run_config.json": lambda path: terms_in(path.parent),
    "world/0.json": Played.load,
}


@pytest.mark.parametrize("name", READERS)
def test_a_later_format_is_named(home, name):
    text = f"[{LATER}]" if name == "world/0.json" else f"{LATER}\n"
    (path := home / name).parent.mkdir(parents=True)
    path.write_text(text)
    with pytest.raises(SetupError, match=r"comes from a newer sira \(format 99; this one reads \d\): upgrade"):
        READERS[name](path)
    assert path.read_text() == text


def test_later_marks_allow_nothing_and_say_why(home, caplog):
    mark_harmless("default", "http://shop.test/", "POST http://shop.test/seen", None)
    [path] = home.glob("memory/harmless/*.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 99}))
    assert harmless_kinds(Settings().namespace, None) == set()
    assert f"{path} comes from a newer sira" in caplog.text
