"""simulate: what each candidate would lead to, from the most trustworthy source that has an answer."""

import asyncio
from collections.abc import Sequence

from ..models.reasoner import Situation
from ..runtime.run import Run
from ..runtime.screening import objection
from ..runtime.tree import children, path_to, replaced
from ..state import Candidate, PlannerState, Prediction, Preview, Source
from ..tools.environment import Previewing
from ..tools.loop import wait
from ..world.elements import destination, target_of

_EXCERPT = 400


def simulate(state: PlannerState, run: Run) -> PlannerState:
    tree, parent = state.get("candidates", []), state.get("expanding")
    situation = run.situation(state.get("belief", ""), path_to(tree, parent))
    for source in run.foresight.experience.ranked(run.settings.sources, run.observation.url):
        if waiting := [each for each in children(tree, parent) if each.prediction is None]:
            answers = zip(waiting, _ask(source, run, situation, waiting), strict=True)
            tree = replaced(tree, [each.model_copy(update={"prediction": answer}) for each, answer in answers])
    return {"candidates": tree}


def _ask(source: Source, run: Run, situation: Situation, waiting: Sequence[Candidate]) -> list[Prediction | None]:
    if source == "imagination":
        return run.parts.reasoner.predict(situation, waiting)
    if source == "preview":
        return _previewed(run, waiting)
    known = {"rules": _ruled_out, "experience": _remembered, "belief": _believed}[source]
    return [known(run, each) if len(each.commands) == 1 and each.parent is None else None for each in waiting]


def _ruled_out(run: Run, candidate: Candidate) -> Prediction | None:
    refusal = objection(run, candidate.commands[0])
    return refusal and Prediction(source="rules", summary=f"Cannot work: {refusal.reason}", effect="fails")


def _remembered(run: Run, candidate: Candidate) -> Prediction | None:
    command = candidate.commands[0]
    return run.foresight.experience.predict(run.observation, command, target_of(command, run.observation))


def _believed(run: Run, candidate: Candidate) -> Prediction | None:
    if run.settings.belief == "off":
        return None
    if run.foresight.search:
        return run.foresight.search.predict(candidate.commands[0])
    url = _link(run, candidate)
    probability = run.foresight.frontier.probability(url) if url else None
    if probability is None:
        return None
    return Prediction(source="belief", summary=f"Opens {url}", effect="navigates", url=url, probability=probability)


def _previewed(run: Run, candidates: Sequence[Candidate]) -> list[Prediction | None]:
    session, limit = run.session, run.settings.max_page_loads
    links = [_link(run, candidate) for candidate in candidates]
    if run.settings.preview and isinstance(session, Previewing):
        unseen = [url for url in dict.fromkeys(links) if url and url not in run.foresight.previews]
        unseen = unseen[: limit and max(0, limit - run.page_loads - 1)]

        async def fetch_all() -> list[Preview | None]:
            return await asyncio.gather(*map(session.preview, unseen))

        for url, preview in zip(unseen, wait(fetch_all()), strict=True):
            if preview:
                run.foresight.previews[url] = preview
                run.foresight.frontier.saw(preview)
    return [
        _as_prediction(run.foresight.previews[url]) if url and url in run.foresight.previews else None for url in links
    ]


def _as_prediction(preview: Preview) -> Prediction:
    summary = f"Opens {preview.title!r}: {preview.full_text[:_EXCERPT]}"
    return Prediction(source="preview", summary=summary, effect="navigates", url=preview.url, title=preview.title)


def _link(run: Run, candidate: Candidate) -> str | None:
    if len(candidate.commands) != 1:
        return None
    command = candidate.commands[0]
    target = target_of(command, run.observation) if candidate.parent is None else None
    return destination(command, target, run.observation.url)
