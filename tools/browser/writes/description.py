"""A write as a person reads it, and as it is compared with another."""

import re
import secrets
from typing import Literal

from ....actions import FILLING
from ....deeds.words import plain
from ....links import without_credentials
from ....state import Element, Write
from ..redaction import shown_value
from ..risk.assessor import without_tokens
from ..seeing.snapshot import LONGEST_NAME, Snapshot, clip
from .case import Case
from .operations import is_id
from .outgoing import Cause
from .payload import digest, leaf_of
from .recollection import element_of
from .wording import OPAQUE, known_fields, shown_fields, shown_records, ticked_rows

_LONGEST_VALUE = 200
_SECRET = re.compile(r"\b(pass(word|wd|phrase|code)?\d?|pwd|secret|api key|authorization|credentials?)\b")


def describe(case: Case, reason: str) -> Write:
    cause, redact = case.cause, case.vault.redact
    element = cause and element_of(cause)
    values = _values(case)
    rows = ticked_rows(case)
    fields, changed = shown_fields(case, values, rows)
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
        records=shown_records(case, rows),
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


def _values(case: Case) -> dict[str, str]:
    """Without tokens and secrets."""
    vault, known = case.vault, known_fields(case)
    form = case.cause.facts.fields if case.cause and case.cause.facts else []
    tokens = {name for _, name, _, kind in form if kind == "hidden"} - {each.name for each in known}
    passwords = {value for _, _, value, kind in form if kind == "password"}
    passwords |= {each.text for each in case.entries if each.is_password}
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
    if len(value) > _LONGEST_VALUE or (OPAQUE.fullmatch(value) and not is_own and name not in case.payload.files):
        return digest(value.encode())
    return without_credentials(value)


def _button(case: Case) -> str:
    """A form may tell its operations apart by the button alone."""
    buttons = [each for each in known_fields(case) if each.kind == "submit" and each.name in case.payload.flat]
    if not buttons or buttons[0].name in case.operation.keys:
        return ""
    name, value = re.sub(r"\d+", "*", buttons[0].name), buttons[0].shown
    return name if not value or is_id(value) else f"{name}={value}"


def _unshown(case: Case, content: dict[str, str]) -> list[str]:
    before = (case.cause and case.cause.before) or Snapshot(case.page)
    texts = [each.text for each in before.passages] + [each.value or "" for each in before.elements.values()]
    shown = f" {plain(' '.join([*texts, case.page]))} "
    given = {each.name for each in known_fields(case) if each.has_label} | {*case.carried, *case.operation.keys}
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
