"""score: the critic's view of each prediction, weighed with the policy's confidence."""

from collections.abc import Sequence

from ..links import page_address
from ..models.reasoner import Weighing
from ..runtime.foresight import Prepared
from ..runtime.parts import Parts
from ..runtime.run import Run
from ..runtime.situation import situation_of
from ..runtime.tree import children, path_to, replaced
from ..settings import Settings
from ..state import Candidate, PlannerState

_LEAD = 0.001  # of the option that the next step was proposed for
_NO_USE, _LITTLE_USE = 0.2, 0.3


def score(state: PlannerState, parts: Parts, run: Run) -> PlannerState:
    tree, parent = state.get("candidates", []), state.get("expanding")
    fresh = children(tree, parent)
    if parent is None and run.foresight.rehearsals and (with_the_next_step := _weighed_at_once(state, parts, run)):
        _note_dead_ends(with_the_next_step, run)
        marks = [each.score for each in children(with_the_next_step, None)]
        if not state.get("earlier") and all(mark is not None and mark <= _NO_USE for mark in marks):
            run.foresight.prepared = None
            return {"candidates": [], "earlier": children(with_the_next_step, None)}
        return {"candidates": with_the_next_step, "expanding": None}
    predicted = [each for each in fresh if each.prediction]
    if predicted and (len(fresh) > 1 or parent is not None):
        scores = parts.judge(situation_of(state, parts, run, path_to(tree, parent)), predicted)
        judged = [each.model_copy(update={"score": mark}) for each, mark in zip(predicted, scores, strict=True)]
        tree = replaced(tree, _weighed(replaced(fresh, judged), parts.settings.policy_weight))
    expanded, earlier = state.get("expanded", []), state.get("earlier", [])
    if parent is None and run.foresight.has_news and _may_think_again(parts, earlier):
        return {"candidates": [], "earlier": [*earlier, *tree]}
    following = _next_to_expand(tree, expanded, parts.settings)
    if following is None:
        return {"candidates": tree, "expanding": None}
    return {"candidates": tree, "expanding": following, "expanded": [*expanded, following]}


def _weighed_at_once(state: PlannerState, parts: Parts, run: Run) -> list[Candidate] | None:
    """The policy has seen the real pages, so its earlier confidence counts for nothing."""
    options = state.get("candidates", [])
    if parts.critic or not isinstance(parts.reasoner, Weighing):
        return None
    if (weighed := parts.reasoner.weigh(situation_of(state, parts, run), options)) is None:
        return None
    best, highest = options[weighed.best], max(mark or 0 for mark in weighed.scores)
    tree = [
        each.model_copy(update={"score": mark, "value": highest + _LEAD if each is best else mark or 0})
        for each, mark in zip(options, weighed.scores, strict=True)
    ]
    if (page := run.foresight.rehearsals.get(best.id)) is None:
        return tree
    run.foresight.prepared = Prepared(len(state.get("steps", [])) + page.steps, page, weighed.proposal)
    following = enumerate(weighed.proposal.candidates, start=len(tree))
    return [*tree, *(each.model_copy(update={"id": index, "parent": best.id}) for index, each in following)]


def _note_dead_ends(tree: Sequence[Candidate], run: Run) -> None:
    """Or they would be offered as not looked at yet."""
    for option in children(tree, None):
        page = run.foresight.rehearsals.get(option.id)
        is_taken = bool(children(tree, option.id)) and (option.score or 0) > _NO_USE
        if page and option.score is not None and option.score <= _LITTLE_USE and not is_taken:
            run.remarks.append(f"Tried in a spare tab, and of no use: {option.intent}")
            if page.effect == "navigates":
                run.foresight.frontier.rule_out(page_address(page.url))


def _may_think_again(parts: Parts, earlier: Sequence[Candidate]) -> bool:
    """A foreseen page offers new links. Where the policy costs no request, asking it again beats walking there."""
    settings = parts.settings
    has_room = len(earlier) < settings.expansions * settings.candidates
    return parts.proposes_for_free and settings.depth == 1 and settings.belief != "off" and has_room


def _weighed(siblings: Sequence[Candidate], policy_weight: float) -> list[Candidate]:
    if all(each.score is None for each in siblings):
        return []

    def value(candidate: Candidate) -> float:
        critic = candidate.confidence if candidate.score is None else candidate.score
        return policy_weight * candidate.confidence + (1 - policy_weight) * critic

    return [each.model_copy(update={"value": value(each)}) for each in siblings]


def _next_to_expand(tree: Sequence[Candidate], expanded: Sequence[int], settings: Settings) -> int | None:
    if len(expanded) >= settings.expansions or len(children(tree, None)) < 2:
        return None
    waiting = [
        each
        for each in tree
        if each.id not in expanded
        and each.prediction
        and each.prediction.effect not in ("fails", "nothing")
        and len(path_to(tree, each.id)) < settings.depth
    ]

    def priority(candidate: Candidate) -> tuple[int, float]:
        depth = len(path_to(tree, candidate.id)) if settings.search == "depth_first" else 0
        return depth, candidate.value or 0

    return max(waiting, key=priority).id if waiting else None
