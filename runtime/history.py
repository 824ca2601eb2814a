"""What the steps so far say."""

from collections.abc import Sequence
from itertools import groupby, takewhile

from ..actions import QUERY, UNREADABLE
from ..state import Step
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
