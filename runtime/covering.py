"""One approval for the listed rows, or for a list's pages.

It covers a request that is to its row what the approved one was to its own.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..actions import FILLING
from ..ranking import words
from ..state import Page, Request, Write
from ..world.each.routine import slots_in
from ..world.each.rows import Rows, link_slot, pieces_of
from ..world.procedures.finding import mark_of_field
from ..world.procedures.shapes import places_of, plain_words
from ..world.procedures.values import listed, substitute
from .passes import Cover, Pass
from .repeats import ACTION, differing, has_left
from .run import Run
from .tables import table_named

_OTHER_PAGES = "This turns a page of a list that is being read. Approving also covers that for its other pages."
_ROWS_NAMED = 5
_LONGEST_CARRIED = 150  # a longer value may be known by its digest alone
_WORDS_COMPARED = 8  # a long value is shown in part


def rows_of(job: Pass, run: Run) -> Rows:
    if job.rows is None:
        job.rows = Rows(table_named(job.begun.table, run), job.routine.link, job.routine.base)
    return job.rows


def with_the_rows(request: Request, write: Write, run: Run) -> Request:
    """The question, with what else its approval covers."""
    if run.log.deeds.is_a_pagers(write):
        return request.model_copy(update={"message": f"{request.message}\n{_OTHER_PAGES}"})
    job = run.log.passes.open
    if not job or not job.later_rows or job.is_starting or write.repeats or write.timing == "unprompted":
        return request
    rows, later, routine = rows_of(job, run), job.later_rows, job.routine
    columns = dict.fromkeys(
        rows.title_of(name)
        for line in routine.procedure.lines
        for need in (line.needs if line.fills or line.action in FILLING else ())
        for name in slots_in(routine.bindings[need])
        if need not in routine.keys
    )
    own = f", each with its own {', '.join(columns)}" if columns else ""
    count = f"{len(later):,} more row{'s' * (len(later) > 1)}"
    lines = [
        f"Approving also covers the same request for {count} of {job.begun.table}{own}:",
        *(f"Row: {rows.name(row)}" for row in later[:_ROWS_NAMED]),
        *([f"({len(later) - _ROWS_NAMED:,} more rows)"] if later[_ROWS_NAMED:] else []),
    ]
    message = "\n".join([request.message, *(" ".join(line.split()) for line in lines)])
    return request.model_copy(update={"message": message, "rows": len(later)})


def is_covered_for_its_row(write: Write, run: Run) -> bool:
    """Each approval serves once in each row."""
    job = run.log.passes.open
    if not job or job.row is None or write.repeats or write.timing == "unprompted":
        return False
    likes = [_Likeness.of(cover, job, job.row, rows_of(job, run)) for cover in job.covers if cover.row != job.row]
    fitting = [each for each in likes if each.fits(write, run.observation)]
    sent = [each for step in job.steps for each in step.writes] + run.log.deeds.of_this_step
    sent = [each for each in sent if has_left(each) and each.timing != "unprompted" and each.id != write.id]
    used = sum(any(each.is_of_its_kind(one) for each in fitting) for one in sent)
    return used < len(fitting) and len(sent) < max(job.routine.writes, 1)


def is_covered_for_its_page(write: Write, run: Run) -> bool:
    """Once for each press. It may equal an earlier one, where the server keeps the place."""

    def unnumbered(each: Write) -> list[str]:
        return [each.kind, re.sub(r"\d+", "", _kind_of(each)[2])]

    deeds = run.log.deeds
    is_spent = any((each.action, each.kind) == (write.action, write.kind) for each in deeds.of_this_step)
    return deeds.is_a_pagers(write) and not is_spent and unnumbered(write) in map(unnumbered, deeds.pagers)


@dataclass(frozen=True)
class _Likeness:
    approved: Write
    values: Sequence[tuple[str, str]]  # what was entered for its row, and what is for this one
    marks: Sequence[tuple[str, str]]  # what tells its row from the others, likewise
    entries: Mapping[str, tuple[str, str]]  # the values again, by the marks of the fields that they are put into
    labels: Sequence[list[str]]  # of the controls that are acted on
    boxes: Sequence[list[str]]  # the labels of those that follow a column

    @classmethod
    def of(cls, cover: Cover, job: Pass, row: int, rows: Rows) -> "_Likeness":
        routine = job.routine
        then, now = (routine.values(rows, each) for each in (cover.row, row))
        values = [pair for name in then for pair in zip(listed(then[name]), listed(now[name]), strict=True)]
        old, new = rows.slots(cover.row), rows.slots(row)
        names = [*map(link_slot, rows.telling_pieces), *routine.keys, *slots_in(routine.start)]
        marks = [(old[name], new.get(name, "")) for name in names if old.get(name) not in (None, "", new.get(name))]
        entries = {
            line.target.field: (str(then[name]), str(now[name]))
            for line in routine.procedure.lines
            for name in slots_in(str(line.args.get("text") or line.args.get("option")))
            if line.target and line.target.field and line.action in ("type", "select")
        }
        boxes = [words(rows.title_of(name)) for name in routine.ticks.values()]
        labels = [words(step.target.name) for step in job.steps if step.target]
        return cls(cover.write, values, marks, entries, labels, boxes)

    def is_of_its_kind(self, write: Write) -> bool:
        changes = {old: new for old, new in [*self.values, *self.marks] if old != new}
        pairs = zip(_kind_of(self.approved), _kind_of(write), strict=True)
        return all(now in (then, substitute(then, changes)) for then, now in pairs)

    def fits(self, write: Write, page: Page) -> bool:
        """One record's form may have other fields than another's, and sends its own values in those left alone."""
        approved, fields = self.approved, [each.field for each in page.elements]
        left_alone = [words(each.name) for each in page.elements if each.value or each.checked]
        left_alone = [each for each in left_alone if each not in self.labels]
        changed = [
            name for name in {*write.changed, *approved.changed} & {*write.fields} if words(name) not in left_alone
        ]
        known = {re.sub(r"\d+", "", name) for name in (*approved.content, *fields)}
        hidden = [name for name in differing(write.content, approved.content) if name in write.unshown]
        return (
            self.is_of_its_kind(write)
            and len(write.records) == len(approved.records)
            and all(re.sub(r"\d+", "", name) in known or not value for name, value in write.content.items())
            and not any(re.fullmatch(r"\D+", write.content[name]) and name != "path" for name in hidden)
            and all(self._is_about_its_row(write, old, new) for old, new in self.marks)
            and all(self._carries_its_entry(write, name) for name in write.content.keys() & approved.content.keys())
            and all(self._has_its_value(write, name) for name in changed)
        )

    def _is_about_its_row(self, write: Write, old: str, new: str) -> bool:
        approved = self.approved
        if any(places_of(old, each) for each in approved.records) and not places_of(new, " | ".join(write.records)):
            return False
        if old in pieces_of(approved.url):
            return new in pieces_of(write.url)
        return old not in approved.content.values() or new in write.content.values()

    def _carries_its_entry(self, write: Write, name: str) -> bool:
        """A script may send something else than the form showed."""
        if (entry := self.entries.get(mark_of_field(name))) is None:
            return True
        (old, new), then, now = entry, self.approved.content[name], write.content[name]
        if old == new:
            return now == then
        return _is(now, new) or not (new and _is(then, old)) or len(new) > _LONGEST_CARRIED

    def _has_its_value(self, write: Write, name: str) -> bool:
        if words(name) in self.boxes:
            return True
        then, now = self.approved.fields.get(name, ""), write.fields[name]
        if wholes := [new for old, new in self.values if _is(then, old)]:
            return any(_is(now, new) or not (new or name in write.changed) for new in wholes)
        if name not in self.approved.changed:  # its cell was empty, or the record had that value already
            return any(_is(now, new) for _, new in self.values)
        if then.isdigit() and now.isdigit() and name in write.content and words(name) not in self.labels:
            return True  # a hidden field that the page filled in, such as a date's seconds
        return now == then or any(_holds(then, old) and _holds(now, new) for old, new in self.values)


def _kind_of(write: Write) -> tuple[str, str, str]:
    control = write.control.partition(' in "')[0].partition(" to http")[0]
    return write.method, re.sub(r"\d+", "", write.kind) if write.method == ACTION else write.kind, control


def _is(shown: str, value: str) -> bool:
    return bool(value) and (plain_words(shown) == plain_words(value) or ("…" in shown and _holds(shown, value)))


def _holds(shown: str, value: str) -> bool:
    return bool(places_of(" ".join(plain_words(value)[:_WORDS_COMPARED]), shown))
