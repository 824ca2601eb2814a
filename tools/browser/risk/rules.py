"""Whether pressing a control or opening an address does something that cannot be undone. A heuristic."""

import re
from urllib.parse import urlsplit

from ....deeds import words
from ....deeds.addresses import COMMAND_WORDS, OPERATION_KEY, link_reason, url_reason
from ....deeds.words import grave_deed, plain
from ....state import Record

_CHOICES = ("checkbox", "radio", "tab", "option", "treeitem", "combobox", "listbox", "menuitemradio", "slider", "file")
_SEARCH_FIELD = re.compile(r"q|s|k|kw|query|term|keywords?|search.*|filter.*|sort.*|order ?by|page|per page")
_SENSITIVE_FIELD = re.compile(r"\b(card|cvv|cvc|iban|recipient|payee)\b")
_CODE_FIELD = re.compile(
    r"\b(t?otp|2 ?fa|mfa|passcode|(one time|verification|authenticat\w+|sms|login) code|digit \d)\b"
)
_SIGN_IN_PLACE = re.compile(r"\b((log|sign) ?(in|on)|o?auth|authenticate|sso|2 ?fa|mfa|two (factor|step))\b")


class Facts(Record):
    """What page/facts.js found out about the target of a click or key."""

    role: str
    name: str
    ref: int | None = None
    href: str | None = None
    scripted: bool = False  # a link that a script handles
    pressed: bool = True  # a button or link is activated, as opposed to Enter in a field
    discloses: bool = False
    is_disabled: bool = False
    arranges: bool = False  # a column's header, or a part of a filter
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
    is_about_cookies: bool = False  # it stands in a banner that asks about them
    autofill: str = ""  # the fields' autocomplete tokens
    meanings: dict[str, tuple[str, str]] = {}  # by a hidden field's name: the label and the choices that it stands for
    fields: list[tuple[str, str, str, str]] = []  # label, name, value, type
    own_field: int = -1  # which of them is the target

    @property
    def visible_fields(self) -> list[tuple[str, str, str, str]]:
        return [field for field in self.fields if field[3] not in ("hidden", "submit")]


def press_reason(facts: Facts) -> str | None:
    """For a click on the target, or Enter in it."""
    if facts.is_disabled or is_cookie_choice(facts):
        return None
    if facts.method.startswith("script") and facts.method != "script get":
        harmless = is_harmless(plain(facts.name)) and facts.method != "script delete"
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
        return link_reason(facts.name, facts.href)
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


def _button_reason(facts: Facts) -> str | None:
    name = plain(facts.name)
    if words.DECLINING.search(name) or facts.name.endswith(("?", "…", "...")) or facts.discloses or facts.arranges:
        return None
    is_prose = facts.role not in ("button", "menuitem") and len(name.split()) > COMMAND_WORDS
    if is_prose or _is_about(name):
        return None
    if deed := grave_deed(facts.name):
        return f"it {deed}"
    if is_harmless(name):
        return None
    if words.COMMITTING.search(name):
        values = facts.model_copy(update={"button": ""})
        return None if is_search(values) or is_sign_in(values) else "it saves or submits something"
    dialog = plain(facts.dialog)
    if words.AGREEING.search(name) and (grave_deed(facts.dialog) or words.WARNING.search(dialog)):
        return None if "cookie" in dialog else "it confirms what the dialog asks"
    if words.WRITING.search(name) and any(value for _, _, value, _ in facts.visible_fields) and not is_search(facts):
        return "it submits what was filled in"
    hints = f"{facts.code} {facts.hints if len(name) < 3 else ''}"
    is_delete = re.search(r"\b(delete|destroy|trash)\b", plain(hints)) and grave_deed(hints)
    if is_delete or re.search(r"""method\s*:\s*['"](POST|PUT|PATCH|DELETE)""", facts.code, re.IGNORECASE):
        return "its script deletes or sends something"
    return None


def _is_about(name: str) -> bool:
    """A noun phrase, such as "Purchase history" or "View post"."""
    return bool(re.search(r"^(view|show|see|read|open|edit|my|new|next|previous) | (history|policy|details)$", name))


def is_harmless(name: str) -> bool:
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
        if not (is_mere_word and (is_search(facts) or is_sign_in(facts))):
            return f"it {deed}"
    orders = [value for _, name, value, _ in facts.fields if OPERATION_KEY.fullmatch(name)]
    reason = url_reason(facts.action) or next((f"it {deed}" for deed in map(grave_deed, orders) if deed), None)
    if reason and not (words.REVERSIBLE.search(button) or is_sign_in(facts)):
        return reason
    if words.REVERSIBLE.search(button) or is_search(facts) or is_sign_in(facts) or _turns_a_page(facts):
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


def _turns_a_page(facts: Facts) -> bool:
    """A form of hidden fields alone, one of which is the page's number."""
    is_numbered = any(re.fullmatch(r"p|paged?|page (no|num\w*)|offset", plain(name)) for _, name, _, _ in facts.fields)
    return is_numbered and not facts.visible_fields and not words.names_a_change(plain(facts.button))


def is_cookie_choice(facts: Facts) -> bool:
    is_typed = any(kind not in ("checkbox", "radio") for *_, kind in facts.visible_fields)
    name = plain(facts.name)
    return facts.is_about_cookies and not (is_typed or words.DELETING.search(name) or words.PAYING.match(name))


def is_search(facts: Facts) -> bool:
    fields, button = facts.visible_fields, plain(facts.button)
    if any(
        kind in ("password", "file") or _SENSITIVE_FIELD.search(plain(f"{label} {name}"))
        for label, name, _, kind in fields
    ):
        return False
    if words.SEARCHING.search(button):
        return is_harmless(button)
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


def is_sign_in(facts: Facts, page: str = "") -> bool:
    """`page` is its title and path, which tell what a lone name or code is asked for."""
    typed = [field for field in facts.visible_fields if field[3] not in ("checkbox", "radio", "select-one")]
    passwords = sum(kind == "password" for *_, kind in typed)
    button, place = plain(facts.button), plain(f"{urlsplit(facts.action).path} {page}")
    labels = plain(" ".join(f"{label} {name}" for label, name, _, _ in typed))
    is_code = "one-time-code" in facts.autofill or bool(_CODE_FIELD.search(labels))
    is_boxes = len(typed) > 3 and all(len(value) <= 1 or value.startswith("{{") for _, _, value, _ in typed)
    if passwords > 1 or (len(typed) > 3 and not is_boxes) or words.SIGNING_UP.search(f"{button} {labels}"):
        return False
    is_named = bool(_SIGN_IN_PLACE.search(place))
    if words.SIGNING_IN.search(button):  # in some languages the same word subscribes to a newsletter
        return bool(passwords or is_named or is_code or not typed or _SIGN_IN_PLACE.search(button))
    is_neutral = re.fullmatch(r"|(submit|continue|next|go|ok|enter|verify|send|weiter|confirm)( code)?", button)
    if (
        not is_neutral
        or "new-password" in facts.autofill
        or words.SIGNING_UP.search(plain(urlsplit(facts.action).path))
    ):
        return False
    if words.SIGNING_UP.search(place) or grave_deed(f"{place} {facts.dialog}") or "payment" in place:
        return is_named and not is_code and not words.SIGNING_UP.search(place)
    if passwords == 1 and len(typed) == 2 and not re.search(r"\b(current|old)\b", labels):
        return True
    return bool(typed) and (is_named or (is_code and (is_boxes or len(typed) == 1)))
