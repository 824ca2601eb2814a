"""Whether a request may change something. It is judged here alone, from the request and its cause."""

import re
from urllib.parse import urlsplit

from ....deeds import words
from ....deeds.addresses import url_reason
from ....state import Write
from ...secrets import Vault
from ..tabs.connection import Connection
from ..tabs.tracker import Tabs
from . import purposes
from .case import Case
from .description import describe
from .outgoing import Cause, Outgoing, Verdict
from .recollection import Recollection
from .reports import is_report

_HARMLESS = Verdict("harmless")
_ASSET = re.compile(
    r"\.(png|jpe?g|gif|svg|webp|avif|ico|css|m?js|map|woff2?|ttf|wasm|mp[34]|webm|pdf|zip|csv|xlsx?|docx?)$",
    re.IGNORECASE,
)
_NONCE = re.compile(
    r"csrf|xsrf|nonce|sesskey|form_?key|^_?token$|(authenticity|verification|security)_?token", re.IGNORECASE
)
_SAVES = re.compile(r"(save|update|set|add|create|insert|rename)( \w+)?")
_ARRIVES = ("navigate", "back", "forward")


class Judge:
    def __init__(self, connection: Connection, tabs: Tabs, vault: Vault) -> None:
        self._vault, self._recollection = vault, Recollection()
        self.cause: Cause | None = None
        self._has_written = False  # since the cause began
        self._cases: dict[int, Case] = {}  # between their verdict and their description

    def began(self, cause: Cause) -> None:
        if self.cause and cause.name in ("scroll", "hover") and not cause.is_suspect and self.cause.tab is cause.tab:
            return  # a late write still belongs to the action before
        if self.cause and cause.name == "dialog":
            cause.facts, cause.before = self.cause.facts, self.cause.before
        self.cause, self._has_written = cause, False
        self._recollection.note_action(cause)

    def has_unreadable_socket(self, cause: Cause) -> bool:
        return self._recollection.visit(cause.tab).speaks_in_binary

    def verdict(self, outgoing: Outgoing) -> Verdict:
        """Called for every request, so it is quick and asks the page nothing."""
        if outgoing.method == "OPTIONS":
            return _HARMLESS
        try:
            case = self._case(outgoing)
            verdict = _judge(case)
        except (ValueError, RecursionError):
            return Verdict("write", "it cannot be read")
        if verdict.kind != "harmless":
            self._has_written = self._has_written or verdict.kind == "write"
            self._cases = {**dict(list(self._cases.items())[-50:]), id(outgoing): case}
        elif case.is_untouched and outgoing.resource not in ("Image", "Document"):
            self._recollection.note_unprompted(case.shape, case.values)
        return verdict

    async def describe(self, outgoing: Outgoing, verdict: Verdict) -> Write:
        return describe(self._cases.pop(id(outgoing), None) or self._case(outgoing), verdict.reason)

    def _case(self, outgoing: Outgoing) -> Case:
        cause, recollection = self.cause, self._recollection
        tab = outgoing.tab or (cause and cause.tab)
        visit = tab and recollection.visit(tab)
        page, referrer = tab.url if tab else "", outgoing.headers.get("referer")
        if referrer and not page.startswith("http"):  # a new tab's first request may come before the news of its page
            page = referrer
        if visit and (earlier := visit.earlier) and earlier.is_touched and not visit.is_touched:
            is_farewell = outgoing.tab is None or (referrer == earlier.url != page and outgoing.resource != "Document")
            visit, page = (earlier, earlier.url) if is_farewell else (visit, page)
        is_untouched = not (visit and visit.is_touched)
        if cause and is_untouched and cause.ended is not None:
            cause = None
        is_answer = is_untouched and self.cause and self.cause.facts and self.cause.facts.submits
        entries = [] if is_answer else list(recollection.entries)  # a form's answer may well repeat them
        return Case(
            outgoing, self._vault, page, visit, recollection, entries, cause, is_untouched, not self._has_written
        )


def _judge(case: Case) -> Verdict:
    outgoing, payload, operation = case.outgoing, case.payload, case.operation
    if outgoing.method == "SOCKET" and payload.is_binary:
        return _binary_message(case)
    is_get = payload.method in ("GET", "HEAD")
    is_script = outgoing.resource in ("XHR", "Fetch") and payload.path.endswith(".js")  # a format that Rails answers in
    if is_get and _ASSET.search(payload.path) and not is_script and not (operation.names and url_reason(outgoing.url)):
        return _HARMLESS
    verdict = _get(case) if is_get else _post(case)
    if verdict.kind == "write" and is_report(outgoing, payload, operation, case.page, has_entered=case.has_entered):
        return _HARMLESS
    return verdict


