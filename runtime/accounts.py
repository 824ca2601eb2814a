"""What a run has spent, and its limits on tokens, money and time."""

import threading
import time
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import pairwise

from ..errors import BudgetSpent
from ..journal.events import Called, Event, Notice, Resumed
from ..settings import Settings
from ..state import ModelCall, RoleUsage, Usage


class Abandoned(Exception):
    """The caller was interrupted or cancelled. That is no ending: the run can be resumed."""


class Accounts:
    """The reasoner's `Meter`. Time spent paused does not count."""

    def __init__(
        self, settings: Settings, past: Sequence[Event], inherited: Usage, emit: Callable[[Event], None]
    ) -> None:
        self._settings, self._emit = settings, emit
        self.usage = reduce(_with, (event.call for event in past if isinstance(event, Called)), inherited)
        self._notices = {event.text for event in past if isinstance(event, Notice)}
        self.abandoned = False
        self._lock = threading.Lock()
        self._seconds = sum(b.time - a.time for a, b in pairwise(past) if not isinstance(b, Resumed))
        self._since = time.monotonic()

    def stop_clock(self) -> None:
        self._seconds += time.monotonic() - self._since

    def start_clock(self) -> None:
        self._since = time.monotonic()

    def seconds_left(self) -> float | None:
        limit = self._settings.max_seconds
        if self.abandoned:
            return 0
        return limit and limit - self._seconds - (time.monotonic() - self._since)

    def check(self) -> None:
        if self.abandoned:
            raise Abandoned
        limits, spent, seconds = self._settings, self.usage, self.seconds_left()
        if limits.max_tokens and spent.input_tokens + spent.output_tokens >= limits.max_tokens:
            raise BudgetSpent(f"The limit of {limits.max_tokens:,} tokens was reached.")
        if limits.max_cost and spent.cost is None:
            raise BudgetSpent("The model's price is unknown, so max_cost cannot be held: use max_tokens instead.")
        if limits.max_cost and (spent.cost or 0) >= limits.max_cost:
            raise BudgetSpent(f"The cost limit of ${limits.max_cost:g} was reached.")
        if seconds is not None and seconds <= 0:
            raise BudgetSpent(f"The time limit of {limits.max_seconds:g} seconds was reached.")

    def count(self, call: ModelCall) -> None:
        with self._lock:
            self.usage = _with(self.usage, call)
        self._emit(Called(call=call))

    def notice(self, text: str) -> None:
        with self._lock:
            if text not in self._notices:
                self._notices.add(text)
                self._emit(Notice(text=text))


def _with(usage: Usage, call: ModelCall) -> Usage:
    roles = usage.roles | {call.role: _plus(usage.roles.get(call.role, RoleUsage()), call)}
    return Usage(**dict(_plus(usage, call)), roles=roles)


def _plus(usage: RoleUsage, call: ModelCall) -> RoleUsage:
    return RoleUsage(
        requests=usage.requests + 1,
        input_tokens=usage.input_tokens + call.input_tokens,
        output_tokens=usage.output_tokens + call.output_tokens,
        cost=None if usage.cost is None or call.cost is None else usage.cost + call.cost,
        seconds=usage.seconds + call.seconds,
    )
