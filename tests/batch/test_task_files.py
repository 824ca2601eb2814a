import datetime
import json
import zipfile

import openpyxl
import pytest

from sira.errors import SetupError
from sira.runner.batch.ledger import Ledger
from sira.runner.batch.rows import MAX_TASKS
from sira.runner.batch.tasks import read_tasks

URL = "https://example.com"
TASKS = [
    ("Ship to Zoë, today", URL, {"zip_code": "01234", "gift": "no"}, ["Sent"]),
    ("Ship it", URL, {"zip_code": "00501", "gift": ""}, []),
]
CLEAN = f'goal,url,zip_code,gift,expect\n"Ship to Zoë, today",{URL},01234,no,Sent\nShip it,{URL},00501,,\n'
SEMICOLONS = f"goal;url;zip_code;gift;expect\nShip to Zoë, today;{URL};01234;no;Sent\nShip it;{URL};00501;;\n"
FIRST = f'{{"goal": "Ship to Zoë, today", "url": "{URL}", "zip_code": "01234", "gift": "no", "expect": "Sent"}}'
SECOND = f'{{" GOAL ": "Ship it ", "url": "{URL}", "data": {{"Zip Code": "00501"}}, "gift": null}}'
SAVED = {
    "clean.csv": CLEAN,
    "semicolons.csv": SEMICOLONS,
    "tabs.TXT": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "marked.csv": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "windows.csv": SEMICOLONS.encode("cp1252"),
    "hinted.csv": f"sep=;\n{SEMICOLONS}",
    "titled.csv": f"Goal\nOrders for March, by goal;;;;\n;;;;\n{SEMICOLONS}",
    "sloppy.csv": f' Goal , URL,Zip  Code,GIFT,Expected,# note,\n\n "Ship to Zoë, today" , {URL} ,01234,no,Sent,x,\n'
    f",,,\nShip it\xa0,{URL},00501\nTotal,,2\n",
    "joined.csv": CLEAN.replace("Ship it", "Goal,url,zip_code,gift,expect\nShip it"),
    "indexed.csv": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    "lines.jsonl": f"{FIRST}\n\n{SECOND}",
    "array.json": f"[\n{FIRST},\n{SECOND}\n]",
    "list.yaml": f"- {FIRST}\n- Goal: Ship it\n  url: {URL}\n  zip-code: 00501\n",
    "shared.yml": f"url: {URL}\ntasks:\n- goal: Ship to Zoë, today\n  zip code: 01234\n  gift: no\n  expect: [Sent]\n"
    "- {goal: Ship it, zip_code: 00501}",
    "merged.yaml": f"- &first {FIRST}\n- <<: *first\n  goal: Ship it\n  zip_code: 00501\n  gift:\n  expect: ~\n",
}


def read(path, content=None, **options):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return [(task.goal, task.url, task.data, task.expected.texts) for task in read_tasks(path, **options)]


def workbook(path, *rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)
    return book


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them_read_alike(tmp_path, name):
    assert read(tmp_path / name, SAVED[name]) == TASKS


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    path = tmp_path / "tasks.xlsx"
    header = [None, "Goal", "URL", "Zip code", "Gift", "Expected"]
    book = workbook(path, ["March"], [], header, [None, TASKS[0][0], URL, 1234, "no", "Sent"], [], [None, "Ship it"])
    sheet = book.active
    sheet["D6"], sheet["D4"].number_format, sheet["D6"].number_format = 501.0, "00000", "00000"
    sheet["XFD1048576"].number_format = "0"
    sheet.merge_cells("C4:C6")
    book.create_sheet("Read me", 0)["A1"] = "Fill in the next sheet"
    book.save(path)
    assert read(path) == TASKS
    assert [task.row for task in read_tasks(path)] == [4, 6]


