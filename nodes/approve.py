"""approve: ask a person. LangGraph runs this node again on resume, so it never acts."""

from langgraph.types import interrupt

from ..journal.events import Asked, Decided, Finished
from ..runtime.edits import edited
from ..runtime.interrupts import decision_of, interrupt_value
from ..runtime.parts import Parts
from ..runtime.results import paused_result
from ..runtime.run import Run
from ..state import ActionResult, Decision, Ending, Move, Request, State
from ..tools.caller import resolved
from ..tools.secrets import Vault

_HOW_TO_DECIDE = "Resume with True, False, an answer to a question, or a Decision."


def ask(request: Request, state: State, parts: Parts, run: Run) -> State:
    """The state with which the guard hands over to `approve`: the policy's decision, or a paused result."""
    run.log.emit(Asked(request=request))
    policy = parts.approve if request.kind == "approval" else None
    if policy and (decision := decision_of(resolved(policy(request)), request)):
        return {"request": request, "decision": decision}
    result = paused_result(state, run, request)
    if not run.resumable:
        in_advance = ", or `approve` to decide in advance" if request.kind == "approval" else ""
        reason = f"{result.reason} Pass a checkpointer to resume{in_advance}."
        return {"request": request, "ending": Ending(outcome="paused", reason=reason)}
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
            decision = _redacted(decision, parts.vault)
            update = _apply(decision, request, move, parts, run)
        except ValueError as error:
            decision, by, problem = None, "person", f"That decision cannot be used: {error}"
            if not run.resumable:
                return {"ending": Ending(outcome="paused", reason=problem)}
        else:
            run.log.emit(Decided(request=request, decision=decision, by=by))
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
        result = ActionResult.failure(f"the user rejected this, saying: {decision.message}")
        return {"move": move.model_copy(update={"refused_by": "person", "result": result})}
    if request.kind == "approval":
        if decision.type == "answer":
            raise ValueError("this is not a question, so approve, edit or reject it.")
        approved = move.model_copy(update={"approved": request.risk})
        if decision.type == "edit":
            return {"move": edited(approved, request, decision, parts, run)}
        return {"move": approved}
    if decision.type == "edit" or (request.kind == "question" and not decision.message):
        raise ValueError("give an answer, or reject." if request.kind == "question" else "approve or reject.")
    if request.kind == "unknown_outcome":
        doubt = f"its outcome is unknown: check on the site, and never repeat it. {decision.message}".strip()
        result = ActionResult(ok=False, error=doubt, summary=doubt, unknown=True)
    else:
        result = ActionResult(summary="the user replied", output=decision.message or "Done.")
    return {"move": move.model_copy(update={"result": result})}
