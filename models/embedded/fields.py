"""Decides which value belongs in which field."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from ...state import Element
from .embedding import load_embedder
from .goal import Value
from .vocabulary import PASSWORD, coverage, mentions, pattern, terms

_TEXT_ROLES = ("textbox", "searchbox", "spinbutton", "combobox", "listbox", "slider")
_TOGGLES = ("checkbox", "switch", "radio")
_YES, _NO = pattern(r"(yes|true|on|1|checked|agreed?|accept(ed)?)$"), pattern(r"(no|false|off|0|unchecked)$")
_DENIAL = pattern(r"\b(no|not|without|uncheck|untick|disable|deactivate|off|unsubscribe|opt out)\b|n't")
_REPEAT = pattern(r"confirm|repeat|again|re-?(type|enter)|verif")
_MARKS_A_ROW = pattern(r"select\b")
_ENDS = {"from": pattern(r"^from\b|\bfrom\W*$|origin"), "to": pattern(r"^to\b|\bto\W*$|destination|recipient")}
_SEARCH_FIELDS = ("q", "s", "query", "search", "keyword", "keywords")
_WORD_FIT, _MEANING_FIT = 0.6, 0.55


@dataclass(frozen=True)
class Entry:
    field: Element
    text: str = ""  # to type, or the option to select
    checked: bool | None = None
    value: Value | None = None  # None when the goal itself mentions the option

    @property
    def is_set(self) -> bool:
        if self.checked is not None:
            return bool(self.field.checked) == self.checked
        return (self.field.value or "").strip() == self.text.strip()


def is_field(element: Element) -> bool:
    takes_text = element.role in _TEXT_ROLES or element.input_type in ("file", "password", "date", "time")
    marks_a_row = element.role == "checkbox" and _MARKS_A_ROW.match(element.name)
    return (takes_text or is_toggle(element)) and not (element.disabled or element.readonly or marks_a_row)


def is_toggle(element: Element) -> bool:
    return element.role in _TOGGLES


def is_search_box(element: Element) -> bool:
    if element.role not in ("textbox", "searchbox", "combobox") or element.options or not is_field(element):
        return False
    marked = "search" in (element.input_type, element.landmark) or element.role == "searchbox"
    return marked or element.field in _SEARCH_FIELDS or bool(pattern(r"\b(search|filter)").search(element.name))


def assign(fields: Sequence[Element], values: Sequence[Value], wish: str) -> list[Entry]:
    """An entry for each field that a value fits, or whose option the wish mentions, in the page's order."""
    values = [*values, *_other_forms_of_name(values, fields)]
    pairs = [(_fit(value, field), -i, -j) for i, value in enumerate(values) for j, field in enumerate(fields)]
    entries: dict[int, Entry] = {}
    used: set[int] = set()
    for fit, i, j in sorted(pairs, reverse=True):
        value, field = values[-i], fields[-j]
        shared = is_toggle(field) or _REPEAT.search(field.name) or (field.input_type == "password" and fit >= 0.8)
        if fit and field.ref not in entries and (i not in used or shared):
            entries[field.ref] = _entry(field, value, wish)
            used.add(i)
    for field in fields:
        if field.ref not in entries and (entry := _mentioned(field, wish, values)):
            entries[field.ref] = entry
    return [entries[field.ref] for field in fields if field.ref in entries]


def _entry(field: Element, value: Value, wish: str) -> Entry:
    if is_toggle(field):
        phrases = [phrase for phrase in _phrases(wish.replace(value.text, "\0")) if "\0" in phrase]
        denied = _NO.match(value.text) or (value.origin != "data" and any(map(_DENIAL.search, phrases)))
        return Entry(field, checked=field.role == "radio" or not denied, value=value)
    text = iso_date(value.text) if field.input_type == "date" else _option(field, value.text)
    return Entry(field, text or value.text, value=value)


def iso_date(text: str) -> str | None:
    for layout in ("%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y"):
        with suppress(ValueError):
            return datetime.strptime(text, layout).date().isoformat()
    return None


