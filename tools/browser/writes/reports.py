"""Analytics and error reports, known by what they carry: what happened, and to whom on which page and device."""

import re
from urllib.parse import urlsplit

from ....deeds.words import plain
from ....links import same_site
from .operations import Operation
from .outgoing import Outgoing
from .payload import Payload

_ENOUGH = 3
_BEYOND_DOUBT = 5
_EVENT_KEY = re.compile(r"event( (name|type|category|action))?|en|e|ev|evt|e ?[ca]|action name|hit type")
_KIND_KEY = re.compile(r"type|name|action|kind|category|metric|t|n|text")
_INTERACTION = re.compile(
    r"\b(page ?(view|load|leave)|view(ed)?|click(ed)?|scroll(ed)?|impression|hover|opened|engagement|track|identify)\b"
)
_MEASURE = re.compile(r"lcp|cls|fid|inp|fcp|ttfb|(load|render) time|timings?|web vitals|time on page|scroll depth")
_ERROR_KEY = re.compile(r"\b(stack( ?trace)?|exceptions?|lineno|csp report|resource (spans|logs|metrics))\b")
_ERROR_TEXT = re.compile(r"(Uncaught |\w*Error: )")
_PAGE_KEY = re.compile(r"(page |current )?(url|path|href|location)|page|referr?er|dl|u")
_REFERRER_KEY = re.compile(r"r|dr|referrer")
_DEVICE_KEY = re.compile(r"(user )?agent|ua|screen( \w+)?|viewport( \w+)?|sr|res|vp|browser( \w+)?|os( name)?|platform")
_VISITOR_KEY = re.compile(r"(anonymous|anon|distinct|visitor) ?id|duid|idsite|tid")
_SESSION_KEY = re.compile(r"(session|device|client) ?id|[cs]id|session")
_LIBRARY_KEY = re.compile(r"\b(sdk|lib|library|notifier|ddsource|tracker|tv|gtm)\b")
_COLLECTOR = re.compile(r"\b(analytics|telemetry|rum|vitals)\b|\b(collect|beacon|metrics|pixel|stats|track(ing)?)$")
_LOG = re.compile(r"\b(events?|logs?|errors?|reports?|batch|hit)$")


def is_report(outgoing: Outgoing, payload: Payload, operation: Operation, page: str, *, has_entered: bool) -> bool:
    """`has_entered`: it carries text that the agent entered. An address alone never makes a report."""
    if outgoing.resource == "Document" or payload.method not in ("GET", "POST", "SOCKET"):
        return False
    if re.search(r"csp-report|reports\+json|text/ping", outgoing.headers.get("content-type", "")):
        return True
    if any(name.startswith("mutation ") for name in operation.names):
        return False
    leaves, names = payload.leaves, plain(" ".join(payload.flat))
    keys = {leaf for leaf, _ in leaves}
    kinds = [plain(value[:80]) for leaf, value in leaves if _EVENT_KEY.fullmatch(leaf) or _KIND_KEY.fullmatch(leaf)]

    def has(pattern: re.Pattern[str]) -> bool:
        return any(map(pattern.fullmatch, keys))

    is_error = bool(_ERROR_KEY.search(names)) or any(
        _ERROR_TEXT.match(value) or (leaf == "level" and value in ("debug", "info", "warn", "error"))
        for leaf, value in leaves
    )
    is_measure = has(_MEASURE) or any(map(_MEASURE.fullmatch, kinds))
    happened = has(_EVENT_KEY) + any(map(_INTERACTION.search, kinds)) + 2 * (is_error or is_measure)
    here = urlsplit(page).path
    names_page = any(
        _PAGE_KEY.fullmatch(leaf) and (value == here or value.partition("#")[0] == page.partition("#")[0])
        for leaf, value in leaves
    )
    is_page_hit = names_page and bool(kinds) and has(_REFERRER_KEY)  # the least that a counter of visits sends
    happened = happened or 2 * is_page_hit
    has_library, has_visitor, has_device = bool(_LIBRARY_KEY.search(names)), has(_VISITOR_KEY), has(_DEVICE_KEY)
    setting = names_page + has_device + (has_visitor or has(_SESSION_KEY)) + 2 * has_library
    path = plain(re.sub(r"\.\w+$", "", operation.place))
    is_aside = outgoing.resource == "Ping" or not same_site(outgoing.url, page) or bool(_LOG.search(path))
    way = 2 if _COLLECTOR.search(path) else is_aside
    score = happened + setting + way
    if not (happened or (has_library and (has_device or "sent at" in keys)) or (names_page and way == 2)):
        return False
    if outgoing.method == "SOCKET" and not (has_library or has_visitor):
        return False  # a page that lives on its server sends its clicks there too
    if has_entered:  # libraries also deliver what a person writes into a feedback box or a survey
        is_message = re.search(r"\b(feedback|survey)\b", " ".join([names, *kinds]))
        return bool(happened and (has_library or has_visitor) and score >= _ENOUGH + 1 and not is_message)
    return score >= (_BEYOND_DOUBT if operation.sense == "write" and way < 2 else _ENOUGH)
