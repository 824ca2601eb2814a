"""actor: call the tool. It sends nothing that cannot be undone unless that was approved."""

from langchain_core.tools import BaseTool
from langgraph.errors import GraphInterrupt

from ..actions import EXTRACT, LOOK, QUERY, SCAN, UNREADABLE
from ..journal.events import Acting, Asked
from ..runtime.parts import Parts
from ..runtime.run import Run
from ..runtime.screening import risk_of
from ..runtime.situation import situation_of
from ..state import ActionResult, Command, Finding, Move, Request, State
from ..tools import app_tools
from ..tools.loop import wait
from .guard import MAX_ASKS


def actor(state: State, parts: Parts, run: Run) -> State:
    move, turn = state.get("move"), len(state.get("steps", []))
    if move is None or move.turn != turn or run.log.unsettled:
        return {}
    tool = parts.tools.get(move.command.name)
    if tool is None and state.get("session", run.session_id) != run.session_id:
        return {}  # resumed past the guard: back to it
    if move.command != run.cleared:  # edited since, or the guard was replaced
        risk = risk_of(move.command, parts, run)
        if risk.reason and risk != move.approved:
            again = move.model_copy(update={"asks": move.asks + 1})
            return {"move": again if again.asks < MAX_ASKS else again.refused("guard", "it was not approved")}
        move = move.model_copy(update={"risk": risk}) if risk.reason else move
    run.accounts.check()
    if reason := _announce(move, run):
        return {"move": move.refused("guard", reason)}
    run.images, run.cleared = [], None
    if tool:
        result, found = _call(tool, move, state, parts, run), None
    else:
        result, found = _perform(move.command, state, parts, run)
    done = State(move=move.model_copy(update={"result": result}))
    return {**done, "findings": [found]} if found else done


def _announce(move: Move, run: Run) -> str | None:
    """A checkpoint alone would let a killed or forked run act twice. The reason, if it must not act."""
    if move.risk:
        run.save_login()
    run.log.emit(Acting(command=move.command, intent=move.intent, risk=move.risk), durably=move.risk is not None)
    return run.ledger.claim(move.risk, move.turn) if move.risk and run.resumable else None


def _call(tool: BaseTool, move: Move, state: State, parts: Parts, run: Run) -> ActionResult:
    try:
        result = app_tools.call(tool, move.command, state, parts.vault)
    except GraphInterrupt:  # LangGraph will run the tool again, with the answer
        run.ledger.withdraw(move.turn)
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
        case LOOK.name | SCAN.name:
            if taken := run.look(whole_page=command.name == SCAN.name):
                return ActionResult(summary="looked at the page", output=f"{taken} screenshot(s) taken."), None
            return ActionResult.failure("screenshots are off: use the page's text"), None
        case EXTRACT.name:
            return _extract(argument, {**state, "belief": ""}, parts, run)
        case _:
            return wait(run.session.act(command.name, **command.args)), None


def _extract(question: str, state: State, parts: Parts, run: Run) -> tuple[ActionResult, Finding | None]:
    found = parts.reasoner.extract(situation_of(state, parts, run), question)
    if found is None and run.look(whole_page=True):
        found = parts.reasoner.extract(situation_of(state, parts, run), question)
        run.images = []
    if found is None:
        return ActionResult(summary="found nothing", output="This page does not hold the answer."), None
    evidence = run.sightings.find(found.quote)
    sourced = evidence and Finding(text=found.text, quote=evidence.quote, url=evidence.url)
    return ActionResult(summary="extracted", output=found.text), sourced
