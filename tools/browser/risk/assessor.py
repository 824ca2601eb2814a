"""What a command would act on, described so that it compares equal in another browser."""

import re
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from ....deeds.addresses import url_reason
from ....deeds.words import grave_deed
from ....state import Risk
from ...secrets import Vault
from ..acting import pointer
from ..acting.addresses import absolute_url
from ..acting.keyboard import parse_keys
from ..acting.pointer import Point
from ..redaction import shown_value, spread_secrets
from ..seeing.snapshot import LONGEST_NAME, Snapshot, clip
from ..tabs.tab import Dialog, Tab
from .rules import Facts, enter_reason, press_reason

TOKEN_NAME = re.compile(
    r"csrf|xsrf|token|nonce|viewstate|eventvalidation|captcha|turnstile|signature|form_?(build_?id|key)|idempoten"
    r"|time_?stamp|(request|session|trace|correlation|render|submission)_?id|sess(ion|id|key)|^_?(ts|t|sid|sig)$"
    r"|(rendered|loaded|started)_?at",
    re.IGNORECASE,
)
_RANDOM_VALUE = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[\w+/=.:-]{20,}")
_NAMES_A_THING = re.compile(
    r"(id|ids|pk|sku|item|product|account|to|next|file|path|order|slug|iban)\W*$", re.IGNORECASE
)


class Field(NamedTuple):
    key: str  # in `Risk.form`
    shown: str
    name: str
    kind: str
    has_label: bool


class Assessor:
    """For one command, on the page as the snapshot shows it."""

    def __init__(self, tab: Tab, snapshot: Snapshot, vault: Vault) -> None:
        self._tab, self._snapshot, self._vault, self._redact = tab, snapshot, vault, vault.redact
        self._url = without_tokens(snapshot.url)
        self.facts: Facts | None = None  # of the target, once `risk` has run

    async def risk(self, name: str, args: dict[str, Any]) -> Risk:
        match name:
            case "navigate":
                url = absolute_url(args["url"], self._snapshot.url)
                return Risk(reason=url_reason(url), url=self._url, target=without_tokens(self._redact(url)))
            case "click" if args.get("button") == "right":  # it opens a menu, and activates nothing
                return self._risk(await self._facts(args["ref"]), None)
            case "click" | "double_click" | "upload":
                facts = await self._facts(args["ref"])
                return self._risk(facts, facts and press_reason(facts))
            case "click_at":
                facts = await self._facts((args["x"], args["y"]))
                return self._risk(facts, facts and press_reason(facts))
            case "type":
                return await self._typing(args["ref"], args["text"])
            case "edit":
                return await self._editing(args["ref"], args["old"], args["text"])
            case "select":
                return await self._selecting(args["ref"], args["option"])
            case "press":
                return await self._pressing(args["keys"])
            case "drag":
                source, target = await self._facts(args["ref"]), await self._facts(args["to"])
                if source and target and source.ref == target.ref:  # pressed and released in place: a click
                    return self._risk(source, press_reason(source))
                deed = target and len(target.name.split()) < 5 and grave_deed(target.name)
                risk = self._risk(source, f"it {deed}" if deed else None)
                return risk.model_copy(update={"target": f"{risk.target} onto {self._risk(target, None).target}"})
            case _:
                return Risk(url=self._url)

    async def _facts(self, place: int | tuple[float, float], gesture: str = "click") -> Facts | None:
        if isinstance(place, int):
            frame = await pointer.frame_of(self._tab, place)
            found = await self._tab.call("factsOfRef", place, gesture, frame=frame)
        else:
            frame, point = await pointer.frame_at(self._tab, Point(*place))
            found = await self._tab.call("factsAt", *(point or place), frame=frame)
        return found and Facts.model_validate(found)

    async def _typing(self, ref: int, text: str) -> Risk:
        facts = await self._facts(ref, "enter")
        if not facts or facts.multiline or not text.endswith(("\n", "\r")):
            facts = await self._facts(ref, "change")
            return self._risk(facts and _holding(facts, text), None)
        facts = _holding(facts, text.rstrip("\r\n"))
        return self._risk(facts, enter_reason(facts, with_modifier=False))

    async def _editing(self, ref: int, old: str, text: str) -> Risk:
        facts = await self._facts(ref, "change")
        if facts and facts.own_field >= 0:
            held = self._redact(facts.fields[facts.own_field][2])
            facts = _holding(facts, held.replace(old, text, 1) if old else held + text)
        return self._risk(facts, None)

    async def _selecting(self, ref: int, options: list[str]) -> Risk:
        element, chosen = self._snapshot.elements.get(ref), ", ".join(options)
        is_native = bool(element and element.options)
        facts = await self._facts(ref, "change" if is_native else "click")
        if not facts:
            return Risk(url=self._url)
        facts = _holding(facts, chosen)
        # Choosing in a scripted menu is a click on its item.
        deed = None if is_native or facts.role == "combobox" else grave_deed(chosen)
        return self._risk(facts, press_reason(facts) or (deed and f"it {deed}"))

    async def _pressing(self, keys: str) -> Risk:
        frame, _ = await pointer.frame_at(self._tab, None)
        risk, has_moved, has_stepped = Risk(url=self._url), False, False
        for chord in parse_keys(keys):
            if chord.key == "Enter" or chord.key in ("Space", "Delete"):
                gesture = "enter" if chord.key == "Enter" else "space"
                found = await self._tab.call("factsOfFocus", gesture, frame=frame)
            elif "Alt" in chord.modifiers and len(chord.key) == 1:
                found = await self._tab.call("factsOfAccessKey", chord.key, frame=frame)
            else:
                has_moved = has_moved or chord.key == "Tab"
                has_stepped = has_stepped or chord.key.startswith("Arrow")
                continue
            facts = Facts.model_validate(found) if found else None
            in_menu = has_stepped and facts and facts.role in ("menuitem", "button")
            if (has_moved or in_menu) and chord.key != "Delete":
                return self._risk(facts, "it presses a control that is not known until the focus has moved")
            if facts and chord.key == "Enter":
                risk = self._risk(facts, enter_reason(facts, with_modifier=bool(chord.modifiers)))
            elif facts and facts.pressed:
                risk = self._risk(facts, "it may delete the item" if chord.key == "Delete" else press_reason(facts))
            if risk.reason:
                break
        return risk

    def _risk(self, facts: Facts | None, reason: str | None) -> Risk:
        self.facts = facts
        if not facts:
            return Risk(reason=reason, url=self._url)
        element = self._snapshot.elements.get(facts.ref or 0)
        target = f'{facts.role} "{clip(self._redact(facts.name), LONGEST_NAME)}"'
        if not facts.pressed and facts.button:
            target += f' with button "{clip(self._redact(facts.button), LONGEST_NAME)}"'
        if element and element.context:
            target += f' in "{element.context}"'
        if facts.dialog:
            target += f' of dialog "{clip(self._redact(facts.dialog), LONGEST_NAME)}"'
        if destination := facts.action if facts.submits else facts.href:
            target += f" to {without_tokens(self._redact(destination))}"
        form = (
            {}
            if facts.href and not facts.scripted
            else {each.key: each.shown for each in fields_of(facts, self._vault)}
        )
        return Risk(reason=reason, url=self._url, target=target, form=form)


