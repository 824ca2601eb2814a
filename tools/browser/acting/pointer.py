"""The mouse: finding a control's frame and point, then clicking, hovering, dragging and scrolling there."""

import asyncio
import time
from contextlib import suppress
from typing import NamedTuple

from ..errors import ProtocolError, Refusal
from ..seeing.camera import mark_frames
from ..tabs.connection import Message
from ..tabs.tab import Frame, Tab

_DRAG_STEPS = 8
_OVERSHOOT = 2
_SCROLL_SHARE = 0.85  # of the view, so that a line at the edge is seen whole on one side
_WHEEL_SECONDS = 1.0
_BUTTON_FLAGS = {"left": 1, "right": 2, "middle": 4}
_MOST_HOVERS = 6


class Point(NamedTuple):
    x: float
    y: float


async def frame_of(tab: Tab, ref: int) -> Frame:
    for frame in tab.live_frames() if ref > 0 else ():
        with suppress(ProtocolError):
            if await tab.call("has", ref, frame=frame):
                return frame
    raise Refusal(f"there is no element {ref} on this page: observe it again")


async def point_of(tab: Tab, ref: int, *, may_be_disabled: bool = False, frame: Frame | None = None) -> Point:
    """Scrolls the control into view if need be. Refuses when a click there would not reach it."""
    is_assumed = not frame and len(tab.frames) == 1  # spares a round trip
    frame = frame or (tab.main if is_assumed else await frame_of(tab, ref))
    try:
        aimed = await tab.call("aim", ref, may_be_disabled, frame=frame)
    except Refusal:
        if is_assumed:
            await frame_of(tab, ref)  # refuses a ref that was never here
        if not (aimed := await _aim_by_hovering(tab, frame, ref, may_be_disabled)):
            raise
    if frame is tab.main:
        return Point(aimed["x"], aimed["y"])
    # The browser routes the mouse into another process by what it last drew, so the point must hold still.
    point = await in_view(tab, frame, Point(aimed["x"], aimed["y"]))
    for _ in range(3):
        await asyncio.gather(tab.call("nextFrame"), tab.call("nextFrame", frame=frame))
        await tab.call("nextFrame")
        aimed = await tab.call("aim", ref, may_be_disabled, frame=frame)
        previous, point = point, await in_view(tab, frame, Point(aimed["x"], aimed["y"]))
        if point == previous:
            break
    return point


async def _aim_by_hovering(tab: Tab, frame: Frame, ref: int, may_be_disabled: bool) -> Message | None:
    """A row's actions, or a menu within a menu, show only while the pointer is over what holds them."""
    for attempt in range(_MOST_HOVERS):
        holder = await tab.call("aimAtHolder", ref, attempt == 0, frame=frame)
        if not holder:
            break
        await hover(tab, await in_view(tab, frame, Point(**holder)))
        await tab.call("afterHover", frame=frame)
        with suppress(Refusal):
            return await tab.call("aim", ref, may_be_disabled, frame=frame)
    return None


async def in_view(tab: Tab, frame: Frame, point: Point) -> Point:
    """A point of a frame as a point of the tab."""
    while frame.parent and (parent := tab.frames.get(frame.parent)):
        await mark_frames(tab, parent)
        point, frame = Point(**await tab.call("aimThrough", frame.id, *point, frame=parent)), parent
    return point


async def frame_at(tab: Tab, point: Point | None) -> tuple[Frame, Point | None]:
    """The innermost frame under a point, and the point in its terms. Without a point, the frame with the focus."""
    frame = tab.main
    while child := await tab.call("childFrameAt", *(point or (None, None)), frame=frame):
        if child["id"] not in tab.frames:
            break
        frame, point = tab.frames[child["id"]], point and Point(child["x"], child["y"])
    return frame, point


async def checked_point(tab: Tab, x: float, y: float) -> Point:
    view = await tab.call("view")
    if not (0 <= x < view["width"] and 0 <= y < view["height"]):
        raise Refusal(f"the point {x:g},{y:g} is outside the view of {view['width']}x{view['height']}")
    return Point(x, y)


async def click(tab: Tab, point: Point, clicks: int = 1, *, button: str = "left", modifiers: int = 0) -> None:
    events = [_mouse("mouseMoved", point, modifiers=modifiers)]
    for count in range(1, clicks + 1):
        how = {"button": button, "clickCount": count, "modifiers": modifiers}
        events.append(_mouse("mousePressed", point, buttons=_BUTTON_FLAGS[button], **how))
        events.append(_mouse("mouseReleased", point, **how))
    await tab.send_all("Input.dispatchMouseEvent", events)


