"""The ledger of a run with many writes."""

from unittest import mock

from sira import archive
from sira.runtime import ledger
from sira.state import Write


def save(number, name="w"):
    return Write(id=f"{name}{number}", method="POST", url=f"/{number}", content={"id": f"no. {number}"}, fate="sent")


def test_earlier_writes_are_not_read_again_and_a_repeat_is_still_found():
    own, forks = (ledger.Ledger(archive.Archive(None, "ledgers", "k"), run) for run in ("run", "fork"))
    known = []
    with (
        mock.patch.object(archive, "_text_of", wraps=archive._text_of) as read,
        mock.patch.object(ledger, "trace_of", wraps=ledger.trace_of) as traced,
    ):
        for write in map(save, range(30)):
            assert own.claim(write, known)
            known.append(write)
    assert read.call_count == 30 and traced.call_count <= 3 * 30

    forks.enter(save(99, "f"))
    assert [each.id for n in (7, 99) for each in own.repeated_by(save(n, "new"), known)] == ["w7", "f99"]
    known[7] = known[7].model_copy(update={"fate": "refused"})
    assert own.repeated_by(save(7, "new"), known) == []
