"""A field is found on the example's page, and read from others that are built alike."""

import pytest

from sira.world.each.places import place_of, read
from support.browser import driven
from support.site import Site

LAYOUTS = {
    "boxes with colons": lambda label, value: f"<div><div>{label}:</div><div>{value}</div></div>",
    "boxes": lambda label, value: f"<div><div>{label}</div><div>{value}</div></div>",
    "terms": lambda label, value: f"<dt>{label}</dt><dd>{value}</dd>",
    "headings": lambda label, value: f"<h3>{label}</h3><p>{value}</p>",
    "one line": lambda label, value: f"<p><b>{label}:</b> {value}</p>",
    "rows": lambda label, value: f"<tr><th>{label}</th><td>{value}</td></tr>",
    "fields": lambda label, value: f"<label>{label} <input value='{value}'></label><br>",
}
RECORDS = [
    {"Owner": "Ada Byron", "Due date": "1 March 2026", "Team": "Blue"},
    {"Region": "North", "Team": "Red", "Due date": "9 April 2026", "Cost": "12", "Owner": "Bo"},
    {"Due date": "", "Cost": "7", "Owner": "", "Team": "Green"},
    {"Owner": "Cy", "Team": "", "Due date": ""},
]
LINKED = "<h2>{}</h2><p>Added by <a href=/u>{}</a> {} ago.</p><div><div>Due:</div><div>{}</div></div>"


@pytest.fixture(scope="module")
def see():
    with Site() as site, driven(site) as page:

        def seen(body):
            site["/"] = f"<title>Record</title><nav><a href=/x>Home</a></nav><main>{body}</main><footer>Help</footer>"
            page.do("navigate", url=site.url())
            return page.see()

        yield seen


def drawn(layout, record):
    box = {"rows": "table", "terms": "dl"}.get(layout, "section")
    return f"<h1>Record</h1><{box}>{''.join(LAYOUTS[layout](*pair) for pair in record.items())}</{box}>"


@pytest.mark.parametrize("layout", LAYOUTS)
def test_fields_are_read_wherever_they_stand_and_empty_ones_are_values(see, layout):
    pages = [see(drawn(layout, record)) for record in RECORDS]
    lacking = see(drawn(layout, {"Cost": "1", "Region": "Owner"}))
    for name, value in RECORDS[0].items():
        places = [place_of(name.lower(), value, pages[0]), place_of(name, "", pages[0]), place_of(name, "", pages[2])]
        for place in places:
            assert [read(place, page) for page in pages] == [record[name] for record in RECORDS], place
    with pytest.raises(ValueError, match="has no 'Due date'"):
        read(place_of("Due date", "2026-03-01", pages[0]), lacking)


def test_a_part_of_a_line_and_a_value_without_a_label(see):
    example = see(LINKED.format("Lamp is dim", "Ada Byron", "2 days", "03/14/2026 (15 days late)"))
    other = see(LINKED.format("Desk", "Bo van Dyk", "about 1 hour", "11/2/2027"))
    take = {"Due": "2026-03-14", "Author": "Ada Byron", "Title": "Lamp is dim"}
    assert [read(place_of(*pair, example), other) for pair in take.items()] == ["11/2/2027", "Bo van Dyk", "Desk"]
    with pytest.raises(ValueError, match="shows no 'Nobody'"):
        place_of("Author", "Nobody", example)


def test_a_value_of_many_paragraphs_is_not_cut(see):
    page = "<div><p><b>Description</b></p><div>{}</div></div><hr><div><p><b>Subtasks</b></p></div>"
    long = " ".join(["word"] * 600)
    example, other = see(page.format("<p>Short.</p>")), see(page.format(f"<p>One.</p><ul><li>Two</ul><p>{long}</p>"))
    assert read(place_of("Description", "Short.", example), other) == f"One.\nTwo\n{long}"


def test_a_label_may_stand_above_a_column_or_under_a_figure(see):
    page = """<table><thead><tr><th>Net<th>Tax</thead><tr><td>{}<td>{}</table>
        <div><div><div>{}</div><div>Stars</div></div><div><div>99</div><div>Forks</div></div></div>"""
    example, other = see(page.format(10, 2, 41)), see(page.format(30, "", 7))
    take = {"Net": "", "Tax": "2", "Stars": "41"}
    assert [read(place_of(*pair, example), other) for pair in take.items()] == ["30", "", "7"]
