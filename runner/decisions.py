"""Which request a decision answers, and who may make it."""

from collections.abc import Sequence

from ..errors import SetupError
from ..journal.events import Event, Finished
from ..state import Request

_USUAL_FLAGS = {"question": "--answer TEXT"}
_OTHER_FLAGS = {"approval": "--allow, --harmless or --reject", "unknown_outcome": "--retry or --reject"}


def awaited_request(events: Sequence[Event]) -> Request | None:
    """The one that the run last paused at, unless it has ended since."""
    return next((event.result.request for event in reversed(events) if isinstance(event, Finished)), None)


def check_request(events: Sequence[Event], request_id: str) -> None:
    """An id stays good until the next question, so that a command can be given again after a crash."""
    asked = [request for event in events if isinstance(event, Finished) and (request := event.result.request)]
    if asked and asked[-1].id == request_id:
        return
    known = "was answered before" if any(request.id == request_id for request in asked) else "is not this run's"
    awaited = awaited_request(events)
    now = f"It waits for {awaited.id or 'another'}: resume it with no decision to see that." if awaited else ""
    raise SetupError(f"Nothing was decided: the request {request_id!r} {known}. {now}")


def is_covered_by_yes(request: Request | None) -> bool:
    """A repeat and an unknown outcome need a person's own word."""
    return request is not None and request.kind == "approval" and not (request.write and request.write.repeats)


def question_of(request: Request) -> str:
    """In the first release a request had no id, and its message did not say what it was about."""
    if request.id or not request.risk.target:
        return request.message
    values = (" ".join(f"{name}: {value}".split()) for name, value in request.risk.form.items())
    return "\n".join([request.message, f"{request.risk.target} at {request.risk.url}", *values])


def resume_command(run_id: str, request: Request) -> str:
    checked = f" --request {request.id}" if request.id else ""  # an earlier release gave none
    return f"sira resume {run_id} {_USUAL_FLAGS.get(request.kind, '--approve')}{checked}"


def other_flags(request: Request) -> str:
    return _OTHER_FLAGS.get(request.kind, "--reject")
