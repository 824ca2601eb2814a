"""Whether code alone can tell that a task is done."""

from collections.abc import Sequence

from ..state import Step
from .sightings import says, tokens

_TELLING = 3  # characters of a value that is not a number


def is_confirmed(checklist: Sequence[str], steps: Sequence[Step]) -> bool:
    """The last write was as foretold, and each condition names a value that such a write carried, or its place."""
    writes = [write for step in steps for write in step.writes if write.timing != "unprompted"]
    if not checklist or not writes or not (writes[-1].confirmed and writes[-1].fate == "sent"):
        return False
    carried = [
        part
        for write in writes
        if write.confirmed and write.fate == "sent"
        for name in write.changed
        for part in [write.fields.get(name, ""), *write.fields.get(name, "").split(", ")]
        if len("".join(tokens(part))) >= _TELLING or part.isdigit()
    ]
    places = [text for write in writes if write.confirmed for text in (write.title, write.url, *write.records)]
    others = [condition for condition in checklist if not any(says(condition, value) for value in carried)]
    return others != list(checklist) and all(
        any(says(place, each.partition(": ")[2]) for place in places) for each in others
    )
