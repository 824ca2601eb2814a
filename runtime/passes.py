"""What a run's journal says of its passes over a table's rows. No checkpoint holds a row's steps."""

from functools import cached_property
from typing import NamedTuple

from ..actions import FOR_EACH
from ..journal.events import Acted, Decided, Event, Repeated, Repeating, RowEnd
from ..state import Step, Write
from ..world.each.routine import Routine
from ..world.each.rows import Rows
from .repeats import write_of


class Cover(NamedTuple):
    """A write that a person approved for one row, and its like for those after it."""

    row: int
    write: Write


class Pass:
    def __init__(self, begun: Repeating) -> None:
        self.begun = begun
        self.ends = {each.row: each for each in begun.settled}
        self.new: list[RowEnd] = []  # of the rows that this pass has tried
        self.steps: list[Step] = []  # of the row at hand
        self.covers: list[Cover] = []
        self.rows: Rows | None = None  # its table's, once they are needed
        self.is_starting = True  # the example may have a write still to come
        self.made = ""  # the key of its table, once it has ended

    @cached_property
    def routine(self) -> Routine:
        return Routine.model_validate(self.begun.routine)

    @property
    def row(self) -> int | None:
        return next(iter(self.begun.rows[len(self.new) : len(self.new) + 1]), None)

    @property
    def later_rows(self) -> list[int]:
        return self.begun.rows[len(self.new) + 1 :]


class Passes:
    def __init__(self) -> None:
        self.ended: list[Pass] = []
        self.open: Pass | None = None
        self._steps = 0  # of all passes

    def turn(self, steps: int) -> int:
        """What a move's `turn` must be. A row's moves count down from -1, so that none is taken for another."""
        return -self._steps if self.open and not self.open.is_starting else steps

    def add(self, event: Event) -> None:
        job = self.open
        match event:
            case Repeating():
                self.open = Pass(event)
            case Repeated(end=end) if job:
                job.ends[end.row], job.steps = end, []
                job.new.append(end)
            case Acted(record=step) if job and step.row is None:
                job.made = "".join(step.result.tables)
                self.ended.append(job)
                self.open = None
            case Acted(record=step) if job:
                self._steps, job.is_starting = self._steps + 1, False
                job.steps += [step] if step.command.name != FOR_EACH.name or job.steps else []
            case Decided(request=request, by="person") if job and job.row is not None and request.rows:
                if event.decision.type == "approve":
                    job.covers.append(Cover(job.row, request.write or write_of(request.risk)))
            case _:
                pass
