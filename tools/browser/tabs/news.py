"""What has happened in the browser since the current action began."""

import asyncio
from dataclasses import dataclass, field


class Standstill:
    """While a write is held, an action waits and its clocks stop."""

    def __init__(self) -> None:
        self.waiters = 0
        self._over = asyncio.Event()
        self._over.set()

    @property
    def is_on(self) -> bool:
        return not self._over.is_set()

    @is_on.setter
    def is_on(self, value: bool) -> None:
        self._over.clear() if value else self._over.set()

    async def wait(self) -> bool:
        """Whether it had to."""
        was_on = self.is_on
        self.waiters += 1
        try:
            while self.is_on:
                await self._over.wait()
        finally:
            self.waiters -= 1
        return was_on


@dataclass
class News:
    notes: list[str] = field(default_factory=list[str])
    alerts: list[str] = field(default_factory=list[str])  # the messages of alert() boxes, which close by themselves
    downloads: list[str] = field(default_factory=list[str])
    problem: str | None = None  # makes the action a failure
    wrote: bool = False
    changed: bool = False  # in a way that the page's text may not show
    cautions: list[str] = field(default_factory=list[str])  # about the page as it is now, for the observation's head
    standstill: Standstill = field(default_factory=Standstill)

    def note(self, text: str) -> None:
        if text not in self.notes and len(self.notes) < 6:
            self.notes.append(text)

    def fail(self, problem: str) -> None:
        self.problem = self.problem or problem

    def clear(self) -> None:
        self.notes, self.alerts, self.problem, self.wrote, self.changed = [], [], None, False, False
        self.downloads = []
