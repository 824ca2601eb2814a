"""simulate: what each candidate would lead to, from the most trustworthy source that has an answer."""

import asyncio
import re
from collections.abc import Sequence

from ..links import looks_read_only, page_address
from ..models.reasoner import Situation
from ..runtime.run import Run
from ..runtime.screening import objection
from ..runtime.tree import children, path_to, replaced
from ..state import Candidate, Element, PlannerState, Prediction, Preview, Source
from ..tools.environment import Previewing
from ..tools.loop import wait
from ..world.elements import destination, target_of

_LOG_OUT = re.compile(r"(log|sign) ?(out|off)", re.IGNORECASE)
_TELLING = 0.1  # a lower probability means only that the link's words say little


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
    # Beyond the real page only an address means anything: refs and rules belong to what is open now.
    return [
        known(run, each) if len(each.commands) == 1 and (each.parent is None or _link(run, each)) else None
        for each in waiting
    ]


def _ruled_out(run: Run, candidate: Candidate) -> Prediction | None:
    refusal = objection(run, candidate.commands[0])
    return refusal and Prediction(source="rules", summary=f"Cannot work: {refusal.reason}", effect="fails")


def _remembered(run: Run, candidate: Candidate) -> Prediction | None:
    return run.foresight.remembered(run.observation, candidate.commands[0])


def _believed(run: Run, candidate: Candidate) -> Prediction | None:
    if run.settings.belief == "off":
        return None
    if run.foresight.search:
        return run.foresight.search.predict(candidate.commands[0])
    url = _link(run, candidate)
    probability = run.foresight.frontier.probability(url) if url else None
    if probability is None or probability < _TELLING:
        return None
    summary = f"Opens {url}, which is or leads to the goal's page with probability {probability:.2f}"
    return Prediction(source="belief", summary=summary, effect="navigates", url=url, probability=probability)


def _previewed(run: Run, candidates: Sequence[Candidate]) -> list[Prediction | None]:
    session, foresight, limit = run.session, run.foresight, run.settings.max_page_loads
    links = [_link(run, candidate) for candidate in candidates]
    if isinstance(session, Previewing) and _preview_can_see(run):
        acting = {page_address(each.href) for each in run.observation.elements if each.href and _may_act(each, links)}
        unseen = [url for url in dict.fromkeys(links) if url and url not in foresight.fetched and url not in acting]
        unseen = unseen[: limit and max(0, limit - run.page_loads - 1)]  # one load is kept for acting
        loads_before = run.page_loads

        async def fetch_all() -> list[Preview | None]:
            return await asyncio.gather(*map(session.preview, unseen))

        previews = wait(fetch_all())
        # A link that was not even fetched says nothing about the site.
        blind = run.page_loads - loads_before - sum(preview is not None for preview in previews)
        for url, preview in zip(unseen, previews, strict=True):
            foresight.previewed(url, preview, loaded=blind > 0)
            blind -= preview is None
    return [foresight.preview_of(url) if url else None for url in links]


def _may_act(link: Element, urls: Sequence[str | None]) -> bool:
    """An address can look harmless while its link says "Delete"."""
    url = page_address(link.href or "")
    return url in urls and not looks_read_only(url, link.name)


def _preview_can_see(run: Run) -> bool:
    """After a login, a page fetched without cookies is not the page that the browser will get."""
    logged_in = any(step.target and step.target.input_type == "password" for step in run.history.steps)
    logged_in = logged_in or any(_LOG_OUT.fullmatch(element.name) for element in run.observation.elements)
    return run.settings.preview and not logged_in and not run.foresight.experience.preview_is_blind(run.observation.url)


def _link(run: Run, candidate: Candidate) -> str | None:
    if len(candidate.commands) != 1:
        return None
    command = candidate.commands[0]
    target = target_of(command, run.observation) if candidate.parent is None else None
    url = destination(command, target, run.observation.url)
    return url and page_address(url)
