"""Where a field stands on a page: by its label, and by how the page's structure joins the value to it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from ...state import Page, Record, Seam
from ..elements import kind_of
from ..procedures.shapes import places_of, plain_words
from .parts import Part, is_whole, part_in, part_of, span_of

_Form = Literal["next", "after", "beside", "below", "control", "previous", "alone"]
_FORMS: tuple[_Form, ...] = ("next", "after", "beside", "below", "control", "previous")
_LABELS = re.compile(r"dt|th|label|legend|h\d")
_LONGEST_LABEL = 60
_NO_SEAM = Seam(0, 0, "", "")


class FieldPlace(Record):
    name: str
    form: _Form | None = None  # None where no example was seen: it is then worked out on each page
    label: str = ""  # as the page writes it
    depth: int = 0  # the label's
    rank: tuple[int, int] = (0, 1)  # among its namesakes at that depth, and their number
    seam: Seam | None = None  # between label and value; None if the example had no value
    follower: str = ""  # the line after the value
    part: Part | None = None
    may_lack: bool = False


class _Line(NamedTuple):
    text: str
    seam: Seam
    depth: int

    @property
    def cells(self) -> list[str]:
        return [cell.strip() for cell in re.split(r"(?:^|(?<= ))\|(?= |$)", self.text)]


class _Hit(NamedTuple):
    value: str
    depth: int
    seam: Seam | None = None
    follower: str = ""


def place_of(name: str, example: str, page: Page) -> FieldPlace:
    """`example` is its value on this page, if that is given. The ValueError says why it cannot be told."""
    lines = _lines_of(page)
    labelled = _labelled(name, lines, page)
    if not example:
        place = _by_its_label_alone(name, labelled, lines, page)
        # An empty value does not show how one is joined to its label.
        return place if place.form not in ("next", "after") or read(place, page) else FieldPlace(name=name)
    found = [each for place in labelled for each in _showing(example, place, lines, page)]
    if found := found or _unlabelled(name, example, lines, page):
        return min(found, key=lambda place: place.part is not None)
    raise ValueError(f"this page shows no {example!r} that can be told as {name!r}: give both as it writes them")


def read(place: FieldPlace, page: Page) -> str:
    """The ValueError says what differs."""
    lines = _lines_of(page)
    if place.may_lack and not (_hits(place, lines, page) if place.form else _labelled(place.name, lines, page)):
        return ""
    place = place if place.form else _by_its_label_alone(place.name, _labelled(place.name, lines, page), lines, page)
    hits = _hits(place, lines, page)
    hits = [each for each in hits if each.depth == place.depth] or hits
    if not hits:
        raise ValueError(f"the page has no {place.label.rstrip(': ') or place.name!r}")
    index, count = place.rank
    if len(hits) != count and (count > 1 or len({each.value for each in hits}) > 1):
        raise ValueError(f"the page has {place.label or place.name!r} {len(hits)} time(s), and the example's {count}")
    value = hits[index].value
    return part_in(value, place.part, page) if place.part else value


def _lines_of(page: Page) -> list[_Line]:
    texts: list[str] = []
    seams: list[Seam] = []
    for passage in page.passages:
        if passage.seam:
            texts.append(passage.text)
            seams.append(passage.seam)
        elif texts:  # a long paragraph comes in pieces
            texts[-1] += f" {passage.text}"
    depths = [seam.shared + seam.rise for seam in [*seams[1:], _NO_SEAM]]
    return [*map(_Line, texts, seams, depths)]


def _labelled(name: str, lines: Sequence[_Line], page: Page) -> list[FieldPlace]:
    """Each way in which the name may be a label here."""
    words = plain_words(name)
    pattern = r"[\W_]+".join(map(re.escape, words))
    inline = re.compile(rf"^\W{{0,2}}{pattern}\b[)*]*(?: ?:|(?= ))|(?<!\w){pattern}[)*]* ?:", re.IGNORECASE)
    found: list[tuple[_Form, str]] = []
    for line in lines if words else ():
        for cell in line.cells:
            if plain_words(cell) == words:
                forms: list[_Form] = ["beside", "below"] if line.cells[1:] else ["next", "after", "previous"]
                found.extend((form, cell) for form in forms)
            elif match := inline.search(cell):
                found.append(("after", match[0]))
    found.extend(("control", each.name) for each in page.elements if words and plain_words(each.name) == words)
    found = sorted(dict.fromkeys(found), key=lambda each: (not each[1].endswith(":"), _FORMS.index(each[0])))
    return [FieldPlace(name=name, form=form, label=label) for form, label in found]


def _by_its_label_alone(name: str, places: Sequence[FieldPlace], lines: Sequence[_Line], page: Page) -> FieldPlace:
    if not places:
        raise ValueError(f"the page has no {name!r}")
    plain = [each for each in places if each.form != "previous" and (each.form != "after" or each.label[-1] == ":")]
    found = [pair for place in plain for pair in _pinned(place, lines, page)]
    found = [(place, hit) for place, hit in found if place.label.endswith(":")] or found
    found = [(place, hit) for place, hit in found if place.form == "control"] or found
    if any(place.form == "below" and hit.seam and hit.seam.left == "thead" for place, hit in found):
        found = [(place, hit) for place, hit in found if place.form != "beside"]
    found = [(place, hit) for place, hit in found if place.form != "below" or not _may_be_beside(place, found)]
    filled = [(place, hit) for place, hit in found if hit.value]
    if not found or len({hit.value for _, hit in filled}) > 1:
        raise ValueError(f"what belongs to {name!r} cannot be told from the label alone: give its value too")
    return (filled or found)[0][0]


def _may_be_beside(place: FieldPlace, found: Sequence[tuple[FieldPlace, _Hit]]) -> bool:
    return any(each.form == "beside" and each.label == place.label for each, _ in found)


def _pinned(place: FieldPlace, lines: Sequence[_Line], page: Page) -> Iterator[tuple[FieldPlace, _Hit]]:
    hits = _hits(place, lines, page)
    for index, hit in enumerate(hits):
        peers = [at for at, each in enumerate(hits) if each.depth == hit.depth]
        details = {"depth": hit.depth, "rank": (peers.index(index), len(peers)), "follower": hit.follower}
        yield place.model_copy(update={**details, "seam": hit.seam}), hit


def _showing(example: str, place: FieldPlace, lines: Sequence[_Line], page: Page) -> Iterator[FieldPlace]:
    for pinned, hit in _pinned(place, lines, page):
        if is_whole(example, hit.value):
            yield pinned
        elif span := span_of(example, hit.value):
            yield pinned.model_copy(update={"part": part_of(hit.value, span, page)})


def _unlabelled(name: str, example: str, lines: Sequence[_Line], page: Page) -> list[FieldPlace]:
    """The page has its own words for it, or none, as with a title."""
    opening = " ".join(example.split()[:8])
    holders = [at for at, line in enumerate(lines) if span_of(opening, line.text)]
    holders = [at for at in holders if is_whole(example, lines[at].text)] or holders
    akin = [at for at in holders if {*plain_words(f"{lines[at - 1].text} {lines[at].text}")} & {*plain_words(name)}]
    if len(holders := akin or holders) != 1:
        return []
    line, above = lines[holders[0]], lines[holders[0] - 1].text if holders[0] else ""
    lead = "".join(line.text[: found.start()] for found in places_of(opening, line.text)[:1])
    cells = [each for each in re.split(r"\| ", lead) if plain_words(each)]
    is_beside = bool(cells) and line.text.startswith(f"{lead.rpartition('| ')[0]}| {opening}")
    ways: list[tuple[_Form, str]] = [("beside" if is_beside else "after", each.strip()) for each in cells[-1:]]
    if above.endswith(":") or _LABELS.fullmatch(line.seam.left):
        ways.append(("next", above))
    ways.extend([("alone", ""), ("next", above)])
    for form, label in ways:
        if form == "alone" or (0 < len(label) <= _LONGEST_LABEL and not re.search(r"\d", label)):
            seam = line.seam if form != "after" else None
            place = FieldPlace(name=name, form=form, label=label, seam=seam, depth=line.depth)
            with suppress(StopIteration):
                return [next(each for each in _showing(example, place, lines, page) if each.rank == (0, 1))]
    return []


def _hits(place: FieldPlace, lines: Sequence[_Line], page: Page) -> list[_Hit]:
    label = place.label.casefold()
    if place.form == "control":
        named = [each for each in page.elements if each.name.casefold() == label]
        ticks = [_Hit("yes" if each.checked else "no", 0) for each in named if each.checked is not None]
        return ticks or [_Hit(each.value or "", 0) for each in named if kind_of(each.role) == "field"]
    if place.form == "alone":
        return [_Hit(text, depth, seam) for text, seam, depth in lines if (seam, depth) == (place.seam, place.depth)]
    hits: list[_Hit] = []
    for at, line in enumerate(lines):
        if label in line.text.casefold():
            hits += _hits_at(at, place, lines)
    return hits


def _hits_at(at: int, place: FieldPlace, lines: Sequence[_Line]) -> list[_Hit]:
    line, label = lines[at], place.label.casefold()
    cells, below = line.cells, lines[at + 1 : at + 2]
    columns = [index for index, cell in enumerate(cells) if cell.casefold() == label]
    match place.form:
        case "after":
            start = r"(?<!\w)" if label.endswith(":") else "^"
            pattern = re.compile(rf"{start}{re.escape(place.label)}(?:(?<=\W)|(?!\w))(.*)", re.IGNORECASE | re.DOTALL)
            return [_Hit(found[1].strip(), line.depth) for cell in cells if (found := pattern.search(cell))]
        case "beside":
            return [_Hit(cells[index + 1], line.depth) for index in columns if index + 1 < len(cells)]
        case "below":
            rows = [each for each in below if len(each.cells) == len(cells) > 1]
            return [_Hit(row.cells[index], line.depth, row.seam) for index in columns for row in rows]
        case "previous" if at and not cells[1:] and columns:
            is_as_then = place.seam is None or place.seam.shared == line.seam.shared
            return [_Hit(lines[at - 1].text, line.depth, line.seam)] if is_as_then else []
        case "next" if not cells[1:] and columns:
            return [_value_under(at, place, lines)]
        case _:
            return []


def _value_under(at: int, place: FieldPlace, lines: Sequence[_Line]) -> _Hit:
    """All the lines of the box that follows the label, or of the like boxes that do."""
    label = lines[at]
    if at + 1 == len(lines) or not _is_its_value(label, lines[at + 1], lines[at + 2 : at + 3], place):
        return _Hit("", label.depth)
    first, end = lines[at + 1].seam, at + 2
    while end < len(lines):
        seam = lines[end].seam
        is_a_sibling = seam.shared == first.shared and seam.right == first.right != first.left
        if not (seam.shared > first.shared or (is_a_sibling and not lines[end].text.endswith(":"))):
            break
        end += 1
    follower = "".join(each.text[:_LONGEST_LABEL] for each in lines[end : end + 1])
    return _Hit("\n".join(each.text for each in lines[at + 1 : end]), label.depth, first, follower)


def _is_its_value(label: _Line, line: _Line, following: Sequence[_Line], place: FieldPlace) -> bool:
    """An empty value leaves no line, so the next one may be another field's label."""
    seam, then = line.seam, place.seam
    is_alike = seam.left == seam.right
    has_a_label = line.text.endswith(":") or (not then and is_alike and re.match(r"[^:\d]+: ", line.text))
    if label.text.endswith(":") and has_a_label and line.depth == label.depth:
        return False
    if then and then.left != then.right:
        return seam.rise <= then.rise and not is_alike and (seam.right == then.right or not _is_a_heading(seam))
    if then:
        is_the_follower = line.text == place.follower and seam.shared <= label.seam.shared
        return seam.rise <= then.rise and not is_the_follower
    leads_another = is_alike and seam.rise > 1 and line.depth == label.depth
    leads_another = leads_another and all(each.seam.shared > seam.shared for each in following)
    is_another_label = _is_a_heading(seam) or (is_alike and bool(_LABELS.fullmatch(seam.right)))
    return seam.shared >= label.seam.shared and not leads_another and not is_another_label


def _is_a_heading(seam: Seam) -> bool:
    return re.fullmatch(r"h\d", seam.right) is not None
