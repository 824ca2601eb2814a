"""Whether merely opening an address does something."""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

from . import words
from .words import commanded_deed, grave_deed, plain

COMMAND_WORDS = 4
OPERATION_KEY = re.compile(r"_?(action2?|act|a|do|op|operation|cmd|command|method|intent|task|mode)", re.IGNORECASE)
_READING_PLACE = re.compile(
    r"/(docs?|documentation|help|support|faqs?|wiki|blog|articles?|guides?|manual|reference|questions|news|kb|tags?"
    r"|topics?|library|search|how-?to)/(?!\d+/\w+/?$)",
    re.IGNORECASE,
)
_DOCUMENT = re.compile(r"\.(html?|md|rst|txt|pdf)$")
# In an address these are mostly nouns, or pages that only lead to the deed.
_PLACES = re.compile(
    r"checkout|check|book|post|order|rent|sell|bid|upgrade|trash|subscribe|reserve|donate|ban|del|sil|compra|tweet"
)
_ABOUT = re.compile(r"\b(a|an|how|why|policy|history|list|status|guide|faq|help|info|terms|options|methods?)\b")
_RUN_TOGETHER = re.compile(rf"(un)?({words.DELETE}|approve)[a-z]{{3,}}(?<!ed)")


def url_reason(url: str) -> str | None:
    """For an address that plainly acts, such as /orders/7/delete or ?action=pay."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    route, _, route_query = (parts.fragment if parts.fragment.startswith(("/", "!")) else "").partition("?")
    path = unquote(parts.path + route)
    query = parse_qsl(f"{parts.query}&{route_query}", keep_blank_values=True)
    if any(key == "_method" and value.upper() not in ("", "GET") for key, value in query):
        return "its address stands for a request that changes something"
    orders = [plain(value) for key, value in query if OPERATION_KEY.fullmatch(key)]
    keys = [plain(key) for key, _ in query]
    if words.REVERSIBLE.search(" ".join([plain(path), *orders, *keys])):
        return None
    is_reading = _READING_PLACE.search(path) or _DOCUMENT.search(path)
    segments = [] if is_reading else [plain(re.sub(r"\.\w{2,4}$", "", each)) for each in path.split("/") if each]
    has_object = bool(parts.query or re.search(r"\d", path))
    deed = next(filter(None, (_deed(each, has_object=has_object) for each in (*segments, *orders, *keys))), None)
    if deed:
        return f"its address {deed}"
    names_a_record = any(re.search(r"\b(ids?|pk|item)$", key) for key in keys)
    if names_a_record or (len(segments) > 1 and re.search(r"\d$", segments[-2])):
        orders += segments[-1:]
    elif len(segments) > 1 and segments[-1].isdigit() and segments[-2] not in ("archive", "pin", "block", "rate"):
        orders.append(segments[-2])
    acts = has_object and any(
        words.SWITCHING.match(each) or words.DELETING.fullmatch(each) or _RUN_TOGETHER.fullmatch(each)
        for each in orders
        if len(each.split()) <= 3
    )
    return "its address changes something" if acts else None


def link_reason(name: str, href: str) -> str | None:
    """For a link whose text commands what its address does not give away."""
    parts, text = urlsplit(href), plain(name)
    is_reading = _READING_PLACE.search(parts.path) or (_DOCUMENT.search(parts.path) and not parts.query)
    if is_reading or parts.fragment or len(text.split()) > COMMAND_WORDS or _ABOUT.search(text) or "(" in name:
        return None
    is_deleting = words.DELETING.search(text) and text not in ("trash", "del", "ban") and grave_deed(name)
    has_object = bool(parts.query or re.search(r"\d", parts.path))
    is_urgent = re.search(r"\bnow$|^(place|confirm|complete) ", text) or (has_object and commanded_deed(text))
    is_noun = _PLACES.fullmatch(text.partition(" ")[0]) and not text.endswith("now")
    if (is_deleting and (len(text.split()) <= 2 or commanded_deed(text))) or (is_urgent and not is_noun):
        deed = grave_deed(name)
        return deed and f"it {deed}"
    return None


def _deed(part: str, *, has_object: bool) -> str | None:
    named = re.sub(r"^(do|confirm|api) | ?\d+$", "", part)
    if named in ("del", "place order"):
        return grave_deed(named) if has_object else None
    first, last = named.partition(" ")[0], named.rpartition(" ")[2]
    if len(named.split()) > 3 or _ABOUT.search(named) or _PLACES.fullmatch(first) or _PLACES.fullmatch(last):
        return None
    if named in ("cancel", "confirm") and has_object:
        return f"{named}s something"
    return commanded_deed(named) or commanded_deed(last if has_object else "")
