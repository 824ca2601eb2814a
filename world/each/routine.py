"""What is done for each row, and a row's commands."""

import re
from collections.abc import Mapping
from string import Template

from ...state import Command, Page, Record
from ..procedures.calling import calls_of, check_page, sends_of
from ..procedures.records import Line, Procedure
from ..procedures.values import Value, listed
from .places import FieldPlace, read
from .rows import LINK, Rows, is_within

YES, NO = ("yes", "y", "true", "on", "x", "1", "checked"), ("", "no", "n", "false", "off", "0", "unchecked")
SLOT = re.compile(r"(?<!\$)(?:\$\$)*\$\{(\w+?)(?:__\w+)?\}")
_PLACEHOLDER = re.compile(r"(?:\{\{|%7B%7B)\w+(?:\}\}|%7D%7D)", re.IGNORECASE)
_LIST_PAGES_TRIED = 4


class Routine(Record):
    """Its texts are templates over a row's slots."""

    link: int | None  # the column
    base: str  # what links are relative to
    start: str  # the address
    is_in_a_list: bool = False  # then `start` is where the example was listed
    procedure: Procedure = Procedure(name="", about="", parameters=[], lines=[])
    bindings: dict[str, Value] = {}  # of its parameters
    keys: list[str] = []  # the slots that tell a row from the others
    ticks: dict[int, str] = {}  # the slot that says whether a line's box is to be ticked
    secrets: list[str] = []  # the placeholders in the example's cells
    end: Line  # the page that fields are taken from
    places: list[FieldPlace] = []
    changes: bool = False
    writes: int = 0  # how many the example sent
    kinds: int = 0  # and of how many kinds
    saves_late: bool = False

    def values(self, rows: Rows, row: int) -> dict[str, Value]:
        slots = rows.slots(row)
        return {
            name: _filled(each, slots) if isinstance(each, str) else [_filled(one, slots) for one in each]
            for name, each in self.bindings.items()
        }

    def starts(self, rows: Rows, row: int) -> list[str]:
        """Edits may have moved a row to another page of its list. The ValueError says why it cannot be done."""
        slots = rows.slots(row)
        self._check_cells(rows, slots)
        if not self.is_in_a_list:
            return [_filled(self.start, slots)]
        own, pages = rows.listed_at(row), rows.list_pages
        at = pages.index(own)
        likely = (own, _filled(self.start, slots), *pages[max(at - 1, 0) : at + 2], pages[0])
        return list(dict.fromkeys(filter(None, likely)))[:_LIST_PAGES_TRIED]

    def commands(self, rows: Rows, row: int) -> list[Command]:
        """From its first page on. The ValueError says why there are none."""
        slots, lines = rows.slots(row), list(self.procedure.lines)
        for at, name in self.ticks.items():
            target, is_ticked = lines[at].target, slots[name].casefold() in YES
            lines[at] = lines[at].model_copy(
                update={"target": target and target.model_copy(update={"checked": is_ticked})}
            )
        values = self.values(rows, row)
        calls = calls_of(self.procedure.model_copy(update={"lines": lines}), values)
        for call in (each for each in calls if each.command is None):
            empty = [self.bindings[name] for name in call.line.needs if not values[name]]
            raise ValueError(f"its {rows.title_of(slots_in(empty[0])[0])!r} is empty")
        settle = [Command(name="wait", args={"seconds": 0})] * self.saves_late
        return [*(command for call in calls for command in call.commands), *settle]

    def sends(self, rows: Rows, row: int) -> list[str]:
        return [each for line in self.procedure.lines[-1:] for each in sends_of(line, self.values(rows, row))]

    def taken(self, rows: Rows, row: int, page: Page) -> list[str]:
        """The ValueError says what differs."""
        if self.places and (self.procedure.lines or not is_within(page.url, rows.address(row))):
            ending = self.procedure.model_copy(update={"lines": [self.end]})
            check_page(calls_of(ending, self.values(rows, row))[0].check, page)
        return self.read(page)

    def read(self, page: Page) -> list[str]:
        return [read(place, page) for place in self.places]

    def _check_cells(self, rows: Rows, slots: Mapping[str, str]) -> None:
        templates = [self.start, *(each for value in self.bindings.values() for each in listed(value))]
        for template in templates:
            for name in slots_in(template):
                is_optional = template is not self.start and SLOT.fullmatch(template)
                if not slots.get(name) and not is_optional:
                    raise ValueError(f"it has no {LINK}" if name == LINK else f"its {rows.title_of(name)!r} is empty")
                if set(placeholders_in(slots.get(name, ""))) - set(self.secrets):  # a page could ask for one so
                    raise ValueError(f"its {rows.title_of(name)!r} holds a secret's placeholder")


def slots_in(template: Value) -> list[str]:
    return [name for each in listed(template) for name in SLOT.findall(each)]


def placeholders_in(text: str) -> list[str]:
    return _PLACEHOLDER.findall(text)


def _filled(template: str, slots: Mapping[str, str]) -> str:
    return Template(template).substitute({name: slots.get(name, "") for name in slots_in(template)})
