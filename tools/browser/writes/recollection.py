"""What the agent has done to each page, and what pages have sent of their own accord."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import PurePath

from ....actions import FILLING
from ....deeds import words
from ....deeds.words import plain
from ....state import Element
from ..risk.rules import is_harmless, is_sign_in
from ..tabs.tab import Tab
from .outgoing import Cause

_TOUCH_NOTHING = ("navigate", "back", "forward", "scroll", "hover", "close_tab")
_SHORTEST_PART = 4  # a shorter text is found in many a value by chance
_MOST_SHAPES = 2000


@dataclass(frozen=True)
class Entry:
    """Something that the agent typed, chose or uploaded."""

    label: str
    text: str
    is_sought: bool  # in a search box
    is_typed: bool
    is_content: bool  # typed, and neither to search nor to sign in
    is_password: bool

    def is_in(self, value: str) -> bool:
        text, value = " ".join(self.text.casefold().split()), " ".join(value.casefold().split())
        is_part = self.is_typed and len(text) >= _SHORTEST_PART
        return text == value or (is_part and text[:40] in value)


@dataclass
class Visit:
    """One document in one tab."""

    number: int
    url: str
    is_touched: bool = False
    speaks_in_binary: bool = False  # over a socket, of its own accord
    first_seen: dict[tuple[str, ...], tuple[str | None, bool | None]] = field(
        default_factory=dict[tuple[str, ...], tuple[str | None, bool | None]]
    )
    first_hidden: dict[str, str] = field(default_factory=dict[str, str])
    row: str = ""  # the last one in which a control was used
    earlier: "Visit | None" = None

    def has_changed(self, element: Element) -> bool:
        now = element.value or None, element.checked
        return self.first_seen.get(_identity(element), now) != now


class Recollection:
    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.layouts: set[str] = set()  # the kinds of request by which pages remember how they are laid out
        self._visits: dict[str, Visit] = {}
        self._unprompted: dict[str, list[dict[str, str]]] = {}
        self._counts = Counter[str]()

    def visit(self, tab: Tab) -> Visit:
        visit = self._visits.get(tab.id)
        if visit is None or visit.number != tab.documents:
            if visit:
                visit.earlier = None
            visit = self._visits[tab.id] = Visit(tab.documents, tab.url, earlier=visit)
        return visit

    def note_action(self, cause: Cause) -> None:
        visit, element = self.visit(cause.tab), element_of(cause)
        if not visit.is_touched and cause.name not in _TOUCH_NOTHING:
            self.entries = []  # until now the page before this one might still have saved them
        visit.is_touched, visit.url = visit.is_touched or cause.name not in _TOUCH_NOTHING, cause.url
        for each in cause.before.elements.values() if cause.before else ():
            if not each.href:
                visit.first_seen.setdefault(_identity(each), (each.value or None, each.checked))
        for _, name, value, kind in cause.facts.fields if cause.facts else ():
            if kind == "hidden":
                visit.first_hidden.setdefault(name, value)
        if element and not is_in_a_popup(cause):
            visit.row = row_of(cause, element)
        if cause.name in FILLING:
            label, is_typed = element.name if element else "", cause.name in ("type", "edit")
            is_sought = is_search_box(cause)
            is_content = is_typed and not is_sought and not (cause.facts and is_sign_in(cause.facts))
            is_password = element is not None and element.input_type == "password"
            texts = filter(None, _texts(cause))
            self.entries += [Entry(label, text, is_sought, is_typed, is_content, is_password) for text in texts]

    def note_unprompted(self, shape: str, content: dict[str, str]) -> None:
        if shape in self._unprompted or len(self._unprompted) < _MOST_SHAPES:
            self._unprompted[shape] = [*self._unprompted.get(shape, [])[-4:], content]
            self._counts[shape] += 1

    def has_seen(self, shape: str) -> bool:
        return shape in self._unprompted

    def times_seen(self, shape: str, content: dict[str, str]) -> int:
        """How often the page has sent this by itself. Numbers that differed even then may differ again."""
        earlier = self._unprompted.get(shape, [])
        counters = {name for name in content if len({each.get(name) for each in earlier}) > 1}
        fixed = {name: value for name, value in content.items() if name not in counters or not _is_number(value)}
        return self._counts[shape] if any(fixed.items() <= each.items() for each in earlier) else 0


def element_of(cause: Cause) -> Element | None:
    return cause.before.elements.get(cause.facts.ref or 0) if cause.before and cause.facts else None


def row_of(cause: Cause, element: Element) -> str:
    """An element's context is also the heading above it, or any box that has a like one beside it."""
    before, context = cause.before, element.context
    if (
        not before
        or element.landmark == "nav"
        or any(line.is_heading and line.plain == context for line in before.lines)
    ):
        return ""
    is_listed = any(element.ref in line.refs for line in before.lines if line.is_row or line.prefix.endswith("- "))
    others = [each for each in before.elements.values() if each.role == element.role and each.context != context]
    is_one_of_many = any(each.name == element.name for each in others) or (
        element.role == "checkbox" and len({each.context for each in others}) > 1 and context != element.name
    )
    return context if is_listed or is_one_of_many else ""


def is_in_a_popup(cause: Cause) -> bool:
    facts = cause.facts
    return cause.name == "dialog" or bool(facts and (facts.dialog or facts.role.startswith("menuitem")))


def is_search_box(cause: Cause) -> bool:
    facts, element = cause.facts, element_of(cause)
    if not facts or facts.pressed or facts.multiline:
        return False
    name = plain(facts.name)
    is_named = words.SEARCHING.match(name) and not re.match(r"show|view|sort order", name) and is_harmless(name)
    return bool(facts.role == "searchbox" or facts.searches or is_named or (element and element.field == "q"))


def _identity(element: Element) -> tuple[str, ...]:
    return element.role, element.name, element.field, "" if element.checked is None else element.context


def _texts(cause: Cause) -> list[str]:
    given: str | list[object] = next((cause.args[key] for key in ("text", "option", "path") if key in cause.args), "")
    texts = [str(each).strip() for each in (given if isinstance(given, list) else [given])]
    return [PurePath(each).name for each in texts] if cause.name == "upload" else texts


def _is_number(value: str) -> bool:
    return bool(re.fullmatch(r"-?[\d.]+", value))
