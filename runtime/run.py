"""The live side of a run, which no checkpoint can hold: its session, what that shows, and the caches."""

import asyncio
import secrets
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from concurrent.futures import wait as wait_for
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from langgraph.store.base import BaseStore

from ..archive import Archive
from ..errors import LoginGone, SessionLost, SiraError
from ..journal.events import Acted, Event, Finished, Started
from ..journal.store import run_folder
from ..state import ActionResult, Command, Observation, Result, Risk, State, Step, Write
from ..tables.table import Table
from ..tools.environment import Environment, Holding, Restorable, Session, Visual, Writes
from ..tools.loop import submit, wait
from ..world.consents import harmless_kinds, mark_harmless
from ..world.elements import fingerprint
from ..world.procedures.book import Book
from ..world.sightings import Sightings
from .accounts import Accounts
from .belongings import LARGEST_DOWNLOAD, Belongings
from .foresight import Foresight
from .ledger import Ledger
from .library import Library
from .logbook import Logbook
from .parts import Parts
from .pool import Lease, Pool
from .recovery import asks_for_login, is_another, rebuild, reopen
from .repeats import has_left, repeated_by

_SCREENSHOT_PATIENCE_S = 2


class Prospect(NamedTuple):
    """What is known of a command before it runs."""

    aim: Risk
    risk: Risk | None = None  # if it needs approval beforehand, or has it
    is_unseen: bool = False  # no request will show what it does
    is_suspect: bool = False