def _get(case: Case) -> Verdict:
    outgoing, operation = case.outgoing, case.operation
    is_page = outgoing.resource == "Document"
    if any(name.startswith("mutation ") for name in operation.names):
        return _excused(case) or Verdict("write", "it is a GraphQL mutation")
    if reason := url_reason(outgoing.url):
        return _excused(case) or Verdict("write", reason)
    if purposes.changes_basket(case) and words.names_a_change(words.plain(" ".join([operation.text, *case.values]))):
        return Verdict("basket", "it changes the basket")
    if outgoing.is_redirected or (case.is_untouched and not is_page) or operation.sense == "query":
        return _HARMLESS
    is_known = case.times_seen > 0
    if reason := _second_signal(case):
        is_picture = outgoing.resource == "Image" and not any(name.lower().endswith("id") for name in case.values)
        reads = operation.sense == "read" or purposes.only_lists(case, is_strict=True)
        if not (is_known or is_picture or (reads and not (case.cause and case.cause.is_suspect))):
            return Verdict("write", reason)
    if is_known or operation.sense in ("read", "maybe"):
        return _HARMLESS
    if _has_nonce(case) and not purposes.only_looks(case):
        return _excused(case) or Verdict("write", "it carries a token, as requests that change something do")
    is_saving = _SAVES.fullmatch(operation.text) or any(_SAVES.fullmatch(words.plain(each)) for each in operation.names)
    has_values = len(case.values) > len(operation.keys)
    if (is_saving and has_values and (not is_page or case.has_entered)) or (
        not is_page and words.SWITCHING.fullmatch(operation.text) and operation.text != "archive"
    ):
        return _excused(case) or Verdict("write", "its address changes something")
    return _HARMLESS


def _post(case: Case) -> Verdict:
    """Also a socket's message, and any other method."""
    outgoing, method, sense = case.outgoing, case.payload.method, case.operation.sense
    signal = _second_signal(case)
    if sense == "query" or (method in ("POST", "SOCKET") and case.times_seen > bool(signal) and not case.has_entered):
        return _HARMLESS
    if excuse := _excused(case):
        return excuse
    plainly = f"it is a {method} request" if method != "SOCKET" else "it is a message that may change something"
    if method not in ("POST", "SOCKET", "PROPFIND", "REPORT", "SEARCH", "QUERY"):
        return Verdict("write", plainly)
    if purposes.redraws_form(case) or (purposes.previews(case) and not signal):
        return _HARMLESS
    if sense == "write":
        return Verdict("write", signal or plainly)
    is_upkeep = sense == "read" and purposes.is_upkeep(case)
    if signal and not is_upkeep:
        return Verdict("write", signal)
    if sense == "read" and not (is_upkeep and case.has_entered):
        return _HARMLESS
    if method not in ("POST", "SOCKET") or purposes.only_looks(case):
        return _HARMLESS
    is_own = case.is_untouched or purposes.opens_a_view(case) or outgoing.is_routine
    if is_own and outgoing.resource != "Document" and not case.has_entered and not purposes.may_act_by_itself(case):
        return _HARMLESS
    return Verdict("write", plainly)


def _binary_message(case: Case) -> Verdict:
    """Where a page does all its talking so, reads and writes look alike, and the control's words ask beforehand."""
    if case.visit and case.is_untouched:
        case.visit.speaks_in_binary = True
    if case.visit is None or case.visit.speaks_in_binary:
        return _HARMLESS
    return Verdict("write", _second_signal(case) or "it is a message that cannot be read")


def _second_signal(case: Case) -> str | None:
    """Why the first thing that an action sets off is taken for a write, however it looks."""
    cause = case.cause
    is_aftermath = case.is_untouched and case.outgoing.resource != "Document" and cause and cause.name in _ARRIVES
    if not cause or not case.is_first or is_aftermath or case.outgoing.is_redirected:
        return None
    if not case.is_at_once and case.payload.method == "GET":
        return None
    return "the model judged that it cannot be undone" if cause.is_suspect else cause.risk.reason


def _excused(case: Case) -> Verdict | None:
    """What changes something, and is never asked about all the same."""
    if case.cause and case.cause.is_suspect and case.is_first:
        return None
    if purposes.changes_basket(case):
        return Verdict("basket", "it changes the basket")
    if purposes.remembers_layout(case):
        return Verdict("basket", "it stores how the page is laid out")
    return _HARMLESS if purposes.signs_in(case) or purposes.chooses_cookies(case) else None


def _has_nonce(case: Case) -> bool:
    """Not one that the page's own address has too: such a site puts it on every link."""
    own = urlsplit(case.page).query
    nonces = [(name, value) for name, value in case.payload.flat.items() if _NONCE.search(name) and value]
    if case.outgoing.resource == "Image":  # a picture's token lets it be seen
        nonces = [(name, value) for name, value in nonces if name != "token"]
    is_site_wide = all(f"{name}={value}" in own for name, value in nonces) and not case.operation.names
    return bool(nonces) and not is_site_wide
