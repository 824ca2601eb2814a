"""select: the first action of the best path. With no prediction, the policy's own ranking stands."""

from collections.abc import Sequence

from ..journal.events import Planned
from ..links import page_address
from ..runtime.foresight import Foresight
from ..runtime.parts import Parts
from ..runtime.run import Run
from ..runtime.situation import belief_of
from ..runtime.tree import children, replaced
from ..settings import Settings
from ..state import Candidate, Observation, PlannerState
from ..world.elements import destination, target_of

_PLACES_SHOWN = 8


def select(state: PlannerState, parts: Parts, run: Run) -> PlannerState:
    tree = state.get("candidates", [])
    # Ties go to the better first step, then to the policy's favourite.
    choice = max(children(tree, None), key=lambda each: (_best_leaf(tree, each), each.value or 0, each.confidence))
    earlier, foresight = state.get("earlier", []), run.foresight
    choice = _with_free_prediction(choice, earlier, parts.settings, run.observation, foresight)
    weighed = _with_those_passed_over(replaced(tree, [choice]), earlier)
    why = state.get("contested") or ("the choice was close" if earlier else None)
    run.log.emit(
        Planned(
            belief=belief_of(state, run),
            checklist=state.get("checklist", []),
            places=foresight.places()[:_PLACES_SHOWN],
            candidates=weighed,
            chosen=choice.id,
            simulated=why if any(each.prediction for each in (*tree, *earlier)) else None,
        )
    )
    return {"choice": choice, "candidates": weighed, "session": run.session_id}


def _best_leaf(tree: Sequence[Candidate], candidate: Candidate) -> float:
    weighed = [child for child in children(tree, candidate.id) if child.value is not None]
    return max((_best_leaf(tree, child) for child in weighed), default=candidate.value or 0)


def _with_free_prediction(
    choice: Candidate, earlier: Sequence[Candidate], settings: Settings, page: Observation, foresight: Foresight
) -> Candidate:
    """What is known at no cost is checked on routine steps too: that is how a source earns or loses its rank."""
    if choice.prediction or len(choice.commands) != 1 or settings.simulate == "never":
        return choice
    if twin := next((each for each in earlier if each.commands == choice.commands and each.prediction), None):
        return choice.model_copy(update={"prediction": twin.prediction, "score": twin.score})
    command = choice.commands[0]
    url = destination(command, target_of(command, page), page.url)
    prediction = foresight.preview_of(page_address(url)) if url else None
    if prediction is None and "experience" in settings.sources:
        prediction = foresight.remembered(page, command)
    return choice.model_copy(update={"prediction": prediction})


def _with_those_passed_over(tree: Sequence[Candidate], earlier: Sequence[Candidate]) -> list[Candidate]:
    shown = list(tree)
    for candidate in earlier:
        if all(candidate.commands != each.commands for each in shown):
            shown.append(candidate.model_copy(update={"id": len(shown)}))
    return shown
