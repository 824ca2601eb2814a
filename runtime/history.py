"""What a run has done so far. It is a fold over the journal's events, so a new process arrives at the same."""

from itertools import groupby, takewhile

from ..actions import QUERY, UNREADABLE
from ..journal.events import Acted, Acting, Event, Observed, Planned, Resumed
from ..state import Finding, Risk, Step
from ..world.loops import Loops


class History:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.findings: list[Finding] = []
        self.checklist: list[str] = []
        self.belief = ""
        self.loops = Loops()
        self.round = 0
        self.page_loads = 0
        self.unsettled: Acting | None = None  # a risky action that began and has no recorded end
        self.was_resumed = False
        self._inherited = 0  # steps from before the last resume

    def add(self, event: Event) -> None:
        match event:
            case Observed():
                self.round, self.page_loads = event.step, event.page_loads
            case Planned():
                self.checklist, self.belief = event.checklist, event.belief
            case Resumed():
                self.was_resumed = True
                self._inherited = len(self.steps) + bool(self.unsettled)
            case Acting():
                self.unsettled = event if event.risk else None
            case Acted(record=step):
                self.steps.append(step)
                self.findings += step.findings
                self.loops.learn(step)
                self.page_loads, self.unsettled = event.page_loads, None
            case _:
                pass

    @property
    def actions(self) -> int:
        return self.steps[-1].number if self.steps else 0

    def since_last_action(self) -> list[Step]:
        """The refusals and queries, which cost no step."""
        return list(takewhile(lambda step: step.refused or step.command.name == QUERY.name, reversed(self.steps)))

    def failures_in_a_row(self) -> int:
        """Unreadable replies and failed actions are separate streaks."""
        counted = [s for s in reversed(self.steps) if s.refused_by != "gate" and s.command.name != QUERY.name]
        streaks = groupby(counted, lambda step: (step.result.ok, step.command.name == UNREADABLE.name))
        return next((0 if ok else len(list(streak)) for (ok, _), streak in streaks), 0)

    def objection_to(self, risk: Risk, state: str) -> str | None:
        """Why a risky action may not even be asked about again."""
        for index, step in enumerate(self.steps):
            if step.risk is None or (step.risk.url, step.risk.target) != (risk.url, risk.target):
                continue
            if step.refused_by == "person" and step.risk.form == risk.form:
                return "the user rejected it"
            if step.refused or step.command.name == "dialog" or (step.opened_dialog and not step.result.wrote):
                continue  # one confirm reads like the next, and opening one does nothing yet
            if step.result.unknown:
                return "it may already have happened, and cannot be undone"
            # After a resume the page no longer shows what was done, so an unchanged page is not required.
            happened = step.result.ok or step.result.wrote
            if happened and step.risk.form == risk.form and (step.state == state or index < self._inherited):
                return "it was already done, and cannot be undone"
        return None
