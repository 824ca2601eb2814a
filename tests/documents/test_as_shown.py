"""A PDF or a Word document says what a person sees in it."""

import io

import docx
import pypdf
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image
from pypdf.generic import ContentStream, DictionaryObject, NameObject, RectangleObject

from sira.bench.sample_files import pdf
from sira.documents.content import FileError
from sira.documents.pdf import read_pdf
from sira.documents.word import read_word

STATEMENT = [["Item", "Debit", "Credit"], ["Rent", "900.00", ""], ["Salary", "", "2,500.00"]]
CELLS = [(70 + 100 * x, 700 - 20 * y, text) for y, row in enumerate(STATEMENT) for x, text in enumerate(row) if text]


@pytest.fixture
def drawn(tmp_path):
    def text_of(*texts, field=None, more="", change=lambda page: None):
        """Each is (x, y, text), in the order of drawing."""
        writer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf("", field=field)))
        content = ContentStream(None, writer)
        content.set_data("".join([more, *(f" BT /F 10 Tf {x} {y} Td ({text}) Tj ET" for x, y, text in texts)]).encode())
        writer.pages[0].replace_contents(content)
        change(writer.pages[0])
        writer.write(tmp_path / "t.pdf")
        return read_pdf(tmp_path / "t.pdf").pages[0].split("\n")

    return text_of


@pytest.mark.parametrize("cells", [CELLS, sorted(CELLS, key=lambda cell: cell[0])], ids=["by rows", "by columns"])
def test_a_figure_stays_in_its_column_beside_an_empty_cell(drawn, cells):
    assert drawn(*cells) == ["Item | Debit | Credit", "Rent | 900.00 |", "Salary |  | 2,500.00"]


def test_a_page_may_lie_on_its_side(drawn):
    assert drawn(*CELLS, more="0 1 -1 0 792 0 cm", change=lambda page: page.rotate(90)) == drawn(*CELLS)


def test_values_that_are_printed_onto_a_template_stand_by_their_labels(drawn):
    labels = [(70, 700, "Net"), (70, 680, "Tax"), (70, 660, "Total due")]
    values = [(300, 660, "119.00"), (300, 700, "100.00"), (300, 680, "19.00")]
    assert drawn(*labels, *values) == ["Net | 100.00", "Tax | 19.00", "Total due | 119.00"]


def test_columns_of_prose_are_read_one_after_the_other(drawn):
    lines = ["The fee for the first year", "is waived.", "The deposit for the keys", "is 40 euros."]
    assert drawn(*((70 + 200 * (at // 2), 700 - 12 * (at % 2), line) for at, line in enumerate(lines))) == lines


def test_neither_a_raised_mark_nor_a_near_cell_is_a_further_digit(drawn):
    raised = "BT /F 10 Tf 70 700 Td (Fee $500) Tj /F 7 Tf 4 Ts (1) Tj /F 10 Tf 0 Ts ( a year) Tj ET"
    assert drawn(more=raised) == ["Fee $500^1 a year"]
    assert drawn((70, 700, "1"), (81, 700, "200")) == ["1 | 200"]


def test_a_forms_value_stands_by_its_label(drawn):
    assert drawn((5, 54, "Income"), (5, 30, "Tax"), field=("f1", "52000")) == ["Income | f1: 52000", "Tax"]


@pytest.mark.parametrize(("state", "sign"), [("/Off", "☐"), ("/Gold", "☒")])
def test_a_choice_says_whether_it_is_the_chosen_one(drawn, state, sign):
    def as_a_choice(page):
        looks = DictionaryObject({NameObject("/N"): DictionaryObject({NameObject("/Gold"): page.raw_get("/Contents")})})
        names = {NameObject(key): NameObject(name) for key, name in (("/FT", "/Btn"), ("/V", state), ("/AS", state))}
        box = RectangleObject([50, 50, 62, 62])
        page["/Annots"][0].get_object().update(names | {NameObject("/AP"): looks, NameObject("/Rect"): box})

    assert drawn((5, 53, "Gold"), field=("plan", ""), change=as_a_choice) == [f"Gold | plan: {sign}"]


def test_a_large_picture_among_text_is_told(drawn):
    assert drawn((70, 700, "Prices:"), more="q 400 0 0 300 50 50 cm /I Do Q") == ["Prices:", "(picture)"]


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def form_field(data):
    return f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{data}</w:ffData></w:fldChar></w:r>'


RAISED = '<w:vertAlign w:val="superscript"/>'
SYMBOL = '<w:r><w:sym w:font="Symbol" w:char="{}"/></w:r>'
PARAGRAPHS = {
    "$500^12 on the 1st": run("$500") + run("1", RAISED) + run("2", RAISED) + run(" on the 1") + run("st", RAISED),
    "~~40~~35": run("4", "<w:strike/>") + run("0", "<w:strike/>") + run("35", '<w:strike w:val="0"/>'),
    "35": run("35") + run("99", "<w:vanish/>"),
    "−5 µg": SYMBOL.format("F02D") + run("5 ") + SYMBOL.format("F06D") + run("g"),
    "☒ Smoker": form_field('<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>') + run(" Smoker"),
    "☐ Smoker": form_field('<w:checkBox><w:default w:val="0"/></w:checkBox>') + run(" Smoker"),
    "B": form_field('<w:ddList><w:result w:val="1"/><w:listEntry w:val="A"/><w:listEntry w:val="B"/></w:ddList>'),
    "(1)/(3)": "<m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>3</m:t></m:r></m:den></m:f>",
    "12\t34": f"{run('12')}<w:r><w:ptab/></w:r>{run('34')}",
}


def saved(document, folder):
    document.save(folder / "t.docx")
    return read_word(folder / "t.docx")


@pytest.mark.parametrize("shown", PARAGRAPHS)
def test_a_paragraph_reads_as_word_shows_it(tmp_path, shown):
    document = docx.Document()
    document.element.body.insert(0, parse_xml(f"<w:p {nsdecls('w', 'm')}>{PARAGRAPHS[shown]}</w:p>"))
    assert saved(document, tmp_path).pages == [shown]


def test_a_figure_stays_in_its_column_beside_merged_cells_and_inner_tables(tmp_path):
    document = docx.Document()
    table = document.add_table(2, 3)
    table.cell(1, 0).merge(table.cell(1, 1)).text = "Total"
    table.cell(0, 0).text, table.cell(0, 2).text, table.cell(1, 2).text = "Rent", "900", "900"
    inner = table.cell(0, 1).add_table(1, 2)
    inner.cell(0, 0).text, inner.cell(0, 1).text = "3", "300"
    assert saved(document, tmp_path).pages == ["Rent | [3; 300] | 900\nTotal |  | 900"]


def test_what_cannot_be_read_in_a_word_document_is_told(tmp_path):
    document, picture = docx.Document(), io.BytesIO()
    Image.new("L", (9, 9)).save(picture, "PNG")
    document.add_picture(picture)
    with pytest.raises(FileError, match="no text"):
        saved(document, tmp_path)
    document.add_paragraph("Prices")
    document.element.body.insert(0, parse_xml(f"<w:altChunk {nsdecls('w')}/>"))
    content = saved(document, tmp_path)
    assert content.pages == ["(picture)\nPrices"] and "another format" in content.notes[0]
