"""Each step of a run as lines of the script."""

from bisect import bisect
from collections.abc import Sequence
from typing import Any, cast
from urllib.parse import urlsplit

from ...actions import ASK, DATA_NAMES, HAND_OVER
from ...errors import SetupError
from ...state import Element, Step, Write
from ...tools.browser.acting.addresses import absolute_url
from ...tools.browser.acting.catalogue import ACTIONS, checked_arguments
from ...tools.browser.acting.keyboard import parse_keys, parse_modifiers
from ...world.procedures.finding import COUNTING_ROLES
from ...world.procedures.learning import Learned
from ...world.procedures.pruning import pruned
from ...world.procedures.records import Line, Target
from ...world.procedures.shapes import without_count
from .saves import LateSave

_NEW_TAB = "opened and switched to tab"


def worth_repeating(steps: Sequence[Step], read_at: Sequence[str]) -> dict[int, Step]:
    """By their places in the run."""
    if used := sorted({step.command.name for step in steps if step.result.ok} & DATA_NAMES):
        raise SetupError(
            f"This run cannot be exported: it used {' and '.join(used)}, and a script has no tables and opens no "
            "files. `sira replay` can repeat it."
        )
    for step in steps:
        if step.result.unknown:
            raise SetupError(f"This run cannot be exported: the outcome of {step.command} is unknown.")
    kept = {at: step for at, step in pruned(steps, read_at, keeps_idle=True).items() if step.command.name != ASK.name}
    for name in {step.command.name for step in kept.values()} - {HAND_OVER.name, *(each.name for each in ACTIONS)}:
        raise SetupError(f"This run cannot be exported: a script cannot call your tool {name!r}.")
    return kept


def step_lines(start: str, learned: Learned, places: Sequence[int], saves: Sequence[LateSave]) -> list[str]:
    """`places` are those of the procedure's steps in the run."""
    # Playwright must know a dialog's answer before the action that opens it, so the two are one group.
    groups: list[list[Step]] = [[]]
    firsts: list[int] = []
    actions: list[list[str]] = [[]]
    checks: list[list[str]] = [[]]
    done, earlier, judged = 0, list[str](), learned.procedure.judged
    for line, steps in zip(learned.procedure.lines, learned.steps, strict=True):
        is_judged = line.by_hand or any(name in judged for name in line.needs)
        if line.action != "dialog":
            groups.append([])
            firsts.append(places[done])
            checks.append(_checks(line, [*dict.fromkeys(earlier)] if is_judged else []))
            actions.append(_actions(line, steps, judged))
        groups[-1] += steps
        earlier += [name for name in line.needs if not line.signs_in and name not in judged]
        done += len(steps)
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
        lines += checks[number]
        lines += _preparations(group, list(caused.values()))
        for name, write in caused.items():
            lines.append(f"{name} = {_call('site.next_save', write.method, urlsplit(write.url).path)}")
        lines += actions[number]
        lines += ["site.follow_new_tab()" for step in group if step.result.summary.startswith(_NEW_TAB)]
        lines += [f"site.await_save({name})" for name in due]
    return lines


def _checks(line: Line, picked_for: Sequence[str]) -> list[str]:
    page = [_call("site.at", line.page, *line.shows)] if line.page else []
    return [*page, _call("site.picked_for", *picked_for)] if picked_for else page


def _actions(line: Line, steps: Sequence[Step], judged: Sequence[str]) -> list[str]:
    """What was picked by judgement is written out as it was."""
    if line.each and line.each not in judged:
        return [f"for _ in site.each({line.each!r}):", *(f"    {each}" for each in _action(steps[0], line, judged))]
    between = ["site.settle()"]
    return [each for step in steps for each in (*_action(step, line, judged), *between)][:-1]


def _preparations(group: Sequence[Step], saves: Sequence[Write]) -> list[str]:
    risks = [step.risk.target or step.risk.reason for step in group if step.risk]
    risks += [write.control or write.url for write in saves]
    lines = [f"site.irreversible({risk!r})  # CANNOT BE UNDONE" for risk in risks[:1]]
    for step in group:
        if step.command.name == "dialog":
            args = checked_arguments("dialog", step.command.args)
            lines.append(_call("site.answer_dialog", args["accept"], *([args["text"]] if "text" in args else [])))
    return lines


def _action(step: Step, line: Line, judged: Sequence[str]) -> list[str]:
    name = step.command.name
    if name == HAND_OVER.name:
        return [_call("site.hand_over", str(step.command.args.get("reason", "")))]
    args = checked_arguments(name, step.command.args)
    control = _place(step, args["ref"], step.target, line.target) if "ref" in args else ""

    def given(key: str) -> str:
        """As the script's values have it, if it is made of them."""
        template = line.args.get(key)
        used = [each for each in line.needs if isinstance(template, str) and f"${{{each}" in template]
        if not used or any(each in judged for each in used):
            return _literals(args[key]) if isinstance(args[key], list) else repr(args[key])
        return f"*site.values({used[0]!r})" if isinstance(args[key], list) else f"site.filled({template!r})"

    match name:
        case "navigate":
            args["url"] = absolute_url(args["url"], step.url) if "://" in args["url"] else step.url_after
            return [f"site.goto({given('url')})"]
        case "click":
            how = {"button": args.get("button"), "modifiers": parse_modifiers(args.get("keys", ""))}
            return [f"{control}.click({', '.join(f'{key}={value!r}' for key, value in how.items() if value)})"]
        case "hover" | "double_click":
            return [f"{control}.{name.replace('double_', 'dbl')}()"]
        case "type":
            return [f"site.type({control}, {given('text')})"]
        case "edit":
            return [f"site.edit({control}, {args['old']!r}, {given('text')})"]
        case "select":
            return [f"site.select({control}, {given('option')})"]
        case "upload":
            return [f"site.upload({control}, {given('path')})"]
        case "drag":
            return [f"site.drag({control}, {_place(step, args['to'], step.onto, line.onto)})"]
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


def _place(step: Step, given: object, element: Element | None, target: Target | None) -> str:
    if isinstance(given, tuple):
        return repr(cast(object, given))
    if element is None or target is None:
        raise SetupError(f"This run cannot be exported: the journal does not say what {step.command} acted on.")
    if target.value:
        frame = f", frame={target.frame!r}" if target.frame else ""
        return f"site.find_named({element.role!r}, site.filled({target.value!r}){frame})"
    address = urlsplit(element.href or "")
    near = element.context.rpartition(" ")[0] if element.context.endswith("…") else element.context
    if target.cells:
        cells = ", ".join(f"site.filled({each!r})" for each in target.cells)
        return f"site.find({element.role!r}, {element.name!r}, cells=[{cells}])"
    details = {
        "field": element.field,
        "href": ""
        if target.words
        else address._replace(scheme="", netloc="", path=address.path.rpartition("/")[2]).geturl(),
        "leads_to": target.leads_to if element.href else "",
        "near": near,
        "is_a_row": bool(target.words and (target.name or target.mark)),
        "nth": element.twin[0] if element.twin else 0,
    }
    keywords = "".join(f", {key}={value!r}" for key, value in details.items() if value)
    is_counted = element.role in COUNTING_ROLES and not target.words
    return f"site.find({element.role!r}, {without_count(element.name) if is_counted else element.name!r}{keywords})"


def _call(function: str, *arguments: Any) -> str:
    return f"{function}({_literals(arguments)})"


def _literals(values: Sequence[Any]) -> str:
    return ", ".join(map(repr, values))
