"""Code and rich-text editors. They keep their text in a model of their own, and draw a part of it.

They also indent, close brackets and complete words as keys arrive. What all of them leave alone is a paste, and what
all of them answer in full is a copy. Both are sent as events, and no clipboard is involved.
"""

import re
from contextlib import suppress

from ..errors import Refusal
from ..tabs.connection import Message
from . import keyboard
from .control import Control, Settle
from .formats import has_lines, same_lines
from .markup import as_html, unmarked


class Editor:
    """One that has the focus. `replace` and `replace_part` give None, or the wrong text that they have taken back."""

    def __init__(self, control: Control, settle: Settle, *, is_secret: bool) -> None:
        self._control, self._settle, self._is_secret = control, settle, is_secret
        self._was_formatted = False

    async def read(self) -> str:
        return (await self._content())["text"]

    async def is_rich(self) -> bool:
        return (await self._content())["html"] is not None

    async def replace(self, text: str) -> str | None:
        before = await self._content()
        self._was_formatted = await self._control.call("isFormatted")
        ways = [self._paste_formatted, self._paste, self._write]
        if self._is_secret:
            ways = [self._paste, self._paste]
        elif "\n" not in text and unmarked(text) == text and before["html"] is not None:
            ways = [self._write, self._paste_formatted, self._paste]  # keys bring up mentions and commands
        held = ""
        for way in ways:
            await self._select_all()
            await (way(text) if text else self._delete_selection())
            await self._settle()
            drawn = await self._control.ask("drawnText")
            if drawn is None or (drawn["text"] == text and drawn["mayBeWhole"]):
                return None
            if drawn["isSplit"]:
                return self._check_split(drawn["text"], text, unmarked(text))
            now = await self._content()
            held = now["text"]
            if held == text or (
                now["html"] is not None and (same_lines(held, text) or same_lines(held, unmarked(text)))
            ):
                return None
        await self._put_back(before)
        return held

    async def replace_part(self, old: str, text: str) -> str | None:
        """In rich text, whose other parts keep their formatting."""
        before = await self._content()
        plain = text if self._is_secret else unmarked(text)
        # Marks that both have are the formatting that is there already.
        adds_formatting = plain != text and _marks(text) != _marks(old)
        part = await self._control.call("selectPart", old, plain if adds_formatting else text, not adds_formatting)
        if not part["places"]:
            part = await self._control.call("selectPart", unmarked(old), plain, not adds_formatting)
        self.require_one_place(self._control, part["places"])
        await self._control.next_frame()  # editors learn of a selection by an event
        if not part["inserted"]:
            await self._delete_selection()
        elif self._is_secret:
            await self._paste(part["inserted"])
        elif adds_formatting:
            if (marked := text.lstrip("\n")) != text:
                await self._write("\n")
            await self._control.call("pasteAtFocus", marked, await self._html(marked), True)
        else:
            await self._write(part["inserted"], keys=False)
        await self._settle()
        drawn = await self._control.ask("drawnText")
        if drawn is None or same_lines(drawn["text"], part["expected"]):
            return None
        if drawn["isSplit"]:
            return self._check_split(drawn["text"], part["expected"])
        await self._put_back(before)
        return drawn["text"]

    def _check_split(self, drawn: str, *readings: str) -> None:
        """A block editor has made new fields of the text, so there is no longer one to write in again."""
        if not any(has_lines(drawn, text) for text in readings):
            raise Refusal(f'the editor changed the text of element {self._control.ref}: "Control+z" may undo it')

    @staticmethod
    def require_one_place(control: Control, places: int) -> None:
        if not places:
            raise Refusal(f"element {control.ref} does not hold that text: give a part of it exactly")
        if places > 1:
            raise Refusal(f"element {control.ref} holds that text {places} times: give more of what is around it")

    async def _content(self) -> Message:
        """The whole text, and for rich text its HTML."""
        await self._select_all()
        content = await self._control.call("editorContent")
        if await self._control.call("hasSelection"):
            await self._control.press("ArrowRight")  # or the next key would wipe it all
        return content

    async def _select_all(self) -> None:
        if await self._control.call("prepareToSelectAll"):
            await self._control.next_frame()
            await self._control.press("a", "Control")
            await self._control.call("keepSelectionInside")
        await self._control.next_frame()

    async def _delete_selection(self) -> None:
        if await self._control.call("hasSelection"):  # or Backspace would join this block to the one before
            await self._control.press("Backspace")

    async def _paste(self, text: str) -> None:
        await self._control.call("pasteInto", text, None)

    async def _paste_formatted(self, text: str) -> None:
        # A bare editable box may hold Markdown's source, unless it was formatted before.
        is_formatted = unmarked(text) != text and self._was_formatted
        await self._control.call("pasteAtFocus", text, await self._html(text), is_formatted)

    async def _html(self, text: str) -> str:
        return as_html(text, keeps_empty_lines=not await self._control.call("paragraphsStandApart"))

    async def _write(self, text: str, *, keys: bool = True) -> None:
        for index, line in enumerate(text.split("\n")):
            if index:
                if keys_to_break := await self._control.call("breakParagraph"):
                    await self._control.press(*keys_to_break)
                await self._control.next_frame()
            await keyboard.insert(self._control.tab, line, keyed=len(line.rpartition(" ")[2]) if keys else 0)

    async def _put_back(self, before: Message) -> None:
        with suppress(Refusal):
            if await self.read() != before["text"]:
                await self._select_all()
                await self._delete_selection()
                if before["text"]:
                    await self._control.call("pasteInto", before["text"], before["html"])
                await self._settle()


def _marks(text: str) -> str:
    return "".join(re.findall(r"(?m)^(?:#+|>|-|\d+\.) |[*~`]|\]\(\S*\)", text))
