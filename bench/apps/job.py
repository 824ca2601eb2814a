"""A task in an app, and its grading: by the app's records, the answer and the downloaded file."""

import csv
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from ..records import Changes, Records, first_mention, record_fault
from ..suite import Grade

# 1,234.50, or hours as 12:45
_NUMBER = re.compile(r"(?<![\w.])(\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:(\.\d+)|:([0-5]\d))?")


@dataclass(frozen=True)
class Export:
    """A CSV file that has these values in one column, and no other rows."""

    column: str
    values: Collection[object]


@dataclass(frozen=True, kw_only=True)
class Wanted(Changes):
    name: str | None = None  # the answer gives it before any of its rivals
    rivals: Collection[str] = ()
    figure: float | None = None  # the answer gives it
    export: Export | None = None  # the latest download


class Job(ABC):
    """A subclass is a kind of task. Its fields are the values that the goal names."""

    kind: ClassVar[str]

    @property
    @abstractmethod
    def goal(self) -> str: ...

    @abstractmethod
    def wanted(self, seeded: Records) -> Wanted: ...

    @property
    def uploads(self) -> Sequence[Path]:
        return ()


def where(records: Records, table: str, **fields: object) -> dict[str, Mapping[str, Any]]:
    """The table's records that have these values."""
    asked = {"table": table, **fields}.items()
    return {name: record for name, record in records.items() if all(record.get(key) == value for key, value in asked)}


def grade_job(wanted: Wanted, before: Records, after: Records, answer: str, downloads: Path) -> Grade:
    fault = record_fault(wanted, before, after) or _answer_fault(wanted, answer) or _export_fault(wanted, downloads)
    return Grade(success=not fault, why=fault)


def _answer_fault(wanted: Wanted, answer: str) -> str:
    if wanted.name is not None:
        if not (right := first_mention(answer, wanted.name)):
            return f"the answer lacks {wanted.name}"
        for rival in wanted.rivals:
            if (wrong := first_mention(answer, rival)) and wrong.start() < right.start():
                return f"the answer gives {rival} first"
    numbers = [
        float(whole.replace(",", "") + fraction) + int(minutes or 0) / 60
        for whole, fraction, minutes in _NUMBER.findall(answer)
    ]
    if wanted.figure is not None and not any(abs(number - wanted.figure) < 1e-6 for number in numbers):
        return f"the answer lacks {wanted.figure}"
    return ""


def _export_fault(wanted: Wanted, downloads: Path) -> str:
    if wanted.export is None:
        return ""
    latest = max(filter(Path.is_file, downloads.iterdir()), key=lambda path: path.stat().st_mtime_ns, default=None)
    if latest is None:
        return "nothing was downloaded"
    with latest.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        try:
            found = sorted(row.get(wanted.export.column) or "" for row in csv.DictReader(file))
        except csv.Error:
            return f"{latest.name} is not a CSV file"
    return "" if found == sorted(map(str, wanted.export.values)) else f"{latest.name} holds the wrong rows"
