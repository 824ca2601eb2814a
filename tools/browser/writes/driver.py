"""Carries out the agent's actions, each of which stands still while a write of its is held."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection, Coroutine, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from ....actions import FILLING
from ....errors import SessionLost
from ....state import ActionResult, Command, Write
from ..errors import DialogOpen, ProtocolError, Refusal
from ..options import Options
from ..tabs.connection import Connection
from ..tabs.news import News
from ..tabs.tracker import Tabs
from ..traffic.gate import Gate
from ..traffic.settle import Settler
from .attached import AttachedTabs
from .holder import Holder
from .judge import Judge
from .outgoing import Cause
from .requests import Interceptor
from .sockets import Sockets
from .undoing import Undoer

T = TypeVar("T")

_HELD = ActionResult(summary="its request is held")
_PATIENCE_SECONDS = 1.0  # for a page that a held request keeps from answering
_LONGEST_SAVE_SECONDS = 12.0
_LEAVE_THE_PAGE = ("navigate", "back", "forward", "close_tab")
_SET_NOTHING_OFF = ("read", "wait", "switch_tab", "maximize")


class Driver:
    """The session's `Writes`. It does nothing until `hold` is called."""

    def __init__(
        self,
        connection: Connection,
        options: Options,
        gate: Gate,
        tabs: Tabs,
        settler: Settler,
        news: News,
        assess: Callable[[Command], Awaitable[Cause]],
        perform: Callable[[Command], Awaitable[ActionResult]],
    ) -> None:
        self._connection, self._options, self._gate = connection, options, gate
        self._tabs, self._settler, self._standstill = tabs, settler, news.standstill
        self._assess, self._perform = assess, perform
        self._judge = Judge(connection, tabs, options.vault)
        self.holder = Holder(connection, self._judge, news.standstill, settler.restart)
        self._interceptor = Interceptor(connection, tabs, self.holder.take)
        self._sockets = Sockets(connection, tabs, self.holder.take)
        self._attached = AttachedTabs(connection, tabs, news.standstill)
        self._undoer = Undoer(tabs, settler, options.timeout)
        self.is_driven = False
        self._action: asyncio.Task[ActionResult] | None = None
        self._cause: Cause | None = None
        self._suspect: Command | None = None
        self._has_entered = False  # a value, with no write since

    @property
    def fates(self) -> Mapping[str, Write]:
        return dict(self.holder.fates)

    @property
    def is_frozen(self) -> bool:
        return any(parcel.outgoing.resource == "Document" for parcel in self.holder.waiting)

    async def hold(self, *, harmless: Collection[str], strictly: bool) -> None:
        self.holder.harmless, self.holder.is_strict, self.holder.is_on = harmless, strictly, True
        if not self.is_driven:
            self.is_driven = True
            self._sockets.start()
            if self._options.cdp_url:
                self._attached.protect()
            await self._gate.pause_writes(self._interceptor.paused)

    def leave_to_a_person(self) -> None:
        self.holder.is_on = self.holder.is_on and self._options.is_unattended

    def suspect(self, command: Command) -> None:
        self._suspect = command

    async def can_tell(self, command: Command) -> bool:
        cause = await self._assess(command)
        is_local = not cause.tab.url.startswith("http") and command.name != "navigate"
        may_escape = bool(self._options.cdp_url) and self._attached.may_miss(cause)
        return not is_local and not may_escape and not self._judge.has_unreadable_socket(cause)

    async def will_send(self, command: Command) -> bool:
        facts = (await self._assess(command)).facts
        return command.name == "navigate" or bool(facts and (facts.submits or facts.href) and not facts.scripted)

    async def held(self) -> Write | None:
        if write := await self.holder.first():
            self.holder.show(write)
        return write

    async def act(self, command: Command) -> ActionResult:
        self.holder.sent_before = []
        return await self._start(command, only_prepares=False)

    async def redo(self, command: Command, sent: Sequence[Write], *, only_prepares: bool) -> ActionResult:
        self.holder.sent_before += [write for write in sent if write.fate in ("sent", "unknown")]
        return await self._start(command, only_prepares=only_prepares)

    async def send(self, write: Write) -> ActionResult | None:
        if not await self.holder.send(write, self._options.timeout):
            return None
        self._has_entered = False
        result = await self._outcome()
        if result is not _HELD and write.timing != "unprompted":
            await self.unless_held(self._ask_page("forgetSaves"), lambda: None)  # its timers only take a toast away
        return result

    async def skip(self, write: Write, like: Write | None = None) -> ActionResult:
        await self.holder.skip(write, like)
        return await self._outcome()

    async def take_back(self, *, afresh: bool = False) -> bool:
        action, self._action = self._action, None
        if not self.holder.waiting and action is None and not afresh:
            return False
        first = await self.holder.first()
        is_navigation = not afresh and all(parcel.outgoing.resource == "Document" for parcel in self.holder.waiting)
        is_its_own = first is not None and self._cause is not None and first.action == self._cause.id
        self.holder.is_silent, self._has_entered = True, False
        try:
            if action:
                action.cancel()
            await self.holder.drop_all()
            if action:
                await asyncio.wait([action])
            return await self._undoer.undo(self._cause if is_its_own else None, is_navigation=is_navigation)
        finally:
            await self.holder.first()
            self.holder.is_silent = False

    async def before_pause(self) -> bool:
        """The user's browser outlives us, and would send what was held if everything of ours were killed."""
        return not self._options.cdp_url

    async def close(self) -> None:
        """The user's pages outlive us, and must be left with nothing to send."""
        if self.is_driven and self._options.cdp_url:
            await self.unless_held(self._let_saves_come(also_by_the_clock=False), lambda: None)
            await self.take_back()
            await self._sockets.stop()
            await self._attached.release()

    async def wait_for_saves(self) -> None:
        await self.unless_held(self._let_saves_come(also_by_the_clock=self._has_entered), lambda: None)

    async def unless_held(self, work: Coroutine[Any, Any, T], instead: Callable[[], T]) -> T:
        """A page answers nothing while its navigation is held."""
        if not self.is_driven:
            return await work
        task = asyncio.create_task(work)
        try:
            return task.result() if await self._finishes(task) else instead()
        finally:
            task.cancel()

    async def _start(self, command: Command, *, only_prepares: bool) -> ActionResult:
        self.holder.is_on = True
        self._action = self._connection.start(self._run(command, self._action, only_prepares=only_prepares))
        return await self._outcome()

    async def _run(
        self, command: Command, earlier: "asyncio.Task[ActionResult] | None", *, only_prepares: bool
    ) -> ActionResult:
        if earlier:  # such as the opening of the start page
            await earlier
        await self._standstill.wait()
        if command.name in _SET_NOTHING_OFF:
            return await self._perform(command)
        try:
            cause = await self._assess(command)
        except SessionLost as error:
            return ActionResult.failure(str(error))
        if not only_prepares and _leaves(cause):
            await self._let_saves_come(also_by_the_clock=False)
            await self._standstill.wait()
        cause.is_suspect, cause.began = command == self._suspect, time.monotonic()
        self._cause, self._suspect = cause, None
        self._judge.began(cause)
        self.holder.is_silent, self.holder.holds_reads = only_prepares, True
        try:
            result = await self._perform(command)
            await self._interceptor.catch_up()
        finally:
            cause.ended, self.holder.holds_reads = time.monotonic(), False
            self.holder.is_silent = self.holder.is_silent and not only_prepares
        self._has_entered = not result.navigated and (self._has_entered or command.name in FILLING)
        return result

    async def _outcome(self) -> ActionResult:
        """With no action under way the write came late, and the page is given the time to show its answer."""
        action = self._action = self._action or self._connection.start(self._perform_a_wait())
        if not await self._finishes(action) or await self.holder.first():
            await self.held()
            return _HELD
        self._action = None
        return action.result()

    async def _perform_a_wait(self) -> ActionResult:
        return await self._perform(Command(name="wait", args={"seconds": 0}))

    async def _finishes(self, task: "asyncio.Task[Any]") -> bool:
        """False as soon as the task can get no further, because a write is held."""
        while not task.done():
            write = await self.holder.first()
            is_overdue = time.monotonic() - self.holder.changed_at > _PATIENCE_SECONDS
            if write and not task.done() and (self._standstill.waiters or self.is_frozen or is_overdue):
                return False
            changes = [task, self.holder.next_change]
            await asyncio.wait(changes, timeout=0.01 if write else None, return_when=asyncio.FIRST_COMPLETED)
        return True

    async def _let_saves_come(self, *, also_by_the_clock: bool) -> None:
        deadline, has_waited = time.monotonic() + _LONGEST_SAVE_SECONDS, False
        while await self._ask_page("maySave", also_by_the_clock) and time.monotonic() < deadline:
            has_waited = True
            await asyncio.sleep(0.05)
            if await self._standstill.wait():
                return
        if has_waited:
            await self._settler.settle()
            await self._interceptor.catch_up()

    async def _ask_page(self, question: str, *args: object) -> bool:
        tab, answers = await self._tabs.current(), list[object]()
        for frame in tab.live_frames():
            with suppress(ProtocolError, Refusal, DialogOpen):
                answers.append(await tab.call(question, *args, frame=frame))
        return any(answers)


def _leaves(cause: Cause) -> bool:
    facts = cause.facts
    return cause.name in _LEAVE_THE_PAGE or bool(cause.name == "click" and facts and facts.href and not facts.scripted)
