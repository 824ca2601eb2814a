"""Runs under way for an MCP client. One can outlast its call, since clients cancel a call after a minute."""

import asyncio
import threading
from collections.abc import Callable
from typing import Literal

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from ..errors import SiraError
from ..journal.events import Acted, Event
from ..runtime.visit import close_paused
from ..state import Outcome, Result, Status

Work = Callable[[Callable[[Event], None]], Result]

_BROWSERS_KEPT = 3  # an older paused run is brought back in a new browser
_COME_BACK = "call `resume` with this run_id and the decision `continue`"


class Progress(Result):
    """A run's result, or that it is still running."""

    status: Literal[Status, "running"]  # pyright: ignore[reportIncompatibleVariableOverride]
    outcome: Literal[Outcome, "running"]  # pyright: ignore[reportIncompatibleVariableOverride]


class _Cancelled(BaseException):
    """Not an Exception, so that nothing in a run takes it for a failure to recover from."""


class _Going:
    def __init__(self) -> None:
        self.actions = 0
        self.waiting: list[Context] = []
        self.task: asyncio.Task[Result]


class Runs:
    def __init__(self) -> None:
        self._going: dict[str, _Going] = {}  # until a call has been given the result
        self._paused: list[str] = []

    def __contains__(self, run_id: str) -> bool:
        return run_id in self._going

    def check_idle(self, run_id: str) -> None:
        """A decision must not fall on a request that the caller has yet to see."""
        if run_id in self._going:
            raise ToolError(f"The run {run_id} has gone on since your last result: first {_COME_BACK}.")

    def start(self, run_id: str, work: Work) -> None:
        self.check_idle(run_id)
        going = self._going[run_id] = _Going()
        going.task = asyncio.create_task(self._run(going, work))
        going.task.add_done_callback(lambda task: task.cancelled() or task.exception())  # nobody may come back for it

    async def attend(self, run_id: str, seconds: float | None, context: Context) -> Progress:
        """A call that the client cancels, or leaves, stops the run at its next event."""
        going = self._going[run_id]
        going.waiting.append(context)
        try:
            await asyncio.wait([going.task], timeout=seconds)
        except asyncio.CancelledError:
            going.task.cancel()
            self._going.pop(run_id, None)
            raise
        finally:
            going.waiting.remove(context)
        if not going.task.done():
            reason = f"The run goes on: {_COME_BACK}."
            return Progress(status="running", outcome="running", reason=reason, run_id=run_id, steps=going.actions)
        self._going.pop(run_id, None)
        if going.task.cancelled():
            raise ToolError(f"Another call was cancelled, which stopped the run. To go on, {_COME_BACK}.")
        return Progress(**dict(going.task.result()))

    async def _run(self, going: _Going, work: Work) -> Result:
        loop, cancelled = asyncio.get_running_loop(), threading.Event()

        def listen(event: Event) -> None:
            if cancelled.is_set():
                raise _Cancelled
            if isinstance(event, Acted):
                going.actions += 1
                for context in list(going.waiting):
                    notice = context.report_progress(going.actions, message=event.record.intent)
                    asyncio.run_coroutine_threadsafe(notice, loop)

        try:
            result = await asyncio.to_thread(work, listen)
        except SiraError as error:
            raise ToolError(str(error)) from None
        finally:
            cancelled.set()
        others = [run for run in self._paused if run != result.run_id]
        self._paused = others + [result.run_id] * (result.status == "paused")
        if len(self._paused) > _BROWSERS_KEPT:
            await asyncio.to_thread(close_paused, self._paused.pop(0))
        if result.outcome == "setup_error":
            raise ToolError(result.reason)
        return result
