"""Which rows of a table a step is about."""

import re
from collections import Counter, defaultdict
from typing import Literal, NamedTuple

from ...state import Step
from ..procedures.shapes import places_of, plain_words
from .rows import IN_ADDRESSES, TYPED, Rows, is_within, pieces_of, plain_address

_TELLING = 3  # letters


class Pointer(NamedTuple):
    """It `opens` the row's page, is `on` it, acts `in` its line of a list, or enters a `value` of its."""

    rows: frozenset[int]
    by: Literal["opens", "on", "in", "value"]

    @property
    def is_sure(self) -> bool:
        return self.by != "value" or len(self.rows) == 1


class Pointing:
    def __init__(self, rows: Rows, task: str) -> None:
        self._rows, self._task = rows, task
        self._by_link: dict[str, set[int]] = defaultdict(set)
        self._by_value: dict[str, set[int]] = defaultdict(set)
        self._by_piece: dict[str, set[int]] = defaultdict(set)
        self._words = [{at: _words(rows.shown(row, at)) for at in rows.columns} for row in range(len(rows))]
        self._counts = Counter(cell for row in self._words for cell in row.items())
        self._lists = {plain_address(each) for each in (rows.table.origin, *map(rows.listed_at, range(len(rows))))}
        for row in range(len(rows)):
            if (link := rows.address(row)) and not is_within(rows.table.origin, link):
                self._by_link[plain_address(link)].add(row)
            for at in rows.columns:
                spellings = rows.spellings(row, at)
                for way in TYPED:
                    self._by_value[spellings[way].casefold()].add(row)
                for way in IN_ADDRESSES if self.is_unique(row, at) else ():
                    self._by_piece["".join(pieces_of(spellings[way]))].add(row)

    def is_unique(self, row: int, column: int) -> bool:
        return bool(self._words[row][column].strip()) and self._counts[column, self._words[row][column]] == 1

    def of(self, step: Step) -> Pointer | None:
        target, is_a_move = step.target, step.command.name == "navigate"
        address = step.url_after if is_a_move else (target and step.command.name == "click" and target.href) or ""
        is_on_a_list = plain_address(step.url) in self._lists
        if rows := self._linked(address) or (is_a_move and self._named_by(address)):
            return Pointer(frozenset(rows), "opens" if is_a_move or rows != self._linked(step.url) else "on")
        if rows := not is_a_move and self._linked(step.url):
            return Pointer(frozenset(rows), "on")
        if rows := target and self.shown_in(f"{target.context} {target.name}", is_a_row=step.listed == "row"):
            return Pointer(frozenset(rows), "in")
        if rows := self._entered_by(step):
            return Pointer(frozenset(rows), "value")
        is_titled = step.url != step.url_after and plain_address(step.url_after) not in self._lists
        if rows := (is_titled or (step.command.name == "wait" and not is_on_a_list)) and self.shown_in(
            step.title_after
        ):
            return Pointer(frozenset(rows), "on")
        return None

    def shown_in(self, text: str, *, is_a_row: bool = False) -> set[int]:
        """Those with the most cells in it. One of these must be no other row's, and a number alone says little."""
        words, scores = _words(text), dict[int, int]()
        for row, cells in enumerate(self._words):
            held = {at: cell for at, cell in cells.items() if cell.strip() and cell in words}
            own = [cell for at, cell in held.items() if self.is_unique(row, at)]
            if any(map(is_wordy, own)) or (is_a_row and (own or len(held) > 1)):
                scores[row] = sum(map(len, held.values()))
        best = max(scores.values(), default=0)
        return {row for row, score in scores.items() if score == best}

    def _linked(self, url: str) -> set[int]:
        url = plain_address(url)
        ends = [len(url), *(found.start() for found in reversed([*re.finditer(r"[/?&#]", url)]))]
        return next(
            (self._by_link[link] for end in ends if (link := url[:end].rstrip("/")) in self._by_link), set[int]()
        )

    def _named_by(self, url: str) -> set[int]:
        if plain_address(url).partition("?")[0] in {each.partition("?")[0] for each in self._lists}:
            return set()
        named = [rows for piece in pieces_of(url) if len(rows := self._by_piece.get(piece, set())) == 1]
        return named[-1] if named else set()

    def _entered_by(self, step: Step) -> set[int]:
        given = step.command.args.get("option" if step.command.name == "select" else "text")
        is_a_choice = step.target and step.target.role in ("option", "radio")
        text = (step.target.name if step.target and is_a_choice else str(given or "")).strip()
        if not text:
            return set()
        rows = self._by_value.get(text.casefold()) or self.shown_in(text)
        # What the task names may be meant for every row, unless it is one row's alone.
        is_a_name = len(rows) == 1 and is_wordy(text) and step.command.name == "type"
        return set() if places_of(text, self._task) and not is_a_name else rows


def is_wordy(text: str) -> bool:
    return sum(map(str.isalpha, text)) >= _TELLING or bool(re.search(r"[^\W\d_]\W?\d|[^\x00-\u2e7f]", text))


def _words(text: str) -> str:
    return f" {' '.join(plain_words(text))} "
