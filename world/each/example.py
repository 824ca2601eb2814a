"""Among a run's latest steps, those that were done for one row."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...actions import FILLING, LOOKING
from ...state import Step
from ..procedures.pruning import sent_by
from .pointing import Pointer, Pointing

_TRAVEL = ("navigate", "back", "forward", "switch_tab", "close_tab")


class Example(NamedTuple):
    row: int
    start: str  # the address that its steps begin at
    is_in_a_list: bool  # so another row may be on another page
    steps: list[Step]
    earlier: dict[int, list[Step]]  # what was done for other rows before it


@dataclass
class _Episode:
    rows: frozenset[int] | None
    steps: list[Step] = field(default_factory=list[Step])
    first_end: int = 0  # how many of them its first stretch has


def example_in(steps: Sequence[Step], now: Step, pointing: Pointing, *, takes: bool) -> Example | None:
    """The steps have no dead ends, and `now` stands for a look at the present page."""
    steps = _after_signing_in(steps)
    pointers = {id(step): pointing.of(step) for step in [*steps, now]}
    stretches = _stretches(steps, takes=takes)
    tail = [*stretches.pop(), *[now] * takes]
    episodes: list[_Episode] = []
    for stretch in stretches:
        _add(episodes, stretch, pointers)
    if takes or not any(each.rows for each in episodes) or any(step.result.wrote for step in tail):
        enters_anew = any((each := pointers[id(step)]) and each.by in ("opens", "in") for step in tail)
        _add(episodes, tail, pointers, stands_alone=enters_anew)
    if not episodes or not (last := episodes[-1]).rows:
        return None
    done: dict[int, list[Step]] = {}
    for episode in episodes:  # of equal rows, each has its turn
        if episode.rows:
            row = min(episode.rows - done.keys() or episode.rows)
            done[row] = [*done.pop(row, []), *episode.steps]
    row = next(reversed(done))
    del done[row]
    start, is_in_a_list, body = _opened(last, row, pointers)
    return Example(row, start, is_in_a_list, [step for step in body if step is not now], done)


def _after_signing_in(steps: Sequence[Step]) -> Sequence[Step]:
    """A password that is sent in a write belongs to a new account."""
    for at, step in reversed(list(enumerate(steps))):
        if step.target and step.target.input_type == "password":
            sends = (end for end in range(at, len(steps)) if _may_send(steps[end]))
            if (end := next(sends, None)) is not None and not sent_by(steps[end]):
                return steps[end + 1 :]
    return steps


def _may_send(step: Step) -> bool:
    is_pressed = step.command.name == "press" or (step.target is not None and step.target.role == "button")
    return is_pressed or str(step.command.args.get("text")).endswith("\n")


def _stretches(steps: Sequence[Step], *, takes: bool) -> list[list[Step]]:
    """Each but the last ends with a write. Where nothing is held, as with a basket, the last click stands for one."""
    ends = [step for step in steps if sent_by(step)]
    clicks = [step for step in steps if step.command.name == "click" and step.result.wrote]
    ends = ends or [step for step in clicks if not takes and _deed(step) == _deed(clicks[-1])]
    stretches: list[list[Step]] = [[]]
    for step in steps:
        stretches[-1].append(step)
        stretches += [[]] if any(step is each for each in ends) else []
    return stretches


def _deed(step: Step) -> tuple[str, str]:
    return step.command.name, step.target.name if step.target else ""


def _filled_by(steps: Sequence[Step]) -> set[tuple[str, str]]:
    return {_deed(step) for step in steps if step.command.name in FILLING}


def _add(
    episodes: list[_Episode], steps: list[Step], pointers: dict[int, Pointer | None], *, stands_alone: bool = False
) -> None:
    """A stretch goes on with the episode before it, unless it is about another row or does the same again."""
    rows, last = _rows_of([pointers[id(step)] for step in steps]), episodes[-1] if episodes else None
    if last and last.rows and steps and not stands_alone:
        shared = last.rows if rows is None else last.rows & rows
        is_again = any(sent_by(each) and _deed(each) == _deed(steps[-1]) for each in last.steps)
        adds_to_it = rows is not None and len(rows) == 1 and not _filled_by(steps) & _filled_by(last.steps)
        if shared and (not is_again or adds_to_it):
            last.rows, last.steps = shared, [*last.steps, *steps]
            return
    if steps:
        episodes.append(_Episode(rows, list(steps), len(steps)))


def _rows_of(pointers: Sequence[Pointer | None]) -> frozenset[int] | None:
    """By the last sure sign, else by the most values."""
    found = [each for each in pointers if each]
    sure = [each for each in found if each.is_sure]
    rows = sure[-1].rows if sure else frozenset(row for each in found for row in each.rows)
    votes = {row: sum(row in each.rows for each in found) for row in rows}
    most = max(votes.values(), default=0)
    return frozenset(row for row in rows if votes[row] == most) or None


def _opened(episode: _Episode, row: int, pointers: dict[int, Pointer | None]) -> tuple[str, bool, list[Step]]:
    """Where it starts, whether that is in a list, and the steps from there."""
    steps, first, how = episode.steps, episode.first_end - 1, ""
    for at in reversed(range(episode.first_end)):
        step, pointer = steps[at], pointers[id(steps[at])]
        if pointer and row in pointer.rows:
            if pointer.by == "opens" and (address := _address_of(step)):
                return address, False, steps[at + 1 :]
            first, how = at, pointer.by
        elif how and ((pointer and pointer.is_sure) or step.command.name in _TRAVEL or step.result.tables):
            break
    if steps[first].command.name == "navigate":
        return steps[first].url_after, False, steps[first + 1 :]
    is_in_a_list = how in ("in", "opens")
    while first and not is_in_a_list and _prepares(steps[first - 1], steps[first].url):
        first -= 1
    return steps[first].url, is_in_a_list, steps[first:]


def _address_of(step: Step) -> str:
    """Empty where opening it is a deed, or where it carries what only this page knew."""
    href = step.target.href or "" if step.target else ""
    if sent_by(step) or step.opened_dialog or (href and step.url == step.url_after and not step.result.navigated):
        return ""
    return "" if re.search(r"[?&][^=]*(nonce|token|csrf)[^=]*=", href, re.IGNORECASE) else href or step.url_after


def _prepares(step: Step, page: str) -> bool:
    """Such as opening the dialog that the row's values go into."""
    is_on_it = step.url == step.url_after == page and not (step.result.navigated or step.result.tables)
    return is_on_it and step.command.name in ("click", "double_click", "press", *FILLING, *LOOKING)
