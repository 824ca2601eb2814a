"""How far a run has come. It is read from the history alone, so it survives a resume."""

from collections.abc import Sequence
from enum import StrEnum, auto
from functools import cached_property

from pydantic import JsonValue

from ...controls import same_control
from ...links import page_address
from ...state import Candidate, Command, Element, Step


class Purpose(StrEnum):
    """Why a step was taken. The values are stored with the steps."""

    FOLLOW = auto()
    RETURN = auto()
    REVEAL = auto()
    SEARCH = auto()
    FILL = auto()
    PICK = auto()
    ADVANCE = auto()
    PRESS = auto()
    CONFIRM = auto()
    CREDENTIAL = auto()
    LOG_IN = auto()
    DISMISS = auto()
    WAIT = auto()

    def made(self, step: Step) -> bool:
        return step.purpose == self

    def by(self, action: str, what: str, /, **args: JsonValue) -> Candidate:
        intent = f'{_WORDING[self]} "{what[:80]}"'
        return Candidate(intent=intent, purpose=self.value, commands=[Command(name=action, args=args)])

    def click(self, element: Element) -> Candidate:
        return self.by("click", element.name or element.context, ref=element.ref)


_WORDING = {
    Purpose.FOLLOW: "Follow",
    Purpose.RETURN: "Go back to",
    Purpose.REVEAL: "Open",
    Purpose.SEARCH: "Search for",
    Purpose.FILL: "Fill in",
    Purpose.PICK: "Pick",
    Purpose.ADVANCE: "Go on with",
    Purpose.PRESS: "Press",
    Purpose.CONFIRM: "Confirm",
    Purpose.CREDENTIAL: "Give the login's",
    Purpose.LOG_IN: "Log in with",
    Purpose.DISMISS: "Dismiss",
    Purpose.WAIT: "Wait for",
}


def give_up(reason: str) -> Candidate:
    return Candidate(intent=f"Give up: {reason}", commands=[Command(name="give_up", args={"reason": reason})])


def finish(answer: str, quotes: Sequence[str]) -> Candidate:
    command = Command(name="finish", args={"answer": answer, "quotes": list(quotes)})
    return Candidate(intent=f'Answer "{answer[:80]}"', commands=[command])


def in_part(candidate: Candidate, part: int) -> Candidate:
    """Mark a candidate as serving a later task of the goal than the first."""
    marks = {"intent": f"{candidate.intent} (part {part + 1})", "part": part}
    return candidate.model_copy(update=marks) if part else candidate


class Progress:
    """The steps taken for one task."""

    def __init__(self, history: Sequence[Step], part: int) -> None:
        self.steps = [step for step in history if step.part == part]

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
