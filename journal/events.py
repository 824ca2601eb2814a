"""What a run records. The same events are its progress on LangGraph's custom stream."""

import time
from typing import Annotated, Literal

from pydantic import Field, JsonValue

from ..state import (
    Candidate,
    Command,
    Decision,
    ModelCall,
    Move,
    Place,
    Record,
    Request,
    Result,
    Risk,
    Scope,
    Step,
    Usage,
    Write,
)

FORMAT_VERSION = 2


class _Event(Record):
    run_id: str = ""
    step: int = 0  # the round of observing, planning and acting, from 1
    time: float = Field(default_factory=time.time)


class Started(_Event):
    type: Literal["started"] = "started"
    version: int = FORMAT_VERSION
    run_id: str  # pyright: ignore[reportGeneralTypeIssues]
    goal: str
    mode: str
    model: str
    settings: dict[str, JsonValue] = {}
    data: dict[str, str] = {}
    secrets: list[str] = []  # names only
    conversation: list[tuple[str, str]] = []
    context: Scope = Scope()
    thread: str | None = None  # None where it was not recorded
    ledger: str = ""  # shared with its forks
    parent: str | None = None  # the run that it is a fork of
    inherited: Usage = Usage()  # what the parent had spent by then


class Resumed(_Event):
    type: Literal["resumed"] = "resumed"


class Observed(_Event):
    type: Literal["observed"] = "observed"
    url: str
    title: str = ""
    screenshot: str | None = None  # relative to the run's folder; the file is missing if the run was cut short
    page_loads: int = 0


class Planned(_Event):
    type: Literal["planned"] = "planned"
    belief: str = ""
    checklist: list[str] = []
    places: list[Place] = []
    candidates: list[Candidate] = []  # the search tree, by id and parent
    chosen: int = 0
    simulated: str | None = None  # why, when it did


class Asked(_Event):
    type: Literal["asked"] = "asked"
    request: Request


class Decided(_Event):
    type: Literal["decided"] = "decided"
    request: Request
    decision: Decision
    by: Literal["person", "policy"]


class Acting(_Event):
    """On disk before the action starts. With no `Acted` after it, the outcome is unknown."""

    type: Literal["acting"] = "acting"
    command: Command
    intent: str = ""
    risk: Risk | None = None  # when it cannot be undone, and no request will show it
    confirmed: bool = False  # as on a write


class Wrote(_Event):
    """A write's fate, each time that it changes. It is on disk as `unknown` before the request leaves."""

    type: Literal["wrote"] = "wrote"
    write: Write


class Acted(_Event):
    type: Literal["acted"] = "acted"
    record: Step
    page_loads: int = 0


class RowEnd(Record):
    row: int  # its index
    fault: str = ""
    taken: list[str] = []
    wrote: bool = False  # so it is never begun again


class Repeating(_Event):
    """A pass over a table's rows begins. It ends with the next step that is no row's."""

    type: Literal["repeating"] = "repeating"
    move: Move
    table: str
    routine: dict[str, JsonValue]
    rows: list[int]  # to be done, in this order
    settled: list[RowEnd] = []


class Repeated(_Event):
    type: Literal["repeated"] = "repeated"
    end: RowEnd


class Called(_Event):
    type: Literal["called"] = "called"
    call: ModelCall


class Notice(_Event):
    type: Literal["notice"] = "notice"
    text: str


class Finished(_Event):
    """A paused run has one too, and goes on after it when resumed."""

    type: Literal["finished"] = "finished"
    result: Result
    contexts: list[str] = []  # the lines around each quote, by which a replay finds today's value


Event = Annotated[
    Started
    | Resumed
    | Observed
    | Planned
    | Asked
    | Decided
    | Acting
    | Wrote
    | Acted
    | Repeating
    | Repeated
    | Called
    | Notice
    | Finished,
    Field(discriminator="type"),
]
