"""What a request calls its operation, and whether that name reads or writes."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from ....deeds import words
from ....deeds.addresses import OPERATION_KEY
from ....deeds.words import plain
from .outgoing import Outgoing
from .payload import Payload

# "query" is certain, by GraphQL's rules. "maybe" is a name that both reads and records have, such as `list`.
Sense = Literal["query", "read", "maybe", "unknown", "write"]

_READ = re.compile(
    r"m?search|find|look ?up|suggest(ions?)?|auto ?complete|typeahead|preview|validate|calculate|estimate|heartbeat"
    r"|ping|keep ?alive|query|markdown|markup"
)
_READ_FIRST = re.compile(
    r"(batch )?(get|fetch|load|list|read|count|describe|render|check(?! (in|out|off))) \w.*|get|fetch"
)
_MAYBE = re.compile(r"list|filter|count|render|poll|results|quoted?|page|sort|more|load|refresh|queries|exists|menu")
_UPKEEP = re.compile(  # of a socket, by the protocols in common use
    r"(phx |pusher |connection )?(pong|ack|hello|init|connect|auth\w*|(un)?sub(scribe)?|join|leave|typing|presence|hb)"
    r"( (room|channel|topic|start|stop))?|\d{1,2}( ?probe)?|"
)
_MESSAGE_KEY = re.compile(r"type|event|kind|msg|target|t|e|[0-3]")
_NAME = re.compile(r"[A-Za-z_][\w.:/$ -]{0,79}")
_HEADERS = ("soapaction", "x-amz-target", "next-action")
_ID = re.compile(r"(?!v\d+(\.\d+)?$|\d\.\d$|2fa$|oauth2$).*\d.*|[a-f-]{16,}", re.IGNORECASE)
_GRAPHQL_KEY = re.compile(r"query|variables|operationName|extensions|id|documentId|queryId|doc_id")
_GRAPHQL_NOISE = re.compile(r'"""(?:\\"""|.)*?"""|"(?:\\.|[^"\\])*"|#[^\n\r]*', re.DOTALL)
_SQL_WRITE = re.compile(
    r"\b(insert into|update \S+ set|delete from|(drop|alter|create|truncate) table)\b", re.IGNORECASE
)


@dataclass(frozen=True)
class Operation:
    place: str  # the path without its ids
    names: tuple[str, ...]  # what its fields or headers call it
    keys: frozenset[str]  # those fields
    sense: Sense
    text: str  # the end of the path and the names, in plain words


def operation_of(outgoing: Outgoing, payload: Payload, entered: Collection[str]) -> Operation:
    """Nothing that the agent `entered` counts as a name: a note that says "search" is no search."""
    is_socket = outgoing.method == "SOCKET"
    segments = ["*" if is_id(each) or each.casefold() in entered else each for each in payload.path.split("/")]
    place, named = "/".join(segments), [] if is_socket else [each for each in segments if each not in ("", "*")]
    if graphql := _graphql(payload, is_socket=is_socket):
        names, keys, sense = graphql
        return Operation(place, names, keys, sense, plain(" ".join(names)))
    stated = {
        key: value
        for key, value in payload.flat.items()
        if _names_operation(key, value, is_socket=is_socket) and value.casefold() not in entered
    }
    names = [*stated.values(), *(outgoing.headers[each].strip('"') for each in _HEADERS if each in outgoing.headers)]
    if is_socket and not names and (text := payload.flat.get("text", "")).casefold() not in entered:
        names = [first] if len(first := text.partition("\n")[0]) < 20 and " " not in first else []
    last = re.sub(r"\.(php|aspx?|ashx|jsp|do|cgi|js|json|html?)$", "", named[-1]) if named else ""
    own: list[Sense] = [_sense(each, is_socket=is_socket) for each in names if each.lower() not in ("call", "post")]
    path = _together([_sense(each) for each in last.split(",")])  # tRPC joins a batch's names by commas
    if path == "unknown" and len(named) > 1 and _READ.fullmatch(plain(named[-2])):
        path = "maybe"
    is_batch = any(key[0].isdigit() and "." in key for key in stated)
    known: list[Sense] = [each for each in own if each != "unknown"]
    sense = _together(own if is_batch else known)
    if not own or (path == "write" and sense == "unknown"):
        sense = path
    if any(_SQL_WRITE.search(value) for leaf, value in payload.leaves if leaf in ("query", "sql", "statement", "q")):
        sense = "write"
    return Operation(place, tuple(dict.fromkeys(names)), frozenset(stated), sense, plain(" ".join([last, *names])))


def is_id(segment: str) -> bool:
    return bool(_ID.fullmatch(segment))


