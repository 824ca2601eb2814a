"""What a run has spent, and its limits on tokens, money and time."""

import threading
import time
from collections.abc import Callable, Sequence
from itertools import pairwise

from ..errors import BudgetSpent
from ..journal.events import Called, Event, Notice, Resumed
from ..settings import Settings
from ..state import ModelCall, RoleUsage, Usage


class Abandoned(Exception):
    """The caller was interrupted or cancelled. That is no ending: the run can be resumed."""


class Accounts:
    """The reasoner's `Meter`. Time spent paused does not count."""

    def __init__(self, settings: Settings, past: Sequence[Event], emit: Callable[[Event], None]) -> None:
        self._settings, self._emit = settings, emit
        self._calls = [event.call for event in past if isinstance(event, Called)]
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
        limits, spent, seconds = self._settings, _total(self._calls), self.seconds_left()
        if limits.max_tokens and spent.input_tokens + spent.output_tokens >= limits.max_tokens:
            raise BudgetSpent(f"The limit of {limits.max_tokens:,} tokens was reached.")
        if limits.max_cost and spent.cost is None:
            raise BudgetSpent("The model's price is unknown, so max_cost cannot be held: use max_tokens instead.")
        if limits.max_cost and (spent.cost or 0) >= limits.max_cost:
            raise BudgetSpent(f"The cost limit of ${limits.max_cost:g} was reached.")
        if seconds is not None and seconds <= 0:
            raise BudgetSpent(f"The time limit of {limits.max_seconds:g} seconds was reached.")

    def count(self, call: ModelCall) -> None:
        self._calls.append(call)
        self._emit(Called(call=call))

    def notice(self, text: str) -> None:
        with self._lock:
            if text not in self._notices:
                self._notices.add(text)
                self._emit(Notice(text=text))

    def usage(self) -> Usage:
        roles = dict.fromkeys(call.role for call in self._calls)
        per_role = {role: _total([call for call in self._calls if call.role == role]) for role in roles}
        return Usage(**_total(self._calls).model_dump(), roles=per_role)


def _total(calls: Sequence[ModelCall]) -> RoleUsage:
    return RoleUsage(
        requests=len(calls),
        input_tokens=sum(call.input_tokens for call in calls),
        output_tokens=sum(call.output_tokens for call in calls),
        cost=None if any(call.cost is None for call in calls) else sum(call.cost or 0 for call in calls),
        seconds=sum(call.seconds for call in calls),
    )
