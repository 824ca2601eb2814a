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


class Workers:
    def __init__(self, prepare: Callable[[str], None]) -> None:
        self.sessions: dict[str, Tab] = {}  # one for each worker, although a service worker has one for each tab
        self._prepare = prepare
        self._attached: dict[str, _Worker] = {}

    def attached(self, session: str, info: Message, tab: Tab | None, tabs: list[Tab]) -> None:
        """The browser does not say whose a shared worker is, so it goes by origin."""
        origin = origin_of(info["url"].removeprefix("blob:"))
        users = (each for each in tabs if any(origin_of(frame.origin) == origin for frame in each.live_frames()))
        self._attached[session] = _Worker(info["targetId"], origin, tab or (next(users, None) if origin else None))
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

    def _prepare_new(self) -> None:
        for session, worker in self._attached.items():
            if worker.tab and all(self._attached[other].target != worker.target for other in self.sessions):
                self.sessions[session] = worker.tab
                self._prepare(session)
