"""A run's steps without its dead ends."""

from collections.abc import Collection, Sequence

from ...actions import EXTRACT, FILLING, FINISH, LOOK, QUERY, SCAN
from ...links import looks_read_only
from ...state import Step, Write
from ..loops import did_nothing
from .shapes import places_of

_ONLY_LOOKING = {LOOK.name, SCAN.name, EXTRACT.name, QUERY.name, FINISH.name, "read"}
_TRAVEL = ("navigate", "back", "forward")


def pruned(steps: Sequence[Step], read_at: Collection[str] = (), *, keeps_idle: bool = False) -> dict[int, Step]:
    """By their places in the run. `read_at` are the pages that the answer rests on."""
    kept = _effective(steps)
    following = [*list(kept.values())[1:], None]
    kept = {
        at: step
        for (at, step), then in zip(kept.items(), following, strict=False)
        if keeps_idle or _matters(step, then)
    }
    for drop in (_round_trip, _overwritten, _toggled):
        while dropped := drop(list(kept.values()), read_at):
            kept = {index: step for place, (index, step) in enumerate(kept.items()) if place not in dropped}
    return _without_detours(kept, read_at)


def sent_by(step: Step) -> list[Write]:
    return [each for each in step.writes if each.fate == "sent" and each.timing != "unprompted"]


def _effective(steps: Sequence[Step]) -> dict[int, Step]:
    """A write that came late goes to the step that set it off."""
    kept: dict[int, Step] = {}
    strayed = False
    for index, step in enumerate(steps):
        name, late = step.command.name, [each for each in sent_by(step) if each.timing != "at_once"]
        is_idle = name in _ONLY_LOOKING or (name == "wait" and not step.command.args.get("seconds"))
        if step.refused or not step.result.ok or is_idle:
            strayed = strayed or step.result.navigated
        elif name in ("back", "forward") and strayed:  # the page that failed will not be in the history
            command = step.command.model_copy(update={"name": "navigate", "args": {"url": step.url_after}})
            kept[index] = step.model_copy(update={"command": command})
        else:
            kept[index] = step.model_copy(update={"writes": [each for each in step.writes if each not in late]})
        for write in late if kept else []:
            named = [at for at, each in kept.items() if each.target and f'"{each.target.name}"' in write.control]
            cause = (named or list(kept))[-1]
            kept[cause] = kept[cause].model_copy(update={"writes": [*kept[cause].writes, write]})
    return kept


def _matters(step: Step, following: Step | None) -> bool:
    """Keys go to the focus, which no page shows. A value that was there already may not be next time."""
    is_about_keys = "press" in (step.command.name, following and following.command.name)
    return not did_nothing(step) or is_about_keys or _acts(step) or step.command.name in FILLING


def _acts(step: Step) -> bool:
    return bool(sent_by(step) or step.result.tables) or step.result.wrote or step.risky or "{{" in str(step.command)


def _may_act_unseen(step: Step) -> bool:
    return not (step.filled or step.result.navigated or step.command.name in ("scroll", "hover"))


def _only_travels(step: Step) -> bool:
    follows = step.command.name == "click" and step.target is not None and step.target.href == step.url_after
    is_plain = step.url != step.url_after and looks_read_only(step.url_after)
    return (follows or step.command.name in _TRAVEL) and is_plain and not _acts(step)


def _round_trip(steps: Sequence[Step], read_at: Collection[str]) -> Collection[int]:
    """Steps after which the page was as before them. So it is after a reload that lost what was entered."""
    for first, start in enumerate(steps):
        for last in range(first, len(steps) - 1) if start.url.startswith("http") else ():
            step, following = steps[last], steps[last + 1]
            is_read = step.url_after in read_at and step.url_after != start.url
            if _acts(step) or is_read or step.command.name == "press" or step.state == step.state_after:
                break
            only_travelled = following.url == start.url and all(map(_only_travels, steps[first : last + 1]))
            is_as_before = following.state == start.state and (last > first or step.filled)
            was_reloaded = following.state != step.state_after
            is_as_before = is_as_before and (was_reloaded or not any(map(_may_act_unseen, steps[first : last + 1])))
            if (only_travelled or is_as_before) and following.command.name not in ("back", "forward"):
                return range(first, last + 1)
    return ()


def _without_detours(steps: dict[int, Step], read_at: Collection[str]) -> dict[int, Step]:
    """Links that were followed only to go to an address."""
    if any(step.command.name in ("back", "forward") for step in steps.values()):
        return steps
    kept: dict[int, Step] = {}
    for index, step in steps.items():
        start = step.url
        while kept and step.command.name == "navigate":
            last = next(reversed(kept.values()))
            if not _only_travels(last) or last.url_after in read_at:
                break
            start = kept.popitem()[1].url
        kept[index] = step.model_copy(update={"url": start})
    return kept


def _overwritten(steps: Sequence[Step], read_at: Collection[str]) -> Collection[int]:
    for index, step in enumerate(steps):
        entered = step.command.args.get("text" if step.command.name == "type" else "option")
        for later in steps[index + 1 :] if entered and step.target and not _acts(step) else ():
            if later.command.name not in ("type", "select") or later.url != step.url:
                break
            if _has_the_same_target(step, later) and later.target and later.target.value == entered:
                return [index]
    return ()


def _toggled(steps: Sequence[Step], read_at: Collection[str]) -> Collection[int]:
    """A choice that was clicked twice. Its form's write tells whether it was meant."""
    for index, step in enumerate(steps):
        if not (step.command.name == "click" and step.filled and step.target) or _acts(step):
            continue
        ahead = steps[index + 1 :]
        end = next((at for at, each in enumerate(ahead) if _acts(each) or each.result.navigated), None)
        if end is None or step.target.role not in ("link", "option", "checkbox", "menuitemcheckbox"):
            continue
        again = [at for at, each in enumerate(ahead[:end]) if each.filled and _has_the_same_target(step, each)]
        carried = [value for write in sent_by(ahead[end]) for value in write.fields.values()]
        if again and any(places_of(step.target.name, value) for value in carried):
            return [index + 1 + again[0]]
    return ()


def _has_the_same_target(one: Step, other: Step) -> bool:
    first, second = (each.target and (each.target.name, each.target.field, each.target.twin) for each in (one, other))
    rows = {each.target.context for each in (one, other) if each.target and each.listed == "row"}
    return first == second and len(rows) < 2
