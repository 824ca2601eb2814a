"""actor: call the tool, or let a held write go. It checks for itself that what it sends was approved."""

from langchain_core.tools import BaseTool
from langgraph.errors import GraphInterrupt

from ..actions import COLLECT, EXTRACT, FOR_EACH, LOOK, QUERY, SCAN, UNREADABLE
from ..journal.events import Acting, Asked
from ..runtime import data, holding, opening_files
from ..runtime.collecting import collect
from ..runtime.consent import prospect_of, ruling_beforehand, ruling_on
from ..runtime.deeds import left_undone
from ..runtime.each.beginning import begin
from ..runtime.parts import Parts
from ..runtime.run import Prospect, Run
from ..runtime.situation import situation_of
from ..state import ActionResult, Command, Finding, Move, Request, State, Write
from ..tools import app_tools
from ..tools.loop import wait
from .guard import MAX_ASKS


def actor(state: State, parts: Parts, run: Run) -> State:
    move, turn = state.get("move"), run.turn_of(state)
    if move is None or move.turn != turn or run.log.deeds.doubt or run.is_cut_short:
        return {}
    tool = parts.tools.get(move.command.name)
    if (tool is None or move.write) and state.get("session", run.session_id) != run.session_id:
        return {}  # resumed past the guard: back to it
    if move.write or run.under_way:
        return {"move": _decide(move, run)}
    prospect = run.cleared[1] if run.cleared and run.cleared[0] == move.command else prospect_of(move, run)
    move, write = move.model_copy(update={"aim": prospect.aim, "risk": prospect.risk}), None
    if prospect.risk:
        ruling = ruling_beforehand(prospect.risk, prospect.is_unseen, move, run)
        if ruling.verdict != "go":
            return {"move": _sent_back(move)}
        write = ruling.write if prospect.is_unseen else None
    run.accounts.check()
    if not _announce(move, prospect, write, run):
        return {"move": move.refused("guard", "another run of this task has just done the same")}
    run.images, run.cleared, run.paging = [], None, None
    if tool:
        return {"move": move.model_copy(update={"began": True, "result": _call(tool, move, state, parts, run)})}
    result, found = _perform(move.command, state, parts, run)
    done = State(move=_after(move.model_copy(update={"began": True}), result, run))
    return {**done, "findings": [found]} if found else done


def _decide(move: Move, run: Run) -> Move:
    """By the request that the browser holds, whatever the state says of it."""
    write = holding.held(run)
    if not (write and move.write and write.id == move.write.id) or run.under_way not in (None, move.command):
        return _sent_back(move)
    ruling = ruling_on(write, move, run)
    if ruling.verdict == "skip":
        return _after(move, _paged_on(holding.skip(ruling.write, run), run), run)
    if ruling.verdict != "go":
        return _sent_back(move)
    result = holding.send(ruling.write, run)
    if result is None:  # the page tired of waiting, so the guard has the request made again
        holding.take_back(run, rebuilds=True, afresh=True)
        return _sent_back(move)
    is_its_own = move.began and write.timing != "unprompted"
    risk = move.risk or (move.aim.model_copy(update={"reason": write.reason}) if is_its_own else None)
    return _after(move.model_copy(update={"risk": risk, "asks": 0, "rebuilt": None}), _paged_on(result, run), run)


def _paged_on(result: ActionResult, run: Run) -> ActionResult:
    return run.paging(result) if run.paging else result


def _after(move: Move, result: ActionResult, run: Run) -> Move:
    may_have_written = move.command.name not in run.parts.own_actions or not move.began or run.paging
    write = holding.held(run) if may_have_written else None
    run.under_way = move.command if write and move.began else None
    if write:
        return move.model_copy(update={"write": write})
    if move.began:
        return move.ended(result)
    refused = [each for each in left_undone(run.log.deeds.of_this_step) if each.refused_by == "site"]
    if refused := [each for each in refused if each.timing != "unprompted"]:
        return move.ended(ActionResult.failure(holding.told(refused)))
    return move.model_copy(update={"write": None})


def _sent_back(move: Move) -> Move:
    """The move was edited, or the guard replaced."""
    again = move.model_copy(update={"asks": move.asks + 1})
    return again if again.asks < MAX_ASKS else again.refused("guard", "it was not approved")


def _announce(move: Move, prospect: Prospect, write: Write | None, run: Run) -> bool:
    """What no request will show is on disk before it starts. False if it must not start."""
    risk, confirmed = write and prospect.risk, bool(write and write.confirmed)
    if risk:
        run.save_login()
    if prospect.is_suspect and run.writes:
        run.writes.suspect(move.command)
    run.log.emit(Acting(command=move.command, intent=move.intent, risk=risk, confirmed=confirmed), durably=bool(risk))
    unseen = run.log.deeds.unseen
    return not (unseen and write) or run.claim(unseen.model_copy(update={"repeats": write.repeats}))


def _call(tool: BaseTool, move: Move, state: State, parts: Parts, run: Run) -> ActionResult:
    try:
        result = app_tools.call(tool, move.command, state, parts.vault)
    except GraphInterrupt:  # LangGraph will run the tool again, with the answer
        if run.log.deeds.unseen:
            run.ledger.withdraw(run.log.deeds.unseen)
        run.log.emit(Asked(request=Request(kind="question", message=f"{tool.name} paused.", command=move.command)))
        raise
    run.sightings.add(f"tool:{tool.name}", result.output)
    return result


def _perform(command: Command, state: State, parts: Parts, run: Run) -> tuple[ActionResult, Finding | None]:
    argument = str(next(iter(command.args.values()), ""))
    match command.name:
        case UNREADABLE.name:
            return ActionResult.failure(argument), None
        case QUERY.name:
            return ActionResult(summary="answered from the belief", output=run.foresight.beliefs.answer(argument)), None
        case LOOK.name | SCAN.name if seen := opening_files.look(run):
            return seen, None
        case opening_files.READ if run.library.latest_first():
            return opening_files.read(command, run), None
        case LOOK.name | SCAN.name:
            if taken := run.look(whole_page=command.name == SCAN.name):
                return ActionResult(summary="looked at the page", output=f"{taken} screenshot(s) taken."), None
            return ActionResult.failure("screenshots are off: use the page's text"), None
        case EXTRACT.name:
            return _extract(argument, {**state, "belief": ""}, parts, run)
        case FOR_EACH.name if FOR_EACH.name in parts.own_actions and (move := state.get("move")):
            return begin(move, state, run), None
        case COLLECT.name if COLLECT.name in parts.own_actions and (move := state.get("move")):
            return collect(move, run), None
        case name if name in parts.own_actions:
            return data.perform(command, run), None
        case _ if run.writes and (sent := [each for each in run.log.deeds.of_this_step if each.timing == "at_once"]):
            return wait(run.writes.redo(command, sent, only_prepares=False)), None
        case _:
            return wait(run.session.act(command.name, **command.args)), None


def _extract(question: str, state: State, parts: Parts, run: Run) -> tuple[ActionResult, Finding | None]:
    found = opening_files.extract(question, situation_of(state, parts, run), run)
    found = found or parts.reasoner.extract(situation_of(state, parts, run), question)
    if found is None and run.look(whole_page=True):
        found = parts.reasoner.extract(situation_of(state, parts, run), question)
        run.images = []
    if found is None:
        return ActionResult(summary="found nothing", output="This page does not hold the answer."), None
    evidence = run.sightings.find(found.quote)
    sourced = evidence and Finding(text=found.text, quote=evidence.quote, url=evidence.url)
    return ActionResult(summary="extracted", output=found.text), sourced
