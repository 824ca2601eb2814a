"""What a spare tab may do, and send. Nobody asked for its visit, so in doubt it may not."""

import re
from typing import Literal
from urllib.parse import urlsplit

from ....deeds import words
from ....links import is_page, looks_read_only, page_address
from ....state import Element
from ..acting.addresses import absolute_url
from ..acting.pointer import frame_of
from ..risk.rules import is_cookie_choice, is_harmless
from ..writes import purposes
from ..writes.judge import Judge
from ..writes.outgoing import Cause, Outgoing
from ..writes.reports import is_report

_TRIED = ("navigate", "click", "hover", "scroll", "type", "select", "press")
_SIGNS_OUT = re.compile(r"(?<![a-z])(log|sign)[ _-]?(me )?(out|off)(?![a-z]{3})|abmelden|d[eé]connexion", re.I)
_USES_THE_CLIPBOARD = re.compile(r"(control|ctrl|meta|cmd|command|shift)\+(v|insert)\b", re.I)


class StrictJudge(Judge):
    def fate(self, outgoing: Outgoing) -> Literal["send", "drop", "abstain"]:
        """A report is dropped, and the page is the same without it. Many a harmless POST still changes something."""
        if outgoing.resource == "Ping":
            return "drop" if self.verdict(outgoing).kind == "harmless" else "abstain"
        is_a_page = outgoing.resource == "Document" and outgoing.tab and outgoing.frame == outgoing.tab.id
        if is_a_page and not looks_read_only(outgoing.url):
            return "abstain"
        if self.verdict(outgoing).kind != "harmless" or _SIGNS_OUT.search(urlsplit(outgoing.url).path):
            return "abstain"
        if outgoing.method in ("GET", "HEAD", "OPTIONS"):
            return "send"
        case = self._case(outgoing)
        if outgoing.method == "SOCKET":
            return "abstain" if case.payload.is_binary else "send"
        if is_report(outgoing, case.payload, case.operation, case.page, has_entered=case.has_entered):
            return "drop"
        reads = case.operation.sense in ("query", "read") or purposes.only_looks(case)
        return "send" if reads and not purposes.signs_in(case) else "abstain"


async def objection(cause: Cause) -> str | None:
    """Why an action is not tried, as far as its page tells."""
    facts, args = cause.facts, cause.args
    if cause.name not in _TRIED or (
        cause.name == "click" and (args.get("keys") or args.get("button", "left") != "left")
    ):
        return "such an action is not rehearsed"
    if cause.risk.reason:
        return cause.risk.reason
    targets = _targets(cause)
    if any("{{" in str(value) for value in args.values()) or any(each.input_type == "password" for each in targets):
        return "it uses a secret"
    if cause.name == "press" and _USES_THE_CLIPBOARD.search(str(args.get("keys"))):
        return "it pastes"
    if cause.name in ("hover", "scroll"):
        return None
    if (url := address_of(cause)) and not (is_page(url) and looks_read_only(url, facts.name if facts else "")):
        return "its address may do something, or is no page"
    if facts and (_SIGNS_OUT.search(facts.name) or is_cookie_choice(facts)):
        return "it changes the login or a consent"
    if facts and facts.submits and facts.method == "post" and not (facts.searches or _seeks(facts.button)):
        return "it posts a form"
    for target in targets:
        if await _ask(cause, "isUnread", target.ref):
            return "it is marked as unread"
    return None


def address_of(cause: Cause) -> str | None:
    """The other document that an action plainly asks for."""
    facts = cause.facts
    if cause.name == "navigate":
        return absolute_url(str(cause.args.get("url")), cause.risk.url or cause.url)
    url = facts.href if cause.name == "click" and facts else None
    return url if url and not url.startswith("javascript:") and page_address(url) != page_address(cause.url) else None


async def is_plain_link(cause: Cause) -> bool:
    facts = cause.facts
    return bool(facts and facts.ref and not facts.scripted) and await _ask(cause, "isPlainLink", int(cause.args["ref"]))


def _seeks(button: str) -> bool:
    name = words.plain(button)
    return bool(words.SEARCHING.search(name)) and is_harmless(name)


def _targets(cause: Cause) -> list[Element]:
    """An address stands for the links that lead to it."""
    elements, ref = cause.before.elements if cause.before else {}, cause.facts.ref if cause.facts else None
    url = address_of(cause)
    return [
        each for each in elements.values() if each.ref in (ref, cause.args.get("ref")) or (url and each.href == url)
    ]


async def _ask(cause: Cause, question: str, ref: int) -> bool:
    return await cause.tab.call(question, ref, frame=await frame_of(cause.tab, ref))
