"""The browser's actions as a model is told of them, and the check of their arguments."""

import math
import re
from collections.abc import Callable, Mapping
from typing import Any, cast

from ....actions import Action
from ..errors import Refusal
from .keyboard import parse_modifiers

DESCRIPTION = (
    'You control a web browser. The page is Markdown-like text. A control reads [ref role "name" ="value" state], '
    "and a link adds (target). Act on a control by its ref number, in view or not; a new page has new refs. "
    "Of a long page you see the outline and the part in view."
)

ACTIONS = (
    Action("navigate", ("url",)),
    Action(
        "click",
        ("ref",),
        ("button", "keys"),
        'mostly ref alone; the mouse button "right" opens a context menu; keys are held, as "Control"',
    ),
    Action(
        "type",
        ("ref", "text"),
        help='replace the text, or set a slider; "" clears; in a one-line field a final \\n presses Enter; '
        "dates as YYYY-MM-DD",
    ),
    Action("edit", ("ref", "old", "text"), help='replace only the part old of the text; old "" appends'),
    Action("select", ("ref", "option"), help="choose in a dropdown by text; a list chooses several"),
    Action("press", ("keys",), help='such as "Enter" or "Control+a"'),
    Action("hover", ("ref",)),
    Action("scroll", ("direction",), ("ref",), "up, down, left, right, top or bottom; ref scrolls an inner area"),
    Action("read", ("query",), help="find matching text and controls anywhere in the page"),
    Action("back"),
    Action("forward"),
    Action("wait", ("seconds",)),
    Action("dialog", ("accept",), ("text",), "answer an open confirm or prompt"),
    Action("switch_tab", ("index",)),
    Action("close_tab", ("index",)),
    Action("upload", ("ref", "path")),
    Action("drag", ("ref", "to"), help="each is a ref or a point [x, y]"),
    Action("double_click", ("ref",)),
    Action("click_at", ("x", "y"), help="a point of the view, in pixels"),
    Action("maximize", help="enlarge the window"),
)
DIRECTIONS = ("up", "down", "left", "right", "top", "bottom")
_BUTTONS = ("left", "right", "middle")


def checked_arguments(name: str, given: Mapping[str, object]) -> dict[str, Any]:
    """The arguments in the types that the action takes. Models write numbers as text, and text as numbers."""
    action = next((action for action in ACTIONS if action.name == name), None)
    if action is None:
        raise Refusal(f"there is no action {name!r}: use {', '.join(action.name for action in ACTIONS)}")
    present = {key: value for key, value in given.items() if value is not None}
    if not set(action.required) <= present.keys() <= {*action.required, *action.optional}:
        raise Refusal(f"wrong arguments for {name}: the form is {action}")
    arguments: dict[str, Any] = {}
    for key, value in present.items():
        read, expected = _OWN_READERS.get((name, key), _READERS[key])
        try:
            arguments[key] = read(value)
        except (ValueError, TypeError, OverflowError):
            raise Refusal(f"{key} must be {expected}, not {value!r}") from None
    return arguments


def _number(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float | str) or not math.isfinite(float(value)):
        raise ValueError
    return float(value)


def _whole(value: object) -> int:
    number = _number(value.strip("[] ") if isinstance(value, str) else value)
    if not number.is_integer():
        raise ValueError
    return int(number)


def _text(value: object) -> str:
    if isinstance(value, bool) or not (isinstance(value, str | int | float) or hasattr(value, "__fspath__")):
        raise TypeError
    return str(value).encode(errors="replace").decode()


def _texts(value: object) -> list[str]:
    values = cast("list[object]", value) if isinstance(value, list | tuple) else [value]
    return [_text(one) for one in values]


def _truth(value: object) -> bool:
    return ["false", "true", "no", "yes", "0", "1"].index(str(value).lower()) % 2 == 1


def _place(value: object) -> int | tuple[float, float]:
    if isinstance(value, str) and "," in value:
        value = re.split(r",", value.strip("[]() "))
    if not isinstance(value, list | tuple):
        return _whole(value)
    x, y = cast("list[object]", value)
    return _number(x), _number(y)


def _one_of(words: tuple[str, ...]) -> tuple[Callable[[object], str], str]:
    return lambda value: words[words.index(_text(value).strip().lower())], f"one of {', '.join(words)}"


def _held_keys(value: object) -> str:
    return "+".join(parse_modifiers("+".join(_texts(value))))


_READERS: dict[str, tuple[Callable[[object], object], str]] = {
    **dict.fromkeys(("url", "text", "old", "keys", "query"), (_text, "text")),
    **dict.fromkeys(("x", "y", "seconds"), (_number, "a number")),
    **dict.fromkeys(("option", "path"), (_texts, "text or a list of texts")),
    "ref": (_whole, "a control's number"),
    "index": (_whole, "a tab's number"),
    "accept": (_truth, "true or false"),
    "to": (_place, "a control's number or a point [x, y]"),
    "direction": _one_of(DIRECTIONS),
    "button": _one_of(_BUTTONS),
}
_OWN_READERS = {("drag", "ref"): _READERS["to"], ("click", "keys"): (_held_keys, "text or a list of texts")}
