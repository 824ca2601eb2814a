"""A person's edit of what they were asked to approve, as commands."""

from ..actions import FILLING, parse_command
from ..state import Command, Decision, Element, Move, Observation, Request
from ..world.elements import target_of
from .parts import Parts
from .run import Run
from .situation import offered_actions

_YES = ("true", "yes", "on", "1", "checked")


def edited(move: Move, request: Request, decision: Decision, parts: Parts, run: Run) -> Move:
    """Changed values are approved with the edit. Another command passes the guard like any other."""
    page = run.observation
    if decision.command:
        command = parse_command(decision.command, offered_actions(parts, run))
        intent = f"The user replaced {request.command} with {command}"
        return Move(
            turn=move.turn, intent=intent, commands=[command], targets=[target_of(command, page)], asks=move.asks
        )
    unknown = decision.values.keys() - request.risk.form.keys()
    if unknown or not decision.values:
        raise ValueError(f"give a command, or new values for some of: {', '.join(request.risk.form) or 'nothing'}.")
    form, commands, targets = dict(request.risk.form), move.commands[:1], move.targets[:1]
    if move.command.name in parts.tools:
        commands = [Command(name=move.command.name, args={**move.command.args, **decision.values})]
    else:
        fills = [fill for name, value in decision.values.items() if (fill := _fill(page, name, value, targets[0]))]
        if request.command != move.command or move.command.name in FILLING:  # filling is what sends it
            commands, targets = [], []
        if not fills and not commands:
            raise ValueError("those are the values that it has.")
        commands, targets = [*fills, *commands], [*(target_of(fill, page) for fill in fills), *targets]
    changes = {
        "intent": f"{move.intent} (the user changed the values: {decision.values})",
        "commands": commands,
        "targets": targets,
        "write": None,
        "began": False,
        "sends": [],
        "approved": request.risk.model_copy(update={"form": form | decision.values}),
    }
    return move.model_copy(update=changes)


def _fill(page: Observation, name: str, value: str, submitter: Element | None) -> Command | None:
    fields = [
        each
        for each in page.elements
        if name in (each.name, each.field) and (each.value is not None or each.checked is not None or each.input_type)
    ]
    fields = [each for each in fields if submitter and each.form == submitter.form] or fields
    if len(fields) != 1:
        raise ValueError(f"{name!r} is not one field that can be filled on this page.")
    field = fields[0]
    if field.checked is not None:
        return None if field.checked == (value.lower() in _YES) else Command(name="click", args={"ref": field.ref})
    action, argument = ("select", "option") if field.options else ("type", "text")
    return Command(name=action, args={"ref": field.ref, argument: value})