async def hover(tab: Tab, point: Point) -> None:
    await tab.send_all("Input.dispatchMouseEvent", [_mouse("mouseMoved", point)])


async def drag(tab: Tab, source: int | tuple[float, float], target: int | tuple[float, float]) -> None:
    async def locate(place: int | tuple[float, float]) -> Point:
        return await point_of(tab, place) if isinstance(place, int) else await checked_point(tab, *place)

    end = await locate(target)  # first, so that a bad target is refused before anything is picked up
    start = await locate(source)
    if isinstance(target, int):
        # Once the drag is under way, what is dragged may cover the target.
        end = await locate(target)
        is_far = await locate(source) != start
        start = await locate(source)
    else:
        is_far = False
    tab.dragged = None
    await tab.send("Input.setInterceptDrags", enabled=True)
    await hover(tab, start)
    await tab.send("Input.dispatchMouseEvent", **_mouse("mousePressed", start, button="left", buttons=1, clickCount=1))
    try:
        if is_far:
            await _move_held(tab, Point(start.x + 8, start.y + 8))
            end = await locate(target)
        for step in range(1, _DRAG_STEPS + 1):
            share = step / _DRAG_STEPS
            await _move_held(tab, Point(start.x + (end.x - start.x) * share, start.y + (end.y - start.y) * share))
        if isinstance(target, int):  # a sortable list makes room only once the target's middle has been passed
            end = Point(
                *(to + _OVERSHOOT * ((to > origin) - (to < origin)) for origin, to in zip(start, end, strict=True))
            )
        await _move_held(tab, end)
        await _drop(tab, end)
    finally:
        await tab.send("Input.dispatchMouseEvent", **_mouse("mouseReleased", end, button="left", clickCount=1))
        await tab.send("Input.setInterceptDrags", enabled=False)


async def _move_held(tab: Tab, point: Point) -> None:
    if not tab.dragged:
        await tab.send("Input.dispatchMouseEvent", **_mouse("mouseMoved", point, button="left", buttons=1))


async def _drop(tab: Tab, point: Point) -> None:
    """A native drag leaves the mouse's events, and goes on as events of its own."""
    await tab.call("nextFrame")
    if tab.dragged:
        for kind in ("dragEnter", "dragOver", "drop"):
            await tab.send("Input.dispatchDragEvent", type=kind, x=point.x, y=point.y, data=tab.dragged)


async def scroll(tab: Tab, direction: str, ref: int | None) -> tuple[bool, str]:
    """Whether anything moved, and where the view now is."""
    frame = tab.main if ref is None else await frame_of(tab, ref)
    horizontal, sign = direction in ("left", "right"), 1 if direction in ("down", "right", "bottom") else -1
    area = await tab.call("chooseScroller", ref, horizontal, frame=frame)
    if ref is None and not area["end"] and area["point"]:  # a page that is only a frame around its content
        frame, _ = await frame_at(tab, Point(**area["point"]))
        area = await tab.call("chooseScroller", None, horizontal, frame=frame)
    distance = area["end"] if direction in ("top", "bottom") else area["page"] * _SCROLL_SHARE
    goal = min(max(area["at"] + sign * distance, -area["end"] if horizontal else 0), area["end"])
    can_move = abs(goal - area["at"]) >= 1 and (area["at"] > 0 or sign > 0 or direction == "left")
    position = area
    # With nothing that scrolls natively, a script may still listen to the wheel.
    if area["point"] and (can_move or not area["end"]):
        turn = goal - area["at"] if can_move else sign * area["page"] * _SCROLL_SHARE
        point = await in_view(tab, frame, Point(**area["point"]))
        wheel = _mouse("mouseWheel", point, deltaX=turn * horizontal, deltaY=turn * (not horizontal))
        await tab.send("Input.dispatchMouseEvent", **wheel)
        deadline = time.monotonic() + _WHEEL_SECONDS
        while can_move and position["at"] == area["at"] and time.monotonic() < deadline:
            await tab.call("nextFrame", frame=frame)
            position = await tab.call("scrollPosition", horizontal, frame=frame)
    if can_move and position["at"] == area["at"]:
        await tab.call("scrollToPosition", horizontal, goal, frame=frame)
        position = await tab.call("scrollPosition", horizontal, frame=frame)
    if position["at"] == area["at"]:
        return False, "it is already at that end" if area["end"] else "there is nothing to scroll"
    return True, f"scrolled {direction}, to {abs(position['at']) / max(position['end'], 1):.0%}"


def _mouse(kind: str, point: Point, **more: object) -> Message:
    return {"type": kind, "x": point.x, "y": point.y, **more}
