"""Bringing a new session, or a reloaded page, to where an earlier one was."""

import time
from collections.abc import Sequence
from itertools import takewhile
from urllib.parse import urlsplit

from pydantic import JsonValue

from ..actions import FILLING
from ..errors import SetupError
from ..state import Command, Element, Observation, Page, Step
from ..tools.environment import Holding, Restorable, Session
from ..world.elements import fingerprint, locate, retarget
from .repeats import ACTION

_POINTING = ("click", "double_click", "hover", "press", "scroll", "dialog")
_REFUSED = (401, 403)
_PATIENCE_SECONDS = 8.0  # for a page that a script draws
_GRACE_SECONDS = 2.0  # for one control, once the page is there


async def reopen(session: Session, saved: dict[str, JsonValue] | None, page: Page | None, steps: int) -> bool:
    """False if the very same page was still open, or there was none."""
    if not isinstance(session, Restorable):
        if steps:
            raise SetupError("This environment cannot be brought back in a new process: start the task again.")
        return False
    if saved and await session.restore(saved):
        return False
    if page and not (saved and saved.get("url")):
        opening = Command(name="navigate", args={"url": page.url})
        if (await session.observe()).url != page.url and (await session.risk(opening)).reason is None:
            await session.act(opening.name, **opening.args)
    return page is not None


def asks_for_login(shown: Observation) -> bool:
    return shown.status in _REFUSED or any(each.input_type == "password" for each in shown.elements)


def is_another(shown: Observation, page: Page) -> bool:
    """One sign alone proves little: the steps may bring back a title, and many a form has a password field."""
    is_elsewhere = urlsplit(shown.url)[:3] != urlsplit(page.url)[:3]
    return shown.status in _REFUSED or is_elsewhere + (shown.title != page.title) + asks_for_login(shown) > 1


async def rebuild(session: Session, steps: Sequence[Step]) -> None:
    """Redoes what revealed and filled the form. Nothing is sent meanwhile."""
    done = [step for step in steps if not step.refused and step.result.ok]
    on_this_page = list(takewhile(lambda step: not step.result.navigated, reversed(done)))[::-1]
    deadline = time.monotonic() + _PATIENCE_SECONDS
    for index, step in enumerate(on_this_page):
        if step.command.name not in (*FILLING, *_POINTING):
            continue
        later = [each.target for each in on_this_page[index:] if each.target]
        await shown_with(session, later if step.target else [], deadline)
        # What a write has removed will not come, and neither may a notice that was dismissed.
        page = await shown_with(session, [] if _has_sent(step) else [step.target], time.monotonic() + _GRACE_SECONDS)
        if step.target and not locate(step.target, page) and not _has_sent(step):
            page = await _looked_for(session, step.target, on_this_page[:index], on_this_page[index:], page)
        command = retarget(step.command, step.target, page)
        if command and _is_needed(step, on_this_page[index + 1 :], page):
            await _redo(session, step, command)


async def provoke(session: Session, step: Step) -> None:
    """Does the step again, for the write that it set off after a delay."""
    page = await shown_with(session, [step.target])
    if isinstance(session, Holding) and (command := retarget(step.command, step.target, page)):
        await session.writes.redo(command, step.writes, only_prepares=False)
        await session.writes.wait_for_saves()


async def shown_with(session: Session, targets: Sequence[Element | None], deadline: float | None = None) -> Observation:
    """The page once it shows one of these controls, or time is up."""
    deadline = deadline or time.monotonic() + _PATIENCE_SECONDS
    while True:
        page = await session.observe()
        is_complete = not targets or any(target is None or locate(target, page) for target in targets)
        if is_complete or page.dialog or time.monotonic() > deadline or not isinstance(session, Holding):
            return page
        await session.act("wait", seconds=0.2)


async def _looked_for(
    session: Session, wanted: Element, earlier: Sequence[Step], later: Sequence[Step], page: Observation
) -> Observation:
    """A site may remember its panels: as shut by a later step, or as open, so that the last click has shut one."""
    shut = [(step, found) for step in later for each in step.shut if (found := locate(each, page))]
    openers = [(step, Command(name="click", args={"ref": each.ref})) for step, each in shut if each.expanded is False]
    for step in earlier[-1:]:
        is_an_opener = step.command.name == "click" and step.revealed and not _has_sent(step)
        if is_an_opener and (command := retarget(step.command, step.target, page)):
            openers.append((step, command))
    for step, command in openers:
        await _redo(session, step, command)
        page = await shown_with(session, [wanted], time.monotonic() + _GRACE_SECONDS)
        if locate(wanted, page):
            break
    return page


async def _redo(session: Session, step: Step, command: Command) -> None:
    writes = session.writes if isinstance(session, Holding) else None
    risk = await session.risk(command)  # the page may have changed meanwhile
    may_have_written = risk.reason or step.risk or (step.result.wrote and command.name not in FILLING)
    is_harmless = not may_have_written or (step.opened_dialog and risk == step.risk)
    if writes and (is_harmless or await writes.can_tell(command)):
        await writes.redo(command, step.writes, only_prepares=True)
    elif is_harmless:
        await session.act(command.name, **command.args)


def _has_sent(step: Step) -> bool:
    is_its_own = any(write.timing == "at_once" or write.method == ACTION for write in step.writes)
    return step.command.name not in FILLING and (is_its_own or (step.risky and not step.opened_dialog))


def _is_needed(step: Step, later: Sequence[Step], page: Observation) -> bool:
    """Not what the site has kept, such as a comment that was posted."""
    if step.command.name in FILLING:
        return True
    if step.command.name == "dialog":
        return page.dialog is not None
    if step.opened_dialog:
        return not later or not _has_sent(later[0])
    target = step.target and locate(step.target, page)
    if step.target and target and target.checked is not None:
        return target.checked == step.target.checked
    if step.target and target and target.expanded is not None and step.command.name == "click":
        return target.expanded == step.target.expanded or step.target.expanded is None
    if step.revealed and step.command.name == "click":  # a second click might close it again
        return any(locate(shown, page) is None for shown in step.revealed)
    is_in_a_form = target is not None and target.form is not None and not target.submits
    is_as_before_it = fingerprint(page) == step.state != step.state_after
    return not _has_sent(step) and (step.filled or step.command.name != "click" or is_in_a_form or is_as_before_it)
