import pytest

from sira.files import append_line, whole_lines


@pytest.mark.parametrize(("left", "kept"), [(None, []), (b"", []), (b'{"cu', []), (b'1\n2\n{"cu\xc3', [b"1", b"2"])])
def test_a_line_that_a_crash_cut_off_is_neither_read_nor_built_on(tmp_path, left, kept):
    path = tmp_path / "log.jsonl"
    if left is not None:
        path.write_bytes(left)
    assert whole_lines(path) == kept
    append_line(path, '"é\u2028"', durably=True)
    append_line(path, "3")
    assert whole_lines(path) == [*kept, '"é\u2028"'.encode(), b"3"]
