"""guard: refuse what cannot work, and hold back what cannot be undone until it is approved."""

from ..actions import ASK, FILLING, FINISH, GIVE_UP, HAND_OVER, OWN_ACTIONS, QUERY
from ..journal.events import Acting
from ..runtime.history import actions_in, objection_to
from ..runtime.parts import Parts
from ..runtime.run import Run
from ..runtime.screening import objection, risk_of, world_objection
from ..settings import Settings
from ..state import Command, Ending, Move, Observation, Request, Risk, State, Step
from ..world.elements import retarget, target_of
from ..world.sightings import says
from .approve import ask

MAX_ASKS = 5
_LOOKING = ("wait", "scroll", "hover", "read")
_FIELD_ROLES = ("textbox", "combobox", "checkbox", "radio", "option")
_RAISED = "the model judged that it cannot be undone"


def guard(state: State, parts: Parts, run: Run) -> State:
    if began := run.log.unsettled:
        return _ask_about_unknown_outcome(began, state, parts, run)
    move = _still_valid(state, run)
    if move is None:
        return {"move": None}
    return {"session": run.session_id, "move": move, **_check(move, state, parts, run)}


def _still_valid(state: State, run: Run) -> Move | None:
    """After a kill the steps may be ahead of the move, and after a resume its refs may be another browser's."""
    move, planned_on = state.get("move"), state.get("page")
    if move is None or move.turn != len(state.get("steps", [])):
        return None
    if state.get("session", run.session_id) == run.session_id:
        return move
    page = run.observation
    if move.approved is None and (planned_on is None or planned_on.url != page.url):
        return None
    found = [retarget(command, target, page) for command, target in zip(move.commands, move.targets, strict=True)]
    commands = [command for command in found if command]
    if len(commands) < len(found) or any("to" in command.args or "x" in command.args for command in commands):
        if move.approved:
            run.accounts.notice("What was approved is no longer on the page, so the agent plans afresh.")
        return None
    return move.model_copy(update={"commands": commands, "targets": [target_of(each, page) for each in commands]})


def _check(move: Move, state: State, parts: Parts, run: Run) -> State:
    command, steps = move.command, state.get("steps", [])
    if ending := _ending(command, steps, parts.settings, run.page_loads):
        is_second_try = bool(steps) and steps[-1].command.name == FINISH.name
        may_look_again = parts.settings.verify and ending.quotes and not is_second_try
        if may_look_again and (quote := _outdated(ending, run.observation, run.observe())):
            return {"move": move.refused("guard", f"the page has changed since, and no longer says {quote!r}")}
        return {"ending": ending}
    if refusal := objection(command, state, parts, run) or world_objection(command, state, parts, run):
        return {"move": move.refused(*refusal)}
    if command.name in (ASK.name, HAND_OVER.name):
        kind = "question" if command.name == ASK.name else "handover"
        message = str(next(iter(command.args.values()), ""))
        return ask(Request(kind=kind, message=message, command=command), state, parts, run)
    risk = _raised(risk_of(command, parts, run), move)
    if risk and (reason := objection_to(risk, steps, run.fingerprint, run.log.inherited) or run.ledger.objection(risk)):
        return {"move": move.refused("guard", reason)}
    if risk is None or risk == move.approved:
        run.cleared = command
        return {"move": move.model_copy(update={"risk": risk})}
    if move.asks >= MAX_ASKS:
        return {"move": move.refused("guard", "its target or values kept changing while approval was sought")}
    changed = "The target or its values are not what was approved. " if move.approved else ""
    request = Request(
        kind="approval",
        message=f"{changed}This needs approval: {risk.reason}.",
        command=command,
        risk=risk,
        predicted=move.prediction.summary if move.prediction else move.intent,
    )
    return {"move": move.model_copy(update={"risk": risk, "asks": move.asks + 1}), **ask(request, state, parts, run)}


def _raised(risk: Risk, move: Move) -> Risk | None:
    """Code decides, and the model's flag adds to that. In a sequence it falls on whatever may set things off."""
    if risk.reason:
        return risk
    if move.raised and move.command.name not in OWN_ACTIONS and not _only_prepares(move):
        return risk.model_copy(update={"reason": _RAISED, "target": risk.target or str(move.command)})
    return None


def _only_prepares(move: Move) -> bool:
    target = move.targets[0]
    fills = move.command.name in FILLING or (target is not None and target.role in _FIELD_ROLES)
    return move.command.name in _LOOKING or (fills and len(move.commands) > 1)


def _ending(command: Command, steps: list[Step], settings: Settings, page_loads: int) -> Ending | None:
    if command.name == FINISH.name:
        quotes = command.args.get("quotes") or []
        quotes = [str(quote) for quote in (quotes if isinstance(quotes, list) else [quotes])]
        answer = command.args.get("answer")
        return Ending(outcome="answered", answer="" if answer is None else str(answer), quotes=quotes)
    if command.name == GIVE_UP.name:
        return Ending(outcome="gave_up", reason=str(command.args.get("reason") or "The agent gave up."))
    if actions_in(steps) >= settings.max_steps and command.name != QUERY.name:
        return Ending(outcome="max_steps", reason=f"The limit of {settings.max_steps} steps was reached.")
    if settings.max_page_loads and page_loads >= settings.max_page_loads:
        return Ending(outcome="budget", reason=f"The limit of {settings.max_page_loads} page loads was reached.")
    return None


def _outdated(ending: Ending, read: Observation, now: Observation) -> str | None:
    """A quote that the page replaced while the model thought. One that merely went, like a toast, still holds."""
    if set(now.passages) <= set(read.passages):
        return None
    return next((q for q in ending.quotes if says(read.full_text, q) and not says(now.full_text, q)), None)


def _ask_about_unknown_outcome(began: Acting, state: State, parts: Parts, run: Run) -> State:
    turn = len(state.get("steps", []))
    move = Move(turn=turn, intent=began.intent, commands=[began.command], targets=[None], risk=began.risk)
    message = (
        "The outcome of this action is unknown, and it will not be repeated. Check the site, "
        "then approve to let the agent go on, or reject to end the run."
    )
    request = Request(kind="unknown_outcome", message=message, command=began.command, risk=began.risk or Risk())
    return {"move": move, **ask(request, state, parts, run)}
