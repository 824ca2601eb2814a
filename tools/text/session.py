"""What the text worlds share: one action, and an observation made of the engine's last reply."""

import asyncio
import hashlib
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ...actions import Action
from ...errors import SessionLost, SiraError
from ...state import ActionResult, Command, Observation, Passage, Place, PlaceFound, Risk
from .notes import Notes

T = TypeVar("T")

DO = Action("do", ("command",), help='say one command to the world, such as do("look")')

# Kind of thing -> kind of place -> how often it was found there, and how often looked for.
Counts = Mapping[str, Mapping[str, tuple[int, int]]]


@dataclass(frozen=True)
class Turn:
    text: str
    ok: bool = True
    over: bool = False
    won: bool = False
    reward: float = 0.0
    is_out_of_steps: bool = False  # by the engine's own limit


def spoken(command: Command) -> str:
    """The command as the engines take it: one line in lower case."""
    return " ".join(str(command.args.get("command", "")).lower().split()) if command.name == DO.name else ""


class TextSession(ABC):
    """Methods without `async` may block: they run in a thread."""

    world: str
    page_loads = 0

    def __init__(self, episode: str, opening: str, notes: Notes) -> None:
        self.notes = notes
        self.turns: list[Turn] = []
        self.opening, self._last = opening, Turn(opening)
        # An episode's name may tell what is in it.
        self._url = f"text://{self.world}/{hashlib.sha256(episode.encode()).hexdigest()[:12]}"

    async def observe(self) -> Observation:
        turn = self._last
        return Observation(
            url=self._url,
            title=self.world,
            text=turn.text,
            passages=[Passage(text=line.strip()) for line in turn.text.splitlines() if line.strip()],
            elements=self.notes.elements(),
            events=self.notes.take_events(),
            over=turn.over,
            won=turn.won if turn.over else None,
        )

    async def act(self, name: str, /, **args: Any) -> ActionResult:
        if name != DO.name or args.keys() != {"command"} or not isinstance(args["command"], str | int):
            return ActionResult.failure(f"The only action here is {DO}.")
        if self._last.over:
            return ActionResult.failure("The episode is over.")
        self._last = turn = await self._in_thread(self._step, spoken(Command(name=name, args=args)))
        self.turns.append(turn)
        return ActionResult(summary=turn.text, changed=True) if turn.ok else ActionResult.failure(turn.text)

    async def risk(self, command: Command) -> Risk:
        return Risk(url=self._url, target=spoken(command))

    async def objection(self, command: Command) -> str | None:
        return await self._in_thread(self._objection, spoken(command)) if command.name == DO.name else None

    async def _in_thread(self, call: Callable[[str], T], command: str) -> T:
        try:
            return await asyncio.to_thread(call, command)
        except SiraError:
            raise
        except Exception as error:
            cause = f"{type(error).__name__}: {next(iter(str(error).splitlines()), '')}"
            raise SessionLost(f"The {self.world} engine failed: {cause}") from error

    def stated_prior(self, thing: str, places: Sequence[PlaceFound], weights: Sequence[float]) -> Sequence[float]:
        return weights

    def training_counts(self) -> Counts:
        return {}

    def reply(self, question: str, where: Callable[[str], list[Place]]) -> str | None:
        return None

    @abstractmethod
    def paper_prior(self, thing: str, places: Sequence[PlaceFound]) -> Sequence[float]: ...

    @abstractmethod
    def reveals(self, command: Command) -> Sequence[str]: ...

    @abstractmethod
    def solution(self) -> list[str]:
        """The engine's own commands for the episode, from its start. For checks: the graph never calls this."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _step(self, command: str) -> Turn: ...

    @abstractmethod
    def _objection(self, command: str) -> str | None: ...


S = TypeVar("S", bound=TextSession)


class TextWorld(ABC, Generic[S]):
    """One episode. Each session plays it from the start."""

    actions: Sequence[Action] = (DO,)

    def __init__(self) -> None:
        # Of the latest session. The turns hold the rewards, which the agent never sees.
        self.opening = ""
        self.turns: list[Turn] = []

    @property
    @abstractmethod
    def description(self) -> str: ...

    @property
    @abstractmethod
    def task(self) -> str:
        """The goal to give the agent."""

    @asynccontextmanager
    async def session(self) -> AsyncGenerator[S]:
        session = await asyncio.to_thread(self._open)
        self.opening, self.turns = session.opening, session.turns
        try:
            yield session
        finally:
            await asyncio.to_thread(session.close)

    @abstractmethod
    def _open(self) -> S: ...