@pytest.mark.parametrize(
    ("value", "layout", "shown"),
    [
        (12.5, "#,##0.00", "12.50"),
        (12.345, "0.00", "12.35"),
        (23.988, '#,##0.00 "EUR";[Red]-#,##0.00', "23.99"),
        (2.5, "#,##0_);(#,##0)", "3"),
        (1200.004, "0.##", "1200"),
        (0.12345, "0.0%", "12.3%"),
        (1234.5678, "0.00E+00", "1234.5678"),
        (12.345, "General", "12.345"),
        (0.1 + 0.2, "General", "0.3"),
        (4111111111111, "General", "4111111111111"),
        (12345678, "000\\-000\\-000", "012-345-678"),
        (1234567, "00000", "1234567"),
        (0.5, "0%", "50%"),
        (True, "General", "true"),
        (datetime.datetime(2030, 3, 4), "dd/mm/yyyy", "2030-03-04"),
        (datetime.time(9, 5), "h:mm", "09:05"),
    ],
)
def test_a_cell_keeps_its_meaning(tmp_path, value, layout, shown):
    book = workbook(tmp_path / "t.xlsx", ["goal", "value"], ["Go", value])
    book.active["B2"].number_format = layout
    book.save(tmp_path / "t.xlsx")
    assert read(tmp_path / "t.xlsx", url=URL)[0][2] == {"value": shown}


def test_templates_are_filled_from_the_columns(tmp_path):
    text = "Price list\nItem Name;sku\nmug & {cup};a b\n"
    options = {"goal": "Price {item name} in {Currency} as {{USER}}", "url": URL + "/p?id={SKU}"}
    ((goal, url, data, _),) = read(tmp_path / "t.csv", text, data={"currency": "EUR"}, **options)
    assert (goal, url) == ("Price mug & {cup} in EUR as {{USER}}", f"{URL}/p?id=a%20b")
    assert data == {"item_name": "mug & {cup}", "sku": "a b", "currency": "EUR"}


def test_a_lone_column_keeps_its_commas_and_a_cell_its_braces(tmp_path):
    assert read(tmp_path / "t.csv", "goal\nFind {x}, then y; stop\n", url=URL)[0][0] == "Find {x}, then y; stop"


