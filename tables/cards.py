"""Columns for cards: each field goes with the like field of the other cards, though some cards lack it."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import groupby
from typing import NamedTuple

from .drawn import CardField, Cell

_LEAST_LIKENESS = 0.55
_MOST_FIELDS = 80  # the rest of a card is one field
_MONEY = re.compile(r"([$€£¥₹]|[A-Z]{3}) ?[\d.,]+|[\d.,]+ ?([$€£¥₹]|EUR|USD|GBP|CHF)")
_DATE = re.compile(r"\d{4}-\d\d-\d\d.*|\d\d?[./]\d\d?[./]\d{4}.*")
_ONE_OF_MANY = re.compile(r"^li\b|tag|label|chip|badge|topic|pill", re.IGNORECASE)
_STYLING = re.compile(
    r"[mp][trblxyse]?|[wh]|d|tw|gt|col|row|flex|grid|gap|text|font|fw|fs|bg|border|rounded|items?|justify|align|"
    r"leading|tracking|truncate|inline|block|float|pull|ui|js|is|has|css|sc|btn|button|muted|small|large|bold|left|"
    r"right|top|bottom|inner|outer|wrap(per)?|container|content|body|main|root|card|link|icon|svg|primary|secondary|"
    r"trailing|mui|typography|xs|sm|md|lg|xl|active|silenced|ellipsis|list|value|details?|info|header|footer|group|entry|max|min|default|red|green|blue|grey|gray"
)


class _Look(NamedTuple):
    path: tuple[str, ...]
    label: str
    form: str


@dataclass(eq=False)
class _Slot:
    look: _Look
    name: str
    looks: set[_Look] = field(default_factory=set[_Look])
    cells: dict[int, CardField] = field(default_factory=dict[int, CardField])

    @cached_property
    def texts(self) -> set[str]:
        return {cell["text"] for cell in self.cells.values()}

    @cached_property
    def kinds(self) -> set[str]:
        return {cell.get("kind", "") for cell in self.cells.values()}


def card_columns(cards: Sequence[Sequence[CardField]]) -> list[tuple[str, Mapping[int, Cell]]]:
    """Each column's name, and its cells by the card's place."""
    cards = _with_lists_joined(_with_leads_as_labels(cards))
    slots: list[_Slot] = []
    placings: dict[tuple[_Look, ...], list[_Slot]] = {}
    for number in sorted(range(len(cards)), key=lambda each: -len(cards[each])):  # the fullest show the order
        looks = tuple(_Look(tuple(one["path"]), one["label"], _form(one["text"])) for one in cards[number])
        if looks not in placings:
            placings[looks] = _placed(looks, cards[number], slots)
        for slot, one in zip(placings[looks], cards[number], strict=True):
            slot.cells[number] = one
    return _named(slots, len(cards))


def _with_leads_as_labels(cards: Sequence[Sequence[CardField]]) -> list[list[CardField]]:
    """In "Price: 5" a label leads, if that place mostly has one. In "Bug: it breaks" among other titles none does."""
    leads: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
    for card in cards:
        for one in card:
            leads[tuple(one["path"])].append(one.get("lead", ""))
    labelled = {
        path for path, own in leads.items() if own.count("") <= len(own) / 2 and len(set(own)) <= max(1, len(own) / 2)
    }

    def split(one: CardField) -> CardField:
        is_title = any(re.match(r"h\d|a\b", step) for step in one["path"])
        if "lead" not in one or is_title or tuple(one["path"]) not in labelled:
            return one
        return {**one, "label": one["lead"], "text": one.get("rest", "")}

    return [[split(one) for one in card] for card in cards]


def _with_lists_joined(cards: Sequence[Sequence[CardField]]) -> list[list[CardField]]:
    """Tags are one field, however many a card has."""

    def place(one: CardField) -> tuple[str, ...]:
        return one["label"], *(" ".join(step.split()[:2]) for step in one["path"])

    runs = [[(key, list(run)) for key, run in groupby(card, place)] for card in cards]
    lengths: defaultdict[tuple[str, ...], set[int]] = defaultdict(set)
    mixed: set[tuple[str, ...]] = set()
    marked: set[tuple[str, ...]] = set()
    for key, run in (each for card in runs for each in card):
        lengths[key].add(len(run))
        if len({bool(re.search(r"\d", one["text"])) for one in run}) > 1:
            mixed.add(key)
        if any(_ONE_OF_MANY.search(step) for step in run[0]["path"][-2:]):
            marked.add(key)

    def is_list(key: tuple[str, ...]) -> bool:
        return len(lengths[key]) > 1 and (key in marked or (key not in mixed and len(lengths[key]) > 2))

    def joined(run: Sequence[CardField]) -> list[CardField]:
        return [{**run[0], "text": ", ".join(one["text"] for one in run)}] if run else []

    fields = [[one for key, run in card for one in (joined(run) if is_list(key) else run)] for card in runs]
    return [[*card[:_MOST_FIELDS], *joined(card[_MOST_FIELDS:])] for card in fields]


def _form(text: str) -> str:
    if _MONEY.fullmatch(text):
        return "price"
    if _DATE.fullmatch(text):
        return "date"
    if len(text) < 25 and re.search(r"\d", text):
        return re.sub(r"[^\W\d]+", "a", re.sub(r"\d[\d.,]*", "0", text))
    return "prose" if len(text) > 50 else "words"


@lru_cache(maxsize=20_000)
def _likeness(one: _Look, other: _Look) -> float:
    if one.label or other.label:
        return 3.0 if one.label == other.label else 0.0
    marks = [{mark for step in look.path for mark in step.split()} for look in (one, other)]
    shared = len(marks[0] & marks[1]) / len(marks[0] | marks[1]) if one.path or other.path else 1
    steps = [[step.split()[:2] for step in look.path] for look in (one, other)]
    depth = min(map(len, steps))
    is_in_line = depth > 0 and steps[0][:depth] == steps[1][:depth]
    return shared + 0.3 * is_in_line + 0.5 * (one.path == other.path) + 0.2 * (one.form == other.form)


def _placed(looks: Sequence[_Look], card: Sequence[CardField], slots: list[_Slot]) -> list[_Slot]:
    """The best match that keeps the order, as in a diff. A field that fits no slot gets a new one."""
    fits = [[max(_likeness(look, known) for known in slot.looks) for slot in slots] for look in looks]
    best = [[0.0] * (len(slots) + 1) for _ in range(len(looks) + 1)]
    for at in reversed(range(len(looks))):
        for to in reversed(range(len(slots))):
            matched = best[at + 1][to + 1] + fits[at][to] if fits[at][to] >= _LEAST_LIKENESS else 0
            best[at][to] = max(matched, best[at + 1][to], best[at][to + 1])
    found: dict[int, _Slot] = {}
    at = to = 0
    while at < len(looks) and to < len(slots):
        if fits[at][to] >= _LEAST_LIKENESS and best[at][to] == best[at + 1][to + 1] + fits[at][to]:
            found[at] = slots[to]
            at, to = at + 1, to + 1
        elif best[at][to] == best[at][to + 1]:
            to += 1
        else:
            at += 1
    for at, look in enumerate(looks):
        if at not in found:
            moved = next((one for one in slots if one.look[:2] == look[:2] and one not in found.values()), None)
            found[at] = moved or _Slot(look, card[at]["name"])
            if not moved:
                slots.insert(slots.index(found[at - 1]) + 1 if at else 0, found[at])
        found[at].looks.add(look)
    return [found[at] for at in range(len(looks))]


def _named(slots: Sequence[_Slot], count: int) -> list[tuple[str, Mapping[int, Cell]]]:
    """Words that every card repeats are no data. Some of them name what follows."""
    columns: list[tuple[str, Mapping[int, Cell]]] = []
    caption = ""
    for slot, following in zip(slots, [*slots[1:], None], strict=False):
        is_fixed = len(slot.texts) == 1 and len(slot.cells) > 2 and not slot.look.label
        if is_fixed and _is_chrome(slot, count):
            caption = ""
        elif is_fixed and following and _is_caption(slot, following):
            caption = min(slot.texts)
        elif not (slot.kinds == {"icon"} and any(_repeats(slot, other) for other in slots)):
            columns.append((slot.look.label or caption or _name_of(slot), slot.cells))
            caption = ""
    return columns


def _is_chrome(slot: _Slot, count: int) -> bool:
    """A button, or a link such as "Read more". An author who wrote them all has the same address each time."""
    is_everywhere = len(slot.cells) == count and slot.kinds <= {"control", "icon", "tick"}
    return is_everywhere or len({one["href"] for one in slot.cells.values()}) > 1


def _is_caption(slot: _Slot, following: _Slot) -> bool:
    own, other = slot.look.path, following.look.path
    if following.cells.keys() != slot.cells.keys() or slot.look.form != "words" or following.look.label:
        return False
    if own != other and own == other[: len(own)]:  # "by" in "by <a>Ada</a>"
        return not any(re.match(r"h\d", step) for step in own)
    is_pair = len(own) > 1 and own[:-1] == other[:-1] and len(following.texts) > 1 and slot.kinds == {""}
    return is_pair and any(" " not in step or re.search(r"label|key|caption|term", step) for step in own[-1:])


def _repeats(icon: _Slot, other: _Slot) -> bool:
    """As a picture's alternative text does its card's title."""
    if other is icon or "icon" in other.kinds:
        return False
    return all(at in other.cells and other.cells[at]["text"] in cell["text"] for at, cell in icon.cells.items())


def _name_of(slot: _Slot) -> str:
    path = slot.look.path
    tags = [step.split()[0] for step in path]
    if slot.name:
        return re.sub(r"[-_]+", " ", slot.name)
    form = Counter(_form(cell["text"]) for cell in slot.cells.values()).most_common(1)[0][0]
    if form not in ("price", "date") and any(re.fullmatch(r"h\d", tag) for tag in tags):
        return "title"
    for step in reversed(path[-2:]):
        if names := [name for each in step.split()[1:] if (name := _meaning(each))]:
            return "title" if names[0].endswith("title") else names[0]
    if form in ("price", "date"):
        return form
    units = {re.sub(r"^[\d.,]+ ", "", text) for text in slot.texts}
    if form == "0 a" and len({unit.removesuffix("s") for unit in units}) == 1:
        return max(units)
    if "a" in tags:
        return "name"
    return {"0": "number", "prose": "description"}.get(form, "image" if tags[-1:] == ["img"] else "text")


def _meaning(class_name: str) -> str:
    """`card__price` and `card-price` say "price". `text-sm` and `css-1x2y` say nothing."""
    words = re.split(r"[-_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "-", class_name.split("--")[0]).lower())
    is_utility = _STYLING.fullmatch(words[0]) and words[0] not in ("card", "item", "list") and "item" not in words
    if is_utility or not re.fullmatch(r"[a-z]{2,}", words[-1]) or ":" in class_name:
        return ""
    own = words[len(re.split(r"[-_]+", class_name.split("__")[0])) :] if "__" in class_name else words
    return " ".join([word for word in own if word.isalpha() and not _STYLING.fullmatch(word)][-2:])
