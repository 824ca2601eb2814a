"""The seam between the graph and whatever does the thinking. Calls block; nodes run off the host's event loop."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

from pydantic import BaseModel

from ..actions import Action
from ..settings import Settings
from ..state import (
    Candidate,
    Command,
    Evidence,
    Finding,
    ModelCall,
    Observation,
    Place,
    Prediction,
    Preview,
    Record,
    Rehearsal,
    Step,
)
from ..tables.table import Table


class Meter(Protocol):
    """The run's accounts. Safe to call from any thread."""

    def check(self) -> None:
        """Call before each request. Raises BudgetSpent."""
        ...

    def seconds_left(self) -> float | None: ...

    def count(self, call: ModelCall) -> None: ...

    def notice(self, text: str) -> None:
        """Tell the user something, once per run."""
        ...


@dataclass(frozen=True, kw_only=True)
class Situation:
    """All that a reasoner may know. Only `imagined`, `previews` and `rehearsals` were not really observed."""

    goal: str
    observation: Observation
    settings: Settings
    meter: Meter
    world: str = ""  # the environment's description
    actions: Sequence[Action] = ()
    procedures: Sequence[Action] = ()  # learned on this site, and called as one command
    conversation: Sequence[tuple[str, str]] = ()  # earlier (role, text) turns of the thread
    data: Mapping[str, str] = field(default_factory=dict[str, str])  # a secret's value is its placeholder
    knowledge: str = ""
    belief: str = ""
    opening: str = ""  # the text of the run's first observation
    history: Sequence[Step] = ()  # every step: a prompt must bound it
    findings: Sequence[Finding] = ()
    tables: Sequence[Table] = ()  # oldest first
    response_format: type[BaseModel] | None = None
    checklist: Sequence[str] = ()
    warnings: Sequence[str] = ()  # what not to try again, and why
    places: Sequence[Place] = ()  # where to look, best first
    images: Sequence[bytes] = ()  # PNG
    imagined: Sequence[Candidate] = ()  # the simulated steps that lead to the state being thought about
    previews: Mapping[str, Preview] = field(default_factory=dict[str, Preview])  # by the URL asked for
    rehearsals: Mapping[int, Rehearsal] = field(default_factory=dict[int, Rehearsal])  # by the candidate's id
    page_loads: int = 0
    scratch: dict[str, Any] = field(default_factory=dict[str, Any])  # the reasoner's own; lost on resume


class Proposal(Record):
    candidates: list[Candidate]  # at least one; those that mean the same are merged
    belief: str | None = None  # when the policy also does the encoder's job
    findings: list[Finding] = []  # kept only if the quote is on a page really observed
    checklist: list[str] = []  # the goal's constraints; the first list given is kept


class Weighed(Record):
    scores: list[float | None]
    best: int  # its index
    proposal: Proposal  # for the step after it, with the refs of its rehearsed page


class Verdict(Record):
    met: bool
    reason: str = ""


@runtime_checkable
class Reasoner(Protocol):
    @property
    def name(self) -> str: ...

    def encode(self, situation: Situation) -> str:
        """The observation as a belief in words."""
        ...

    def propose(self, situation: Situation) -> Proposal: ...

    def predict(self, situation: Situation, candidates: Sequence[Candidate]) -> list[Prediction | None]:
        """Imagine what each candidate leads to; None where it cannot."""
        ...

    def judge(self, situation: Situation, candidates: Sequence[Candidate]) -> list[float | None]:
        """Progress towards the goal from 0 to 1, by each candidate's prediction; None where it cannot tell."""
        ...

    def ground(self, situation: Situation, candidate: Candidate) -> list[Command]:
        """The exact command for a candidate that has none."""
        ...

    def remember(self, situation: Situation, candidate: Candidate) -> str:
        """The selective memory note for a real step. Only asked when the encoder is separate."""
        ...

    def verify(self, situation: Situation, answer: str, evidence: Sequence[Evidence]) -> Verdict:
        """Whether the final state and the answer meet the checklist."""
        ...

    def extract(self, situation: Situation, question: str) -> Finding | None:
        """An answer from the whole page's text, or from the images if there are any. None when it is not there."""
        ...

    def structure(self, situation: Situation, answer: str, schema: type[BaseModel]) -> BaseModel:
        """The result in the user's schema. What was not found stays empty."""
        ...

    def relevance(self, goal: str, texts: Sequence[str]) -> list[float]:
        """How well each text fits the goal, from 0 to 1, with no chat request: the prior of the frontier."""
        ...


@runtime_checkable
class Weighing(Protocol):
    def weigh(self, situation: Situation, candidates: Sequence[Candidate]) -> Weighed | None:
        """Scores rehearsed candidates and proposes what follows, in one request. None if that cannot be had."""
        ...
