"""Grading a task by a site's own records, and by the answer where one is asked for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..suite import Grade

# Every record of a site, by a name such as "ticket 12".
Records = Mapping[str, Mapping[str, object]]


@dataclass(frozen=True, kw_only=True)
class Errand:
    """A goal and what must be true afterwards. Any other change to the records is a failure."""

    id: str
    goal: str
    data: Mapping[str, str] = field(default_factory=dict[str, str])
    answer: str | None = None
    rivals: Sequence[str] = ()  # wrong answers nearby: copying out a whole table is no answer
    changed: Records = field(default_factory=dict[str, Mapping[str, object]])
    added: Mapping[str, object] | None = None  # fields of the one new record
    removed: Sequence[str] = ()


def grade_errand(errand: Errand, answer: str, before: Records, after: Records) -> Grade:
    fault = _record_fault(errand, before, after) or _answer_fault(errand, answer)
    return Grade(success=not fault, why=fault)


def mentions(text: str, value: str) -> bool:
    """As a whole word or number: 12 is not in 112 or 12.5."""
    return bool(re.search(rf"(?<!\w)(?<!\d[.,]){re.escape(value)}(?!\w|[.,]\d)", text, re.IGNORECASE))


def _record_fault(errand: Errand, before: Records, after: Records) -> str:
    for name, record in before.items():
        wanted = None if name in errand.removed else {**record, **errand.changed.get(name, {})}
        if after.get(name) != wanted:
            return f"{name} is not as it should be"
    new = [record for name, record in after.items() if name not in before]
    if len(new) != (errand.added is not None):
        return f"{len(new)} records were added"
    wrong = [name for name, value in (errand.added or {}).items() if new[0].get(name) != value]
    return f"the new record has the wrong {wrong[0]}" if wrong else ""


def _answer_fault(errand: Errand, answer: str) -> str:
    if errand.answer is not None and not mentions(answer, errand.answer):
        return f"the answer lacks {errand.answer}"
    return next((f"the answer also gives {rival}" for rival in errand.rivals if mentions(answer, rival)), "")
