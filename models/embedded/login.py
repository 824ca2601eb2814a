"""Logs in once, when the goal or its data provide for it."""

from collections.abc import Sequence

from ...controls import same_control
from ...state import Candidate, Element, Observation, Page, Step
from .fields import Entry, assign, is_toggle
from .forms import Form, enter_next, forms_of
from .goal import Goal, Value
from .progress import Progress, Purpose, give_up
from .vocabulary import FAILURE, LOG_IN, ONWARD, PASSWORD, acts_of, terms

_WHO = frozenset(terms("username email name account"))


def login_form(page: Page) -> Form | None:
    """One that asks for a single password, or for the user alone as the first of two stages."""
    for form in forms_of(page):
        typed = [field for field in form.fields if not is_toggle(field)]
        passwords = [field for field in typed if field.input_type == "password"]
        says_so = any(LOG_IN.search(button.name) for button in form.buttons)
        does_else = any(acts_of(button.name) - {"send"} for button in form.buttons[:1])
        if len(passwords) == 1 and (says_so or (len(typed) <= 3 and not does_else)):
            return form
        first_stage = len(typed) == 1 and any(ONWARD.match(button.name) for button in form.buttons)
        if first_stage and LOG_IN.search(f"{page.title} {typed[0].context}"):
            return form
    return None


def has_logged_in(history: Sequence[Step]) -> bool:
    return any(Purpose.LOG_IN.made(step) for step in history)


def log_in(
    goal: Goal, data: Sequence[Value], page: Observation, history: Sequence[Step], progress: Progress
) -> Candidate | None:
    """The next step of logging in. None when that is done, or not called for."""
    values = [*goal.credentials, *data]
    form = login_form(page)
    if has_logged_in(history):
        return _refusal(form, page, progress)
    has_password = any(PASSWORD.search(value.cue) for value in values)
    if not goal.logs_in and any("join" in task.acts for task in goal.tasks):
        return None
    if form and (has_password or goal.logs_in or any(value.secret for value in values)):
        return _fill(form, values, page, progress)
    if goal.logs_in or has_password:
        for control in page.elements:
            entrance = control.role in ("link", "button", "menuitem") and LOG_IN.match(control.name)
            if entrance and not any(same_control(step.target, control) for step in history):
                return Purpose.FOLLOW.click(control)
    return None


def _refusal(form: Form | None, page: Observation, progress: Progress) -> Candidate | None:
    last = progress.last
    if last is None or not Purpose.LOG_IN.made(last) or (form is None and last.result.ok):
        return None
    said = page.alerts or [passage.text for passage in page.passages if FAILURE.search(passage.text)]
    return give_up(f"The login was not accepted: {last.result.error or next(iter(said), 'the form came back.')}")


def _fill(form: Form, values: Sequence[Value], page: Observation, progress: Progress) -> Candidate:
    entries = assign(form.fields, values, "")
    empty = [f for f in form.fields if not is_toggle(f) and not f.value and all(e.field != f for e in entries)]
    # A login's one text field takes whatever says who the user is.
    users = [v for v in values if not PASSWORD.search(v.cue) and (_WHO.intersection(terms(v.cue)) or not v.cue)]
    users = [value for value in users if all(entry.value != value for entry in entries)]
    if users and empty and empty[0].input_type != "password":
        user = min(users, key=lambda value: terms(value.cue) == terms("name"))
        entries.insert(0, Entry(empty.pop(0), user.text, value=user))
    if needed := [field for field in empty if field.required or field.input_type == "password" or len(entries) < 2]:
        return give_up(f'The login needs "{needed[0].name}", which was not given as data or as a secret.')
    if step := enter_next(entries, page, progress, Purpose.CREDENTIAL):
        return step
    purpose = Purpose.LOG_IN if any(field.input_type == "password" for field in form.fields) else Purpose.ADVANCE
    button = _button(form)
    if purpose is Purpose.ADVANCE and button and progress.tried(button, purpose):
        return give_up(f"The login was not accepted: {next(iter(page.alerts), 'the form came back.')}")
    return purpose.click(button) if button else purpose.by("press", "Enter", keys="Enter")


def _button(form: Form) -> Element | None:
    ranked = [
        ((button.submits, bool(LOG_IN.match(button.name) or ONWARD.match(button.name))), button)
        for button in form.buttons
    ]
    return max(ranked, key=lambda pair: pair[0])[1] if ranked else None
