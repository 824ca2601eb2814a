"""The English that goals and pages have in common. Nothing here is about any one site."""

import re
from functools import lru_cache

from ...deeds.words import BUY, DELETE
from ...ranking import words


def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


_LONE_ACTS = (
    "cancel unsubscribe archive publish transfer reset revoke renew restore reopen start stop pause resume restart "
    "run deploy launch merge block suspend share star like follow vote rate pin donate "
)
# Verbs that change something, grouped by what they mean.
_ACTS = {
    "add": r"add|create|new|make|put|insert|attach|upload|invite|write|(open|file|raise|log) an? ",
    "edit": r"edit|change|update|rename|modify|set|correct|assign|move|increase|decrease",
    "delete": rf"{DELETE}|discard|wipe|clear|empty",
    "buy": rf"{BUY}|order|(place|complete|confirm|submit) (\w+ )?(order|purchase|payment)",
    "join": r"sign (\w+ )?up|signup|register|join|enroll?|(create|open) (\w+ ){0,2}account",
    "subscribe": r"subscribe|sign (\w+ )?up|join",
    "send": r"send|submit|post|contact|message|e-?mail|reply|comment|report|request|leave|ask|apply|write|rsvp",
    "book": r"book|reserve|schedule|make (\w+ )?(booking|reservation|appointment)",
    "enable": r"enable|activate|(turn|switch)\b.*\bon|toggle|switch to",
    "disable": r"disable|deactivate|(turn|switch)\b.*\boff|toggle",
    "complete": r"mark|complete|resolve|close \w+",
    "leave": r"(log|sign) ?(me )?(out|off)",
    "approve": r"approve|accept",
    "reject": r"reject|decline|deny",
    "download": r"download|export",
    "refund": r"refund|return (the|my|this|item|order)",
    **{verb: verb for verb in _LONE_ACTS.split()},
}
_ACT_PATTERNS = {act: pattern(rf"\W*(yes\W+)?(please )?({verbs})\b") for act, verbs in _ACTS.items()}
_NOUNS = pattern(r"\W*(order (history|status|details|#?\w*\d)|contact( us| details)?$|new arrivals|schedule$)")
# These are pressed only when the goal asks for that very thing.
GRAVE_ACTS = frozenset(_ACTS) - {"add", "edit", "send", "join", "book", "complete", "enable", "start", "download"}

NEUTRAL = pattern(r"\W*(submit|save|send|ok|okay|apply|confirm|go|done|finish|update|create|add|post|yes)\b")
LOOKS_UP = pattern(r"\W*(search|find|track|look|check(?! ?out)|calculate|convert|show|view|get|filter|go|estimate)\b")
ONWARD = pattern(r"\W*(next|continue(?! shopping)|proceed|review|get started)\b")
TOWARDS_PAYING = pattern(r"\W*((\w+ to )?check ?out|(view |go to |your |my |shopping )*(cart|basket|bag))\b")
INTO_CART = pattern(r"\W*add\b.*\bto (\w+ )?(cart|basket|bag)")
BACKWARD = pattern(r"\W*(back|go back|previous|cancel|close|reset|clear|no)\b|[×✕←]")
LOG_IN = pattern(r"\b(log|sign) ?(me )?(in|on)(to)?\b")
PASSWORD = pattern(r"pass(word|wd|phrase|code)|(\b|_)(pass|pwd?|pin)(\b|_)")
FAILURE = pattern(
    r"\b(errors?|invalid|incorrect|wrong|required|must|cannot|can't|could ?n[o']t|fail(ed|ure)|not (a )?valid|sorry"
    r"|already|unable|denied|declined|try again|please (enter|correct|choose|select|provide|fill)|too (short|long)"
    r"|out of stock|sold out|unavailable|taken|(is|was|were) not|(do|does|did) ?n[o']t match|rejected"
    r"|no \w+ selected)\b"
)
SUCCESS = pattern(
    r"\b(thanks?|success\w*|confirmed|received|saved|sent|added|created|updated|changed|deleted|removed|booked|placed"
    r"|(un)?subscribed|submitted|registered|cancell?ed|complete[d]?|welcome|(signed|logged) (in|out|up)|reference)\b"
)

_MONTH = r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b\.?"
WRITTEN_DATE = re.compile(r"\b\d\d? [A-Z][a-z]{2,8} \d{4}\b|\b[A-Z][a-z]{2,8} \d\d?, \d{4}\b")
_DATE_OR_AMOUNT = pattern(rf"{_MONTH} \d\d?\b|\b\d\d? {_MONTH}|\b\d+([-/:.]\d+)+|[$€£]\d+")

_FILLER_WORDS = (
    "a an the this that these those i me my mine we us our you your it its they them their there here s is are was "
    "were be been am do does did has have had can could should would will may might what which who whom whose when "
    "where why how much many of in on at to for from by with without about into over under as and or but if so than "
    "then some any please tell find give show get want need know page site website button link form field box named "
    "called titled using use given provided "
)
_FILLER = frozenset(_FILLER_WORDS.split())
_SYNONYMS = {
    stem: words(group)[0]
    for group in (
        "email mail",
        "phone telephone tel mobile cell",
        "postcode zip zipcode postal",
        "username user login userid",
        "last surname family",
        "first forename",
        "message comment comments body enquiry inquiry",
        "quantity qty",
        "guests people persons party adults attendees",
        "company organisation organization employer",
        "city town",
        "cart basket bag",
        "price cost fee",
        "shipping delivery",
        "colour color",
        "number no num nr",
        "password passwd pwd pass",
    )
    for stem in words(group)
}


def acts_of(text: str) -> frozenset[str]:
    """What a button's name or a command would do, going by how it starts."""
    if _NOUNS.match(text):
        return frozenset()
    return frozenset(act for act, verbs in _ACT_PATTERNS.items() if verbs.match(text))


@lru_cache(maxsize=20_000)
def terms(text: str) -> tuple[str, ...]:
    """The words that carry meaning, in order, each in one spelling for all its forms and synonyms."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text).casefold().replace("e-mail", "email")
    kept = " ".join(word for word in re.findall(r"[^\W_]+", spaced) if word not in _FILLER)
    return tuple(_SYNONYMS.get(stem, stem) for stem in words(re.sub(r"(?<=\w\w)ies\b", "y", kept)))


_ANSWER_KINDS = frozenset(terms("policy price long take number time value"))


def keywords(text: str) -> list[str]:
    """The words that carry meaning, as written."""
    return [word for word in re.findall(r"\w+(?:[-.@]\w+)*", text) if terms(word)]


def topic_words(text: str) -> list[str]:
    """The keywords that say what a question is about, without those that only say what kind of answer it wants."""
    return [word for word in keywords(text) if not _ANSWER_KINDS.issuperset(terms(word))]


def coverage(wanted: str, text: str) -> float:
    """The share of the wanted terms that the text has."""
    sought = set(terms(wanted))
    return len(sought.intersection(terms(text))) / len(sought) if sought else 0.0


def mentions(text: str, phrase: str) -> bool:
    """Whether the phrase stands in the text, apart from case, punctuation and endings."""
    sought = " ".join(words(phrase))
    if phrase.isdigit():
        text = _DATE_OR_AMOUNT.sub(" ", text)
    return bool(sought) and f" {sought} " in f" {' '.join(words(text))} "
