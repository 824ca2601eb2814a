"""Carries out a task that changes something: fills its form, presses its button once, and reads the outcome."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...controls import same_control
from ...state import Candidate, Element, Observation, Step
from .buttons import find_button, is_asked, is_button, is_onward, usable
from .fields import is_field, is_search_box
from .forms import Filling, Proof, enter_next, find_filling, forms_of, missing_fields
from .goal import Task, Value
from .progress import Progress, Purpose, give_up
from .vocabulary import BACKWARD, FAILURE, GRAVE_ACTS, INTO_CART, SUCCESS, acts_of, coverage, pattern, terms

_SURE = pattern(
    r"are you sure|really|do you want to|please confirm|cannot be undone|^(confirm|review|check) (your|the)\b"
)
_AGREES = pattern(r"\W*(yes|ok|okay|confirm|proceed|continue|i('m| am) sure)\b")
_OPENS_FORM = pattern(r"\W*(edit|change|rename|modify|new|write)\b")


@dataclass(frozen=True)
class Done:
    answer: str
    quotes: tuple[str, ...]


@dataclass(frozen=True)
class Errand:
    task: Task
    data: Sequence[Value]
    forbidden: str
    page: Observation
    progress: Progress
    is_last: bool
    before: frozenset[str] | None  # the page's passages before the last step; None after a resume

    @property
    def news(self) -> list[str]:
        return [passage.text for passage in self.page.passages if passage.text not in (self.before or ())]


def act(errand: Errand, proof: Proof = "full") -> Candidate | Done | None:
    """None when the task cannot be done from this page."""
    task, page, progress = errand.task, errand.page, errand.progress
    last = progress.last
    pressed = last if last and (Purpose.PRESS.made(last) or Purpose.CONFIRM.made(last)) else None
    advanced = last if last and Purpose.ADVANCE.made(last) else None
    if (step := pressed or advanced) and (refusal := _rejection(errand, step)):
        return give_up(f"The site did not accept it: {refusal}")
    if pressed:
        return _after_pressing(errand, pressed)
    under_way = bool(progress.made(Purpose.ADVANCE, Purpose.FILL, Purpose.PRESS)) and not (
        last and Purpose.FOLLOW.made(last)
    )
    filling = find_filling(task, errand.data, page, "none" if under_way else proof)
    if filling and not (filling.submit and _was_sent(filling.submit, errand)):
        return _work_on(filling, errand)
    options = [each for each in usable(page) if each.role == "option" and not progress.tried(each)]
    if task.enters and (named := [each for each in options if each.name in {value.text for value in task.values}]):
        return Purpose.PICK.click(named[0])
    if last and (Purpose.FILL.made(last) or Purpose.PICK.made(last)) and last.result.changed and not task.button:
        return _outcome(errand)  # the field took effect at once and is gone
    if advanced and (following := _following_stage(errand)):
        return _press(following, errand)
    button = find_button(task, page) or find_button(
        task, page, [v for v in task.values if v.cue or task.enters or "add" in task.acts]
    )
    if button and not _was_sent(button, errand) and _needs_no_value(button, errand):
        return _press(button, errand)
    if "buy" in task.acts and not terms(task.subject):
        following = _following_stage(errand)
        return following and _press(following, errand)
    return None


def _was_sent(button: Element, errand: Errand) -> bool:
    """A wizard's "Next" is the same button on every stage, so that one may be pressed again after a change."""
    steps = [
        s
        for s in errand.progress.made(Purpose.PRESS, Purpose.ADVANCE, Purpose.CONFIRM)
        if same_control(s.target, button)
    ]
    if is_onward(errand.task, button) and not INTO_CART.match(button.name) and not button.href:
        return any(step.state == step.state_after for step in steps)
    return any(step.url == errand.page.url or button.href for step in steps if Purpose.ADVANCE.made(step)) or any(
        not Purpose.ADVANCE.made(step) for step in steps
    )


def _needs_no_value(button: Element, errand: Errand) -> bool:
    """A form's own button is not pressed while the form is the wrong one for the values."""
    if errand.task.enters and not errand.progress.made(Purpose.FILL, Purpose.PICK):
        return False
    if not button.submits or errand.task.button:
        return True
    fields = [e for e in errand.page.elements if e.form == button.form and is_field(e) and not is_search_box(e)]
    return not any(field.role == "textbox" and not field.value for field in fields) and "edit" not in errand.task.acts


def _work_on(filling: Filling, errand: Errand) -> Candidate | Done:
    if step := enter_next(filling.entries, errand.page, errand.progress):
        return step
    submit = filling.submit
    if submit is None or _is_forbidden(submit, errand):
        return _outcome(errand, filling)
    if missing := missing_fields(filling):
        return give_up(f"The form needs {', '.join(map(repr, missing))}, which neither the goal nor its data gives.")
    if submit.disabled:
        return give_up(f'"{submit.name}" stays disabled. {" ".join(errand.page.alerts)}'.strip())
    return _press(submit, errand, sends_form=True)


def _is_forbidden(button: Element, errand: Errand) -> bool:
    rules = errand.forbidden.splitlines()
    sending = button.submits and any(pattern(r"(submit|send|sav)").match(rule) for rule in rules)
    return sending or any(acts_of(rule) & acts_of(button.name) or coverage(button.name, rule) == 1 for rule in rules)


def _press(button: Element, errand: Errand, *, sends_form: bool = False) -> Candidate:
    task = errand.task
    if _is_forbidden(button, errand):
        return give_up(f'The next step is "{button.name}", which the goal rules out.')
    has_values = (any(value.cue for value in task.values) or errand.data) and not task.acts & GRAVE_ACTS
    opens_form = not sends_form and not task.button and (_OPENS_FORM.match(button.name) or (button.href and has_values))
    return (Purpose.ADVANCE if is_onward(task, button) or opens_form else Purpose.PRESS).click(button)


