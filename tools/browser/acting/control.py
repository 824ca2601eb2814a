"""A control that is being worked on."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, NamedTuple

from ..errors import DialogOpen, ProtocolError, Refusal
from ..seeing.snapshot import Snapshot
from ..tabs.tab import Frame, Tab
from . import keyboard, pointer
from .keyboard import Chord

Settle = Callable[[], Awaitable[None]]
Look = Callable[[Tab], Awaitable[Snapshot]]


class Control(NamedTuple):
    tab: Tab
    frame: Frame
    ref: int  # negative for a part that the page's script has named for one action, such as an option

    @classmethod
    async def find(cls, tab: Tab, ref: int) -> "Control":
        return cls(tab, await pointer.frame_of(tab, ref), ref)

    async def call(self, name: str, *args: Any) -> Any:
        """A page function whose first argument is the ref."""
        return await self.tab.call(name, self.ref, *args, frame=self.frame)

    async def ask(self, name: str, *args: Any) -> Any:
        """As `call`, but None when the page has moved on, as it may after a last digit or a choice."""
        with suppress(Refusal, ProtocolError, DialogOpen):
            return await self.call(name, *args)
        return None

    async def value(self) -> str | None:
        return await self.ask("fieldValue")

    async def click(self) -> None:
        await pointer.click(self.tab, await pointer.point_of(self.tab, self.ref, frame=self.frame))

    async def press(self, key: str, *modifiers: str) -> None:
        await keyboard.press(self.tab, Chord(key, modifiers))

    async def next_frame(self) -> None:
        await self.ask("nextFrame")
