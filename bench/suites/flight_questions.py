"""Families of questions for the local flight site, and their grader.

A family starts with three constraints (the route, the day, and "cheapest") and adds one at a time up to eight.
Each added constraint changes the right answer, so an agent that drops the newest one fails.
"""

import random
import re
from collections.abc import Set
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import pairwise
from typing import Any

from ..records import mentions
from ..sites.flights import Offer, offer_of
from ..sites.flights.inventory import AIRLINES, AIRPORTS, FIRST_DAY, PERIODS, Flight, Search, find_flights
from ..suite import Grade

FAMILIES = 20
SIZES = range(3, 9)
_FLIGHT_NUMBER = re.compile(rf"\b({'|'.join(AIRLINES)})[ -]?(\d{{3}})\b", re.IGNORECASE)
# For each field of a search: the values that may be asked for, and their wording.
_WISHES: dict[str, dict[Any, str]] = {
    "cabin": {"Premium economy": "in premium economy", "Business": "in business class"},
    "passengers": {count: f"for {count} passengers" for count in (2, 3, 4)},
    "max_stops": {0: "nonstop", 1: "with at most 1 stop"},
    "airline": {name: f"on {name}" for name in AIRLINES.values()},
    "period": {period: f"leaving in the {period}" for period in PERIODS},
    "max_hours": {hours: f"taking at most {hours} hours" for hours in (8, 10)},
    "bag": {True: "with a checked bag included"},
    "refundable": {True: "with a refundable fare"},
}


@dataclass(frozen=True)
class FlightQuestion:
    text: str
    search: Search
    best: Flight


def family(seed: int, number: int) -> list[FlightQuestion]:
    """One question of each size."""
    chance = random.Random(f"{seed} family {number}")
    origin, destination = chance.sample(sorted(AIRPORTS), 2)
    fields = chance.sample(sorted(_WISHES), len(SIZES) - 1)
    while True:
        searches = [Search(origin, destination, FIRST_DAY + timedelta(chance.randrange(90)))]
        wishes: list[str] = []
        for name in fields:
            value, words = chance.choice(list(_WISHES[name].items()))
            searches.append(replace(searches[-1], **{name: value}))
            wishes.append(words)
        asked = [(search, best) for search in searches if (best := _only_cheapest(seed, search))]
        answers = [(best.number, search.total(best)) for search, best in asked]
        if len(asked) == len(searches) and all(earlier != later for earlier, later in pairwise(answers)):
            return [FlightQuestion(_word(s, wishes[:added]), s, best) for added, (s, best) in enumerate(asked)]


def grade_flight(question: FlightQuestion, answer: str, shown: Set[Offer]) -> Grade:
    """Grounded: the site showed the flight named. Relevant: it is the right one, at the right price."""
    search, best = question.search, question.best
    named = {f"{code.upper()}{digits}" for code, digits in _FLIGHT_NUMBER.findall(answer)}
    if len(named) != 1:
        return Grade(success=False, why=f"the answer names {len(named)} flights")
    number, total = named.pop(), search.total(best)
    figures = re.sub(r"(?<=\d),(?=\d{3})|(?<=\d)\.00\b", "", _FLIGHT_NUMBER.sub("", answer))
    grounded = replace(offer_of(search, best), number=number) in shown
    relevant = number == best.number and mentions(re.sub(r"(?i)usd", " ", figures), str(total))
    why = f"the answer is {best.number} at ${total}" if not relevant else "" if grounded else "the site never showed it"
    return Grade(success=grounded and relevant, why=why, scores={"grounded": grounded, "relevant": relevant})


def _only_cheapest(seed: int, search: Search) -> Flight | None:
    flights = sorted(find_flights(seed, search), key=search.total)
    tied = len(flights) > 1 and search.total(flights[0]) == search.total(flights[1])
    return flights[0] if flights and not tied else None


def _word(search: Search, wishes: list[str]) -> str:
    route = f"from {AIRPORTS[search.origin]} to {AIRPORTS[search.destination]}"
    trip = ", ".join([f"{route} on {search.day.day} {search.day:%B %Y}", *wishes])
    return f"Find the cheapest flight {trip}. Give only that flight's number and its total price."
