"""Cells compute as a person reads them, and a query can only read."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sira.tables.room import MAX_COLUMNS, TableError
from sira.tables.sql import run_query
from sira.tables.table import table_of
from sira.tables.wording import declared


def table(name="t1", **columns):
    return table_of(list(columns), list(zip(*columns.values(), strict=True)), str).model_copy(update={"name": name})


def ask(query, *tables, **options):
    return run_query(query, {each.name: each for each in tables}, str, **options)


@pytest.mark.parametrize(
    ("header", "cells", "values"),
    [
        ("Price", ["$1,204.50", "$3", "($2.25)", ""], [1204.5, 3, -2.25, None]),
        ("Price", ["1.204,50", "7,00", "−3,10"], [1204.5, 7.0, -3.1]),
        ("Price", ["1\u202f204,50 €", "12,00 €"], [1204.5, 12.0]),
        ("Price", ["CHF 1'204.50", "CHF 2.00"], [1204.5, 2.0]),
        ("Price", ["$1,204", "$2,000"], [1204, 2000]),
        ("Price", ["₹12,34,567.00"], [1234567.0]),
        ("Done", ["40%", "100%", "n/a"], [40, 100, None]),
        ("Loss", ["1.5e-05", "0.25"], [1.5e-05, 0.25]),
        ("Spent time", ["19:30", "2:15"], [19.5, 2.25]),
        ("x", ["37:30", "2:15"], [37.5, 2.25]),
        ("Due", ["03/04/2026", "25/04/2026"], ["2026-04-03", "2026-04-25"]),
        ("Due", ["03/04/2026", "04/25/2026 01:05 PM"], ["2026-03-04", "2026-04-25 13:05"]),
        ("Due", ["3.4.2026", "5.6.2026"], ["2026-04-03", "2026-06-05"]),
        ("Due", ["Mar 4, 2026", "1st December 2025"], ["2026-03-04", "2025-12-01"]),
        ("Due", ["2026/03/04 at 9:05 am", "2026-03-05T10:00:07"], ["2026-03-04 09:05", "2026-03-05 10:00:07"]),
        ("Zip", ["00501", "10001"], ["00501", "10001"]),
        ("Card", ["4111111111111111111", "1"], ["4111111111111111111", "1"]),
        ("Version", ["1.2.3", "1.10.0"], ["1.2.3", "1.10.0"]),
    ],
)
def test_a_column_is_read_by_all_its_cells(header, cells, values):
    read = table(**{header: cells})
    assert ([row[0] for row in read.rows], read.columns[0].doubt) == (values, "")


@pytest.mark.parametrize(
    ("cells", "doubt"),
    [
        (["1,204", "3,500"], "1,204 is ambiguous"),
        (["03/04/2026", "05/06/2026"], "03/04/2026 is ambiguous"),
        (["09:30", "19:30"], "may be a time of day"),
        (["$3.00", "€4.00"], "units differ"),
        (["3 kg", "400 g"], "units differ"),
        (["3", "4", "free"], "'free' is unlike the rest"),
    ],
)
def test_an_ambiguous_column_stays_text_and_says_why(cells, doubt):
    read = table(x=cells)
    assert [row[0] for row in read.rows] == cells
    assert doubt in read.columns[0].doubt


@given(st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=8), st.sampled_from([",.", ".,", " ,", "'."]))
def test_amounts_with_cents_are_read_back_in_any_convention(cents, marks):
    cells = [f"{each / 100:,.2f}".translate(str.maketrans(",.", marks)) for each in cents]
    assert [row[0] for row in table(x=cells).rows] == [each / 100 for each in cents]


@given(st.lists(st.text("0123456789 ,.:-/$%()e+ah²٣", max_size=12) | st.text(max_size=6), min_size=1, max_size=4))
def test_any_text_makes_a_table(cells):
    assert len(table(x=cells).rows) == len(cells)


ORDERS = table(
    Code=["007", "010", "011"], Who=["Ada", "Bo", "Ada"], Total=["$1,204.50", "$19.99", "$0.10"], N=[1, 3, 2]
)


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ('select "Who", sum("Total") from t1 group by 1 order by 2 desc', [["Ada", 1204.6], ["Bo", 19.99]]),
        ("select Code from t1 order by Total desc limit 1;", [["007"]]),
        ("select Total * N from t1 where Code = '010'", [[59.97]]),
        ("select N / 2, 'a/\"b\"' from t1 limit 1", [[0.5, 'a/"b"']]),
        ("select t2.Team, count(*) from t1 join t2 on Who = Name group by 1", [["Ops", 2]]),
        ("select sum(N) over (order by Code) from t1", [[1], [4], [6]]),
    ],
)
def test_queries(query, rows):
    result = ask(query, ORDERS, table("t2", Name=["Ada"], Team=["Ops"]))
    assert result.rows == rows
    assert not result.columns[0].is_invented


def test_text_is_never_added_up_as_if_it_were_a_number():
    twofold = table(x=["1,204", "3,500"])
    with pytest.raises(TableError, match="'1,204' is text"):
        ask("select sum(x) from t1", twofold)
    assert ask("select max(x) from t1", twofold).about == "x counted as text"
    assert ask("select sum(read_as(x, '1,234.5')) from t1", twofold).rows == [[4704]]


def test_a_misspelt_column_is_an_error_that_lists_the_real_ones():
    with pytest.raises(TableError, match=r'no such column: Totl.*t1 has "Code", "Who"'):
        ask('select "Totl" from t1', ORDERS)


def test_headers_stay_names():
    odd = table_of(['a`"); drop table t1; --', "A", "a", ""], [[1, 2, 3, 4]], str).model_copy(update={"name": "t1"})
    result = ask("select * from t1", odd)
    assert (result.names[1:], result.rows) == (["A", "a 2", "column 4"], [[1, 2, 3, 4]])
    assert not any(column.is_invented for column in result.columns)


@pytest.mark.parametrize(
    "query",
    [
        "attach '{folder}/x.db' as x",
        "vacuum into '{folder}/x.db'",
        "select load_extension('{folder}/x')",
        "select writefile('{folder}/x', 'x')",
        "pragma temp_store_directory = '{folder}'",
        "delete from t1",
        "select 1; drop table t1",
        "",
    ],
)
def test_it_can_only_read_the_tables(query, tmp_path):
    with pytest.raises(TableError):
        ask(query.format(folder=tmp_path), ORDERS)
    assert not list(tmp_path.iterdir())


ENDLESS = "with recursive n(i) as (select 1 union all select i + 1 from n) "


@pytest.mark.parametrize(
    ("query", "seconds", "fault"),
    [
        (f"{ENDLESS} select count(*) from n", 0.2, "out of time"),
        (f"{ENDLESS} select i from n", 10, "over 500,000 rows"),
        (f"{ENDLESS} select zeroblob(50000000) || i from n order by 1", 10, "more than 512 MB"),
    ],
)
def test_limits(query, seconds, fault):
    with pytest.raises(TableError, match=fault):
        ask(query, seconds=seconds)


def test_a_table_past_the_limits_is_refused():
    with pytest.raises(TableError, match="too large"):
        table_of([], [[0] * (MAX_COLUMNS + 1)], str)


@pytest.mark.parametrize(
    "query",
    [
        "select 4172",
        "select 4172 from t1",
        "select max(4172) from t1 where N > 1",
        "select x from (select 4172 as x, Who from t1)",
        "with t1 as (select 4172 as Total) select Total from t1",
        "select N from t1 union all select 4172",
        "select count(*) from (select 1 union select 2)",
        "values (4172)",
    ],
)
def test_what_a_query_merely_wrote_is_marked(query):
    made = ask(query, ORDERS).model_copy(update={"name": "t2"})
    assert made.columns[0].is_invented
    assert ask("select * from t2", made).columns[0].is_invented


def test_the_model_is_told_a_columns_few_values_and_its_gaps():
    long = table(State=["Open", "Closed", ""] * 3, Name=[*"abcdefghi"])
    assert declared(long) == '"State" (Open | Closed; 3 empty), "Name"'


def test_a_result_is_as_short_as_its_source():
    part = ORDERS.model_copy(update={"shortfall": "page 2 failed"})
    assert ask("select count(*) from t1", part).shortfall == "page 2 failed"
