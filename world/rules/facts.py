"""A command in its situation, reduced to the facts that a rule may test. Nothing typed, and no page text, is kept."""

import re
from dataclasses import dataclass

from ...state import ActionResult, Command, Element, Observation
from ..beliefs.names import HELD

# On a page only these explain a failure. A timeout or a server's error says nothing about the next try.
_PAGE_CAUSES = {
    "element is stale": "Use a ref from the current page.",
    "element is disabled": "Do what enables it first.",
    "element is covered": "Close what covers it first.",
    "element is read-only": "Use the control that sets it.",
    "a required field is empty": "Fill in the form first.",
}
_TIMEOUT = re.compile(r"time[ds]?[ -]?out", re.IGNORECASE)
_SLOTS = "XYZ"
_LONGEST_VERB = 5  # words; a longer text is no command, and may be anything


@dataclass(frozen=True)
class Case:
    verb: str
    facts: frozenset[str]  # an unknown fact is absent, so a rule that tests it abstains
    causes: frozenset[str]  # the facts of which a rule must test at least one


def case_of(command: Command, observation: Observation) -> Case | None:
    """None for a command about which nothing can be learned."""
    text = command.args.get("command")
    if isinstance(text, str):
        return _spoken(text, observation)
    return _on_page(command, observation) if "ref" in command.args else None


def accepted(case: Case, result: ActionResult) -> bool | None:
    """Whether the world took the command; None when its result proves neither."""
    if result.ok:
        # A browser lets the click through and keeps the form.
        return not ("a required field is empty" in case.facts and not (result.navigated or result.changed))
    return False if case.causes and not _TIMEOUT.search(result.error or "") else None


def remedy(facts: list[str]) -> str:
    return next((_PAGE_CAUSES[fact] for fact in facts if fact in _PAGE_CAUSES), "Change that first, or do otherwise.")


def _on_page(command: Command, observation: Observation) -> Case:
    element = observation.element(command.args["ref"])
    if element is None:
        return Case(command.name, frozenset({"element is stale"}), frozenset({"element is stale"}))
    fields = [other for other in observation.elements if other.form is not None and other.form == element.form]
    holds = {
        "element is disabled": element.disabled,
        "element is covered": element.covered,
        "element is read-only": element.readonly,
        "a required field is empty": element.submits and any(_unfilled(field, fields) for field in fields),
    }
    causes = frozenset(fact for fact, true in holds.items() if true)
    # A page may put anything in a role.
    role = {f"role is {element.role}"} if re.fullmatch(r"[a-z]{1,16}", element.role) else set[str]()
    return Case(command.name, causes | role, causes)


def _unfilled(field: Element, form: list[Element]) -> bool:
    if not field.required or field.disabled:
        return False
    if field.checked is None:
        return not field.value
    return not any(other.checked for other in form if other is field or (field.field and other.field == field.field))


def _spoken(text: str, observation: Observation) -> Case | None:
    """In a text world the elements are what has been seen: places, things, and the agent's own status."""
    # Of like-named things, the nearest is meant.
    known = sorted((e for e in observation.elements if e.role != "status"), key=lambda e: e.landmark == "here")
    named = {element.name: element for element in known}
    names = "|".join(re.escape(name) for name in sorted(named, key=len, reverse=True)) or "(?!)"
    parts = re.split(rf"(?<!\w)({names})(?!\w)", " ".join(text.lower().split()))
    arguments = dict(zip(_SLOTS, (named[name] for name in parts[1::2]), strict=False))
    verb = "".join(words + slot for words, slot in zip(parts[::2], [*arguments, ""], strict=False))
    if len(parts[1::2]) > len(_SLOTS) or len(verb.split()) > _LONGEST_VERB or re.search(r"[^a-zXYZ/ ]", verb):
        return None
    facts = {f"{e.name} is {e.value}" for e in observation.elements if e.role == "status" and e.value}
    for slot, element in arguments.items():
        facts |= {f"{slot} is a {element.role}", f"{slot} is of kind {element.field}"}
        facts.add(f"{slot} is {'' if element.context == HELD else 'not '}held")
        if element.landmark:
            facts.add(f"{slot} is {element.landmark}")
        if element.value:
            facts.add(f"{slot} is {element.value}")
        for other_slot, other in arguments.items():
            if element.role == "thing" and other.role == "place":
                inside = any(e.name == element.name and e.context == other.name for e in known)
                facts.add(f"{slot} is {'' if inside else 'not '}in {other_slot}")
    return Case(verb, frozenset(facts), frozenset(facts))
