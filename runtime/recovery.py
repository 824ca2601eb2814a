"""Bringing a new session to where an earlier one was."""

from collections.abc import Sequence
from itertools import takewhile
from urllib.parse import urlsplit

from pydantic import JsonValue

from ..actions import FILLING
from ..errors import SetupError
from ..state import Command, Observation, Page, Step
from ..tools.environment import Restorable, Session
from ..world.elements import locate, retarget

_POINTING = ("click", "double_click", "hover", "press", "scroll")
_REFUSED = (401, 403)


async def restore(
    session: Session, saved: dict[str, JsonValue] | None, page: Page | None, steps: Sequence[Step]
) -> Observation | None:
    """What is shown in place of the page, if it could not be reopened."""
    if not isinstance(session, Restorable):
        if steps:
            raise SetupError("This environment cannot be brought back in a new process: start the task again.")
        return None
    if saved and await session.restore(saved):
        return None
    if page and not (saved and saved.get("url")):
        opening = Command(name="navigate", args={"url": page.url})
        if (await session.observe()).url != page.url and (await session.risk(opening)).reason is None:
            await session.act(opening.name, **opening.args)
    if page and _is_another(shown := await session.observe(), page):
        return shown
    await _redo(session, [step for step in steps if not step.refused and (step.result.ok or step.risky)])
    return None


def asks_for_login(shown: Observation) -> bool:
    return shown.status in _REFUSED or any(each.input_type == "password" for each in shown.elements)


def _is_another(shown: Observation, page: Page) -> bool:
    """One sign alone proves little: the steps may bring back a title, and many a form has a password field."""
    is_elsewhere = urlsplit(shown.url)[:3] != urlsplit(page.url)[:3]
    return shown.status in _REFUSED or is_elsewhere + (shown.title != page.title) + asks_for_login(shown) > 1


async def _redo(session: Session, done: Sequence[Step]) -> None:
    on_this_page = list(takewhile(lambda step: _leaves_work_on_the_page(step, done[-1]), reversed(done)))[::-1]
    for index, step in enumerate(on_this_page):
        observation = await session.observe()
        command = retarget(step.command, step.target, observation)
        if command and _is_needed(step, on_this_page[index + 1 :], observation):
            # The page may have changed meanwhile, so the risk is judged afresh.
            risk = await session.risk(command)
            if risk.reason is None or (step.opened_dialog and risk == step.risk):
                await session.act(command.name, **command.args)


def _leaves_work_on_the_page(step: Step, last: Step) -> bool:
    awaits_confirm = step is last and step.opened_dialog and not step.result.wrote
    return not step.result.navigated and (awaits_confirm or not step.risky)


def _is_needed(step: Step, later: Sequence[Step], observation: Observation) -> bool:
    """Redo what filled the form or revealed it, but not what the site has kept, such as adding to a cart."""
    if step.command.name in FILLING:
        return True
    if step.command.name not in _POINTING or step.result.wrote or (step.opened_dialog and later):
        return False
    if step.opened_dialog:
        return True
    target = step.target and locate(step.target, observation)
    if step.target and target and target.checked != step.target.checked:
        return False
    if step.filled or step.command.name != "click" or (target and target.form is not None and not target.submits):
        return True
    return any(locate(shown, observation) is None for shown in step.revealed)
