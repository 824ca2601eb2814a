"""Rows as the result, and as its evidence."""

import csv
import datetime
import json
import re
from typing import Literal

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command
from pydantic import BaseModel

from sira import Browser, create_sira, report
from sira.runtime.visit import close_paused
from sira.tables.table import table_of
from sira.tables.typed import by_names, filled, shape_of
from support.command import files_holding, sira_here
from support.model import FakeModel, chain, do
from support.site import Reply

COUNT, PAGE = 60, 20
HANDED = chain("collect()", 'finish("All orders.", table="t1")')
SUM = chain("collect()", """sql('select sum("Total") as total from t1')""")


@pytest.fixture
def shop(site):
    def page(hit, number):
        rows = "".join(
            f"<tr><td>{n:03}<td>&lt;b&gt;Buyer {n}<td>${n * 100:,}.50"
            for n in range(number * PAGE + 1, (number + 1) * PAGE + 1)
        )
        more = f'<a rel="next" href="/page/{number + 2}">Next</a>' * ((number + 1) * PAGE < COUNT)
        return f"<h1>Orders</h1><table><thead><tr><th>Code<th>Buyer<th>Total<tbody>{rows}</table>{more}"

    for number in range(COUNT // PAGE):
        site[f"/page/{number + 1}" if number else "/"] = lambda hit, number=number: page(hit, number)
    return site


def run(site, policy, roles=None, **options):
    with FakeModel(policy=policy, **roles or {}) as model:
        return create_sira(model.chat(), Browser(site.url()), **options).invoke({"messages": "Do the task"}), model


class Order(BaseModel):
    code: str
    total: float


class Orders(BaseModel):
    orders: list[Order]


def test_rows_reach_the_user_and_the_schema_and_no_model_copies_them(shop):
    output, model = run(shop, HANDED, response_format=Orders)
    result = output["result"]
    assert (result.status, model.roles) == ("success", ["policy", "verifier"])
    assert [(row["Code"], row["Total"]) for row in result.rows] == [(f"{n:03}", n * 100 + 0.5) for n in range(1, 61)]
    assert [each.code for each in output["structured_response"].orders] == [row["Code"] for row in result.rows]
    assert "{orders: [{code: string, total: number}]}" in model.requests[0].text
    assert not any("Buyer 30" in request.text for request in model.requests)
    assert "Buyer 30" in output["messages"][-1].text
    assert "&lt;b&gt;Buyer 60" in report(result).html


class Sale(BaseModel):
    who: str
    amount: float
    note: str | None = None


class Sales(BaseModel):
    summary: str
    sales: list[Sale]


def test_other_names_are_mapped_once_and_rows_that_the_model_typed_are_refused(shop):
    typed = {"summary": "All", "sales": [{"who": "Buyer 1", "amount": 100.5}]}
    mapped = {"summary": "All", "sales": {"$each_row": {"who": "Buyer", "amount": "Total", "note": None}}}
    script = [chain("collect()"), do("finish", "All orders."), chain('finish("All orders.", table="t1")')]
    output, model = run(shop, script, {"formatter": [typed, mapped]}, response_format=Sales)
    assert "the user wants rows" in model.asked("policy")[2].section("Steps so far")
    assert output["structured_response"].sales[-1] == Sale(who="<b>Buyer 60", amount=6000.5)
    assert len(output["structured_response"].sales) == COUNT


def test_a_computed_answer_rests_on_its_query_and_rows(shop):
    output, model = run(shop, [SUM, do("finish", "They come to $183,030.00.")])
    computed, source = (each.quote for each in output["result"].evidence)
    assert output["result"].status == "success"
    assert 'select sum("Total")' in computed and "183030" in computed
    assert "60 rows" in source and "Buyer 1 " in source
    assert computed in model.asked("verifier")[0].text


@pytest.mark.parametrize(("said", "added"), [("It is in the table.", "\ntotal: 183030.0"), ("$183,030.00", "")])
def test_an_answer_that_only_points_to_a_computed_figure_gets_it(shop, said, added):
    output, _ = run(shop, [SUM, do("finish", said, [], "t2")])
    assert (output["result"].status, output["result"].answer) == ("success", said + added)


@pytest.mark.parametrize("ending", ['finish("4172", ["4172"])', 'finish("4172", table="t2")', 'finish("4172")'])
def test_a_number_that_a_query_merely_wrote_proves_nothing(shop, ending):
    shop["/"] = "<table><tr><th>Code<th>Total<tr><td>a<td>1<tr><td>b<td>2<tr><td>c<td>3</table>"
    output, _ = run(shop, [chain("collect()", 'sql("select 4172 from t1 limit 1")'), chain(ending)])
    assert output["result"].status == "unverified"


def test_a_sum_over_some_of_the_rows_is_no_success_whatever_it_quotes(shop):
    shop["/page/3"] = lambda hit: Reply("Down", 500)
    script = [SUM, chain("""sql('select sum("Total") from t1')"""), do("finish", "$82,020", ["Orders"])]
    output, model = run(shop, script)
    assert "NOT WHOLE" in model.asked("policy")[1].section("Tables")
    assert (output["result"].status, "t2 is not whole" in output["result"].reason) == ("unverified", True)


def test_an_unknown_table_goes_back_to_the_model(shop):
    output, model = run(shop, [chain('finish("All.", table="t7")'), HANDED])
    assert "there is no table 't7'" in model.asked("policy")[1].text
    assert len(output["result"].rows) == COUNT


def test_tables_survive_a_resume_on_another_worker_and_hold_no_secret(shop, home, tmp_path, monkeypatch):
    kept, thread = {"checkpointer": InMemorySaver(), "store": InMemoryStore()}, {"configurable": {"thread_id": "1"}}
    script = [chain("collect()"), do("ask", "Which?"), chain("sql('select * from t1')", 'finish("All.", table="t2")')]
    with FakeModel(policy=script) as model:

        def worker():
            return create_sira(model.chat(), Browser(shop.url(), secrets={"NAME": "Buyer 47"}), **kept)

        paused = worker().invoke({"messages": "Do the task"}, thread)["result"]
        close_paused(paused.run_id)
        monkeypatch.setenv("SIRA_HOME", str(tmp_path / "elsewhere"))
        result = worker().invoke(Command(resume={"type": "answer", "message": "All"}), thread)["result"]
    assert (result.status, len(result.rows), result.rows[46]["Buyer"]) == ("success", COUNT, "<b>{{NAME}}")
    assert files_holding(tmp_path, "Buyer 47") == []


def test_the_command_writes_the_rows_then_or_later(shop, tmp_path, capfd):
    with FakeModel(policy=HANDED) as model:
        flags = ["--url", shop.url(), "--base-url", model.url, "--json"]
        refused = sira_here(capfd, "run", "List them", *flags, "--rows", tmp_path / "rows.xls")
        assert (refused.code, model.requests, "must end in" in refused.err) == (2, [], True)
        ran = sira_here(capfd, "run", "List them", *flags, "--rows", tmp_path / "rows.csv")
    assert (ran.code, "The user wants rows" in model.requests[0].text) == (0, True)
    assert [row["Code"] for row in csv.DictReader((tmp_path / "rows.csv").read_text("utf-8-sig").splitlines())][
        -1
    ] == "060"
    assert sira_here(capfd, "resume", ran.json["run_id"], "--rows", tmp_path / "rows.jsonl").code == 0
    assert [*map(json.loads, (tmp_path / "rows.jsonl").read_text().splitlines())] == ran.json["rows"]


class Issue(BaseModel):
    id: int
    due_date: datetime.date | None
    state: Literal["open", "closed"]
    labels: list[str]
    cost: str
    paid: bool


class Issues(BaseModel):
    issues: list[Issue]


def test_each_cell_becomes_what_its_field_wants():
    cells = [["#7", "25/04/2026 09:00", "Open", "bug, ui", "$1,204.50", "Yes"], ["#8", "", "Closed", "", "$3", "No"]]
    table, schema = (
        table_of(["ID", "Due date", "State", "Labels", "Cost", "Paid"], cells, str),
        Issues.model_json_schema(),
    )
    assert Issues.model_validate(filled(by_names(schema, table), table, schema)).issues == [
        Issue(
            id=7, due_date=datetime.date(2026, 4, 25), state="open", labels=["bug", "ui"], cost="$1,204.50", paid=True
        ),
        Issue(id=8, due_date=None, state="closed", labels=[], cost="$3", paid=False),
    ]
    assert re.fullmatch(r"\{issues: \[\{id: integer, due_date: date\?, state: open\|closed, .*", shape_of(schema))
    with pytest.raises(ValueError, match="'Title' is no column"):
        filled({"issues": {"$each_row": {"id": "Title"}}}, table, schema)
