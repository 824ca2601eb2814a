"""Bringing a new session to where an earlier one was."""

import json
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from ..errors import SetupError
from ..files import write_atomically
from ..state import Observation, Step
from ..tools.environment import Restorable, Session
from ..world.elements import locate, retarget

FORMAT_VERSION = 1
_FILE = "session.json"
_FILLING = ("type", "select", "upload")
_POINTING = ("click", "double_click", "hover", "press", "scroll")


async def save(session: Session, folder: Path) -> None:
    if isinstance(session, Restorable):
        write_atomically(folder / _FILE, json.dumps({"version": FORMAT_VERSION, "session": await session.save()}))


def forget(folder: Path) -> None:
    """A run that has ended keeps no login."""
    (folder / _FILE).unlink(missing_ok=True)


async def restore(session: Session, folder: Path, steps: Sequence[Step]) -> None:
    path = folder / _FILE
    if not isinstance(session, Restorable):
        if steps:
            raise SetupError("This environment cannot be brought back in a new process: start the task again.")
        return
    if path.exists() and await session.restore(json.loads(path.read_text(encoding="utf-8"))["session"]):
        return
    done = [step for step in steps if not step.refused and (step.result.ok or step.risky)]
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
    if step.command.name in _FILLING:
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
