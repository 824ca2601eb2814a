"""Typing into a field. The text is read back, and the old one is put back when it did not hold."""

import re
from contextlib import suppress

from ...secrets import Vault
from ..errors import Refusal
from ..redaction import shown_value
from ..seeing.snapshot import clip
from ..tabs.connection import Message
from ..tabs.news import News
from . import code_boxes, keyboard, pointer, sliders
from .control import Control, Settle
from .editors import Editor
from .formats import holds, spellings

_KEYED_CHARACTERS = 60  # of longer text only the end is typed key by key
_ADVICE = {"select": "use select()", "file": "use upload()", "other": "click it, or choose a textbox"}


class Fields:
    def __init__(self, vault: Vault, settle: Settle, news: News) -> None:
        self._vault, self._settle, self._news = vault, settle, news

    async def type(self, control: Control, text: str) -> None:
        field, text = await _writable(control), _with_plain_breaks(text)
        submits = not field["hasLines"] and text.endswith("\n")
        text = text.rstrip("\n") if submits else text
        wanted = self._vault.reveal(text, control.frame.origin)
        await self._fill(control, field, wanted, is_secret=wanted != text)
        if submits:
            await control.press("Enter")
            await self._settle()

    async def edit(self, control: Control, old: str, text: str) -> None:
        field = await _writable(control)
        old, text = (self._vault.reveal(_with_plain_breaks(each), control.frame.origin) for each in (old, text))
        if field["password"] or field["kind"] == "stepper":
            raise Refusal(f"element {control.ref} cannot be changed in part: use type()")
        if field["kind"] == "editor":
            await _enter(control, field)
            editor = Editor(control, self._settle, is_secret=self._is_secret(text))
            if await editor.is_rich():
                if self._is_secret(field["value"]):
                    self._replaced(control, field["value"], old, text)  # refuses to cut the secret
                held = await editor.replace_part(old, text)
                return self._check(control, held, is_secret=self._is_secret(text))
            field.update(value=await editor.read(), focused=True)
        whole = self._replaced(control, field["value"], old, text)
        return await self._fill(control, field, whole, is_secret=self._is_secret(whole))

    def _replaced(self, control: Control, whole: str, old: str, text: str) -> str:
        if not old:
            return whole + text
        # What is left of a secret that has been cut is no longer recognised, and would be shown.
        hidden = self._vault.spans(whole) or ([(0, len(whole))] if self._is_secret(whole) else [])
        starts = [
            found.start()
            for found in re.finditer(f"(?={re.escape(old)})", whole)
            if not any(
                start < edge < end for start, end in hidden for edge in (found.start(), found.start() + len(old))
            )
        ]
        Editor.require_one_place(control, len(starts))
        return whole[: starts[0]] + text + whole[starts[0] + len(old) :]

    def _is_secret(self, text: str) -> bool:
        return shown_value(text, self._vault, is_password=False) != text

    async def _fill(self, control: Control, field: Message, text: str, *, is_secret: bool) -> None:
        kind = field["kind"]
        if kind not in ("lines", "editor") and "\n" in text:
            raise Refusal(f"element {control.ref} holds one line, but the text has several")
        if kind in ("picked", "stepper"):
            await pointer.point_of(control.tab, control.ref, frame=control.frame)
            return await sliders.set_value(control, field, text, self._settle)
        sliders.check_limits(control, field, text)
        may_spread = code_boxes.may_spread(field, text)
        if not may_spread and 0 < field["maxLength"] < len(text):
            raise Refusal(f"element {control.ref} takes at most {field['maxLength']} characters")
        await _enter(control, field)
        secret = shown_value(text, self._vault, is_password=True) if is_secret else ""
        if may_spread and await code_boxes.fill(control, field, text, secret=secret):
            return await self._settle()
        if kind == "editor":
            held = await Editor(control, self._settle, is_secret=is_secret).replace(text)
        else:
            held = await self._write(control, field, text, is_secret)
        return self._check(control, held, is_secret=is_secret or field["password"])

    def _check(self, control: Control, wrong: str | None, *, is_secret: bool) -> None:
        if wrong is not None:
            shown = "other text" if is_secret else repr(clip(shown_value(wrong, self._vault, is_password=False), 100))
            raise Refusal(f"the text did not stick: element {control.ref} held {shown}")

    async def _write(self, control: Control, field: Message, text: str, is_secret: bool) -> str | None:
        """None when the text held, else what the field made of it."""
        written = [text] if is_secret else spellings(text, field["placeholder"])
        held, fixed = None, field["value"]
        # Keys bring up suggestions. Text that comes at once gets past scripts that close brackets or lose a key.
        attempts = [("keys", written[0]), ("at once", written[0])]
        if not is_secret and field["kind"] == "line" and len(text) <= _KEYED_CHARACTERS:
            attempts += [("slowly", spelling) for spelling in written]
        for way, spelling in attempts:
            if way == "slowly":
                fixed = await _replace_slowly(control, spelling, field)
            else:
                await replace(control, spelling, is_secret=is_secret, by_keys=way == "keys")
            at_once = await control.value()
            await self._settle()
            held = await control.value()
            if held is None or _fits(held, spelling, field, fixed):
                return None
            # A field that sends a complete code and empties itself must not be made to send it again.
            if not held and self._news.wrote and at_once and _fits(at_once, spelling, field, fixed):
                return None
        with suppress(Refusal):
            await self._put_back(control, field)
        return held

    async def _put_back(self, control: Control, field: Message) -> None:
        old, is_secret = field["value"], field["password"] or self._is_secret(field["value"])
        for text, by_keys in (("", False), (old, False), (old, True)):  # an empty mask's pattern comes back untyped
            if await control.value() != old:
                await replace(control, text, is_secret=is_secret, by_keys=by_keys)
                await control.next_frame()
        await self._settle()


