"""Where things may be. Only evidence is stored; the posterior is worked out for whatever is asked about."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from pydantic import JsonValue

from ...ranking import words
from ...settings import Settings
from ...state import BeliefEvent, Fact, Inspected, Moved, Place, PlaceFound, Prediction, Seen
from .names import kind_of, same_name

# A weight for each place, of any scale. It is asked again whenever a place is added.
Prior = Callable[[str, Sequence[PlaceFound]], Sequence[float]]

_ELSEWHERE = 0.02  # prior mass of the places not found yet
_DOUBT = 0.02  # share of the prior that is spread evenly, so that no place starts at zero
_BEHIND = 0.5  # share of a place's mass that stands for what lies behind it


class Posterior:
    """Fed by events, in order: a full look at a place comes before the things seen there.

    Coverage is the share of a place seen so far, so looking again at the same part is no new evidence.
    Four facts have a meaning here: `sought`, `count` (how many are needed), `location`, and `changed`
    (a place whose evidence has expired).
    """

    def __init__(self, settings: Settings, prior: Prior | None = None) -> None:
        self.settings = settings
        self.sought = ""
        self.places: dict[str, PlaceFound] = {}
        self.coverage: dict[str, float] = {}
        self.contents: dict[str, set[str]] = {}
        self.facts: dict[str, JsonValue] = {}
        self._prior = prior
        self._fixed = settings.prior == "paper"
        self._weights: dict[str, dict[str, float]] = {}
        self._posteriors: dict[str, dict[str, float]] = {}
        self._shuffler = random.Random(0)

    def update(self, events: Iterable[BeliefEvent]) -> None:
        for event in events:
            self._posteriors.clear()
            match event:
                case PlaceFound():
                    self._add(event)
                case Inspected(place=place, coverage=coverage):
                    self.coverage[place] = min(1.0, max(coverage, self.coverage.get(place, 0.0)))
                    if coverage >= 1:
                        self.contents.pop(place, None)
                case Seen(thing=thing, place=place):
                    self.contents.setdefault(place, set()).add(thing)
                case Moved(thing=thing, place=place):
                    for things in self.contents.values():
                        things.discard(thing)
                    self.contents.setdefault(place, set()).add(thing)
                case Fact(key="changed", value=place):
                    self.coverage.pop(str(place), None)
                case Fact(key="sought", value=thing):
                    self.sought = str(thing or "")
                case Fact(key=key, value=value):
                    self.facts[key] = value

    def reweigh(self) -> None:
        """Ask the prior again, because it has changed its mind about places already known."""
        self._weights.clear()
        self._posteriors.clear()

    def sightings(self, thing: str) -> list[tuple[str, str]]:
        """(name, place) of everything seen that goes by this name, or else whose name ends in it."""
        seen = sorted((name, place) for place, names in self.contents.items() for name in names)
        ending = words(thing)
        exact = [(name, place) for name, place in seen if same_name(thing, name) or same_name(thing, kind_of(name))]
        if exact or not ending:
            return exact
        return [(name, place) for name, place in seen if words(kind_of(name))[-len(ending) :] == ending]

    def located(self, thing: str) -> bool:
        """Whether as many have been seen as are needed."""
        count = self.facts.get("count") if same_name(thing, self.sought) else None
        return len({name for name, _ in self.sightings(thing)}) >= (count if isinstance(count, int) else 1)

    def where(self, thing: str | None = None) -> list[Place]:
        """Every place that is still possible, best first: by probability over cost, or the paper's way without cost."""
        places = [self._place(place, probability) for place, probability in self._posterior(thing).items()]
        # Rounding lets the id, not floating-point noise, break ties.
        return sorted(places, key=lambda p: (-round(p.probability / (1 if self._fixed else p.cost), 12), p.id))

    def probability(self, place: str, thing: str | None = None) -> float:
        return self._posterior(thing).get(place, 0.0)

    def elsewhere(self, thing: str | None = None) -> float:
        """The probability that it is in none of the places known. When this dominates, search or give up."""
        return max(0.0, 1 - sum(self._posterior(thing).values()))

    def shown(self, thing: str | None = None) -> list[Place]:
        """`where`, less what the `belief_view` setting withholds."""
        thing = self.sought if thing is None else thing
        if self.settings.belief_view == "seen" and not self.located(thing):
            return []
        places = self.where(thing)
        if self.settings.belief_view == "candidates":
            places = [place.model_copy(update={"probability": 1 / len(places)}) for place in places]
            self._shuffler.shuffle(places)
        return places

    def prediction(self, places: Sequence[str]) -> Prediction | None:
        """What a look at these places would find. None when the belief has nothing to say."""
        known = [place for place in places if place in self.places]
        if not known or not self.sought or self.settings.belief_view != "probabilities":
            return None
        chance = min(1.0, sum(self.probability(place) for place in known))
        where = self._place(known[0], chance).label if len(known) == 1 else f"{len(known)} places"
        summary = f"Looks at {where}: {self.sought} is found with probability {chance:.2f}, else the search goes on."
        return Prediction(source="belief", summary=summary, probability=chance)

    def _add(self, place: PlaceFound) -> None:
        known = self.places.get(place.id)
        if known is None:
            self._weights.clear()
        # A parent comes before its children and never changes, so there are no cycles.
        parent = known.parent if known else place.parent if place.parent in self.places else None
        self.places[place.id] = place if parent == place.parent else place.model_copy(update={"parent": parent})

    def _place(self, name: str, probability: float) -> Place:
        place = self.places.get(name) or PlaceFound(id=name)
        return Place(id=name, label=place.label or name, probability=probability, cost=max(place.cost, 1e-6))

    def _posterior(self, thing: str | None) -> dict[str, float]:
        thing = self.sought if thing is None else thing
        if thing not in self._posteriors:
            if self.located(thing):
                found = {place for _, place in self.sightings(thing)}
                self._posteriors[thing] = dict.fromkeys(found, 1 / len(found))
            else:
                self._posteriors[thing] = self._after_misses(self._prior_of(thing))
        return self._posteriors[thing]

    def _prior_of(self, thing: str) -> dict[str, float]:
        if thing not in self._weights:
            places = list(self.places.values())
            weights = [max(0.0, weight) for weight in self._prior(thing, places)] if self._prior and places else []
            if not any(weights):
                weights = [1.0] * len(places)
            doubt, total = 0.0 if self._fixed else _DOUBT, sum(weights)
            shares = ((1 - doubt) * weight / total + doubt / len(places) for weight in weights)
            self._weights[thing] = dict(zip(self.places, shares, strict=True))
        return self._weights[thing]

    def _after_misses(self, prior: dict[str, float]) -> dict[str, float]:
        open_behind: defaultdict[str | None, float] = defaultdict(float)
        for name, place in self.places.items():
            open_behind[place.parent] += prior[name]
        handed: dict[str | None, float] = {}
        left: dict[str, float] = {}
        for name, place in self.places.items():
            mass, coverage = prior[name], self.coverage.get(name, 0.0)
            if mass and place.parent in handed:
                mass += handed[place.parent] * mass / open_behind[place.parent]
            if coverage:
                handed[name] = mass * coverage * _BEHIND
            if mass and coverage < 1:
                left[name] = mass * (1 - coverage)
        total = sum(left.values()) + (0.0 if self._fixed else _ELSEWHERE / (1 - _ELSEWHERE))
        return {name: mass / total for name, mass in left.items()}