def test_json_numbers_stay_as_written(tmp_path):
    assert read(tmp_path / "t.jsonl", '{"goal": "Go", "price": 1.50}', url=URL)[0][2] == {"price": "1.50"}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "no header row has the column goal"),
        ("t.csv", "goal,url\n", "no tasks"),
        ("t.csv", f"goal,url\nA,{URL}\n\nB, or C,{URL}\n", "row 4: .* column 3, which has no heading"),
        ("t.csv", f'goal,url\nA,{URL}\n"B,{URL}\nC,{URL}\n', "row 3: a quoted cell does not end"),
        ("t.csv", f"goal,url,Goal\nA,{URL},B", "row 1: 'goal' is given twice"),
        ("t.csv", f"goal,url\n,{URL}", "row 2: the goal is empty"),
        ("t.csv", "goal\nA", "row 2: there is no url"),
        ("t.csv", f"goal,url,item\nBuy {{item}},{URL},", "row 2: the goal needs {item}"),
        ("t.csv", f"goal,url,expect status\nA,{URL},fine", "row 2: expect_status is 'fine'"),
        ("t.csv", b"\x89PNG\r\n\x1a\n\0\0", "not a text file"),
        ("t.jsonl", f"{FIRST}\n\n{{oops", "row 3: this is not valid JSON"),
        ("t.jsonl", '{"goal": "A", "goal": "B"}', "row 1: 'goal' is given twice"),
        ("t.yaml", "- goal: A\n- goal: [B\n", "row 3: this is not valid YAML"),
        ("t.yaml", "- goal: Zoë # first\n- goal: Cancel Zoë's #1042 now", "row 2: '#1042 now' would be dropped"),
        ("t.yaml", "- goal: {item}", "row 1: 'goal' must be text"),
        ("t.yaml", "&loop [*loop]", "nested too deeply"),
        ("t.yaml", "[" * 5000, "row 1: .*nest"),
        ("t.xlsx", "goal,url", "not an xlsx workbook"),
        ("t.xls", "", "save it as xlsx or CSV"),
        ("t.csv", "goal\n" + "A\n" * (MAX_TASKS + 1), "more than 10,000 tasks"),
        ("t.jsonl", (json.dumps("A") + "\n") * (MAX_TASKS + 1), "more than 10,000 tasks"),
        ("t.yaml", "- A\n" * (MAX_TASKS + 1), "more than 10,000 tasks"),
        ("t.csv", "goal" + "".join(f",c{n}" for n in range(100)), "row 1: there are 101 columns"),
        ("t.csv", b"x" * 10_000_001, "too large"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_is_wrong_is_named(tmp_path, name, content, message):
    with pytest.raises(SetupError, match=f"{name}.*{message}"):
        read(tmp_path / name, content)


def test_a_workbook_that_is_unclear_is_refused(tmp_path):
    path = tmp_path / "t.xlsx"
    book = workbook(path, ["goal", "url"], ['="A"&"B"', URL])
    with pytest.raises(SetupError, match="row 2: the formula in cell A2 has no saved value"):
        read(path)
    for row in (["goal", "url"], ["Other", URL]):
        (book["April"] if "April" in book else book.create_sheet("April")).append(row)
    book.save(path)
    with pytest.raises(SetupError, match=r"several sheets hold tasks \(Sheet, April\)"):
        read(path)
    assert read(path, sheet="april")[0][0] == "Other"


def test_a_workbook_that_unpacks_too_large_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", b" " * 50_000_001)
    with pytest.raises(SetupError, match="unpacked"):
        read(tmp_path / "t.xlsx")


def test_a_link_gives_the_address_and_a_hidden_row_is_named(tmp_path):
    path = tmp_path / "t.xlsx"
    book = workbook(path, ["goal", "url"], ["Buy", "Shop"], ["Sell", f"{URL}/edited"])
    book.active["A2"].hyperlink = book.active["B2"].hyperlink = book.active["B3"].hyperlink = URL
    book.save(path)
    assert [task[:2] for task in read(path)] == [("Buy", URL), ("Sell", f"{URL}/edited")]
    book.active.row_dimensions[3].hidden = True
    book.save(path)
    with pytest.raises(SetupError, match="row 3: it is hidden"):
        read(path)


def test_an_encoding_that_was_assumed_is_told_and_can_be_named(tmp_path):
    path, notices = tmp_path / "t.csv", []
    options = {"url": URL, "notice": notices.append}
    assert read(path, "goal;price\nZürich;5€\n", **options)[0][2] == {"price": "5€"} and not notices
    assert read(path, "goal\nŁódź\n".encode("cp1250"), encoding="cp1250", **options)[0][0] == "Łódź" and not notices
    assert read(path, **options) and "read as Windows-1252" in notices[0] and "--encoding" in notices[0]
    for encoding, message in (("utf-8", "line 2: this is not utf-8"), ("klingon", "no encoding 'klingon'")):
        with pytest.raises(SetupError, match=message):
            read(path, encoding=encoding)


def test_a_task_keeps_the_run_that_the_first_release_gave_it_under_another_reading(tmp_path):
    book = workbook(tmp_path / "t.xlsx", ["goal", "url", "price"], ["Pay {price}", "Shop", 23.988])
    book.active["B2"].hyperlink, book.active["C2"].number_format = URL, "0.00"
    book.save(tmp_path / "t.xlsx")
    (tmp_path / "t.csv").write_bytes("goal\nŁódź\n".encode("cp1250"))
    runs = {
        "paid": {"goal": "Pay 23.988", "url": "Shop", "data": {"price": "23.988"}},
        "went": {"goal": "£ódŸ", "url": URL, "data": {}},
    }
    (tmp_path / "batch.json").write_text(json.dumps({"version": 1, "runs": runs}))
    paying, going = read_tasks(tmp_path / "t.xlsx"), read_tasks(tmp_path / "t.csv", url=URL, encoding="cp1250")
    assert (paying[0].goal, paying[0].url, going[0].goal) == ("Pay 23.99", URL, "Łódź")
    assert [Ledger(tmp_path).match(tasks) for tasks in (paying, going)] == [["paid"], ["went"]]
