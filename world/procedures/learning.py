"""From a solved run's steps to a procedure, and the values that the run gave its parameters."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from pydantic import JsonValue

from ...actions import DATA_NAMES, FILLING
from ...state import Element, Step
from ..elements import kind_of
from .finding import COUNTING_ROLES, field_mark
from .goals import Goal, name_for
from .parameters import Parameters, literal, slot
from .pruning import sent_by
from .records import Line, Procedure, Target
from .shapes import ANY_PART, frame_of, is_about, mark_of, parts_of, places_of, plain_words, without_count
from .values import Value

_HOW = ("button", "direction", "seconds", "accept", "index", "x", "y")  # arguments that are no data
_CHOICES = ("option", "radio", "checkbox", "switch", "menuitemradio", "menuitemcheckbox", "treeitem")
_DISMISSING = ("close", "dismiss")
_SECRET = re.compile(r"\{\{\w+\}\}\n?")
_NAMED_KEYS = re.compile(r"(\w{2,}(\+\S+)?\s*)+")


class Learned(NamedTuple):
    procedure: Procedure
    values: dict[str, Value]
    keys: dict[str, str]  # the key of the run's data that a parameter came from
    labels: dict[str, str]  # and the field that it went into
    steps: list[list[Step]]  # of each line


def learn(goal: str, data: Mapping[str, str], steps: Sequence[Step], hints: Iterable[str] = ()) -> Learned:
    """The steps have no dead ends. `hints` are words of the goal that are known to be values."""
    return _Lesson(Goal(goal, [*data.values(), *hints]), data, steps).learned()


class _Lesson:
    def __init__(self, goal: Goal, data: Mapping[str, str], steps: Sequence[Step]) -> None:
        self._goal, self._steps, self._known = goal, steps, Parameters(goal, data)
        self._writes = [write for step in steps for write in sent_by(step) if write.method != "GET"]
        self._carried = [write.fields.get(name, "") for write in self._writes for name in write.changed]
        self._records = [record for write in self._writes for record in write.records]
        self._before: Step | None = None

    def learned(self) -> Learned:
        groups, lines, known = _grouped(self._steps), list[Line](), self._known
        sources: list[list[Step]] = []
        for group in groups:
            for steps in [group] if self._is_a_list(group) else [[each] for each in group]:
                lines.append(self._line(steps))
                sources.append(steps)
                self._before = steps[-1]
        lines = [self._placed(line, steps[0]) for line, steps in zip(lines, sources, strict=True)]
        rows = [each.target.context for each in self._steps if each.target and each.listed == "row"]
        about = self._goal.without(known.by_value(), [*self._records, *rows])
        procedure = Procedure(
            name=name_for(about), about=about, parameters=list(known.values), judged=known.judged, lines=lines
        )
        labels = {name: f"{label} {known.fields.get(name, '')}" for name, label in known.labels.items()}
        return Learned(procedure, known.values, known.keys, labels, sources)

    def _line(self, steps: Sequence[Step]) -> Line:
        step, known, before = steps[0], self._known, self._before
        shows = known.named_by(step.url, before.title_after if before else "")
        known.used = []
        target = self._target(steps, [each.target for each in steps if each.target])
        onto = self._target([step], [step.onto] if step.onto else [])
        picked, aimed = known.used[:1], [key for key, each in (("ref", target), ("to", onto)) if each]
        args = {key: self._argument(key, step) for key in step.command.args if key not in aimed}
        role = step.target.role if step.target and step.command.name == "click" else "button"
        chooses = (role in _CHOICES or (step.filled and role != "button")) and not step.result.navigated
        is_new = picked and picked[0] not in known.earlier
        line = Line(
            action=step.command.name,
            args=args,
            target=target,
            onto=onto,
            shows=shows,
            needs=list(dict.fromkeys(known.used)),
            each=picked[0] if is_new and (chooses or len(steps) > 1) else "",
            fills=(chooses and not (target and (target.words or target.cells))) or _fills_a_form(step),
            arrives=before is None or before.result.navigated or before.url != step.url,
            signs_in=any(_is_a_password(each) for each in self._steps if each.url == step.url) and not sent_by(step),
            changes=step.result.wrote or step.risky or bool(sent_by(step)),
            raised=step.risky and all(each.method == "ACTION" for each in step.writes),
            by_hand=step.command.name == "click_at",
            sends=self._sends(step),
        )
        known.earlier = set(known.values)
        return line

    def _placed(self, line: Line, step: Step) -> Line:
        """Once all values are known, since an address may show one before it is used."""
        update: dict[str, object] = {"page": self._shape(step.url) if step.url else ""}
        for key, target, element in (("target", line.target, step.target), ("onto", line.onto, step.onto)):
            if target and element:
                hidden = {"name": "", "mark": mark_of(target.name)} if self._known.shows(target.name) else {}
                update[key] = target.model_copy(update={"leads_to": self._shape(element.href or ""), **hidden})
        return line.model_copy(update=update)

    def _shape(self, url: str) -> str:
        parts = parts_of(url)
        return "/" + "/".join(ANY_PART if re.search(r"\d|\{\{", p) or self._known.shows(p) else p for p in parts)

    def _sends(self, step: Step) -> list[str]:
        sends: list[str] = []
        for write in sent_by(step)[-1:]:
            for label in write.changed:
                name = self._known.carried_as(label, write.fields.get(label, ""))
                sends += [f"{literal(label)}: {slot(name)}"] if name and not self._known.shows(label) else []
        return sends

    def _is_a_list(self, steps: Sequence[Step]) -> bool:
        names = [self._value_in(step.target, step) for step in steps if step.target]
        return all(names) or all(_listing(step) != "no" for step in steps)

    def _target(self, steps: Sequence[Step], elements: Sequence[Element]) -> Target | None:
        if not elements:
            return None
        step, element, known = steps[0], elements[0], self._known
        listing = _listing(step) if element == step.target else "no"
        is_a_toggle = step.command.name == "click" and element.role in ("checkbox", "switch")
        target = Target(
            role=element.role,
            checked=not element.checked if is_a_toggle and element.checked is not None else None,
            field=field_mark(element),
            landmark=element.landmark,
        )
        names = [self._value_in(each, step) for each in elements]
        if all(names) and len(set(names)) == len(names):
            is_whole = plain_words(names[0]) == plain_words(element.name)
            value = known.chosen(names, self._opener())
            return target.model_copy(
                update={"value": value, "frame": "" if is_whole else frame_of(element.name, names[0])}
            )
        is_picked = element.role in ("option", "radio", "menuitemradio") and self._was_carried(element.name)
        if listing == "name" or is_picked:
            return target.model_copy(update={"words": known.picked([each.name for each in elements], "item")})
        name = without_count(element.name) if element.role in COUNTING_ROLES else element.name
        is_private = (element.role in _CHOICES and element.role != "checkbox") or re.search(r"\d|@", name)
        target = target.model_copy(update={"mark": mark_of(name)} if is_private else {"name": name})
        if cells := self._cells(elements, is_listed=listing == "row"):
            return target.model_copy(update={"cells": cells})
        if listing == "row" or element.context in self._records:
            return target.model_copy(update={"words": known.picked([each.context for each in elements], "row")})
        dismisses = plain_words(name)[:1] in [[word] for word in _DISMISSING] and not (sent_by(step) or step.risky)
        dismisses = dismisses and (len(plain_words(name)) == 1 or element.landmark == "dialog")
        return target.model_copy(
            update={"near": mark_of(element.context), "twin": element.twin, "dismisses": dismisses}
        )

    def _value_in(self, element: Element, step: Step) -> str:
        """What of the goal the control is named after."""
        if kind_of(element.role) == "field" or step.command.name in FILLING:
            return ""
        goal, name, is_listed = self._goal, element.name, _listing(step) == "name"
        spelled, is_a_choice = (
            goal.spelling_of(name),
            element.role in _CHOICES or (step.filled and element.role != "tab"),
        )
        is_plainly_one = element.role != "button" and (is_a_choice or (spelled == name and name.islower()))
        if goal.marks(name) or (spelled and (is_listed or is_plainly_one)):
            return spelled or name
        values = goal.marked if element.role == "button" else [*self._known.texts(), *goal.marked]
        parts = [each for each in values if places_of(each, name)]
        parts = [each for each in parts if is_listed or not each.isdigit() or places_of(each, element.href or "")]
        return max(parts, key=len, default="")

    def _cells(self, elements: Sequence[Element], *, is_listed: bool) -> list[str]:
        """What of the goal each row is named after. Rows that share such words were picked by a rule."""
        goal, first = self._goal, elements[0]
        if not is_listed:  # a search may have left one row
            is_lone = first.role == "checkbox" or first.context in self._records
            found = [each for each in goal.marked if is_lone and places_of(each, first.context)]
            return [self._known.chosen([max(found, key=len)], "")] if found else []
        shared = [
            [phrase for phrase in goal.shared_with(each.context) if not places_of(phrase, each.name)]
            for each in elements
        ]
        if len(elements) > 1:
            are_named = all(len(each) == 1 for each in shared) and len({each[0] for each in shared}) == len(shared)
            return [self._known.chosen([each[0] for each in shared], "rows")] if are_named else []
        marked = [phrase for phrase in shared[0] if any(places_of(each, phrase) for each in goal.marked)]
        if self._known.was_picked(first.context):
            return []
        return [self._known.chosen([each], "") for each in marked or sorted(shared[0], key=len)[-1:]]

    def _opener(self) -> str:
        """The name of the dropdown that the step before opened."""
        opener = self._before and self._before.command.name == "click" and self._before.target
        return opener.name if opener and opener.role == "combobox" else ""

    def _was_carried(self, value: str) -> bool:
        return any(places_of(value, each) for each in self._carried)

    def _argument(self, key: str, step: Step) -> JsonValue:
        given, known, element = step.command.args[key], self._known, step.target
        label = (element.name or element.field) if element else ""
        if key in _HOW or given is None or isinstance(given, bool) or key in ("ref", "to"):
            return given
        if step.command.name in DATA_NAMES:  # a query or a label is no value to enter
            return literal(given) if isinstance(given, str) else given
        if isinstance(given, list):
            return given if key == "keys" else known.entered([str(each) for each in given], label, element, key)
        text = str(given)
        if not text.strip() or _SECRET.fullmatch(text) or (key == "keys" and _NAMED_KEYS.fullmatch(text)):
            return literal(text)
        if key == "url":
            return self._address(text if "://" in text else step.url_after, step.url)
        if key == "old":
            return known.picked([text], key)
        is_own = not (self._goal.spelling_of(text) or self._goal.marks(text) or self._was_carried(text))
        if key == "option" and is_own and element and text in element.options and not re.search(r"\d", text):
            return {"mark": mark_of(text)}  # such as the kind of filter to add
        value = text.rstrip("\n")
        is_a_search = value != text and not (sent_by(step) or self._goal.spelling_of(value) == value)
        frame = known.framed(value) if is_a_search else None
        return (frame or known.entered(value, label, element, key)) + text[len(value) :]

    def _address(self, url: str, page: str) -> str:
        """One that holds an id cannot be made for other values."""
        is_here = urlsplit(url).netloc == urlsplit(page).netloc
        address = (urlsplit(url)._replace(scheme="", netloc="").geturl() or "/") if is_here else url
        spellings = {
            spelled: (value, how)
            for value in [*self._goal.marked, *self._known.texts()]
            for how, spelled in (("slug", "-".join(plain_words(value))), ("url", quote(value)))
            for spelled in (spelled, spelled.replace("%20", "+"), spelled.replace("/", "%2F"))
        }
        pattern = "|".join(map(re.escape, sorted(filter(None, spellings), key=len, reverse=True))) or "(?!)"
        pieces = re.split(rf"(?<=[/=])({pattern})(?=[/&?#]|\.[a-z]+$|$)", address)
        rest = " ".join(pieces[::2])
        if re.search(r"\d|=[^&\s]", rest) or self._known.shows(rest):
            return self._known.picked([address], "address")
        pieces[::2] = map(literal, pieces[::2])
        pieces[1::2] = [self._known.spelled(*spellings[each]) for each in pieces[1::2]]
        return "".join(pieces)


def _grouped(steps: Sequence[Step]) -> list[list[Step]]:
    """Clicks in a row on like controls."""
    groups: list[list[Step]] = []
    for step in steps:
        if groups and (kind := _kind_of_pick(step)) and kind == _kind_of_pick(groups[-1][-1]):
            groups[-1].append(step)
        else:
            groups.append([step])
    return groups


def _kind_of_pick(step: Step) -> tuple[object, ...] | None:
    target, args = step.target, step.command.args
    if not target or step.command.name != "click" or step.url != step.url_after or step.opened_dialog:
        return None
    place = {"row": target.name, "name": "", "no": target.context}[_listing(step)]
    return step.url, target.role, field_mark(target), place, args.get("button"), args.get("keys")


def _listing(step: Step) -> str:
    """The first release did not record it. A link to an id that its page is titled after is a record's in any case."""
    target = step.target
    if target is None or step.listed in ("name", "row"):
        return step.listed or "no"
    has_an_id = re.search(r"\d", "".join(parts_of(target.href or "")[-1:])) and step.url != step.url_after
    if has_an_id and is_about(target.name, "", step.title_after):
        return "name"
    is_a_rows = has_an_id or (step.risky and not target.submits and step.command.name == "click")
    is_a_rows = is_a_rows or (target.role == "checkbox" and not places_of(target.name, target.context))
    return "row" if step.listed is None and target.context and is_a_rows else "no"


def _fills_a_form(step: Step) -> bool:
    return step.command.name in FILLING and not (step.result.navigated or sent_by(step))


def _is_a_password(step: Step) -> bool:
    return step.target is not None and step.target.input_type == "password"
