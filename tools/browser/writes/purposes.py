"""The purposes for which a request is never asked about. Each needs the request to agree with its cause."""

import re
from urllib.parse import urlsplit

from ....deeds import words
from ....deeds.words import plain
from ....links import same_site
from ..risk.rules import Facts, is_cookie_choice, is_harmless, is_search, is_sign_in
from .case import Case
from .payload import leaf_of
from .recollection import is_search_box

# The parts of a request for a list. The first kind says that it is one; the second may stand beside it.
_SEEKS = re.compile(
    r"q|s|query|search( \w+)?|term|keywords?|p|paged?|page (no|num\w*|index|token)|offset|skip|cursor|after|draw"
    r"|filters?|facets?|(sort|order) ?by|sort( (field|key|column))?"
)
_LISTS = re.compile(
    r"limit|per ?page|page size|size|first|count|start|length|order|dir(ection)?|sort \w+|columns|lang|locale"
)
_ALSO_A_RECORDS = ("s", "p", "term", "keywords", "skip", "after", "draw")
_PAGING = re.compile(
    r"(page )?\d+|(next|prev(ious)?|first|last|older|newer|(load|show|see) )?( ?(page|more|results))?|refresh|reload"
)
_ABOUT_THE_VISIT = re.compile(r"(event|log|metric|stat|analytic|vital|error|flag|setting|session|token|view|ad)s")
_LAYOUT = re.compile(r"\b(preferences|prefs|(ui|view) state|layout|sidebar|collapsed|expanded)\b")
_LOOKING_ROLES = ("tab", "columnheader", "treeitem")
_SIGN_IN = re.compile(
    r"(\w+ )?((log|sign) ?(in|on|out|off)|authenticate)( (check|with \w+))?|(refresh token|token refresh)"
)
_SESSION = re.compile(r"\b(sessions?|tokens?|otp|code|2 ?fa|mfa)\b")
_OTHER_ACCOUNT_WORK = re.compile(r"\b(sign ?up|register|registration|reset|forgot|change)\b")
_ARROWS = ("«", "»", "‹", "›", "<", ">", "←", "→")
_IN_A_BASKET = re.compile(
    r"\b(api|ajax|v\d|wc|js|json|php|mutation|to|from|add|update|change|set|remove|delete|clear|items?|lines?|entry"
    r"|entries|products?|quantity|qty)\b"
)


def only_looks(case: Case) -> bool:
    """A search, a filter, a sort or another page of a list."""
    cause, facts = case.cause, _facts(case)
    is_page = case.payload.method == "GET" and not case.operation.names  # `edit.php` may be a list
    if (case.operation.sense == "write" and not is_page) or (cause and cause.name == "drag"):
        return False
    if is_page and cause and facts and (facts.discloses or cause.args.get("button") == "right"):
        return True
    is_sought = any(entry.is_sought for entry in case.carried.values())
    if only_lists(case, is_strict=False):  # a button with words of its own may keep the search, as an alert
        has_own_words = facts and facts.role == "button" and " " in plain(facts.name) and not _asks_to_see(case, facts)
        return not (is_sought and has_own_words)
    if facts and _asks_to_see(case, facts):
        is_its_form = facts.submits and urlsplit(facts.action).path == urlsplit(case.outgoing.url).path
        is_named = words.SEARCHING.match(plain(facts.button)) and is_harmless(plain(facts.button))
        if is_sought and not case.has_entered:
            return True
        if is_named and (is_its_form or case.carried):
            return True
        is_seeking = any(_is_listing(_SEEKS, name) for name in case.values)
        is_like_a_list = is_seeking or case.recollection.has_seen(case.shape)
        if (is_like_a_list and not case.has_entered) or (is_its_form and is_search(facts)):
            return True
    is_switch = facts and facts.role in ("checkbox", "switch", "radio")
    return case.operation.sense == "maybe" and not (case.has_entered or is_switch or case.payload.files)


