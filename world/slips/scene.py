"""A write, with what led to it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from urllib.parse import unquote_plus

from ...actions import FILLING
from ...ranking import words
from ...state import Element, Observation, Step, Write
from ..sightings import tokens

_NUMBER = re.compile(r"[$€£¥]?\s?(-?\d+(?:\.\d+)?)")
_YES = ("yes", "true", "on", "checked", "1")
_NO = ("", "no", "false", "off", "unchecked", "none", "empty", "0")


@dataclass(frozen=True, kw_only=True)
class Scene:
    write: Write
    form: Mapping[str, str]  # by label, with the fields that are empty
    page: Observation  # before the action
    target: Element | None
    steps: Sequence[Step]
    goal: str
    checklist: Sequence[str]
    data: Sequence[str]

    @cached_property
    def fields(self) -> dict[str, str]:
        return {**self.form, **self.write.fields}

    @cached_property
    def carried(self) -> list[str]:
        write = self.write
        return [*write.fields.values(), *write.content.values(), *write.records, write.control, unquote_plus(write.url)]

    @cached_property
    def task(self) -> str:
        return "\n".join([self.goal, *self.checklist, *self.data])

    @cached_property
    def on_this_page(self) -> list[Step]:
        """The steps since it opened, or since it last sent something that a button set off."""

        def belongs(step: Step) -> bool:
            has_sent = step.command.name not in FILLING and any(each.timing == "at_once" for each in step.writes)
            return not step.result.navigated and not has_sent

        return list(takewhile(belongs, reversed([step for step in self.steps if not step.refused])))[::-1]

    @cached_property
    def entries(self) -> list[tuple[Element, str]]:
        """The last thing that was typed into or chosen in each field."""
        latest: dict[tuple[str, str, str], tuple[Element, str]] = {}
        for step in self.on_this_page:
            given = step.command.args.get("option" if step.command.name == "select" else "text")
            if step.target and step.result.ok and step.command.name in ("type", "edit", "select"):
                text = ", ".join(map(str, given)) if isinstance(given, list) else str(given)
                latest[step.target.name, step.target.field, step.target.context] = step.target, text
        return list(latest.values())

    @cached_property
    def rows(self) -> list[str]:
        """Those of the page's rows that have a control like one that the agent used."""
        used = {(each.role, each.name) for each in (self.target, *(s.target for s in self.on_this_page)) if each}
        has_ticked = any(role == "checkbox" for role, _ in used)
        alike = [
            each
            for each in self.page.elements
            if (each.role, each.name) in used or (has_ticked and each.role == "checkbox")
        ]
        return list(dict.fromkeys(each.context for each in alike if each.context))

    def labelled(self, label: str) -> dict[str, str]:
        wanted = words(label)
        return {name: value for name, value in self.fields.items() if wanted and words(name) == wanted}

    def carries(self, value: str) -> bool:
        return any(holds(text, value) for text in self.carried)

    def shows(self, value: str) -> bool:
        texts = [self.page.title, self.page.full_text, *(each.value or "" for each in self.page.elements)]
        return any(holds(text, value) for text in texts)

    def has_entered(self, value: str) -> bool:
        clicked = [step.target.name for step in self.on_this_page if step.target and step.command.name == "click"]
        return any(holds(text, value) for text in [*clicked, *(text for _, text in self.entries)])


def holds(text: str, value: str) -> bool:
    """Whatever their case, punctuation and endings. 2 is not in 2.5, nor in 20."""
    wanted = _stems(value)
    return is_equal(text, value) or (bool(wanted) and f" {' '.join(wanted)} " in f" {' '.join(_stems(text))} ")


def is_equal(first: str, second: str) -> bool:
    one, other = (number_in(each) for each in (first, second))
    if one is not None and other is not None:
        return one == other
    plain = {each.strip().strip("()").casefold() for each in (first, second)}
    return plain <= set(_YES) or plain <= set(_NO) or _stems(first) == _stems(second)


def number_in(text: str) -> float | None:
    match = _NUMBER.fullmatch(re.sub(r"(?<=\d),(?=\d{3}\b)", "", text.strip()))
    return float(match[1]) if match else None


def is_about(record: str, about: str) -> bool:
    return bool(wanted := set(_stems(about))) and wanted <= set(_stems(record))


def _stems(text: str) -> list[str]:
    return [stem for token in tokens(text) for stem in (words(token) if token.isalpha() else [token])]
