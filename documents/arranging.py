"""A PDF page's words as lines. A PDF knows no tables, and may draw a value long before or after its label."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

# In heights of a line
_CELL_GAP, _SAME_LINE, _TABLE_GAP = 0.75, 0.4, 4
_NARROW_COLUMN = 20  # characters
_LEADS = re.compile(r"[$€£¥•▪◦\uf0b7]")  # set apart from what it belongs to
_FIGURE = re.compile(r"\W{0,3}\d[\d.,' ]*(\W{0,2}| [A-Z]{3})")


class Piece(NamedTuple):
    """A word, a cell or a form's field. `middle` grows downwards."""

    text: str
    left: float
    right: float
    middle: float
    height: float
    is_apart: bool = False  # from the word before it, however near

    def is_level_with(self, other: "Piece") -> bool:
        lower, higher = sorted((self.height, other.height))
        return abs(self.middle - other.middle) < _SAME_LINE * min(higher, 2 * lower)

    def overlaps(self, left: float, right: float) -> bool:
        return self.left < right and left < self.right


@dataclass
class _Line:
    place: float  # in the order of drawing
    cells: list[Piece]
    is_prose: bool = False  # which keeps its place, so that a page's columns are read one after the other
    is_field: bool = False


def arranged(drawn: Sequence[Sequence[Piece]], fields: Sequence[Piece]) -> str:
    """Of the lines of words as they are drawn. A table's cells are parted by `|`, also empty ones."""
    lines = [_line_of(place, words) for place, words in enumerate(_unbroken(drawn))]
    for line, following in pairwise(lines):
        if _runs_on(line, following):
            line.is_prose = following.is_prose = True
    lines += [_Line(_place_of(field, lines), [field], is_field=True) for field in fields]
    return "\n".join(text for table in _tables(_joined(lines)) for text in _written(table))


def _unbroken(drawn: Sequence[Sequence[Piece]]) -> list[list[Piece]]:
    """PDFium ends a line at a raised letter."""
    lines: list[list[Piece]] = []
    for words in drawn:
        first, last = words[0], lines[-1][-1] if lines else None
        if last and last.is_level_with(first) and abs(first.left - last.right) < _CELL_GAP * first.height:
            lines[-1] += words
        else:
            lines.append(list(words))
    return lines


def _line_of(place: int, words: Sequence[Piece]) -> _Line:
    first, gaps = words[0], [after.left - word.right for word, after in pairwise(words)]
    is_askew = any(gap < -first.height for gap in gaps) or abs(first.middle - words[-1].middle) > first.height
    is_justified = len(gaps) > 2 and max(gaps) < 1.3 * min(gaps) and any(word.text.islower() for word in words)
    cells = [first]
    for word, gap in zip(words[1:], gaps, strict=True):
        last = cells[-1]
        widest = _CELL_GAP * word.height * (2 if last.text.endswith((".", ",", ";", ":")) else 1)
        if is_askew or is_justified or (gap < widest and not word.is_apart) or _LEADS.fullmatch(last.text):
            cells[-1] = last._replace(text=f"{last.text} {word.text}", right=max(last.right, word.right))
        else:
            cells.append(word)
    return _Line(place, cells, is_prose=is_askew)


def _runs_on(line: _Line, following: _Line) -> bool:
    one, other = line.cells[-1], following.cells[0]
    is_under = one.overlaps(other.left, other.right) and 0 < other.middle - one.middle < 3 * other.height
    is_mid_sentence = len(one.text) >= _NARROW_COLUMN and other.text[0].isalpha() and not other.text[0].isupper()
    is_long = min(len(one.text), len(other.text)) >= 2 * _NARROW_COLUMN
    return len(line.cells) == len(following.cells) == 1 and is_under and (is_mid_sentence or is_long)


def _place_of(field: Piece, lines: Sequence[_Line]) -> float:
    """After the nearest line above it, which may be its label."""
    above = [
        (cell.middle, line.place)
        for line in lines
        for cell in line.cells
        if cell.middle < field.middle and cell.overlaps(field.left, field.right)
    ]
    return max(above, default=(0, len(lines)))[1] + 0.5


def _joined(lines: Sequence[_Line]) -> list[_Line]:
    """Lines that stand side by side become one, in the place of the leftmost."""
    bands: list[list[_Line]] = []
    for line in sorted(lines, key=lambda each: each.cells[0].middle):
        if bands and bands[-1][0].cells[0].is_level_with(line.cells[0]):
            bands[-1].append(line)
        else:
            bands.append([line])
    joined: list[_Line] = []
    for band in bands:
        first, *others = sorted(band, key=lambda each: each.cells[0].left)
        joined.append(first)
        for line in others:
            last = joined[-1]
            has_room = not any(one.overlaps(other.left, other.right) for one in last.cells for other in line.cells)
            if has_room and (line.is_field or not (last.is_prose or line.is_prose)):
                last.cells = sorted([*last.cells, *line.cells], key=lambda cell: cell.left)
            else:
                joined.append(line)
    return sorted(joined, key=lambda each: each.place)


def _tables(lines: Sequence[_Line]) -> Iterator[list[list[Piece]]]:
    """Each begins with its fullest row, which is mostly its header."""
    rows: list[list[Piece]] = []
    for line in lines:
        first = line.cells[0]
        is_far = bool(rows) and abs(first.middle - rows[-1][0].middle) > _TABLE_GAP * first.height
        is_across = bool(rows) and sum(first.overlaps(head.left, head.right) for head in rows[0]) > len(line.cells)
        if rows and (is_far or is_across or len(line.cells) > len(rows[0]) or len(rows[0]) == 1):
            yield rows
            rows = []
        rows.append(line.cells)
    yield from [rows] if rows else []


def _written(rows: Sequence[Sequence[Piece]]) -> Iterator[str]:
    """A cell stands in the first row's column that is nearest. A row that does not fit them is left as it is."""
    heads = rows[0]

    def column_of(cell: Piece) -> int:
        distances = [max(head.left - cell.right, cell.left - head.right, 0) for head in heads]
        return distances.index(min(distances))

    for row in rows:
        placed = {column_of(cell): cell.text for cell in row}
        if len(placed) < len(row) or (len(row) == 1 and (0 in placed or not _FIGURE.fullmatch(row[0].text))):
            yield " | ".join(cell.text for cell in row)
        else:
            yield " | ".join(placed.get(at, "") for at in range(len(heads))).strip()
