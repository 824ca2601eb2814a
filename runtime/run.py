"""One live run: its journal, its session and what it knows."""

import secrets
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from concurrent.futures import wait as wait_for
from contextlib import AsyncExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

from ..actions import ASK, EXTRACT, FINISH, GIVE_UP, HAND_OVER, LOOK, QUERY, SCAN, Action
from ..errors import SessionLost
from ..journal.events import Event, Started
from ..journal.store import Journal, read_journal
from ..models.reasoner import Situation
from ..state import Candidate, Finding, Observation
from ..tools.app_tools import action_of
from ..tools.environment import Session, Visual
from ..tools.loop import submit, wait
from ..world.elements import fingerprint
from ..world.sightings import Sightings
from .accounts import Accounts
from .foresight import Foresight
from .history import History
from .parts import Parts
from .recovery import restore

_SCREENSHOT_PATIENCE_S = 2


class Run:
    def __init__(self, parts: Parts, folder: Path, started: Started | None) -> None:
        self.parts, self.settings, self.folder = parts, parts.settings, folder
        self.journal = Journal(folder)
        self.listener: Callable[[Event], None] = lambda event: None
        self.history = History()
        past = read_journal(folder)
        for event in past:
            self.history.add(event)
        self.task = next(event for event in [*past, started] if isinstance(event, Started))
        self.accounts = Accounts(self.settings, past, self.emit)
        self.session_id = secrets.token_hex(3)
        self.resumable = False  # whether a checkpointer is at work
        self.finished = False
        self.sightings = Sightings()
        self.unrecorded: list[Finding] = []
        self.images: list[bytes] = []
        self.unencoded: list[Observation] = []
        self.seen: Observation | None = None
        self.state = ""  # the fingerprint of `seen`
        self._session: Session | None = None
        self._opening = ""
        self._scratch: dict[str, Any] = {}
        self._earlier_loads = self.history.page_loads
        self._exits = AsyncExitStack()
        self._screenshot: Future[None] | None = None

    def emit(self, event: Event, *, durably: bool = False) -> None:
        event = event.model_copy(update={"step": event.step or self.history.round})
        self.journal.write(event, durably=durably)
        self.history.add(event)
        self.listener(event)

    @property
    def session(self) -> Session:
        # Not a cached_property: Python 3.11 locks those across instances, so one slow site would hold up every run.
        if self._session is None:
            self._session = wait(self._exits.enter_async_context(self.parts.environment.session()))
            wait(restore(self._session, self.folder, self.history.steps))
        return self._session

    @property
    def page_loads(self) -> int:
        return self._earlier_loads + (self._session.page_loads if self._session else 0)

    @property
    def observation(self) -> Observation:
        return self.seen or self.observe()

    def observe(self) -> Observation:
        self.seen = wait(self.session.observe())
        self.state = fingerprint(self.seen)
        self.sightings.saw(self.seen)
        self.unencoded.append(self.seen)
        self._opening = self._opening or self.seen.text
        return self.seen

    def is_alive(self) -> bool:
        try:
            self.observe()
        except SessionLost:
            return False
        return True

    @cached_property
    def foresight(self) -> Foresight:
        goal = self.task.goal
        foresight = Foresight(
            self.settings, goal, self.session, lambda texts: self.parts.reasoner.relevance(goal, texts)
        )
        self._exits.callback(foresight.close)
        typed = (str(step.command.args.get("text") or "") for step in self.history.steps)
        foresight.experience.withhold([*self.task.data.values(), *typed])
        return foresight

    @cached_property
    def actions(self) -> list[Action]:
        sees = self.settings.vision != "off" and isinstance(self.session, Visual)
        return [
            *self.parts.environment.actions,
            *map(action_of, self.parts.tools.values()),
            *([LOOK, SCAN] if sees else []),
            *([QUERY] if self.settings.belief == "query" else []),
            *(EXTRACT, ASK, HAND_OVER, FINISH, GIVE_UP),
        ]

    def situation(self, belief: str = "", imagined: Sequence[Candidate] = ()) -> Situation:
        observation = self.observation
        knowledge = self.parts.knowledge.relevant(f"{self.task.goal} {observation.title} {observation.url}")
        return Situation(
            goal=self.task.goal,
            observation=observation,
            settings=self.settings,
            meter=self.accounts,
            world=self.parts.environment.description,
            actions=self.actions,
            conversation=self.task.conversation,
            data=self.task.data | {name: f"{{{{{name}}}}}" for name in self.task.secrets},
            knowledge=self.parts.vault.redact(knowledge),
            belief="\n".join(filter(None, [belief, self.foresight.summary()])),
            opening=self._opening,
            history=self.history.steps,
            findings=self.history.findings + self.unrecorded,
            checklist=self.history.checklist,
            warnings=self.history.loops.warnings(self.state) if self.settings.loop_check else [],
            places=self.foresight.places(),
            images=self.images,
            imagined=imagined,
            previews=self.foresight.previews,
            page_loads=self.page_loads,
            scratch=self._scratch,
        )

    def photograph(self, name: str) -> str | None:
        """Take the report's screenshot in the background, so that the step does not wait for it."""
        session = self.session
        busy = self._screenshot is not None and not self._screenshot.done()
        if busy or not self.settings.screenshots or not isinstance(session, Visual):
            return None
        path = self.folder / "screenshots" / name

        async def save() -> None:
            image = await session.screenshot(small=True)
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(image)

        self._screenshot = submit(save())
        return path.relative_to(self.folder).as_posix()

    def close(self) -> None:
        if self._screenshot:
            wait_for([self._screenshot], _SCREENSHOT_PATIENCE_S)
            self._screenshot.cancel()
        submit(self._exits.aclose()).result()
