"""approve: ask a person. LangGraph runs this node again on resume, so it never acts."""

from collections.abc import Mapping
from typing import cast

from langgraph.types import interrupt
from pydantic import ValidationError

from ..actions import parse_command
from ..journal.events import Asked, Decided, Finished
from ..runtime import recovery
from ..runtime.results import paused_result
from ..runtime.run import Run
from ..state import ActionResult, Command, Decision, Element, Ending, Move, Request, State
from ..tools.loop import wait
from ..world.elements import target_of

_YES = ("true", "yes", "on", "1", "checked")
_HOW_TO_DECIDE = "Resume with True, False, an answer to a question, or a Decision."


def ask(run: Run, request: Request) -> State:
    """The state with which the guard hands over to `approve`: the policy's decision, or a paused result."""
    run.emit(Asked(request=request))
    policy = run.parts.approve if request.kind == "approval" else None
    if policy and (decision := _as_decision(policy(request), request)):
        return {"request": request, "decision": decision}
    result = paused_result(run, request)
    if not run.resumable:
        in_advance = ", or `approve` to decide in advance" if request.kind == "approval" else ""
        reason = f"{result.reason} Pass a checkpointer to resume{in_advance}."
        return {"request": request, "ending": Ending(outcome="paused", reason=reason)}
    wait(recovery.save(run.session, run.folder))
    run.emit(Finished(result=result))
    return {"request": request, "decision": None, "result": result}


def approve(state: State, run: Run) -> State:
    request, move, decision = state.get("request"), state.get("move"), state.get("decision")
    assert request and move
    by, problem = "policy" if decision else "person", ""
    while True:
        question = request.model_copy(update={"message": f"{problem} {request.message}".strip()})
        decision = decision or _as_decision(interrupt(question.model_dump(mode="json")), request)
        try:
            if decision is None:
                raise ValueError(_HOW_TO_DECIDE)
            decision = Decision.model_validate(decision.model_dump() | _redacted(run, decision))
            update = _apply(run, request, decision, move)
        except ValueError as error:
            decision, by, problem = None, "person", f"That decision cannot be used: {error}"
            if not run.resumable:
                return {"ending": Ending(outcome="paused", reason=problem)}
        else:
            run.emit(Decided(request=request, decision=decision, by=by))
            return {"request": None, "decision": None, "result": None, **update}


def _redacted(run: Run, decision: Decision) -> dict[str, object]:
    redact = run.parts.vault.redact
    values = {name: redact(value) for name, value in decision.values.items()}
    return {"message": redact(decision.message), "command": redact(decision.command), "values": values}


def _as_decision(reply: object, request: Request) -> Decision | None:
    if isinstance(reply, str) and request.kind in ("question", "handover"):
        return Decision(type="answer", message=reply)
    if isinstance(reply, bool):
        return Decision(type="approve" if reply else "reject")
    try:
        return Decision.model_validate(
            cast(object, reply) if isinstance(reply, Mapping | Decision) else {"type": str(reply).strip().lower()}
        )
    except ValidationError:
        return None


def _apply(run: Run, request: Request, decision: Decision, move: Move) -> State:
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
        return {"move": _edited(run, request, decision, approved) if decision.type == "edit" else approved}
    if decision.type == "edit" or (request.kind == "question" and not decision.message):
        raise ValueError("give an answer, or reject." if request.kind == "question" else "approve or reject.")
    if request.kind == "unknown_outcome":
        doubt = f"its outcome is unknown: check on the site, and never repeat it. {decision.message}".strip()
        result = ActionResult(ok=False, error=doubt, summary=doubt, unknown=True)
    else:
        result = ActionResult(summary="the user replied", output=decision.message or "Done.")
    return {"move": move.model_copy(update={"result": result})}


def _edited(run: Run, request: Request, decision: Decision, move: Move) -> Move:
    """Changed values are approved with the edit. Another command passes the guard like any other."""
    if decision.command:
        command = parse_command(decision.command, run.actions)
        intent = f"The user replaced {request.command} with {command}"
        target = target_of(command, run.observation)
        return Move(turn=move.turn, intent=intent, commands=[command], targets=[target], asks=move.asks)
    unknown = decision.values.keys() - request.risk.form.keys()
    if unknown or not decision.values:
        raise ValueError(f"give a command, or new values for some of: {', '.join(request.risk.form) or 'nothing'}.")
    form, commands, targets = dict(request.risk.form), move.commands[:1], move.targets[:1]
    if move.command.name in run.parts.tools:
        commands = [Command(name=move.command.name, args={**move.command.args, **decision.values})]
    else:
        fills = [fill for name, value in decision.values.items() if (fill := _fill(run, name, value, targets[0]))]
        commands, targets = [*fills, *commands], [*(target_of(fill, run.observation) for fill in fills), *targets]
    changes = {
        "intent": f"{move.intent} (the user changed the values: {decision.values})",
        "commands": commands,
        "targets": targets,
        "approved": request.risk.model_copy(update={"form": form | decision.values}),
    }
    return move.model_copy(update=changes)


def _fill(run: Run, name: str, value: str, submitter: Element | None) -> Command | None:
    fields = [
        each
        for each in run.observation.elements
        if name in (each.name, each.field) and (each.value is not None or each.checked is not None or each.input_type)
    ]
    fields = [each for each in fields if submitter and each.form == submitter.form] or fields
    if len(fields) != 1:
        raise ValueError(f"{name!r} is not one field that can be filled on this page.")
    field = fields[0]
    if field.checked is not None:
        return None if field.checked == (value.lower() in _YES) else Command(name="click", args={"ref": field.ref})
    action, argument = ("select", "option") if field.options else ("type", "text")
    return Command(name=action, args={"ref": field.ref, argument: value})
