"""Key names, and the events that a real keyboard would send for them."""

import re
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


async def press(tab: Tab, chord: Chord) -> None:
    await tab.send_all("Input.dispatchKeyEvent", _events(chord))


async def write(tab: Tab, text: str) -> None:
    """One key press for each character."""
    chords = [Chord("Space" if character == " " else character) for character in text]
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
