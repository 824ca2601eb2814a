"""From a state to its live run: a new one, the one that it left off, or a fork of that."""

import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from filelock import FileLock, Timeout
from langgraph.store.base import BaseStore

from ..errors import SetupError
from ..journal.events import Acted, Event, Finished, Observed, Resumed, Started, Wrote
from ..journal.store import new_run_id, run_folder
from ..state import Page, Scope, State, Step, Usage
from ..world.elements import digest
from .belongings import Belongings
from .context import Context, completed, conflict, scope_of
from .deeds import Deeds
from .logbook import recorded
from .parts import Parts
from .repeats import has_left
from .run import POOL, Run
from .task import task_of


@dataclass(frozen=True, kw_only=True)
class Call:
    """What LangGraph and the caller bring to one call of the graph."""

    context: Context
    store: BaseStore | None
    thread: str
    resumable: bool  # whether a checkpointer is at work
    is_embedded: bool
    run_id: str | None  # given by the runner, whose runs never fork
    tool_url: str | None
    listener: Callable[[Event], None]
    went_on: Callable[[str, int], bool]  # whether a checkpoint of this run is past that many events


class Opener:
    """The run's lock is held until `exits` closes."""

    def __init__(self, parts: Parts, call: Call, exits: ExitStack) -> None:
        self._parts, self._call, self._exits = parts, call, exits
        self._scope = scope_of(call.context, parts.vault, call.tool_url)
        self._store = call.store if call.resumable else None

    def begin(self, state: State) -> Run:
        call, earlier_id = self._call, state.get("run_id")
        if call.run_id and (run := self._go_on_if_begun(call.run_id)):
            return run
        past = recorded(_checked(earlier_id), self._store, level=False) if earlier_id else []
        earlier = self._idle_on_this_thread(earlier_id)
        before = earlier.log.started if earlier else _started(past)
        follows = before if before and self._may_follow(before) else None
        try:
            scope = follows.context if follows else self._scope
            parts = self._parts.for_caller(completed(call.context, scope) if follows else call.context, scope.tool_url)
            run = self._start(state, parts, {"context": scope, "ledger": self._ledger_for(state, parts)})
            if follows:
                self._follow(run, follows.run_id, earlier, has_ended=earlier.finished if earlier else _has_ended(past))
        finally:
            if earlier:  # a new message takes the place of an answer
                earlier.close()
        return run

    def go_on(self, state: State, *, quietly: bool) -> Run:
        run_id, bookmark = _checked(state.get("run_id", "")), state.get("journal")
        is_locked = self._lock(run_id)
        past = recorded(run_id, self._store, level=is_locked)
        if (started := _started(past)) is None:
            raise SetupError(
                f"The journal of the run {run_id} is not in {run_folder(run_id).parent}: resume with the SIRA_HOME "
                "that it began with, or give every worker's graph the same store."
            )
        if started.thread not in (None, self._call.thread):
            return self._fork(state, started.model_copy(update={"context": state.get("context", Scope())}), [])
        if bookmark is None:
            has_gone_on = _has_ended(past) or self._call.went_on(run_id, 0)
        else:
            has_gone_on = bookmark.events < len(past) and self._call.went_on(run_id, bookmark.events)
        if has_gone_on and not self._call.run_id:
            return self._fork(state, started, past)
        if not is_locked:
            raise SetupError(f"The run {run_id} is already running.")
        return self._resume(started, past, quietly=quietly)

    def _ledger_for(self, state: State, parts: Parts) -> str:
        """A fork from before `begin` has the same message, and so the same ledger."""
        call, task = self._call, task_of(state, parts.vault)
        row = task.data if call.is_embedded else None  # a host may send one message with many rows of data
        return (
            digest(call.thread, state.get("run_id"), task.message_id, row) if task.message_id and call.resumable else ""
        )

    def _go_on_if_begun(self, run_id: str) -> Run | None:
        """It was killed before its first checkpoint."""
        if not self._lock(_checked(run_id)):
            raise SetupError(f"The run {run_id} is already running.")
        past = recorded(run_id, self._store, level=True)
        return self._resume(started, past, quietly=False) if (started := _started(past)) else None

    def _start(self, state: State, parts: Parts, details: dict[str, object]) -> Run:
        task, run_id = task_of(state, parts.vault), self._call.run_id
        if run_id is None or "parent" in details:
            self._lock(run_id := new_run_id())
        started = Started(
            run_id=run_id,
            goal=task.goal,
            mode=parts.mode,
            model=parts.reasoner.name,
            settings=parts.settings.model_dump(mode="json", exclude={"extra_body"}),  # which may hold a key
            data=task.data,
            secrets=parts.vault.offered,
            conversation=task.conversation,
            thread=self._call.thread,
        ).model_copy(update=details)
        run = self._attached(Run(parts, self._parts.environment, started, [], self._call.store), parts)
        run.log.emit(started)
        return run

    def _resume(self, started: Started, past: Sequence[Event], *, quietly: bool) -> Run:
        parts = self._parts_of(started)
        run = POOL.take(lambda idle: idle.folder == run_folder(started.run_id))
        if run and not (run.log.count == len(past) and self._is_same_caller(run) and not run.finished):
            run = run.close()  # another worker went on with it
        if run and not self._attached(run, parts).is_alive():
            run = run.close()
        if run:
            run.accounts.start_clock()
        else:
            run = self._attached(Run(parts, self._parts.environment, started, past, self._call.store), parts)
            if self._brings_new_login(started):
                run.belongings.keep_login({})
            elif self._lacks_login(started) and not run.belongings.login():
                raise SetupError("The run's login is not stored: pass context=Context(storage_state=...) again.")
            quietly = False
        if not quietly:
            run.log.emit(Resumed())
        return run

    def _fork(self, state: State, parent: Started, past: Sequence[Event]) -> Run:
        """Its journal is written from its state. `past` is the parent's, if that ran on this thread."""
        self._exits.close()  # the parent may go on beside it
        done = [event.record for event in past if isinstance(event, Acted) and event.record.row is None]
        steps, move, page = state.get("steps", []), state.get("move"), state.get("page")
        if move and "journal" not in state:
            steps = done[: move.turn]
            page = _page_after(steps[-1]) if steps else None
        if move and move.result and move.turn == len(steps) < len(done):  # carried out, but not yet recorded
            steps, page = [*steps, done[move.turn]], _page_after(done[move.turn])
        details = {
            "context": parent.context,
            "ledger": parent.ledger or parent.run_id,
            "parent": parent.run_id,
            "inherited": state.get("usage", Usage()),
        }
        run = self._start(state, self._parts_of(parent), dict(details))
        for write in filter(has_left, Deeds(past).writes):
            run.log.emit(Wrote(write=write), quietly=True)
        for number, step in enumerate(steps, start=1):
            run.log.emit(Observed(step=number, url=step.url), quietly=True)
            run.log.emit(Acted(record=step), quietly=True)
        if page:
            run.log.emit(Observed(step=len(steps) + 1, url=page.url, title=page.title), quietly=True)
        run.log.emit(Resumed())
        run.is_new_fork = True
        if past and not self._brings_new_login(parent) and (login := Belongings(parent.run_id, self._store).login()):
            run.belongings.keep_login(login | {"url": "", "tab": ""})
        return run

    def _follow(self, run: Run, earlier_id: str, earlier: Run | None, *, has_ended: bool) -> None:
        if earlier and earlier.lease and self._is_same_caller(earlier) and earlier.is_alive():
            run.take_session_of(earlier)
        belongings = Belongings(earlier_id, self._store)
        if login := belongings.login():
            run.belongings.keep_login(login)
        if has_ended:
            belongings.forget()

    def _idle_on_this_thread(self, run_id: str | None) -> Run | None:
        """In a host graph the state is new each time, and only the thread tells of the last run."""
        call, owner = self._call, self._parts.environment
        by_thread = self._parts.keeps_thread and call.thread and (call.is_embedded or not call.resumable)

        def is_wanted(idle: Run) -> bool:
            is_kept = bool(by_thread and idle.finished and idle.lease and idle.lease.owner is owner)
            return idle.log.started.thread in (None, call.thread) and (idle.id == run_id or is_kept)

        return POOL.take(is_wanted)

    def _may_follow(self, earlier: Started) -> bool:
        before, now = earlier.context, self._scope
        is_same_place = conflict(before, now) is None and now.tool_url in (None, before.tool_url)
        is_same_user = before.namespace == now.namespace and not self._brings_new_login(earlier)
        return self._parts.keeps_thread and earlier.thread == self._call.thread and is_same_user and is_same_place

    def _parts_of(self, started: Started) -> Parts:
        if name := conflict(started.context, self._scope):
            raise SetupError(f"The run {started.run_id} began with another {name}: a run keeps its context.")
        parts = self._parts.for_caller(completed(self._call.context, started.context), started.context.tool_url)
        if missing := sorted(set(started.secrets) - set(parts.vault.offered)):
            raise SetupError(f"Secrets are not stored, and this agent lacks {', '.join(missing)}: give them again.")
        return parts

    def _brings_new_login(self, started: Started) -> bool:
        return self._scope.login not in ("", started.context.login)

    def _lacks_login(self, started: Started) -> bool:
        return bool(started.context.login) and not self._scope.login

    def _is_same_caller(self, run: Run) -> bool:
        """A session has the secrets and the login with which it was opened."""
        return run.secrets == self._call.context.secrets and self._scope.login in ("", run.login)

    def _attached(self, run: Run, parts: Parts) -> Run:
        run.attach(parts, self._call.store, resumable=self._call.resumable)
        run.log.listener = self._call.listener
        run.secrets, run.login = self._call.context.secrets, self._scope.login or run.login
        return run

    def _lock(self, run_id: str) -> bool:
        folder = run_folder(run_id)
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._exits.enter_context(FileLock(folder / "lock", blocking=False, thread_local=False))
        except Timeout:
            return False
        except OSError as error:
            raise SetupError(f"Cannot write to {folder}: {error.strerror}. Set SIRA_HOME to another folder.") from None
        return True


def _checked(run_id: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", run_id):
        raise SetupError(f"The run id {run_id!r} may hold only letters, digits, dots, dashes and underscores.")
    return run_id


def _started(events: Sequence[Event]) -> Started | None:
    return next((event for event in events if isinstance(event, Started)), None)


def _has_ended(events: Sequence[Event]) -> bool:
    return any(isinstance(event, Finished) and event.result.status != "paused" for event in events)


def _page_after(step: Step) -> Page:
    return Page(url=step.url_after, title=step.title_after)
