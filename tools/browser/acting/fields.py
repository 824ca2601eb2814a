"""Typing, choosing and uploading. Each is read back, and undone when it did not hold."""

import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from pathlib import Path

from ....state import Element
from ..errors import DialogOpen, ProtocolError, Refusal
from ..options import Options
from ..seeing.snapshot import Snapshot, clip
from ..tabs.connection import Message
from ..tabs.tab import Frame, Tab
from . import keyboard, pointer
from .keyboard import Chord

_KEYED_CHARACTERS = 60  # of longer text only the end is typed key by key
_MOST_STEPS = 500
_CHOICE_ROLES = ("option", "menuitem", "menuitemradio", "menuitemcheckbox", "treeitem", "clickable")


class Fields:
    def __init__(
        self, options: Options, settle: Callable[[], Awaitable[None]], look: Callable[[Tab], Awaitable[Snapshot]]
    ) -> None:
        self._options, self._vault, self._settle, self._look = options, options.vault, settle, look

    async def type(self, tab: Tab, ref: int, text: str) -> None:
        frame = await pointer.frame_of(tab, ref)
        field = await tab.call("field", ref, frame=frame)
        kind, text = field["kind"], re.sub(r"\r\n?", "\n", text)
        if kind in ("select", "file", "other"):
            advice = {"select": "use select()", "file": "use upload()", "other": "click it, or choose a textbox"}[kind]
            raise Refusal(f"element {ref} takes no text: {advice}")
        if field["readonly"]:
            raise Refusal(f"element {ref} is read-only: click it, which may open a picker")
        submits = kind != "lines" and text.endswith("\n")
        text = text.rstrip("\n") if submits else text
        if kind != "lines" and "\n" in text:
            raise Refusal(f"element {ref} holds one line, but the text has several")
        wanted = self._vault.reveal(text, frame.origin)
        if 1 < field["maxLength"] < len(wanted):
            raise Refusal(f"element {ref} takes at most {field['maxLength']} characters")
        point = await pointer.point_of(tab, ref)
        if kind == "picked":
            await self._pick(tab, frame, ref, wanted)
        elif kind == "stepper":
            await self._step(tab, frame, ref, wanted)
        else:
            if not field["focused"]:
                await pointer.click(tab, point)
                await tab.call("follow", ref, frame=frame)
            await self._write(tab, frame, ref, wanted, field, is_secret=wanted != text)
        if submits:
            await keyboard.press(tab, Chord("Enter"))
            await self._settle()

    async def select(self, tab: Tab, ref: int, wanted: list[str]) -> None:
        frame = await pointer.frame_of(tab, ref)
        field = await tab.call("field", ref, frame=frame)
        point = await pointer.point_of(tab, ref)
        if field["kind"] != "select":
            return await self._select_in_widget(tab, ref, wanted, point, takes_text=field["kind"] == "line")
        listed = await tab.call("options", ref, frame=frame)
        if len(wanted) != 1 and not listed["multiple"]:
            raise Refusal(f"element {ref} takes exactly one option")
        texts = [self._vault.redact(text) for text, _, _ in listed["options"]]
        indexes: list[int] = []
        for option in wanted:
            index = _match(option, texts, [value for _, value, _ in listed["options"]])
            if index is None:
                raise Refusal(f"element {ref} has no option {option!r}: it has {_listing(texts)}")
            if listed["options"][index][2]:
                raise Refusal(f"the option {texts[index]!r} is disabled")
            indexes.append(index)
        chosen = await tab.call("choose", ref, indexes, frame=frame)
        await self._settle()
        held = await _value(tab, frame, ref)
        if held is not None and held != chosen:
            raise Refusal(f"the choice did not stick: element {ref} shows {held!r}")
        return None

    async def upload(self, tab: Tab, ref: int, paths: list[str]) -> None:
        files = [str(self._listed_file(path)) for path in paths]
        frame = await pointer.frame_of(tab, ref)
        if (await tab.call("field", ref, frame=frame))["kind"] == "file":
            if len(files) > 1 and not await tab.call("takesSeveral", ref, frame=frame):
                raise Refusal(f"element {ref} takes one file")
            handle = await tab.run("(ref) => __sira.fieldOf(ref)", [{"value": ref}], frame)
            await tab.send("DOM.setFileInputFiles", frame, files=files, objectId=handle["objectId"])
            return await self._settle()
        element = (await self._look(tab)).elements.get(ref)
        if not element or element.submits or element.role not in ("button", "clickable", "dropzone"):
            raise Refusal(f"element {ref} is neither a file input nor a button that opens one")
        point = await pointer.point_of(tab, ref)
        await tab.send("Page.setInterceptFileChooserDialog", frame, enabled=True)
        try:
            await pointer.click(tab, point)
            await self._settle()
        finally:
            await tab.send("Page.setInterceptFileChooserDialog", frame, enabled=self._options.is_unattended)
        chooser, tab.file_chooser = tab.file_chooser, None
        if not chooser:
            raise Refusal(f"element {ref} was clicked, but asked for no file")
        await tab.connection.send("DOM.setFileInputFiles", chooser[0], files=files, backendNodeId=chooser[1])
        return await self._settle()

    def _listed_file(self, written: str) -> Path:
        listed = self._options.upload_paths
        by_name = [path for path in listed if path.name == written] + [path / written for path in listed]
        with suppress(OSError, ValueError, RuntimeError):
            for candidate in (Path(written).expanduser(), *by_name):
                path = candidate.resolve()  # a link inside a listed folder may point out of it
                if path.is_file() and any(path.is_relative_to(allowed) for allowed in listed):
                    return path
        raise Refusal(f"{written} is not among the files that may be uploaded: {', '.join(map(str, listed)) or 'none'}")

    async def _write(self, tab: Tab, frame: Frame, ref: int, text: str, before: Message, is_secret: bool) -> None:
        is_code_box = before["maxLength"] == 1 and len(text) > 1
        held = None
        # An editor may rebuild itself at the first key, and lose it. By the second attempt it has.
        for _ in range(2):
            await self._replace(tab, frame, ref, text, is_secret, is_code_box)
            await self._settle()
            held = await tab.call("spreadValue", ref, frame=frame) if is_code_box else await _value(tab, frame, ref)
            if held is None or _holds(held, text, before):
                return
        with suppress(Refusal):
            await self._replace(tab, frame, ref, before["value"], before["password"], False)
            await self._settle()
        shown = "other text" if before["password"] or is_secret else repr(clip(self._vault.redact(held or ""), 100))
        raise Refusal(f"the text did not stick: element {ref} held {shown}")

    async def _replace(self, tab: Tab, frame: Frame, ref: int, text: str, is_secret: bool, is_code_box: bool) -> None:
        if is_secret and text:
            # Keys go wherever the focus is, and another origin's frame can take the focus.
            for index, piece in enumerate(text if is_code_box else [text]):
                await tab.call("insertText", ref, piece, index, frame=frame)
            await keyboard.press(tab, Chord("Shift"))  # for scripts that check the field when a key is released
            return
        await tab.call("selectText", ref, frame=frame)
        if not text:
            await keyboard.press(tab, Chord("Backspace"))
        # Enter and Tab as keys would send a message or leave the field.
        keyed = re.split(r"[\x00-\x1f]|[^\x00-\u02ff]", text[-_KEYED_CHARACTERS:])[-1]
        if inserted := text[: len(text) - len(keyed)]:
            await tab.send("Input.insertText", text=inserted)
        await keyboard.write(tab, keyed or "")
        if text and not keyed:
            await keyboard.press(tab, Chord("Shift"))

    async def _pick(self, tab: Tab, frame: Frame, ref: int, text: str) -> None:
        picked = await tab.call("pick", ref, text, frame=frame)
        await self._settle()
        held = await _value(tab, frame, ref)
        if held is not None and held != picked:
            raise Refusal(f"the value did not stick: element {ref} holds {held!r}")

    async def _step(self, tab: Tab, frame: Frame, ref: int, text: str) -> None:
        """A scripted slider moves by arrow keys."""
        if not re.fullmatch(r"-?\d+(\.\d+)?", text.strip()):
            raise Refusal(f"element {ref} takes a number")

        async def move_to(goal: float) -> float:
            value = float(await _value(tab, frame, ref) or 0)
            rising = goal > value
            for _ in range(_MOST_STEPS):
                if value == goal or (value < goal) != rising:
                    break
                await keyboard.press(tab, Chord("ArrowRight" if rising else "ArrowLeft"))
                if value == float(await _value(tab, frame, ref) or 0):
                    await tab.call("nextFrame", frame=frame)
                previous, value = value, float(await _value(tab, frame, ref) or 0)
                if value == previous:
                    break
            return value

        await tab.call("focus", ref, frame=frame)
        start = float(await _value(tab, frame, ref) or 0)
        reached = await move_to(float(text))
        if reached != float(text):
            await move_to(start)
            raise Refusal(f"element {ref} cannot be set to {text} by keys, only to {reached:g}: try drag()")
        await self._settle()

    async def _select_in_widget(
        self, tab: Tab, ref: int, wanted: list[str], point: pointer.Point, takes_text: bool
    ) -> None:
        before = await self._look(tab)
        widget = before.elements.get(ref)
        if not widget or widget.submits or widget.href or widget.role in ("checkbox", "radio", "file", "switch"):
            raise Refusal(f"element {ref} is not a dropdown: click it")
        if len(wanted) != 1:
            raise Refusal(f"element {ref} takes one option at a time")
        if widget.options:  # a text field with a list of suggestions
            return await self.type(tab, ref, wanted[0].strip())

        async def choices() -> list[Element]:
            elements = (await self._look(tab)).elements.values()
            offered = [one for one in elements if one.role in _CHOICE_ROLES and one.ref != ref]
            return [one for one in offered if one.ref not in before.elements] or [
                one for one in offered if one.role == "option"
            ]

        if "expanded" not in before.states.get(ref, ()):
            await pointer.click(tab, point)
            await self._settle()
        offered = await choices()
        needs_search = takes_text and not widget.readonly and _match(wanted[0], [one.name for one in offered]) is None
        if needs_search:
            await self.type(tab, ref, wanted[0].strip())
            offered = await choices() or offered
        index = _match(wanted[0], [one.name for one in offered])
        if index is None:
            if needs_search:
                await self.type(tab, ref, widget.value or "")
            await keyboard.press(tab, Chord("Escape"))
            raise Refusal(f"element {ref} offers no option {wanted[0]!r}: it has {_listing([o.name for o in offered])}")
        await pointer.click(tab, await pointer.point_of(tab, offered[index].ref))
        return await self._settle()


