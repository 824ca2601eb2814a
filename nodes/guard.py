"""guard: refuse what cannot work, and hold back each write until it is approved."""

from ..actions import ASK, FINISH, FOR_EACH, GIVE_UP, HAND_OVER, QUERY
from ..runtime import holding
from ..runtime.consent import Ruling, prospect_of, ruling_beforehand, ruling_on
from ..runtime.covering import with_the_rows
from ..runtime.history import actions_in
from ..runtime.moves import cut_short, still_valid
from ..runtime.parts import Parts
from ..runtime.questions import approval_question, doubt_question
from ..runtime.repeats import ACTION
from ..runtime.run import Run
from ..runtime.screening import objection, world_objection
from ..runtime.tables import why_not_with
from ..settings import Settings
from ..state import ActionResult, Command, Ending, Move, Observation, Request, Risk, State, Step, Write
from ..tools.loop import wait
from ..world.sightings import says
from .approve import ask

MAX_ASKS = 5


def guard(state: State, parts: Parts, run: Run) -> State:
    holding.note_late_answers(run)
    if doubt := run.log.deeds.doubt:
        return _ask_about_unknown_outcome(doubt, state, parts, run)
    if run.is_cut_short and (move := cut_short(state, run)).write is None:
        summary = f"the run was interrupted after {holding.told(run.log.deeds.of_this_step)}: do not do it again"
        return {"move": move.ended(ActionResult(summary=summary, changed=True, wrote=True))}
    run.is_cut_short = False
    holding.drop_if_abandoned(state.get("move"), run)
    move = still_valid(state, run)
    if move is None:
        return {"move": None}
    update = State(move=move) if move.result else _check(move, state, parts, run)
    return {"session": run.session_id, "move": move, **update}


def _check(move: Move, state: State, parts: Parts, run: Run) -> State:
    command, steps = move.command, state.get("steps", [])
    is_a_rows_end = command.name == FOR_EACH.name or (command.name == "wait" and run.log.passes.open)
    if (command.name == FINISH.name or is_a_rows_end) and run.writes:
        wait(run.writes.wait_for_saves())
    if write := holding.held(run):
        return _follow(ruling_on(write, move, run), move.model_copy(update={"write": write}), state, parts, run)
    if ending := _ending(command, steps, parts.settings, run.page_loads):
        is_second_try = bool(steps) and steps[-1].command.name == FINISH.name
        if ending.outcome == "answered" and (reason := why_not_with(ending.table, run, is_second_try=is_second_try)):
            return {"move": move.refused("guard", reason)}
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
    prospect = prospect_of(move, run)
    move = move.model_copy(update={"aim": prospect.aim, "risk": prospect.risk})
    if prospect.risk and (ruling := ruling_beforehand(prospect.risk, prospect.is_unseen, move, run)).verdict != "go":
        return _follow(ruling, move, state, parts, run)
    run.cleared = command, prospect
    return {"move": move}


def _follow(ruling: Ruling, move: Move, state: State, parts: Parts, run: Run) -> State:
    verdict, write, reason = ruling
    if verdict in ("ask", "rebuild") and move.asks >= MAX_ASKS:
        verdict, reason = "refuse", "its target or values kept changing while approval was sought"
    match verdict:
        case "go" | "skip":
            return {"move": move}
        case "stop":
            holding.enter(run, write)
            return {"ending": Ending(outcome="dry_run")}
        case "refuse":
            holding.enter(run, write, fate="refused", refused_by="guard")
            return {"move": move.refused("guard", f"nothing was sent: {reason}")}
        case "rebuild":
            holding.take_back(run, rebuilds=True, afresh=True)
            return {"session": "", "move": move.model_copy(update={"rebuilt": write, "asks": move.asks + 1})}
        case "ask":
            request = with_the_rows(_request_for(write, move, run), write, run)
            update = State(session=run.session_id, move=move.model_copy(update={"asks": move.asks + 1}))
            return {**update, **ask(request, state, parts, run)}


def _request_for(write: Write, move: Move, run: Run) -> Request:
    is_beforehand = write.method == ACTION
    is_its_own = is_beforehand or (move.began and move.aim.target in write.control)
    earlier = [step.command for step in run.log.steps_at_hand if not step.refused]
    risk = move.aim if is_its_own and move.aim.target else Risk(url=write.page, target=write.control or write.url)
    return Request(
        kind="approval",
        message=approval_question(write, run.log.deeds.granted or move.approved),
        command=move.command if is_its_own or not earlier else earlier[-1],
        risk=risk.model_copy(update={"reason": write.reason, "form": risk.form or write.fields}),
        predicted=(move.prediction.summary if move.prediction else move.intent) if is_its_own else "",
        write=None if is_beforehand and not write.repeats else write,
    )


def _ending(command: Command, steps: list[Step], settings: Settings, page_loads: int) -> Ending | None:
    if command.name == FINISH.name:
        quotes = command.args.get("quotes") or []
        quotes = [str(quote) for quote in (quotes if isinstance(quotes, list) else [quotes])]
        answer = command.args.get("answer")
        table = str(command.args.get("table") or "")
        return Ending(outcome="answered", answer="" if answer is None else str(answer), quotes=quotes, table=table)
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


def _ask_about_unknown_outcome(write: Write, state: State, parts: Parts, run: Run) -> State:
    move = cut_short(state, run)
    risk = Risk(reason=write.reason, url=write.page, target=write.control, form=write.fields)
    request = Request(
        kind="unknown_outcome", message=doubt_question(write), command=move.command, risk=risk, write=write
    )
    return {"move": move, **ask(request, state, parts, run)}
