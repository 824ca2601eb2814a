"""The writes that wait for a decision, and what became of those that were sent."""

import asyncio
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from ....deeds.fellows import look_alike
from ....state import Write
from ..tabs.connection import Connection
from ..tabs.news import Standstill
from .judge import Judge
from .outgoing import Answer, Parcel, Verdict

_SERVER_ERROR = 500


@dataclass(eq=False)
class _Entry:
    parcel: Parcel
    write: Write | None = None  # until it is described
    drafts: list[Parcel] = field(default_factory=list[Parcel])  # saves of the same text when it was half typed


class Holder:
    def __init__(
        self, connection: Connection, judge: Judge, standstill: Standstill, on_release: Callable[[], None]
    ) -> None:
        self._connection, self._judge, self._standstill, self._on_release = connection, judge, standstill, on_release
        self.is_on = self.is_strict = False
        self.is_silent = False  # nothing is sent and nothing asked, while a page is put back
        self.holds_reads = False  # of the action under way, which must not overtake its write
        self.harmless: Collection[str] = ()
        self.sent_before: list[Write] = []  # get their old answers when a rebuilt page makes them again
        self.start_url: str | None = None  # the user's own choice
        self.fates: dict[str, Write] = {}
        self.answers: dict[str, Answer] = {}
        self.changed_at = 0.0
        self._queue: list[_Entry] = []
        self._behind: list[Parcel] = []
        self._shown: set[str] = set()
        self._change: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    @property
    def waiting(self) -> list[Parcel]:
        return [*(parcel for entry in self._queue for parcel in (*entry.drafts, entry.parcel)), *self._behind]

    @property
    def next_change(self) -> "asyncio.Future[None]":
        return self._change

    def take(self, parcel: Parcel) -> bool:
        """False if it may go on at once."""
        outgoing = parcel.outgoing
        if not self.is_on or (self.start_url and outgoing.resource == "Document"):
            self.start_url = None
            return False
        verdict = self._judge.verdict(outgoing)
        if verdict.kind == "write" or (verdict.kind == "basket" and (self.is_strict or self.is_silent)):
            self._queue.append(entry := _Entry(parcel))
            self._connection.start(self._consider(entry, verdict, is_silent=self.is_silent))
        elif self._standstill.is_on and not self.is_silent and self._would_overtake(parcel):
            self._behind.append(parcel)
        else:
            return False
        self._note_change()
        return True

    async def first(self) -> Write | None:
        while any(entry.write is None for entry in self._queue):
            await asyncio.shield(self._change)
        first, *others = [entry.write for entry in self._queue if entry.write] or [None]
        return first and first.model_copy(update={"alike": sum(_is_alike(first, each) for each in others if each)})

    def show(self, write: Write) -> None:
        """From here on it stays what it is."""
        self._shown.add(write.id)
        self.holds_reads = False

    async def send(self, write: Write, timeout: float) -> bool:
        """Returns once it is answered or overdue. False if the page has given it up."""
        entry = next((each for each in self._queue if each.write and each.write.id == write.id), None)
        if entry is None:
            return False
        for draft in entry.drafts:
            await draft.send()
        if not await entry.parcel.send():
            return False
        self.fates[write.id] = write.model_copy(update={"fate": "unknown"})
        await asyncio.wait([self._connection.start(self._learn(write, entry.parcel))], timeout=timeout)
        self._remove(entry)
        return True

    async def skip(self, write: Write, like: Write | None) -> None:
        for entry in [each for each in self._queue if each.write and each.write.id == write.id]:
            await asyncio.gather(*(self._answer_as(parcel, like) for parcel in (*entry.drafts, entry.parcel)))
            self._remove(entry)

    async def drop_all(self) -> None:
        waiting, self._queue, self._behind = self.waiting, [], []
        await asyncio.gather(*(parcel.drop() for parcel in waiting))
        self._note_change()

    def _would_overtake(self, parcel: Parcel) -> bool:
        """A new page would cancel the write, and a read would show the records as they were."""
        outgoing = parcel.outgoing
        if not any(entry.parcel.outgoing.tab is outgoing.tab for entry in self._queue):
            return False
        is_new_page = outgoing.resource == "Document" and outgoing.tab is not None and outgoing.frame == outgoing.tab.id
        is_read = self.holds_reads and outgoing.resource in ("XHR", "Fetch")
        return (is_new_page or is_read) and not any(each.parcel.outgoing.resource == "Document" for each in self._queue)

    async def _consider(self, entry: _Entry, verdict: Verdict, *, is_silent: bool) -> None:
        try:
            write = await self._judge.describe(entry.parcel.outgoing, verdict)
        except Exception:  # what cannot be put to a person cannot be sent
            await entry.parcel.drop()
            self._remove(entry)
            raise
        if entry not in self._queue:
            return
        if earlier := self._sent_before(write, loosely=is_silent):
            await self._answer_as(entry.parcel, earlier)
        elif write.kind in self.harmless:
            await entry.parcel.send()
        elif is_silent:
            await entry.parcel.drop()
        else:
            self._enter(entry, write)
            return
        self._remove(entry)

    async def _answer_as(self, parcel: Parcel, earlier: Write | None) -> None:
        answer = earlier and self.answers.get(earlier.id)
        await (parcel.pretend(answer) if answer and answer.text is not None else parcel.drop())

    def _enter(self, entry: _Entry, write: Write) -> None:
        entry.write = self.fates[write.id] = write
        for other in [each for each in self._queue if each is not entry]:
            if other.write and other.write.id not in self._shown and _is_draft_of(other.write, write):
                entry.drafts += [*other.drafts, other.parcel]
                self._queue.remove(other)
                del self.fates[other.write.id]
        self._note_change()

    def _sent_before(self, write: Write, *, loosely: bool) -> Write | None:
        alike = [each for each in self.sent_before if each.kind == write.kind]
        same = [each for each in alike if each.content == write.content]
        if found := next(iter(same or (alike if loosely else [])), None):
            self.sent_before.remove(found)
        return found

    async def _learn(self, write: Write, parcel: Parcel) -> None:
        if answer := await parcel.answer():
            is_unknown = (answer.status or 0) >= _SERVER_ERROR  # it may have failed before or after the change
            fate = "unknown" if is_unknown else "refused" if answer.is_refusal else "sent"
            outcome = {"fate": fate, "status": answer.status, "refused_by": "site" if fate == "refused" else None}
            self.fates[write.id], self.answers[write.id] = write.model_copy(update=outcome), answer

    def _remove(self, entry: _Entry) -> None:
        if entry in self._queue:
            self._queue.remove(entry)
        if not self._queue:
            behind, self._behind = self._behind, []
            for parcel in behind:
                self._connection.start(parcel.send())
        self._note_change()

    def _note_change(self) -> None:
        if self._standstill.is_on and not self._queue:
            self._on_release()
        self._standstill.is_on, self.changed_at = bool(self._queue), time.monotonic()
        change, self._change = self._change, asyncio.get_running_loop().create_future()
        change.set_result(None)


def _is_alike(first: Write, other: Write) -> bool:
    return look_alike(first, other) and first.action == other.action and first.content != other.content


def _is_draft_of(earlier: Write, later: Write) -> bool:
    """A page that saves at every key would otherwise ask for each letter."""
    is_same_save = (earlier.kind, earlier.url, earlier.action) == (later.kind, later.url, later.action)
    grew = all(later.content.get(name, "").startswith(value) for name, value in earlier.content.items())
    return is_same_save and later.timing == "autosave" and grew and earlier.content != later.content
