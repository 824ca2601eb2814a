"""What the steps so far say."""

from collections.abc import Sequence
from itertools import groupby, takewhile

from ..actions import QUERY, UNREADABLE
from ..state import Risk, Step
from ..world.loops import Loops


def actions_in(steps: Sequence[Step]) -> int:
    return steps[-1].number if steps else 0


def loops_in(steps: Sequence[Step]) -> Loops:
    loops = Loops()
    for step in steps:
        loops.learn(step)
    return loops


def since_last_action(steps: Sequence[Step]) -> list[Step]:
    """The refusals and queries, which cost no step."""
    return list(takewhile(lambda step: step.refused or step.command.name == QUERY.name, reversed(steps)))


def failures_in_a_row(steps: Sequence[Step]) -> int:
    """Unreadable replies and failed actions are separate streaks."""
    counted = [s for s in reversed(steps) if s.refused_by != "gate" and s.command.name != QUERY.name]
    streaks = groupby(counted, lambda step: (step.result.ok, step.command.name == UNREADABLE.name))
    return next((0 if ok else len(list(streak)) for (ok, _), streak in streaks), 0)


def objection_to(risk: Risk, steps: Sequence[Step], fingerprint: str, inherited: int) -> str | None:
    """Why a risky action may not even be asked about again. The first `inherited` steps are from before a resume."""
    for index, step in enumerate(steps):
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
        if happened and step.risk.form == risk.form and (step.state == fingerprint or index < inherited):
            return "it was already done, and cannot be undone"
    return None
