"""How far a run has come. It is read from the history alone, so it survives a resume."""

import re
from collections.abc import Sequence
from enum import StrEnum
from functools import cached_property

from pydantic import JsonValue

from ...links import page_address
from ...state import Candidate, Command, Element, Step

_PART = re.compile(r" \(part (\d+)\)$")


class Purpose(StrEnum):
    """Each intention starts with one of these, which is how a past step's purpose is known."""

    FOLLOW = "Follow"
    RETURN = "Go back to"
    REVEAL = "Open"
    SEARCH = "Search for"
    FILL = "Fill in"
    PICK = "Pick"
    ADVANCE = "Go on with"
    PRESS = "Press"
    CONFIRM = "Confirm"
    CREDENTIAL = "Give the login's"
    LOG_IN = "Log in with"
    DISMISS = "Dismiss"
    WAIT = "Wait for"

    def made(self, step: Step) -> bool:
        return step.intent.startswith(f"{self} ")

    def by(self, action: str, what: str, /, **args: JsonValue) -> Candidate:
        return Candidate(intent=f'{self} "{what[:80]}"', commands=[Command(name=action, args=args)])

    def click(self, element: Element) -> Candidate:
        return self.by("click", element.name or element.context, ref=element.ref)


def give_up(reason: str) -> Candidate:
    return Candidate(intent=f"Give up: {reason}", commands=[Command(name="give_up", args={"reason": reason})])


def finish(answer: str, quotes: Sequence[str]) -> Candidate:
    command = Command(name="finish", args={"answer": answer, "quotes": list(quotes)})
    return Candidate(intent=f'Answer "{answer[:80]}"', commands=[command])


def in_part(candidate: Candidate, part: int) -> Candidate:
    """Mark an intention as serving a later task of the goal than the first."""
    return candidate.model_copy(update={"intent": f"{candidate.intent} (part {part + 1})"}) if part else candidate


def part_of(step: Step) -> int:
    marked = _PART.search(step.intent)
    return int(marked[1]) - 1 if marked else 0


def same_control(one: Element | None, other: Element) -> bool:
    """Refs change when a page is drawn again."""
    if one is None or (one.role, one.name, one.field) != (other.role, other.name, other.field):
        return False
    return bool(one.field) or one.context == other.context


class Progress:
    """The steps taken for one task."""

    def __init__(self, history: Sequence[Step], part: int) -> None:
        self.steps = [step for step in history if part_of(step) == part]

    def made(self, *purposes: Purpose) -> list[Step]:
        return [step for step in self.steps if any(purpose.made(step) for purpose in purposes)]

    def tried(self, element: Element, *purposes: Purpose) -> bool:
        return any(same_control(step.target, element) for step in (self.made(*purposes) if purposes else self.steps))

    @cached_property
    def last(self) -> Step | None:
        """The latest step other than waiting or clearing the way."""
        return next((s for s in reversed(self.steps) if not (Purpose.WAIT.made(s) or Purpose.DISMISS.made(s))), None)

    @cached_property
    def on_this_form(self) -> list[Step]:
        """The steps since the last one that did anything but enter a value."""
        entering = (Purpose.FILL, Purpose.PICK, Purpose.CREDENTIAL, Purpose.WAIT, Purpose.DISMISS)
        others = [index for index, step in enumerate(self.steps) if not any(purpose.made(step) for purpose in entering)]
        return self.steps[others[-1] + 1 :] if others else self.steps

    @cached_property
    def addresses(self) -> set[str]:
        """Those visited, and those that were tried and led elsewhere or nowhere."""
        logins = [index for index, step in enumerate(self.steps) if Purpose.LOG_IN.made(step)]
        steps = self.steps[logins[-1] if logins else 0 :]  # a login opens what was closed before
        urls = {url for step in steps for url in (step.url, step.url_after, str(step.command.args.get("url", "")))}
        urls |= {step.target.href or "" for step in steps if step.target and step.result.ok}
        return {page_address(url) for url in urls if url}
