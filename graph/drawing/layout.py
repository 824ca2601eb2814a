"""The graph as a column of nodes. An edge that skips one runs in a lane: forwards on the right, back on the left."""

from dataclasses import dataclass

from langchain_core.runnables.graph import Graph
from langgraph.graph import END, START

_JOBS = {
    "begin": "reads the task",
    "encode": "turns the page into a belief",
    "propose": "lists the options",
    "simulate": "predicts where each leads",
    "score": "rates each prediction",
    "select": "picks the best path",
    "ground": "makes it one exact command",
    "guard": "refuses what cannot work",
    "approve": "asks before a lasting act",
    "actor": "acts in the browser",
    "record": "checks the prediction, learns",
    "finish": "checks the evidence",
}


@dataclass(frozen=True)
class Box:
    name: str
    job: str
    group: str  # the subgraph that it belongs to


@dataclass(frozen=True)
class Lane:
    """All the edges into one box from one side."""

    target: int
    sources: list[int]
    offset: int  # from the column: 1, 2... on the right, -1, -2... on the left

    @property
    def rows(self) -> range:
        return range(min(self.target, *self.sources), max(self.target, *self.sources) + 1)


@dataclass(frozen=True)
class Layout:
    boxes: list[Box]
    falls: set[int]  # the boxes with an edge to the one below
    lanes: list[Lane]

    def groups(self) -> dict[str, range]:
        names = [box.group for box in self.boxes]
        return {name: range(names.index(name), names.index(name) + names.count(name)) for name in names if name}


def lay_out(graph: Graph) -> Layout:
    order = [node for node in _in_flow_order(graph) if not node.endswith((START, END))]
    row = {node: index for index, node in enumerate(order)}
    entrances = {edge.source: edge.target for edge in graph.edges if edge.source.endswith(START)}  # not worth a box
    named = [(edge.source, entrances.get(edge.target, edge.target)) for edge in graph.edges]
    edges = {(row[source], row[target]) for source, target in named if source in row and target in row}
    boxes = [Box(name, _JOBS.get(name, ""), group) for group, _, name in (node.rpartition(":") for node in order)]
    forwards = _lanes({(source, target) for source, target in edges if target > source + 1}, side=1)
    backwards = _lanes({(source, target) for source, target in edges if target <= source}, side=-1)
    return Layout(boxes, {source for source, target in edges if target == source + 1}, forwards + backwards)


def _in_flow_order(graph: Graph) -> list[str]:
    """Each node after all that lead to it, loops aside; otherwise in the order in which they were added."""
    before: dict[str, set[str]] = {node: set() for node in graph.nodes}
    visited: set[str] = set()

    def visit(path: list[str]) -> None:
        visited.add(path[-1])
        for target in (edge.target for edge in graph.edges if edge.source == path[-1] and edge.target not in path):
            before[target].add(path[-1])
            if target not in visited:
                visit([*path, target])

    visit([START])
    order: list[str] = []
    while len(order) < len(before):
        order.append(next(node for node, earlier in before.items() if node not in order and earlier <= set(order)))
    return order


def _lanes(edges: set[tuple[int, int]], side: int) -> list[Lane]:
    targets = sorted({target for _, target in edges})
    wanted = [Lane(target, sorted(source for source, end in edges if end == target), 0) for target in targets]
    lanes: list[Lane] = []
    for lane in sorted(wanted, key=lambda lane: len(lane.rows)):  # short ones lie inside
        beside = [abs(other.offset) for other in lanes if set(other.rows) & set(lane.rows)]
        lanes.append(Lane(lane.target, lane.sources, side * (max(beside, default=0) + 1)))
    return lanes