async def replace(control: Control, text: str, *, is_secret: bool, by_keys: bool = True) -> None:
    if is_secret and text:
        # Keys go wherever the focus is, and another origin's frame can take the focus.
        await control.call("insertText", text)
        return await control.press("Shift")  # for scripts that check the field when a key is released
    # Backspace in an empty box removes the last choice of a multiple dropdown.
    if await control.call("selectText") and not text:
        await control.press("Backspace")
    return await keyboard.insert(control.tab, text, keyed=_KEYED_CHARACTERS if by_keys else 0)


async def _replace_slowly(control: Control, text: str, field: Message) -> str:
    """A mask may move the caret a moment after each key, and may supply the start of the text itself.

    Gives the old text if that could not be cleared.
    """
    await replace(control, "", is_secret=False)
    await control.next_frame()
    emptied = await control.value() or ""
    supplied = max(length for length in range(len(text) + 1) if emptied.startswith(text[:length]))
    for character in text[supplied:]:
        await keyboard.insert(control.tab, character, keyed=1)
        await control.next_frame()
    return emptied if emptied == field["value"] else ""


def _fits(held: str, text: str, field: Message, fixed: str) -> bool:
    if field["password"]:
        return held == text
    if field["kind"] == "lines" and "\n" in text:
        return held.strip("\n") == text.strip("\n")
    if field["kind"] == "lines":
        return held.strip().casefold() == text.strip().casefold()
    return holds(held, text, fixed) or (not text and held == field["placeholder"])


async def _writable(control: Control) -> Message:
    field = await control.call("field")
    if advice := _ADVICE.get(field["kind"]):
        raise Refusal(f"element {control.ref} takes no text: {advice}")
    if field["readonly"]:
        raise Refusal(f"element {control.ref} is read-only: click it, which may open a picker")
    return field


async def _enter(control: Control, field: Message) -> None:
    point = await pointer.point_of(control.tab, control.ref, frame=control.frame)
    if not field["focused"]:
        await pointer.click(control.tab, point)
        await control.call("follow")


def _with_plain_breaks(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text)
