"""How promising a link or control is for a goal, going by its words alone."""

import re
from collections.abc import Sequence

from .embedding import load_embedder
from .goal import Task, Value, read_goal
from .vocabulary import coverage, mentions, pattern

# A page that lists others says little about the goal, yet leads to the page that does.
_LISTS_ALL = pattern(r"\b(site ?map|contents|all \w+|a-z|catalog(ue)?)\b")
_LISTS_SOME = pattern(
    r"(?<![\w-])(index|reference|guide|manual|documentation|how-?tos?|faq|help|support|articles"
    r"|shop|menu|more|settings|account|about)(?![\w-])"
)
_RECORD = pattern(r"\([\w ]*\b\d+\b[\w ]*\)$")  # an address with an id in it
_ANOTHER_RECORD = 0.4


def relevance(goal: str, texts: Sequence[str]) -> list[float]:
    """From 0 to 1."""
    tasks = read_goal(goal).tasks
    subject = " ".join(task.subject for task in tasks)
    names = [value.text for task in tasks for value in task.values if not _is_entered(task, value)]
    fits: list[float] = []
    for text, similarity in zip(texts, load_embedder().similarity(goal, texts), strict=True):
        fit = 0.85 * max(similarity, 0.0) + 0.2 * coverage(subject, text)
        is_it = any(mentions(text.rpartition(" (")[0] or text, name) for name in names)
        is_named = coverage(re.split(r": | \(", text)[0], subject) == 1  # "Invoices", for a question about an invoice
        fit += (1 - fit) * max(0.4 * is_it, 0.25 * is_named, _hub_worth(text))
        if names and _RECORD.search(text) and not is_it:
            fit *= _ANOTHER_RECORD
        fits.append(min(fit, 1.0))
    return fits


def _is_entered(task: Task, value: Value) -> bool:
    """A new value is on no page yet, so no link can be expected to show it."""
    return task.kind == "do" and value.origin == "quoted" and bool(value.cue)


def _hub_worth(text: str) -> float:
    name, _, address = text.rpartition(" (") if text.endswith(")") else (text, "", "")
    name = name.partition(": ")[0]
    if _LISTS_ALL.search(name):
        return 0.33
    return 0.15 * bool(_LISTS_SOME.search(name) or _LISTS_SOME.fullmatch(address[:-1])) + 0.15 * address.endswith(
        "/ index)"
    )
