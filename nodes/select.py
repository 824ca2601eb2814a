"""select: the first action of the best path. With no prediction, the policy's own ranking stands."""

from collections.abc import Sequence

from ..journal.events import Planned
from ..links import page_address
from ..runtime.run import Run
from ..runtime.tree import children, replaced
from ..state import Candidate, PlannerState
from ..world.elements import destination, target_of

_PLACES_SHOWN = 8


def select(state: PlannerState, run: Run) -> PlannerState:
    tree = state.get("candidates", [])
    # Ties go to the better first step, then to the policy's favourite.
    choice = max(children(tree, None), key=lambda each: (_best_leaf(tree, each), each.value or 0, each.confidence))
    earlier = state.get("earlier", [])
    choice = _with_free_prediction(run, choice, earlier)
    run.emit(
        Planned(
            belief=run.situation(state.get("belief", "")).belief,
            checklist=run.history.checklist,
            places=run.foresight.places()[:_PLACES_SHOWN],
            candidates=_with_those_passed_over(replaced(tree, [choice]), earlier),
            chosen=choice.id,
            simulated=state.get("contested") or ("the choice was close" if earlier else None),
        )
    )
    return {"choice": choice}


def _best_leaf(tree: Sequence[Candidate], candidate: Candidate) -> float:
    weighed = [child for child in children(tree, candidate.id) if child.value is not None]
    return max((_best_leaf(tree, child) for child in weighed), default=candidate.value or 0)


def _with_free_prediction(run: Run, choice: Candidate, earlier: Sequence[Candidate]) -> Candidate:
    """What is known at no cost is checked on routine steps too: that is how a source earns or loses its rank."""
    if choice.prediction or len(choice.commands) != 1 or run.settings.simulate == "never":
        return choice
    if twin := next((each for each in earlier if each.commands == choice.commands and each.prediction), None):
        return choice.model_copy(update={"prediction": twin.prediction, "score": twin.score})
    command, page = choice.commands[0], run.observation
    url = destination(command, target_of(command, page), page.url)
    prediction = run.foresight.preview_of(page_address(url)) if url else None
    if prediction is None and "experience" in run.settings.sources:
        prediction = run.foresight.remembered(page, command)
    return choice.model_copy(update={"prediction": prediction})


def _with_those_passed_over(tree: Sequence[Candidate], earlier: Sequence[Candidate]) -> list[Candidate]:
    shown = list(tree)
    for candidate in earlier:
        if all(candidate.commands != each.commands for each in shown):
            shown.append(candidate.model_copy(update={"id": len(shown)}))
    return shown