def _names_operation(key: str, value: str, *, is_socket: bool) -> bool:
    own = re.sub(r"^(\d+|data|payload)\.", "", key)
    if not _NAME.fullmatch(value) or key == "_method" or value in ("null", "undefined"):
        return False
    if OPERATION_KEY.fullmatch(own) or own in ("methodName", "__EVENTTARGET", "__EVENTARGUMENT"):
        return not (is_id(value) and own in ("a", "task"))
    if not _MESSAGE_KEY.fullmatch(own) or " " in value:
        return False
    return not (own.isdigit() and ":" in value and is_id(value)) if is_socket else _sense(value) == "write"


def _sense(name: str, *, is_socket: bool = False) -> Sense:
    if is_socket and _UPKEEP.fullmatch(plain(name)):
        return "read"
    verb = plain(re.split(r"[./:]", name)[-1] or name)  # `post.list` lists posts
    first, last = verb.partition(" ")[0], verb.rpartition(" ")[2]
    if _READ.fullmatch(verb) or _READ.fullmatch(first) or _READ_FIRST.fullmatch(verb):
        _, *rest = re.split(r" (?:and|or) ", verb)
        is_more = any(map(words.names_a_change, rest)) or (first != last and re.fullmatch(r"save|create|delete", last))
        return "write" if is_more else "read"
    if words.names_a_change(re.sub(r"\b(post|book|order)$|^(post|book) (?=list|search)", "", verb)) or first == "saved":
        return "write"
    if _READ.fullmatch(last):
        return "read"
    return "maybe" if _MAYBE.fullmatch(last) or _MAYBE.fullmatch(first) else "unknown"


def _together(senses: list[Sense]) -> Sense:
    """A batch is as bad as its worst."""
    worst_first: list[Sense] = ["write", "unknown", "maybe", "read", "query"]
    for sense in worst_first:
        if sense in senses:
            return sense
    return "unknown"


def _graphql(payload: Payload, *, is_socket: bool) -> tuple[tuple[str, ...], frozenset[str], Sense] | None:
    calls: dict[str, dict[str, str]] = {}
    for key, value in payload.flat.items():
        prefix = re.match(r"((operations|payload)\.)?(\d+\.)?", key)
        start = prefix.end() if prefix else 0
        calls.setdefault(key[:start], {})[key[start:]] = value
    found = [call for call in map(_graphql_call, calls.values()) if call]
    if not found:
        return None
    senses: list[Sense] = [sense for _, sense in found]
    if len(found) < len([prefix for prefix in calls if prefix or not (is_socket or payload.path)]):
        senses.append("unknown")
    keys = frozenset(
        key
        for key in payload.flat
        if re.search(r"(^|\d\.|payload\.|operations\.)(query$|operationName|extensions)", key)
    )
    return tuple(dict.fromkeys(name for name, _ in found)), keys, _together(senses)


def _graphql_call(call: dict[str, str]) -> tuple[str, Sense] | None:
    chosen = call.get("operationName", "").removesuffix("null")
    definitions = _definitions(call.get("query", ""))
    definitions = [each for each in definitions if each[1] == chosen] or definitions
    if mutated := [field for kind, _, fields in definitions if kind == "mutation" for field in fields or ["?"]]:
        return f"mutation {' '.join(dict.fromkeys(mutated))}", "write"
    if definitions:  # with other fields beside it, a query's text may be what is being saved
        is_alone = all(_GRAPHQL_KEY.fullmatch(key.partition(".")[0]) for key in call)
        return (f"query {' '.join(definitions[0][2])}", "query") if is_alone else None
    stored = next((call[key] for key in call if re.search(r"sha256Hash$|^(documentId|queryId|doc_id)$", key)), "")
    if not (stored or (chosen and any(key.startswith("variables") for key in call))):
        return None
    return chosen or stored[:16], "write" if chosen.endswith("Mutation") else "read" if chosen.endswith(
        "Query"
    ) else _sense(chosen)


def _definitions(document: str) -> list[tuple[str, str, list[str]]]:
    """Each operation's type, name and outermost fields."""
    if not re.match(r"\s*(#|\{|(query|mutation|subscription|fragment)\b[^{]*\{)", document):
        return []
    found: list[tuple[str, str, list[str]]] = []
    head: list[str] = []
    depth = brackets = 0
    for token in re.findall(r"[{}()]|[@$]?\w+\s*:?", _GRAPHQL_NOISE.sub("", document)):
        brackets += (token == "(") - (token == ")")
        if brackets or token == ")":
            continue
        if token == "{" and not depth:
            kind, name, *_ = (*(head or ["query"]), "")
            found.append((kind, name, []))
            head = []
        elif token[0].isalpha() and not token.endswith(":") and depth < 2:
            (found[-1][2] if depth > 0 else head).append(token.strip())
        depth += (token == "{") - (token == "}")
        if depth < 0:
            return []
    return [each for each in found if each[0] in ("query", "mutation", "subscription")]
