"""A run's journal while the run is open: it takes the events, and can make up for what a checkpoint lacks."""

import secrets
import threading
from collections.abc import Callable, Sequence

from langgraph.store.base import BaseStore

from ..archive import Archive
from ..journal.events import Acted, Event, Observed, Planned, Resumed, Started
from ..journal.store import Journal, events_of, read_journal, run_folder
from ..state import Page, State, Step
from .deeds import Deeds
from .passes import Passes


class Logbook:
    def __init__(self, started: Started, past: Sequence[Event], store: BaseStore | None) -> None:
        self.started, self.store = started, store
        self.listener: Callable[[Event], None] = lambda event: None
        self.count = 0
        self.steps: list[Step] = []
        self.page: Page | None = None
        self.round = 0
        self.page_loads = 0
        self.deeds = Deeds()
        self.passes = Passes()
        self.was_resumed = False
        self._thoughts = State()
        self._journal = Journal(run_folder(started.run_id))
        self._writer = secrets.token_hex(3)  # two workers that race for a run must not overwrite each other
        self._lock = threading.RLock()
        for event in past:
            self._add(event)

    @property
    def checklist(self) -> list[str]:
        return self._thoughts.get("checklist", [])

    @property
    def steps_at_hand(self) -> list[Step]:
        """Within `for_each`, the present row's."""
        job = self.passes.open
        return job.steps if job and not job.is_starting else self.steps

    def emit(self, event: Event, *, durably: bool = False, quietly: bool = False) -> None:
        with self._lock:
            event = event.model_copy(update={"run_id": self.started.run_id, "step": event.step or self.round})
            if self.store:
                _copy_of(event.run_id, self.store).write(_name(self.count, self._writer), event.model_dump_json())
            self._journal.write(event, durably=durably)
            self._add(event)
            if not quietly:
                self.listener(event)

    def missing_from(self, state: State) -> State:
        """The update that brings a state up to the journal, which is ahead after a kill and in format 1."""
        steps = self.steps[len(state.get("steps", [])) :]
        if not steps and ("journal" in state or not self.page):
            return {}
        known = state.get("findings", [])
        return {
            "steps": steps,
            "findings": [finding for step in steps for finding in step.findings if finding not in known],
            "page": self.page,
            **self._thoughts,
        }

    def _add(self, event: Event) -> None:
        self.count += 1
        self.deeds.add(event)
        self.passes.add(event)
        match event:
            case Observed():
                self.round, self.page_loads = event.step, event.page_loads
                self.page = Page(url=event.url, title=event.title)
            case Planned():
                self._thoughts = State(belief=event.belief, checklist=event.checklist)
            case Resumed():
                self.was_resumed = True
            case Acted(record=step):
                self.steps += [step] if step.row is None else []
                self.page = Page(url=step.url_after, title=step.title_after)
                self.page_loads = event.page_loads
            case _:
                pass


def recorded(run_id: str, store: BaseStore | None, *, level: bool) -> list[Event]:
    """A run's events, from this disk or the store. With `level`, the copy that is behind is brought up to date."""
    folder = run_folder(run_id)
    local = read_journal(folder)
    if store is None:
        return local
    copy = _copy_of(run_id, store)
    stored = events_of(list(copy.read_all().values()), f"The stored journal of {run_id}")
    if level and len(stored) > len(local):
        Journal(folder).replace(stored)
    for index, event in list(enumerate(local))[len(stored) :] if level else []:
        copy.write(_name(index, "disk"), event.model_dump_json())
    return max(local, stored, key=len)


def _copy_of(run_id: str, store: BaseStore) -> Archive:
    return Archive(store, "runs", run_id, "journal")


def _name(index: int, writer: str) -> str:
    return f"{index:07}-{writer}"
