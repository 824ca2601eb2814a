"""The workers that serve our tabs. A shared or service worker may serve the user's tabs as well."""

from collections.abc import Callable
from dataclasses import dataclass

from ...secrets import origin_of
from .connection import Message
from .tab import Tab


@dataclass
class _Worker:
    target: str
    origin: str
    tab: Tab | None  # None until a page of ours could use it
    is_from_before: bool  # a shared worker that was running before it could be guarded


class Workers:
    def __init__(self, prepare: Callable[[str], None]) -> None:
        self.sessions: dict[str, Tab] = {}  # one for each worker, although a service worker has one for each tab
        self._prepare = prepare
        self._attached: dict[str, _Worker] = {}

    def attached(self, session: str, params: Message, tab: Tab | None, tabs: list[Tab]) -> None:
        """The browser does not say whose a shared worker is, so it goes by origin."""
        info = params["targetInfo"]
        origin = origin_of(info["url"].removeprefix("blob:"))
        users = (each for each in tabs if any(origin_of(frame.origin) == origin for frame in each.live_frames()))
        tab = tab or (next(users, None) if origin else None)
        is_from_before = info["type"] == "shared_worker" and not (tab and params["waitingForDebugger"])
        self._attached[session] = _Worker(info["targetId"], origin, tab, is_from_before)
        self._prepare_new()

    def detached(self, session: str) -> None:
        self.sessions.pop(session, None)
        if self._attached.pop(session, None):
            self._prepare_new()

    def visited(self, origin: str, tab: Tab) -> None:
        for worker in self._attached.values():
            if worker.tab is None and worker.origin == origin_of(origin):
                worker.tab = tab
        self._prepare_new()

    def has_one_from_before(self, tab: Tab) -> bool:
        """A filter of its own does not reach the requests of such a worker."""
        origins = {origin_of(frame.origin) for frame in tab.live_frames()}
        return any(worker.is_from_before and worker.origin in origins for worker in self._attached.values())

    def _prepare_new(self) -> None:
        for session, worker in self._attached.items():
            if worker.tab and all(self._attached[other].target != worker.target for other in self.sessions):
                self.sessions[session] = worker.tab
                self._prepare(session)
