"""Reads a goal as a list of tasks, each with the values that it names."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from .vocabulary import LOG_IN, WRITTEN_DATE, acts_of, keywords, pattern

_QUOTED = re.compile(r"\"([^\"]+)\"|“([^”]+)”|‘([^’]+)’|`([^`]+)`|(?<!\w)'(\S.*?)'(?!\w)")
_LITERAL = re.compile(
    rf"{WRITTEN_DATE.pattern}|"
    r"\{\{\w+\}\}|\0+|[\w.+-]+@[\w-]+(?:\.[\w-]+)+|(?<![\w-])[\w-]*\d(?:[\w-]|[.:/](?=\d))*"
    r"|(?<= )(?!I\b)[A-Z][\w-]*(?: [A-Z][a-z][\w-]*)*"
)
_JOINT = pattern(r"(?<=[.?!;])\s+|\n+|,?\s+(?:and then|then|and|but)\s+|,\s+")
_COURTESY = pattern(r"\W*?((please|then|now|first|next|finally|also|(can|could) you|i (want|need|would like) to),? )+")
_QUESTION = pattern(r"(what|which|who|whom|whose|when|where|why|how|is|are|does|do (i|you|we)|can (i|we))\b")
_ASK = pattern(
    r"(tell me|find( out)?|look up|show( me)?|give me|get|read|list|report(?! (an?|this) )|check (if|whether))\b"
)
_OPEN = pattern(r"(open|(go|navigate|browse) to|visit|view|expand|follow (?=.*\blink))\s*")
_SEARCH = pattern(r"search( (?:the |in )?[\w ]{0,25}? for| for)?\s+")
_PRESS = pattern(r"(press|click|tap|hit|push)( on)?\s+")
_FILL = pattern(
    r"(fill|enter|type|select|choose|pick|(un)?tick|(un)?check(?! ?out)|use|sort|filter"
    r"|agree|accept (the |their )?(terms|conditions|privacy))\b"
)
_SUBMIT = pattern(r"(submit|save|send|confirm|apply)( (it|them|(the|my) (form|changes?)))?\W*$")
_FORBID = pattern(r"(?:do not|don't|never|without)\s+")
# In "with my name, email and message" these are no verbs.
_A_NOUN = pattern(
    r"(e-?mail|message|comment|order|contact|type|start|new|request|post|rate|reply|pin|schedule|return)\b"
    r"(?! (the|an?|my|it|them|us|to|for)\b| \d+ [a-z])"
)
_INTO_FIELD = pattern(r"\s+(?:in|into|as)\s+(?:the|my|your)\s+([\w -]+?)(?: fields?| box| and |[,.]|\s*$)")
_ANY_FIELD = pattern(r"(text|input)? ?(field|box|area)?s?")
_LABELLED = pattern(r"\b(label+ed|named|called|marked|that says|with the text) \0+")
_NAMING = pattern(r"\b(of|for|from|in|on|by|about)( the)?$")
_PLACE = pattern(r"(according to|in|on|under|from|at|using)\s+(?=[^,?]*$)")
_MANNER = pattern(
    r"(?<=[.?!])\s+(answer|respond|(reply|give( it)?) (with|as|in|only|just)|quote|be brief)\b[^.?!]*[.!]?"
)
_CREDENTIALS = pattern(r"\s(as|with|using)\s.*")
_PRONOUN = pattern(r"\b(it|its|their|them)\b")


@dataclass(frozen=True)
class Value:
    """Something to enter in a field that the cue describes, or else to be found on the page."""

    text: str
    cue: str = ""
    origin: Literal["data", "quoted", "plain"] = "data"

    @property
    def identifies(self) -> bool:
        """Whether it picks out one thing, as a quoted name or an order's number does."""
        return self.origin == "quoted" or (self.text[-1].isdigit() and not self.cue.endswith("quantity"))

    @property
    def secret(self) -> bool:
        return bool(re.search(r"\{\{\w+\}\}", self.text))


@dataclass(frozen=True)
class Task:
    kind: Literal["ask", "open", "search", "login", "do"]
    text: str
    subject: str = ""  # what it is about: the text without its verb
    acts: frozenset[str] = frozenset()
    values: tuple[Value, ...] = ()
    button: str = ""  # a control that the goal names
    route: tuple[str, ...] = ()  # what the goal says to open on the way
    query: str = ""  # what it says to search for

    @property
    def enters(self) -> bool:
        """Whether it says outright to type or choose its values."""
        return bool(self.values and _FILL.match(self.text))


