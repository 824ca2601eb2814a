"""Knowing a control by what it means, since refs change with every load."""

import hashlib
import json
import re
from collections.abc import Iterable
from urllib.parse import urldefrag

from ..controls import identity_of, path_of, same_control
from ..ranking import words
from ..state import Command, Element, Observation, Page

_REF = re.compile(r"\[\d+")
_KINDS = {
    **dict.fromkeys(("textbox", "searchbox", "combobox", "spinbutton", "listbox", "select"), "field"),
    **dict.fromkeys(("checkbox", "switch"), "toggle"),
    **dict.fromkeys(("button", "link", "menuitem", "tab", "clickable", "gridcell", "columnheader"), "pressable"),
}
_GOOD_MATCH, _CLEAR_LEAD = 0.5, 0.1


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:16]


def fingerprint(observation: Observation) -> str:
    """Equal when the same things are shown in the same way, also after a reload."""
    shown = _REF.sub("[", observation.text)
    return digest(observation.url, shown, observation.full_text, observation.dialog, values_of(observation.elements))


def values_of(elements: Iterable[Element]) -> list[tuple[str, str | None, bool | None]]:
    return [(each.name, each.value, each.checked) for each in elements if each.value or each.checked]


def kind_of(role: str) -> str:
    return _KINDS.get(role, role)


def target_of(command: Command, observation: Page, argument: str = "ref") -> Element | None:
    element = observation.element(command.args[argument]) if argument in command.args else None
    if element is None:
        return None
    twins = _twins(element, observation)
    return element.model_copy(update={"twin": (twins.index(element), len(twins))}) if len(twins) > 1 else element


def action_key(command: Command, target: Element | None) -> str:
    """Equal for the same action on the same control, whatever its ref."""
    arguments = {name: value for name, value in command.args.items() if name != "ref" or target is None}
    return digest(command.name, arguments, target and (identity_of(target), target.twin))


def destination(command: Command, target: Element | None, page_url: str) -> str | None:
    """The other page that a command opens, if it plainly opens one."""
    url = command.args.get("url") if command.name == "navigate" else command.name == "click" and target and target.href
    if not isinstance(url, str) or not url.startswith(("http://", "https://")):
        return None
    return None if urldefrag(url).url == urldefrag(page_url).url and not urldefrag(url).fragment else url


def locate(target: Element, observation: Observation) -> Element | None:
    """The control that means the same on this page. None when there is none, or no telling which."""
    twins = _twins(target, observation) or _twins(target, _by_captions(observation))
    index, count = target.twin or (0, 1)
    if twins:
        return observation.element(twins[index].ref) if len(twins) == count else None
    ranked = sorted(((_likeness(target, each), each) for each in observation.elements), key=lambda pair: -pair[0])
    if not ranked or ranked[0][0] < _GOOD_MATCH:
        return None
    best, found = ranked[0]
    rivals = [each for score, each in ranked[1:] if score > best - _CLEAR_LEAD]
    return found if all(each.href and each.href == found.href for each in rivals) else None


def retarget(
    command: Command, target: Element | None, observation: Observation, argument: str = "ref"
) -> Command | None:
    """The same command with this page's ref. None when its target is gone."""
    if target is None:
        return command
    found = locate(target, observation)
    return found and Command(name=command.name, args={**command.args, argument: found.ref})


def _twins(element: Element, observation: Page) -> list[Element]:
    return [each for each in observation.elements if same_control(element, each, exactly=True)]


def _by_captions(observation: Observation) -> Observation:
    """The first release named a control by what it shows, and its runs are still replayed."""
    renamed = [each.model_copy(update={"name": each.caption}) for each in observation.elements if each.caption]
    return observation.model_copy(update={"elements": renamed})


def _likeness(old: Element, new: Element) -> float:
    if kind_of(old.role) != kind_of(new.role):
        return 0.0
    name = max(_overlap(old.name, new.name), _overlap(old.name, new.caption))
    same_field = bool(old.field) and old.field == new.field and _KINDS.get(old.role) != "pressable"
    same_address = bool(old.href) and path_of(old.href) == path_of(new.href)
    # "Order 17" is not "Order 18", and "Save" is not "Save and delete": a name counts only when nothing is added.
    return (
        0.55 * (name == 1) + 0.1 * name + 0.5 * (same_field or same_address) + 0.3 * _overlap(old.context, new.context)
    )


def _overlap(first: str, second: str) -> float:
    one, other = set(words(first)), set(words(second))
    return len(one & other) / len(one | other) if one and other else float(bool(first) and first == second)
