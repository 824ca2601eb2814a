"""A write as a person reads it, and as it is compared with another."""

import html
import re
import secrets
from typing import Literal
from urllib.parse import urlsplit

from ....actions import FILLING
from ....deeds.words import plain
from ....links import without_credentials
from ....state import Element, Write
from ..redaction import shown_value
from ..risk.assessor import Field, fields_of, without_tokens
from ..seeing.snapshot import LONGEST_NAME, clip
from .case import Case
from .operations import is_id
from .outgoing import Cause
from .payload import digest, leaf_of
from .recollection import element_of, is_in_a_popup, row_of

_LONGEST_VALUE = 200
_MOST_UNCHANGED = 5
_MOST_ROWS = 200
_OPAQUE = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[\w+/=.:-]{20,}")
_SECRET = re.compile(r"\b(pass(word|wd|phrase|code)?\d?|pwd|secret|api key|authorization|credentials?)\b")
_MATTERS = re.compile(r"\b(amount|total|price|cost|sum|qty|quantity|currency|recipient|payee|iban|item|sku|product)\b")
_CHOSEN = ("checkbox", "radio", "select-one", "select-multiple", "file", "password")
_NOTHING = ("null", "[]", "{}", "-1")
_BOXES = ("checkbox", "radio", "switch")


def describe(case: Case, reason: str) -> Write:
    cause, redact = case.cause, case.vault.redact
    element = cause and element_of(cause)
    values = _values(case)
    rows = _ticked_rows(case)
    fields, changed = _fields(case, values, rows)
    content = {"path": without_credentials(redact(case.payload.path))}
    content |= {
        (f"{name} (field)" if name == "path" else name): _comparable(case, name, value)
        for name, value in values.items()
    }
    button = _button(case)
    return Write(
        id=secrets.token_hex(4),
        method=case.outgoing.method,
        url=_address(case, case.outgoing.url),
        fields=fields,
        changed=changed,
        reason=reason,
        page=_address(case, cause.url if cause and not case.is_untouched else case.page),
        title=cause.before.title if cause and cause.before else _title(case),
        control=cause.risk.target if cause else "",
        records=_records(case, rows),
        kind=without_credentials(redact(f"{case.kind} {button}".strip())),
        content=content,
        unshown=_unshown(case, content),
        spot=_spot(cause, element) if cause and element else "",
        position=element.name if element else "",
        setting=_setting(cause, element) if cause and element else "",
        action=cause.id if cause else "",
        timing=_timing(case),
    )


def _address(case: Case, url: str) -> str:
    return without_credentials(without_tokens(case.vault.redact(url)))


def _title(case: Case) -> str:
    return clip(case.vault.redact(case.outgoing.tab.title), LONGEST_NAME) if case.outgoing.tab else ""


def _known_fields(case: Case) -> list[Field]:
    """Not the box that is being clicked: the facts are of the moment before."""
    cause = case.cause
    if not cause or not cause.facts:
        return []
    element = element_of(cause)
    stale = element.field if element and element.role in _BOXES else None
    return [each for each in fields_of(cause.facts, case.vault) if each.name != stale]


def _values(case: Case) -> dict[str, str]:
    """Without tokens and secrets."""
    vault, facts, known = case.vault, case.cause and case.cause.facts, _known_fields(case)
    kept = {each.name for each in known}
    tokens = (
        {name for _, name, _, kind in facts.fields if kind == "hidden" and name not in kept} if facts else set[str]()
    )
    passwords = {value for _, _, value, kind in facts.fields if kind == "password"} if facts else set[str]()
    pieces = {each.name: each.shown for each in known if re.fullmatch(r"\{\{\w+\}\}", each.shown)}
    values = case.values | {
        each.name: case.payload.flat[each.name] for each in known if each.has_label and each.name in case.payload.flat
    }
    return {
        vault.redact(name): pieces[name]
        if name in pieces and len(value) < 6
        else shown_value(value, vault, is_password=value in passwords or bool(_SECRET.search(leaf_of(name))))
        for name, value in values.items()
        if name not in tokens
    }


