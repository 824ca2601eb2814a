"""What each kind of file is read as."""

import datetime
import io
import json
import zipfile

import docx
import pypdf
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from sira.bench.sample_files import pdf, workbook
from sira.documents import isolated, showing
from sira.documents.content import FileError
from sira.documents.document import document_of
from sira.documents.kinds import content_of
from sira.tables.room import Room, TableError

ROOM = Room(1000, 20, 10_000)
HEADERS = ["Code", "Name", "Amount"]
ROWS = [["007", "Zoë, Jr", "12,50"], ["012", None, "3,25"], ["130", "Total", "1,00"]]
PLAIN = "Code;Name;Amount\n007;Zoë, Jr;12,50\n012;;3,25\n130;Total;1,00\n"
SAVED = {
    "plain.csv": PLAIN,
    "quoted.csv": 'Code,Name,Amount\r\n007,"Zoë, Jr" ,"12,50"\r\n012,,"3,25"\r\n130,Total,"1,00"',
    "unicode.txt": PLAIN.replace(";", "\t").encode("utf-16"),
    "windows.csv": f"sep=;\n{PLAIN}".encode("cp1252"),
    "download": PLAIN,
    "titled.csv": f"Orders, March;;\nAccount;4711\n\n{PLAIN}Total;;16,75\n\nPrinted on Monday\n",
    "facts.csv": f"Bank;Ours\nAccount;4711\n{PLAIN}",
    "joined.csv": PLAIN.replace("012", "Subtotal;;12,50\nCode;Name;Amount\n012"),
    "spaced.csv": PLAIN.replace("\n", "\r\r\n"),
    "padded.csv": "```csv\n" + PLAIN.replace("Jr", "Jr\0") + " " * 50 + "\n```\n",
    "array.json": json.dumps([dict(zip(HEADERS, row, strict=True)) for row in ROWS]),
    "wrapped.json": json.dumps({"data": {"orders": [HEADERS, *ROWS]}}),
    "lines.jsonl": "\n".join(json.dumps({k: v for k, v in zip(HEADERS, row, strict=True) if v}) for row in ROWS),
    "book.xlsx": workbook(Notes=[["From the shop"]], Data=[["Orders"], [], *([None, *r] for r in [HEADERS, *ROWS])]),
}


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return content_of(tmp_path / name, ROOM)

    return read


@pytest.mark.parametrize("name", SAVED)
def test_sheets_as_people_save_them_read_alike(read, name):
    (grid,) = read(name, SAVED[name]).grids
    assert (grid.headers, grid.cells) == (HEADERS, ROWS)


@pytest.mark.parametrize(
    ("text", "headers", "count", "told"),
    [
        (SAVED["titled.csv"], HEADERS, 3, "below it: Total | 16,75 / Printed on Monday; left out, above it: Orders"),
        ("Ada,12\nBob,7\n", ["", ""], 2, "no header row"),
        ("Region,2030,2031\nNorth,1,2\n", ["Region", "2030", "2031"], 1, ""),
        ("Name\nKing, Ada\nStone, Bob\n", ["Name"], 2, ""),
        ("Amount\n1,5\n2,25\n", ["Amount"], 2, ""),
        (",Name,Note\n0,Ada,x\n1,Bob,y\n", ["", "Name", "Note"], 2, ""),
        ("Name,Note\nAda,one,two\nBob,y\nCy,z\n", ["Name", "Note", ""], 3, "row 2 has more cells"),
        ("Name,Mail,Note\nAda,,\nBob,,\nCy,c,d\nDi,,\n", ["Name", "Mail", "Note"], 4, ""),
        ("Name,Weight\n,kg\nAda,1\nBob,2\n", ["Name", "Weight (kg)"], 2, ""),
        ("Firm,Sales\nShell,1\nTotal,2\nEni,3\n", ["Firm", "Sales"], 3, "may be totals of others, such as Total | 2"),
        ("Name,Note\n", ["Name", "Note"], 0, ""),
    ],
)
def test_no_row_is_lost_and_what_is_set_apart_is_told(read, text, headers, count, told):
    (grid,) = read("t.csv", text).grids
    assert (grid.headers, len(grid.cells)) == (headers, count)
    assert told in "; ".join(grid.notes) if told else not grid.notes


def test_a_workbook_gives_full_values_and_says_what_its_sheet_hides(read):
    def change(book):
        sheet = book["Sales"]
        for area in ("A1:A2", "B1:C1", "A3:A4"):
            sheet.merge_cells(area)
        sheet["B3"].number_format, sheet["D3"].number_format, sheet["D4"].number_format = "0.00", "00000", "00000"
        sheet.row_dimensions[4].hidden, sheet["A3"].hyperlink = True, "https://example.com/north"
        sheet["XFD1048576"].number_format, book["Old"].sheet_state = "0", "hidden"

    sales = [
        ["Region", "Q1", None, "Zip", "Day", "Spent"],
        [None, "Net", "Tax"],
        ["North", 23.988, 0.1 + 0.2, 1234, datetime.date(2031, 3, 4), datetime.timedelta(hours=26.5)],
        [None, 5, "=B4*0.2", 99501],
    ]
    first, old = read("t.xlsx", workbook(change, Old=[["Name"], ["Ada"]], Empty=[], Sales=sales)).grids
    assert first.headers == ["Region", "Q1 Net", "Q1 Tax", "Zip", "Day", "Spent", "Region link"]
    assert first.cells == [
        ["North", 23.988, 0.3, "01234", "2031-03-04", "26:30 h", "https://example.com/north"],
        ["North", 5, None, "99501", None, None, None],
    ]
    assert "1 hidden or filtered-out rows of the sheet (4)" in first.notes[0] and "C4" in first.shortfall
    assert (old.part, old.cells) == ('sheet "Old" (hidden)', [["Ada"]])