def _following_stage(errand: Errand) -> Element | None:
    """On a stage with nothing to fill in: the button that ends the task, else the one that leads on."""
    task = errand.task
    controls = [e for e in usable(errand.page) if (is_button(e) or e.href) and not e.disabled]
    controls = [control for control in controls if not _was_sent(control, errand) and not INTO_CART.match(control.name)]
    staged = any(step.target and is_onward(task, step.target) for step in errand.progress.made(Purpose.ADVANCE))
    if not staged and "buy" not in task.acts:
        return None
    forms = forms_of(errand.page)
    unfilled = {b.ref for form in forms for b in form.buttons if missing_fields(Filling(form, [], None))}
    buttons = [control for control in controls if is_button(control) and control.ref not in unfilled]
    ending = [
        b
        for b in buttons
        if is_asked(task, b)
        or (staged and pattern(r"(confirm|submit|finish)\b").match(b.name) and not acts_of(b.name) & GRAVE_ACTS)
    ]
    onward = [
        control
        for control in controls
        if is_onward(task, control) and control.ref not in unfilled and control.href != errand.page.url
    ]
    return next(iter(ending or sorted(onward, key=lambda control: "out" not in control.name)), None)


def _after_pressing(errand: Errand, step: Step) -> Candidate | Done:
    task, page, progress = errand.task, errand.page, errand.progress
    if (agreeing := _confirmation(errand, step)) and not _is_forbidden(agreeing, errand):
        return Purpose.CONFIRM.click(agreeing)
    # The button may only have brought up the form.
    if not progress.made(Purpose.FILL) and not step.result.wrote:
        filling = find_filling(task, errand.data, page, "none")
        if filling and not all(entry.is_set for entry in filling.entries):
            return _work_on(filling, errand)
        if step.target and step.target.href and (button := find_button(task, page)) and is_button(button):
            return _press(button, errand)
    had_effect = step.result.changed or step.result.navigated or step.result.wrote or errand.news
    if not had_effect and (errand.is_last or not task.button):
        if progress.steps[-1] is step:
            return Purpose.WAIT.by("wait", "the page's reply", seconds=1)
        return give_up(f"{step.intent} changed nothing on the page.")
    return _outcome(errand)


def _confirmation(errand: Errand, step: Step) -> Element | None:
    """The "yes" of an "are you sure?" that the last press brought up."""
    if len(errand.progress.made(Purpose.CONFIRM)) >= 2:
        return None
    asked = any(_SURE.search(text) for text in errand.news)
    revealed = {element.ref for element in step.revealed}
    for button in usable(errand.page):
        if not is_button(button) or button.covered or (step.target and button.ref == step.target.ref):
            continue
        unasked = acts_of(button.name) & GRAVE_ACTS and not is_asked(errand.task, button)
        agrees = (_AGREES.match(button.name) and not unasked) or is_asked(errand.task, button)
        prompted = asked or (
            button.name.lower().startswith(("confirm", "yes")) and (button.ref in revealed or step.result.navigated)
        )
        prompted = prompted or (button.landmark == "dialog" and is_asked(errand.task, button) and not step.result.wrote)
        is_exit = BACKWARD.match(button.name) and len(button.name.split()) == 1
        is_row = sum(each.name == button.name for each in usable(errand.page)) > 1 and button.ref not in revealed
        if agrees and prompted and not is_exit and not is_row:
            return button
    return None


def _rejection(errand: Errand, step: Step) -> str | None:
    page = errand.page
    if not step.result.ok:
        return step.result.error or "the action failed"
    if alerts := [alert for alert in page.alerts if FAILURE.search(alert) or not SUCCESS.search(alert)]:
        return " ".join(alerts)
    complaints = [text for text in errand.news if len(text) < 200 and FAILURE.search(text)]
    if (step.result.status or 0) >= 400:
        return next(iter(complaints), f"the server answered {step.result.status}")
    form_remains = any(same_control(step.target, element) for element in page.elements)
    cheered = any(SUCCESS.search(text) and not FAILURE.search(text) for text in errand.news)
    comparable = errand.before is not None and not (step.target and step.target.href)
    if complaints and comparable and not cheered and not any(map(_SURE.search, errand.news)):
        short_page = len(page.passages) <= 6 and Purpose.PRESS.made(step)
        return complaints[0] if (form_remains and not Purpose.ADVANCE.made(step)) or short_page else None
    return None


def _outcome(errand: Errand, filling: Filling | None = None) -> Done:
    """What the page says about it: a confirmation if there is one, else what is new or what was set."""
    page = errand.page
    controls = {element.name for element in page.elements}
    news = [text[:400] for text in errand.news if text not in controls]
    cheers = [text for text in news if SUCCESS.search(text)]
    if cheers and (filling is None or errand.before is not None):
        heading = cheers[0] in {passage.heading for passage in page.passages}
        quotes = news[news.index(cheers[0]) :][: 2 if heading else 1]
        return Done(" ".join(quotes), tuple(quotes))
    if filling:
        names = [entry.field.name for entry in filling.entries]
        shown = [name for name in names if name and name in page.full_text] or [page.title]
        return Done(f"Set {', '.join(names)}.", tuple(shown))
    if news:
        quote = max(news, key=lambda text: coverage(errand.task.subject, text))
        return Done(f"Done. The page now shows: {quote}", (quote,))
    heading = next((passage.heading for passage in page.passages if passage.heading), page.title)
    return Done("Done. The page shows no message.", (heading or page.full_text[:200],))
