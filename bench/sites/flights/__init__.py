"""A flight search with autocomplete, a date picker, filters, sorting and paging. It records what it offers."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader

from ..web import Response, WebRequest, as_file, as_json
from .inventory import AIRLINES, AIRPORTS, CABINS, FIRST_DAY, LAST_DAY, PERIODS, Flight, Search, find_flights

_FILES = Path(__file__).parent
_PAGES = Environment(loader=FileSystemLoader(_FILES), autoescape=True)
_PAGE_SIZE = 8
_TRIP_FIELDS = ("from", "to", "date", "cabin", "passengers")
_ORDERS: dict[str, Callable[[Search, Flight], int]] = {
    "Recommended": lambda search, flight: 0,
    "Lowest price": lambda search, flight: search.total(flight),
    "Shortest duration": lambda search, flight: flight.minutes,
    "Earliest departure": lambda search, flight: flight.departs,
}


@dataclass(frozen=True)
class Offer:
    origin: str
    destination: str
    day: date
    cabin: str
    number: str


def offer_of(search: Search, flight: Flight) -> Offer:
    return Offer(search.origin, search.destination, search.day, search.cabin, flight.number)


class FlightSite:
    def __init__(self, seed: int) -> None:
        self._seed = seed
        self.shown: set[Offer] = set()

    def respond(self, request: WebRequest) -> Response:
        match request.path:
            case "/":
                return _search_page()
            case "/flights":
                return self._results_page(request.query)
            case "/airports":
                typed = request.query.get("q", "").strip().lower()
                labels = {code: f"{city} ({code})" for code, city in AIRPORTS.items()}
                return as_json({code: label for code, label in labels.items() if typed and typed in label.lower()})
            case "/search.js" | "/style.css":
                return as_file(_FILES / request.path[1:])
            case _:
                return Response("<h1>Page not found</h1>", status=404)

    def _results_page(self, query: Mapping[str, str]) -> Response:
        try:
            search = _read_search(query)
            order, page = _ORDERS[query.get("sort", "Recommended")], max(1, int(query.get("page", 1)))
        except (KeyError, ValueError):
            return _search_page("Choose both airports from the suggestions, and a date from the calendar.")
        flights = sorted(find_flights(self._seed, search), key=lambda flight: order(search, flight))
        visible = flights[(page - 1) * _PAGE_SIZE : page * _PAGE_SIZE]
        self.shown.update(offer_of(search, flight) for flight in visible)
        pages = max(1, math.ceil(len(flights) / _PAGE_SIZE))
        turns = {"Previous page": page - 1, "Next page": page + 1}
        html = _PAGES.get_template("results.html").render(
            search=search,
            query=query,
            trip={name: query[name] for name in _TRIP_FIELDS if name in query},
            flights=visible,
            found=len(flights),
            page=page,
            pages=pages,
            links={text: f"?{urlencode({**query, 'page': to})}" for text, to in turns.items() if 1 <= to <= pages},
            airports=AIRPORTS,
            airlines=[(name, name) for name in AIRLINES.values()],
            orders=[(name, name) for name in _ORDERS],
        )
        return Response(html)


def _search_page(error: str = "") -> Response:
    page = _PAGES.get_template("search.html")
    return Response(page.render(error=error, cabins=CABINS, first_day=FIRST_DAY, last_day=LAST_DAY))


def _read_search(query: Mapping[str, str]) -> Search:
    search = Search(
        origin=query["from"],
        destination=query["to"],
        day=date.fromisoformat(query["date"]),
        cabin=query.get("cabin", "Economy"),
        passengers=int(query.get("passengers", 1)),
        max_stops=int(query["stops"]) if "stops" in query else None,
        airline=query.get("airline"),
        period=query.get("period"),
        max_hours=int(query["hours"]) if "hours" in query else None,
        bag="bag" in query,
        refundable="refundable" in query,
    )
    known = len({search.origin, search.destination} & AIRPORTS.keys()) == 2 and search.cabin in CABINS
    if not (known and search.period in (None, *PERIODS) and FIRST_DAY <= search.day <= LAST_DAY):
        raise ValueError("no such search")
    return search
