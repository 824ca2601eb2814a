"""record: compare the prediction with what happened, and learn from it."""

from urllib.parse import urldefrag

from ..actions import QUERY
from ..runtime import holding
from ..runtime.chains import Stopped, rest_of
from ..runtime.deeds import left_undone
from ..runtime.each.driving import after_step
from ..runtime.history import actions_in
from ..runtime.parts import Parts
from ..runtime.run import Run
from ..runtime.situation import situation_of
from ..state import ActionResult, Candidate, Element, Move, Observation, Page, Prediction, State, Step, Write
from ..world.elements import target_of, values_of
from ..world.loops import did_nothing
from ..world.procedures.finding import listing_of

_REVEALED_KEPT = 3
_SERVER_ERROR = 500
_DRY_RUN = "this is a dry run, so its save was held back: go on as if it had been saved"


def record(state: State, parts: Parts, run: Run) -> State:
    move = state.get("move")
    if move is None or move.result is None:
        return {}
    if move.turn != run.turn_of(state):  # recorded before a crash
        return {"move": None}
    if _is_in_doubt(move.result, run):
        return {"move": move.model_copy(update={"result": None})}  # so the guard asks a person
    witnessed = state.get("session", run.session_id) == run.session_id and run.seen is not None
    before, note = run.observation, _note(move, state, parts, run)
    fingerprint, result = run.fingerprint, _with_fates(move.result, run.log.deeds.of_this_step)
    if move.write:  # refused or rejected. What set off a delayed write must not be entered again.
        holding.take_back(run, rebuilds=move.began and move.write.timing == "at_once")
    step = run.log.deeds.completed(_step(move, result, before, state, run))
    step = step.model_copy(update={"note": note, "state": fingerprint})
    after, job = run.observation, run.log.passes.open
    is_the_worlds = step.command.name not in parts.own_actions.union(parts.tools) and not (step.result.document or job)
    if witnessed and is_the_worlds and not (step.refused or step.result.unknown or left_undone(step.writes)):
        run.foresight.learn(step, before, after)
    if step.result.navigated or step.result.wrote or step.risky:
        run.save_login()
    if job:
        return after_step(job, step, move, before if witnessed else None, state, run)
    try:
        if not witnessed and move.commands[1:]:
            raise Stopped("the run was interrupted", move.commands[1:])
        rest = rest_of(move, [*state.get("steps", []), step], before, after, list(parts.tools))
    except Stopped as stop:
        rest, step = None, step.model_copy(update={"dropped": len(stop.commands), "stopped": stop.told()})
    run.enter(step)
    return {"steps": [step], "move": rest, "page": Page(url=after.url, title=after.title)}


def _is_in_doubt(result: ActionResult, run: Run) -> bool:
    deeds = run.log.deeds
    went_unanswered = result.wrote and not result.ok and (result.status is None or result.status >= _SERVER_ERROR)
    return deeds.doubt is not None and (deeds.doubt != deeds.unseen or went_unanswered)


def _with_fates(result: ActionResult, writes: list[Write]) -> ActionResult:
    writes = [each for each in writes if each.timing != "unprompted"]
    result = result.model_copy(update={"wrote": result.wrote or any(each.status for each in writes)})
    if result.ok and (refused := [each for each in left_undone(writes) if each.refused_by == "site"]):
        error = f"{holding.told(refused)}; {result.summary}"
        return result.model_copy(update={"ok": False, "error": error, "summary": error})
    if result.ok and any(each.fate == "held" for each in writes):
        return result.model_copy(update={"summary": f"{_DRY_RUN}; {result.summary}"})
    return result


def _note(move: Move, state: State, parts: Parts, run: Run) -> str:
    if parts.settings.encoder != "separate" or move.refused_by:
        return ""
    return parts.reasoner.remember(situation_of(state, parts, run), Candidate(intent=move.intent))


def _step(move: Move, result: ActionResult, before: Observation, state: State, run: Run) -> Step:
    steps, after = state.get("steps", []), run.observe()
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
        listed=listing_of(move.targets[0], before),
        url=before.url,
        url_after=after.url,
        title_after=after.title,
        state_after=run.fingerprint,
        refused_by=move.refused_by,
        risk=move.risk,
        filled=not result.navigated and values_of(before.elements) != values_of(after.elements),
        revealed=[] if result.navigated else _revealed(before, after)[:_REVEALED_KEPT],
        shut=[] if result.navigated else _shut(before, after),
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


def _shut(before: Observation, after: Observation) -> list[Element]:
    was_open = {element.ref for element in before.elements if element.expanded}
    return [element for element in after.elements if element.expanded is False and element.ref in was_open]


def _revealed(before: Observation, after: Observation) -> list[Element]:
    known = {element.ref for element in before.elements}
    return [element for element in after.elements if element.ref not in known]
