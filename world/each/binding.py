"""What was entered for the example, as a template over the columns. A guess would go wrong in every row."""

import re
from collections.abc import Sequence

from ...ranking import words
from ...state import Element
from ..procedures.parameters import literal, slot
from ..procedures.shapes import places_of, plain_words
from ..procedures.values import substitute
from .parts import span_of
from .pointing import is_wordy
from .rows import IN_ADDRESSES, LINK, TYPED, Rows, cell_slot, is_within, link_slot, plain_address

_MARK = "\0"


class Binder:
    def __init__(self, rows: Rows, row: int, task: str) -> None:
        self._rows, self._task, self._slots = rows, task, rows.slots(row)
        self._all = [rows.slots(each) for each in range(len(rows))]
        self._pieces = [name for at in rows.telling_pieces if (name := link_slot(at)) in self._slots]

    def entered(self, value: str, field: Element | None, label: str, *, is_typed: bool) -> str:
        """The ValueError says how to make plain what is meant."""
        ways = sorted(TYPED, key=lambda way: not (way == "value" and field and field.input_type in ("number", "date")))
        options = self._holding(value, ways, any_case=not is_typed)
        is_asked = span_of(value, self._task) is not None
        if not options:
            return literal(value) if is_asked else self._framed(value, is_typed=is_typed)
        if is_asked and field and field.value == value:  # the example had it already, and other rows may not
            return literal(value)
        labelled = self._labelled(options, label)
        if all(map(self._is_constant, labelled or options)):
            return literal(value)
        is_listed_so = self._rows.link is not None and not is_typed and not self._rows.table.query
        if is_asked and (not labelled or is_listed_so):
            raise ValueError(
                f"{value!r} is both in the task and the example's {self._rows.title_of(options[0])!r}: with sql, "
                f"leave that column out if every row is to get {value!r}, or else name it {label or 'anew'!r}"
            )
        return slot(self._one_of(labelled or options, value, label))

    def named(self, value: str) -> str | None:
        """What tells a control from those of other rows."""
        options = self._holding(value, TYPED, any_case=True)
        return slot(options[0]) if options else None

    def within(self, text: str) -> str:
        return self._with_slots(text)[0]

    def address(self, url: str) -> str:
        link = self._slots[LINK]
        if link and plain_address(url) == plain_address(link):
            return slot(LINK)
        is_under_it = is_within(url, link) and link == plain_address(link)
        origin = re.match(r"\w+://[^/]*|", url)
        start = len(link) if is_under_it else origin.end() if origin else 0
        pieces = re.split(r"([/?&=#])", url[start:])
        spelled = {self._slots[name]: name for name in self._own_pieces()}
        names = [spelled.get(piece) for piece in pieces]
        last = {name: at for at, name in enumerate(names)}  # of /projects/1/issues/1, the second
        rest = (slot(name) if name and last[name] == at else literal(pieces[at]) for at, name in enumerate(names))
        return (slot(LINK) if is_under_it else literal(url[:start])) + "".join(rest)

    def _own_pieces(self) -> list[str]:
        """The likeliest last."""
        cells = [cell_slot(at, way) for way in reversed(IN_ADDRESSES) for at in self._rows.columns]
        cells = [each for each in cells if self._slots[each] and len({*self._column(each)}) * 2 > len(self._rows)]
        return [*cells, *(each for each in self._pieces if not self._is_constant(each))]

    def _holding(self, value: str, ways: Sequence[str], *, any_case: bool) -> list[str]:
        """A slot for each column that has the value. Of a date such as 01/01 there may be two."""

        def is_it(name: str) -> bool:
            one, other = (" ".join(each.split()) for each in (self._slots[name], value))
            return one.casefold() == other.casefold() if any_case else one == other

        found: list[str] = []
        for at in self._rows.columns:
            fitting = [name for way in ways if is_it(name := cell_slot(at, way))]
            found += fitting if fitting[:2] == [cell_slot(at, "mdy"), cell_slot(at, "dmy")] else fitting[:1]
        return found or [name for name in self._pieces if is_it(name) and not self._is_constant(name)]

    def _labelled(self, options: Sequence[str], label: str) -> list[str]:
        def likeness(name: str) -> float:
            title, wanted = set(words(self._rows.title_of(name))), set(words(label))
            return len(title & wanted) / len(title | wanted) if wanted else 0

        best = max(map(likeness, options))
        return [each for each in options if best and likeness(each) == best]

    def _one_of(self, options: Sequence[str], value: str, label: str) -> str:
        if len({tuple(self._column(each)) for each in options}) == 1:
            return options[0]
        titles = " or ".join(repr(each) for each in dict.fromkeys(map(self._rows.title_of, options)))
        raise ValueError(
            f"{value!r} may stand for {titles} in more than one way: do another row, "
            f"or with sql keep one such column, written as it is to be entered{f' and named {label!r}' * bool(label)}"
        )

    def _framed(self, value: str, *, is_typed: bool) -> str:
        template, rest = self._with_slots(value)
        own = [word for word in plain_words(rest) if word not in plain_words(self._task)]
        cells = {word for at in self._rows.columns for word in plain_words(self._slots[cell_slot(at)])}
        if is_typed and own and (re.search(r"\d", "".join(own)) or set(own) <= cells):
            raise ValueError(
                f"{value[:80]!r} is neither a cell of the example's row nor in the task: "
                "with sql, add a column that holds what each row is to get"
            )
        return template

    def _with_slots(self, text: str) -> tuple[str, str]:
        """The template, and the words that stay."""
        found: dict[str, list[str]] = {}
        for name in [*(cell_slot(at, way) for at in self._rows.columns for way in TYPED), *self._pieces, LINK]:
            cell = self._slots[name]
            is_new = all(self._rows.title_of(each) != self._rows.title_of(name) for each in found.get(cell, []))
            is_telling = (is_wordy(cell) or re.search(r"\d", cell)) and substitute(text, {cell: _MARK}) != text
            if is_new and is_telling and not self._is_the_tasks(cell, text):
                found.setdefault(cell, []).append(name)
        marks = {cell: f"{_MARK}{at}{_MARK}" for at, cell in enumerate(found)}
        pieces, cells = substitute(text, marks).split(_MARK), list(found)
        rest = " ".join(pieces[::2])
        pieces[::2] = map(literal, pieces[::2])
        pieces[1::2] = [slot(self._one_of(found[cells[int(at)]], cells[int(at)], "")) for at in pieces[1::2]]
        return "".join(pieces), rest

    def _is_the_tasks(self, cell: str, text: str) -> bool:
        """The task has it with the same word before or after it."""
        for found in places_of(cell, text):
            before, after = plain_words(text[: found.start()])[-1:], plain_words(text[found.end() :])[:1]
            phrases = [*(f"{word} {cell}" for word in before), *(f"{cell} {word}" for word in after)]
            if any(places_of(phrase, self._task) for phrase in phrases):
                return True
        return False

    def _column(self, name: str) -> list[str]:
        return [slots.get(name, "") for slots in self._all]

    def _is_constant(self, name: str) -> bool:
        return len(set(self._column(name))) == 1
