"""One run's beliefs about a world that brings its own priors and wording."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Protocol, runtime_checkable

from langgraph.store.base import BaseStore

from ...settings import Settings
from ...state import BeliefEvent, Command, Inspected, Moved, Place, PlaceFound, Prediction, Seen
from .names import kind_of
from .priors import PRIORS, Counts, Tallies
from .queries import Beliefs, plain_question


@runtime_checkable
class Searchable(Protocol):
    """What a session may offer beside its events. None of it may rest on the hidden state of the episode."""

    @property
    def world(self) -> str:
        """The name under which experience is kept."""
        ...

    def paper_prior(self, thing: str, places: Sequence[PlaceFound]) -> Sequence[float]: ...

    def stated_prior(self, thing: str, places: Sequence[PlaceFound], weights: Sequence[float]) -> Sequence[float]:
        """The weights, changed by what the task itself says."""
        ...

    def training_counts(self) -> Counts: ...

    def reveals(self, command: Command) -> Sequence[str]:
        """The places that the command would bring into view."""
        ...

    def reply(self, question: str, where: Callable[[str], list[Place]]) -> str | None:
        """The answer to a query that has its own wording here; None for the common one."""
        ...


class SessionBeliefs(Beliefs):
    def __init__(self, settings: Settings, session: Searchable, store: BaseStore | None = None) -> None:
        super().__init__(settings, self._weigh)
        self._session, self._store = session, store
        self._first_looks: dict[str, set[str]] = {}
        self._disturbed: set[str] = set()

    def update(self, events: Iterable[BeliefEvent]) -> None:
        events = list(events)
        super().update(events)
        # Only a place as it was first found says where things belong.
        for event in events:
            match event:
                case Inspected(place=place, coverage=1.0) if place in self.places:
                    self._first_looks.setdefault(place, set())
                case Moved(thing=thing):
                    self._disturbed.add(thing)
                case Seen(thing=thing, place=place) if place in self._first_looks and thing not in self._disturbed:
                    self._first_looks[place].add(kind_of(thing))
                case _:
                    pass

    def answer(self, question: str) -> str:
        own = self._session.reply(plain_question(question), self.shown)
        return own or super().answer(question)

    def summary(self) -> str:
        own = self.sought and self._session.reply(f"where is {self.sought}", self.shown)
        return own or super().summary()

    def predict(self, command: Command) -> Prediction | None:
        return self.prediction(self._session.reveals(command))

    def remember(self) -> None:
        """Add what this run found to the learned prior. Call it once, when the run ends."""
        scene = [(self.places[name].kind, things) for name, things in self._first_looks.items()]
        if self.settings.memory == "on" and any(things for _, things in scene):
            PRIORS.change(self.settings, self._session.world, lambda tallies: tallies.count(scene), self._store)
        self._first_looks.clear()

    @cached_property
    def _tallies(self) -> Tallies:
        tallies = PRIORS.load(self.settings, self._session.world, self._store)
        tallies.include(self._session.training_counts())
        return tallies

    def _weigh(self, thing: str, places: Sequence[PlaceFound]) -> Sequence[float]:
        if self.settings.prior == "paper":
            return self._session.paper_prior(thing, places)
        if self.settings.prior == "uniform":
            return [1.0] * len(places)
        return self._session.stated_prior(thing, places, self._tallies.weights(self._counted_as(thing), places))

    def _counted_as(self, thing: str) -> str:
        """The longest ending of the name that has been counted: `small red apple` may be known as `apple`."""
        parts = thing.split()
        endings = (joint.join(parts[start:]) for start in range(len(parts)) for joint in (" ", ""))
        return next((ending for ending in endings if ending in self._tallies.looks), thing)
