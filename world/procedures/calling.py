"""A procedure and its values as commands, each behind a check of its page."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import takewhile
from string import Template
from typing import NamedTuple, cast

from pydantic import JsonValue

from ...actions import EXPECT
from ...state import Command, Page, Step
from .finding import find, fitting
from .parameters import slot
from .pruning import sent_by
from .records import Line, Procedure, Target
from .shapes import has_shape, is_about, mark_of, plain_words
from .values import Value, listed, spelled

_AIMS = ("ref", "to")


class Call(NamedTuple):
    """A line with its values. There is no command where one of them is missing."""

    place: int  # of the line
    line: Line
    check: Command
    command: Command | None

    @property
    def commands(self) -> list[Command]:
        """A dialog has to be answered at once."""
        return [*[self.check] * (self.line.action != "dialog"), *filter(None, [self.command])]


def calls_of(procedure: Procedure, values: Mapping[str, Value]) -> list[Call]:
    calls: list[Call] = []
    for place, line in enumerate(procedure.lines):
        shows: list[JsonValue] = [each for name in line.shows for each in listed(values.get(name, []))[:1] if each]
        check = Command(name=EXPECT.name, args={"page": line.page, "about": shows})
        empty = [name for name in line.needs if not values.get(name)]
        if empty and line.fills and all(name in values and name not in procedure.judged for name in empty):
            continue
        if empty or line.by_hand:
            calls.append(Call(place, line, check, None))
            continue
        rounds = [{**values, line.each: each} for each in dict.fromkeys(listed(values[line.each]))] if line.each else []
        calls += [Call(place, line, check, _command(line, each, procedure)) for each in rounds or [values]]
    return calls


def sends_of(line: Line, values: Mapping[str, Value]) -> list[str]:
    given = {name: ", ".join(listed(value)) for name, value in values.items() if value}
    templates = [Template(each) for each in line.sends]
    return [each.substitute(given) for each in templates if any(slot(name) in each.template for name in given)]


def is_described(command: Command) -> bool:
    return any(isinstance(command.args.get(key), dict) for key in _AIMS)


def is_a_page_check(command: Command) -> bool:
    return command.name == EXPECT.name and "page" in command.args


def written(command: Command) -> Command:
    """As a model could write it."""
    aims = {key: str(Target.model_validate(aim)) for key in _AIMS if isinstance(aim := command.args.get(key), dict)}
    return Command(name=command.name, args={**command.args, **aims})


def check_page(check: Command, page: Page) -> None:
    """The ValueError says what differs."""
    if not has_shape(page.url, str(check.args["page"])):
        raise ValueError("this is not the kind of page on which the next step was done")
    for value in cast(list[str], check.args["about"]):
        if not is_about(value, page.url, page.title):
            raise ValueError(f"this page is not about {value!r}")


def aimed(command: Command, page: Page) -> Command | None:
    """With this page's refs. None if there is nothing to do. The ValueError says what differs."""
    args = dict(command.args)
    for key in (key for key in _AIMS if isinstance(args.get(key), dict)):
        if (element := find(Target.model_validate(args[key]), page)) is None:
            return None
        args[key] = element.ref
        if isinstance(option := args.get("option"), dict):
            args["option"] = next((each for each in element.options if mark_of(each) == option["mark"]), None)
            if args["option"] is None:
                raise ValueError(f'{element.role} "{element.name}" no longer has the option that was chosen')
    return Command(name=command.name, args=args)


def from_here(calls: Sequence[Call], page: Page, history: Sequence[Step]) -> list[Call]:
    """From the first page of the procedure that is this one, less what was just done on it.

    The ValueError says why it cannot start.
    """
    done, reasons = [step for step in history if step.result.ok], list[str]()
    for index, call in enumerate(calls):
        if index and not (call.line.arrives and call.place != calls[index - 1].place):
            continue
        with suppress(ValueError):
            check_page(call.check, page)
            if all(_may_be_skipped(each, call, done) for each in calls[:index]):
                left = _not_yet_done(calls[index:], done)
                try:
                    _try_the_first(left, page)
                except ValueError as error:
                    reasons.append(str(error))
                else:
                    return left
    raise ValueError(reasons[0] if reasons else "it cannot start on this page")


def is_done_by(call: Call, step: Step) -> bool:
    """With a value missing, any such action on such a control will do."""
    command, target = call.command, call.line.target
    if step.command.name != call.line.action or not has_shape(step.url, call.line.page):
        return False
    if command is None:
        return target is None or (step.target is not None and step.target.role == target.role)
    if target and isinstance(aim := command.args.get("ref"), dict):
        seen = Page(url=step.url, elements=[step.target] if step.target else [])
        bound = Target.model_validate(aim)
        if not fitting(bound.model_copy(update={"cells": [], "words": bound.words or "".join(bound.cells[:1])}), seen):
            return False
    entered = (key for key in ("text", "option", "keys") if isinstance(command.args.get(key), str | list))
    return all(plain_words(str(command.args[key])) == plain_words(str(step.command.args.get(key))) for key in entered)


def _may_be_skipped(call: Call, entry: Call, done: Sequence[Step]) -> bool:
    line = call.line
    only_leads_there = not (line.changes or line.fills) and set(line.needs) <= set(entry.line.shows)
    is_left_out = call.command is None and not line.changes
    return line.signs_in or only_leads_there or is_left_out or any(is_done_by(call, step) for step in done)


def _not_yet_done(calls: Sequence[Call], done: Sequence[Step]) -> list[Call]:
    page = calls[0].line.page
    visit = list(takewhile(lambda step: has_shape(step.url, page) and not _saved(step), reversed(done)))[::-1]
    here = list(takewhile(lambda call: call.line.page == page, calls))
    left: list[Call] = []
    for call in here:
        step = next((step for step in visit if is_done_by(call, step)), None)
        if step is None:
            left.append(call)
        else:
            visit.remove(step)
            left = [each for each in left if each.line.needs or each.line.fills or each.line.changes]
    return [*left, *calls[len(here) :]]


def _saved(step: Step) -> bool:
    return any(write.timing != "autosave" for write in sent_by(step))


def _try_the_first(calls: Sequence[Call], page: Page) -> None:
    if not calls:
        raise ValueError("all its steps are done")
    if calls[0].command is None:
        needs = ", ".join(calls[0].line.needs)
        raise ValueError(f"its next step needs {needs}" if needs else "its next step is for you to do")
    aimed(calls[0].command, page)


def _command(line: Line, values: Mapping[str, Value], procedure: Procedure) -> Command:
    texts = spelled(values)
    for name in line.needs:
        is_whole = slot(name) in (line.args.get("option"), line.args.get("path"))
        if listed(values[name])[1:] and not is_whole and not any(each.each == name for each in procedure.lines):
            raise ValueError(f"{name} takes one value")

    def filled(template: JsonValue) -> JsonValue:
        whole = next((values[name] for name in line.needs if template == slot(name)), None)
        if isinstance(whole, list) and len(whole) > 1:
            return [*whole]
        return Template(template).substitute(texts) if isinstance(template, str) else template

    args: dict[str, JsonValue] = {}
    for key, target in zip(_AIMS, (line.target, line.onto), strict=True):
        if target:
            value, words, *cells = (Template(t).substitute(texts) for t in (target.value, target.words, *target.cells))
            args[key] = target.model_copy(update={"value": value, "words": words, "cells": cells}).model_dump(
                mode="json"
            )
    return Command(name=line.action, args=args | {key: filled(each) for key, each in line.args.items()})
