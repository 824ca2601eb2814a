"""Fields whose value is not typed: those with a picker of the browser's, and scripted sliders."""

import re
from math import inf

from ..errors import Refusal
from ..seeing.snapshot import clip
from ..tabs.connection import Message
from .control import Control, Settle

_MOST_STEPS = 500
_NUMBER = re.compile(r"-?\d+(\.\d+)?")


async def set_value(control: Control, field: Message, text: str, settle: Settle) -> None:
    if field["caption"] and not _NUMBER.fullmatch(text.strip()):
        await _step_to_caption(control, text)
        return await settle()
    return await (_pick if field["kind"] == "picked" else _step)(control, text, settle)


def check_limits(control: Control, field: Message, text: str) -> None:
    """A scripted number field takes any text, and changes it to its limit only as the focus leaves."""
    least, most = (
        default if limit is None else limit for limit, default in zip(field["limits"], (-inf, inf), strict=True)
    )
    if _NUMBER.fullmatch(text.strip()) and not least <= float(text) <= most:
        limit = f"least {least:g}" if float(text) < least else f"most {most:g}"
        raise Refusal(f"element {control.ref} takes a number of at {limit}")


async def _step_to_caption(control: Control, text: str) -> None:
    """For a slider whose stops have names, such as Q3."""
    await control.call("focus")
    start, captions = await _position(control), list[str]()
    for key in ("ArrowLeft", "ArrowRight"):
        for _ in range(_MOST_STEPS):
            captions.append((await control.call("field"))["caption"])
            if captions[-1].casefold() == text.strip().casefold():
                return
            before = await _position(control)
            await control.press(key)
            await control.next_frame()
            if await _position(control) == before:
                break
    await _move_to(control, start)
    raise Refusal(f"element {control.ref} has no stop {text!r}: it has {clip(', '.join(dict.fromkeys(captions)), 300)}")


async def _pick(control: Control, text: str, settle: Settle) -> None:
    picked = await control.call("pick", text)
    if (await control.call("field"))["isDrawnByScript"]:
        # Such a slider may report its value only when a key or the pointer lets go of it.
        await control.press("ArrowDown")
        await control.next_frame()
        await control.press("ArrowUp" if await control.value() != picked else "Home")
    await settle()
    held = await control.value()
    if held is not None and held != picked:
        raise Refusal(f"the value did not stick: element {control.ref} holds {held!r}")


async def _step(control: Control, text: str, settle: Settle) -> None:
    """By arrow keys."""
    if not _NUMBER.fullmatch(text.strip()):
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
