"""The fields and records of a write, as the page shows them."""

import html
import re
from urllib.parse import urlsplit

from ....deeds.words import plain
from ....links import without_credentials
from ....state import Element
from ..risk.assessor import Field, fields_of
from ..seeing.snapshot import LONGEST_NAME, clip
from .case import Case
from .payload import leaf_of
from .recollection import element_of, is_in_a_popup, row_of

_MOST_UNCHANGED = 5
_MOST_ROWS = 200
OPAQUE = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[\w+/=.:-]{20,}")
_MATTERS = re.compile(r"\b(amount|total|price|cost|sum|qty|quantity|currency|recipient|payee|iban|item|sku|product)\b")
_CHOSEN = ("checkbox", "radio", "select-one", "select-multiple", "file", "password")
_NOTHING = ("null", "[]", "{}", "-1")
_BOXES = ("checkbox", "radio", "switch")


def known_fields(case: Case) -> list[Field]:
    """Not the box that is being clicked: the facts are of the moment before."""
    cause = case.cause
    if not cause or not cause.facts:
        return []
    element = element_of(cause)
    stale = element.field if element and element.role in _BOXES else None
    return [each for each in fields_of(cause.facts, case.vault) if each.name != stale]


def shown_fields(case: Case, values: dict[str, str], rows: list[Element]) -> tuple[dict[str, str], list[str]]:
    changed: dict[str, str] = {}
    rest: dict[str, str] = {}
    known, ticked = known_fields(case), {each.field for each in rows}
    for name, value in values.items():
        fields = [each for each in known if each.name == name] or [
            each for each in known if _is_sent_as(each, name, value)
        ]
        labelled = [each for each in fields if each.has_label]
        if name in ticked:
            continue
        for each in labelled:
            is_as_shown = each.kind in _CHOSEN or len(labelled) > 1 or each.shown.split() == value.split()
            target = changed if _has_changed(case, each) else rest
            target[each.key] = each.shown if is_as_shown else _excerpt(case, name, value)
        if not labelled:
            key, shown, is_changed = _unlabelled(case, name, value)
            is_framing = (
                name in case.operation.keys or name.startswith("_") or any(each.kind == "submit" for each in fields)
            )
            if is_changed or not (
                is_framing or OPAQUE.fullmatch(value) or value in _NOTHING or (fields and value == "0")
            ):
                (changed if is_changed else rest)[name if key in changed or key in rest else key] = shown
    changed |= _choice(case) if not changed else {}
    rest = {key: value for key, value in rest.items() if value and key not in changed}
    is_form = case.outgoing.resource == "Document" and bool(changed or rows)
    if len(rest) > _MOST_UNCHANGED:
        first = sorted(rest, key=lambda key: not _MATTERS.search(plain(key)))
        count = max(sum(bool(_MATTERS.search(plain(key))) for key in rest), 0 if is_form else _MOST_UNCHANGED)
        rest = {key: rest[key] for key in first[: min(count, 4 * _MOST_UNCHANGED)]}
    if not (changed or rest or rows):  # a long id is then all that tells one record from another
        rest = {name: clip(value, 9) for name, value in values.items() if value and leaf_of(name).endswith("id")}
    return changed | rest, list(changed)


def _choice(case: Case) -> dict[str, str]:
    """What was chosen or switched, where the request has it only as an id or a flag."""
    cause = case.cause
    element = cause and element_of(cause)
    if not cause or not element or not element.name or not case.is_at_once:
        return {}
    if cause.name == "select":
        chosen = ", ".join(each.text for each in case.entries[-1:])
        return {element.name: cause.risk.form.get(element.name, chosen)}
    is_switched = cause.name == "click" and element.checked is not None and element.name not in cause.risk.form
    return {element.name: "unchecked" if element.checked else "checked"} if is_switched else {}


