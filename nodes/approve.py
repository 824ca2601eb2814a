"""approve: ask a person. LangGraph runs this node again on resume, so it never acts."""

import secrets

from langgraph.types import interrupt

from ..journal.events import Asked, Decided, Finished
from ..runtime import holding
from ..runtime.edits import edited
from ..runtime.interrupts import decision_of, interrupt_value
from ..runtime.parts import Parts
from ..runtime.questions import name_of
from ..runtime.repeats import write_of
from ..runtime.results import paused_result
from ..runtime.run import Run
from ..state import ActionResult, Decision, Ending, Move, Request, State
from ..tools.caller import resolved
from ..tools.loop import wait
from ..tools.secrets import Vault

_HOW_TO_DECIDE = "Resume with True, False, an answer to a question, or a Decision."


def ask(request: Request, state: State, parts: Parts, run: Run) -> State:
    """The state with which the guard hands over to `approve`: the policy's decision, or a paused result."""
    request = request.model_copy(update={"id": secrets.token_hex(4)})
    run.log.emit(Asked(request=request))
    is_repeat = request.write is not None and request.write.repeats > 0
    policy = parts.approve if request.kind == "approval" and not is_repeat else None
    if policy and (decision := decision_of(resolved(policy(request)), request)):
        return {"request": request, "decision": decision}
    result = paused_result(state, run, request)
    if not run.resumable:
        in_advance = ", or `approve` to decide in advance" if request.kind == "approval" else ""
        reason = f"{result.reason} Pass a checkpointer to resume{in_advance}."
        return {"request": request, "ending": Ending(outcome="paused", reason=reason)}
    if run.writes and holding.held(run) and not wait(run.writes.before_pause()):
        holding.take_back(run, rebuilds=True)
    if run.writes and request.kind == "handover":
        run.writes.leave_to_a_person()
    run.save()
    run.awaits = request.kind
    run.log.emit(Finished(result=result))
    return {"request": request, "decision": None, "result": result}


def approve(state: State, parts: Parts, run: Run) -> State:
    request, move, decision = state.get("request"), state.get("move"), state.get("decision")
    if request is None or move is None:  # edited away
        return {"request": None, "decision": None, "result": None}
    by, problem = "policy" if decision else "person", ""
    while True:
        question = request.model_copy(update={"message": f"{problem} {request.message}".strip()})
        run.awaits = request.kind
        decision = decision or decision_of(interrupt(interrupt_value(question)), request)
        run.awaits = None
        try:
            if decision is None:
                raise ValueError(_HOW_TO_DECIDE)
            if decision.request not in ("", request.id):
                raise ValueError(f"it answers the request {decision.request}, and this one is {request.id}.")
            decision = _redacted(decision, parts.vault)
            update = _apply(decision, request, move, parts, run)
        except ValueError as error:
            decision, by, problem = None, "person", f"That decision cannot be used: {error}"
            if not run.resumable:
                return {"ending": Ending(outcome="paused", reason=problem)}
        else:
            run.log.emit(Decided(request=request, decision=decision, by=by))
            _enter(decision, request, run)
            return {"request": None, "decision": None, "result": None, **update}


def _redacted(decision: Decision, vault: Vault) -> Decision:
    values = {name: vault.redact(value) for name, value in decision.values.items()}
    clean = {"message": vault.redact(decision.message), "command": vault.redact(decision.command), "values": values}
    return decision.model_copy(update=clean)


def _apply(decision: Decision, request: Request, move: Move, parts: Parts, run: Run) -> State:
    if decision.type == "reject" and (not decision.message or request.kind == "unknown_outcome"):
        what = request.risk.target or request.command
        return {"ending": Ending(outcome="rejected", reason=f"The user rejected {what}. {decision.message}".strip())}
    if decision.type == "reject":
        is_another = request.write and request.command != move.command
        what = name_of(request.write) if request.write and is_another else "this"
        result = ActionResult.failure(f"the user rejected {what}, saying: {decision.message}")
        risk = None if is_another or request.kind != "approval" else request.risk
        return {"move": move.model_copy(update={"refused_by": "person", "result": result, "risk": risk})}
    if request.kind == "approval":
        return {"move": _approved(decision, request, move, parts, run)}
    if request.kind == "unknown_outcome":
        return {"move": _after_doubt(decision, move)}
    if decision.type not in ("approve", "answer") or (request.kind == "question" and not decision.message):
        raise ValueError("give an answer, or reject." if request.kind == "question" else "approve or reject.")
    result = ActionResult(summary="the user replied", output=decision.message or "Done.")
    return {"move": move.model_copy(update={"result": result})}


def _approved(decision: Decision, request: Request, move: Move, parts: Parts, run: Run) -> Move:
    """The approval of a request is kept in the journal, where no edit of the state can change it."""
    if decision.type in ("answer", "retry"):
        raise ValueError("this asks for approval, so approve, edit or reject it.")
    if decision.type == "edit":
        return edited(move, request, decision, parts, run)
    return move if move.write else move.model_copy(update={"approved": request.risk})


def _after_doubt(decision: Decision, move: Move) -> Move:
    if decision.type not in ("approve", "answer", "retry"):
        raise ValueError("approve, retry or reject.")
    if move.write:  # such as the page's own second try
        return move
    if decision.type == "retry":
        return move.ended(
            ActionResult.failure(f"it did not arrive, says the user: do it again. {decision.message}".strip())
        )
    doubt = f"its outcome is unknown: check on the site, and never repeat it. {decision.message}".strip()
    return move.ended(ActionResult(ok=False, error=doubt, summary=doubt, unknown=True))


def _enter(decision: Decision, request: Request, run: Run) -> None:
    write = request.write or write_of(request.risk).model_copy(update={"id": request.id})
    if decision.type == "harmless":
        run.mark_harmless(write)
    elif decision.type == "retry":
        holding.enter(run, write, fate="refused", refused_by="network")
    elif decision.type == "reject" and request.kind == "approval":
        holding.enter(run, write, fate="refused", refused_by="person")
