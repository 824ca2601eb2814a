"""What can be told about a link without following it."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise
from urllib.parse import parse_qsl, unquote, urlsplit

from .deeds.addresses import link_reason, url_reason
from .deeds.words import ACT
from .state import Element, Page

# A link is fetched unasked only if it is further from acting than one that is merely not held.
_ACTS = rf"(log|sign) ?(out|off)|add ?to ?\w+|verify|{ACT}".replace(" ?", "[ _-]?")
_ACT = re.compile(rf"(?:^|[^a-z])({_ACTS})(?:$|[^a-z])")
_STARTS_WITH_ACT = re.compile(rf"\W*({_ACTS})\b")
_GRAVE_ACT = re.compile(r"(log|sign)[_-]?(out|off)|unsubscribe|add[_-]?to[_-]?(cart|basket|bag)")
_CART_CHANGE = re.compile(r"(cart|basket|bag|wishlist)[/_-](add|update)|[?&]add=|/add/\d")
_CREDENTIAL = re.compile(
    r"token|nonce|csrf|xsrf|secret|passw|sesskey|form_?key|^(sig|signature|otp|code|key|auth|sid|session.*)$"
)
_OPAQUE = re.compile(r"(?=[a-z]*\d)(?=\d*[a-z])[a-z0-9]{24,}")
_PARAMETER = re.compile(r"((?:[?&#;]|%3F|%26)([\w.-]{1,60})(?:=|%3D))((?:(?!%26|%3F|%7B%7B)[\w.~%+/=!*$@-])+)", re.I)
_ALWAYS_SECRET = re.compile(r"token|nonce|csrf|xsrf|secret|passw|pwd|signature|credential|apikey|sessid|sesskey", re.I)
_MAYBE_SECRET = re.compile(r"(^|[_.-]|(?<=[a-z])(?=[A-Z]))(?i:key|sig|auth|sid|session(_?id)?|code|otp|ticket|jwt)$")
_ARRANGES = re.compile(r"sort|order|group|filter|search|column", re.I)
_RANDOM = re.compile(r"(?![A-Z]+-\d+$)(?=.*(\d|[a-z][A-Z].*[A-Z])).{10}")  # not `key=WEB-12`, nor `key=priority`
_SECRET_PART = re.compile(
    r"(://[^/\s:@]+:)(?!\{\{)[^/\s@]+(?=@)"
    r"|([=/])eyJ[\w-]+\.[\w-]+\.[\w-]*"  # a JSON Web Token
    r"|(/[\w-]{0,30}(?:token|reset|invite|invitation|confirm|verify|unsubscribe)s?/)(?=[\w-]*\d)[\w-]{20,}"
)
_SEARCH_KEYS = {"q", "query", "s", "search", "term", "keyword", "keywords", "highlight"}
_DOCUMENT = re.compile(r"\.(html?|md|rst)$")
_NOT_A_PAGE = re.compile(
    r"\.(pdf|zip|gz|bz2|xz|tgz|tar|7z|exe|msi|dmg|iso|png|jpe?g|gif|svg|webp|ico|mp[34]|mov|css|js|json|xml|csv|txt"
    r"|docx?|xlsx?|pptx?|epub|py|whl)$"
)
_PROSE_WORDS = 4
_MENU_LINKS = 4
_MAX_LABEL = 140


def page_address(url: str) -> str:
    """The address without a fragment that only scrolls. A script's route, `#/x` or `#!x`, names a page and stays."""
    address, _, fragment = url.partition("#")
    return url if fragment.startswith(("/", "!")) else address


def without_credentials(text: str) -> str:
    """The text with an ellipsis for each key, token or password in its addresses."""

    def parameter(match: re.Match[str]) -> str:
        lead, name, value = match.groups()
        may_be_secret = _MAYBE_SECRET.search(name) and not _ARRANGES.search(name)
        is_secret = _ALWAYS_SECRET.search(name) or (may_be_secret and _RANDOM.match(value))
        return lead + ("…" if is_secret else value)

    return _SECRET_PART.sub(lambda match: match[match.lastindex or 0] + "…", _PARAMETER.sub(parameter, text))


def is_page(url: str) -> bool:
    """Whether it is a web address that does not name a file to download."""
    return url.startswith(("http://", "https://")) and not _NOT_A_PAGE.search(re.split(r"[?#]", url.lower())[0])


def same_site(url: str, other: str) -> bool:
    """The same host and port, or a subdomain: `help.shop.example` belongs to `www.shop.example`."""
    one, two = (re.split(r"[/?#]", address.partition("://")[2])[0].removeprefix("www.") for address in (url, other))
    return one == two or one.endswith(f".{two}") or two.endswith(f".{one}")


