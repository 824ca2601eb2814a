"""Carries out a task that changes something: fills its form, presses its button once, and reads the outcome."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...controls import same_control
from ...state import Candidate, Element, Observation, Step
from .buttons import find_button, is_asked, is_button, is_onward
from .fields import is_field, is_search_box
from .forms import Filling, Proof, enter_next, find_filling, missing_fields
from .goal import Task, Value
from .progress import Progress, Purpose, give_up
from .vocabulary import BACKWARD, FAILURE, GRAVE_ACTS, INTO_CART, SUCCESS, acts_of, coverage, pattern

_SURE = pattern(
    r"are you sure|really|do you want to|please confirm|cannot be undone|^(confirm|review|check) (your|the)\b"
)
_AGREES = pattern(r"\W*(yes|ok|okay|confirm|proceed|continue|i('m| am) sure)\b")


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
    has_moved_on = last is not None and Purpose.FOLLOW.made(last)
    under_way = bool(progress.made(Purpose.ADVANCE, Purpose.FILL, Purpose.PRESS)) and not has_moved_on
    filling = find_filling(task, errand.data, page, "none" if under_way else proof)
    if filling and not (filling.submit and _was_sent(filling.submit, errand)):
        return _work_on(filling, errand)
    if advanced and (following := _following_stage(errand)):
        return _press(following, errand)
    button = find_button(task, page, [v for v in task.values if v.cue or task.enters or "add" in task.acts])
    if button and not _was_sent(button, errand) and _needs_no_value(button, errand):
        return _press(button, errand)
    return None


def _was_sent(button: Element, errand: Errand) -> bool:
    """A wizard's "Next" is the same button on every stage, so that one may be pressed again after a change."""
    made = errand.progress.made(Purpose.PRESS, Purpose.ADVANCE, Purpose.CONFIRM)
    steps = [step for step in made if same_control(step.target, button)]
    if is_onward(errand.task, button) and not INTO_CART.match(button.name) and not button.href:
        return any(step.state == step.state_after for step in steps)
    return bool(steps)


def _needs_no_value(button: Element, errand: Errand) -> bool:
    """A form's own button is not pressed while the form is the wrong one for the values."""
    if errand.task.enters:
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
    return _press(submit, errand)


def _is_forbidden(button: Element, errand: Errand) -> bool:
    rules = errand.forbidden.splitlines()
    sending = button.submits and any(pattern(r"(submit|send|sav)").match(rule) for rule in rules)
    return sending or any(acts_of(rule) & acts_of(button.name) or coverage(button.name, rule) == 1 for rule in rules)


def _press(button: Element, errand: Errand) -> Candidate:
    task = errand.task
    if _is_forbidden(button, errand):
        return give_up(f'The next step is "{button.name}", which the goal rules out.')
    opens_form = button.href and not task.button and not task.acts & GRAVE_ACTS
    return (Purpose.ADVANCE if is_onward(task, button) or opens_form else Purpose.PRESS).click(button)


def _following_stage(errand: Errand) -> Element | None:
    """On a stage with nothing to fill in, the control that leads on: to the checkout rather than the cart."""
    task = errand.task
    controls = [e for e in errand.page.elements if not e.disabled and not _was_sent(e, errand)]
    onward = [e for e in controls if is_onward(task, e) and not INTO_CART.match(e.name) and e.href != errand.page.url]
    return min(onward, key=lambda control: "out" not in control.name, default=None)


def _after_pressing(errand: Errand, step: Step) -> Candidate | Done:
    if (agreeing := _confirmation(errand, step)) and not _is_forbidden(agreeing, errand):
        return Purpose.CONFIRM.click(agreeing)
    had_effect = step.result.changed or step.result.navigated or step.result.wrote or errand.news
    if not had_effect and (errand.is_last or not errand.task.button):
        if errand.progress.steps[-1] is step:
            return Purpose.WAIT.by("wait", "the page's reply", seconds=1)
        return give_up(f"{step.intent} changed nothing on the page.")
    return _outcome(errand)


def _confirmation(errand: Errand, step: Step) -> Element | None:
    """The "yes" of an "are you sure?" that the last press brought up."""
    if len(errand.progress.made(Purpose.CONFIRM)) >= 2:
        return None
    asked = any(_SURE.search(text) for text in errand.news)
    revealed = {element.ref for element in step.revealed}
    for button in errand.page.elements:
        if not is_button(button) or button.covered or (step.target and button.ref == step.target.ref):
            continue
        unasked = acts_of(button.name) & GRAVE_ACTS and not is_asked(errand.task, button)
        agrees = (_AGREES.match(button.name) and not unasked) or is_asked(errand.task, button)
        prompted = asked or (button.landmark == "dialog" and not step.result.wrote)
        is_exit = BACKWARD.match(button.name) and len(button.name.split()) == 1
        is_row = sum(each.name == button.name for each in errand.page.elements) > 1 and button.ref not in revealed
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
    is_refusal = form_remains and errand.before is not None and not cheered and not Purpose.ADVANCE.made(step)
    return complaints[0] if complaints and is_refusal else None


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
