"""A journal's events, arranged as the report tells them."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from ...errors import SetupError
from ...state import Candidate, ModelCall, Result, RoleUsage, Step, Write
from ...tables.keeping import load_beside
from ...tables.table import Table
from ..events import (
    Acted,
    Acting,
    Asked,
    Called,
    Decided,
    Event,
    Finished,
    Observed,
    Planned,
    Repeated,
    Repeating,
    Resumed,
    Started,
    Wrote,
)

_IMAGE_TYPES = {b"\xff\xd8\xff": "jpeg", b"\x89PNG": "png"}


@dataclass
class Branch:
    candidate: Candidate
    chosen: bool
    children: list["Branch"]
    image: str | None = None  # of its rehearsed page


@dataclass
class Round:
    """One look at the page, and all that followed until the next."""

    number: int
    seen: Observed | None = None
    image: str | None = None  # a data URL
    plan: Planned | None = None
    moments: list[Event] = field(default_factory=list[Event])
    rows: list[Step] = field(default_factory=list[Step])  # those of `for_each`
    seconds: float = 0.0
    tree: list[Branch] = field(default_factory=list[Branch])

    @property
    def intent(self) -> str:
        return next((branch.candidate.intent for branch in self.tree if branch.chosen), "")

    @property
    def steps(self) -> list[Step]:
        return [moment.record for moment in self.moments if isinstance(moment, Acted)]

    @property
    def tone(self) -> str:
        fates = {moment.write.fate for moment in self.moments if isinstance(moment, Wrote)}
        if any(not step.result.ok for step in self.steps) or fates & {"refused", "unknown"}:
            return "bad"
        asked = any(isinstance(moment, Asked | Acting) for moment in self.moments)
        return "warn" if asked or any(step.matched is False for step in self.steps) else "plain"


@dataclass
class Story:
    name: str
    task: Started | None
    result: Result | None  # None while the run is under way, or after it was killed
    rounds: list[Round]
    steps: list[Step]
    writes: list[Write]
    roles: dict[str, RoleUsage]
    total: RoleUsage
    page_loads: int
    seconds: float
    acting_seconds: float
    tables: dict[str, Table | str]  # by key; why it cannot be shown, if it cannot


def tell(events: Sequence[Event], folder: Path) -> Story:
    calls = [event.call for event in events if isinstance(event, Called)]
    rounds = _rounds(events, folder)
    endings = [event for event in events if isinstance(event, Finished | Resumed | Decided)]
    result = endings[-1].result if endings and isinstance(endings[-1], Finished) else None
    loads = [event.page_loads for event in events if isinstance(event, Observed | Acted)]
    return Story(
        name=folder.name,
        task=next((event for event in events if isinstance(event, Started)), None),
        result=result,
        rounds=rounds,
        steps=[step for each in rounds for step in each.steps],
        writes=_writes(events, result),
        roles={role: _sum([c for c in calls if c.role == role]) for role in dict.fromkeys(c.role for c in calls)},
        total=_sum(calls),
        page_loads=result.page_loads if result else max(loads, default=0),
        seconds=sum(_working_time(*pair) for pair in pairwise(events)),
        acting_seconds=sum(_working_time(*pair) for pair in pairwise(events) if isinstance(pair[0], Acting)),
        tables={key: _table(key, folder) for each in rounds for step in each.steps for key in step.result.tables},
    )


def _table(key: str, folder: Path) -> Table | str:
    try:
        return load_beside(key, folder)
    except SetupError as error:
        return str(error)


def _rounds(events: Sequence[Event], folder: Path) -> list[Round]:
    rounds = [Round(0)]  # for what is said before the first page opens
    for previous, event in zip([*events[:1], *events], events, strict=False):
        current = rounds[-1]
        current.seconds += _working_time(previous, event)
        match event:
            case Observed():
                rounds.append(Round(len(rounds), event, _image(folder, event.screenshot)))
            case Planned():
                current.plan, current.tree = event, _branches(event, None, folder)
            case Acted():
                _drop(current, lambda moment: isinstance(moment, Acting))  # one that stays has no known outcome
                if event.record.row is None:
                    current.moments.append(event)
                else:
                    current.rows.append(event.record)
            case Asked() if event.request.kind == "approval":  # its action stands still, and has sent nothing
                _drop(current, lambda moment: isinstance(moment, Acting))
                current.moments.append(event)
            case Wrote():
                _drop(current, lambda moment: isinstance(moment, Acting) and not moment.risk)
                _enter(event, rounds)
            case Started() | Called() | Finished() | Repeating() | Repeated():
                pass
            case _:
                current.moments.append(event)
    return [each for each in rounds if each.seen or each.plan or each.moments]


def _drop(current: Round, is_settled: Callable[[Event], bool]) -> None:
    current.moments = [moment for moment in current.moments if not is_settled(moment)]


def _enter(event: Wrote, rounds: list[Round]) -> None:
    """A write is told once, where it first came up, with its latest fate."""
    for each in rounds:
        for index, moment in enumerate(each.moments):
            if isinstance(moment, Wrote) and moment.write.id == event.write.id:
                each.moments[index] = event
                return
    rounds[-1].moments.append(event)


def _writes(events: Sequence[Event], result: Result | None) -> list[Write]:
    """A run that was killed has no result to list them."""
    latest: dict[str, Write] = {}
    for event in events:
        writes = [event.write] if isinstance(event, Wrote) else event.record.writes if isinstance(event, Acted) else []
        latest |= {write.id: write for write in writes}
    return result.writes if result and result.writes else list(latest.values())


def _working_time(previous: Event, event: Event) -> float:
    """Waiting for a person, or for a resume, is not the run's time."""
    waited = isinstance(event, Resumed) or isinstance(previous, Finished)
    return 0.0 if waited else max(0.0, event.time - previous.time)


def _branches(plan: Planned, parent: int | None, folder: Path) -> list[Branch]:
    """The best first."""
    branches = [
        Branch(
            candidate,
            candidate.id == plan.chosen,
            _branches(plan, candidate.id, folder),
            _image(folder, candidate.prediction and candidate.prediction.picture),
        )
        for candidate in plan.candidates
        if candidate.parent == parent and (parent is None or candidate.id > parent)
    ]
    return sorted(branches, key=lambda branch: (not branch.chosen, -(branch.candidate.value or 0)))


def _sum(calls: Sequence[ModelCall]) -> RoleUsage:
    costs = [call.cost for call in calls if call.cost is not None]
    return RoleUsage(
        requests=len(calls),
        input_tokens=sum(call.input_tokens for call in calls),
        output_tokens=sum(call.output_tokens for call in calls),
        cost=sum(costs) if len(costs) == len(calls) else None,
        seconds=sum(call.seconds for call in calls),
    )


def _image(folder: Path, name: str | None) -> str | None:
    path = (folder / (name or "")).resolve()
    if not path.is_relative_to(folder.resolve()) or not path.is_file():
        return None
    data = path.read_bytes()
    kind = next((kind for start, kind in _IMAGE_TYPES.items() if data.startswith(start)), None)
    return kind and f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
