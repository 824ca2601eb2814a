"""Pictures of the page. Masks and refs are painted onto the picture, so the page learns nothing and stays as it is."""

import asyncio
import base64
import io
from bisect import bisect_right
from contextlib import suppress
from itertools import accumulate

from ...secrets import Vault
from ..errors import ProtocolError, Refusal
from ..redaction import shown_value, spread_secrets
from ..tabs.tab import Frame, Tab
from .camera import mark_frames

Box = tuple[float, float, float, float]

_MOST_SCREENS = 20
_JPEG_QUALITY = 45
_MASK, _MARK = "#222222", "#d81b60"


async def screenshot(tab: Tab, vault: Vault, *, refs: bool, small: bool) -> bytes:
    masks = await _secret_boxes(tab, vault)
    document = tab.main.context
    quality = {"format": "jpeg", "quality": _JPEG_QUALITY} if small else {"format": "png"}
    reply = await tab.send("Page.captureScreenshot", optimizeForSpeed=True, **quality)
    picture = base64.b64decode(reply["data"])
    # An action may run meanwhile. If the secrets moved, where they were at that moment is unknown.
    is_unsure = vault.names and (await _secret_boxes(tab, vault) != masks or tab.main.context != document)
    if is_unsure:
        raise ProtocolError("the page changed while it was pictured")
    marks = await _control_boxes(tab) if refs else []
    view = None if small and not masks and not marks else await tab.call("view")
    if view is None or (not masks and not marks and view["density"] == 1):
        return picture
    return await asyncio.to_thread(_paint, picture, view["width"], masks, marks, small)


def blank(size: tuple[int, int], text: str, *, small: bool) -> bytes:
    """Stands in for a page that cannot be pictured."""
    from PIL import Image, ImageDraw

    image, output = Image.new("RGB", size, "white"), io.BytesIO()
    ImageDraw.Draw(image).text((40, 40), text, fill="black", font_size=20)
    image.save(output, "JPEG" if small else "PNG")
    return output.getvalue()


async def scan(tab: Tab, vault: Vault) -> list[bytes]:
    area = await tab.call("chooseScroller", None, False)
    pictures: list[bytes] = []
    position = 0
    try:
        while len(pictures) < _MOST_SCREENS:
            await tab.call("scrollToPosition", False, position)
            await tab.call("nextFrame")
            pictures.append(await screenshot(tab, vault, refs=False, small=False))
            if position >= (await tab.call("scrollPosition", False))["end"]:
                break
            position += area["page"]
    finally:
        await tab.call("scrollToPosition", False, area["at"])
    return pictures


async def _secret_boxes(tab: Tab, vault: Vault) -> list[Box]:
    boxes: list[Box] = []
    for frame in tab.live_frames() if vault.names else ():
        pieces: list[tuple[str, list[Box]]] = await tab.call("textBoxes", frame=frame)
        # A secret may run across several pieces, so they are searched as one text.
        ends = list(accumulate(len(text) for text, _ in pieces))
        spread = spread_secrets([text.rstrip().rpartition(" ")[2] for text, _ in pieces], vault)
        for index, (text, found) in enumerate(pieces):
            is_piece = index in spread or any(f"{{{{{name}}}}}" in text for name in vault.names)
            if found and (is_piece or shown_value(text, vault, is_password=False) != text):
                boxes += await _in_view(tab, frame, found)
        for start, end in vault.spans("".join(text for text, _ in pieces)):
            for _, found in pieces[bisect_right(ends, start) : bisect_right(ends, end - 1) + 1]:
                boxes += await _in_view(tab, frame, found)
    return boxes


async def _control_boxes(tab: Tab) -> list[tuple[int, Box]]:
    marks: list[tuple[int, Box]] = []
    for frame in tab.live_frames():
        with suppress(ProtocolError, Refusal):
            found = await tab.call("controlBoxes", frame=frame)
            boxes = await _in_view(tab, frame, [box for _, box in found])
            marks += zip([ref for ref, _ in found], boxes, strict=True)
    return marks


async def _in_view(tab: Tab, frame: Frame, boxes: list[Box]) -> list[Box]:
    while boxes and frame.parent and (parent := tab.frames.get(frame.parent)):
        await mark_frames(tab, parent)
        outer = await tab.call("frameBox", frame.id, frame=parent)
        x, y, scale = outer["left"], outer["top"], outer["scale"]
        boxes = [(x + a * scale, y + b * scale, x + c * scale, y + d * scale) for a, b, c, d in boxes]
        frame = parent
    return boxes


def _paint(picture: bytes, width: int, masks: list[Box], marks: list[tuple[int, Box]], small: bool) -> bytes:
    from PIL import Image, ImageDraw

    image = Image.open(io.BytesIO(picture)).convert("RGB")
    if image.width != width:  # a dense display; the picture's pixels must be those of click_at
        image = image.resize((width, round(image.height * width / image.width)))  # pyright: ignore[reportUnknownMemberType]
    pen = ImageDraw.Draw(image)
    for left, top, right, bottom in masks:
        pen.rectangle((left - 2, top - 2, right + 2, bottom + 2), fill=_MASK)
    for ref, box in marks:
        corner = (max(box[0], 0) + 1, max(box[1] - 13, 0))
        pen.rectangle(box, outline=_MARK)
        left, top, right, bottom = pen.textbbox(corner, str(ref), font_size=12)
        pen.rectangle((left - 1, top - 1, right + 1, bottom + 1), fill=_MARK)
        pen.text(corner, str(ref), fill="white", font_size=12)
    output = io.BytesIO()
    if small:
        image.save(output, "JPEG", quality=_JPEG_QUALITY)
    else:
        image.save(output, "PNG", compress_level=1)
    return output.getvalue()
