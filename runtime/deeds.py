"""What a run's journal says of its writes: what became of each, and what was approved."""

from collections.abc import Iterable, Sequence

from ..actions import COLLECT
from ..journal.events import Acted, Acting, Asked, Decided, Event, Observed, Wrote
from ..state import Decision, Request, Step, Write
from ..world.elements import digest
from .repeats import ACTION, has_left, is_same, write_of

_APPROVING = ("approve", "allow")  # a harmless request is not held again, so nothing waits for it


class Deeds:
    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.allowed: set[str] = set()  # kinds
        self.granted: Write | None = None  # approved, and not sent yet
        self.asked: Request | None = None  # about a write that is still to be sent or refused
        self.acting: Acting | None = None  # this step's
        self.unseen: Write | None = None  # this step's action, where no request will show what it does
        self.pagers: list[Write] = []  # their requests that were approved in this step's collect
        self.has_advice = False  # a person has edited, answered or said what to do instead
        self._by_id: dict[str, Write] = {}
        self._of_this_step: list[str] = []
        self._accepted: set[str] = set()  # a person knows that their outcome is unknown
        self._has_begun = False  # what comes before is inherited
        for event in events:
            self.add(event)

    @property
    def writes(self) -> list[Write]:
        return list(self._by_id.values())

    @property
    def of_this_step(self) -> list[Write]:
        return [self._by_id[each] for each in self._of_this_step]

    @property
    def doubt(self) -> Write | None:
        return next((each for each in self.writes if each.fate == "unknown" and each.id not in self._accepted), None)

    @property
    def awaits_a_late_write(self) -> bool:
        """One that the step before this one set off."""
        request = self.asked
        is_this_steps = bool(request and self.acting and self.acting.command == request.command)
        return bool(request and request.write and request.write.timing != "unprompted") and not is_this_steps

    def is_a_pagers(self, write: Write) -> bool:
        return self.acting is not None and self.acting.command.name == COLLECT.name and write.timing != "unprompted"

    def knows(self, write: Write) -> bool:
        return write.id in self._by_id

    def completed(self, step: Step) -> Step:
        """With the writes that were decided since the last one."""
        result, writes = step.result, self.of_this_step
        if self.unseen and not result.unknown:
            happened = not step.refused and (result.wrote or (result.ok and not step.opened_dialog))
            writes = [each for each in writes if each.id != self.unseen.id]
            writes += [self.unseen.model_copy(update={"fate": "sent"})] if happened else []
        return step.model_copy(update={"writes": step.writes or writes})

    def add(self, event: Event) -> None:
        match event:
            case Observed():
                self._has_begun = True
            case Acting():
                self.acting = event
                if event.risk:
                    details = {
                        "id": digest(event.risk, event.time)[:8],
                        "fate": "unknown",
                        "confirmed": event.confirmed,
                    }
                    self._enter(unseen := write_of(event.risk).model_copy(update=details))
                    self.unseen = unseen
            case Asked(request=request):
                if request.kind in ("question", "approval"):  # a tool that interrupts is run again from its top
                    self._forget_the_unseen()
                if request.kind == "approval":
                    self.asked = request
            case Decided():
                self._decided(event.request, event.decision)
            case Wrote(write=write):
                self._forget_the_unseen()
                self._enter(write)
            case Acted(record=step):
                writes = self.completed(step).writes  # the first format kept none on a step
                self._forget_the_unseen()
                self._by_id |= {each.id: each for each in writes}
                self._accepted |= {each.id for each in writes}
                self._of_this_step, self.pagers, self.acting, self.asked = [], [], None, None
            case _:
                pass

    def _decided(self, request: Request, decision: Decision) -> None:
        self.has_advice |= decision.type == "edit" or bool(decision.message)
        if request.kind == "unknown_outcome" and (doubt := self.doubt):
            self._accepted.add(doubt.id)
        if request.kind == "approval":
            self.granted = request.write if decision.type in _APPROVING else None
            self.pagers += [self.granted] if self.granted and self.is_a_pagers(self.granted) else []
            if decision.type in ("allow", "harmless"):
                self.allowed.add((request.write or write_of(request.risk)).kind)

    def _enter(self, write: Write) -> None:
        if self._has_begun and not self.knows(write):
            self._of_this_step.append(write.id)
        self._by_id[write.id] = write
        if self.granted and (self.granted.kind == write.kind or is_same(self.granted, write)):
            self.granted = None
        if self.asked and self.asked.write and self.asked.write.kind == write.kind:
            self.asked = None

    def _forget_the_unseen(self) -> None:
        if self.unseen:
            del self._by_id[self.unseen.id]
            self._of_this_step = [each for each in self._of_this_step if each != self.unseen.id]
        self.unseen = None


def left_undone(writes: Sequence[Write]) -> list[Write]:
    """Those that went unanswered, or were refused and not put right."""
    return [
        write
        for index, write in enumerate(writes)
        if write.fate == "unknown" or (write.fate == "refused" and not _is_put_right(write, writes, index))
    ]


def _is_put_right(write: Write, writes: Sequence[Write], index: int) -> bool:
    later = [each for each in writes[index + 1 :] if each.fate == "sent"]
    if write.refused_by in ("person", "guard") and write.timing == "unprompted":
        return True  # the page wanted it, and the task did not
    if write.refused_by == "person":
        return bool(later)  # they said what to do instead
    if write.refused_by == "guard":
        is_echo = not write.repeats and any(has_left(each) and is_same(each, write) for each in writes)
        return (is_echo and write.method != ACTION) or (bool(later) and not write.repeats)  # or a slip, since mended
    return any(_has_the_same_purpose(write, each) for each in later)


def _has_the_same_purpose(first: Write, second: Write) -> bool:
    is_same_record = not first.records or not second.records or first.records == second.records
    return (first.kind, first.url.partition("?")[0]) == (second.kind, second.url.partition("?")[0]) and is_same_record
