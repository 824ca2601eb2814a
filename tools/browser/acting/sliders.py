"""Fields whose value is not typed: those with a picker of the browser's, and scripted sliders."""

import re

from ..errors import Refusal
from .control import Control, Settle

_MOST_STEPS = 500


async def pick(control: Control, text: str, settle: Settle) -> None:
    picked = await control.call("pick", text)
    await settle()
    held = await control.value()
    if held is not None and held != picked:
        raise Refusal(f"the value did not stick: element {control.ref} holds {held!r}")


async def step(control: Control, text: str, settle: Settle) -> None:
    """By arrow keys."""
    if not re.fullmatch(r"-?\d+(\.\d+)?", text.strip()):
        raise Refusal(f"element {control.ref} takes a number")
    await control.call("focus")
    start = await _position(control)
    reached = await _move_to(control, float(text))
    if reached != float(text):
        await _move_to(control, start)
        raise Refusal(f"element {control.ref} cannot be set to {text} by keys, only to {reached:g}: try drag()")
    await settle()


async def _move_to(control: Control, goal: float) -> float:
    value = await _position(control)
    rising = goal > value
    for _ in range(_MOST_STEPS):
        if value == goal or (value < goal) != rising:
            break
        await control.press("ArrowRight" if rising else "ArrowLeft")
        if value == await _position(control):
            await control.next_frame()
        previous, value = value, await _position(control)
        if value == previous:
            break
    return value


async def _position(control: Control) -> float:
    return float(await control.value() or 0)