@dataclass(frozen=True)
class Goal:
    tasks: tuple[Task, ...]
    logs_in: bool
    credentials: tuple[Value, ...]
    forbidden: str  # what it says not to do


@lru_cache(maxsize=64)
def read_goal(text: str) -> Goal:
    tasks: list[Task] = []
    logins: list[Task] = []
    forbidden = ""
    for clause in _clauses(_MANNER.sub("", text)):
        if refusal := _FORBID.match(clause):
            forbidden += f"{clause[refusal.end() :]}\n"
            continue
        if place := _PLACE.match(clause):
            clause = f"open {clause[place.end() :]}"
        task = _task(clause)
        if task.kind == "login":
            logins.append(task)
        elif tasks:
            tasks[-1:] = _joined(tasks[-1], task)
        else:
            tasks.append(task)
    credentials = tuple(value for task in logins for value in task.values)
    return Goal(tuple(tasks or logins[:1] or [_task(text)]), bool(logins), credentials, forbidden)


def is_question(text: str) -> bool:
    """Whether it plainly asks for information. "Get a quote" does not."""
    looks_up = _ASK.match(text) or pattern(r"track|check").match(text)
    return bool(_QUESTION.match(text) or "?" in text or (looks_up and not pattern(r"get an? ").match(text)))


def blanked(text: str) -> str:
    """Quoted text blanked out, so that its words and stops are not read as the goal's own."""
    return _QUOTED.sub(lambda quoted: "\0" * len(quoted[0]), text)


def _clauses(text: str) -> list[str]:
    masked = blanked(text)
    clauses: list[str] = []
    start = 0
    for joint in _JOINT.finditer(masked):
        before, after = _plain(masked[start : joint.start()]), _plain(masked[joint.end() :])
        # "How do I read and write files?" is one question.
        asking = _QUESTION.match(before) and not before.endswith(("?", "."))
        if _QUESTION.match(after) or (_is_command(after) and not asking and not _A_NOUN.match(after)):
            clauses.append(text[start : joint.start()])
            start = joint.end()
    return [_plain(clause) for clause in [*clauses, text[start:]] if clause.strip()]


def _plain(clause: str) -> str:
    courtesy = _COURTESY.match(clause)
    return clause[courtesy.end() if courtesy else 0 :].strip()


def _is_command(clause: str) -> bool:
    return bool(acts_of(clause)) or any(
        verbs.match(clause) for verbs in (_ASK, _OPEN, _SEARCH, _PRESS, _FILL, _SUBMIT, _FORBID, LOG_IN)
    )


def _task(clause: str) -> Task:
    text = clause.rstrip(".;, ")
    values = _values(text)
    acts = frozenset[str]() if _FILL.match(text) else acts_of(blanked(text))
    if LOG_IN.match(text):
        credentials = _CREDENTIALS.search(text)
        return Task("login", text, values=_values(credentials[0]) if credentials else ())
    if (verb := _ASK.match(text)) or _QUESTION.match(text):
        return Task("ask", text, text[verb.end() if verb else 0 :].strip(), values=values)
    if verb := _SEARCH.match(text):
        quoted = [value.text for value in values if value.origin == "quoted"]
        query = quoted[0] if quoted else re.sub(r"^(the|an?) ", "", text[verb.end() :])
        return Task("search", text, query, query=query)
    if (verb := _OPEN.match(text)) and not acts - {"follow"}:
        return Task("open", text, text[verb.end() :], values=values, route=(text[verb.end() :],))
    if verb := _PRESS.match(text):
        button = re.split(r" (?:button|link|next to|for|of|in|on)\b", blanked(text[verb.end() :]))[0]
        named = text[verb.end() :][: len(button)]
        rest = text[verb.end() + len(named) :]
        if label := _LABELLED.search(blanked(text)):
            named, rest = text[label.end(1) + 1 : label.end()], text[label.end() :]
        quoted = _QUOTED.search(named)
        name = quoted[0][1:-1] if quoted else " ".join(keywords(named)) or named
        return Task("do", text, rest, acts_of(name), _values(rest), button=name)
    if acts or _FILL.match(text) or _SUBMIT.match(text):
        subject = re.sub(r"^\S+( (up|out|in|on|off)\b)?", "", text).strip()
        return Task("do", text, subject, acts, values)
    return Task("ask", text, text, values=values)


