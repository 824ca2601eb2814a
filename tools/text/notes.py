"""What the agent has seen in a text world, as events for the belief and as elements for rules and policies."""

import re
from collections.abc import Iterable

from pydantic import JsonValue

from ...state import BeliefEvent, Element, Fact, Inspected, Moved, PlaceFound, Seen

HELD = "inventory"


def kind_of(name: str) -> str:
    return re.sub(r" \d+$", "", name)


class Notes:
    def __init__(self) -> None:
        self.places: dict[str, PlaceFound] = {}
        self.searched: set[str] = set()
        self.contents: dict[str, list[str]] = {}
        self.states: dict[str, str] = {}  # open, closed, hot...
        self.here: set[str] = set()  # the places within reach
        self.status: dict[str, str] = {}  # the agent's own, for rules to test
        self.facts: dict[str, JsonValue] = {}  # sent with every observation
        self._events: list[BeliefEvent] = []

    @property
    def held(self) -> list[str]:
        return self.contents.get(HELD, [])

    def found(self, place: PlaceFound) -> None:
        if self.places.get(place.id) != place:
            self.places[place.id] = place
            self._events.append(place)

    def looked(self, place: str, things: Iterable[str]) -> None:
        """The place holds these things and no others."""
        things = list(things)
        if place not in self.searched or things != self.contents.get(place, []):
            self.searched.add(place)
            self.contents[place] = things
            self._events += [Inspected(place=place), *(Seen(thing=thing, place=place) for thing in things)]

    def saw(self, thing: str, place: str) -> None:
        if thing not in self.contents.setdefault(place, []):
            self.contents[place].append(thing)
            self._events.append(Seen(thing=thing, place=place))

    def moved(self, thing: str, source: str, target: str) -> None:
        if thing in self.contents.get(source, []):
            self.contents[source].remove(thing)
        self._events.append(Moved(thing=thing, place=target))
        # Its namesakes stay where they are.
        self._events += [Seen(thing=thing, place=place) for place, things in self.contents.items() if thing in things]
        self.contents.setdefault(target, []).append(thing)

    def take_events(self) -> list[BeliefEvent]:
        events, self._events = self._events, []
        return [*events, *(Fact(key=key, value=value) for key, value in self.facts.items())]

    def elements(self) -> list[Element]:
        """A place is `checked` once searched; a thing's `context` is its place; `field` is the kind of either."""
        places = [
            self._element("place", name, place.kind, place.parent or "", name, checked=name in self.searched)
            for name, place in self.places.items()
        ]
        things = [
            self._element("thing", thing, kind_of(thing), place, place)
            for place, things in self.contents.items()
            for thing in things
        ]
        status = {"hand": "full" if self.held else "empty", **self.status}
        own = [Element(ref=0, role="status", name=name, value=value) for name, value in status.items()]
        return [e.model_copy(update={"ref": ref}) for ref, e in enumerate([*places, *things, *own], start=1)]

    def _element(self, role: str, name: str, kind: str, within: str, at: str, checked: bool | None = None) -> Element:
        near = "here" if at == HELD or at in self.here else "not here"
        value = self.states.get(name)
        return Element(
            ref=0, role=role, name=name, field=kind, context=within, landmark=near, value=value, checked=checked
        )