def test_nested_json_becomes_columns_and_long_numbers_keep_their_digits(read):
    items = [{"id": 12345678901234567890, "by": {"name": "Ada"}, "tags": ["a"], "done": True}, {"id": 2, "by": None}]
    rows, rest = read("t.json", json.dumps({"total": 2, "items": items})).grids
    assert rows.headers == ["id", "by.name", "tags", "done"] and (rest.headers, rest.cells) == (["total"], [[2]])
    assert rows.cells == [["12345678901234567890", "Ada", '["a"]', "true"], [2, None, None, None]]


def test_a_pdf_gives_its_pages_its_scans_and_what_its_form_holds(read):
    content = read("bill", b"\n" + pdf("Zoë owes 12 €\nby Monday", None, "", field=("Reference", "R-17")))
    assert content.pages == ["Zoë owes 12 €\nby Monday\nReference: R-17", "", ""] and content.scanned == [2]


def test_a_word_document_gives_its_tables_and_its_tracked_changes_as_accepted(read):
    document, file = docx.Document(), io.BytesIO()
    changes = "<w:del><w:r><w:delText>10</w:delText></w:r></w:del>", "<w:ins><w:r><w:t>20</w:t></w:r></w:ins>"
    document.add_paragraph("The fee is ")._p.extend(
        parse_xml(each.replace(">", f" {nsdecls('w')}>", 1)) for each in changes
    )
    document.add_page_break()
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ("Due", "Monday"), strict=True):
        cell.text = text
    document.sections[0].footer.paragraphs[0].text = "Draft"
    document.save(file)
    assert read("t.docx", file.getvalue()).pages == ["The fee is 20", "Due | Monday\nFooter: Draft"]


def test_a_long_text_is_cut_into_pages_with_nothing_lost_and_searched(read):
    text = "\n".join(f"Line {number}, as it was written, in full." for number in range(3000))
    document = document_of(read("t.txt", text), str, name="t.txt", address="", stamp="")
    assert "\n".join(document.pages) == text and "cut into pages by length" in showing.headline(document)
    found = showing.matches(document, "Line 2500")
    assert "Line 2500," in document.pages[found.pages[0] - 1] and "Line 2500," in found.text and len(found.text) < 7000
    assert "Left out for length" in showing.pages_of(document, range(1, 20)).text


def encrypted(password):
    writer, file = pypdf.PdfWriter(clone_from=io.BytesIO(pdf("Private"))), io.BytesIO()
    writer.encrypt(password, "owner")
    writer.write(file)
    return file.getvalue()


def packed(name, content, claimed=None):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(name, content)
        archive.filelist[0].file_size = claimed or len(content)
    return file.getvalue()


def test_a_pdf_that_only_restricts_copying_is_read(read):
    assert read("t.pdf", encrypted("")).pages == ["Private"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", "", "empty"),
        ("t.csv", 'a,b\n1,"open\n2,x\n', "row 2: a quoted cell does not end"),
        ("t.csv", "a,b\n" + "x,2\n" * 2000, "the limit is 1,000 rows"),
        ("t.csv", "<!DOCTYPE html><title>Sign in</title>", "may have wanted a login"),
        ("t.json", '[\n{"a": 1},\n{"a": 2},\n{"a"', "not valid JSON .*line 4"),
        ("t.json", "[" * 100_000, "nested too deeply"),
        ("t.pdf", pdf("Text")[:300], "damaged"),
        ("t.pdf", encrypted("secret"), "needs a password"),
        ("t.pdf", pdf(*["x"] * 5001), "the limit is 5,000 pages"),
        ("t.xlsx", SAVED["book.xlsx"][:2000], "cut short"),
        ("t.xlsx", bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600), "needs a password"),
        ("t.xlsx", packed("xl/workbook.xml", "<", claimed=2**30), "unpacked"),
        ("t.xlsx", workbook(Data=[[number] for number in range(2000)]), "the limit is 1,000 rows"),
        ("t.docx", packed("word/document.xml", "<"), "damaged Word"),
        ("t.zip", packed("a.csv", "a"), "an archive"),
        ("t.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(40), "not text"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_what_cannot_be_read_is_refused_with_its_cause(read, name, content, cause):
    with pytest.raises((FileError, TableError), match=cause):
        read(name, content)


@pytest.mark.parametrize(
    ("program", "limits", "cause"),
    [
        ("import os; os._exit(11)", {}, "its reader failed"),
        ("import time; time.sleep(60)", {"SECONDS": 0.2}, "over 0.2 seconds"),
        ("import time; held = b'x' * 60_000_000; time.sleep(60)", {"MEMORY": 50_000_000}, "over 50 MB"),
        ("", {"MAX_BYTES": 3}, "it has 4 bytes, and the limit is 3"),
    ],
)
def test_a_parser_that_crashes_hangs_or_swells_ends_only_itself(tmp_path, monkeypatch, program, limits, cause):
    for name, value in {"_WORKER": ("-c", program), **limits}.items():
        monkeypatch.setattr(isolated, name, value)
    (tmp_path / "t.txt").write_text("Text")
    with pytest.raises(FileError, match=cause):
        isolated.read_file(tmp_path / "t.txt", ROOM)
