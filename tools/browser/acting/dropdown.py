"""A scripted dropdown: opening it, finding an option by looking, searching and scrolling, and closing it."""

from contextlib import suppress

from ...secrets import Vault
from ..errors import Refusal
from .control import Control, Settle
from .fields import replace
from .matching import Choice, closest, exact

_MOST_SCROLLS = 400


class Dropdown:
    def __init__(self, control: Control, vault: Vault, settle: Settle, *, is_open: bool) -> None:
        self._control, self._vault, self._settle = control, vault, settle
        self._was_open = self._is_open = is_open
        self._drawn: list[Choice] = []
        self.met: list[Choice] = []
        self._search: Control | None = None
        self._typed_over: str | None = None  # what the search box held before we typed in it
        self.takes_one = False

    async def find(self, wanted: str) -> Choice | None:
        """Leaves the option drawn, so that it can be clicked."""
        await self._open()
        if found := exact(wanted, self._drawn):
            return found
        # A search may know only the name in "Oslo (OSL)".
        for query in dict.fromkeys([wanted.strip(), *wanted.replace(",", " ").split()[:1]]) if self._search else ():
            await self._type(query)
            if found := await self._scroll_to(wanted):
                return found
        await self._take_back_query()
        return await self._scroll_to(wanted)

    async def click(self, choice: Choice) -> None:
        option = self._control._replace(ref=await self._control.call("nameChoice", self._drawn.index(choice)))
        try:
            await option.click()
        except Refusal as refusal:
            raise Refusal(str(refusal).replace(f"element {option.ref}", f"the option {choice.text!r}")) from None
        await self._settle()
        self._is_open = bool(await self._control.ask("isDropdownOpen"))
        if not self._is_open:
            self._typed_over = None  # the box may now show the choice

    async def leave(self) -> None:
        """As it was found. Many widgets save their choices as they close."""
        with suppress(Refusal):
            await self._take_back_query()
        if self._was_open:
            return
        ways = [self._escape, self._control.click, self._blur]
        if await self._control.ask("isDropdownInDialog"):  # which Escape may close too
            ways = [self._blur, self._control.click, self._escape]
        for way in ways:
            if not await self._control.ask("isDropdownOpen"):
                break
            with suppress(Refusal):
                await way()
                await self._settle()
        self._is_open = False

    async def _escape(self) -> None:
        await self._control.press("Escape")

    async def _blur(self) -> None:
        await self._control.ask("leaveDropdown")

    async def _open(self) -> None:
        if self._is_open:
            return await self._look()
        # The first click may close a list that was open without saying so.
        for _ in range(2):
            await self._control.call("noteClosedDropdown")
            await self._control.click()
            await self._settle()
            await self._look()
            if self._drawn or self._search or not await self._control.call("hasHiddenRows"):
                break
        if not self._drawn and await self._control.call("waitsForArrowKey"):
            await self._control.press("ArrowDown")
            await self._settle()
            await self._look()
        self._is_open = True
        return None

    async def _look(self) -> None:
        listed = await self._control.call("listChoices")
        redact = self._vault.redact
        self._drawn = [
            Choice.model_validate(row | {"text": redact(row["text"]), "parts": list(map(redact, row["parts"]))})
            for row in listed["choices"]
        ]
        if self._typed_over is None or not self.met:  # a search may only say "No results"
            self.met += self._drawn
        self._search = listed["search"] and self._control._replace(ref=listed["search"])
        self.takes_one = listed["takesOne"]

    async def _type(self, query: str) -> None:
        if not self._search or (held := await self._search.value()) == query:
            return
        if self._typed_over is None:
            self._typed_over = held
        await replace(self._search, query, is_secret=False)
        await self._settle()
        await self._look()

    async def _take_back_query(self) -> None:
        if self._typed_over is not None:
            await self._type(self._typed_over)
            self._typed_over = None

    async def _scroll_to(self, wanted: str) -> Choice | None:
        """Through the whole list, since the option with that very text may come after one that is merely like it."""
        passed = list(self._drawn)
        if found := await self._scroll_until_drawn(wanted, passed):
            return found
        like = closest(wanted, passed)
        return like and await self._scroll_until_drawn(like.text, [])

    async def _scroll_until_drawn(self, text: str, passed: list[Choice]) -> Choice | None:
        for turn in range(_MOST_SCROLLS):
            if found := exact(text, self._drawn):
                return found
            before, has_moved = self._drawn, await self._control.call("scrollChoices", turn == 0)
            if turn and not has_moved:
                await self._settle()  # more may be loaded at the end
            await self._look()
            passed += self._drawn
            if turn and not has_moved and self._drawn == before:
                break
        return None
