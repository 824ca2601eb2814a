"""The task sentence."""

import re
from dataclasses import dataclass

_TREATMENTS = {"clean": "clean", "heat": "heat", "hot": "heat", "cool": "cool"}
_FORMS = (
    r"(?P<treat>clean|heat|cool) some (?P<thing>\w+) and put it (?:in|on) (?P<place>\w+)",
    r"put (?:an?|some) (?:(?P<treat>clean|hot|cool) )?(?P<thing>\w+) (?:in|on) (?P<place>\w+)",
    r"(?:put|find) (?P<two>two) (?P<thing>\w+) (?:and put them )?(?:in|on) (?P<place>\w+)",
    r"(?:look at|examine) (?:the )?(?P<thing>\w+) (?:under|with) the (?P<lamp>\w+)",
)


@dataclass(frozen=True)
class Goal:
    thing: str
    place: str = ""
    treatment: str = ""
    lamp: str = ""
    count: int = 1


def task_in(text: str) -> str:
    """From the opening, or from the grammar that will print it."""
    found = re.search(r'Your task is to: ([^"\n]*)', text)
    return found[1].strip() if found else ""


def parse_goal(task: str) -> Goal | None:
    for form in _FORMS:
        if found := re.fullmatch(form, task.lower().rstrip(".")):
            parts = {name: value for name, value in found.groupdict().items() if value}
            treatment = _TREATMENTS.get(parts.get("treat", ""), "")
            return Goal(parts["thing"], parts.get("place", ""), treatment, parts.get("lamp", ""), 1 + ("two" in parts))
    return None
