"""A chain runs until something is not as its planner expected."""

from collections.abc import Sequence

from ..actions import ASK, EXPECT, FINISH, GIVE_UP, HAND_OVER, OPEN_FILE
from ..state import Command, Element, Move, Observation, Step
from ..world.elements import kind_of, retarget, target_of
from ..world.naming import named
from ..world.procedures.calling import aimed, check_page, is_a_page_check, is_described, written
from ..world.sightings import says
from .consent import is_same_aim

_NEED_A_LOOK = (ASK.name, HAND_OVER.name, GIVE_UP.name)
_GO_BY_THE_VIEW = ("press", "click_at")


class Stopped(Exception):
    """Why, and the commands that were not run."""

    def __init__(self, reason: str, commands: Sequence[Command]) -> None:
        super().__init__(reason)
        self.commands = [written(each) for each in commands if not is_a_page_check(each)]

    def told(self) -> str:
        return f"{self}. Not run: {'; '.join(map(str, self.commands))}"


def readied(move: Move, page: Observation, tools: Sequence[str], before: Observation | None = None) -> Move | None:
    """With its leading expectations checked, and its first target found. None if nothing is left to do."""
    for index, command in enumerate(move.commands):
        try:
            ready = command if command.name in tools else _ready(command, page, before)
        except ValueError as error:
            raise Stopped(str(error), move.commands[index:]) from None
        if ready:
            target = move.targets[index] if ready == command else target_of(ready, page)
            rest = {"commands": [ready, *move.commands[index + 1 :]], "targets": [target, *move.targets[index + 1 :]]}
            return move.model_copy(update={**rest, "onto": target_of(ready, page, "to")})
    return None


def _ready(command: Command, page: Observation, before: Observation | None) -> Command | None:
    """None if it leaves nothing to do."""
    if is_a_page_check(command):
        return check_page(command, page)
    if command.name != EXPECT.name:
        return aimed(command, page) if is_described(command) else named(command, page, before)
    if not _shows(page, text := str(command.args.get("text", ""))):
        raise ValueError(f"the page does not show {text!r}")
    return None


def rest_of(
    move: Move, steps: Sequence[Step], before: Observation, after: Observation, tools: Sequence[str]
) -> Move | None:
    """What follows the last of the steps."""
    step, commands, targets = steps[-1], move.commands[1:], move.targets[1:]
    if not commands:
        return None
    if reason := _surprise(step, commands[0], before, after):
        raise Stopped(reason, commands)
    if step.result.navigated:  # its refs must not be taken for the new page's
        if cut := next((index for index, target in enumerate(targets) if target), None):
            targets = [*targets[:cut], *(each and each.model_copy(update={"ref": -1}) for each in targets[cut:])]
        elif targets[0]:
            raise Stopped("another page has opened, with new refs", commands)
    approved = None if is_same_aim(move.aim, move.approved) else move.approved
    rest = {"turn": move.turn + 1, "commands": commands, "targets": targets, "approved": approved}
    fresh = move.model_copy(update={**rest, "risk": None, "result": None, "began": False, "asks": 0})
    planned = next((target for each, target in zip(commands, targets, strict=True) if each.name != EXPECT.name), None)
    following = readied(fresh, after, tools, before)
    if following and planned:
        return _on_this_page(following, planned, step, before, after)
    if following and (reason := _why_not_yet(following, steps, after)):
        raise Stopped(reason, following.commands)
    return following


def _surprise(step: Step, following: Command, before: Observation, after: Observation) -> str | None:
    if not step.result.ok:
        return "this did not succeed"
    if step.result.output and not (step.command.name == OPEN_FILE.name and following.name == "read"):
        return "this returned something to read"
    if after.over:
        return "the episode has ended"
    if after.dialog and following.name != "dialog":
        return "a dialog has opened"
    if errors := [alert for alert in after.alerts if alert not in before.alerts]:
        return f"the page shows an error: {errors[0]}"
    if step.result.navigated and following.name in _GO_BY_THE_VIEW:
        return "another page has opened"
    return None


def _on_this_page(move: Move, planned: Element, step: Step, before: Observation, after: Observation) -> Move:
    """A page that draws itself anew gives the same controls new refs."""
    if planned.ref < 0:
        raise Stopped("another page has opened, with new refs", move.commands)
    now, again = after.element(planned.ref), move.command
    if now is None or (now.role, now.name) != (planned.role, planned.name):
        again = retarget(move.command, planned, after)
    if again is None:
        raise Stopped(f'{planned.role} "{planned.name}" is not there any more', move.commands)
    if again != step.command and (field := _asks_for_more(step, before, after)):
        raise Stopped(f'{field.role} "{field.name}" has appeared', move.commands)
    commands = [again if command == move.command else command for command in move.commands]
    found = target_of(again, after)
    targets = [found if each == again else target for each, target in zip(commands, move.targets, strict=True)]
    return move.model_copy(update={"commands": commands, "targets": targets})


def _asks_for_more(step: Step, before: Observation, after: Observation) -> Element | None:
    """A suggestion to choose or a field to fill, which the chain's planner had not seen."""
    known = {(each.role, each.name) for each in before.elements}
    target, typed = step.target, str(step.command.args.get("text", ""))

    def matters(element: Element) -> bool:
        if step.command.name == "type" and (element.role == "option" or says(element.name, typed)):
            return True
        is_beside = target is not None and element.form == target.form and element.landmark != "nav"
        return kind_of(element.role) == "field" and not element.value and (element.required or is_beside)

    return next((each for each in after.elements if (each.role, each.name) not in known and matters(each)), None)


def _why_not_yet(move: Move, steps: Sequence[Step], page: Observation) -> str | None:
    """Only a write that went as foretold, or a table just made, lets a chain finish without a look at the page."""
    command = move.command
    if command.name == FINISH.name and command.args.get("table") and steps[-1].result.tables:
        return None
    if command.name == FINISH.name:
        writes = [write for step in steps for write in step.writes if write.timing != "unprompted"]
        quotes = command.args.get("quotes") or []
        missing = [each for each in (quotes if isinstance(quotes, list) else [quotes]) if not _shows(page, str(each))]
        if not (quotes and move.sends and writes) or writes[-1].fate != "sent":
            return "the result needs a look first"
        return f"the page does not show {missing[0]!r}" if missing else None
    return "that needs a look at the page first" if command.name in _NEED_A_LOOK else None


def _shows(page: Observation, words: str) -> bool:
    return any(says(text, words) for text in (page.title, page.full_text, page.text, page.dialog or ""))
