"""record: compare the prediction with what happened. The only node that writes memory."""

from urllib.parse import urldefrag

from ..actions import OWN_ACTIONS, QUERY
from ..runtime.history import actions_in
from ..runtime.parts import Parts
from ..runtime.run import Run
from ..runtime.situation import situation_of
from ..state import ActionResult, Candidate, Element, Move, Observation, Page, Prediction, State, Step
from ..world.elements import retarget, target_of, values_of
from ..world.loops import did_nothing

_REVEALED_KEPT = 3
_SERVER_ERROR = 500


def record(state: State, parts: Parts, run: Run) -> State:
    move = state.get("move")
    if move is None or move.result is None:
        return {}
    if move.turn != len(state.get("steps", [])):  # recorded before a crash
        return {"move": None}
    if move.risk and _went_unanswered(move.result):
        run.observe()
        return {"move": move.model_copy(update={"result": None})}  # left unsettled, so the guard asks a person
    witnessed = state.get("session", run.session_id) == run.session_id and run.seen is not None
    before, note = run.observation, _note(move, state, parts, run)
    step = _step(move, move.result, before, state, run).model_copy(update={"note": note})
    after = run.observation
    is_the_worlds = step.command.name not in OWN_ACTIONS.union(parts.tools)
    if witnessed and is_the_worlds and not (step.refused or step.result.unknown):
        run.foresight.learn(step, before, after)
    if step.result.navigated or step.result.wrote or step.risky:
        run.save_login()
    rest = _rest_of(move, step, before, after) if witnessed else None
    step = step.model_copy(update={"dropped": 0 if rest else len(move.commands) - 1})
    run.enter(step, move.turn)
    return {"steps": [step], "move": rest, "page": Page(url=after.url, title=after.title)}


def _went_unanswered(result: ActionResult) -> bool:
    return result.wrote and not result.ok and (result.status is None or result.status >= _SERVER_ERROR)


def _note(move: Move, state: State, parts: Parts, run: Run) -> str:
    if parts.settings.encoder != "separate" or move.refused_by:
        return ""
    return parts.reasoner.remember(situation_of(state, parts, run), Candidate(intent=move.intent))


def _step(move: Move, result: ActionResult, before: Observation, state: State, run: Run) -> Step:
    steps, state_before, after = state.get("steps", []), run.fingerprint, run.observe()
    recorded = [finding for step in steps for finding in step.findings]
    is_free = move.refused_by is not None or move.command.name == QUERY.name
    step = Step(
        number=actions_in(steps) + (not is_free),
        intent=move.intent,
        purpose=move.purpose,
        part=move.part,
        command=move.command,
        result=result,
        target=move.targets[0],
        onto=target_of(move.command, before, "to"),
        url=before.url,
        url_after=after.url,
        title_after=after.title,
        state=state_before,
        state_after=run.fingerprint,
        refused_by=move.refused_by,
        risk=move.risk,
        filled=not result.navigated and values_of(before.elements) != values_of(after.elements),
        revealed=[] if result.navigated else _revealed(before, after)[:_REVEALED_KEPT],
        opened_dialog=after.dialog is not None and before.dialog is None,
        findings=[finding for finding in state.get("findings", []) if finding not in recorded],
    )
    if move.prediction is None or len(move.commands) > 1 or step.refused:  # it is about the whole sequence
        return step
    return step.model_copy(update={"prediction": move.prediction, "matched": _held(move.prediction, step)})


def _held(prediction: Prediction, step: Step) -> bool | None:
    if prediction.effect is None:
        return None
    if not step.result.ok or did_nothing(step):
        return prediction.effect in ("fails", "nothing")
    if prediction.effect != "navigates":
        return prediction.effect == "changes" and not step.result.navigated
    same_address = prediction.url is None or urldefrag(prediction.url).url == urldefrag(step.url_after).url
    same_title = prediction.source == "imagination" or not prediction.title or prediction.title == step.title_after
    return step.result.navigated and same_address and same_title


def _rest_of(move: Move, step: Step, before: Observation, after: Observation) -> Move | None:
    """A sequence goes on only while the page does nothing unexpected."""
    commands, targets, result = move.commands[1:], move.targets[1:], step.result
    if not commands or not result.ok or result.navigated or result.output or after.dialog or after.over:
        return None
    if set(after.alerts) - set(before.alerts):
        return None
    if commands[0] == move.command:  # pressing "next month" again expects a redrawn calendar, with new refs
        again = retarget(move.command, step.target, after)
        if again is None:
            return None
        commands = [again if command == move.command else command for command in commands]
        targets = [target_of(again, after), *targets[1:]]
    elif step.revealed or not _is_still_there(targets[0], after):
        return None
    approved = None if step.risky else move.approved
    rest = {"turn": move.turn + 1, "commands": commands, "targets": targets, "approved": approved}
    return move.model_copy(update={**rest, "risk": None, "result": None})


def _is_still_there(planned: Element | None, page: Observation) -> bool:
    now = planned and page.element(planned.ref)
    return planned is None or (now is not None and (now.role, now.name) == (planned.role, planned.name))


def _revealed(before: Observation, after: Observation) -> list[Element]:
    known = {element.ref for element in before.elements}
    return [element for element in after.elements if element.ref not in known]
