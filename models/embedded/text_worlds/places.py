"""Errands among named places: search, go, open, take, treat and put, in whatever words the world takes."""

from collections.abc import Sequence

from ....state import Element, Place
from ..embedding import load_embedder
from .errands import Errand, Forms

_HELD = "inventory"
_ALTERNATIVES = 3
_EVERYDAY_CLASSES = ("furniture", "appliance", "container", "pot", "tool", "material", "food", "drink", "picture")
_CLEAR_MARGIN = 0.02


class House:
    """`places` is where the belief would look for `sought`; `done` holds the commands that have worked."""

    def __init__(
        self, forms: Forms, seen: Sequence[Element], sought: str, places: Sequence[Place], done: Sequence[str]
    ) -> None:
        self._forms, self._sought, self._believed, self._done = forms, sought, places, done
        self._places = {element.name: element for element in seen if element.role == "place"}
        self._things = [element for element in seen if element.role == "thing"]
        self._focused: dict[str, str] = {}  # a description -> the thing taken for it

    def next_commands(self, errands: Sequence[Errand]) -> list[str]:
        """Best first; none when the next errand is beyond this policy."""
        for errand in errands:
            if errand.act == "unknown":
                return []
            if (commands := self._work_on(errand, errands)) is not None:
                return commands
        return []

    def _work_on(self, errand: Errand, errands: Sequence[Errand]) -> list[str] | None:
        """None once the errand is done."""
        if errand.act == "focus":
            return self._focus(errand.thing)
        things = self._named(self._focused.get(errand.thing, errand.thing))
        if errand.act == "use":
            return (
                self._at(things[0].context, self._say("use THING", things[0].name))
                if things
                else self._search(errand.thing)
            )
        target = next((e for e in errands if e.act == "put" and e.thing == errand.thing), None)
        targets = [name for name, place in self._places.items() if target and place.field == target.other]
        treated = {command.split(" with ")[0] for command in self._done}
        verbs = [e.other for e in errands if e.act == "treat" and e.thing == errand.thing]
        placed = [t for t in things if t.context in targets and all(f"{verb} {t.name}" in treated for verb in verbs)]
        held = next((thing.name for thing in things if thing.context == _HELD), None)
        if held is None:
            return self._fetch(errand.thing, [t for t in things if t.name not in {each.name for each in placed}])
        if errand.act == "treat" and f"{errand.other} {held}" not in treated:
            return self._treat(errand.other, held)
        if errand.act == "put":
            return self._put(held, errand, [thing.context for thing in placed] or targets)
        return None

    def _focus(self, description: str) -> list[str] | None:
        named = self._named(description) or self._members(description)
        for thing in named:
            if self._say("focus on THING", thing.name)[0] in self._done:
                self._focused[description] = thing.name
                return None
        return (
            self._at(named[0].context, self._say("focus on THING", named[0].name))
            if named
            else self._search(description)
        )

    def _fetch(self, kind: str, things: Sequence[Element]) -> list[str]:
        if not things:
            return self._search(kind)
        thing = things[0]
        return self._at(thing.context, self._say("(?:take|pick up) THING.*", thing.name, thing.context), inside=True)

    def _treat(self, verb: str, thing: str) -> list[str]:
        form = self._forms.treatment(verb)
        assert form
        names = self._by_likeness(f"{verb} {form.note}", list(self._places.values()))
        tool = next(
            (name for name in names if self._places[name].field in form.note.replace(",", " ").split()), names[0]
        )
        return self._at(tool, [form.fill(thing, tool)])

    def _put(self, thing: str, errand: Errand, targets: Sequence[str]) -> list[str]:
        pattern = r"(?:put|move) THING \S+ [A-Z]+"
        if targets:
            target = min(targets, key=lambda name: (not self._is_here(name), self._places[name].value == "closed"))
            return self._at(target, self._say(pattern, thing, target), inside=True)
        rooms = [errand.room] if errand.room else [holder.context for holder in self._named(errand.other)]
        return self._at(rooms[0], self._say(pattern, thing, errand.other)) if rooms else self._search(errand.other)

    def _search(self, thing: str) -> list[str]:
        unsearched = [place for place in self._places.values() if not place.checked and not place.context]
        names = {place.name for place in unsearched}
        believed = [
            place.id
            for place in self._believed
            if place.id in names and self._sought and thing.startswith(self._sought)
        ]
        order = believed or self._by_likeness(thing, unsearched)
        order.sort(key=lambda name: name != self._just_reached())
        look = ["look around"] if self._forms.find("look around") else []
        steps = (self._at(name, look or self._say("examine PLACE", place=name), inside=True) for name in order)
        return list(dict.fromkeys(step[0] for step in steps if step))[:_ALTERNATIVES]

    def _just_reached(self) -> str:
        """A place that the last step went to: finish looking there before weighing others."""
        last = next(reversed(self._done), "")
        return next((name for name in self._places if last.endswith(f" to {name}") and not last.startswith("move")), "")

    def _at(self, place: str, then: list[str], *, inside: bool = False) -> list[str]:
        if not self._is_here(place):
            return self._say("(?:teleport|go) to PLACE", place=place)
        if inside and place in self._places and self._places[place].value == "closed":
            return self._say("open [A-Z]+", place, place)
        return then

    def _is_here(self, place: str) -> bool:
        return place == _HELD or (place in self._places and self._places[place].landmark == "here")

    def _say(self, pattern: str, thing: str = "", place: str = "") -> list[str]:
        form = self._forms.find(pattern)
        return [form.fill(thing, place)] if form else []

    def _named(self, name: str) -> list[Element]:
        """Nearest first."""
        exact = [thing for thing in self._things if name in (thing.name, thing.field)]
        things = exact or [thing for thing in self._things if thing.field.endswith(f" {name}")]
        return sorted(things, key=lambda thing: (thing.context != _HELD, thing.landmark != "here"))

    def _members(self, description: str) -> list[Element]:
        """For a class, such as `animal`: what has been seen that is more like it than like any everyday class."""
        embedder, kinds = load_embedder(), [thing.field for thing in self._things]
        if not kinds:
            return []
        own = embedder.similarity(description.removeprefix("non-"), kinds)
        rivals = zip(*(embedder.similarity(rival, kinds) for rival in _EVERYDAY_CLASSES), strict=True)
        sign = -1 if description.startswith("non-") else 1  # an embedding cannot negate
        margins = [sign * (score - max(others)) for score, others in zip(own, rivals, strict=True)]
        ranked = sorted(zip(margins, self._things, strict=True), key=lambda pair: -pair[0])
        return [thing for margin, thing in ranked if margin > _CLEAR_MARGIN]

    def _by_likeness(self, text: str, places: Sequence[Element]) -> list[str]:
        """The model's common sense, for when no belief says where to look."""
        scores = load_embedder().similarity(text, [place.field for place in places]) if places else []
        ranked = sorted(zip(scores, places, strict=True), key=lambda pair: (-round(pair[0], 4), pair[1].name))
        return [place.name for _, place in ranked]