def only_lists(case: Case, *, is_strict: bool) -> bool:
    """It carries nothing but what picks and orders records."""
    names = [name for name, value in case.values.items() if value not in ("", "-1") and name not in case.operation.keys]
    names = [name for name in names if not (is_strict and name in case.carried)]
    seeking = [name for name in names if _is_listing(_SEEKS, name)]
    is_said = any(
        not (name == "sort" and case.values[name][0].isdigit())  # which is a record's new position
        and (case.payload.method == "GET" or name not in _ALSO_A_RECORDS)
        for name in seeking
    )
    is_unnamed = not case.operation.names or case.operation.sense != "unknown"
    return is_said and is_unnamed and all(name in seeking or _is_listing(_LISTS, name) for name in names)


def opens_a_view(case: Case) -> bool:
    """A script has followed a link, and fetches what the new address shows."""
    cause, facts = case.cause, _facts(case)
    if not cause or not case.is_at_once or cause.tab.url == cause.url:
        return False
    return cause.name in ("back", "forward") or bool(facts and facts.href == cause.tab.url)


def may_act_by_itself(case: Case) -> bool:
    """As a page loads, it posts a record to one of its site's collections, or does what its link promised."""
    facts, text = _facts(case), case.operation.text
    is_collection = re.fullmatch(r"\w+[^su]s", text) and not _ABOUT_THE_VISIT.fullmatch(text)
    is_asking = any(_is_listing(_SEEKS, name) or leaf_of(name) == "ids" for name in case.values)
    if is_collection and not is_asking and same_site(case.outgoing.url, case.page):
        return bool(case.values) or bool(re.fullmatch(r"(order|payment|booking|purchase)s", text))
    if not facts or not facts.pressed or facts.submits:
        return False
    if not case.is_first:  # what was approved may only have opened this page
        return bool(case.cause and case.cause.risk.reason) and same_site(case.outgoing.url, case.page)
    name = plain(facts.name)
    return bool(words.SWITCHING.match(name) or words.COMMITTING.match(name) or words.AGREEING.match(name))


def remembers_layout(case: Case) -> bool:
    """Nothing but preferences, which the page stored as it loaded, and no field of the agent's sets."""
    names = [plain(name) for name in case.values if not name.startswith("_")]
    if not names or not all(map(_LAYOUT.search, names)) or case.has_entered:
        return False
    facts = _facts(case)
    if case.is_untouched or (facts and facts.discloses and facts.role == "button"):
        case.recollection.layouts.add(case.kind)
    is_set = facts and (facts.submits or facts.role in ("checkbox", "switch", "radio", "combobox"))
    return case.kind in case.recollection.layouts and not is_set


def is_upkeep(case: Case) -> bool:
    """Such a request may well come in the middle of a save."""
    text = case.operation.text
    is_framing = case.outgoing.method == "SOCKET" and not re.search(r"subscribe|join|leave|search|query", text)
    return is_framing or bool(re.search(r"\b(heartbeat|ping|keep ?alive)\b", text))


def previews(case: Case) -> bool:
    facts = _facts(case)
    if not facts or not re.fullmatch(r"(show )?(preview|vorschau|apercu|vista previa)( \w+)?", plain(facts.name)):
        return False
    return facts.submits or case.operation.sense != "write"


def redraws_form(case: Case) -> bool:
    """A choice has the form drawn again, by the address that shows it and not by the one that saves it."""
    facts, path = _facts(case), case.payload.path
    if not facts or not facts.action or facts.submits or not case.cause or case.cause.name == "press":
        return False
    is_chosen = case.cause.name == "select" or facts.role in ("checkbox", "radio", "option")
    is_form_page = re.search(r"[/_](new|edit|form)(\.js)?$", path) and path != urlsplit(facts.action).path
    return is_chosen and bool(is_form_page) and len(case.payload.flat) > len(facts.visible_fields) / 2 > 1


