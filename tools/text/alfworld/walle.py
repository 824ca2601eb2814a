"""The preconditions that WALL-E released for ALFWorld, tested on what the agent has seen.

They are kept as published, so they also refuse valid actions on receptacles that share a spot.
"""

import re

from ..notes import Notes, kind_of
from .reading import NAME


def objection(command: str, notes: Notes) -> str | None:
    """The first precondition that is not met, with its remedy."""
    return next((reason for met, reason in _preconditions(command, notes) if not met), None)


def _preconditions(command: str, notes: Notes) -> list[tuple[bool, str]]:
    location = str(notes.facts.get("location", ""))

    def at(place: str) -> tuple[bool, str]:
        return place == location, f"You are not at {place}. Go to {place} first."

    def listed(place: str) -> tuple[bool, str]:
        return place in notes.places, f"There is no {place} in this room. Choose one of its receptacles."

    def holding(thing: str) -> tuple[bool, str]:
        return thing in notes.held, f"You are not holding {thing}. Take it first."

    def seen(thing: str, place: str) -> tuple[bool, str]:
        return thing in notes.contents.get(
            place, []
        ), f"You have not seen {thing} at {place or 'this spot'}. Find it first."

    if found := re.fullmatch(rf"take ({NAME}) from ({NAME})", command):
        thing, place = found.groups()
        free = not notes.held, f"You already hold {', '.join(notes.held)}. Put it down first."
        unlocked = notes.states.get(place) != "closed", f"{place} is closed. Open it first."
        return [free, seen(thing, place), at(place), listed(place), unlocked]
    if found := re.fullmatch(rf"open ({NAME})", command):
        return [listed(found[1]), *([at(found[1])] if kind_of(found[1]) in ("fridge", "drawer") else [])]
    if found := re.fullmatch(rf"(?:put|move) ({NAME}) (?:in/on|in|on|to) ({NAME})", command):
        return [holding(found[1]), at(found[2])]
    if found := re.fullmatch(rf"heat ({NAME}) with ({NAME})", command):
        return [at(found[2])] if found[1] in notes.held else []
    if found := re.fullmatch(rf"clean ({NAME}) with {NAME}", command):
        return [holding(found[1])]
    if found := re.fullmatch(rf"use ({NAME})", command):
        return [seen(found[1], location)]
    return []
