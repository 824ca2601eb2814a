"""A write against what was entered, the goal and the checklist."""

import re
from difflib import SequenceMatcher

from ...ranking import words
from ...state import Element
from ..sightings import says, tokens
from .foretold import parts_of, wrong_value
from .scene import Scene, holds, is_about, is_equal, number_in

_QUOTED = re.compile(r"""(?<!\w)['"“‘](.+?)['"”’](?!\w)""")
_NEGATES = re.compile(r"\b(except|not|other than|but|keep|apart from|besides|after|before|than|like)\b", re.IGNORECASE)
_NEARLY = 0.8
_OPENING = 60
_BESIDE = 3  # words between a field's label and its number


def lost_entry(scene: Scene) -> str | None:
    """A page that draws its form anew may clear it."""
    for target, text in scene.entries:
        is_in_the_form = target.form is not None and scene.target is not None and scene.target.form == target.form
        is_empty = scene.form.get(target.name) == "" or scene.write.content.get(target.field) == ""
        is_reset = bool(target.options) and not holds(scene.form.get(target.name, text), text)
        was_sent_off = text.endswith("\n") or not text.strip()
        is_kept = scene.carries(text) or (not is_reset and holds(scene.page.full_text, text))
        if is_in_the_form and (is_empty or is_reset) and not was_sent_off and not is_kept:
            return f"{target.name} has lost {text!r}"
    return None


def unlike_the_task(scene: Scene) -> str | None:
    slips = [
        *(_unlike_an_item(name, scene) for name in scene.fields),
        *(_wrong_entry(target, text.strip(), scene) for target, text in scene.entries),
        _wrong_row(scene),
    ]
    return next(filter(None, slips), None)


def _unlike_an_item(name: str, scene: Scene) -> str | None:
    """Such as "Quantity is 2". With several records an item may say which ones are meant, and not what to set."""
    label = r"\W+".join(map(re.escape, tokens(name)))
    pattern = rf"(?:the )?{label}(?:\W+(?:is|are|of|set to|should be|must be))?[\s:=]+(.+?)\.?"
    values = [match[1].strip("'\"") for item in scene.checklist if (match := re.fullmatch(pattern, item.strip(), re.I))]
    if not label or len(scene.write.records) > 1 or not all(_is_literal(name, value, scene) for value in values):
        return None
    slips = [wrong_value(name, value, scene) for value in values]
    return f"{slips[0]}, which the checklist asks for" if slips and all(slips) else None


def _is_literal(name: str, value: str, scene: Scene) -> bool:
    held, options = (
        scene.fields[name],
        [each for one in scene.page.elements if one.name == name for each in one.options],
    )
    is_given = all(holds("\n".join([scene.goal, *scene.data]), part) for part in parts_of(value))
    is_a_number = number_in(value) is not None and number_in(held or "0") is not None
    is_listed = any(is_equal(each, value) for each in [*options, *_QUOTED.findall(scene.goal), *scene.data])
    return is_a_number or is_listed or (is_given and not held and not _NEGATES.search(value))


def _wrong_entry(target: Element, text: str, scene: Scene) -> str | None:
    """The task does not name what was entered, and names something like it that went nowhere."""
    if not text or "{{" in text or holds(scene.task, text) or not scene.carries(text):
        return None
    if target.options:
        rivals = [each for each in target.options if len(each) > 2 and says(scene.task, each)]
        rivals = (
            [] if _NEGATES.search(scene.goal) else [each for each in rivals if not is_equal(each, target.value or "")]
        )
    elif number_in(text) is not None:
        rivals = [each for each in _numbers_beside(target.name, scene.goal) if number_in(each) != number_in(text)]
    else:
        rivals = [each for each in _QUOTED.findall(scene.goal) if SequenceMatcher(None, each, text).ratio() >= _NEARLY]
        rivals = [each for each in rivals if not holds(target.value or "", each)]  # what is being replaced
    unused = [each for each in rivals if not scene.carries(each) and not _was_entered(each, scene)]
    return f"{target.name} is {text!r}, and the task says {unused[0]!r}" if len(unused) == 1 else None


def _was_entered(value: str, scene: Scene) -> bool:
    given = (step.command.args.get(name) for step in scene.steps for name in ("text", "option"))
    return any(holds(str(each), value) for each in given if each)


def _numbers_beside(label: str, goal: str) -> list[str]:
    said, names = tokens(goal), set(words(label))
    return [
        token
        for index, token in enumerate(said)
        if number_in(token) is not None
        and said[index - 1] not in ("by", "than")  # "by 2" is no value to enter
        and names & set(words(" ".join(said[max(0, index - _BESIDE) : index + 2])))
    ]


def _wrong_row(scene: Scene) -> str | None:
    """The task singles out one row, by words that no other has, and the write is about another."""
    records = scene.write.records or ([scene.target.context] if scene.target and scene.target.context else [])
    if len(records) != 1 or _NEGATES.search(scene.task):
        return None
    own = [row for row in scene.rows if is_about(row, records[0]) or is_about(records[0], row)]
    set_to = {token for name in scene.write.changed for token in tokens(scene.write.fields.get(name, ""))}
    said = set(tokens(scene.task)) - set_to
    spread = [set(tokens(row)) for row in scene.rows]

    def naming(row: str) -> set[str]:
        unique = [token for token in tokens(row) if token in said and sum(token in each for each in spread) == 1]
        return {token for token in unique if len(token) > 2 or token.isdigit()}

    def fit(row: str) -> int:
        return len(said & set(tokens(row)))

    named = [row for row in scene.rows if naming(row)]
    if len(own) != 1 or own[0] in named or len(named) != 1 or fit(named[0]) <= fit(own[0]):
        return None
    if own[0][:_OPENING] in named[0] or named[0][:_OPENING] in own[0]:  # a panel within a panel, and no rows
        return None
    if any(naming(named[0]) <= set(tokens(label)) for label in scene.write.changed):  # a field, which it does change
        return None
    return f"it is about {own[0]!r}, and the task names {named[0]!r}"
