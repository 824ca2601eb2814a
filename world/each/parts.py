"""A value that is only a part of what its label introduces, as the date is in "Due: 12/16/2026 (15 days late)"."""

import re

from ...state import Page, Record
from ...tables.cells import READERS
from ..procedures.shapes import places_of, plain_words

_NUMBER = r"\d(?:[\d,.]*\d)?"
_LONGEST_DATE = 4  # words
_AN_OPENING = 40  # characters: a model that gives so many of a text's first means all of it


class Part(Record):
    """Patterns, which code made from the example."""

    shape: str = ""  # of a number or a date
    rank: tuple[int, int] = (0, 1)  # among the stretches of that shape, and their number
    lead: str = ""
    tail: str = ""
    is_a_link: bool = False


def is_whole(example: str, text: str) -> bool:
    given, shown = plain_words(example), plain_words(text)
    is_cut = len(example) >= _AN_OPENING or example.endswith(("…", "..."))
    is_its_opening = is_cut and bool(given[1:]) and shown[: len(given) - 1] == given[:-1]
    is_equal = given == shown if given else example.strip() == text.strip()
    return is_equal or is_its_opening or bool(_readings(example) & _readings(text))


def span_of(value: str, text: str) -> tuple[int, int] | None:
    """A number or a date may be written in another way."""
    for found in places_of(value, text):
        start = text.find(value, max(found.start() - len(value), 0), found.end() + len(value))
        return found.span() if start < 0 else (start, start + len(value))
    meant = _readings(value)
    words = list(re.finditer(r"[^\s(]*[^\s(),.;]", text)) if meant else []
    spans = (
        (first.start(), last.end())
        for at, first in enumerate(words)
        for last in words[at : at + _LONGEST_DATE]
        if meant & _readings(text[first.start() : last.end()])
    )
    return min(spans, key=lambda span: span[1] - span[0], default=None)


def part_of(text: str, span: tuple[int, int], page: Page) -> Part:
    lead, value, rest = text[: span[0]], text[span[0] : span[1]], text[span[1] :]
    if _readings(value):
        shape = r"(?:(?<![\w-])-)?" + _pattern(value.lstrip("-"), any_word=True)
        starts = [found.start() for found in re.finditer(shape, text)]
        if span[0] in starts:
            return Part(shape=shape, rank=(starts.index(span[0]), len(starts)), lead=_pattern(lead))
    tail = re.match(rf"\s*\n|\s*(?:{_NUMBER}|\w+\b|\S)", rest)
    is_a_link = any(each.href and each.name == value for each in page.elements)
    return Part(lead=_pattern(lead), tail=_pattern(tail[0]) if tail else "", is_a_link=is_a_link)


def part_in(text: str, part: Part, page: Page) -> str:
    """The ValueError says what differs."""
    lead = re.match(part.lead, text)
    if not (re.search(r"\d", text) if part.shape else plain_words(text)):
        return text  # such as "None", or a dash
    if part.shape:
        found, (index, count) = re.findall(part.shape, text), part.rank
        if in_place := lead and re.compile(part.shape).match(text, lead.end()):
            return in_place[0]
        if len(found) == count:
            return found[index]
    elif lead:
        rest = text[lead.end() :]
        links = [each.name for each in page.elements if each.href and re.match(rf"{re.escape(each.name)}(?!\w)", rest)]
        if part.is_a_link and any(links):
            return max(links, key=len)
        return re.split(part.tail, rest, maxsplit=1)[0].strip() if part.tail else rest
    raise ValueError(f"{text[:80]!r} is not of the example's form")


def _pattern(text: str, *, any_word: bool = False) -> str:
    def general(piece: str) -> str:
        if piece[0].isdigit():
            return _NUMBER
        return r"[^\W\d_]+" if any_word and piece.isalpha() else re.escape(piece)

    return "".join(map(general, re.findall(rf"{_NUMBER}|[^\W\d_]+|.", text, re.DOTALL)))


def _readings(text: str) -> set[object]:
    is_short = len(text) < _AN_OPENING and re.search(r"\d", text)
    return {value for read in READERS.values() if is_short and (value := read(text)) is not None}
