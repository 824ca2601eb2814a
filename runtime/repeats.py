"""Whether two writes are the same one."""

from collections.abc import Mapping, Sequence
from urllib.parse import urlsplit

from ..state import Risk, Write
from ..world.elements import digest

ACTION = "ACTION"  # the method of a write that no request shows, such as a tool's
_SWITCHED = ("", "0", "1", "on", "off", "true", "false", "yes", "no", "null")
_SETS_A_STATE = ("PUT", "PATCH")


def write_of(risk: Risk) -> Write:
    """What is known of an action from its control alone."""
    control = risk.target.partition(' in "')[0]  # the same one in every row
    return Write(
        method=ACTION,
        url=risk.url,
        fields=risk.form,
        reason=risk.reason or "",
        page=risk.url,
        control=risk.target,
        kind=" ".join(filter(None, [ACTION, risk.url, control])),
        content=risk.form,
    )


def has_left(write: Write) -> bool:
    return write.fate in ("sent", "unknown")


def agree(first: Mapping[str, str], second: Mapping[str, str]) -> bool:
    return all(first[name] == second[name] for name in first.keys() & second.keys())


def differing(first: Mapping[str, str], second: Mapping[str, str]) -> list[str]:
    return [name for name in {**first, **second} if first.get(name) != second.get(name)]


def is_same(first: Write, second: Write) -> bool:
    if ACTION in (first.method, second.method):
        is_same_control = (first.control, _place(first.page)) == (second.control, _place(second.page))
        is_comparable = first.method != second.method or first.content == second.content
        return is_same_control and is_comparable and agree(first.fields, second.fields)
    return (first.kind, first.content) == (second.kind, second.content)


def trace_of(write: Write) -> Write:
    """It compares with other traces as the write does with other writes, and tells nothing of it."""

    def hidden(values: Mapping[str, str]) -> dict[str, str]:
        return {digest(name): value if value.lower() in _SWITCHED else digest(value) for name, value in values.items()}

    named = ("url", "kind", "title", "control", "position", "setting")
    return Write.model_validate(
        {
            **write.model_dump(include={"id", "method", "fate", "action", "timing"}),
            **{name: digest(getattr(write, name)) for name in named},
            "spot": write.spot and digest(write.spot),
            "page": digest(_place(write.page)),
            "records": [digest(record) for record in write.records],
            "fields": hidden(write.fields),
            "content": hidden(write.content),
            "unshown": [digest(name) for name in write.unshown],
        }
    )


def repeated_by(write: Write, earlier: Sequence[Write]) -> list[Write]:
    """Those of the earlier writes that this one would do again."""
    left = [each for each in earlier if has_left(each)]
    return [
        each
        for index, each in enumerate(left)
        if _looks_same(each, write) and not any(_is_reversed(write, since) for since in left[index:])
    ]


def _looks_same(first: Write, second: Write) -> bool:
    """A new hidden order number makes no other order, if all that a person sees is as before."""
    if is_same(first, second):
        return True
    shown = [(each.kind, each.url, each.control, each.records) for each in (first, second)]
    if shown[0] != shown[1]:
        return False
    is_hidden = set(differing(first.content, second.content)) <= {*first.unshown, *second.unshown}
    is_same_page = first.page == second.page or first.title == second.title
    return first.action != second.action and is_same_page and is_hidden


def _is_reversed(write: Write, since: Write) -> bool:
    """Whether `since` left things so that the write has something to do again, as switching off does."""
    is_same_control = bool(write.spot) and (write.spot, write.page) == (since.spot, since.page)
    if is_same_control and write.setting != since.setting and write.action != since.action:
        return True
    if _looks_same(since, write):
        return False
    changes = [
        each.content.get(name, "") for name in differing(write.content, since.content) for each in (write, since)
    ]
    sets_a_state = write.method in _SETS_A_STATE or write.timing in ("autosave", "unprompted")
    is_set_anew = (write.kind, write.url, write.records) == (since.kind, since.url, since.records) and (
        sets_a_state or (len(changes) == 2 and all(value.lower() in _SWITCHED for value in changes))
    )
    return is_set_anew or (is_same_control and write.position != since.position and write.kind != since.kind)


def _place(url: str) -> str:
    return urlsplit(url)._replace(query="", fragment="").geturl()
