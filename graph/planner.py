"""The planner: propose, simulate and score, for as long as depth and budget remain."""
# pyright: reportUnknownMemberType=false

from typing import Any

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from ..nodes.propose import propose
from ..nodes.score import score
from ..nodes.select import select
from ..nodes.simulate import simulate
from ..state import Plan, PlannerState
from . import routes
from .binding import bind


def build_planner() -> CompiledStateGraph[Any, None, Any, Any]:
    graph = StateGraph(PlannerState, input_schema=Plan, output_schema=Plan)
    for node in (propose, simulate, score, select):
        graph.add_node(node.__name__, bind(node, nested=True))
    graph.add_edge(START, "propose")
    graph.add_conditional_edges("propose", routes.after_propose)
    graph.add_edge("simulate", "score")
    graph.add_conditional_edges("score", routes.after_score)
    graph.add_edge("select", END)
    # Planning changes nothing, so it can simply be done again after a crash.
    return graph.compile(checkpointer=False, name="planner")