def signs_in(case: Case) -> bool:
    cause, facts, operation = case.cause, _facts(case), case.operation
    leaves = {leaf for leaf, _ in case.payload.leaves}
    said = plain(" ".join([operation.place, *operation.names]))
    if _OTHER_ACCOUNT_WORK.search(said) or sum("password" in each for each in leaves) > 1:
        return False
    is_session = _SESSION.search(said) or words.SIGNING_IN.search(said)
    if operation.sense == "write" and (not is_session or words.grave_deed(operation.text)):
        return False
    if cause and facts and case.is_first and (case.carried or is_session or case.outgoing.resource == "Document"):
        page = f"{cause.before.title if cause.before else ''} {urlsplit(cause.url).path}"
        if is_sign_in(facts, page) and (facts.pressed or not facts.multiline):
            return True
    if (operation.sense == "write" and not operation.names) or case.payload.method not in ("GET", "POST"):
        return False
    if leaves & {"grant type", "samlresponse", "samlrequest"} or {"client id", "response type"} <= leaves:
        return True  # OAuth and SAML
    names = [plain(each).removeprefix("mutation ") for each in operation.names or [operation.text]]
    is_named = any(_SIGN_IN.fullmatch(each) and not words.names_a_change(each) for each in names)
    commits = cause and cause.risk.reason and facts and not facts.submits
    return is_named and len(case.carried) <= 2 and not commits


def chooses_cookies(case: Case) -> bool:
    facts, said = _facts(case), plain(f"{case.operation.place} {' '.join([*case.operation.names, *case.payload.flat])}")
    if case.has_entered or case.payload.method == "DELETE":
        return False
    if re.search(r"\bcookies? ?(consent|pref|choice|setting|banner|notice)", said):
        return True
    return bool(
        facts
        and is_cookie_choice(facts)
        and (case.operation.sense != "write" or re.search(r"consent|cookie|accept|reject", said))
    )


def changes_basket(case: Case) -> bool:
    facts, operation = _facts(case), case.operation
    said = plain(f"{operation.place} {' '.join(operation.names)}")
    control = plain(facts.button if facts and (facts.pressed or facts.submits) else "")
    if words.PAYING.search(control) or words.SENDING.search(control):
        return False
    found = list(words.BASKET.finditer(said))
    if found:
        is_finishing = (
            re.search(r"\b(submit|confirm|finish|complete|order)\b", control) or "checkout" in case.payload.flat
        )
        before = said[: found[-1].start()].split()[-1:]
        rest = f"{said[found[-1].end() :]} {' '.join(each for each in before if words.names_a_change(each))}"
        return not is_finishing and not _IN_A_BASKET.sub("", rest).strip()
    is_asked = words.BASKET.search(control) and words.REVERSIBLE.search(control) and case.is_first
    return bool(
        is_asked and not re.search(r"\b(orders?|payments?)\b", said) and not words.PAYING.search(operation.text)
    )


def _facts(case: Case) -> Facts | None:
    """Of the control that is being used, or whose search box waited for the typing to end."""
    cause = case.cause
    return cause.facts if cause and (case.is_at_once or is_search_box(cause)) else None


def _asks_to_see(case: Case, facts: Facts) -> bool:
    if case.cause and is_search_box(case.cause):
        return True
    name = plain(facts.button if facts.submits else facts.name)
    if facts.arranges or facts.role in _LOOKING_ROLES or (facts.submits and is_search(facts)):
        return True
    if (name and _PAGING.fullmatch(name)) or facts.name.strip() in _ARROWS:
        return True
    if words.SEARCHING.search(name) and is_harmless(name):
        return True
    names_a_record = case.operation.names or any(plain(key).endswith("id") for key in case.values)
    is_link = facts.href and not facts.scripted and not words.names_a_change(name)
    return bool(is_link and not (case.payload.method == "GET" and names_a_record))


def _is_listing(pattern: re.Pattern[str], name: str) -> bool:
    parts = [plain(part) for part in re.split(r"[.\[\]]", name) if part and not part.isdigit()]
    parts = parts[1:] if parts[:1] in (["params"], ["variables"], ["pagination"]) else parts
    is_a_record = len(parts) > 1 and parts[0] in ("page", "p", "s", "term", "order", "query")  # as in `page.title`
    return bool(parts and pattern.fullmatch(parts[0]) and not is_a_record)
