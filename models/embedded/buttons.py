"""Finds the button that a task asks for, and tells it from its like-named neighbours."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ...state import Element, Page
from .goal import Task, Value
from .vocabulary import INTO_CART, ONWARD, TOWARDS_PAYING, acts_of, coverage, mentions, terms

_GENERIC = frozenset(terms("item product new all details out up done text"))


def is_button(element: Element) -> bool:
    return element.role == "button" or element.submits


def is_asked(task: Task, control: Element) -> bool:
    """Whether pressing it does what the task says."""
    if task.button:
        return coverage(task.button, control.name) == 1 or control.name.casefold() == task.button.casefold()
    if INTO_CART.match(control.name):
        return bool({*terms("cart")} & {*terms(task.text)}) and "add" in task.acts
    return bool(acts_of(control.name) & task.acts) and not is_onward(task, control)


def is_onward(task: Task, control: Element) -> bool:
    """Whether it leads to the next stage without ending the task."""
    buying = "buy" in task.acts and (INTO_CART.match(control.name) or TOWARDS_PAYING.match(control.name))
    return bool(buying or (ONWARD.match(control.name) and not task.button))


def surroundings(control: Element, page: Page) -> str:
    """What a control is about: its own row or card, and the page's subject unless other rows have one like it."""
    twins = {e.context for e in page.elements if (e.role, e.name) == (control.role, control.name)}
    if len(twins) > 1:
        return f"{control.name}\n{control.context}"
    headings = list(dict.fromkeys(passage.heading for passage in page.passages if passage.heading))
    return "\n".join([control.name, control.context, page.title, *headings[:2]])


def is_about(task: Task, text: str, entered: Sequence[Value] = ()) -> bool:
    """Whether the text describes the thing that the task is to act on."""
    subject = task.subject
    for value in task.values:
        if value in entered:
            subject = subject.replace(value.text, " ")
        elif not mentions(text, value.text) and value.text != "1":
            return False
    wanted = [term for term in terms(subject) if term not in _GENERIC]
    offered = set(terms(text))
    # What the button says, such as "cart", is no sign that this is the right product.
    own = set(terms(text.partition("\n")[0]))
    rest = [term for term in wanted if term not in own]
    return sum(term in offered for term in rest) >= len(rest) / 2 and not rival_words(wanted, text)


def rival_words(wanted: Sequence[str], text: str) -> list[tuple[str, str]]:
    """("blue", "red") when a blue kettle is wanted and the text has a red one."""
    offered = set(terms(text))
    pairs = {pair for line in re.split(r"[\n|:,.]", text) for pair in pairwise(terms(line))}
    return [
        (word, before)
        for word, noun in pairwise(wanted)
        for before, after in pairs
        if word not in offered and after == noun and before not in wanted and not acts_of(before)
    ]


def find_button(task: Task, page: Page, entered: Sequence[Value] = ()) -> Element | None:
    """The button, or link, that does the task or opens its form. None when several fit equally well."""
    fitting: list[tuple[float, Element]] = []
    for control in page.elements:
        if (
            control.role not in ("button", "link", "menuitem", *(("tab", "clickable") if task.button else ()))
            or control.disabled
        ):
            continue
        does_it = is_asked(task, control) or ("buy" in task.acts and INTO_CART.match(control.name))
        around = surroundings(control, page)
        if does_it and is_about(task, around, entered):
            extra = len(set(terms(control.name)) - set(terms(task.text)))
            fit = coverage(task.subject, around) + coverage(task.subject, f"{control.name} {control.context}")
            exact = sum(value.text in re.split(r"\s*[|\n]\s*", control.context) for value in task.values)
            fitting.append((fit + exact - 0.1 * extra + 0.05 * is_button(control), control))
    best = max((fit for fit, _ in fitting), default=0.0)
    tied = [control for fit, control in fitting if fit == best]
    alike = len({control.href or control.context for control in tied}) == 1
    return tied[0] if alike else None
