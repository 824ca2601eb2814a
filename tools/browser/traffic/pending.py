"""Which open requests an action waits for, and how long. A slow server and a long poll look alike at first."""

import re
import time
from collections import Counter
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from ...secrets import origin_of
from ..tabs.tab import Tab

_BRIEF_SECONDS = 5.0  # for a request that may be a poll, a stream or an advertisement
_SLOW_SECONDS = 1.0
_FIGURES = re.compile(r"[\w.-]*\d[\w.-]*")
_MOST_SHAPES = 2000


@dataclass
class Exchange:
    tab: Tab
    frame: str
    method: str
    url: str
    kind: str
    body: str
    began: float = field(default_factory=time.monotonic)
    answered: float | None = None  # when the headers came
    is_awaited: bool = True
    is_needed: bool = False  # the action plainly asked for it, so it gets the whole timeout
    is_overdue: bool = False

    def __str__(self) -> str:
        return f"{self.method} {urlsplit(self.url).path}"

    @property
    def age(self) -> float:
        return time.monotonic() - self.began

    @property
    def resource(self) -> str:
        return self.url.partition("?")[0]

    @property
    def shape(self) -> str:
        """Equal for the rounds of one poll, which differ in a counter or a time."""
        return f"{self.method} {self.resource} {_FIGURES.sub('', self.url.partition('?')[2][:200] + self.body[:200])}"


class Pending:
    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._open: dict[str, Exchange] = {}
        self._began = 0.0
        self._acted_on: tuple[Tab, int] | None = None  # the document, while the action lasts
        self._endless: set[str] = set()  # resources that were waited for in vain
        self._polls: set[str] = set()  # shapes that were sent again as soon as they were answered
        self._just_ended: dict[str, float] = {}
        self._unprompted = Counter[str]()  # shapes that this page has sent by itself
        self._in_action = Counter[str]()

    def begin(self, tab: Tab) -> None:
        self._began, self._acted_on = time.monotonic(), (tab, tab.documents)
        self._just_ended.clear()
        self._in_action.clear()

    def end(self) -> None:
        self._acted_on = None

    def restart(self) -> None:
        for exchange in self._open.values():
            if self.is_of_action(exchange) and not exchange.answered:
                exchange.began = time.monotonic()

    def get(self, key: str) -> Exchange | None:
        return self._open.get(key)

    def is_of_action(self, exchange: Exchange) -> bool:
        return exchange.began >= self._began

    def add(self, key: str, exchange: Exchange) -> None:
        shape, tab = exchange.shape, exchange.tab
        if time.monotonic() - self._just_ended.pop(shape, -_SLOW_SECONDS) < _SLOW_SECONDS:
            self._polls.add(shape)
            self._endless.add(exchange.resource)
        if len(self._unprompted) > _MOST_SHAPES:
            self._unprompted.clear()
        is_prompted, is_own = self._acted_on == (tab, tab.documents), origin_of(exchange.url) == origin_of(tab.url)
        (self._in_action if is_prompted else self._unprompted)[shape] += 1
        is_repeated = self._unprompted[shape] > 1 or self._in_action[shape] > 2
        is_code = is_own and exchange.kind in ("Script", "Stylesheet")
        is_endless = exchange.resource in self._endless and not (is_prompted and is_own)
        exchange.is_awaited = shape not in self._polls and not is_endless
        exchange.is_needed = is_code or (is_prompted and not is_repeated)
        self._open[key] = exchange

    def remove(self, key: str, *, is_complete: bool = False) -> Exchange | None:
        exchange = self._open.pop(key, None)
        if exchange and is_complete:
            self._endless.discard(exchange.resource)  # it was only slow, unless it is sent again now
            if exchange.age > (_BRIEF_SECONDS if self.is_of_action(exchange) else _SLOW_SECONDS):
                self._just_ended[exchange.shape] = time.monotonic()
        return exchange

    def leave(self, tab: Tab, frame: str) -> None:
        """The requests of a document that is gone report no end."""
        self._open = {
            key: one
            for key, one in self._open.items()
            if one.frame != frame and one.frame in one.tab.frames and not one.tab.gone
        }
        if frame == tab.id:
            self._unprompted.clear()
            self._just_ended.clear()

    def is_open(self, tab: Tab) -> bool:
        return any(one.tab is tab for one in self._open.values())

    def is_working(self, tab: Tab) -> bool:
        return any(one.age < _BRIEF_SECONDS or (one.is_needed and self._is_due(one)) for one in self._of_action(tab))

    def is_server_slow(self, tab: Tab, *, page_waits: bool) -> bool:
        """`page_waits`: it is blank or shows a spinner, which speaks for any request that it has made."""
        return any(
            (one.is_needed or page_waits) and one.age > _SLOW_SECONDS and self._is_due(one)
            for one in self._of_action(tab)
        )

    def give_up(self, tab: Tab) -> list[Exchange]:
        """The action's requests that are left unfinished."""
        slow = [one for one in self._of_action(tab) if one.age > _SLOW_SECONDS]
        for one in slow:
            one.is_overdue = True
            is_foreign = origin_of(one.url) != origin_of(tab.url)
            if one.age >= _BRIEF_SECONDS and one.kind != "Document" and (one.method == "GET" or is_foreign):
                self._endless.add(one.resource)
        return slow

    def overdue(self, tab: Tab) -> list[Exchange]:
        """Those that were given up on, and may yet be answered."""
        return [
            one
            for one in self._open.values()
            if one.tab is tab and one.is_overdue and not one.answered and (one.is_needed or one.age < self._timeout)
        ]

    def _is_due(self, exchange: Exchange) -> bool:
        is_stream = exchange.answered and time.monotonic() - exchange.answered > _BRIEF_SECONDS
        return exchange.age < self._timeout and not is_stream

    def _of_action(self, tab: Tab) -> list[Exchange]:
        return [
            one
            for one in self._open.values()
            if one.tab is tab and one.is_awaited and self.is_of_action(one) and one.frame in tab.frames
        ]
