"""One call of the graph. It holds its run until the call ends, however that happens."""

import threading
from contextlib import ExitStack, suppress

from ..errors import SiraError
from ..journal.store import run_folder
from ..state import State
from .accounts import Abandoned
from .opening import Call, Opener
from .parts import Parts
from .run import POOL, Run


class Visit:
    def __init__(
        self,
        parts: Parts,
        *,
        is_heard: bool = True,
        is_embedded: bool = False,
        is_one_node: bool = False,
        tool_url: str | None = None,
    ) -> None:
        """A node that is called alone is a visit of its own, and leaves the session open for the next."""
        self.parts, self.tool_url = parts, tool_url
        self.is_heard, self.is_embedded, self.is_one_node = is_heard, is_embedded, is_one_node
        self.busy = threading.RLock()  # held by the node at work
        self._run: Run | None = None
        self._abandoned = False
        self._exits = ExitStack()

    def run_of(self, state: State, call: Call, *, begins: bool) -> Run:
        if self._abandoned:
            raise Abandoned
        if begins:
            self.end()
        if self._run is None:
            opener = Opener(self.parts, call, self._exits)
            is_new = begins or not state.get("run_id")
            self._run = opener.begin(state) if is_new else opener.go_on(state, quietly=self.is_one_node)
            self._run.is_heard = self.is_heard
            self._run.accounts.abandoned = self._abandoned
        self._run.log.listener = call.listener
        return self._run

    def abandon(self) -> None:
        """Make the node at work stop soon, and let no other begin. An action that is under way is seen through."""
        self._abandoned = True
        if self._run:
            self._run.accounts.abandoned = True

    def end(self) -> None:
        """A call that stops short without being abandoned is a pause or a breakpoint."""
        with self.busy, self._exits, ExitStack() as unless_parked:
            run, self._run = self._run, None
            if run is None:
                return
            unless_parked.callback(run.close)
            run.flush()
            if run.lease and not self._abandoned and self._is_wanted_again(run):
                if not run.finished and not run.awaits:
                    with suppress(SiraError):  # the session may be closed before the next call
                        run.save()
                run.accounts.stop_clock()
                unless_parked.pop_all()
                POOL.park(run, is_handed_over=run.awaits == "handover")

    def _is_wanted_again(self, run: Run) -> bool:
        if run.finished:
            return self.parts.keeps_thread and bool(run.log.started.thread)
        return run.resumable or self.is_one_node


def close_paused(run_id: str) -> None:
    """Give up an idle run's browser. The run can still be resumed."""
    if run := POOL.take(lambda idle: idle.folder == run_folder(run_id)):
        run.close()
