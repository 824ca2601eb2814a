"""A request as an interrupt's value, and a reply as a decision: in sira's shapes and in HumanInTheLoopMiddleware's."""

import json
from collections.abc import Mapping
from typing import Any, cast

from pydantic import JsonValue

from ..state import Command, Decision, Request

_ALLOWED = {
    "approval": ["approve", "edit", "reject"],
    "unknown_outcome": ["approve", "reject"],
    "question": ["respond", "reject"],
    "handover": ["approve", "respond", "reject"],
}


def interrupt_value(request: Request) -> dict[str, Any]:
    name = request.command.name
    return {
        **request.model_dump(mode="json"),
        "action_requests": [{"name": name, "args": _editable(request), "description": request.message}],
        "review_configs": [{"action_name": name, "allowed_decisions": _ALLOWED[request.kind]}],
    }


def decision_of(reply: Any, request: Request) -> Decision | None:
    """None for a reply that cannot be read."""
    if isinstance(reply, str) and request.kind in ("question", "handover"):
        return Decision(type="answer", message=reply)
    if isinstance(reply, bool):
        return Decision(type="approve" if reply else "reject")
    try:
        match reply:
            case Decision():
                return reply
            case {"decisions": [_]}:
                return decision_of(reply["decisions"][0], request)
            case {"type": "respond", "message": str(message)}:
                return Decision(type="answer", message=message)
            case {"type": "edit", "edited_action": _}:
                return _edit(Command.model_validate(reply["edited_action"]), request)
            case Mapping():
                given = cast(Mapping[str, object], reply)
                return Decision.model_validate({key: value for key, value in given.items() if value is not None})
            case _:
                return Decision.model_validate({"type": str(reply).strip().lower()})
    except ValueError:
        return None


def _editable(request: Request) -> dict[str, JsonValue]:
    """A reviewer edits `args`, so the form's values stand there beside the command's own."""
    return {**request.risk.form, **request.command.args}


def _edit(action: Command, request: Request) -> Decision:
    shown, form = _editable(request), request.risk.form
    changed = {key: value for key, value in action.args.items() if key not in shown or shown[key] != value}
    if action.name != request.command.name or (changed.keys() & request.command.args.keys()) - form.keys():
        args = {
            key: value for key, value in action.args.items() if key not in form or action.name != request.command.name
        }
        return Decision(type="edit", command=str(Command(name=action.name, args=args)))
    values = {key: value if isinstance(value, str) else json.dumps(value) for key, value in changed.items()}
    return Decision(type="edit", values=values) if values else Decision(type="approve")
