"""Turns the simulator's replies into notes."""

import re

from ....state import PlaceFound
from ..notes import HELD, Notes
from .tasks import ROOMS, target_of

_REMARK = re.compile(
    r", (?:which|currently) [^,.)]*(?:\.\d[^,.)]*)?|The [^.:]+ door is \w+\.| \((?!containing)[^()]*\)"
    r"| (?:titled|with an?|in the \w+(?: \w+)? stage)\b[^,.)]*"
)
_SEPARATOR = re.compile(r"\(containing |(?:On|In|Inside) the [^:.]+ (?:is|you see):|[(),.]")
_ARTICLE = re.compile(r"^(?:a substance called|an?|the) ")
_NOT_THINGS = {"", "nothing", "agent", "air"}


def things_in(listing: str) -> list[tuple[str, str]]:
    """Every thing in a tab-indented list, with the listed thing that it is in or on, if any."""
    things: list[tuple[str, str]] = []
    for line in listing.partition("You also see")[0].splitlines():
        if line.startswith("\t"):
            parts = (_ARTICLE.sub("", part.strip().lower()) for part in _SEPARATOR.split(_REMARK.sub("", line)))
            names = [name for name in parts if name not in _NOT_THINGS]
            things += [(name, names[0] if index else "") for index, name in enumerate(names)]
    return things


class Reader:
    def __init__(self, task: str, view: str) -> None:
        self.notes, self.room = Notes(), ""
        self.holders: dict[tuple[str, str], str] = {}  # (thing, room) -> what it is in or on
        self.notes.facts |= {"sought": target_of(task), "focus": ""}
        for room in ROOMS:
            self.notes.found(PlaceFound(id=room, kind=room, cost=2))
        self.read("look around", view)

    def read(self, command: str, reply: str) -> None:
        notes = self.notes
        if arrived := re.match(r"You (?:teleport|move) (?:through the door )?to the ([a-z ]+)\.", reply):
            self._enter(arrived[1])
        elif described := re.match(r"This (?:room|outside location) is called the ([a-z ]+)\.", reply):
            self._read_room(described[1], reply)
        elif reply.startswith("In your inventory"):
            notes.looked(HELD, self._record(things_in(reply), HELD))
        elif inside := re.search(r"(?:Inside|In|On) the ([^:.]+) is:", reply):
            self._read_container(inside[1].lower(), things_in(reply))
        elif moved := re.search(r"You move the (.+?) to the (.+?)\.", reply):
            self._move(moved[1].lower(), moved[2].lower())
        elif focused := re.match(r"You focus on the (.+)\.", reply):
            notes.facts["focus"] = focused[1].lower()

    def _enter(self, room: str) -> None:
        if room not in ROOMS:
            return
        for name, cost in ((self.room, 2), (room, 1)):
            if name:
                self.notes.found(PlaceFound(id=name, kind=name, cost=cost))
        self.room = self.notes.facts["location"] = room
        self.notes.here = {room, *(place.id for place in self.notes.places.values() if place.parent == room)}

    def _read_room(self, room: str, view: str) -> None:
        things = things_in(view)
        self.notes.looked(room, self._record(things, room))
        # A room's description leaves out what is in a drawer or behind a closed door.
        closed = re.findall(r"The ([a-z ]+) door is closed", view)
        for name in [*closed, *(name for name, _ in things if name == "drawer")]:
            self.notes.found(PlaceFound(id=f"{name} in {room}", kind=name, parent=room, cost=2))
        self._enter(room)

    def _read_container(self, container: str, things: list[tuple[str, str]]) -> None:
        place = f"{container} in {self.room}"
        if place not in self.notes.places:
            place = HELD if container in self.notes.held else self.room
        for name in self._record([(name, holder or container) for name, holder in things], place):
            self.notes.saw(name, place)
        # Like-named containers of one room are one place, which a look into one of them does not exhaust.
        if place not in (HELD, self.room) and self.notes.contents.get(self.room, []).count(container) == 1:
            self.notes.looked(place, self.notes.contents.get(place, []))

    def _move(self, thing: str, container: str) -> None:
        held = self.notes.held
        # The reply may shorten the name that the room's description gave.
        near = [*held, *self.notes.contents.get(self.room, [])]
        thing = thing if thing in near else next((name for name in near if f" {thing} " in f" {name} "), thing)
        source = HELD if thing in held and container != HELD else self.room
        target = HELD if container == HELD or container in held else self.room
        inside = [name for (name, at), holder in self.holders.items() if at == source and holder == thing]
        for name, holder in [(thing, container), *((name, thing) for name in inside)]:
            self.holders.pop((name, source), None)
            self.holders[name, target] = "" if holder in (HELD, self.room) else holder
            self.notes.moved(name, source, target)

    def _record(self, things: list[tuple[str, str]], place: str) -> list[str]:
        self.holders |= {(name, place): holder for name, holder in things}
        return [name for name, _ in things]
