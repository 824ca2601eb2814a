from pathlib import Path

import pytest

from sira import create_sira
from sira.errors import SetupError
from sira.journal.events import Notice
from sira.journal.store import read_journal
from sira.world.knowledge import MAX_FILE_BYTES, Knowledge
from support.counter import Counter, once
from support.model import FakeModel


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def test_a_folder_is_read_whole_but_for_hidden_files(tmp_path):
    files = {
        "b.md": "Second",
        "a.txt": "First",
        "sub/c": "Third",
        ".DS_Store": b"\0\1",
        ".git/x": "No",
        "Thumbs.db": b"\0",
    }
    assert Knowledge([write(tmp_path, files), tmp_path / "a.txt"]).relevant("anything") == "First\n\nSecond\n\nThird"
    assert Knowledge().relevant("anything") == ""


@pytest.mark.parametrize(
    "entry",
    [
        "## Rule {n}\nFor {topic}:\n\nuse code {n}.\n",
        "Objective: Handle {topic}\nThoughts:\n\nInstruction: use code {n}.\n",
        "For {topic}, use code {n}.\n",
        "- For {topic}, use code {n}.",
    ],
)
def test_only_relevant_entries_of_a_large_file_are_given(tmp_path, entry):
    text = "\n".join(entry.format(n=n, topic="refunds" if n == 777 else f"topic{n}") for n in range(2000))
    knowledge = Knowledge(write(tmp_path, {"notes.md": text}))
    assert knowledge.relevant("Refund my order") == entry.format(n=777, topic="refunds").strip()
    assert "code 777." in knowledge.relevant("the code for a refund")
    assert len(knowledge.relevant("the code for a refund")) <= 6000


def test_a_file_added_again_is_read_afresh(tmp_path):
    knowledge = Knowledge(write(tmp_path, {"a.txt": "Old"}) / "a.txt")
    knowledge.add(write(tmp_path, {"a.txt": "New"}) / "a.txt")
    assert knowledge.relevant("") == "New"


@pytest.mark.parametrize(
    ("files", "path", "cause"),
    [
        ({"logo.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"}, ".", "logo.png is not a text file"),
        ({"big.txt": b"a" * (MAX_FILE_BYTES + 1)}, "big.txt", "big.txt is too large"),
        ({}, "gone.txt", "gone.txt: No such file"),
        ({}, ".", "holds no files"),
    ],
)
def test_a_bad_file_is_refused_by_name(tmp_path, files, path, cause):
    with pytest.raises(SetupError, match=cause):
        Knowledge(write(tmp_path, files) / path)


def test_a_run_says_once_that_knowledge_was_left_out_and_gives_its_start_if_nothing_fits(tmp_path):
    notes = write(tmp_path, {"notes.md": "\n".join(f"## Regel {n}\nImmer Lager {n} nehmen." for n in range(900))})
    with FakeModel(policy=once("More")) as model:
        result = create_sira(model.chat(), Counter(), knowledge=notes / "notes.md").invoke({"messages": "Count"})
    (notice,) = [event.text for event in read_journal(Path(result["result"].run_dir)) if isinstance(event, Notice)]
    assert "over 6,000 characters" in notice and "only its first entries" in notice
    assert "Lager 0 nehmen" in model.requests[0].text and "Lager 899" not in model.requests[0].text


@pytest.mark.parametrize(("entries", "said"), [(9, 0), (900, 1)])
def test_a_notice_comes_only_when_entries_are_left_out(tmp_path, entries, said):
    notices, text = [], "\n".join(f"## Rule\nUse depot{n}." for n in range(entries))
    assert "depot7." in Knowledge(write(tmp_path, {"notes.md": text})).relevant("depot7", notices.append)
    assert len(notices) == said
