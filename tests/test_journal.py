import pytest

from sira import SetupError
from sira.journal.events import Notice, Started
from sira.journal.store import Journal, read_journal

STARTED = Started(run_id="r", goal="Go", mode="adaptive", model="embedded")


def test_a_line_that_a_crash_cut_off_is_dropped_and_the_journal_goes_on(tmp_path):
    Journal(tmp_path).write(STARTED)
    with (tmp_path / "journal.jsonl").open("ab") as file:
        file.write(b'{"type": "noti')
    assert read_journal(tmp_path) == [STARTED]

    notice = Notice(run_id="r", text="a\u2028b\nc")
    Journal(tmp_path).write(notice)
    assert read_journal(tmp_path) == [STARTED, notice]


def test_a_newer_format_is_refused(tmp_path):
    Journal(tmp_path).write(STARTED.model_copy(update={"version": 99}))
    with pytest.raises(SetupError, match="upgrade"):
        read_journal(tmp_path)
