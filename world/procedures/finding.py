"""Finding a procedure's target on today's page. A control that is merely similar is not found."""

import re
from collections.abc import Callable
from typing import Literal

from ...state import Element, Page
from ..elements import kind_of
from .records import Target
from .shapes import has_shape, is_named_after, mark_of, parts_of, places_of, plain_words, stands_alone, without_count

COUNTING_ROLES = ("link", "tab")
_MENUS = ("nav", "footer", "header")
_ROW_START = 8  # words; a long row's context is cut short


def find(target: Target, page: Page) -> Element | None:
    """None if there is nothing to do. The ValueError says what differs."""
    found = fitting(target, page)
    if not found and target.dismisses:
        return None
    if not found:
        raise ValueError(f"this page has no {target}")
    preferences: list[Callable[[Element], bool]] = [
        lambda each: not each.covered and not each.disabled,
        lambda each: each.role == target.role,
        lambda each: field_mark(each) == target.field,
        lambda each: bool(each.href) and has_shape(each.href or "", target.leads_to),
        lambda each: each.landmark == target.landmark,
        lambda each: mark_of(each.context) == target.near,
    ]
    for preference in preferences:
        found = [each for each in found if preference(each)] or found
    if target.twin and len(found) == target.twin[1]:
        found = [found[target.twin[0]]]
    if len(found) > 1 and not all(_leads_away(each, page) and each.href == found[0].href for each in found):
        raise ValueError(f"{len(found)} controls fit {target}")
    return None if target.checked is not None and found[0].checked == target.checked else found[0]


def fitting(target: Target, page: Page) -> list[Element]:
    alike = [each for each in page.elements if kind_of(each.role) == kind_of(target.role)]
    found = [each for each in alike if _is_called(each, target)]
    if target.value:
        found = [each for each in found if each.role == target.role]
        found = [each for each in found if plain_words(each.name) == plain_words(target.value)] or found
    if not found and target.field and kind_of(target.role) == "field":
        found = [each for each in alike if field_mark(each) == target.field]
    if target.words:
        found = [each for each in found if each.role == target.role and field_mark(each) == target.field]
        named = [each for each in found if plain_words(each.name) == plain_words(target.words)]
        found = named or [each for each in found if _has_words(each, target.words)]
    return [each for each in found if all(_has_cell(each, cell, page) for cell in target.cells)]


def field_mark(element: Element) -> str:
    return mark_of_field(element.field)


def mark_of_field(name: str) -> str:
    return mark_of(re.sub(r"\d+", "", name)) if name else ""


def listing_of(target: Element | None, page: Page) -> Literal["no", "name", "row"]:
    """Whether it belongs to one of several records, and what tells it from the others' controls."""
    if target is None or target.landmark in _MENUS:
        return "no"
    kind = target.role, target.landmark, field_mark(target)
    alike = [e for e in page.elements if (e.role, e.landmark, field_mark(e)) == kind and e.ref != target.ref]
    others = [each for each in alike if target.context and each.context not in ("", target.context)]
    namesakes = [each for each in others if each.name == target.name and each.covered == target.covered]
    if not _leads_away(target, page):
        echoes_its_row = {*plain_words(target.name)[-1:]} <= {*plain_words(target.context)}
        is_one_of_a_kind = target.field and target.role in ("checkbox", "radio") and echoes_its_row
        is_named = bool(others) if is_one_of_a_kind else any(_name_their_rows(target, each) for each in others)
        return "row" if namesakes else "name" if is_named else "no"
    if any(_differing_part(target, each) for each in namesakes):
        return "row"
    siblings = [(each, part) for each in alike if (part := _differing_part(target, each))]
    if any(re.search(r"\d", part) for _, part in siblings) and not target.name.isdigit():
        return "name"
    is_in_a_menu = any(each.context == target.context for each, _ in siblings) or len(parts_of(target.href or "")) < 2
    rows = [each for each, _ in siblings if _is_part_of_its_row(each)]
    return "name" if len(rows) > 1 and _is_part_of_its_row(target) and not is_in_a_menu else "no"


def _is_called(element: Element, target: Target) -> bool:
    names = [element.name, *filter(None, [element.caption])]  # the first release named a control by its caption
    if target.value:
        return any(is_named_after(name, target.value, target.frame, target.role) for name in names)
    if target.words and not (target.name or target.mark):
        return True
    if target.role in COUNTING_ROLES:
        names = [without_count(name) for name in names]
    return (target.mark or mark_of(target.name)) in map(mark_of, names)


def _has_words(element: Element, words: str) -> bool:
    return any(places_of(words, text) for text in (element.name, element.context))


def _has_cell(element: Element, value: str, page: Page) -> bool:
    """The row of "Lamp shade" is not that of "Lamp", even when that is gone."""
    if not _has_words(element, value):
        return False
    row = set(plain_words(element.context))
    names = [each.name for each in page.elements if each.context == element.context]
    texts = [each.text for each in page.passages if set(plain_words(each.text)[:_ROW_START]) <= row]
    texts = sorted((text for text in texts if places_of(value, text)), key=len)[-1:]  # a shorter one may be another's
    for name in {name for name in names if name and not places_of(value, name)}:
        texts = [re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", "|", text) for text in texts]
    return any(stands_alone(value, text) for text in (*names, *texts, element.context))


def _leads_away(element: Element, page: Page) -> bool:
    href = element.href or ""
    return href.startswith(("http", "file")) and href.removesuffix("#") != page.url


def _differing_part(one: Element, other: Element) -> str:
    """Of the first's address, if the two differ in just one."""
    first, second = (re.split(r"[/?&#]", each.href or "") for each in (one, other))
    parts = [a for a, b in zip(first, second, strict=False) if a != b]
    return parts[0] if len(first) == len(second) and len(parts) == 1 else ""


def _is_part_of_its_row(element: Element) -> bool:
    return bool(places_of(element.name, element.context)) and len(element.context) > len(element.name)


def _name_their_rows(one: Element, other: Element) -> bool:
    """As "Delete Lamp" and "Delete Desk" do."""
    (verb, _, first), (same, _, second) = one.name.partition(" "), other.name.partition(" ")
    return verb == same and all(places_of(rest, each.context) for rest, each in ((first, one), (second, other)))
