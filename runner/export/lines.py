"""Each step of a run as lines of the script."""

from bisect import bisect
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast
from urllib.parse import urlsplit

from ...actions import HAND_OVER, OWN_ACTIONS
from ...errors import SetupError
from ...state import Command, Element, Step, Write
from ...tools.browser.acting.addresses import absolute_url
from ...tools.browser.acting.catalogue import ACTIONS, checked_arguments
from ...tools.browser.acting.keyboard import parse_keys, parse_modifiers
from ..job import Job
from ..replay.saves import LateSave

_ONLY_LOOKING = (OWN_ACTIONS - {HAND_OVER.name}) | {"read"}
_NEW_TAB = "opened and switched to tab"


def step_lines(start: str, steps: Sequence[Step], saves: Sequence[LateSave], job: Job) -> list[str]:
    # Playwright must know a dialog's answer before the action that opens it, so the two are one group.
    groups: list[list[Step]] = [[]]
    firsts: list[int] = []
    for index, step in _worth_repeating(steps).items():
        if step.command.name != "dialog":
            groups.append([])
            firsts.append(index)
        groups[-1].append(step)
    grouped = {
        f"save_{number}": LateSave(save.write, bisect(firsts, save.cause), bisect(firsts, save.latest))
        for number, save in enumerate(saves, start=1)
    }
    lines = [*_preparations(groups[0], []), f"site.goto({start!r})"]
    for number, group in enumerate(groups[1:], start=1):
        caused = {name: save.write for name, save in grouped.items() if save.cause == number}
        due = [name for name, save in grouped.items() if save.latest == number and save.cause]
        lines += ["", f"site.step({f'{number}. {group[0].intent[:100]}'!r})"]
        if any(step.result.navigated for step in group):  # leaving may lose a save, or be what sets it off
            lines += [f"site.await_save({name}, or_go_on=True)" for name in due if name not in caused]
        lines += _preparations(group, list(caused.values()))
        for name, write in caused.items():
            lines.append(f"{name} = {_call('site.next_save', write.method, urlsplit(write.url).path)}")
        lines += _action(group[0], job)
        lines += ["site.follow_new_tab()" for step in group if step.result.summary.startswith(_NEW_TAB)]
        lines += [f"site.await_save({name})" for name in due]
    return lines


def _worth_repeating(steps: Sequence[Step]) -> dict[int, Step]:
    kept: dict[int, Step] = {}
    strayed = False
    for index, step in enumerate(steps):
        name = step.command.name
        if step.result.unknown:
            raise SetupError(f"This run cannot be exported: the outcome of {step.command} is unknown.")
        if step.refused or not step.result.ok or name in _ONLY_LOOKING:
            strayed = strayed or step.result.navigated
        elif name in ("back", "forward") and strayed:  # the script's history lacks the page that failed
            kept[index] = step.model_copy(update={"command": Command(name="navigate", args={"url": step.url_after})})
        elif name == HAND_OVER.name or any(name == action.name for action in ACTIONS):
            kept[index] = step
        else:
            raise SetupError(f"This run cannot be exported: a script cannot call your tool {name!r}.")
    return kept


def _preparations(group: Sequence[Step], saves: Sequence[Write]) -> list[str]:
    risks = [step.risk.target or step.risk.reason for step in group if step.risk]
    risks += [write.control or write.url for write in saves]
    lines = [f"site.irreversible({risk!r})  # CANNOT BE UNDONE" for risk in risks[:1]]
    for step in group:
        if step.command.name == "dialog":
            args = checked_arguments("dialog", step.command.args)
            lines.append(_call("site.answer_dialog", args["accept"], *([args["text"]] if "text" in args else [])))
    return lines


def _action(step: Step, job: Job) -> list[str]:
    name = step.command.name
    if name == HAND_OVER.name:
        return [_call("site.hand_over", str(step.command.args.get("reason", "")))]
    args = checked_arguments(name, step.command.args)
    control = _place(step, args["ref"], step.target) if "ref" in args else ""
    match name:
        case "navigate":
            return [_call("site.goto", absolute_url(args["url"], step.url))]
        case "click":
            how = {"button": args.get("button"), "modifiers": parse_modifiers(args.get("keys", ""))}
            return [f"{control}.click({', '.join(f'{key}={value!r}' for key, value in how.items() if value)})"]
        case "hover" | "double_click":
            return [f"{control}.{name.replace('double_', 'dbl')}()"]
        case "type":
            return [f"site.type({control}, {args['text']!r})"]
        case "edit":
            return [f"site.edit({control}, {_literals([args['old'], args['text']])})"]
        case "select":
            return [f"site.select({control}, {_literals(args['option'])})"]
        case "upload":
            return [f"site.upload({control}, {_literals([_uploaded(path, job) for path in args['path']])})"]
        case "drag":
            return [f"site.drag({control}, {_place(step, args['to'], step.onto)})"]
        case "scroll":
            return [f"site.scroll({args['direction']!r}{control and ', '}{control})"]
        case "press":
            chords = ("+".join([*chord.modifiers, chord.key]) for chord in parse_keys(args["keys"]))
            return [_call("site.page.keyboard.press", chord) for chord in chords]
        case "click_at":
            return [_call("site.page.mouse.click", args["x"], args["y"])]
        case "back" | "forward":
            return [f'site.page.go_{name}(wait_until="commit")']
        case "wait":
            return [_call("site.page.wait_for_timeout", 1000 * args["seconds"])]
        case "switch_tab":
            return [_call("site.switch_tab", args["index"])]
        case "close_tab":
            return [f"site.context.pages[{args['index']!r}].close()"]
        case _:
            return ['site.page.set_viewport_size({"width": 1920, "height": 1080})']


def _place(step: Step, given: object, element: Element | None) -> str:
    if isinstance(given, tuple):
        return repr(cast(object, given))
    if element is None:
        raise SetupError(f"This run cannot be exported: the journal does not say what {step.command} acted on.")
    address = urlsplit(element.href or "")
    near = element.context.rpartition(" ")[0] if element.context.endswith("…") else element.context
    details = {
        "field": element.field,
        "href": address._replace(scheme="", netloc="", path=address.path.rpartition("/")[2]).geturl(),
        "near": near,
        "nth": element.twin[0] if element.twin else 0,
    }
    keywords = "".join(f", {key}={value!r}" for key, value in details.items() if value)
    return f"site.find({element.role!r}, {element.name!r}{keywords})"


def _uploaded(written: str, job: Job) -> str:
    """The agent may name a file that was offered to it by its name alone."""
    offered = [Path(path) for path in cast(list[str], job.browser.get("upload_paths", []))]
    paths = [*(path for path in offered if path.name == written), *(path / written for path in offered)]
    return next((str(path) for path in paths if path.is_file()), written)


def _call(function: str, *arguments: Any) -> str:
    return f"{function}({_literals(arguments)})"


def _literals(values: Sequence[Any]) -> str:
    return ", ".join(map(repr, values))
