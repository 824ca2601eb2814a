"""Grading a task by a site's own records, and by the answer where one is asked for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from .suite import Grade

# Every record of a site, by a name such as "ticket 12".
Records = Mapping[str, Mapping[str, object]]


@dataclass(frozen=True, kw_only=True)
class Changes:
    """What a task asks of the records. Any other change is a failure. A field's value may be a test for it."""

    changed: Records = field(default_factory=dict[str, Mapping[str, object]])
    added: Mapping[str, object] | None = None  # fields of the one new record
    removed: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Errand(Changes):
    """A goal and what must be true afterwards."""

    id: str
    goal: str
    data: Mapping[str, str] = field(default_factory=dict[str, str])
    answer: str | None = None
    rivals: Sequence[str] = ()  # wrong answers nearby: copying out a whole table is no answer


def grade_errand(errand: Errand, answer: str, before: Records, after: Records) -> Grade:
    fault = record_fault(errand, before, after) or _answer_fault(errand, answer)
    return Grade(success=not fault, why=fault)


def mentions(text: str, value: str) -> bool:
    return first_mention(text, value) is not None


def first_mention(text: str, value: str) -> re.Match[str] | None:
    """As a whole word or number: 12 is not in 112 or 12.5."""
    return re.search(rf"(?<!\w)(?<!\d[.,]){re.escape(value)}(?!\w|[.,]\d)", text, re.IGNORECASE)


def record_fault(changes: Changes, before: Records, after: Records) -> str:
    for name, record in before.items():
        if (name in after) == (name in changes.removed):
            return f"{name} is still there" if name in after else f"{name} is gone"
        if name in after and (wrong := _wrong_field(after[name], {**record, **changes.changed.get(name, {})})):
            return f"{name} has the wrong {wrong}"
    new = [name for name in after if name not in before]
    if len(new) != (changes.added is not None):
        return f"{len(new)} records were added" + (f": {', '.join(new[:5])}" if new else "")
    wrong = changes.added and _wrong_field(after[new[0]], changes.added)
    return f"the new record has the wrong {wrong}" if wrong else ""


def _wrong_field(record: Mapping[str, object], wanted: Mapping[str, object]) -> str:
    for name, value in wanted.items():
        if not (value(record.get(name)) if callable(value) else record.get(name) == value):
            return name
    return ""


def _answer_fault(errand: Errand, answer: str) -> str:
    if errand.answer is not None and not mentions(answer, errand.answer):
        return f"the answer lacks {errand.answer}"
    return next((f"the answer also gives {rival}" for rival in errand.rivals if mentions(answer, rival)), "")
