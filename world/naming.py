"""A control that is named by its role and words, since a page that was not seen yet has no refs."""

import re
from collections.abc import Callable

from ..ranking import words
from ..state import Command, Element, Page
from .elements import kind_of
from .procedures.calling import is_described

_TARGETS = ("ref", "to")
_QUOTED = re.compile(r"""\[?(?P<role>[a-z]+)?\s*(?:(["'])(?P<name>.*?)\2)?\s*(?:in\s+(["'])(?P<row>.*)\4)?\]?""", re.S)
_RIVALS_SHOWN = 4


def is_named(command: Command) -> bool:
    return is_described(command) or any(_is_a_name(command.args.get(argument)) for argument in _TARGETS)


def named(command: Command, page: Page, before: Page | None = None) -> Command:
    """With refs for its names. The ValueError says why a name fits no one control.

    Of two namesakes, the one that the page `before` lacked is meant.
    """
    names = {key: str(command.args[key]) for key in _TARGETS if _is_a_name(command.args.get(key))}
    refs = {key: _find(name, page, before).ref for key, name in names.items()}
    return Command(name=command.name, args={**command.args, **refs}) if refs else command


def _is_a_name(value: object) -> bool:
    return isinstance(value, str) and any(map(str.isalpha, value))


def _find(written: str, page: Page, before: Page | None) -> Element:
    found = next(filter(None, (_matches(*reading, page, before) for reading in _readings(written.strip(), page))), None)
    if not found:
        raise ValueError(f"this page has no {written}")
    if len(found) > 1 and not all(each.href and each.href == found[0].href for each in found):
        rivals = (f'[{each.ref} {each.role} "{each.name}"] in "{each.context[:60]}"' for each in found[:_RIVALS_SHOWN])
        raise ValueError(f"{len(found)} controls fit {written}, such as {', '.join(rivals)}")
    return found[0]


def _readings(written: str, page: Page) -> list[tuple[str, str, str]]:
    """As role, name and row. Without quotes, "link Sign in" can be read in several ways."""
    if (match := _QUOTED.fullmatch(written)) and (match["name"] is not None or match["row"]):
        return [(match["role"] or "", match["name"] or "", match["row"] or "")]
    first, _, rest = written.partition(" ")
    is_a_role = any(kind_of(each.role) == kind_of(first) for each in page.elements)
    wholes = [("", written), *([(first, rest)] if is_a_role else [])]
    split = [(role, *f" {text}".split(" in ", 1)) for role, text in wholes if " in " in f" {text}"]
    return [*((role, text, "") for role, text in wholes), *((role, name, row) for role, name, row in split)]


def _matches(role: str, name: str, row: str, page: Page, before: Page | None) -> list[Element]:
    wanted = words(name)
    alike = [each for each in page.elements if not role or kind_of(each.role) == kind_of(role) or _opens(role, each)]
    in_the_row = [each for each in alike if _holds(words(each.context), words(row))]
    fits: list[Callable[[Element], bool]] = [
        lambda each: wanted in (words(each.name), words(each.caption), _without_its_count(each)),
        lambda each: _is_a_field(each) and _holds(words(f"{each.name} {each.caption} {each.value or ''}"), wanted),
        lambda each: not _adds_a_deed(each) and _holds(words(each.name), wanted),
    ]
    found = next(filter(None, ([each for each in in_the_row if fit(each)] for fit in fits)), None) if wanted else None
    found = found or ([] if wanted else in_the_row)
    known = {(each.name, each.href) for each in (before.elements if before else [])}

    def is_new(element: Element) -> bool:
        """A new page's own link, or an item of the menu that has just opened. Not a control of a new row."""
        is_another_page = before is not None and before.url != page.url
        may_be_meant = bool(element.href) if is_another_page else before is not None and not element.context
        return may_be_meant and (element.name, element.href) not in known

    preferences: list[Callable[[Element], bool]] = [
        lambda each: not each.covered and not each.disabled,
        lambda each: each.role == role,
        is_new,
        lambda each: _plain(each.name) == _plain(name),
        lambda each: wanted in (words(each.name), words(each.caption)),
        lambda each: each.landmark == "dialog",
    ]
    for preference in preferences:
        found = [each for each in found if preference(each)] or found
    return found


def _without_its_count(element: Element) -> list[str]:
    """As in "Issues 110"."""
    return [word for word in words(element.name) if not word.isdigit()]


def _opens(role: str, element: Element) -> bool:
    """A dropdown that was not seen yet may turn out to be a button."""
    return role in ("combobox", "select") and element.role in ("button", "clickable")


def _is_a_field(element: Element) -> bool:
    return kind_of(element.role) in ("field", "toggle")


def _adds_a_deed(element: Element) -> bool:
    """ "Save and delete" is not "Save", while a link's words may be cut short."""
    return element.submits or (element.role == "button" and bool({"and", "or", "all"} & set(words(element.name))))


def _holds(text: list[str], part: list[str]) -> bool:
    return f" {' '.join(part)} " in f" {' '.join(text)} " or not part


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
