"""The links not followed yet, held as a belief about where the goal's page is."""

import heapq
import math
from collections.abc import Callable, Mapping, Sequence

from ..links import best_label, describe_link, links_of, page_address, same_site
from ..ranking import words
from ..settings import Settings
from ..state import BeliefEvent, Fact, Inspected, Observation, Page, Place, PlaceFound
from .beliefs import Beliefs

MAX_PLACES = 3000
_NEW_PER_PAGE = 500  # so that no one page can flood the belief
_SHARPNESS = 12.0  # a link that fits better by 0.1 is about three times as likely
_PREVIEW_COVERAGE = 0.9  # scripts and a login may show more


class Frontier:
    """Turns pages into the events of the belief core. `relevance` tells how well texts fit the goal, from 0 to 1."""

    def __init__(self, settings: Settings, goal: str, relevance: Callable[[Sequence[str]], list[float]]) -> None:
        self._settings = settings
        self._relevance = relevance
        self._goal_words = set(words(goal))
        self._fit: dict[str, float] = {}
        self._weighed: set[int] = set()  # hashes of the descriptions already asked about
        self._visited: set[str] = set()
        self.beliefs = self._blank_beliefs()

    def saw(self, page: Page) -> None:
        """Take in a page that was observed or previewed."""
        if not page.url.startswith(("http://", "https://")):
            return
        here = page_address(page.url)
        if here not in self.beliefs.places:
            self.beliefs.update([PlaceFound(id=here, kind="page", label=page.title)])
        if isinstance(page, Observation):
            self.rule_out(here)
        else:
            self.beliefs.update([Inspected(place=here, coverage=_PREVIEW_COVERAGE)])
        links = {url: found for url, found in links_of(page).items() if same_site(url, here)}
        self.add({url: best_label(found, self._shared_words) for url, found in links.items()}, parent=here)

    def add(self, links: Mapping[str, str], parent: str | None = None) -> None:
        """Take in labels by address. A place keeps the label that fits the goal best."""
        fresh = {url: describe_link(url, label) for url, label in links.items() if url not in self._visited}
        fresh = {url: text for url, text in fresh.items() if hash((url, text)) not in self._weighed}
        # A second label is worth weighing only if it shares more words with the goal.
        urls = [url for url in fresh if url not in self._fit or self._is_closer(links[url], url)]
        if len(urls) > _NEW_PER_PAGE:
            urls = heapq.nlargest(_NEW_PER_PAGE, urls, key=lambda url: self._shared_words(fresh[url]))
        events: list[BeliefEvent] = []
        for url, fit in zip(urls, self._relevance([fresh[url] for url in urls]) if urls else [], strict=True):
            self._weighed.add(hash((url, fresh[url])))
            if fit > self._fit.get(url, -1.0):
                self._fit[url] = fit
                events.append(PlaceFound(id=url, kind="page", label=links[url], parent=parent))
        self.beliefs.update(events)
        self.beliefs.reweigh()
        if len(self.beliefs.places) > MAX_PLACES:
            self._keep_best_half()

    def rule_out(self, url: str) -> None:
        """The address was visited, redirects elsewhere or cannot be opened."""
        self._visited.add(page_address(url))
        self.beliefs.update([Inspected(place=page_address(url))])

    def places(self, limit: int) -> list[Place]:
        """Unvisited links, best first."""
        return self.beliefs.shown()[:limit]

    def probability(self, url: str) -> float | None:
        """None for an address that is not on the frontier."""
        address = page_address(url)
        return self.beliefs.probability(address) if address in self._fit and address not in self._visited else None

    def _blank_beliefs(self) -> Beliefs:
        beliefs = Beliefs(self._settings, None if self._settings.prior == "uniform" else self._prior)
        beliefs.update([Fact(key="sought", value="the goal's page")])
        return beliefs

    def _prior(self, thing: str, places: Sequence[PlaceFound]) -> list[float]:
        return [math.exp(_SHARPNESS * self._fit.get(place.id, 0.0)) for place in places]

    def _shared_words(self, text: str) -> int:
        return sum(len(word) for word in self._goal_words.intersection(words(text)) if len(word) > 2)

    def _is_closer(self, label: str, url: str) -> bool:
        return self._shared_words(label) > self._shared_words(self.beliefs.places[url].label)

    def _keep_best_half(self) -> None:
        old = self.beliefs
        kept = {place.id for place in old.where()[: MAX_PLACES // 2]}
        self._fit = {url: fit for url, fit in self._fit.items() if url in kept}
        self._weighed.clear()
        self.beliefs = self._blank_beliefs()
        self.beliefs.update(place for url, place in old.places.items() if url in kept)
        self.beliefs.update(Inspected(place=url, coverage=share) for url, share in old.coverage.items() if url in kept)
