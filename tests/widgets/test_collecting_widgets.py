"""collect on the grids and virtual lists of real libraries."""

import pytest

from support.collecting import collecting, column, shown

AG_GRID = """<!doctype html><script src=/n/ag-grid-community/dist/ag-grid-community.min.js></script>
<div id=g class=ag-theme-quartz style="height:400px; width:800px"></div><script>
const names = Array.from({length: 14}, (_, at) => `C${at}`);
const rowData = Array.from({length: 50}, (_, n) => Object.fromEntries(names.map((name) => [name, `${name}.${n}`])));
const columnDefs = names.map((field, at) => ({field, headerName: field, pinned: {0: "left", 13: "right"}[at]}));
agGrid.createGrid(g, {rowData, columnDefs, OPTIONS})</script>"""


@pytest.fixture(scope="module")
def agent():
    with collecting() as collector:
        yield collector


@pytest.mark.parametrize("options", ["", "pagination: true, paginationPageSize: 20"])
def test_ag_grid_with_pinned_and_undrawn_columns(agent, widget_site, options):
    widget_site["/grid"] = AG_GRID.replace("OPTIONS", options)
    found, names = agent.collect(widget_site.url("/grid")), [f"C{at}" for at in range(14)]
    assert shown(found) == [names, *([f"{name}.{n}" for name in names] for n in range(50))]
    assert "as many as the page's own total" in found.about and not found.shortfall


def test_react_window(agent, widget_site):
    found = agent.collect(widget_site.url("/virtual.html"))
    assert [text.split()[0] for text in column(found, "text")] == [f"A{n:03}" for n in range(1, 121)]
