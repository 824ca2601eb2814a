"""The graph in line-drawing characters."""

from collections import defaultdict

from .layout import Layout

_UP, _DOWN, _LEFT, _RIGHT = 1, 2, 4, 8
_JOINTS = " │││─┘┐┤─└┌├─┴┬┼"  # by the sum of the directions that meet
_HEIGHT = 4
_LANE = 3


def draw_text(layout: Layout) -> str:
    names = [f"{box.group}: {box.name}" if box.group else box.name for box in layout.boxes]
    labels = [f" {name:{max(map(len, names))}}  {box.job} " for name, box in zip(names, layout.boxes, strict=True)]
    width = max(map(len, labels)) + 1
    joints: defaultdict[tuple[int, int], int] = defaultdict(int)
    marks: dict[tuple[int, int], str] = {}

    def line(start: tuple[int, int], end: tuple[int, int]) -> None:
        (top, left), (bottom, right) = sorted((start, end))
        for y in range(top, bottom):
            joints[y, left] |= _DOWN
            joints[y + 1, left] |= _UP
        for x in range(left, right):
            joints[top, x] |= _RIGHT
            joints[top, x + 1] |= _LEFT

    for row, label in enumerate(labels):
        top = row * _HEIGHT
        corners = [(top, 0), (top, width), (top + 2, width), (top + 2, 0)]
        for index, corner in enumerate(corners):
            line(corners[index - 1], corner)
        marks |= {(top + 1, x): character for x, character in enumerate(label, start=1)}
        if row in layout.falls:
            line((top + 2, 5), (top + 3, 5))
            marks[top + 3, 5] = "▼"
    branches: set[tuple[int, int]] = set()
    for lane in layout.lanes:
        edge, side = (width, 1) if lane.offset > 0 else (0, -1)
        x, arrival = edge + side + lane.offset * _LANE, lane.target * _HEIGHT + 1
        for departure in (source * _HEIGHT + 2 for source in lane.sources):
            line((departure, edge), (departure, x))
            line((departure, x), (arrival, x))
            branches.add((departure, x))
        line((arrival, x), (arrival, edge + side))
        marks[arrival, edge + side] = "◀" if side > 0 else "▶"
    # Where lines only cross, one passes over the other.
    marks |= {place: "│" for place, joint in joints.items() if _JOINTS[joint] == "┼" and place not in branches}
    columns = range(min(x for _, x in joints), max(x for _, x in joints) + 1)
    rows = range(len(labels) * _HEIGHT - 1)
    return "\n".join("".join(marks.get((y, x), _JOINTS[joints[y, x]]) for x in columns).rstrip() for y in rows)
