"""begin: start a run. A thread's state still holds its last one, which is cleared here."""

from typing import Any, cast

from ..runtime.parts import Parts
from ..runtime.run import Run
from ..state import State

_BLANK: dict[str, Any] = {
    **dict.fromkeys(("page", "steps", "findings", "choice", "move", "request", "decision", "ending", "result")),
    **{"belief": "", "checklist": [], "candidates": []},
}


def begin(state: State, parts: Parts, run: Run) -> State:
    return cast(State, {key: blank for key, blank in _BLANK.items() if state.get(key)})