class Run:
    def __init__(
        self, parts: Parts, owner: Environment, started: Started, past: Sequence[Event], store: BaseStore | None
    ) -> None:
        self.id, self.folder = started.run_id, run_folder(started.run_id)
        self.session_id = secrets.token_hex(3)
        self.log = Logbook(started, past, None)
        self.accounts = Accounts(parts.settings, past, started.inherited, self.log.emit)
        self.attach(parts, store, resumable=False)
        self.lease: Lease | None = None
        self.library = Library(self.log)
        self.sightings = Sightings(self.library.just_shown, self.library.pages)
        self.images: list[bytes] = []
        self.scratch: dict[str, Any] = {}
        self.books: dict[str, Book] = {}  # by site
        self.tables: dict[str, Table] = {}  # by key
        self.seen: Observation | None = None
        self.fingerprint = ""  # of `seen`
        self.opening = ""  # the text of the first observation
        self.downloads: list[str] = []
        self.cleared: tuple[Command, Prospect] | None = None  # what the guard last let through
        self.under_way: Command | None = None  # while a write of its is held
        self.paging: Callable[[ActionResult], ActionResult] | None = None  # goes on with a collect under way
        self.is_cut_short = any(map(has_left, self.log.deeds.of_this_step))  # by a kill, or a pause at the next write
        self.remarks: list[str] = []  # on the policy's last reply, for its next request
        self.reloaded_at: int | None = None  # the history's length by then
        self.is_heard = True  # whether anyone may be reading the events as they come
        self.is_new_fork = self.finished = False
        self.secrets: object = None  # the caller's, with which the session is opened
        self.login = started.context.login
        self._owner, self.goal = owner, started.goal
        self._foresight: Foresight | None = None
        self._unencoded: list[Observation] = []
        self._earlier_loads, self._earlier_downloads = self.log.page_loads, 0
        self._screenshot: Future[None] | None = None

    def attach(self, parts: Parts, store: BaseStore | None, *, resumable: bool) -> None:
        """Each call of the graph brings its own. Without a checkpointer only memory goes to the store."""
        self.parts, self.resumable, self.store = parts, resumable, store
        self.awaits: str | None = None  # the kind of request at which this call pauses
        self.log.store = store = store if resumable else None
        self.belongings = Belongings(self.id, store)
        self.ledger = Ledger(Archive(store, "ledgers", self.log.started.ledger or self.id), self.id)

    @property
    def session(self) -> Session:
        if self.lease is None:
            login = self.belongings.login()
            self.lease = POOL.lease(self.parts.environment, self._owner, self.accounts.check)
            try:
                self._hold_writes()
                self._come_back(self.lease.session, login)
            except LoginGone:
                raise
            except BaseException:
                self._give_up_session()
                raise
        return self.lease.session

    @property
    def writes(self) -> Writes | None:
        session = self.session
        return session.writes if isinstance(session, Holding) else None

    @cached_property
    def harmless(self) -> set[str]:
        """The kinds of request that were marked so."""
        settings = self.parts.settings
        is_void = settings.read_only or settings.dry_run or not self._has_a_namespace()
        return set() if is_void else harmless_kinds(settings.namespace, self.store)

    def mark_harmless(self, write: Write) -> None:
        self.harmless.add(write.kind)
        if self._has_a_namespace():
            mark_harmless(self.parts.settings.namespace, write.url, write.kind, self.store)
        else:
            self.accounts.notice("The mark holds for this run only: to keep it, give the context a namespace.")

    def repeated_by(self, write: Write) -> list[Write]:
        known = self.log.deeds.writes
        return self.ledger.repeated_by(write, known) if self.resumable else repeated_by(write, known)

    def claim(self, write: Write) -> bool:
        return not self.resumable or self.ledger.claim(write, self.log.deeds.writes)

    def note_reload(self) -> None:
        self.session_id, self.reloaded_at = secrets.token_hex(3), len(self.log.steps)

    def turn_of(self, state: State) -> int:
        return self.log.passes.turn(len(state.get("steps", [])))

    def steps_done(self) -> list[Step]:
        return [step for step in self.log.steps_at_hand if not step.refused and step.command.name != "wait"]

    def steps_to_redo(self) -> list[Step]:
        """Not the one whose delayed write is to be made again: that would be dropped."""
        return self.steps_done()[: -1 if self.log.deeds.awaits_a_late_write else None]

    def take_session_of(self, earlier: "Run") -> None:
        self.lease, earlier.lease, self.login = earlier.lease, None, earlier.login
        self._hold_writes()
        self._earlier_loads = -self.session.page_loads
        self._earlier_downloads = len(earlier.seen.downloads) if earlier.seen else 0

    @property
    def page_loads(self) -> int:
        return self._earlier_loads + (self.lease.session.page_loads if self.lease else 0)

    @property
    def observation(self) -> Observation:
        return self.seen or self.observe()

    def observe(self) -> Observation:
        self.seen = wait(self.session.observe())
        self.fingerprint = fingerprint(self.seen)
        self.sightings.saw(self.seen)
        self._unencoded.append(self.seen)
        self.opening = self.opening or self.seen.text
        for path in self.seen.downloads[self._earlier_downloads :]:
            self._keep_download(path)
        return self.seen

    def is_alive(self) -> bool:
        try:
            wait(self.session.observe()) if self.under_way else self.observe()  # its step needs the page as it was
        except SessionLost:
            return False
        return True

    @property
    def foresight(self) -> Foresight:
        if self._foresight is None:
            goal, reasoner = self.goal, self.parts.reasoner
            self._foresight = Foresight(
                self.parts.settings, goal, self.session, lambda texts: reasoner.relevance(goal, texts), self.store
            )
            typed = (str(step.command.args.get("text") or "") for step in self.log.steps)
            self._foresight.experience.withhold([*self.log.started.data.values(), *typed])
        return self._foresight

    def update_beliefs(self) -> None:
        while self._unencoded:
            self.foresight.saw(self._unencoded.pop(0))

    def forget_pages(self) -> None:
        """But for the last. Those of a table's rows are no places to search."""
        del self._unencoded[:-1]

    def aim_at(self, goal: str) -> None:
        """The frontier and the reasoner's notes serve one goal."""
        if goal != self.goal:
            self._close_foresight()
            self.goal, self.scratch, self._unencoded = goal, {}, [self.seen] if self.seen else []

    def photograph(self, name: str) -> str | None:
        """The report's screenshot. Unless someone waits to see it, it is taken while the step goes on."""
        session = self.session
        busy = self._screenshot is not None and not self._screenshot.done()
        if busy or not self.parts.settings.screenshots or not isinstance(session, Visual):
            return None
        path = self.folder / "screenshots" / name
        path.parent.mkdir(exist_ok=True)

        async def save() -> None:
            await asyncio.to_thread(path.write_bytes, await session.screenshot(small=True))

        self._screenshot = submit(save())
        if self.is_heard and self._screenshot.exception():
            return None
        return path.relative_to(self.folder).as_posix()

    def look(self, *, whole_page: bool) -> int:
        """Takes screenshots for the model, if it may see any. Their number."""
        session = self.session
        if self.parts.settings.vision != "off" and isinstance(session, Visual):
            self.images = wait(session.scan()) if whole_page else [wait(session.screenshot(refs=True))]
        return len(self.images)

    def enter(self, step: Step) -> None:
        unseen, self.is_cut_short = self.log.deeds.unseen, False
        self.log.emit(Acted(record=step, page_loads=self.page_loads), durably=step.risky)
        if unseen and self.resumable and not self.log.deeds.knows(unseen):
            self.ledger.withdraw(unseen)

    def finish(self, result: Result) -> Result:
        """A run that has ended keeps no login, unless its thread is to go on with it."""
        result = result.model_copy(update={"usage": self.accounts.usage})
        contexts = [self.sightings.around(each.quote) for each in result.evidence]
        self.log.emit(Finished(result=result, contexts=contexts), durably=True)
        self.finished = True
        self._close_foresight()
        if self.parts.keeps_thread and self.lease:
            with suppress(SiraError):
                self.save_login()
        self.belongings.forget(but_the_login=self.parts.keeps_thread)
        return result

    def save_login(self) -> None:
        if self.resumable and isinstance(self.session, Restorable):
            self.belongings.keep_login(wait(self.session.save()))

    def save(self) -> None:
        """All that another worker needs beside the checkpoint."""
        self.save_login()
        if self.resumable:
            self.belongings.keep_evidence(self.sightings.texts)

    def flush(self) -> None:
        if self._foresight:
            self._foresight.experience.flush()

    def close(self) -> None:
        if self._screenshot:
            wait_for([self._screenshot], _SCREENSHOT_PATIENCE_S)
            self._screenshot.cancel()
        try:
            self._close_foresight()
        finally:
            self._give_up_session()

    def _has_a_namespace(self) -> bool:
        """What one login was trusted with is not for every caller."""
        scope = self.log.started.context
        return scope.namespace is not None or not (scope.secrets or scope.login)

    def _hold_writes(self) -> None:
        settings = self.parts.settings
        if writes := self.writes:
            wait(writes.hold(harmless=self.harmless, strictly=settings.read_only or settings.dry_run))

    def _come_back(self, session: Session, login: dict[str, Any] | None) -> None:
        if self.log.was_resumed:
            self.downloads = self.belongings.downloads()
            for url, text in self.belongings.evidence():
                self.sightings.add(url, text)
        page = self.log.page
        if not wait(reopen(session, login, page, len(self.log.steps))) or page is None:
            return
        self.reloaded_at = len(self.log.steps)
        if not is_another(instead := wait(session.observe()), page):
            was_sent = self.is_cut_short and not self.log.deeds.asked  # its form must not stand there filled again
            wait(rebuild(session, [] if was_sent else self.steps_to_redo()))
        elif not asks_for_login(instead):
            self.accounts.notice(f"{page.url} now leads to {instead.url}: it may need a login that is gone.")
        elif self.is_new_fork and not self.parts.vault.offered:
            raise LoginGone(
                f"{page.url} needs a login that is gone: a run's login is deleted when it ends. "
                "Give the fork a storage_state or secrets, or fork from before the login."
            )
        else:
            self.accounts.notice(f"{page.url} needs a login that is gone, so the agent has to sign in again.")

    def _keep_download(self, path: str) -> None:
        self._earlier_downloads += 1
        self.downloads.append(path)
        if self.resumable and not self.belongings.keep_download(self.downloads):
            self.accounts.notice(f"{path} is over {LARGEST_DOWNLOAD:,} bytes, so it stays on this worker alone.")

    def _close_foresight(self) -> None:
        foresight, self._foresight = self._foresight, None
        if foresight:
            foresight.close()

    def _give_up_session(self) -> None:
        lease, self.lease = self.lease, None
        if lease:
            lease.close()


POOL: Pool[Run] = Pool()
