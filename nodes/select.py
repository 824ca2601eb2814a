"""select: the first action of the best path. With no prediction, the policy's own ranking stands."""

from collections.abc import Sequence

from ..journal.events import Planned
from ..runtime.run import Run
from ..runtime.tree import children
from ..state import Candidate, PlannerState

_PLACES_SHOWN = 8


def select(state: PlannerState, run: Run) -> PlannerState:
    tree = state.get("candidates", [])
    # Ties go to the better first step, then to the policy's favourite.
    choice = max(children(tree, None), key=lambda each: (_best_leaf(tree, each), each.value or 0, each.confidence))
    run.emit(
        Planned(
            belief=state.get("belief", ""),
            checklist=run.history.checklist,
            places=run.foresight.places()[:_PLACES_SHOWN],
            candidates=tree,
            chosen=choice.id,
            simulated=state.get("contested"),
        )
    )
    return {"choice": choice}


def _best_leaf(tree: Sequence[Candidate], candidate: Candidate) -> float:
    weighed = [child for child in children(tree, candidate.id) if child.value is not None]
    return max((_best_leaf(tree, child) for child in weighed), default=candidate.value or 0)
