"""How real libraries' widgets read."""

import re

import pytest


def until(page, words):
    """A library may load its own scripts after the page has come to rest."""
    for _ in range(60):
        if words in page.see().text:
            break
        page.do("wait", seconds=0.5)
    return page.see()


@pytest.mark.parametrize("query", ["", "?pinned"])
def test_a_sorted_grid_is_read_in_the_librarys_own_order(widget, query):
    page = widget("aggrid", query)
    page.do("click", "Quantity")
    seen = until(page, "(sorted ascending)")
    rows = re.findall(r"^(A\d+) \| \w+ crate \| \d+$", seen.full_text, re.MULTILINE)
    assert len(rows) > 8 and rows == page.js("REC.order")
    assert f"Only {len(rows)} of this grid's 120 rows are drawn" in seen.text


def test_a_virtual_list_tells_how_to_reach_a_row_that_read_cannot_find(widget):
    page = widget("virtual")
    missed = page.do("read", query="A120")
    assert not missed.output
    page.do("scroll", direction="bottom", ref=int(re.search(r"scroll\(direction, ref=(\d+)\)", missed.summary)[1]))
    assert "A120" in page.do("read", query="A120").output


@pytest.mark.parametrize("name", ["monaco", "monaco_edit_context", "codemirror"])
def test_a_code_editor_is_one_textbox_with_its_text(widget, name):
    seen = until(widget(name), "print(")
    assert [(one.role, one.name, one.value.strip()) for one in seen.elements] == [
        ("textbox", "Program", "print('old')")
    ]


@pytest.mark.parametrize("name", ["monaco", "monaco_edit_context"])
def test_a_long_file_says_which_lines_are_drawn(widget, name):
    seen = until(widget(name, "?long"), "old_1")
    drawn = seen.elements[0].value.split("\n")
    assert drawn == [f"old_{n} = {n}" for n in range(len(drawn))]
    assert f"This editor draws only lines 1 to {len(drawn)}" in seen.text


def test_a_rich_editor_shows_bold_text(widget):
    page = widget("tinymce")
    until(page, "Old words")
    page.js("tinymce.activeEditor.setContent('<h2>Hours</h2><p>Open at <strong>9</strong></p>')")
    assert r'="## Hours\nOpen at **9**"' in page.see().text


def test_a_dropdown_with_a_value_and_a_slider_are_still_controls(widget):
    page = widget("react_select")
    page.do("select", "Fruit", option="Fig")
    assert [one.name for one in page.see().elements if one.role == "combobox"] == ["Fruit", "Extras", "Town", "Size"]
    assert widget("mui").find("Volume", "slider").value == "20"


def test_an_open_list_is_all_that_is_read_and_shows_what_is_chosen(widget):
    page = widget("mui")
    page.do("click", "Extras")
    page.do("click", "Fig")
    text = page.see().text
    assert re.findall(r'option "(\w+)" selected', text) == ["Fig"] and "Volume" not in text
