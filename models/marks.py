"""Steps that the first release stored have no `purpose` or `part`: it kept both in the wording of the intent."""

import re

from ..state import Step

REPLAYED = "replay:"  # leads the purpose of a step that a replay repeated
_OPENINGS = {
    "Follow ": "follow",
    "Go back to ": "return",
    "Open ": "reveal",
    "Search for ": "search",
    "Fill in ": "fill",
    "Pick ": "pick",
    "Go on with ": "advance",
    "Press ": "press",
    "Confirm ": "confirm",
    "Give the login's ": "credential",
    "Log in with ": "log_in",
    "Dismiss ": "dismiss",
    "Wait for ": "wait",
}


def with_marks(step: Step) -> Step:
    """The step as it would be recorded today."""
    if step.purpose or step.part:
        return step
    intent = step.intent.removeprefix("Replay: ")
    purpose = next((purpose for opening, purpose in _OPENINGS.items() if intent.startswith(opening)), "")
    part = re.search(r" \(part (\d+)\)$", intent)
    marks = {"purpose": REPLAYED * (intent != step.intent) + purpose, "part": int(part[1]) - 1 if part else 0}
    return step.model_copy(update=marks)
