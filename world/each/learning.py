"""From the example's steps to a routine. It is learned as any procedure is, and its values are then tied to columns."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations

from ...actions import FILLING
from ...ranking import words
from ...state import Page, Step
from ..procedures.learning import learn
from ..procedures.parameters import literal, slot
from ..procedures.pruning import sent_by
from ..procedures.records import Line, Target
from ..procedures.shapes import ANY_PART, is_about, parts_of, places_of, plain_words
from ..procedures.values import Value, listed
from .binding import Binder
from .example import Example
from .places import FieldPlace, place_of
from .pointing import Pointing, is_wordy
from .routine import NO, YES, Routine, placeholders_in, slots_in
from .rows import LINK, Rows, cell_slot, is_within, link_slot, pieces_of, plain_address

_MOST_KEYS = 3
_BESIDE_A_NAME = 4  # words, in a heading


class Lesson:
    def __init__(self, example: Example, rows: Rows, pointing: Pointing, task: str) -> None:
        self._example, self._rows, self._pointing = example, rows, pointing
        self._slots, self._binder = rows.slots(example.row), Binder(rows, example.row, task)
        self._cells = {at: text for at in rows.columns if (text := rows.shown(example.row, at))}
        self._learned = learn("", {}, example.steps, self._cells.values())
        self._bindings: dict[str, Value] = {}
        self._keys = self._key_slots([each for each in example.steps if self._is_in_its_row(each)])

    def routine(self, take: Mapping[str, str], now: Step, page: Page) -> Routine:
        """The ValueError says why the example cannot be repeated."""
        example, learned, rows = self._example, self._learned, self._rows
        firsts = [each[0] for each in learned.steps]
        titles = ["", *(each[-1].title_after for each in learned.steps)]
        lines = [self._line(*each) for each in zip(learned.procedure.lines, firsts, titles, strict=False)]
        writes = [write for step in example.steps for write in sent_by(step)]
        end = Line(action="wait", page=self._shape(now.url), shows=self._shown_by(now.url, now.title_after))
        routine = Routine(
            link=rows.link,
            base=rows.base,
            start=literal(example.start) if example.is_in_a_list else self._binder.address(example.start),
            is_in_a_list=example.is_in_a_list,
            procedure=learned.procedure.model_copy(update={"lines": lines, "judged": []}),
            bindings=self._bindings,
            keys=self._keys,
            ticks=self._ticks(lines, firsts),
            secrets=[each for text in self._slots.values() for each in placeholders_in(text)],
            end=end,
            places=[place_of(name, value, page) for name, value in take.items()],
            changes=bool(writes) or not take,
            writes=len(writes),
            kinds=len({each.kind for each in writes}),
            saves_late=any(each.timing != "at_once" for each in writes),
        )
        self._check(routine)
        return routine

    def was_done_for(self, steps: Sequence[Step]) -> bool:
        """Whether these earlier steps did as the example's did, and not something else."""

        def deeds(steps: Sequence[Step]) -> set[tuple[str, str]]:
            sending = [step for step in steps if sent_by(step) or step.result.wrote]
            return {(step.command.name, _name_of(step)) for step in sending if step.listed != "name"}

        said = " ".join(f"{step.command} {_name_of(step)}" for step in steps)
        same = [each for name, value in self._bindings.items() if not slots_in(value) for each in self._value(name)]
        return deeds(self._example.steps) <= deeds(steps) and all(places_of(each, said) for each in same if each)

    def _value(self, name: str) -> list[str]:
        return listed(self._learned.values.get(name, []))

    def _line(self, line: Line, step: Step, title: str) -> Line:
        if line.by_hand:
            raise ValueError(f"{step.command} goes by position, which says nothing of another row")
        target, args = line.target, dict(line.args)
        if line.action == "navigate":
            self._bindings[name := f"address{len(self._bindings)}"] = self._address(step.url_after)
            args["url"] = slot(name)
        if target and (target.name or target.mark) and self._stays_with_the_record(step):
            target = target.model_copy(update={"words": "", "cells": []})
        elif target and self._is_in_its_row(step):
            target = self._in_its_row(target)
        elif target and (key := self._heading_key(step)) and not (target.value or target.words or target.cells):
            target = target.model_copy(update={"words": self._bound(key), "twin": None})
        if target and step.target and step.target.href:
            target = target.model_copy(update={"leads_to": self._shape(step.target.href)})
        aims = [text for each in (target, line.onto) if each for text in (each.value, each.words, *each.cells)]
        needs = list(dict.fromkeys(slots_in([*aims, *(each for each in args.values() if isinstance(each, str))])))
        for name in (each for each in needs if each not in self._bindings):
            self._bindings[name] = self._binding(name, step, is_an_aim=name in slots_in(aims))
        varying = [name for name in line.shows if slots_in(self._bindings.get(name, ""))]
        changes = {
            "target": target,
            "args": args,
            "needs": needs,
            "each": line.each if line.each in needs else "",
            "page": self._shape(step.url),
            "shows": [*varying, *self._shown_by(step.url, title)],
            "sends": [each for each in line.sends if all(name in self._bindings for name in slots_in(each))],
        }
        return line.model_copy(update=changes)

    def _binding(self, name: str, step: Step, *, is_an_aim: bool) -> Value:
        value, field = self._learned.values[name], step.target
        label = self._learned.labels[name].strip()
        is_a_choice = field is not None and field.role in ("option", "radio", "checkbox")
        if is_an_aim and not is_a_choice and name in self._learned.procedure.judged:
            bound = [self._binder.named(each) or self._binder.within(each) for each in listed(value)]
        else:
            label = label if is_an_aim or not field else field.name or label
            is_typed = not is_an_aim and step.command.name != "select"
            bound = [self._binder.entered(each, field, label, is_typed=is_typed) for each in listed(value)]
        return bound[0] if isinstance(value, str) else bound

    def _bound(self, name: str) -> str:
        """A slot as a parameter of its own."""
        self._bindings[name] = slot(name)
        return slot(name)

    def _address(self, url: str) -> str:
        address = self._binder.address(url)
        if re.search(r"\d", "".join(pieces_of(re.sub(r"\$\{\w+\}", "", address)))):
            raise ValueError(f"the address {url} holds a number that no column has: click the way there")
        return address

    def _stays_with_the_record(self, step: Step) -> bool:
        """A link from its page to one under that is known by its address, whatever stands around it."""
        link, href = self._rows.address(self._example.row), step.target and step.target.href
        return (
            is_within(step.url, link)
            and is_within(href or "", link)
            and plain_address(href or "") != plain_address(step.url)
        )

    def _is_in_its_row(self, step: Step) -> bool:
        """A search may have left that row alone on its page."""
        target, row = step.target, self._example.row
        if (
            not target
            or (step.listed == "no" and is_within(step.url, self._rows.address(row)))
            or self._stays_with_the_record(step)
        ):
            return False
        is_a_line = step.listed != "no" or (target.name != target.context and places_of(target.name, target.context))
        shown = self._pointing.shown_in(f"{target.context} {target.name}", is_a_row=step.listed == "row")
        return bool(is_a_line or target.role == "checkbox") and row in shown

    def _in_its_row(self, target: Target) -> Target:
        keys = [self._bound(each) for each in self._keys]
        changes: dict[str, object] = {"cells": keys, "twin": None}
        for name in slots_in([target.value, target.words]):
            named = self._binder.named(self._value(name)[0]) if self._value(name) else None
            if named and not (target.words and (target.name or target.mark)):
                self._bindings[name] = named
            elif target.words:  # it was picked for what its row says, and the row is now known by its cells
                changes["words"] = "" if target.name or target.mark else keys[0]
        return target.model_copy(update=changes)

    def _heading_key(self, step: Step) -> str:
        """A control may stand under the record's name, as in a panel beside the list."""
        is_on_its_page = is_within(step.url, self._rows.address(self._example.row))
        heading = step.target.context if step.target and not is_on_its_page else ""
        key = self._naming(heading)
        return key if key and len(plain_words(heading)) <= len(plain_words(self._slots[key])) + _BESIDE_A_NAME else ""

    def _naming(self, text: str) -> str:
        """The slot of a cell by which the text names the example, and no other row."""
        own = [at for at in self._cells if self._pointing.is_unique(self._example.row, at)]
        named = [at for at in own if is_wordy(self._cells[at]) and places_of(self._cells[at], text)]
        return cell_slot(max(named, key=lambda at: len(self._cells[at]))) if named else ""

    def _key_slots(self, steps: Sequence[Step]) -> list[str]:
        """The fewest of the cells that its line shows by which the rows differ. A lone number gets company."""
        rows, texts = self._rows, [f"{each.target.context} {each.target.name}" for each in steps if each.target]
        shown = [at for at, cell in self._cells.items() if texts and all(places_of(cell, text) for text in texts)]
        columns = {at: [rows.shown(row, at) for row in range(len(rows))] for at in shown}
        shown = [at for at in shown if all(columns[at][: len(rows.table.cells)])] or shown

        def merit(keys: Sequence[int]) -> tuple[int, bool, int]:
            distinct = len(set(zip(*(columns[at] for at in keys), strict=True)))
            return distinct, len(keys) > 1 or is_wordy(self._cells[keys[0]]), -len(keys)

        choices = [keys for size in range(1, _MOST_KEYS + 1) for keys in combinations(shown[:8], size)]
        if texts and not choices:
            raise ValueError(
                "no cell of the example's row stays in its line while it is edited: use the row's own page"
            )
        return [cell_slot(at) for at in max(choices, key=merit, default=())]

    def _shape(self, url: str) -> str:
        own = {self._slots.get(link_slot(at)) for at in self._rows.telling_pieces}
        cells = [plain_words(cell) for cell in self._cells.values()]
        parts = (
            ANY_PART if re.search(r"\d|\{\{", p) or p in own or plain_words(p) in cells else p for p in parts_of(url)
        )
        return "/" + "/".join(parts)

    def _shown_by(self, url: str, title: str) -> list[str]:
        """The parameters by which a page is known to be this row's."""
        pieces = [link_slot(at) for at in self._rows.telling_pieces]
        is_a_list = self._example.is_in_a_list and url == self._example.start
        names = [name for name in pieces if not is_a_list and self._slots.get(name) in pieces_of(url)]
        if not (names or is_a_list) and (key := self._naming(title)) and is_about(self._slots[key], url, title):
            names = [key]
        for name in names:
            self._bound(name)
        return names

    def _ticks(self, lines: Sequence[Line], steps: Sequence[Step]) -> dict[int, str]:
        """A box that is called as a column of yes and no follows that column."""
        rows, ticks = self._rows, dict[int, str]()
        for place, (line, step) in enumerate(zip(lines, steps, strict=True)):
            checked = line.target.checked if line.target else None
            for at in rows.columns if checked is not None and step.target else ():
                cells = [rows.shown(row, at).casefold() for row in range(len(rows))]
                is_its_column = words(rows.table.names[at]) == words(_name_of(step)) and {*cells} <= {*YES, *NO}
                if is_its_column and (cells[self._example.row] in YES) == checked:
                    ticks[place] = cell_slot(at)
        return ticks

    def _check(self, routine: Routine) -> None:
        rows, steps = self._rows, self._example.steps
        needed = [routine.bindings[name] for line in routine.procedure.lines for name in line.needs]
        used = [name for each in (routine.start, *needed) for name in slots_in(each)]
        if not used:
            lack = "" if rows.link is not None else f", and {rows.table.name} has no {LINK}: select that too"
            raise ValueError(f"nothing in those steps says how to reach another row{lack}")
        if routine.changes and not any(_does_something(step) for step in steps):
            raise ValueError("nothing was changed for the example's row: do that first, or name in take what to read")
        entered = {rows.title_of(name) for name in [*used, *routine.ticks.values()]}
        labels = [words(label) for step in steps if step.risk and sent_by(step) for label in step.risk.form]
        for at in rows.columns if rows.link is None and not routine.is_in_a_list else ():
            title = rows.table.names[at]
            varies = len({rows.shown(row, at) for row in range(len(rows.table.cells))}) > 1
            if varies and title not in entered and words(title) in labels:
                raise ValueError(
                    f"the rows differ in {title!r}, which the form has and you did not enter: "
                    "do a row in which you enter it, or leave that column out with sql"
                )


def by_links_alone(rows: Rows, labels: Sequence[str]) -> Routine:
    """With no example, each row's link must lead to its own page, and that must have the labels."""
    places = [FieldPlace(name=each) for each in labels]
    pieces = {name: slot(name) for name in map(link_slot, rows.telling_pieces)}
    end = Line(action="wait", shows=list(pieces))
    return Routine(link=rows.link, base=rows.base, start=slot(LINK), bindings={**pieces}, end=end, places=places)


def _name_of(step: Step) -> str:
    return step.target.name if step.target else ""


def _does_something(step: Step) -> bool:
    only_goes_there = step.result.navigated or step.command.name in ("scroll", "hover", "wait")
    return bool(step.writes) or step.result.wrote or step.command.name in FILLING or not only_goes_there
