"""A step that was proposed on a rehearsed page costs no request, if the real page is that page."""

from collections import Counter
from collections.abc import Sequence

from ..models.reasoner import Proposal
from ..state import Candidate, Command, Observation, Page, Step
from ..world.elements import retarget, target_of
from ..world.sightings import tokens
from .run import Run

_SAME_TEXT = 0.95


def prepared_proposal(steps: Sequence[Step], run: Run) -> Proposal | None:
    prepared, run.foresight.prepared, page = run.foresight.prepared, None, run.observation
    if prepared is None or prepared.turn != len(steps) or not steps[-1].result.ok or page.dialog:
        return None
    if set(page.alerts) != set(prepared.page.alerts) or not is_same_page(prepared.page, page):
        return None
    options = [moved(each, prepared.page, page) for each in prepared.proposal.candidates]
    return options[0] and prepared.proposal.model_copy(update={"candidates": [each for each in options if each]})


def is_same_page(one: Page, other: Page) -> bool:
    first, second = Counter(tokens(one.full_text)), Counter(tokens(other.full_text))
    return one.url == other.url and (first & second).total() >= _SAME_TEXT * max(first.total(), second.total())


def moved(candidate: Candidate, planned_on: Page, page: Observation) -> Candidate | None:
    """With the refs that its controls have in another tab."""
    commands: list[Command] = []
    for command in candidate.commands:
        found = command
        for argument in ("ref", "to"):
            if found and isinstance(command.args.get(argument), int):
                target = target_of(command, planned_on, argument)
                found = target and retarget(found, target, page, argument)
        if found is None:
            return None
        commands.append(found)
    return candidate.model_copy(update={"commands": commands})
