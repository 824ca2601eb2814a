"""Questions to the belief, and their answers in words."""

import re

from .names import HELD, kind_of
from .posterior import Posterior

USAGE = "Ask one of: where is THING; what is in PLACE; searched PLACE; state."
_LISTED_MASS = 0.9
_MOST_LISTED = 40  # a site has thousands of places
_ARTICLE = r"(?:(?:the|an?|some|my) )?"


def plain_question(text: str) -> str:
    return " ".join(text.lower().split()).removeprefix("query").strip(" :?.\"'`")


class Beliefs(Posterior):
    """A posterior that can be asked in words."""

    def answer(self, question: str) -> str:
        question = plain_question(question)
        if asked := re.fullmatch(rf"where(?: is| are|'s) {_ARTICLE}(.+)", question):
            return _where_is(self, asked[1])
        if asked := re.fullmatch(rf"what(?: is|'s) (?:in|on|at|inside) {_ARTICLE}(.+)", question):
            return _contents(self, asked[1])
        if asked := re.fullmatch(rf"(?:have i )?searched {_ARTICLE}(.+)", question):
            place = _place_named(self, asked[1])
            if place is None:
                return f"No place called {asked[1]} is known."
            return f"Yes, {place} has been searched." if _searched(self, place) else f"No, {place} is not searched yet."
        return _state(self) if question in ("state", "status") else USAGE

    def summary(self) -> str:
        """What the model is told each turn when the belief is pushed."""
        return " ".join([*_bearings(self), *([_where_is(self, self.sought)] if self.sought else [])])


def _where_is(beliefs: Posterior, thing: str) -> str:
    sightings = beliefs.sightings(thing)
    if not sightings and (_place_named(beliefs, thing) or any(p.kind == thing for p in beliefs.places.values())):
        return f"{thing} is a place. To learn its contents, ask: what is in PLACE."
    known = [
        f"You are holding {name}." if place == HELD else f"{name} is at {_label(beliefs, place)}."
        for name, place in sightings
    ]
    if beliefs.located(thing):
        return " ".join(known)
    if kind_of(thing) != thing:
        return f"{thing} has not been located."
    return " ".join([*known, _guess(beliefs, thing, f"Another {thing}" if known else thing)])


def _guess(beliefs: Posterior, thing: str, subject: str) -> str:
    if beliefs.settings.belief_view == "seen":
        return f"{subject} has not been seen."
    places = beliefs.shown(thing)
    if not places:
        return f"{subject} has not been seen, and no candidate places remain."
    if beliefs.settings.belief_view == "candidates":
        return f"{subject} may be at, in no order: {', '.join(place.label for place in places)}."
    listed: list[str] = []
    mass = 0.0
    for place in places[:_MOST_LISTED]:
        listed.append(f"{place.label} ({place.probability:.2f})")
        mass += place.probability
        if mass >= _LISTED_MASS - 1e-9:
            break
    rest = f" Anywhere else: {1 - mass:.0%}." if mass < 0.995 else ""
    advice = " It is probably somewhere not found yet." if beliefs.elsewhere(thing) > 0.5 else ""
    return f"{subject} may be at: {', '.join(listed)}.{rest}{advice}"


def _contents(beliefs: Posterior, name: str) -> str:
    place = HELD if name == HELD else _place_named(beliefs, name)
    if place is None:
        return f"No place called {name} is known."
    inside = [place, *(child.id for child in beliefs.places.values() if child.parent == place)]
    if things := sorted({thing for part in inside for thing in beliefs.contents.get(part, ())}):
        return f"{place} holds: {', '.join(things)}."
    return f"{place} is empty." if place == HELD or _searched(beliefs, place) else f"{place} is not searched yet."


def _state(beliefs: Posterior) -> str:
    top = [name for name, place in beliefs.places.items() if place.parent is None]
    searched = [name for name in sorted(top) if _searched(beliefs, name)]
    lines = [*_bearings(beliefs), f"Searched: {', '.join(searched) or 'nothing'}."]
    if "focus" in beliefs.facts:
        return " ".join([*lines, f"Focused on: {beliefs.facts['focus'] or 'nothing'}."])
    known = sorted(f"{thing} ({place})" for place, things in beliefs.contents.items() for thing in things)
    return " ".join([*lines, f"Known things: {', '.join(known) or 'none'}."])


def _bearings(beliefs: Posterior) -> list[str]:
    held = ", ".join(sorted(beliefs.contents.get(HELD, ()))) or "nothing"
    return [f"Location: {beliefs.facts.get('location') or 'the start'}.", f"Inventory: {held}."]


def _place_named(beliefs: Posterior, name: str) -> str | None:
    """By id or label; among like-named places, the one at the agent's location."""
    named = [place for place in beliefs.places.values() if name in (place.id.lower(), place.label.lower(), place.kind)]
    exact = [place for place in named if name != place.kind or place.id == name]
    nearby = [place for place in named if place.parent and place.parent == beliefs.facts.get("location")]
    return next((place.id for place in exact or nearby or (named if len(named) == 1 else [])), None)


def _label(beliefs: Posterior, place: str) -> str:
    return (beliefs.places[place].label if place in beliefs.places else "") or place


def _searched(beliefs: Posterior, place: str) -> bool:
    return beliefs.coverage.get(place, 0.0) >= 1
