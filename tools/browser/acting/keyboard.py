"""Key names, and the events that a real keyboard would send for them."""

import re
from collections.abc import AsyncGenerator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

from ..errors import Refusal
from ..tabs.connection import Message
from ..tabs.tab import Tab

_MODIFIERS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}
_CODES = {
    **{"Backspace": 8, "Tab": 9, "Enter": 13, "Shift": 16, "Control": 17, "Alt": 18, "Escape": 27, "Space": 32},
    **{"PageUp": 33, "PageDown": 34, "End": 35, "Home": 36, "Insert": 45, "Delete": 46, "Meta": 91},
    **{"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40},
    **{f"F{number}": 111 + number for number in range(1, 13)},
}
_NAMES = {
    **{name.lower(): name for name in _CODES},
    **{"ctrl": "Control", "cmd": "Meta", "command": "Meta", "option": "Alt", "esc": "Escape", "del": "Delete"},
    **{"return": "Enter", "numpadenter": "Enter", "\n": "Enter", "\r": "Enter", " ": "Space", "spacebar": "Space"},
    **{"\t": "Tab", "up": "ArrowUp", "down": "ArrowDown", "left": "ArrowLeft", "right": "ArrowRight"},
}
_PUNCTUATION = {
    **{";:": ("Semicolon", 186), "=+": ("Equal", 187), ",<": ("Comma", 188), "-_": ("Minus", 189)},
    **{".>": ("Period", 190), "/?": ("Slash", 191), "`~": ("Backquote", 192), "[{": ("BracketLeft", 219)},
    **{"\\|": ("Backslash", 220), "]}": ("BracketRight", 221), "'\"": ("Quote", 222)},
}
# On macOS these shortcuts belong to the menu bar, so they must be named.
_EDITING = {"a": "selectAll", "c": "copy", "x": "cut", "v": "paste", "z": "undo"}
_MOST_CHORDS = 100


@dataclass(frozen=True)
class Chord:
    key: str
    modifiers: tuple[str, ...] = ()

    @property
    def may_use_clipboard(self) -> bool:
        return bool(self.modifiers) and self.key.lower() in ("c", "x", "v", "insert", "delete")


def parse_keys(keys: str) -> list[Chord]:
    """`Control+a`, or several such with spaces between them."""
    chords: list[Chord] = []
    for written in re.sub(r"(?<=\w) *\+ *(?=\S)", "+", keys).split() or ([keys] if keys else []):
        *held, last = [_NAMES.get(part.lower(), part) for part in re.split(r"(?<=[^+])\+", written)]
        if any(name not in _MODIFIERS for name in held) or (len(last) != 1 and last not in _CODES):
            raise Refusal(f"unknown key {written!r}: use names such as Enter, Tab, ArrowDown or Control+a, or type()")
        chords.append(Chord(last, tuple(held)))
    if not 0 < len(chords) <= _MOST_CHORDS:
        raise Refusal(f"keys must name from 1 to {_MOST_CHORDS} keys")
    return chords


def parse_modifiers(keys: str) -> list[str]:
    """`Control`, or several as in `Control+Shift`."""
    names = [_NAMES.get(part.lower(), part) for part in re.split(r"[\s+,]+", keys) if part]
    if any(name not in _MODIFIERS for name in names):
        raise Refusal(f"the keys held in a click must be among {', '.join(_MODIFIERS)}, not {keys!r}")
    return list(dict.fromkeys(names))


@asynccontextmanager
async def holding(tab: Tab, modifiers: Sequence[str]) -> AsyncGenerator[int]:
    """Gives the flags that other events carry meanwhile."""
    flags = sum(_MODIFIERS[name] for name in modifiers)
    await tab.send_all("Input.dispatchKeyEvent", [{**_key(name, flags), "type": "rawKeyDown"} for name in modifiers])
    try:
        yield flags
    finally:
        for name in reversed(modifiers):  # not awaited, since the click may have opened a dialog
            tab.connection.post("Input.dispatchKeyEvent", tab.session, type="keyUp", **_key(name, 0))


async def press(tab: Tab, chord: Chord) -> None:
    await tab.send_all("Input.dispatchKeyEvent", _events(chord))


async def insert(tab: Tab, text: str, *, keyed: int) -> None:
    """At most the last `keyed` characters come as key presses, and the rest at once."""
    # Enter and Tab as keys would send a message or leave the field.
    keys = re.split(r"[\x00-\x1f]|[^\x00-\u02ff]", text[max(len(text) - keyed, 0) :])[-1]
    if at_once := text.removesuffix(keys):
        await tab.send("Input.insertText", text=at_once)
    chords = [Chord("Space" if character == " " else character) for character in keys]
    if text and not keys:
        chords = [Chord("Shift")]  # for scripts that check the field when a key is released
    await tab.send_all("Input.dispatchKeyEvent", [event for chord in chords for event in _events(chord)])


def _events(chord: Chord) -> list[Message]:
    flags = sum({_MODIFIERS[name] for name in chord.modifiers})
    is_shortcut = bool(flags & ~_MODIFIERS["Shift"])
    key = chord.key
    if len(key) == 1 and chord.modifiers:
        key = key.upper() if "Shift" in chord.modifiers else key.lower()
    text = "" if is_shortcut else {"Enter": "\r", "Space": " "}.get(key, key if len(key) == 1 else "")
    down = {**_key(key, flags), "type": "keyDown" if text else "rawKeyDown", "text": text}
    if chord.modifiers in (("Control",), ("Meta",)) and key in _EDITING:
        down["commands"] = [_EDITING[key]]
    return [
        *({**_key(name, flags), "type": "rawKeyDown"} for name in chord.modifiers),
        down,
        {**_key(key, flags), "type": "keyUp"},
        *({**_key(name, 0), "type": "keyUp"} for name in reversed(chord.modifiers)),
    ]


def _key(key: str, flags: int) -> Message:
    if key in _CODES:
        code, number = key + "Left" * (key in _MODIFIERS), _CODES[key]
    elif key.isascii() and key.isalnum():
        code, number = ("Digit" if key.isdigit() else "Key") + key.upper(), ord(key.upper())
    else:
        code, number = next((named for pair, named in _PUNCTUATION.items() if key in pair), ("", 0))
    return {"key": " " if key == "Space" else key, "code": code, "windowsVirtualKeyCode": number, "modifiers": flags}
