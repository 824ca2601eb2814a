"""Made-up flights between real airports. The same seed, route and day always give the same flights."""

import random
from dataclasses import dataclass
from datetime import date

AIRPORTS = {
    "AMS": "Amsterdam",
    "BCN": "Barcelona",
    "BER": "Berlin",
    "BOS": "Boston",
    "CDG": "Paris",
    "DEN": "Denver",
    "DUB": "Dublin",
    "LHR": "London",
    "LIS": "Lisbon",
    "MAD": "Madrid",
    "MIA": "Miami",
    "SAN": "San Diego",
    "SEA": "Seattle",
    "SFO": "San Francisco",
    "SJC": "San Jose",
    "YYZ": "Toronto",
}
AIRLINES = {"QK": "Kestrel Air", "QP": "Petrel Airways", "QT": "Tern Express", "QW": "Wren Atlantic"}
CABINS = {"Economy": 1.0, "Premium economy": 1.7, "Business": 3.4}
PERIODS = {"morning": range(5 * 60, 12 * 60), "afternoon": range(12 * 60, 18 * 60), "evening": range(18 * 60, 24 * 60)}
FIRST_DAY, LAST_DAY = date(2031, 3, 1), date(2031, 8, 31)
_FLIGHTS_A_DAY = 48


@dataclass(frozen=True)
class Flight:
    number: str
    airline: str
    departs: int  # minutes after midnight
    minutes: int
    stops: int
    bag: bool
    refundable: bool
    fares: dict[str, int]  # dollars for one passenger, by cabin


@dataclass(frozen=True)
class Search:
    origin: str
    destination: str
    day: date
    cabin: str = "Economy"
    passengers: int = 1
    max_stops: int | None = None
    airline: str | None = None
    period: str | None = None
    max_hours: int | None = None
    bag: bool = False
    refundable: bool = False

    def total(self, flight: Flight) -> int:
        return flight.fares[self.cabin] * self.passengers

    def allows(self, flight: Flight) -> bool:
        return (
            (self.max_stops is None or flight.stops <= self.max_stops)
            and self.airline in (None, flight.airline)
            and (self.period is None or flight.departs in PERIODS[self.period])
            and (self.max_hours is None or flight.minutes <= self.max_hours * 60)
            and (flight.bag or not self.bag)
            and (flight.refundable or not self.refundable)
        )


def find_flights(seed: int, search: Search) -> list[Flight]:
    """In the order that the site calls "Recommended", which is no order at all."""
    chance = random.Random(f"{seed} {search.origin} {search.destination} {search.day}")
    flights = [_flight(chance, number) for number in chance.sample(range(100, 1000), _FLIGHTS_A_DAY)]
    return [flight for flight in flights if search.allows(flight)]


def _flight(chance: random.Random, number: int) -> Flight:
    code, stops = chance.choice(list(AIRLINES)), chance.randrange(3)
    bag, refundable = chance.random() < 0.5, chance.random() < 0.5
    fare = chance.randrange(260, 620) - 50 * stops + 40 * bag + 70 * refundable
    return Flight(
        number=f"{code}{number}",
        airline=AIRLINES[code],
        departs=chance.randrange(5 * 60, 24 * 60, 5),
        minutes=chance.randrange(300, 600, 5) + 110 * stops,
        stops=stops,
        bag=bag,
        refundable=refundable,
        fares={cabin: round(fare * factor * chance.uniform(0.85, 1.15)) for cabin, factor in CABINS.items()},
    )