def links_of(page: Page) -> dict[str, list[Element]]:
    """The page's links to other pages that are safe to follow, by address."""
    links: dict[str, list[Element]] = {}
    neighbours = Counter(element.context for element in page.elements if element.href)
    names = {element.name for element in page.elements}
    glosses = {
        line.text: f"{line.text}: {following.text}"
        for line, following in pairwise(page.passages)
        if line.text in names and following.heading == line.heading and _is_gloss(following.text, names)
    }
    for element in page.elements:
        if element.href and not element.disabled:
            url = page_address(element.href)
            if element.name in glosses and element.landmark in ("", "main"):
                element = element.model_copy(update={"context": glosses[element.name]})
            # The line around a menu's link is only the rest of the menu.
            elif neighbours[element.context] >= _MENU_LINKS and element.name in element.context:
                element = element.model_copy(update={"context": ""})
            links.setdefault(url, []).append(element)
    links.pop(page_address(page.url), None)
    return {url: found for url, found in links.items() if is_page(url) and looks_read_only(url, found[0].name)}


def _is_gloss(text: str, names: set[str]) -> bool:
    """A line that describes the link above it, as in an index or on a card."""
    parts = text.split()
    is_next_entry = any(" ".join(parts[:count]) in names for count in range(1, min(len(parts), 8) + 1))
    return len(parts) > 2 and text not in names and not is_next_entry


def best_label(links: Sequence[Element], fit: Callable[[str], float]) -> str:
    """For several links to one page. A link to the whole of it names it better than a link to a section."""
    whole = [link for link in links if link.href == page_address(link.href or "") and link.name]
    return max(dict.fromkeys(map(_label, whole or links)), key=fit)


def _label(link: Element) -> str:
    """The link's text, and the line that it stands in when it has few words of its own."""
    name = " ".join(link.name.split())
    if link.context in name or (len(name.split()) >= _PROSE_WORDS and not link.context.startswith(f"{name}: ")):
        return name[:_MAX_LABEL]
    return (link.context if link.context.startswith(name) else f"{name}: {link.context}")[:_MAX_LABEL]


def describe_link(url: str, label: str) -> str:
    """What is known of a page before it is opened: its link's label and the end of its address."""
    path = re.sub(r"\.\w{2,5}$", "", unquote(url.partition("://")[2].partition("/")[2].partition("?")[0]))
    ending = " ".join(re.findall(r"[a-zA-Z0-9]+", path)[-4:])
    if path.rpartition("/")[2] == "index":  # a folder's own page, unlike `update-index`
        ending = f"{ending.removesuffix('index')}/ index"
    return f"{label} ({ending})" if ending else label


@lru_cache(maxsize=10_000)
def looks_read_only(url: str, label: str = "") -> bool:
    """False when merely fetching the address might change something, or spend a one-time token."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    if url_reason(url) or link_reason(label, url):
        return False
    path = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", unquote(parts.path)).lower()
    query = [(key.lower(), value.lower()) for key, value in parse_qsl(parts.query, keep_blank_values=True)]
    query = [(key, value) for key, value in query if key not in _SEARCH_KEYS]
    if "@" in parts.netloc or _OPAQUE.search(path) or _CART_CHANGE.search(f"{path}?{parts.query.lower()}"):
        return False
    if any(_CREDENTIAL.search(key) or _OPAQUE.search(value) or _ACT.search(f"{key}={value}") for key, value in query):
        return False
    if any(_segment_acts(segment) for segment in path.split("/")):
        return False
    # "Delete" on a link to a plain document is a title. Elsewhere it is a command, unless it reads like one too.
    titled = bool(_DOCUMENT.search(path) and not query) or len(label.split()) > _PROSE_WORDS
    return titled or not _STARTS_WITH_ACT.match(label.lower())


def _segment_acts(segment: str) -> bool:
    """`delete` and `delete-item` act. `git-reset.html` and `how-to-cancel-an-order` are about acting."""
    if _DOCUMENT.search(segment):
        return bool(_GRAVE_ACT.search(segment) or re.fullmatch(_ACTS, _DOCUMENT.sub("", segment)))
    if len(re.split(r"[_-]", segment)) >= _PROSE_WORDS:
        return bool(_GRAVE_ACT.match(segment) or _STARTS_WITH_ACT.match(segment.replace("_", "-")))
    return bool(_ACT.search(segment) or _GRAVE_ACT.search(segment))
