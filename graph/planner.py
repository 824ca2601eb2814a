"""The planner: propose, simulate and score, for as long as depth and budget remain."""
# pyright: reportUnknownMemberType=false

from typing import Any, cast

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from ..nodes.propose import propose
from ..nodes.score import score
from ..nodes.select import select
from ..nodes.simulate import simulate
from ..runtime.context import Context
from ..runtime.parts import Parts
from ..runtime.run import Run
from ..state import PlannerState, State
from . import routes
from .binding import PLANNING_KEY, Node, PlannerNode

_DECIDED = ("belief", "checklist", "candidates", "session", "ending")


class Planner(Node):
    """The subgraph as one node, whose update is what planning changed."""

    def __init__(self, parts: Parts) -> None:
        super().__init__("planner", self._plan, parts)
        self.graph = _build(parts)

    def _plan(self, state: State, parts: Parts, run: Run) -> State:
        planned = self.graph.invoke({**state, "choice": None}, {"configurable": {PLANNING_KEY: run}})
        update = {key: planned[key] for key in _DECIDED if key in planned and planned[key] != state.get(key)}
        if found := planned["findings"][len(state.get("findings", [])) :]:
            update["findings"] = found
        return cast(State, {**update, "choice": planned["choice"]})


def _build(parts: Parts) -> CompiledStateGraph[Any, Context, Any, Any]:
    graph = StateGraph(PlannerState, Context, input_schema=State, output_schema=State)
    for node in (propose, simulate, score, select):
        graph.add_node(node.__name__, PlannerNode(node.__name__, node, parts))
    graph.add_edge(START, "propose")
    graph.add_conditional_edges("propose", routes.after_propose)
    graph.add_edge("simulate", "score")
    graph.add_conditional_edges("score", routes.after_score)
    graph.add_edge("select", END)
    # Planning changes nothing, so it can simply be done again after a crash.
    return graph.compile(checkpointer=False, name="planner")
