"""A prior learned by counting where things were found."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from ...state import PlaceFound
from ..shelf import Shelf, Stored

# One scene: the kind of each place that was searched, and the kinds of things in it.
Scene = Sequence[tuple[str, Iterable[str]]]
# Kind of thing -> kind of place -> finds and looks.
Counts = Mapping[str, Mapping[str, tuple[int, int]]]

_PSEUDO_LOOKS = 1.0  # what a guess is worth, before experience overrides it
_BLIND_RATE = 0.1


class Tallies(Stored):
    """Per kind of thing and kind of place: looks made in scenes that held the thing, and how many found it."""

    looks: dict[str, dict[str, int]] = {}
    finds: dict[str, dict[str, int]] = {}

    def count(self, scene: Scene) -> None:
        looks = Counter(kind for kind, _ in scene)
        finds = Counter((thing, kind) for kind, things in scene for thing in set(things))
        for thing in {thing for thing, _ in finds}:
            _add(self.looks.setdefault(thing, {}), looks)
        for (thing, kind), count in finds.items():
            _add(self.finds.setdefault(thing, {}), {kind: count})

    def include(self, counts: Counts) -> None:
        for thing, kinds in counts.items():
            _add(self.finds.setdefault(thing, {}), {kind: finds for kind, (finds, _) in kinds.items()})
            _add(self.looks.setdefault(thing, {}), {kind: looks for kind, (_, looks) in kinds.items()})

    def weights(self, thing: str, places: Sequence[PlaceFound]) -> list[float]:
        """The smoothed rate of finding the thing in each kind of place. The guess is that kind's rate for anything."""
        looks, finds = self.looks.get(thing, {}), self.finds.get(thing, {})
        rates: dict[str, float] = {}
        for kind in {place.kind for place in places}:
            all_finds = sum(counts.get(kind, 0) for counts in self.finds.values())
            all_looks = sum(counts.get(kind, 0) for counts in self.looks.values())
            guess = (all_finds + _BLIND_RATE) / (all_looks + 1)
            rates[kind] = (finds.get(kind, 0) + _PSEUDO_LOOKS * guess) / (looks.get(kind, 0) + _PSEUDO_LOOKS)
        return [rates[place.kind] for place in places]


def _add(counts: dict[str, int], more: Mapping[str, int]) -> None:
    for key, count in more.items():
        counts[key] = counts.get(key, 0) + count


PRIORS = Shelf("priors", Tallies)
