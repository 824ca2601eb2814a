"""Candidates are carried out in spare tabs, so that the planner sees the real next pages."""

import secrets
import sys
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from ..actions import DATA_ACTIONS, OWN_ACTIONS
from ..state import ActionResult, Candidate, Command, Move, Observation, Rehearsal, Step
from ..tools.environment import Abstention, Entrance, Rehearsing, Spare
from ..tools.loop import wait
from ..world.elements import target_of, values_of
from .chains import Stopped, readied, rest_of
from .prepared import is_same_page, moved
from .recovery import asks_for_login, rebuild
from .run import Run

_NOT_THE_PAGES = OWN_ACTIONS | {action.name for action in DATA_ACTIONS}
_LONGEST_CHAIN = 6


def rehearse(candidates: Sequence[Candidate], run: Run) -> list[Rehearsal | None]:
    """None for each one that was not tried, or told nothing."""
    session, settings = run.session, run.parts.settings
    if not settings.preview or not isinstance(session, Rehearsing):
        return [None] * len(candidates)
    limit, page, steps = settings.max_page_loads, run.observation, run.steps_done()
    loads = left = limit - run.page_loads - 1 if limit else sys.maxsize  # one load is kept for acting
    trials: dict[int, Callable[[Spare], Awaitable[Rehearsal]]] = {}
    for index, candidate in enumerate(candidates):
        entrance = _may_be_tried(candidate, run) and wait(session.spares.entrance(candidate.commands[0]))
        if entrance and (needed := 1 if entrance.link else 2) <= left:
            left -= needed
            trials[index] = partial(_trial, candidate, entrance, page, steps, run)
    pages = dict(zip(trials, wait(session.spares.run(list(trials.values()), loads)), strict=True)) if trials else {}
    return [pages.get(index) for index in range(len(candidates))]


def _may_be_tried(candidate: Candidate, run: Run) -> bool:
    names = [command.name for command in candidate.commands]
    if not names or names[0] in run.parts.own_actions or any(name in run.parts.tools for name in names):
        return False
    if names[0] == "read" and run.library.latest_first():  # it may search a document, which no spare tab has
        return False
    return len(names) <= _LONGEST_CHAIN and not (candidate.risky or candidate.sends)


async def _trial(
    candidate: Candidate, entrance: Entrance, real: Observation, past: Sequence[Step], run: Run, spare: Spare
) -> Rehearsal:
    """A plain link needs nothing of the page that it stands on, which saves a load."""
    page, first = real, None
    if entrance.link:
        first = await spare.open(entrance.link, real.url if candidate.commands[0].name == "click" else "")
        # Only a script may know the address, or the login.
        if not first.ok or (asks_for_login(shown := await spare.observe()) and shown.url != entrance.link):
            first = first if candidate.commands[0].name == "navigate" or not entrance.page else None
    if first is None:
        page = await _reproduced(real, past, entrance, spare)
        if (here := moved(candidate, real, page)) is None:
            raise Abstention("its control is not on the page")
        candidate = here
    steps, after, stopped = await _carried_out(candidate.commands, page, first, spare)
    picture = None
    if run.parts.settings.screenshots:
        picture = f"screenshots/rehearsed-{secrets.token_hex(4)}.jpg"
        (run.folder / picture).parent.mkdir(exist_ok=True)
        spare.photograph(run.folder / picture)
    results = [step.result for step in steps]
    has_moved, has_changed = any(each.navigated for each in results), any(each.changed for each in results)
    return Rehearsal(
        **{name: getattr(after, name) for name in ("url", "title", "passages", "elements", "text", "alerts")},
        summary="; ".join([*(each.summary for each in results), *filter(None, [stopped])]),
        effect="fails" if not results[-1].ok else "navigates" if has_moved else "changes" if has_changed else "nothing",
        steps=len(steps),
        picture=picture,
    )


async def _reproduced(real: Observation, past: Sequence[Step], entrance: Entrance, spare: Spare) -> Observation:
    """By its address, and then by the steps since."""
    if not entrance.page or not (await spare.open(entrance.page)).ok:
        raise Abstention("its page cannot be loaded again")
    page = await spare.observe()
    if (page.full_text, _controls(page), _values(page)) != (real.full_text, _controls(real), _values(real)):
        await rebuild(spare, past)
        page = await spare.observe()
    if not is_same_page(real, page) or _values(page) != _values(real):
        raise Abstention("its page is not the real one")
    return page


async def _carried_out(
    commands: Sequence[Command], page: Observation, first: ActionResult | None, spare: Spare
) -> tuple[list[Step], Observation, str]:
    """As the real chain would be. `first` is the result of a first action that is done already."""
    targets = [target_of(command, page) for command in commands]
    steps: list[Step] = []
    try:
        move = readied(Move(turn=0, intent="", commands=list(commands), targets=targets), page, [])
        while move and move.command.name not in _NOT_THE_PAGES:
            command = move.command
            result = first if first and not steps else await spare.act(command.name, **command.args)
            steps.append(Step(number=len(steps), intent="", command=command, result=result, target=move.targets[0]))
            before, page = page, await spare.observe()
            move = rest_of(move, steps, before, page, [])
    except Stopped as stop:
        if not steps:
            raise Abstention(str(stop)) from None
        return steps, page, stop.told()
    return steps, page, ""


def _values(page: Observation) -> Counter[object]:
    return Counter(values_of(page.elements))


def _controls(page: Observation) -> list[tuple[str, str]]:
    return [(each.role, each.name) for each in page.elements]
