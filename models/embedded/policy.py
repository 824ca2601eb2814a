"""Takes the goal's tasks in turn, and proposes what to do next for the current one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ...state import Candidate, Finding, Observation, Step
from ..reasoner import Proposal, Situation
from . import doubts
from .acting import Done, Errand, act
from .buttons import is_button
from .exploring import Exploration
from .forms import enter_next, find_filling, missing_fields
from .goal import Goal, Task, Value, is_question, read_goal
from .leads import search, search_box
from .login import has_logged_in, log_in
from .progress import Progress, Purpose, finish, give_up, in_part
from .reading import Reading
from .vocabulary import LOG_IN, PASSWORD, SUCCESS, coverage, pattern, terms

# The least that can be agreed to comes first.
_DISMISSALS = [
    pattern(r"(reject|decline|refuse)( all| cookies| optional.*)?$|.*\b(necessary|essential)\b"),
    pattern(r"(close|dismiss|no,? thanks|not now|maybe later|skip|got it)\b|[×✕x]$"),
    pattern(r"(accept|allow|agree)( all)?( cookies)?$|(ok|okay|i agree|i understand)$"),
]
_WHO = (terms("username"), terms("email"))
_PAGES_KEPT = 6


@dataclass
class Notes:
    """What is kept between rounds. Losing it costs some rereading, and never repeats an action."""

    explorations: dict[int, Exploration] = field(default_factory=dict[int, Exploration])
    pages: dict[int, frozenset[str]] = field(default_factory=dict[int, frozenset[str]])  # by the history's length
    doubts: dict[int, str] = field(default_factory=dict[int, str])  # by the task, once it has ended
    part: int = 0


def notes_of(situation: Situation) -> Notes:
    return situation.scratch.setdefault("embedded", Notes())


def goal_of(situation: Situation) -> Goal:
    goal = read_goal(situation.goal)
    first = goal.tasks[0]
    # With values to enter, a goal that is no question is a form to fill, whatever its verb.
    has_values = any(not PASSWORD.search(key) and terms(key) not in _WHO for key in situation.data)
    if first.kind == "ask" and has_values and not is_question(first.text):
        return replace(goal, tasks=(replace(first, kind="do"), *goal.tasks[1:]))
    return goal


def exploration_of(situation: Situation) -> Exploration:
    notes = notes_of(situation)
    if notes.part not in notes.explorations:
        data = [Value(text, key) for key, text in situation.data.items()]
        notes.explorations[notes.part] = Exploration(goal_of(situation).tasks[notes.part], data)
    return notes.explorations[notes.part]


def propose(situation: Situation) -> Proposal:
    goal, notes, history = goal_of(situation), notes_of(situation), situation.history
    notes.pages = {count: texts for count, texts in notes.pages.items() if count > len(history) - _PAGES_KEPT}
    notes.pages[len(history)] = frozenset(passage.text for passage in situation.observation.passages)
    checklist = [task.text for task in goal.tasks]
    found = list(situation.findings)
    for part, task in enumerate(goal.tasks):
        is_past = any(step.part > part for step in history) or part < notes.part
        if is_past:
            continue
        notes.part = part
        outcome = _advance(goal, task, situation, Progress(history, part))
        if isinstance(outcome, list):
            candidates = [in_part(candidate, part) for candidate in outcome]
            return Proposal(candidates=candidates, findings=found[len(situation.findings) :], checklist=checklist)
        notes.doubts[part] = _doubt(goal, situation, outcome, part)
        if part + 1 < len(goal.tasks):
            found.append(Finding(text=outcome.answer, quote=outcome.quotes[0]))
            continue
        answers = [*(finding.text for finding in found if outcome.quotes[0] not in finding.text), outcome.answer]
        quotes = dict.fromkeys([*outcome.quotes, *(finding.quote for finding in found)])
        return Proposal(candidates=[finish("\n".join(answers), list(quotes))], checklist=checklist)
    return Proposal(candidates=[give_up("The history belongs to another goal.")])


def doubt_about(situation: Situation) -> str:
    """Why the goal may not be met, or "". A resume loses the notes, so the last task may have to be read again."""
    goal, notes = goal_of(situation), notes_of(situation)
    if len(goal.tasks) - 1 not in notes.doubts:
        propose(situation)
    found = [
        notes.doubts[part] if part in notes.doubts else _doubt(goal, situation, None, part)
        for part in range(len(goal.tasks))
    ]
    return next(filter(None, found), "")


def _doubt(goal: Goal, situation: Situation, outcome: Reading | Done | None, part: int) -> str:
    task, history = goal.tasks[part], situation.history
    if reason := doubts.about_reasoning(task):
        return reason
    if isinstance(outcome, Reading):
        exploration = exploration_of(situation)
        others = [each for each in exploration.all_readings() if each.url != outcome.url]
        return doubts.about_answer(exploration.task, outcome, others, exploration.site)
    if task.kind == "do":
        answer, progress = outcome.answer if outcome else "", Progress(history, part)
        reason = doubts.about_errand(task, progress, situation.observation, answer, may_send=not goal.forbidden)
        return reason or doubts.about_data(task, situation.data, history)
    return f"The answer to {task.text!r} could not be checked after the pause." if task.kind == "ask" else ""


def _advance(goal: Goal, task: Task, situation: Situation, progress: Progress) -> list[Candidate] | Reading | Done:
    page, history = situation.observation, situation.history
    exploration = exploration_of(situation)
    step = _interruption(task, page, progress) or log_in(goal, exploration.data, page, history, progress)
    step = step or _directed(task, page, progress)
    if step:
        return [step]
    outcome: Candidate | Done | None
    if task.kind == "do":
        last = progress.last
        before = notes_of(situation).pages.get(_position(history, last)) if last else None
        errand = Errand(task, exploration.data, goal.forbidden, page, progress, task is goal.tasks[-1], before)
        outcome = act(errand) or (None if exploration.has_good_lead(situation, progress) else act(errand, "some"))
    elif task.kind == "ask":
        outcome = _look_up(task, exploration.data, page, progress)
    else:
        outcome = _arrival(task, page, progress, history)
    target = page.element(outcome.commands[0].args.get("ref")) if isinstance(outcome, Candidate) else None
    if outcome is None or (target and target.covered):
        outcome = _clear_the_way(page, progress) or outcome
    if outcome is None:
        return exploration.next_moves(situation, progress)
    return [outcome] if isinstance(outcome, Candidate) else outcome


def _position(history: Sequence[Step], step: Step) -> int:
    return next(index for index, each in enumerate(history) if each is step)


def _interruption(task: Task, page: Observation, progress: Progress) -> Candidate | None:
    last = progress.last
    if page.dialog is not None:
        expected = task.kind == "do" and last is not None and (Purpose.PRESS.made(last) or Purpose.ADVANCE.made(last))
        return (Purpose.CONFIRM if expected else Purpose.DISMISS).by("dialog", page.dialog, accept=expected)
    if last and Purpose.SEARCH.made(last) and last.command.name == "type" and last.result.ok:
        return Purpose.SEARCH.by("press", str(last.command.args.get("text", "")), keys="Enter")
    return None


def _directed(task: Task, page: Observation, progress: Progress) -> Candidate | None:
    """What the goal says to search for, or to open on the way."""
    followed = [step.target.name for step in progress.made(Purpose.FOLLOW, Purpose.REVEAL) if step.target]
    for stop in task.route:
        if any(_is_named(stop, name) for name in followed):
            continue
        named = [e for e in page.elements if _is_named(stop, e.name) and (e.href or e.role == "tab") and not e.covered]
        if named and coverage(stop, page.title) < 1:
            control = max(named, key=lambda each: coverage(stop, each.name) + coverage(each.name, stop))
            return (Purpose.FOLLOW if control.href else Purpose.REVEAL).click(control)
    box = search_box(page)
    if task.query and box and not box.covered and not progress.made(Purpose.SEARCH):
        return search(box, task.query)
    return None


def _is_named(stop: str, name: str) -> bool:
    return coverage(stop.removesuffix(" tab"), name) == 1 and coverage(name, stop) >= 0.5


def _look_up(task: Task, data: list[Value], page: Observation, progress: Progress) -> Candidate | None:
    """A question may need a harmless form, such as one that tracks a parcel."""
    filling = find_filling(task, data, page)
    if filling is None or missing_fields(filling) or progress.made(Purpose.PRESS):
        return None
    if not any(entry.value or filling.submit for entry in filling.entries):
        return None
    return enter_next(filling.entries, page, progress) or (filling.submit and Purpose.PRESS.click(filling.submit))


def _arrival(task: Task, page: Observation, progress: Progress, history: Sequence[Step]) -> Candidate | Done | None:
    """The end of a task that is only to log in, to search or to open something."""
    last = progress.last
    texts = [passage.text[:400] for passage in page.passages] or [page.title]
    headings = [text for text, passage in zip(texts, page.passages, strict=False) if text == passage.heading] or texts
    if task.kind == "login" and has_logged_in(history):
        quote = next((text for text in texts if SUCCESS.search(text) and not LOG_IN.match(text)), headings[0])
    elif task.kind == "search" and last and Purpose.SEARCH.made(last):
        hits = [text for text in texts if coverage(task.query, text) > 0.5][:5] or headings[:1]
        return Done("\n".join(hits), tuple(hits))
    elif task.kind == "open" and last and last.target and last.result.ok and _is_named(task.subject, last.target.name):
        quote = max(headings, key=lambda text: coverage(task.subject, text))
    else:
        return None
    return Done(quote, (quote,))


def _clear_the_way(page: Observation, progress: Progress) -> Candidate | None:
    """Close a cookie notice or pop-up that covers the page."""
    if not any(element.covered for element in page.elements):
        return None
    buttons = [e for e in page.elements if (is_button(e) or e.role == "clickable") and not e.covered]
    buttons = [button for button in buttons if not progress.tried(button, Purpose.DISMISS)]
    about_cookies = "cookie" in page.full_text.lower()
    for dismissal in _DISMISSALS if about_cookies else _DISMISSALS[1:2]:
        if button := next((each for each in buttons if dismissal.match(each.name)), None):
            return Purpose.DISMISS.click(button)
    return None