def _is_sent_as(field: Field, name: str, value: str) -> bool:
    """A script names the values as it likes."""
    is_same_text = len(value) > 2 and field.kind not in ("hidden", "submit") and field.shown.split() == value.split()
    is_same_name = (
        leaf_of(name) in (leaf_of(field.name), leaf_of(field.key)) and field.kind not in _CHOSEN and name.count(".") < 3
    )
    return is_same_text or (is_same_name and not re.search(r"\.\d", name))


def _has_changed(case: Case, field: Field) -> bool:
    before, visit = case.cause and case.cause.before, case.visit
    label = re.sub(r" \(\d+\)$", "", field.key)
    elements = [each for each in before.elements.values() if each.name == label] if before else []
    is_entered = any(entry.label == label for entry in case.entries)
    return is_entered or bool(visit and any(map(visit.has_changed, elements)))


def _unlabelled(case: Case, name: str, value: str) -> tuple[str, str, bool]:
    """The key, the shown value, and whether the agent changed it."""
    facts, entry = case.cause and case.cause.facts, case.carried.get(name)
    key = re.sub(r"^(\d+\.)?(variables|params|payload|data|json)\.(input\.)?", "", name)
    is_in_form = facts is not None and any(each[1:3] == (name, value) for each in facts.fields)
    is_changed = is_in_form and case.visit is not None and case.visit.first_hidden.get(name, value) != value
    if facts and is_in_form and name in facts.meanings:
        label, choices = map(case.vault.redact, facts.meanings[name])
        return label or re.sub(r" ids?$", "", plain(name)).capitalize(), choices, is_changed
    if entry and (len(entry.text) > 2 or case.outgoing.resource != "Document"):
        is_whole = entry.text.casefold() == value.casefold()
        return (entry.label if is_whole and entry.label else key), _excerpt(case, name, value), True
    return key, _excerpt(case, name, value), is_changed or (name in case.payload.files and bool(value))


def _excerpt(case: Case, name: str, value: str) -> str:
    """A long text is shown from a little before what the agent wrote, and an editor's without its markup."""
    if re.match(r"\s*<(!--|\w+[ >])", value):
        value = " ".join(html.unescape(re.sub(r"<!--.*?-->|</?\w+[^<>]*>", " ", value, flags=re.DOTALL)).split())
    entry, value = case.carried.get(name), without_credentials(value)
    start = max(value.find(entry.text[:40]) - 60, 0) if entry and len(value) > LONGEST_NAME else 0
    return ("…" if start else "") + clip(value[start:], LONGEST_NAME)


def ticked_rows(case: Case) -> list[Element]:
    cause = case.cause
    if not cause or not cause.before or not cause.facts or cause.facts.role in _BOXES:
        return []
    boxes = [each for each in cause.before.elements.values() if each.role == "checkbox"]
    flat, visit = case.payload.flat, case.visit

    def is_selection(box: Element) -> bool:
        if box.field in flat:
            return box.field.endswith("[]") or sum(each.field == box.field for each in boxes) > 1
        return case.outgoing.resource != "Document" and visit is not None and visit.has_changed(box)

    ticked = [each for each in boxes if each.checked and not re.search(r"\ball\b", plain(each.name))]
    return [each for each in ticked[:_MOST_ROWS] if is_selection(each) and row_of(cause, each)]


def shown_records(case: Case, ticked: list[Element]) -> list[str]:
    cause = case.cause
    if not cause or not cause.before:
        return []
    if ticked:
        return [each.context for each in ticked]
    element = element_of(cause)
    row = row_of(cause, element) if element and not (cause.facts and cause.facts.dialog) else ""
    if row := row or (case.visit.row if case.visit and is_in_a_popup(cause) else ""):
        return [row]
    named = [value for name, value in case.values.items() if re.fullmatch(r"ids?", leaf_of(name))]
    ids = [part for value in named for part in re.split(r", ?", value) if part]
    links = {urlsplit(each.href).path.rpartition("/")[2]: each for each in cause.before.elements.values() if each.href}
    return [row for each in ids if each in links and (row := row_of(cause, links[each]))]