def _fit(value: Value, field: Element) -> float:
    """From 0, not at all, to 1."""
    for_password = field.input_type == "password" or (not is_toggle(field) and bool(PASSWORD.search(field.name)))
    by_name = _name_fit(value.cue, field)
    if PASSWORD.search(value.cue):
        # Between an old and a new password, the names decide.
        return (0.8 + 0.2 * by_name) * for_password
    if value.secret:
        fits = by_name >= 0.7 and not is_search_box(field) and not is_toggle(field)
        return by_name if fits else 0.1 * (field.input_type == "password" and not _names_a_person(value.cue))
    if for_password:
        return 0.0
    if is_toggle(field):
        return _toggle_fit(value, field, by_name)
    if field.options:
        return max(by_name, 0.65) if _option(field, value.text) else by_name * (by_name >= 0.8)
    if field.input_type == "number" and not re.fullmatch(r"-?[\d.,]+", value.text):
        return 0.0
    if by_name or not value.cue or value.origin == "plain" or not field.name:
        return by_name
    meaning = load_embedder().similarity(_spaced(value.cue), [field.name])[0]
    return meaning * 0.6 if meaning >= _MEANING_FIT else 0.0


def _names_a_person(cue: str) -> bool:
    return bool({*terms("username email name")} & {*terms(cue)})


def _toggle_fit(value: Value, field: Element, by_name: float) -> float:
    if _YES.match(value.text) or _NO.match(value.text):
        if field.role != "radio":
            return by_name
        return max(by_name, coverage(value.cue, field.context)) * mentions(field.name, value.text)
    choices = [choice for choice in re.split(r"[,;]", value.text) if terms(choice)]
    if any(
        terms(choice) == terms(field.name) or mentions(choice, field.name) for choice in choices if len(choice) < 40
    ):
        return 0.7
    grouped = by_name or coverage(value.cue, field.context) or value.origin != "data"
    return 0.62 if grouped and any(mentions(field.name, choice) for choice in choices) else 0.0


def _name_fit(cue: str, field: Element) -> float:
    if cue.lower() in _ENDS:
        return float(any(_ENDS[cue.lower()].search(name) for name in (field.name, field.field)))
    wanted = set(terms(_spaced(cue)))
    kind = field.input_type if field.input_type in ("email", "tel", "url", "date", "time", "file") else ""
    best = 0.0
    for name, weight in ((field.name, 1.0), (_spaced(field.field), 0.95), (kind, 0.7)):
        offered = set(terms(name))
        shared = len(wanted & offered)
        if shared and (wanted <= offered or offered <= wanted):
            best = max(best, weight * (0.7 + 0.3 * shared / len(wanted | offered)))
        elif wanted and "".join(terms(cue)) == "".join(terms(name)):
            best = max(best, weight)
    return best if best >= _WORD_FIT else 0.0


def _spaced(name: str) -> str:
    return re.sub(r"[_\W]+|(?<=[a-z])(?=[A-Z\d])", " ", name)


def _option(field: Element, text: str) -> str | None:
    exact = [option for option in field.options if option.casefold() == text.casefold()]
    return next(iter(exact or [option for option in field.options if mentions(option, text)]), None)


def _phrases(wish: str) -> list[str]:
    return re.split(r"[,.;]|\b(?:and|but)\b|(?=\bwithout\b)", wish)


def _mentioned(field: Element, wish: str, values: Sequence[Value]) -> Entry | None:
    """An option or box that the goal names in its own words, not inside a longer value."""
    for value in values:
        if value.origin == "quoted":
            wish = wish.replace(value.text, " ")
    if field.options:
        named = [option for option in field.options if terms(option) and mentions(wish, option)]
        return Entry(field, max(named, key=len)) if named else None
    if not is_toggle(field):
        return None
    label = re.sub(r"\(.*?\)", "", field.name)
    for phrase in _phrases(wish):
        shared = set(terms(label)) & set(terms(phrase))
        consents = field.role != "radio" and shared & {*terms("terms newsletter privacy")}
        if coverage(label, phrase) > 0.6 or (len(shared) >= 2 and field.role != "radio") or consents:
            denied = bool(_DENIAL.search(phrase)) and not _DENIAL.search(label)
            return None if denied and field.role == "radio" else Entry(field, checked=not denied)
    return None


def _other_forms_of_name(values: Sequence[Value], fields: Sequence[Element]) -> list[Value]:
    """A whole name for a form that wants its parts, and the other way round."""
    given = {terms(_spaced(value.cue)): value for value in values if not value.secret}
    first, last = given.get(terms("first name")), given.get(terms("last name"))
    whole = given.get(terms("name")) or given.get(terms("full name"))
    wants_parts = any(_name_fit("last name", field) > 0.9 or terms(field.name) == terms("surname") for field in fields)
    if whole and wants_parts and not last and " " in whole.text:
        forename, _, surname = whole.text.rpartition(" ")
        return [replace(whole, text=forename, cue="first name"), replace(whole, text=surname, cue="last name")]
    if first and last and not whole and not wants_parts:
        return [replace(first, text=f"{first.text} {last.text}", cue=cue) for cue in ("name", "full name")]
    return []