def fields_of(facts: Facts, vault: Vault) -> list[Field]:
    fields: dict[str, Field] = {}
    spread = spread_secrets([value for _, _, value, _ in facts.fields], vault)
    for index, (label, name, value, kind) in enumerate(facts.fields):
        if (kind == "hidden" or not label) and is_token(name, value):
            continue
        key = first = clip(vault.redact(label or name), LONGEST_NAME) or kind
        number = 1
        while key in fields:
            number += 1
            key = f"{first} ({number})"
        shown = spread.get(index) or shown_value(value, vault, is_password=kind == "password")
        fields[key] = Field(key, shown, name, kind, bool(label))
    return list(fields.values())


def dialog_risk(dialog: Dialog, accept: bool, text: str | None, cause: Risk, vault: Vault) -> Risk:
    """`cause` is what raised the dialog: "Are you sure?" alone does not tell one row from another."""
    message = vault.redact(dialog.message)
    is_grave = dialog.kind == "confirm" or (dialog.kind == "prompt" and (cause.reason or grave_deed(message)))
    return Risk(
        reason=f"it accepts a {dialog.kind} dialog" if accept and is_grave else None,
        url=without_tokens(vault.redact(dialog.url)),
        target=f'dialog "{clip(message, LONGEST_NAME)}"' + (f" from {cause.target}" if cause.target else ""),
        form=cause.form | ({"answer": vault.redact(text)} if text else {}),
    )


def _holding(facts: Facts, value: str) -> Facts:
    """The facts as they will be once the target field holds the value."""
    fields = [
        (label, name, value if index == facts.own_field else held, kind)
        for index, (label, name, held, kind) in enumerate(facts.fields)
    ]
    return facts.model_copy(update={"fields": fields})


def is_token(name: str, value: str) -> bool:
    return bool(TOKEN_NAME.search(name) or (_RANDOM_VALUE.fullmatch(value) and not _NAMES_A_THING.search(name)))


def without_tokens(url: str) -> str:
    parts = urlsplit(re.sub(r";jsessionid=[^?#]*", "", url, flags=re.IGNORECASE))
    pairs = parse_qsl(parts.query, keep_blank_values=True)
    kept = [pair for pair in pairs if not is_token(*pair)]
    return parts._replace(query=parts.query if kept == pairs else urlencode(kept, safe="{}")).geturl()
