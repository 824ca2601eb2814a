"""simulate: what each candidate would lead to, from the most trustworthy source that has an answer."""

import asyncio
import re
from collections.abc import Sequence

from ..links import looks_read_only, page_address
from ..models.reasoner import Situation, Weighing
from ..runtime.foresight import Foresight
from ..runtime.parts import Parts
from ..runtime.rehearsal import rehearse
from ..runtime.run import Run
from ..runtime.screening import objection
from ..runtime.situation import situation_of
from ..runtime.tree import children, path_to, replaced
from ..state import Candidate, Element, Observation, PlannerState, Prediction, Preview, Source
from ..tools.environment import Previewing, Session
from ..tools.loop import wait
from ..world.elements import destination, target_of

_LOG_OUT = re.compile(r"(log|sign) ?(out|off)", re.IGNORECASE)
_TELLING = 0.1  # a lower probability means only that the link's words say little


def simulate(state: PlannerState, parts: Parts, run: Run) -> PlannerState:
    tree, parent = state.get("candidates", []), state.get("expanding")
    situation = situation_of(state, parts, run, path_to(tree, parent))
    page, foresight = situation.observation, run.foresight

    def known(source: Source, candidate: Candidate) -> Prediction | None:
        # Beyond the real page only an address means anything: refs and rules belong to what is open now.
        if len(candidate.commands) != 1 or not (candidate.parent is None or _link(candidate, page)):
            return None
        if source == "experience":
            return foresight.remembered(page, candidate.commands[0])
        if source == "belief":
            return None if parts.settings.belief == "off" else _believed(candidate, page, foresight)
        refusal = objection(candidate.commands[0], state, parts, run)
        return refusal and Prediction(source="rules", summary=f"Cannot work: {refusal.reason}", effect="fails")

    for source in _in_order(parts, foresight, page.url):
        if not (waiting := [each for each in children(tree, parent) if each.prediction is None]):
            break
        if source == "imagination":
            answers = [None] * len(waiting) if foresight.rehearsals else parts.predict(situation, waiting)
        elif source == "rehearsal":
            answers = _rehearsed(waiting, run) if parent is None else [None] * len(waiting)
        elif source == "preview":
            answers = _previewed(waiting, situation, run.session, foresight)
        else:
            answers = [known(source, each) for each in waiting]
        predicted = zip(waiting, answers, strict=True)
        tree = replaced(tree, [each.model_copy(update={"prediction": answer}) for each, answer in predicted])
    return {"candidates": tree}


def _in_order(parts: Parts, foresight: Foresight, url: str) -> list[Source]:
    """Only a real page lets a policy think a step ahead. One that proposes for free gains no request by that."""
    sources = foresight.experience.ranked(parts.settings.sources, url)
    if parts.proposes_for_free and "preview" in sources:
        return [source for source in sources if source != "rehearsal"]
    if isinstance(parts.reasoner, Weighing) and not parts.critic:
        sources.sort(key=lambda source: source not in ("rules", "rehearsal"))
    return sources


def _rehearsed(candidates: Sequence[Candidate], run: Run) -> list[Prediction | None]:
    """A policy that thinks again may offer the same option, which is not tried twice in one step."""
    tried = run.foresight.tried_after(len(run.log.steps))
    new = [each for each in candidates if str(each.commands) not in tried]
    tried.update(zip((str(each.commands) for each in new), rehearse(new, run), strict=True))
    return [(page := tried[str(each.commands)]) and run.foresight.rehearsed(each.id, page) for each in candidates]


def _believed(candidate: Candidate, page: Observation, foresight: Foresight) -> Prediction | None:
    if foresight.search:
        return foresight.search.predict(candidate.commands[0])
    url = _link(candidate, page)
    probability = foresight.frontier.probability(url) if url else None
    if probability is None or probability < _TELLING:
        return None
    summary = f"Opens {url}, which is or leads to the goal's page with probability {probability:.2f}"
    return Prediction(source="belief", summary=summary, effect="navigates", url=url, probability=probability)


def _previewed(
    candidates: Sequence[Candidate], situation: Situation, session: Session, foresight: Foresight
) -> list[Prediction | None]:
    page, limit = situation.observation, situation.settings.max_page_loads
    links = [_link(candidate, page) for candidate in candidates]
    if isinstance(session, Previewing) and _preview_can_see(situation, foresight):
        acting = {page_address(each.href) for each in page.elements if each.href and _may_act(each, links)}
        unseen = [url for url in dict.fromkeys(links) if url and url not in foresight.fetched and url not in acting]
        unseen = unseen[: limit and max(0, limit - situation.page_loads - 1)]  # one load is kept for acting
        loads_before = session.page_loads

        async def fetch_all() -> list[Preview | None]:
            return await asyncio.gather(*map(session.preview, unseen))

        previews = wait(fetch_all())
        # A link that was not even fetched says nothing about the site.
        blind = session.page_loads - loads_before - sum(preview is not None for preview in previews)
        for url, preview in zip(unseen, previews, strict=True):
            foresight.previewed(url, preview, loaded=blind > 0)
            blind -= preview is None
    return [foresight.preview_of(url) if url else None for url in links]


def _may_act(link: Element, urls: Sequence[str | None]) -> bool:
    """An address can look harmless while its link says "Delete"."""
    url = page_address(link.href or "")
    return url in urls and not looks_read_only(url, link.name)


def _preview_can_see(situation: Situation, foresight: Foresight) -> bool:
    """After a login, a page fetched without cookies is not the page that the browser will get."""
    page = situation.observation
    logged_in = any(step.target and step.target.input_type == "password" for step in situation.history)
    logged_in = logged_in or any(_LOG_OUT.fullmatch(element.name) for element in page.elements)
    return situation.settings.preview and not logged_in and not foresight.experience.preview_is_blind(page.url)


def _link(candidate: Candidate, page: Observation) -> str | None:
    if len(candidate.commands) != 1:
        return None
    command = candidate.commands[0]
    url = destination(command, target_of(command, page) if candidate.parent is None else None, page.url)
    return url and page_address(url)
