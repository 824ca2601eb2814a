"""Finds the form that a task is about, and the next thing to do on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ...controls import same_control
from ...state import Candidate, Element, Page
from .buttons import is_about, is_asked, is_button, is_onward, rival_words, surroundings
from .fields import Entry, assign, is_field, is_search_box, is_toggle
from .goal import Task, Value
from .progress import Progress, Purpose, give_up
from .vocabulary import (
    BACKWARD,
    GRAVE_ACTS,
    LOG_IN,
    LOOKS_UP,
    NEUTRAL,
    acts_of,
    coverage,
    mentions,
    pattern,
    terms,
)

# How well a form must match the goal's words: fully, somewhat when no link looks better, or not at all when an
# earlier step of the task led to it.
Proof = Literal["full", "some", "none"]
_CREATES = pattern(r"(?:add|new|create)(?: an?| new)* (\w+)")


@dataclass(frozen=True)
class Form:
    fields: list[Element]
    buttons: list[Element]


@dataclass(frozen=True)
class Filling:
    form: Form
    entries: list[Entry]
    submit: Element | None


def forms_of(page: Page) -> list[Form]:
    """Fields outside any form count as one, with the buttons that follow the first of them."""
    forms: dict[int | None, Form] = {}
    for element in page.elements:
        if is_field(element) and not (element.form is None and is_search_box(element)):
            forms.setdefault(element.form, Form([], [])).fields.append(element)
        elif is_button(element) and (element.form is not None or None in forms):
            forms.setdefault(element.form, Form([], [])).buttons.append(element)
    return [form for form in forms.values() if not all(map(is_search_box, form.fields))]


def find_filling(task: Task, data: Sequence[Value], page: Page, proof: Proof = "full") -> Filling | None:
    """The form that suits the task best."""
    fillings = [_filling(task, data, form, page) for form in forms_of(page)]
    suited = [filling for filling in fillings if filling.entries and _suits(task, data, filling, page, proof)]
    return max(suited, key=lambda filling: len(filling.entries), default=None)


def enter_next(
    entries: Sequence[Entry], page: Page, progress: Progress, purpose: Purpose = Purpose.FILL
) -> Candidate | None:
    """One field at a time, since each may change the form. None when all are entered."""
    if suggestion := _suggestion(page, progress):
        return Purpose.PICK.click(suggestion)
    for entry in entries:
        field = entry.field
        tries = [step for step in progress.on_this_form if same_control(step.target, field)]
        if tries and not tries[-1].result.ok:
            return give_up(f'"{field.name}" could not be filled in: {tries[-1].result.error}')
        if entry.is_set or tries:
            continue
        if entry.checked is not None:
            return purpose.click(field)
        if field.input_type == "file":
            return purpose.by("upload", field.name, ref=field.ref, path=entry.text)
        if field.options:
            return purpose.by("select", field.name, ref=field.ref, option=entry.text)
        return purpose.by("type", field.name or field.field, ref=field.ref, text=entry.text)
    return None


def missing_fields(filling: Filling) -> list[str]:
    """The required fields that nothing was given for."""
    fields = filling.form.fields
    entered = {entry.field.ref for entry in filling.entries}
    chosen = {field.field for field in fields if is_toggle(field) and (field.checked or field.ref in entered)}
    empty = [f for f in fields if (f.field not in chosen if is_toggle(f) else not f.value and f.ref not in entered)]
    return list(dict.fromkeys(field.name or field.field for field in empty if field.required))


def _suggestion(page: Page, progress: Progress) -> Element | None:
    """The option that an autocomplete offers for what was just typed."""
    last = progress.last
    if last is None or not Purpose.FILL.made(last):
        return None
    text = str(last.command.args.get("text", "")).casefold()
    options = [e for e in page.elements if e.role in ("option", "menuitem") and text and text in e.name.casefold()]
    return min(options, key=lambda option: len(option.name), default=None)


def _filling(task: Task, data: Sequence[Value], form: Form, page: Page) -> Filling:
    entries = assign(form.fields, [*task.values, *data], task.text)
    # A value with no cue goes to the one place that is left for free text.
    placed = {entry.value for entry in entries}
    loose = [v for v in task.values if v.origin == "quoted" and v not in placed and not v.secret]
    taken = {entry.field.ref for entry in entries}
    free = [field for field in form.fields if field.role == "textbox" and field.input_type != "password"]
    free = [field for field in free if field.ref not in taken]
    if len(loose) == len(free) == 1 and "edit" not in task.acts:
        entries.append(Entry(free[0], loose[0].text, value=loose[0]))
    return Filling(form, entries, _submit_button(task, form, entries))


def _submit_button(task: Task, form: Form, entries: Sequence[Entry]) -> Element | None:
    buttons = [button for button in form.buttons if not BACKWARD.match(button.name) or is_asked(task, button)]
    if submitting := [button for button in buttons if button.submits]:
        buttons = submitting
    else:
        # Without a real form, only a button that says so is taken to send the fields.
        buttons = [
            each for each in buttons if is_asked(task, each) or is_onward(task, each) or NEUTRAL.match(each.name)
        ]
        # A ticked box takes effect by itself: the "Add" beside it is for something else.
        if all(entry.checked is not None for entry in entries):
            buttons = [button for button in buttons if "add" not in acts_of(button.name)]
    return max(buttons, key=lambda b: (is_asked(task, b), is_onward(task, b), not _is_barred(task, b)), default=None)


def _is_barred(task: Task, button: Element) -> bool:
    return bool(acts_of(button.name) & GRAVE_ACTS) and not is_asked(task, button) and not is_onward(task, button)


def _suits(task: Task, data: Sequence[Value], filling: Filling, page: Page, proof: Proof) -> bool:
    submit, entries = filling.submit, filling.entries
    if submit and (_is_barred(task, submit) or (LOG_IN.match(submit.name) and not task.button)):
        return False
    placed = {entry.value for entry in entries}
    labels = "\n".join(f"{field.name} {field.value or ''}" for field in filling.form.fields)
    setting = f"{surroundings(submit or entries[0].field, page)}\n{entries[0].field.context}"
    around = f"{setting}\n{labels}\n{' | '.join(entry.text for entry in entries)}"
    if task.kind != "do":
        harmless = submit is None or bool(LOOKS_UP.match(submit.name))
        return harmless and any(entry.checked is None for entry in entries)
    if "delete" in task.acts and not (submit and submit.submits and is_asked(task, submit)):
        return False
    if proof == "none":
        return True
    if is_about(task, around, entered=[value for value in placed if value]):
        return True
    # Whatever the goal names is either entered here, or says what the form is about.
    names = [value for value in task.values if value not in placed and value.text != "1"]
    if "delete" in task.acts or not all(mentions(around, value.text) for value in names):
        return False
    if "edit" in task.acts and names and placed & {*task.values, *data}:
        return True
    given = [value for value in [*task.values, *data] if value.origin != "plain"]
    used = len(placed.intersection(given))
    first_stage = submit is not None and is_onward(task, submit) and used > 0  # later stages take the other values
    if (first_stage or (len(entries) >= 2 and used > len(given) / 2)) and "edit" not in task.acts:
        return not _is_for_another_kind(task, setting)
    return proof == "some" and used >= min(2, len(given)) and not rival_words(terms(task.subject), setting)


def _is_for_another_kind(task: Task, setting: str) -> bool:
    """A form headed "Add supplier" is not for adding a customer, however alike their fields are."""
    kinds = [found[1] for line in setting.splitlines() if (found := _CREATES.match(line))]
    return "add" in task.acts and bool(kinds) and not any(coverage(kind, task.text) for kind in kinds)
