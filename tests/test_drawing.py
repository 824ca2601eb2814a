import importlib
import json
import re
from pathlib import Path

import pytest
from lxml import etree
from PIL import Image

from sira import create_sira
from sira.graph.drawing.layout import lay_out
from sira.graph.drawing.text import draw_text
from support.command import sira_here

ROOT = Path(__file__).parents[1]
PLANNER = ["propose", "simulate", "score", "select"]
NODES = ["begin", "encode", *PLANNER, "ground", "guard", "approve", "actor", "record", "finish"]


def test_the_drawing_has_every_edge_of_the_graph_and_no_other():
    graph = create_sira("embedded").get_graph(xray=True)
    layout = lay_out(graph)
    assert [box.name for box in layout.boxes] == NODES and all(box.job for box in layout.boxes)
    rows = [(row, row + 1) for row in layout.falls]
    rows += [(source, lane.target) for lane in layout.lanes for source in lane.sources]
    real = {(edge.source.split(":")[-1], edge.target.split(":")[-1]) for edge in graph.edges}
    between_boxes = {pair for pair in real if set(pair) <= set(NODES)} | {("encode", "propose")}
    assert {(NODES[one], NODES[other]) for one, other in rows} == between_boxes
    text = draw_text(layout)
    assert len(re.findall("[▼◀▶]", text)) == len(layout.falls) + len(layout.lanes)
    assert max(map(len, text.splitlines())) <= 80


def test_each_format_opens_the_planner(capfd, tmp_path):
    mermaid = sira_here(capfd, "graph").out
    assert re.findall(r"\(([a-z]+)\)", mermaid.partition("subgraph planner")[2].partition("\tend")[0]) == PLANNER
    assert re.findall(r"planner: (\w+)", sira_here(capfd, "graph", "--format", "text").out) == PLANNER
    for name in ("graph.svg", "graph.PNG", "graph.mmd"):
        assert sira_here(capfd, "graph", "--out", tmp_path / name).code == 0
    assert (tmp_path / "graph.mmd").read_text() == mermaid
    assert {*NODES, "planner"} <= set(etree.parse(tmp_path / "graph.svg").getroot().itertext())
    with Image.open(tmp_path / "graph.PNG") as drawn, Image.open(ROOT / "docs" / "images" / "graph.png") as shown:
        assert drawn.size == shown.size, "run: sira graph --out docs/images/graph.png"


@pytest.mark.parametrize("flags", [["--out", "graph.gif"], ["--format", "png"], ["--out", f"{__file__}/graph.png"]])
def test_a_drawing_that_cannot_be_made_is_one_line(capfd, flags):
    ran = sira_here(capfd, "graph", *flags)
    assert (ran.code, ran.out, ran.err.count("\n")) == (2, "", 1)


def test_studio_is_given_a_graph_that_takes_messages():
    module, name = json.loads((ROOT / "langgraph.json").read_text())["graphs"]["sira"].split(":")
    graph = getattr(importlib.import_module(module), name)
    assert graph.checkpointer is None  # the server brings its own
    assert "messages" in graph.get_input_jsonschema()["properties"]
    assert "result" in graph.get_output_jsonschema()["properties"]
