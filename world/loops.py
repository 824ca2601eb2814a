"""Telling a loop from progress. Pressing "next month" six times is progress: each press starts from a new state."""

from collections import Counter

from ..state import Command, Element, Step
from .elements import action_key, destination

_REFUSALS_UNTIL_STUCK = 3
_WAITS_ALLOWED = 5
_WARNINGS_SHOWN = 5

_Key = tuple[str, str]


class Loops:
    """A move may be repeated once since the last new one. That catches a cycle of any period on its second lap."""

    def __init__(self) -> None:
        self._tried: set[_Key] = set()
        self._repeats: Counter[_Key] = Counter()
        self._useless: dict[_Key, str] = {}
        self._refusals = 0

    @property
    def stuck(self) -> bool:
        return self._refusals >= _REFUSALS_UNTIL_STUCK

    def learn(self, step: Step) -> None:
        if step.refused:
            self._refusals += step.refused_by == "loop"
            return
        key = _key(step.command, step.target, step.url, step.state)
        if key in self._tried:
            self._repeats[key] += 1
        else:
            self._tried.add(key)
            self._repeats.clear()
        if step.result.document:  # `read` now has more to search
            self._useless.clear()
        if did_nothing(step):
            self._useless[step.state, key[1]] = _describe(step)
        elif step.result.ok and not self._repeats:
            self._refusals = 0

    def objection(self, command: Command, target: Element | None, url: str, state: str) -> str | None:
        key = _key(command, target, url, state)
        if (state, key[1]) in self._useless:
            return "it did nothing when it was tried in this very state"
        if self._repeats[key] >= (_WAITS_ALLOWED if command.name == "wait" else 1):
            return "it would go round the same loop again"
        return None

    def warnings(self, state: str) -> list[str]:
        useless = [
            f"Did nothing here, so do not try it again: {what}"
            for (at, _), what in self._useless.items()
            if at == state
        ]
        circling = ["You are repeating earlier steps. Change your approach."] if self._repeats.total() > 1 else []
        return useless[-_WARNINGS_SHOWN:] + circling


def did_nothing(step: Step) -> bool:
    result = step.result
    inert = result.ok and not (result.changed or result.navigated or result.wrote or result.output or result.tables)
    return inert and step.state == step.state_after and step.command.name != "wait"


def _key(command: Command, target: Element | None, url: str, state: str) -> _Key:
    # A clock or an advert makes every state new, so moves between pages go by address alone.
    travels = command.name in ("back", "forward") or destination(command, target, url)
    return url if travels else state, action_key(command, target)


def _describe(step: Step) -> str:
    return f"{step.command} on {step.target.role} {step.target.name!r}" if step.target else str(step.command)
