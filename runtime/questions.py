"""How a write is put to a person, and named to the model."""

from collections.abc import Mapping

from ..state import Risk, Write
from .repeats import ACTION, differing

_FIELDS_SHOWN = 12
_RECORDS_SHOWN = 8
_LONGEST_LINE = 300
_LONGEST_CAUSE = 100
_LONGEST_ADDRESS = 110
_DOUBT = (
    "The outcome of this is unknown, and it will not be repeated. Check the site. Then approve to let the agent go on, "
    "retry if it did not arrive, or reject to end the run."
)


def name_of(write: Write) -> str:
    return write.control if write.method == ACTION else f"{write.method} {_address(write.url)}"


def fate_of(write: Write) -> str:
    """As the end of a sentence that begins with its name."""
    status = f" (HTTP {write.status})" if write.status else ""
    refusals = {"site": "was refused by the site", "person": "was rejected by the user", "network": "did not arrive"}
    fates = {"sent": "was sent", "unknown": "has an unknown outcome", "held": "was not sent"}
    return (fates.get(write.fate) or refusals.get(write.refused_by or "", "was held back")) + status


def approval_question(write: Write, approved: Write | Risk | None) -> str:
    lead = f"This needs approval: {write.reason}."
    if write.repeats:
        times = "once" if write.repeats == 1 else f"{write.repeats} times"
        lead = f"The same was sent {times} before, or may have been. Approve only if you want it again."
    elif approved and (changes := _changes(approved, write)):
        lead = f"This is not what was approved: {changes}."
    return "\n".join([lead, *described(write)])


def doubt_question(write: Write) -> str:
    status = f"The site answered with HTTP {write.status}. " if write.status else ""
    return "\n".join([status + _DOUBT, *described(write)])


def described(write: Write) -> list[str]:
    page = " ".join(filter(None, [write.title and f'"{_short(write.title)}"', _address(write.page)]))
    cause = "the page itself" if write.timing == "unprompted" else write.control.partition(" to http")[0]
    if write.records or len(cause) > _LONGEST_CAUSE:  # its row is among them, or it stands in a whole form
        cause = cause.partition(' in "')[0]
    source = ", ".join(
        filter(None, [f"from {cause}" if cause and write.method != ACTION else "", page and f"on {page}"])
    )
    fields = sorted(write.fields.items(), key=lambda field: field[0] not in write.changed)
    shown = fields[: max(_FIELDS_SHOWN, len(write.changed))]
    records = [f"About: {record}" for record in write.records[:_RECORDS_SHOWN]]
    lines = [
        name_of(write) + (f", and {write.alike} more like it" if write.alike else ""),
        source[:1].upper() + source[1:],
        *records,
        *_more(len(write.records) - len(records), "records"),
        *(f"{name}: {value}" for name, value in shown),
        *_more(len(fields) - len(shown), "fields that were not changed"),
    ]
    return [_short(line) for line in lines if line]


def _changes(approved: Write | Risk, write: Write) -> str:
    if isinstance(approved, Risk):
        shared = {name: value for name, value in approved.form.items() if name in write.fields}
        return _listed(shared, {name: write.fields[name] for name in shared})
    if approved.kind != write.kind:
        return f"that was {name_of(approved)}" if approved.control == write.control else ""
    before, now = ({"what it is about": "; ".join(each.records), **each.fields} for each in (approved, write))
    return _listed(before, now) or _listed(approved.content, write.content)


def _listed(before: Mapping[str, str], now: Mapping[str, str]) -> str:
    def told(value: str | None) -> str:
        return "absent" if value is None else repr(_short(value))

    names = differing(before, now)
    changes = [f"{name} was {told(before.get(name))} and is now {told(now.get(name))}" for name in names]
    return "; ".join([*changes[:_FIELDS_SHOWN], *_more(len(names) - _FIELDS_SHOWN, "differences")])


def _more(count: int, what: str) -> list[str]:
    return [f"({count} more {what})"] if count > 0 else []


def _address(url: str) -> str:
    """What a long query holds is among the fields."""
    return _short(url) if len(url) <= _LONGEST_ADDRESS or "?" not in url else f"{_short(url.partition('?')[0])}?…"


def _short(text: str) -> str:
    """On one line, so that a page's text cannot pass for another line of the question."""
    line = " ".join(text.split())
    return line if len(line) <= _LONGEST_LINE else f"{line[: _LONGEST_LINE - 1]}…"
