"""One value that is spread over a row of small boxes, as a one-time code or a card's number is."""

import re
from contextlib import suppress
from itertools import accumulate

from ..errors import Refusal
from ..tabs.connection import Message
from . import keyboard
from .control import Control


def may_spread(field: Message, text: str) -> bool:
    return bool(field["boxes"]) and (len(text) > max(field["maxLength"], 1) or (not text and field["maxLength"] == 1))


async def fill(control: Control, field: Message, text: str, *, secret: str) -> bool:
    """`secret` is the placeholder that the text stands for, if any, and is what each box will be shown to hold.

    False when the boxes turn out to be fields of their own: they set no limit, and the focus does not move on.
    """
    boxes = [control._replace(ref=ref) for ref in await control.call("nameCodeBoxes")]
    characters, sizes = re.sub(r"[\s/.()-]", "", text), [max(box["maxLength"], 1) for box in field["boxes"]]
    parts = [characters[end - size : end] for size, end in zip(sizes, accumulate(sizes), strict=True)]
    if field["maxLength"] < 1:
        await _key(control, parts[0], is_secret=bool(secret))
        if (await control.call("field"))["focused"]:
            return False
    for box in boxes if secret else ():
        await box.ask("showAs", secret)
    fits = len(characters) <= sum(sizes)
    if fits and await _spread(boxes, parts, is_secret=bool(secret)):
        for box in () if secret else boxes:
            await box.ask("showAs", "")
        return True
    old = [box["value"] for box in field["boxes"]]
    with suppress(Refusal):
        await _spread(boxes, old, is_secret=True)
        for box, before in zip(boxes, field["boxes"], strict=True):
            await box.call("showAs", before["shownAs"])
    problem = "did not take the text" if fits else f"take at most {sum(sizes)} characters"
    raise Refusal(f"element {control.ref} and the boxes after it {problem}")


async def _spread(boxes: list[Control], parts: list[str], *, is_secret: bool) -> bool:
    last = max((index for index, part in enumerate(parts) if part), default=-1)
    # From the end, since some widgets close the gap that an emptied box leaves.
    for box in reversed(boxes[last + 1 :]):
        await _put(box, "", is_secret)
    for index, (box, part) in enumerate(zip(boxes[: last + 1], parts, strict=False)):
        # The last character often sends the code, so it is given only when the others are right.
        if index == last and await _values(boxes[:last]) != "".join(parts[:last]).casefold():
            return False
        await _put(box, part, is_secret)
    return await _values(boxes) in ("".join(parts).casefold(), "")  # a code that has been sent may be gone


async def _put(box: Control, text: str, is_secret: bool) -> None:
    if await box.value() != text:
        await _key(box, text, is_secret=is_secret)


async def _key(box: Control, text: str, *, is_secret: bool) -> None:
    if is_secret and text:
        await box.call("keyInFrame", text)
    else:
        await box.call("selectText")
        await (keyboard.insert(box.tab, text, keyed=len(text)) if text else box.press("Backspace"))
    await box.next_frame()


async def _values(boxes: list[Control]) -> str:
    return "".join([await box.value() or "" for box in boxes]).casefold()
