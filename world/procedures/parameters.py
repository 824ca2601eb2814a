"""The parameters of a procedure while it is learned. Each method that adds one gives its place in a template."""

import re
from collections.abc import Mapping, Sequence

from ...ranking import words
from ...state import Element
from .goals import Goal, identifier
from .shapes import is_about, places_of, plain_words
from .values import Value, listed

_QUERY_SYNTAX = re.compile(r"[=<>:\"]")
_NAME_WORDS = 4


def literal(text: str) -> str:
    return text.replace("$", "$$")


def slot(name: str) -> str:
    return f"${{{name}}}"


class Parameters:
    def __init__(self, goal: Goal, data: Mapping[str, str]) -> None:
        self._goal, self._data = goal, data
        self.values: dict[str, Value] = {}
        self.keys: dict[str, str] = {}
        self.judged: list[str] = []
        self.used: list[str] = []  # by the line at hand
        self.earlier: set[str] = set()  # of the lines before it
        self.labels: dict[str, str] = {}
        self.fields: dict[str, str] = {}

    def entered(self, value: Value, label: str, element: Element | None, default: str) -> str:
        """Two fields may get the same value for different reasons. Their names then tell the data's keys apart."""
        field = set(words(f"{label} {element.field if element else ''}"))
        keys = [key for key, given in self._data.items() if _are_equal(given, value)]
        key = max(keys, key=lambda key: len(set(words(key)) & field), default="")
        if name := next((name for name, its in self.keys.items() if its == key), None):
            return self._use(name)
        is_fit = len(plain_words(label)) <= _NAME_WORDS and not any(places_of(each, label) for each in self._private())
        called = (label if is_fit else "") or self._goal.word_for(listed(value)[0] if value else "")
        self.fields[identifier(key or called, self.values, default)] = element.field if element else ""
        return self._add(value, key or called, default, key, label)

    def chosen(self, values: Sequence[str], label: str) -> str:
        """A value that is clicked after it was searched for is the same one."""
        value = values[0] if len(values) == 1 else list(values)
        if name := self._name_of(value):
            return self._use(name)
        key = next((key for key, given in self._data.items() if _are_equal(given, value)), "")
        return self._add(value, key or label or self._goal.word_for(values[0]), "name", key, label)

    def picked(self, values: Sequence[str], default: str) -> str:
        """By judgement, from what a page showed."""
        for name in self.judged:
            if set(values) <= set(listed(self.values[name])):
                return self._use(name)
        place = self._add(values[0] if len(values) == 1 else list(values), "", default + "s" * (len(values) > 1))
        self.judged.append(self.used[-1])
        return place

    def was_picked(self, value: str) -> bool:
        return any(value in listed(self.values[name]) for name in self.judged)

    def spelled(self, value: str, how: str) -> str:
        self.chosen([value], "")
        return slot(f"{self.used[-1]}__{how}")

    def framed(self, query: str) -> str | None:
        """A search in the site's own syntax, such as `name = 'Ada'`. None unless all its values are the goal's."""
        inside = [each for each in self._goal.shared_with(query) if self._goal.marks(each) or _is_quoted(each, query)]
        inside = [each for each in inside if not re.search(rf"\w\.{re.escape(each)}", query)]
        pieces = re.split(f"({'|'.join(map(re.escape, sorted(inside, key=len, reverse=True)))})", query)
        rest = "\0".join(pieces[::2])
        if not inside or len(pieces) < 2 or not _QUERY_SYNTAX.search(rest) or re.search(r"\d|['\"]\w", rest):
            return None
        return "".join(self.chosen([each], "") if at % 2 else literal(each) for at, each in enumerate(pieces))

    def texts(self) -> list[str]:
        return [value for name, value in self.values.items() if isinstance(value, str) and name not in self.judged]

    def by_value(self) -> dict[str, str]:
        pairs = [(each, name) for name, value in self.values.items() for each in listed(value) if each.strip()]
        return {value: name for value, name in reversed(pairs) if name not in self.judged}

    def named_by(self, url: str, title: str) -> list[str]:
        """A short value may be in any address."""
        telling = [each for each in self.texts() if len(each) > 2 and is_about(each, url, title)]
        return [name for name, value in self.values.items() if value in telling]

    def carried_as(self, label: str, shown: str) -> str | None:
        """The parameter that a field of a write holds."""
        names = [name for name, value in self.values.items() if name not in self.judged and _are_equal(value, shown)]
        labelled = [name for name in names if plain_words(self.labels[name]) == plain_words(label)]
        return next(iter(labelled or names), None) if len(labelled or names) == 1 else None

    def shows(self, text: str) -> bool:
        """Whether it gives a value away, or is a part of a name such as northwind/billing."""
        values = self._private()
        is_a_part = any(" " not in each and places_of(text, each) for each in values)
        return is_a_part or any(places_of(each, text) for each in values if not each.isdigit())

    def _private(self) -> list[str]:
        return [*self._data.values(), *(each for value in self.values.values() for each in listed(value))]

    def _name_of(self, value: Value) -> str | None:
        return next((name for name, its in reversed(self.values.items()) if _are_equal(its, value)), None)

    def _add(self, value: Value, called: str, default: str, key: str = "", label: str = "") -> str:
        name = identifier(called, self.values, default)
        self.values[name], self.labels[name] = value, label
        if key:
            self.keys[name] = key
        return self._use(name)

    def _use(self, name: str) -> str:
        self.used.append(name)
        return slot(name)


def _are_equal(one: Value, other: Value) -> bool:
    first, second = (sorted(plain_words(" ".join(listed(each)))) for each in (one, other))
    return first == second and bool(first)


def _is_quoted(phrase: str, query: str) -> bool:
    return any(f"{sign}{phrase}{sign}" in query for sign in "'\"")
