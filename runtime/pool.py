"""The sessions that are open in this process. Each environment has its cap, and an idle session may expire."""

import threading
from collections import Counter
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from ..errors import SetupError
from ..tools.environment import Environment, Session, Shared, opened_for_the_agent
from ..tools.loop import submit, wait

_GLANCE_SECONDS = 0.2


@dataclass(frozen=True)
class Lease:
    session: Session
    owner: Environment  # whose cap it counts against: callers' copies share their graph's
    close: Callable[[], None]


class Holder(Protocol):
    lease: Lease | None

    def close(self) -> None: ...


H = TypeVar("H", bound=Holder)


@dataclass(frozen=True)
class _Idle(Generic[H]):
    holder: H
    is_handed_over: bool
    timer: threading.Timer | None


class Pool(Generic[H]):
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._open: Counter[int] = Counter()
        self._idle: list[_Idle[H]] = []  # oldest first

    def lease(self, environment: Environment, owner: Environment, check: Callable[[], None]) -> Lease:
        """At the cap the longest idle session is closed. With none idle it waits, until `check` raises."""
        while (oldest := self._reserve(owner, check)) is not None:
            oldest.close()
        exits = AsyncExitStack()

        def close() -> None:
            try:
                submit(exits.aclose()).result()
            finally:
                with self._changed:
                    self._open -= Counter([id(owner)])
                    self._changed.notify_all()

        async def opened() -> Session:
            opened_for_the_agent.set(True)
            return await exits.enter_async_context(environment.session())

        try:
            return Lease(wait(opened()), owner, close)
        except BaseException:
            close()
            raise

    def park(self, holder: H, *, is_handed_over: bool = False) -> None:
        """A session in which a person is working is neither expired nor closed for another."""
        owner = holder.lease and holder.lease.owner
        seconds = owner.idle_timeout if isinstance(owner, Shared) and not is_handed_over else None
        timer = threading.Timer(seconds, self._expire) if seconds else None
        with self._changed:
            self._idle.append(_Idle(holder, is_handed_over, timer))
            self._changed.notify_all()
        if timer:
            timer.daemon = True
            timer.start()

    def take(self, wanted: Callable[[H], bool]) -> H | None:
        """The latest idle holder that is wanted. It is the caller's to close or to park again."""
        with self._changed:
            return self._remove([idle for idle in self._idle if wanted(idle.holder)][-1:])

    def _reserve(self, owner: Environment, check: Callable[[], None]) -> H | None:
        """None once a place is reserved; else a holder that must be closed first."""
        cap = owner.max_open if isinstance(owner, Shared) else None
        with self._changed:
            while cap is not None and self._open[id(owner)] >= cap:
                own = [idle for idle in self._idle if idle.holder.lease and idle.holder.lease.owner is owner]
                if oldest := self._remove([idle for idle in own if not idle.is_handed_over][:1]):
                    return oldest
                if len(own) >= cap:
                    raise SetupError(f"All {cap} browsers are handed over to people: try later, or raise max_open.")
                check()
                self._changed.wait(_GLANCE_SECONDS)
            self._open[id(owner)] += 1
        return None

    def _expire(self) -> None:
        with self._changed:
            holder = self._remove([idle for idle in self._idle if idle.timer is threading.current_thread()])
        if holder:
            holder.close()

    def _remove(self, chosen: list[_Idle[H]]) -> H | None:
        for idle in chosen:
            self._idle.remove(idle)
            if idle.timer:
                idle.timer.cancel()
            return idle.holder
        return None
