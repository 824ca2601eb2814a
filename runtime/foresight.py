"""What a run knows without asking a model: its beliefs, the validity rules and its experience."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from langgraph.store.base import BaseStore

from ..links import links_of, page_address
from ..models.reasoner import Proposal
from ..ranking import bm25
from ..settings import Settings
from ..state import Command, Observation, Place, Prediction, Preview, Rehearsal, Step
from ..tools.environment import Session
from ..world.beliefs import Beliefs, Searchable, SessionBeliefs
from ..world.elements import destination, target_of
from ..world.experience import Experience, site_of
from ..world.frontier import Frontier
from ..world.rules import Rules, scope_of

_PLACES_OFFERED = 40
_LINKS_RECALLED = 150
_PREVIEWS_KEPT = 200
_EXCERPT = 400


class Prepared(NamedTuple):
    """The next step, as it was proposed on a rehearsed page."""

    turn: int  # the history's length once that page is reached
    page: Rehearsal
    proposal: Proposal


class Foresight:
    def __init__(
        self,
        settings: Settings,
        goal: str,
        session: Session,
        relevance: Callable[[Sequence[str]], list[float]],
        store: BaseStore | None,
    ) -> None:
        self._settings, self._goal, self._store = settings, goal, store
        self._recalled: set[str] = set()  # sites
        self._unrecorded: list[tuple[str, Preview | None]] = []
        self._rules: dict[str, Rules] = {}
        self.search = SessionBeliefs(settings, session, store) if isinstance(session, Searchable) else None
        self.frontier = Frontier(settings, goal, relevance)
        self.experience = Experience(settings, store)
        self.previews: dict[str, Preview] = {}  # fetched in this run, or outlines from memory
        self.fetched: set[str] = set()
        self.rehearsals: dict[int, Rehearsal] = {}  # of this round's candidates
        self._tried: tuple[int, dict[str, Rehearsal | None]] = (0, {})
        self.prepared: Prepared | None = None
        self.has_news = False  # whether a page was foreseen since the policy last proposed

    @property
    def beliefs(self) -> Beliefs:
        return self.search or self.frontier.beliefs

    def saw(self, observation: Observation) -> None:
        if self._settings.belief != "off":
            self.beliefs.update(observation.events)
            self.frontier.saw(observation)
            self._recall(observation.url)

    def previewed(self, url: str, preview: Preview | None, *, loaded: bool) -> None:
        self.fetched.add(url)
        if preview or loaded:
            self._unrecorded.append((url, preview))
        if preview:
            self._foresee(url, preview)
        else:
            self.previews.pop(url, None)

    def tried_after(self, steps: int) -> dict[str, Rehearsal | None]:
        """This step's rehearsals, by their commands."""
        self._tried = self._tried if self._tried[0] == steps else (steps, {})
        return self._tried[1]

    def rehearsed(self, candidate: int, page: Rehearsal) -> Prediction:
        self.rehearsals[candidate], is_another = page, page.effect == "navigates"
        if is_another and self.previews.get(page_address(page.url)) is not page:
            self._foresee(page_address(page.url), page)
        return Prediction(
            source="rehearsal",
            summary=_told(page) if is_another else page.summary,
            effect=page.effect,
            url=page.url if is_another else None,
            title=page.title if is_another else None,
            picture=page.picture,
        )

    def preview_of(self, url: str) -> Prediction | None:
        page = self.previews.get(url) if url in self.fetched else None
        if page is None:
            return None
        return Prediction(source="preview", summary=_told(page), effect="navigates", url=page.url, title=page.title)

    def remembered(self, observation: Observation, command: Command) -> Prediction | None:
        target = target_of(command, observation)
        url = page_address(destination(command, target, observation.url) or "")
        if url in self.fetched and url in self.previews:
            return None  # today's preview is fresher
        if url and url not in self.previews and (outline := self.experience.outline(url)):
            self._foresee(url, outline)
        return self.experience.predict(self._goal, observation, command, target)

    def places(self) -> list[Place]:
        return [] if self._settings.belief == "off" else self.beliefs.shown()[:_PLACES_OFFERED]

    def summary(self) -> str:
        """The belief in words, where it is pushed to the model."""
        return self.search.summary() if self.search and self._settings.belief == "push" else ""

    def rules(self, observation: Observation) -> Rules:
        scope = scope_of(observation)
        if scope not in self._rules:
            self._rules[scope] = Rules(self._settings, scope, self._store)
        return self._rules[scope]

    def learn(self, step: Step, before: Observation, after: Observation) -> None:
        for url, preview in self._unrecorded:
            self.experience.count_preview(url, readable=preview is not None)
            if preview:
                self.experience.keep(url, preview)
        self._unrecorded.clear()
        self.experience.learn(step, before, after)
        if (url := destination(step.command, step.target, before.url)) and (step.result.ok or not step.target):
            self.frontier.rule_out(url)
        if step.result.navigated and _has_a_password(before) and not _has_a_password(after):
            for link in links_of(before).keys() - links_of(after).keys():  # such as "Sign in" and "Register"
                self.frontier.rule_out(link)
        if self._settings.gate == "learned":
            self.rules(before).learn(step.command, before, step.result)

    def close(self) -> None:
        if self.search:
            self.search.remember()
        self.experience.close()

    def _foresee(self, url: str, page: Preview) -> None:
        self.previews[url], self.has_news = page, True
        if len(self.previews) > _PREVIEWS_KEPT:
            del self.previews[next(iter(self.previews))]
        if self._settings.belief != "off":
            self.frontier.saw(page)

    def _recall(self, url: str) -> None:
        """On reaching a site, put the remembered addresses that best match the goal on the frontier."""
        site = site_of(url)
        if site and site not in self._recalled and "experience" in self._settings.sources:
            self._recalled.add(site)
            known = self.experience.addresses(url)
            fits = bm25(self._goal, [f"{label} {address.partition(site)[2]}" for address, label in known])
            best = sorted(zip(fits, known, strict=True), key=lambda pair: -pair[0])[:_LINKS_RECALLED]
            self.frontier.add(dict(reversed([entry for _, entry in best])))


def _has_a_password(page: Observation) -> bool:
    return any(each.input_type == "password" and each.value for each in page.elements)


def _told(page: Preview) -> str:
    prose = [passage.text for passage in page.passages if passage.heading] or [page.full_text]
    return f"Opens {page.title!r}: {' '.join(prose[:20])[:_EXCERPT]}"
