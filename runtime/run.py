"""The live side of a run, which no checkpoint can hold: its session, what that shows, and the caches."""

import asyncio
import secrets
from collections.abc import Sequence
from concurrent.futures import Future
from concurrent.futures import wait as wait_for
from contextlib import suppress
from typing import Any

from langgraph.store.base import BaseStore

from ..archive import Archive
from ..errors import LoginGone, SessionLost, SiraError
from ..journal.events import Acted, Event, Finished, Started
from ..journal.store import run_folder
from ..state import Command, Observation, Result, Step
from ..tools.environment import Environment, Restorable, Session, Visual
from ..tools.loop import submit, wait
from ..world.elements import fingerprint
from ..world.sightings import Sightings
from .accounts import Accounts
from .belongings import LARGEST_DOWNLOAD, Belongings
from .foresight import Foresight
from .ledger import Ledger
from .logbook import Logbook
from .parts import Parts
from .pool import Lease, Pool
from .recovery import asks_for_login, restore

_SCREENSHOT_PATIENCE_S = 2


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
        self.sightings = Sightings()
        self.images: list[bytes] = []
        self.scratch: dict[str, Any] = {}
        self.seen: Observation | None = None
        self.fingerprint = ""  # of `seen`
        self.opening = ""  # the text of the first observation
        self.downloads: list[str] = []
        self.cleared: Command | None = None  # what the guard last let through
        self.is_heard = True  # whether anyone may be reading the events as they come
        self.is_new_fork = self.finished = False
        self.secrets: object = None  # the caller's, with which the session is opened
        self.login = started.context.login
        self._owner, self._goal = owner, started.goal
        self._foresight: Foresight | None = None
        self._unencoded: list[Observation] = []
        self._earlier_loads, self._earlier_downloads = self.log.page_loads, 0
        self._screenshot: Future[None] | None = None

    def attach(self, parts: Parts, store: BaseStore | None, *, resumable: bool) -> None:
        """Each call of the graph brings its own. Without a checkpointer only memory goes to the store."""
        self.parts, self.resumable, self._store = parts, resumable, store
        self.awaits: str | None = None  # the kind of request at which this call pauses
        self.log.store = store = store if resumable else None
        self.belongings = Belongings(self.id, store)
        self.ledger = Ledger(Archive(store, "ledgers", self.log.started.ledger or self.id), self.id, self.session_id)

    @property
    def session(self) -> Session:
        if self.lease is None:
            login = self.belongings.login()
            self.lease = POOL.lease(self.parts.environment, self._owner, self.accounts.check)
            try:
                self._come_back(self.lease.session, login)
            except LoginGone:
                raise
            except BaseException:
                self._give_up_session()
                raise
        return self.lease.session

    def take_session_of(self, earlier: "Run") -> None:
        self.lease, earlier.lease, self.login = earlier.lease, None, earlier.login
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
            self.observe()
        except SessionLost:
            return False
        return True

    @property
    def foresight(self) -> Foresight:
        if self._foresight is None:
            goal, reasoner = self._goal, self.parts.reasoner
            self._foresight = Foresight(
                self.parts.settings, goal, self.session, lambda texts: reasoner.relevance(goal, texts), self._store
            )
            typed = (str(step.command.args.get("text") or "") for step in self.log.steps)
            self._foresight.experience.withhold([*self.log.started.data.values(), *typed])
        return self._foresight

    def update_beliefs(self) -> None:
        while self._unencoded:
            self.foresight.saw(self._unencoded.pop(0))

    def aim_at(self, goal: str) -> None:
        """The frontier and the reasoner's notes serve one goal."""
        if goal != self._goal:
            self._close_foresight()
            self._goal, self.scratch, self._unencoded = goal, {}, [self.seen] if self.seen else []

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

    def enter(self, step: Step, turn: int) -> None:
        self.log.emit(Acted(record=step, page_loads=self.page_loads), durably=step.risky)
        if self.resumable:
            self.ledger.settle(step, turn)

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

    def _come_back(self, session: Session, login: dict[str, Any] | None) -> None:
        if self.log.was_resumed:
            self.downloads = self.belongings.downloads()
            for url, text in self.belongings.evidence():
                self.sightings.add(url, text)
        page = self.log.page
        instead = wait(restore(session, login, page, self.log.steps))
        if page is None or instead is None:
            return
        if not asks_for_login(instead):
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
