"""guard: refuse what cannot work, and hold back what cannot be undone until it is approved."""

from ..actions import ASK, FINISH, GIVE_UP, HAND_OVER, OWN_ACTIONS, QUERY
from ..journal.events import Acting
from ..runtime.run import Run
from ..runtime.screening import Refusal, objection, risk_of, world_objection
from ..state import ActionResult, Command, Ending, Move, Request, Risk, State
from ..world.elements import retarget, target_of
from .approve import ask

_MAX_ASKS = 5
_LOOKING = ("wait", "scroll", "hover", "read")
_FILLING = ("type", "select", "upload")
_FIELD_ROLES = ("textbox", "combobox", "checkbox", "radio", "option")
_RAISED = "the model judged that it cannot be undone"


def guard(state: State, run: Run) -> State:
    if run.history.unsettled:
        return _ask_about_unknown_outcome(run, run.history.unsettled)
    move = _still_valid(state, run)
    if move is None:
        return {"move": None}
    return {"session": run.session_id, "move": move, **_check(run, move)}


def _still_valid(state: State, run: Run) -> Move | None:
    """After a resume the journal may be ahead of the checkpoint, and the refs may be another browser's."""
    move = state.get("move")
    if move is None or move.turn != len(run.history.steps):
        return None
    if state.get("session") == run.session_id:
        return move
    if move.approved is None:
        return None
    found = [
        retarget(command, target, run.observation) for command, target in zip(move.commands, move.targets, strict=True)
    ]
    commands = [command for command in found if command]
    if len(commands) < len(found) or any("to" in command.args or "x" in command.args for command in commands):
        run.accounts.notice("What was approved is no longer on the page, so the agent plans afresh.")
        return None
    targets = [target_of(command, run.observation) for command in commands]
    return move.model_copy(update={"commands": commands, "targets": targets})


def _check(run: Run, move: Move) -> State:
    command = move.command
    if ending := _ending(run, command):
        return {"ending": ending}
    if refusal := objection(run, command) or world_objection(run, command):
        return _refuse(move, refusal)
    if command.name in (ASK.name, HAND_OVER.name):
        kind = "question" if command.name == ASK.name else "handover"
        return ask(run, Request(kind=kind, message=str(next(iter(command.args.values()), "")), command=command))
    risk = _risk(run, move)
    if risk is None:
        return {"move": move.model_copy(update={"risk": None})}
    if reason := run.history.objection_to(risk, run.state):
        return _refuse(move, Refusal("guard", reason))
    if risk == move.approved:
        return {"move": move.model_copy(update={"risk": risk})}
    if move.asks >= _MAX_ASKS:
        return _refuse(move, Refusal("guard", "its target or values kept changing while approval was sought"))
    changed = "The target or its values are not what was approved. " if move.approved else ""
    request = Request(
        kind="approval",
        message=f"{changed}This needs approval: {risk.reason}.",
        command=command,
        risk=risk,
        predicted=move.prediction.summary if move.prediction else move.intent,
    )
    return {"move": move.model_copy(update={"risk": risk, "asks": move.asks + 1}), **ask(run, request)}


def _risk(run: Run, move: Move) -> Risk | None:
    """Code decides, and the model's flag adds to that. In a sequence it falls on whatever may set things off."""
    risk = risk_of(run, move.command)
    if risk.reason:
        return risk
    if move.raised and move.command.name not in OWN_ACTIONS and not _only_prepares(move):
        return risk.model_copy(update={"reason": _RAISED, "target": risk.target or str(move.command)})
    return None


def _only_prepares(move: Move) -> bool:
    target = move.targets[0]
    fills = move.command.name in _FILLING or (target is not None and target.role in _FIELD_ROLES)
    return move.command.name in _LOOKING or (fills and len(move.commands) > 1)


def _ending(run: Run, command: Command) -> Ending | None:
    settings = run.settings
    if command.name == FINISH.name:
        quotes = command.args.get("quotes") or []
        quotes = [str(quote) for quote in (quotes if isinstance(quotes, list) else [quotes])]
        answer = command.args.get("answer")
        return Ending(outcome="answered", answer="" if answer is None else str(answer), quotes=quotes)
    if command.name == GIVE_UP.name:
        return Ending(outcome="gave_up", reason=str(command.args.get("reason") or "The agent gave up."))
    if run.history.actions >= settings.max_steps and command.name != QUERY.name:
        return Ending(outcome="max_steps", reason=f"The limit of {settings.max_steps} steps was reached.")
    if settings.max_page_loads and run.page_loads >= settings.max_page_loads:
        return Ending(outcome="budget", reason=f"The limit of {settings.max_page_loads} page loads was reached.")
    return None


def _refuse(move: Move, refusal: Refusal) -> State:
    result = ActionResult.failure(refusal.reason)
    return {"move": move.model_copy(update={"refused_by": refusal.by, "result": result, "risk": None})}


def _ask_about_unknown_outcome(run: Run, began: Acting) -> State:
    turn = len(run.history.steps)
    move = Move(turn=turn, intent=began.intent, commands=[began.command], targets=[None], risk=began.risk)
    message = (
        "The outcome of this action is unknown, and it will not be repeated. Check the site, "
        "then approve to let the agent go on, or reject to end the run."
    )
    request = Request(kind="unknown_outcome", message=message, command=began.command, risk=began.risk or Risk())
    return {"move": move, **ask(run, request)}
