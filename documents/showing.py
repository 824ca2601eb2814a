"""What a model is shown of a document. Each piece stands under its page's number, and what is left out is said."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from ..ranking import bm25
from .document import Document

_WHOLE, _START, _FITTING, _MATCHES, _PAGES = 12_000, 2_000, 6_000, 6_000, 24_000  # characters
_STRETCH = re.compile(r".{1,900}(?:\Z|\n)|.{1,900}\s|.{900}", re.DOTALL)
_CLOSE = 0.3  # of the best score


class Shown(NamedTuple):
    text: str
    pages: list[int]  # best first


class _Stretch(NamedTuple):
    page: int
    place: int
    text: str
    is_last: bool


def headline(document: Document) -> str:
    count, scanned = len(document.pages), document.scanned
    scans = f"scanned, so a picture and no text: page {ranges(scanned)}" if scanned else ""
    return "; ".join(filter(None, [f"{count:,} page{'s' * (count != 1)}", scans, *document.notes]))


def overview(document: Document, goal: str) -> Shown:
    """A short one whole, and a long one by its start and what best fits the goal."""
    stretches = _stretches(document, range(1, len(document.pages) + 1))
    if sum(len(each.text) + 10 for each in stretches) <= _WHOLE:
        return _shown(document, stretches, "That is all of its text." if stretches else "")
    start = _within(stretches, _START)
    chosen = [*_with_neighbours(_ranked(stretches[len(start) :], goal), stretches, _FITTING), *start]
    whole = set(range(1, len(document.pages) + 1)) - {each.page for each in chosen}
    left_out = f"page {ranges(sorted(whole))}, and " * bool(whole) + "what … marks"
    return _shown(document, chosen, f"Left out: {left_out}.")


def pages_of(document: Document, numbers: Sequence[int]) -> Shown:
    stretches = _stretches(document, numbers)
    chosen = _within(stretches, _PAGES)
    rest = sorted({each.page for each in stretches[len(chosen) :]})
    shown = _shown(document, chosen, f"Left out for length: from … on, page {ranges(rest)}." if rest else "")
    return Shown(shown.text, [number for number in numbers if number not in rest] or shown.pages)


def matches(document: Document, query: str) -> Shown:
    stretches = _stretches(document, range(1, len(document.pages) + 1))
    ranked = _ranked(stretches, query)
    chosen = _with_neighbours(ranked, stretches, _MATCHES)
    others = sorted({each.page for each in set(ranked) - set(chosen)})
    return _shown(document, chosen, f"More matches, not shown: page {ranges(others)}." if others else "")


def ranges(numbers: Sequence[int], most: int = 12) -> str:
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    written = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs]
    return ", ".join(written[:most]) + f" and {sum(map(len, runs[most:]))} more" * (len(runs) > most)


def _stretches(document: Document, numbers: Iterable[int]) -> list[_Stretch]:
    split: list[tuple[int, list[str]]] = [(number, _STRETCH.findall(document.pages[number - 1])) for number in numbers]
    return [
        _Stretch(page, place, text, place == len(texts) - 1)
        for page, texts in split
        for place, text in enumerate(texts)
    ]


def _ranked(stretches: Sequence[_Stretch], query: str) -> list[_Stretch]:
    """The close matches, best first. The very phrase counts for more than its words."""
    scores = bm25(query, [each.text for each in stretches])
    phrase, bonus = " ".join(query.casefold().split()), max(scores, default=0) or 1
    whole = re.compile(rf"(?<!\w){re.escape(phrase)}(?!\w)")
    for index, each in enumerate(stretches):
        if phrase and phrase in (folded := " ".join(each.text.casefold().split())):
            scores[index] += bonus if whole.search(folded) else bonus / 4
    least = _CLOSE * max(scores, default=0)
    return [each for score, each in sorted(zip(scores, stretches, strict=True), key=lambda s: -s[0]) if score > least]


def _with_neighbours(ranked: Sequence[_Stretch], stretches: Sequence[_Stretch], room: int) -> list[_Stretch]:
    """What follows the best match comes along, since a heading's text or a label's value may stand there."""
    if not ranked:
        return []
    at = stretches.index(ranked[0])
    wanted = [ranked[0], *stretches[at + 1 : at + 2], *ranked[1:], *stretches[max(0, at - 1) : at]]
    return _within(dict.fromkeys(wanted), room)


def _within(stretches: Iterable[_Stretch], room: int) -> list[_Stretch]:
    kept: list[_Stretch] = []
    for each in stretches:
        if (room := room - len(each.text) - 10) < 0:
            break
        kept.append(each)
    return kept


def _shown(document: Document, chosen: Sequence[_Stretch], last_word: str) -> Shown:
    blocks: list[str] = []
    for page, of_page in groupby(sorted(set(chosen)), lambda each: each.page):
        text, expected, is_at_end = "", 0, False
        for each in of_page:
            text += "…\n" * (each.place != expected) + each.text
            expected, is_at_end = each.place + 1, each.is_last
        blocks.append(f"[page {page}{', scanned' * (page in document.scanned)}]\n{text}{'…' * (not is_at_end)}")
    return Shown("\n".join(filter(None, [*blocks, last_word])), list(dict.fromkeys(each.page for each in chosen)))