def _joined(first: Task, second: Task) -> list[Task]:
    """One task where the first only leads up to the second, or both are about one form."""
    looks_for = first.kind in ("open", "search") or (first.kind == "ask" and not _QUESTION.match(first.text))
    closes_form = bool(_SUBMIT.match(second.text) or second.button)
    if first.kind == second.kind == "do" and not first.button:
        both_set = first.acts == second.acts == frozenset({"edit"})
        if (
            _SUBMIT.match(second.text)
            or _FILL.match(first.text)
            or _FILL.match(second.text)
            or both_set
            or (closes_form and first.values)
        ):
            subject = first.subject if closes_form else f"{first.subject}, {second.subject}"
            text, acts, values = f"{first.text}, {second.text}", first.acts | second.acts, first.values + second.values
            return [replace(first, text=text, subject=subject, acts=acts, values=values, button=second.button)]
    if _PRONOUN.search(blanked(second.text)) and (looks_for or second.kind == "ask"):
        names = tuple(replace(value, cue="") for value in first.values) if looks_for else ()
        about = " ".join(keywords(first.subject)) if first.kind != "do" else ""
        second = replace(second, subject=f"{about} {second.subject}".strip(), values=names + second.values)
        second = replace(second, text=f"{second.text} ({about})") if about else second
    if first.kind in ("open", "search") or (looks_for and second.kind == "do"):
        return [replace(second, route=first.route + second.route, query=second.query or first.query)]
    return [first, second]


def _values(text: str) -> tuple[Value, ...]:
    masked = blanked(text)
    # In "the Name field" the capital marks a field, not a value.
    found = [
        each
        for each in _LITERAL.finditer(masked)
        if not re.match(r" (field|box|checkbox|button|form|page|tab)\b", masked[each.end() :])
    ]
    values: list[Value] = []
    for index, literal in enumerate(found):
        before = masked[found[index - 1].end() if index else 0 : literal.start()].strip(" :=")
        after = masked[literal.end() : found[index + 1].start() if index + 1 < len(found) else None]
        quoted = literal[0].startswith("\0")
        written = text[literal.start() + 1 : literal.end() - 1] if quoted else literal[0]
        cue = _cue(before, after, masked[: found[0].start()], written)
        values.append(Value(written, cue, "quoted" if quoted or "@" in written or "{{" in written else "plain"))
    return tuple(values)


def _cue(before: str, after: str, opening: str, written: str) -> str:
    """The words of the goal that say which field a value is for."""
    if (field := _INTO_FIELD.match(after)) and not _ANY_FIELD.fullmatch(field[1]):
        return field[1]
    if re.fullmatch(r"\S+@\S+", written) and not pattern(r"mail|user").search(before):
        return "email"
    is_moment = re.fullmatch(r"\d{4}-\d\d-\d\d|\d\d?:\d\d", written) or WRITTEN_DATE.fullmatch(written)
    if is_moment and pattern(r"\b(on|at|for)$").search(before):
        return "time" if ":" in written else "date"
    if written.isdigit() and (unit := re.match(r" (?!(?:and|to|in|on|at|for|from|with|as)\b)([a-z]+)", after)):
        return f"{unit[1]} quantity"
    if pattern(r"\b(named|called|titled)$").search(before):
        return "name title"
    if pattern(r"\b(saying|says)$").search(before):
        return "message"
    if before.lower() == "as" or pattern(r"\bin as$").search(before):
        return "username"
    if pattern(r"^('s)?\s*to$").match(before) and "edit" in acts_of(opening):  # "change the price of X to Y"
        owned = re.split(r" (?:of|for) ", opening.partition(" ")[2] + " ")[0]
        return "name title" if opening.lower().startswith("rename") else " ".join(keywords(owned))
    # In `delete the list "A"` and `move the card "A" to "B"`, A is the thing acted on.
    acted_on = acts_of(opening) - {"add", "send", "book", "join", "subscribe"} and before == opening.strip(" :=")
    if (
        acted_on
        and not pattern(r"\b(to|with)\b").search(before)
        and not (acts_of(opening) == frozenset({"edit"}) and " to" not in after)
    ):
        return ""
    if (end := pattern(r"\b(from|to)$").search(before)) and "edit" not in acts_of(opening):
        return end[0].lower()
    if _NAMING.search(before):
        return ""
    phrase = re.split(r",|\b(?:and|with)\b", before)[-1].strip()
    return " ".join(keywords(phrase.partition(" ")[2] if before == opening.strip(" :=") == phrase else phrase)[-2:])
