"""The graph as a PNG or an SVG, both from one list of shapes."""

import io
import math
from dataclasses import dataclass
from html import escape
from itertools import pairwise

from PIL import Image, ImageDraw, ImageFont

from .layout import Lane, Layout

_WIDTH, _HEIGHT, _PITCH, _LANE, _MARGIN, _GROUP_GAP = 330, 32, 50, 20, 22, 14
_INK, _SOFT, _LINE, _ACCENT, _TINT = "#1b1b26", "#55556a", "#85859a", "#5140cf", "#efedff"
_FINENESS = 4  # drawn large and shrunk, since Pillow does not smooth lines

_Point = tuple[float, float]


@dataclass(frozen=True)
class _Panel:
    corners: tuple[float, float, float, float]
    fill: str
    outline: str


@dataclass(frozen=True)
class _Words:
    at: _Point  # the left end of the baseline
    text: str
    colour: str
    size: int
    bold: bool = False


@dataclass(frozen=True)
class _Arrow:
    points: list[_Point]
    colour: str

    @property
    def head(self) -> list[_Point]:
        (x0, y0), (x, y) = self.points[-2:]
        length = math.hypot(x - x0, y - y0)
        dx, dy = (x - x0) / length, (y - y0) / length
        return [(x, y), (x - 8 * dx + 4 * dy, y - 8 * dy - 4 * dx), (x - 8 * dx - 4 * dy, y - 8 * dy + 4 * dx)]

    @property
    def shaft(self) -> list[_Point]:
        """With rounded bends, and ending under the head."""
        points = self.points[:1]
        for (before, bend), after in zip(pairwise(self.points), self.points[2:], strict=False):
            start, end = _towards(bend, before, 8), _towards(bend, after, 8)
            points += [_mix(_mix(start, bend, n / 6), _mix(bend, end, n / 6), n / 6) for n in range(7)]
        return [*points, _towards(self.points[-1], self.points[-2], 5)]


_Shape = _Panel | _Words | _Arrow


def draw_svg(layout: Layout) -> bytes:
    (width, height), shapes = _shapes(layout)
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="Helvetica, Arial, sans-serif">']
    parts.append(f'<rect width="{width}" height="{height}" fill="white"/>')
    for shape in shapes:
        match shape:
            case _Panel((left, top, right, bottom), fill, outline):
                box = f'x="{left}" y="{top}" width="{right - left}" height="{bottom - top}"'
                parts.append(f'<rect {box} rx="8" fill="{fill}" stroke="{outline}"/>')
            case _Words((x, y), text, colour, size, bold):
                style = f'fill="{colour}" font-size="{size}" font-weight="{700 if bold else 400}"'
                parts.append(f'<text x="{x}" y="{y}" {style}>{escape(text)}</text>')
            case _Arrow(colour=colour):
                shaft, head = (" ".join(f"{x:.1f},{y:.1f}" for x, y in each) for each in (shape.shaft, shape.head))
                parts.append(f'<polyline points="{shaft}" fill="none" stroke="{colour}" stroke-width="1.5"/>')
                parts.append(f'<polygon points="{head}" fill="{colour}"/>')
    return "\n".join([*parts, "</svg>\n"]).encode()


def draw_png(layout: Layout) -> bytes:
    (width, height), shapes = _shapes(layout)
    image = Image.new("RGB", (width * _FINENESS, height * _FINENESS), "white")
    pen = ImageDraw.Draw(image)

    def fine(points: list[_Point]) -> list[_Point]:
        return [(x * _FINENESS, y * _FINENESS) for x, y in points]

    for shape in shapes:
        match shape:
            case _Panel(corners, fill, outline):
                pen.rounded_rectangle(fine([corners[:2], corners[2:]]), 8 * _FINENESS, fill, outline, _FINENESS)
            case _Words(at, text, colour, size, bold):
                font = ImageFont.load_default(size * _FINENESS)
                pen.text(fine([at])[0], text, colour, font, anchor="ls", stroke_width=1.2 * bold)
            case _Arrow(colour=colour):
                pen.line(fine(shape.shaft), colour, round(1.5 * _FINENESS), joint="curve")
                pen.polygon(fine(shape.head), colour)
    file = io.BytesIO()
    image.reduce(2).save(file, "PNG", optimize=True)
    return file.getvalue()


def _shapes(layout: Layout) -> tuple[tuple[int, int], list[_Shape]]:
    offsets = [0, *(lane.offset for lane in layout.lanes)]
    left, groups = _MARGIN + 8 - min(offsets) * _LANE, layout.groups()
    right = left + _WIDTH
    gaps = [row for rows in groups.values() for row in (rows.start, rows.start, rows.stop)]
    tops = [_MARGIN + row * _PITCH + _GROUP_GAP * sum(row >= gap for gap in gaps) for row in range(len(layout.boxes))]
    shapes: list[_Shape] = []
    for name, rows in groups.items():
        reach = _LANE + 18
        corners = (left - reach, tops[rows[0]] - 30, right + reach, tops[rows[-1]] + _HEIGHT + 14)
        shapes += [_Panel(corners, _TINT, _TINT), _Words((right - 56, corners[1] + 20), name, _ACCENT, 15, True)]
    for row, (box, top) in enumerate(zip(layout.boxes, tops, strict=True)):
        shapes.append(_Panel((left, top, right, top + _HEIGHT), "white", _ACCENT if box.group else _LINE))
        shapes.append(_Words((left + 14, top + 21), box.name, _ACCENT if box.group else _INK, 15, True))
        shapes.append(_Words((left + 104, top + 21), box.job, _SOFT, 14))
        if row in layout.falls:
            colour = _ACCENT if box.group and layout.boxes[row + 1].group else _LINE
            shapes.append(_Arrow([(left + 40, top + _HEIGHT), (left + 40, tops[row + 1])], colour))
    for lane in layout.lanes:
        colour = _ACCENT if layout.boxes[lane.target].group else _LINE
        shapes += [_Arrow(points, colour) for points in _routes(lane, tops, right if lane.offset > 0 else left)]
    return (right + 8 + max(offsets) * _LANE + _MARGIN, tops[-1] + _HEIGHT + _MARGIN), shapes


def _routes(lane: Lane, tops: list[int], edge: int) -> list[list[_Point]]:
    """Edges leave and arrive at different heights, so that the two never share a line."""
    side = 1 if lane.offset > 0 else -1
    x = edge + 8 * side + lane.offset * _LANE + (8 * side if abs(lane.offset) > 1 else 0)
    arrival = tops[lane.target] + _HEIGHT / 2 - 6 * side
    departures = [tops[source] + _HEIGHT / 2 + 6 * side for source in lane.sources]
    return [[(edge, y), (x, y), (x, arrival), (edge, arrival)] for y in departures]


def _towards(start: _Point, goal: _Point, distance: float) -> _Point:
    return _mix(start, goal, distance / math.dist(start, goal))


def _mix(one: _Point, other: _Point, share: float) -> _Point:
    return one[0] + (other[0] - one[0]) * share, one[1] + (other[1] - one[1]) * share
