import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st

from sira.files import append_line, decoded, whole_lines

WORDS = st.sampled_from(["goal", ";", "\n", "#", '"', "5€", "½ × 3°", "Zürich", "“x”", "Łódź", "Привет", "東京", "👍"])


@given(st.lists(WORDS, min_size=1).map("".join), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"]))
@example("goal;price\nZürich;5€\n", "utf-8")
def test_any_text_is_read_as_it_was_saved(text, encoding):
    raw = text.encode(encoding, errors="ignore")
    assume(raw)
    assert decoded(raw).text == raw.decode(encoding)
    assert decoded(raw).is_guessed == (encoding == "cp1252" and not raw.isascii())


@pytest.mark.parametrize(
    "raw", ["goal\nGo\n".encode("utf-16-be"), "goal\nGo\n".encode("utf-16-le"), b"goal\nGo\n\0\0", b"\x89\x01\x02b"]
)
def test_what_might_be_garbled_is_not_read(raw):
    assert decoded(raw) is None


@pytest.mark.parametrize(("left", "kept"), [(None, []), (b"", []), (b'{"cu', []), (b'1\n2\n{"cu\xc3', [b"1", b"2"])])
def test_a_line_that_a_crash_cut_off_is_neither_read_nor_built_on(tmp_path, left, kept):
    path = tmp_path / "log.jsonl"
    if left is not None:
        path.write_bytes(left)
    assert whole_lines(path) == kept
    append_line(path, '"é\u2028"', durably=True)
    append_line(path, "3")
    assert whole_lines(path) == [*kept, '"é\u2028"'.encode(), b"3"]
