import csv
import json

import openpyxl
import pytest

from sira import SetupError
from sira.tables.saving import save_rows

ROWS = [
    {"=name": "=1+1", "code": "007", "amount": -3.5},
    {"=name": "Zoë; @SUM(A1)\n-2", "code": None, "amount": 4},
]


def test_csv_has_no_formula_and_keeps_numbers(tmp_path):
    save_rows(ROWS, tmp_path / "a.CSV")
    with (tmp_path / "a.CSV").open(encoding="utf-8-sig", newline="") as file:
        read = list(csv.reader(file))
    assert read == [["'=name", "code", "amount"], ["'=1+1", "007", "-3.5"], ["Zoë;' @SUM(A1)\n'-2", "", "4"]]


def test_xlsx_keeps_text_as_text(tmp_path):
    save_rows(ROWS, tmp_path / "a.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert list(sheet.values) == [tuple(ROWS[0]), *(tuple(row.values()) for row in ROWS)]
    assert "f" not in {cell.data_type for row in sheet for cell in row}


def test_json_lines_are_exact(tmp_path):
    save_rows(ROWS, tmp_path / "a.jsonl")
    assert [json.loads(line) for line in (tmp_path / "a.jsonl").read_text().splitlines()] == ROWS


def test_a_cell_that_xlsx_would_cut_is_refused_and_the_earlier_file_stays(tmp_path):
    (path := tmp_path / "a.xlsx").write_text("earlier")
    with pytest.raises(SetupError, match="32,767"):
        save_rows([{"a": "x" * 40_000}], path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]
