import pytest

from sira.tools.browser.preview.page import read_preview

PAGE = (
    "{}<title>Café Škoda</title><h1>About charset</h1>"
    + "<p>We serve coffee and cake on every day of the week.</p>" * 9
)


@pytest.mark.parametrize(
    ("head", "encoding"), [("", "utf-8"), ("", "utf-16"), ("<meta charset=windows-1250>", "cp1250")]
)
def test_a_page_whose_header_names_no_encoding_is_read_right(head, encoding):
    assert read_preview("http://acme.test/", PAGE.format(head).encode(encoding), None).title == "Café Škoda"
