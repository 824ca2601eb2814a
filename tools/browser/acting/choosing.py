"""`select`, in a native list or a scripted one. The choice is checked by what the control then shows."""

from ...secrets import Vault
from ..errors import Refusal
from ..seeing.changes import describe_changes
from ..seeing.snapshot import Snapshot
from ..tabs.news import News
from . import pointer
from .control import Control, Look, Settle
from .dropdown import Dropdown
from .fields import Fields
from .matching import Choice, closest, folded, listing

_NO_DROPDOWNS = ("checkbox", "radio", "file", "switch")


class Chooser:
    def __init__(self, vault: Vault, settle: Settle, look: Look, fields: Fields, news: News) -> None:
        self._vault, self._settle, self._look, self._fields, self._news = vault, settle, look, fields, news

    async def select(self, control: Control, wanted: list[str], page: Snapshot) -> None:
        """`page` is how the page is now."""
        if (await control.call("field"))["kind"] == "select":
            return await self._select_natively(control, wanted, page)
        widget = page.elements.get(control.ref)
        if widget and (widget.submits or widget.href or widget.role in _NO_DROPDOWNS):
            raise Refusal(f"element {control.ref} is not a dropdown: click it")
        if widget and widget.options and len(wanted) == 1:  # a text field with a list of suggestions
            return await self._fields.type(control, wanted[0].strip())
        return await self._select_in_widget(control, wanted, page)

    async def _select_natively(self, control: Control, wanted: list[str], page: Snapshot) -> None:
        listed = await control.call("options")
        if len(wanted) != 1 and not listed["multiple"]:
            raise Refusal(f"element {control.ref} takes exactly one option")
        if await control.call("hasWidget"):  # which would not learn of a change to the hidden list
            return await self._select_in_widget(control, wanted, page)
        await pointer.point_of(control.tab, control.ref, frame=control.frame)
        choices = [
            Choice(text=self._vault.redact(text), value=value, disabled=disabled)
            for text, value, disabled in listed["options"]
        ]
        indexes = [choices.index(_usable(control, option, closest(option, choices), choices)) for option in wanted]
        chosen = await control.call("choose", indexes)
        await self._settle()
        held = await control.value()
        # A list of commands, such as "Add filter", goes back to its caption once it has acted.
        if held is not None and held != chosen and not await self._has_acted(control, page):
            raise Refusal(f"the choice did not stick: element {control.ref} shows {held!r}")
        return None

    async def _select_in_widget(self, control: Control, wanted: list[str], page: Snapshot) -> None:
        if not wanted:
            raise Refusal(f"element {control.ref} needs an option: to take one away, click it or its remove button")
        state = await control.call("beginChoosing")
        dropdown = Dropdown(control._replace(ref=state["ref"]), self._vault, self._settle, is_open=state["isOpen"])
        held = await _shown(control) or set()
        try:
            if len(wanted) > 1:  # so that nothing is chosen unless all can be
                for option in wanted:
                    await self._find(control, dropdown, option, held)
                if dropdown.takes_one:
                    raise Refusal(f"element {control.ref} takes exactly one option")
            clicked = [choice for option in wanted if (choice := await self._choose(control, dropdown, option, held))]
        finally:
            await dropdown.leave()
        shown = await _shown(control)
        if shown is None:
            return
        # An option that had been chosen without saying so has just been taken away.
        if lost := [choice for choice in clicked if _is_among(choice, held) and not _is_among(choice, shown)]:
            for choice in lost:
                await self._choose(control, dropdown, choice.text, set())
            await dropdown.leave()
            shown = await _shown(control) or set()
        missing = [choice for choice in clicked if not _is_among(choice, shown)]
        if missing and missing != clicked and missing == clicked[:-1]:
            raise Refusal(f"element {control.ref} takes one option at a time, and now has {clicked[-1].text!r}")
        if missing and state["showsValue"] and not await self._has_acted(control, page):
            raise Refusal(f"the choice did not stick: element {control.ref} is as it was")

    async def _has_acted(self, control: Control, before: Snapshot) -> bool:
        """Whether the choice did something other than draw a complaint."""
        after = await self._look(control.tab)
        return after.alerts == before.alerts and (self._news.wrote or bool(describe_changes(before, after)))

    async def _choose(self, control: Control, dropdown: Dropdown, option: str, held: set[str]) -> Choice | None:
        """The option that was clicked, if one had to be."""
        choice = await self._find(control, dropdown, option, held)
        if choice is None or choice.chosen:
            self._news.note(f"{option!r} was already chosen")
            return None
        await dropdown.click(choice)
        self._news.changed = True
        self._news.note(f"chose {choice.text!r}")
        return choice

    async def _find(self, control: Control, dropdown: Dropdown, option: str, held: set[str]) -> Choice | None:
        """None for one that is chosen, and so no longer offered."""
        choice = await dropdown.find(option)
        if choice is None and folded(option) in held:
            return None
        return _usable(control, option, choice, dropdown.met)


def _usable(control: Control, option: str, choice: Choice | None, offered: list[Choice]) -> Choice:
    if choice is None:
        raise Refusal(f"element {control.ref} has no option {option!r}: it has {listing(option, offered)}")
    if choice.disabled and not choice.chosen:
        raise Refusal(f"the option {choice.text!r} is disabled")
    return choice


async def _shown(control: Control) -> set[str] | None:
    """The texts in and around the control. None when the page has moved on."""
    texts: list[str] | None = await control.ask("chosenTexts")
    if texts is None:
        return None
    return {folded(part) for text in texts for part in (text, *text.split(", "))}


def _is_among(choice: Choice, shown: set[str]) -> bool:
    return any(folded(text) in shown for text in (choice.text, *choice.parts[:1]))