async def _value(tab: Tab, frame: Frame, ref: int) -> str | None:
    """None when the page has moved on, as it may after a last digit or a choice."""
    with suppress(Refusal, ProtocolError, DialogOpen):
        await tab.call("follow", ref, frame=frame)
        return (await tab.call("field", ref, frame=frame))["value"]
    return None


def _holds(held: str, wanted: str, before: Message) -> bool:
    """A field may format or complete what it is given, as in +1 (555) 010-0199, but must not lose any of it."""
    if held == wanted or before["password"]:
        return held == wanted
    if held.split() == wanted.split():
        return True
    if re.fullmatch(r"-?[\d,]*\.?\d+", wanted) and (amount := re.fullmatch(r"[$€£ ]*(-?[\d,]*\.?\d+)[ %€]*", held)):
        return float(amount[1].replace(",", "")) == float(wanted.replace(",", ""))
    have, want, old = (re.sub(r"[\W_]", "", text).casefold() for text in (held, wanted, before["value"]))
    if not want:
        return not have and not wanted.strip()  # an emptied mask still shows its pattern
    if have == want:
        return len(held) >= len(wanted.replace(" ", "")) or have.isdigit()
    return want in have and not (old and old in have.replace(want, "", 1))


def _match(wanted: str, texts: Sequence[str], values: Sequence[str] = ()) -> int | None:
    """The option with that text, else that value, else the only one that starts with those words."""
    folded, target = [" ".join(text.casefold().split()) for text in texts], " ".join(wanted.casefold().split())
    for candidates, key in ((texts, wanted), (folded, target), (values, wanted)):
        if key in candidates:
            return candidates.index(key)
    starting = [
        index for index, text in enumerate(folded) if target and re.match(rf"{re.escape(target)} ?[(,–-]", text)
    ]
    return starting[0] if len(starting) == 1 else None


def _listing(texts: Sequence[str]) -> str:
    return clip(", ".join(map(repr, texts)), 400) or "none"
