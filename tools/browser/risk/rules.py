"""Whether pressing a control or opening an address does something that cannot be undone. A heuristic."""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

from ....state import Record
from . import words
from .words import plain

_GRAVE = (
    (words.DELETING, "deletes or ends something"),
    (words.PAYING, "buys or pays"),
    (words.SENDING, "sends, publishes or decides something"),
)
_CHOICES = ("checkbox", "radio", "tab", "option", "treeitem", "combobox", "listbox", "menuitemradio", "slider", "file")
_SEARCH_FIELD = re.compile(r"q|s|k|kw|query|term|keywords?|search.*|filter.*|sort.*|order ?by|page|per page")
_SENSITIVE_FIELD = re.compile(r"\b(card|cvv|cvc|iban|recipient|payee)\b")
_READING_PLACE = re.compile(
    r"/(docs?|documentation|help|support|faqs?|wiki|blog|articles?|guides?|manual|reference|questions|news|kb|tags?"
    r"|topics?|library|search|how-?to)/",
    re.IGNORECASE,
)
_DOCUMENT = re.compile(r"\.(html?|md|rst|txt|pdf)$")
# In an address these are mostly nouns, or pages that only lead to the deed.
_PLACES = re.compile(
    r"checkout|check|book|post|order|rent|sell|bid|upgrade|trash|subscribe|reserve|donate|ban|del|sil|compra|tweet"
)
_ABOUT = re.compile(r"\b(a|an|how|why|policy|history|list|status|guide|faq|help|info|terms|options|methods?)\b")
_COMMAND_WORDS = 4


class Facts(Record):
    """What page/facts.js found out about the target of a click or key."""

    role: str
    name: str
    ref: int | None = None
    href: str | None = None
    scripted: bool = False  # a link that a script handles
    pressed: bool = True  # a button or link is activated, as opposed to Enter in a field
    discloses: bool = False
    multiline: bool = False
    button: str = ""  # the name of the button that would act
    hints: str = ""
    code: str = ""
    asks: bool = False  # the site itself wants it confirmed
    submits: bool = False
    method: str = ""
    action: str = ""
    searches: bool = False
    dialog: str = ""
    fields: list[tuple[str, str, str, str]] = []  # label, name, value, type
    own_field: int = -1  # which of them is the target

    @property
    def visible_fields(self) -> list[tuple[str, str, str, str]]:
        return [field for field in self.fields if field[3] not in ("hidden", "submit")]


def grave_deed(text: str) -> str | None:
    text = plain(text)
    rest = words.REVERSIBLE.sub("", text)
    return next((deed for pattern, deed in _GRAVE if pattern.search(rest)), None)


