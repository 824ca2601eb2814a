"""actor: call the tool. The only node that changes the world."""

from ..actions import EXTRACT, LOOK, QUERY, SCAN, UNREADABLE
from ..journal.events import Acting
from ..runtime import recovery
from ..runtime.run import Run
from ..state import ActionResult, Command, Finding, State
from ..tools import app_tools
from ..tools.environment import Visual
from ..tools.loop import wait


def actor(state: State, run: Run) -> State:
    move = state.get("move")
    assert move
    is_current = state.get("session") == run.session_id and move.turn == len(run.history.steps)
    if not is_current or run.history.unsettled:
        return {}  # resumed past the guard: back to it
    run.accounts.check()
    if move.risk and run.resumable:
        wait(recovery.save(run.session, run.folder))
    # A checkpoint alone would let a killed run act twice.
    run.emit(Acting(command=move.command, intent=move.intent, risk=move.risk), durably=move.risk is not None)
    run.images = []
    return {"move": move.model_copy(update={"result": _perform(run, move.command)})}


def _perform(run: Run, command: Command) -> ActionResult:
    argument = str(next(iter(command.args.values()), ""))
    if tool := run.parts.tools.get(command.name):
        result = app_tools.call(tool, command, run.parts.vault)
        run.sightings.add(f"tool:{tool.name}", result.output)
        return result
    match command.name:
        case UNREADABLE.name:
            return ActionResult.failure(argument)
        case QUERY.name:
            return ActionResult(summary="answered from the belief", output=run.foresight.beliefs.answer(argument))
        case LOOK.name | SCAN.name:
            return _look(run, whole_page=command.name == SCAN.name)
        case EXTRACT.name:
            return _extract(run, argument)
        case _:
            return wait(run.session.act(command.name, **command.args))


def _look(run: Run, *, whole_page: bool) -> ActionResult:
    session = run.session
    if run.settings.vision == "off" or not isinstance(session, Visual):
        return ActionResult.failure("screenshots are off: use the page's text")
    run.images = wait(session.scan()) if whole_page else [wait(session.screenshot(refs=True))]
    return ActionResult(summary="looked at the page", output=f"{len(run.images)} screenshot(s) taken.")


def _extract(run: Run, question: str) -> ActionResult:
    found = run.parts.reasoner.extract(run.situation(), question)
    if found is None and _look(run, whole_page=True).ok:
        found = run.parts.reasoner.extract(run.situation(), question)
        run.images = []
    if found is None:
        return ActionResult(summary="found nothing", output="This page does not hold the answer.")
    if evidence := run.sightings.find(found.quote):
        run.unrecorded.append(Finding(text=found.text, quote=evidence.quote, url=evidence.url))
    return ActionResult(summary="extracted", output=found.text)