def _comparable(case: Case, name: str, value: str) -> str:
    entry = case.carried.get(name)
    is_own = entry is not None and entry.text.startswith(value)
    if len(value) > _LONGEST_VALUE or (_OPAQUE.fullmatch(value) and not is_own and name not in case.payload.files):
        return digest(value.encode())
    return without_credentials(value)


def _fields(case: Case, values: dict[str, str], rows: list[Element]) -> tuple[dict[str, str], list[str]]:
    changed: dict[str, str] = {}
    rest: dict[str, str] = {}
    known, ticked = _known_fields(case), {each.field for each in rows}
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
                is_framing or _OPAQUE.fullmatch(value) or value in _NOTHING or (fields and value == "0")
            ):
                (changed if is_changed else rest)[name if key in changed or key in rest else key] = shown
    changed |= _choice(case) if not changed else {}
    rest = {key: value for key, value in rest.items() if value and key not in changed}
    is_form = case.outgoing.resource == "Document" and bool(changed or rows)
    if len(rest) > _MOST_UNCHANGED:
        first = sorted(rest, key=lambda key: not _MATTERS.search(plain(key)))
        count = max(sum(bool(_MATTERS.search(plain(key))) for key in rest), 0 if is_form else _MOST_UNCHANGED)
        rest = {key: rest[key] for key in first[: min(count, 4 * _MOST_UNCHANGED)]}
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
    is_changed = bool(
        case.visit
        and case.visit.first_hidden.get(name, value) != value
        and facts
        and any(each[1:3] == (name, value) for each in facts.fields)
    )
    if facts and name in facts.meanings and any(each[1:3] == (name, value) for each in facts.fields):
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


def _button(case: Case) -> str:
    """A form may tell its operations apart by the button alone."""
    buttons = [each for each in _known_fields(case) if each.kind == "submit" and each.name in case.payload.flat]
    if not buttons or buttons[0].name in case.operation.keys:
        return ""
    name, value = re.sub(r"\d+", "*", buttons[0].name), buttons[0].shown
    return name if not value or is_id(value) else f"{name}={value}"


def _ticked_rows(case: Case) -> list[Element]:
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


def _records(case: Case, ticked: list[Element]) -> list[str]:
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


def _unshown(case: Case, content: dict[str, str]) -> list[str]:
    before = case.cause and case.cause.before
    texts = (
        [each.text for each in before.passages] + [each.value or "" for each in before.elements.values()]
        if before
        else []
    )
    shown = f" {plain(' '.join([*texts, case.page]))} "
    given = {each.name for each in _known_fields(case) if each.has_label} | {*case.carried, *case.operation.keys}
    ids = [each for each in case.payload.path.split("/") if is_id(each)]
    return [
        name
        for name, value in content.items()
        if name not in given
        and any(each and f" {plain(each)} " not in shown for each in (ids if name == "path" else [value]))
    ]


def _spot(cause: Cause, element: Element) -> str:
    """A switch may change its name and its row's text, so it is told by its place among the controls."""
    controls = (
        [each.ref for each in cause.before.elements.values() if each.role == element.role] if cause.before else []
    )
    return f"{element.role} {controls.index(element.ref) + 1}"


def _setting(cause: Cause, element: Element) -> str:
    states = cause.before.states.get(element.ref, []) if cause.before else []
    checked = {True: "checked", False: "unchecked", None: ""}[element.checked]
    kept = [each for each in states if each in ("pressed", "selected", "checked", "active")]
    return " ".join(filter(None, [checked, *kept, clip(element.value or "", _LONGEST_VALUE)]))


def _timing(case: Case) -> Literal["at_once", "autosave", "late", "unprompted"]:
    cause = case.cause
    if not cause:
        return "unprompted"
    facts = cause.facts
    is_entered = str(cause.args.get("text", "")).endswith("\n") and not (facts and facts.multiline)
    if cause.name in FILLING and not is_entered:
        return "autosave"
    is_pressed = bool(facts and (facts.submits or facts.role in ("button", "menuitem"))) or cause.name == "dialog"
    is_key = cause.name == "press" and "tab" not in str(cause.args).lower()
    if case.has_entered and not (is_pressed or is_entered or is_key):
        return "autosave"
    return "at_once" if case.is_at_once else "late"