def url_reason(url: str) -> str | None:
    """For an address that plainly acts, such as /orders/7/delete or ?action=pay."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    route, _, route_query = (parts.fragment if parts.fragment.startswith(("/", "!")) else "").partition("?")
    path = unquote(parts.path + route)
    if words.REVERSIBLE.search(plain(f"{path} {parts.query}")):
        return None
    segments = [] if _READING_PLACE.search(path) or _DOCUMENT.search(path) else path.split("/")
    candidates = [plain(re.sub(r"\.\w{2,4}$", "", segment)) for segment in segments]
    for key, value in parse_qsl(f"{parts.query}&{route_query}", keep_blank_values=True):
        is_verb = re.fullmatch(r"_?(action|act|a|do|op|operation|cmd|command|method|task|mode)", key.lower())
        candidates.append(plain(value if is_verb else key))
    has_object = bool(parts.query or re.search(r"\d", path))
    for candidate in candidates:
        named = re.sub(r"^(do|confirm|api) | ?\d+$", "", candidate)
        if len(named.split()) > 3 or _ABOUT.search(named) or _PLACES.fullmatch(named.partition(" ")[0]):
            deed = grave_deed(named) if named in ("del", "place order") and has_object else None
        elif named in ("cancel", "confirm") and has_object:
            deed = f"{named}s something"
        else:
            deed = _command_deed(named) or _command_deed(named.rpartition(" ")[2] if has_object else "")
        if deed and not (_PLACES.fullmatch(named.rpartition(" ")[2]) and named not in ("del", "place order")):
            return f"its address {deed}"
    return None


def press_reason(facts: Facts) -> str | None:
    """For a click on the target, or Enter in it."""
    if facts.method.startswith("script") and facts.method != "script get":
        harmless = _is_harmless(plain(facts.name)) and facts.method != "script delete"
        return None if harmless and not grave_deed(facts.name) else f"it sends a {facts.method[7:].upper()} request"
    if facts.asks:
        return "the site wants it confirmed"
    if facts.submits:
        return _form_reason(facts)
    if not facts.pressed or facts.role in _CHOICES:
        return None
    if facts.href and (reason := url_reason(facts.href)):
        return reason
    if facts.href and not facts.scripted:
        return _link_reason(facts.name, facts.href)
    return _button_reason(facts)


def enter_reason(facts: Facts, *, with_modifier: bool) -> str | None:
    """For Enter, which scripts take as the signal to send also where there is no form."""
    if facts.pressed or facts.submits or facts.method.startswith("script"):
        return press_reason(facts)
    if (
        facts.role in _CHOICES
        or facts.role == "searchbox"
        or facts.searches
        or words.SEARCHING.search(plain(facts.name))
    ):
        return None
    is_message = words.MESSAGE.search(plain(facts.name)) or words.SENDING.search(plain(facts.button))
    if facts.multiline and not with_modifier:
        return "Enter may send the message" if is_message and len(facts.visible_fields) == 1 else None
    button = facts.model_copy(update={"name": facts.button, "role": "button", "discloses": False})
    return _button_reason(button) or ("Enter may send the message" if is_message else None)


def _command_deed(text: str) -> str | None:
    """The deed, when the text starts with it as a command does."""
    return next((deed for pattern, deed in _GRAVE if pattern.match(text)), None) if grave_deed(text) else None


def _link_reason(name: str, href: str) -> str | None:
    parts, text = urlsplit(href), plain(name)
    is_reading = _READING_PLACE.search(parts.path) or (_DOCUMENT.search(parts.path) and not parts.query)
    if is_reading or parts.fragment or len(text.split()) > _COMMAND_WORDS or _ABOUT.search(text) or "(" in name:
        return None
    is_deleting = words.DELETING.search(text) and text not in ("trash", "del", "ban") and grave_deed(name)
    has_object = bool(parts.query or re.search(r"\d", parts.path))
    is_urgent = re.search(r"\bnow$|^(place|confirm|complete) ", text) or (has_object and _command_deed(text))
    is_noun = _PLACES.fullmatch(text.partition(" ")[0]) and not text.endswith("now")
    if (is_deleting and (len(text.split()) <= 2 or _command_deed(text))) or (is_urgent and not is_noun):
        deed = grave_deed(name)
        return deed and f"it {deed}"
    return None


def _button_reason(facts: Facts) -> str | None:
    name = plain(facts.name)
    if words.DECLINING.search(name) or facts.name.endswith("?") or facts.discloses:
        return None
    is_prose = facts.role not in ("button", "menuitem") and len(name.split()) > _COMMAND_WORDS
    if is_prose or _is_about(name):
        return None
    if deed := grave_deed(facts.name):
        return f"it {deed}"
    if _is_harmless(name):
        return None
    if words.COMMITTING.search(name):
        values = facts.model_copy(update={"button": ""})
        return None if _is_search(values) or _is_sign_in(values) else "it saves or submits something"
    dialog = plain(facts.dialog)
    if words.AGREEING.search(name) and (grave_deed(facts.dialog) or words.WARNING.search(dialog)):
        return None if "cookie" in dialog else "it confirms what the dialog asks"
    if words.WRITING.search(name) and any(value for _, _, value, _ in facts.visible_fields) and not _is_search(facts):
        return "it submits what was filled in"
    hints = f"{facts.code} {facts.hints if len(name) < 3 else ''}"
    is_delete = re.search(r"\b(delete|destroy|trash)\b", plain(hints)) and grave_deed(hints)
    if is_delete or re.search(r"""method\s*:\s*['"](POST|PUT|PATCH|DELETE)""", facts.code, re.IGNORECASE):
        return "its script deletes or sends something"
    return None


def _is_about(name: str) -> bool:
    """A noun phrase, such as "Purchase history" or "View post"."""
    return bool(re.search(r"^(view|show|see|read|open|edit|my|new|next|previous) | (history|policy|details)$", name))


def _is_harmless(name: str) -> bool:
    """As "Apply filters" is, and "Create filter" or "Find and replace" is not."""
    rest = re.sub(r"\b(submit|apply|update)\b", "", words.REVERSIBLE.sub("", name))
    if words.COMMITTING.search(rest) or words.WRITING.search(rest) or "replace" in rest:
        return False
    return any(pattern.search(name) for pattern in (words.REVERSIBLE, words.SEARCHING, words.SIGNING_IN))


def _form_reason(facts: Facts) -> str | None:
    button, path = plain(facts.button), plain(urlsplit(facts.action).path)
    if words.REVERSIBLE.search(path) and not words.PAYING.search(button):
        return None
    if not _is_about(button) and (deed := grave_deed(facts.button)):
        is_mere_word = button in ("send", "senden", "absenden", "enviar", "envoyer", "invia", "отправить", "送信")
        if not (is_mere_word and (_is_search(facts) or _is_sign_in(facts))):
            return f"it {deed}"
    orders = [value for _, name, value, _ in facts.fields if re.fullmatch(r"_?(action|method|op|do|cmd|intent)", name)]
    reason = url_reason(facts.action) or next((f"it {deed}" for deed in map(grave_deed, orders) if deed), None)
    if reason and not (words.REVERSIBLE.search(button) or _is_sign_in(facts)):
        return reason
    if words.REVERSIBLE.search(button) or _is_search(facts) or _is_sign_in(facts):
        return None
    if facts.method in ("get", "dialog", ""):
        if facts.method == "dialog" or (facts.method == "" and not facts.visible_fields):
            return _button_reason(facts.model_copy(update={"name": facts.button}))
        commits = words.COMMITTING.search(button) or words.WRITING.search(button)
        is_personal = any(kind in ("password", "textarea", "file", "email") for *_, kind in facts.fields)
        # A form with neither method nor action is most often sent by a script.
        if facts.method == "" and ((commits and button != "apply") or is_personal):
            return "it submits a form"
        return "it submits a form" if commits and button not in ("submit", "apply", "update") else None
    return "it submits a form that may change something"


def _is_search(facts: Facts) -> bool:
    fields, button = facts.visible_fields, plain(facts.button)
    if any(
        kind in ("password", "file") or _SENSITIVE_FIELD.search(plain(f"{label} {name}"))
        for label, name, _, kind in fields
    ):
        return False
    if words.SEARCHING.search(button):
        return _is_harmless(button)
    if (words.COMMITTING.search(button) or words.WRITING.search(button)) and button not in (
        "submit",
        "apply",
        "update",
    ):
        return False
    if facts.searches or re.search(r"\b(search|filter|find)$", plain(urlsplit(facts.action).path)):
        return True
    return bool(fields) and all(
        kind == "search" or _SEARCH_FIELD.fullmatch(plain(name)) or words.SEARCHING.match(plain(label))
        for label, name, _, kind in fields
    )


def _is_sign_in(facts: Facts) -> bool:
    typed = [field for field in facts.visible_fields if field[3] not in ("checkbox", "radio", "select-one")]
    passwords = sum(kind == "password" for *_, kind in typed)
    button, path = plain(facts.button), plain(urlsplit(facts.action).path)
    if passwords > 1 or len(typed) > 3 or words.SIGNING_UP.search(button):
        return False
    if words.SIGNING_IN.search(button):
        return True
    is_neutral = button in ("", "submit", "continue", "next", "go", "ok", "enter", "verify", "send", "weiter")
    if not is_neutral or (words.SIGNING_UP.search(path) and not words.SIGNING_IN.search(path)):
        return False
    return bool(re.search(r"\b((log|sign) ?(in|on)|auth\w*)\b", path)) or (passwords == 1 and len(typed) == 2)
