"""Reading today's answer from the places where the recorded one was read."""

import re
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher

from ...state import Observation
from ...world.procedures.values import substitute
from ...world.sightings import TOKEN, says, tokens
from .script import Script

# Such a goal is about more than the lines that its answer quotes.
_WEIGHS_THE_PAGE = re.compile(
    r"\b(most|least|than|compare|all|every|list|count|average|sum|best|worst|first|last|top|which|whether"
    r"|(cheap|low|high|larg|small|bigg|lat|new|old|earli|fast|short|long|near|clos|few)e(st|r))\b",
    re.IGNORECASE,
)
_ALIKE, _CLEAR_LEAD = 0.5, 0.05
_SENTENCE_TOKENS = 12


def todays_answer(script: Script, pages: Sequence[Observation], site_changed: bool) -> tuple[str, list[str]] | None:
    """The answer and its quotes, given the page that each quote belongs on. None when it must be reasoned afresh."""
    goal, old_answer = script.task.goal, substitute(script.result.answer, script.changes.texts)
    if len(pages) != len(script.contexts) or (site_changed and _WEIGHS_THE_PAGE.search(goal)):
        return None
    quotes: list[str] = []
    updates: dict[str, str] = {}
    for page, context, evidence in zip(pages, script.contexts, script.result.evidence, strict=True):
        before, quote = substitute(context, script.changes.texts), substitute(evidence.quote, script.changes.texts)
        today = (
            before
            if says(f"{page.full_text}\n{page.text}", before) and "\n" in before
            else _most_alike(before, page, goal)
        )
        changes = None if today is None else _changed_values(before, today)
        if today is None or changes is None:
            return None
        for old, new in changes:
            if not says(quote, old):
                continue
            # A changed value that the answer does not repeat is one that the answer was worked out from.
            ambiguous = updates.get(old, new) != new or sum(other == old for other, _ in changes) < _count(
                old_answer, old
            )
            if ambiguous or not _count(old_answer, old):
                return None
            updates[old] = new
        quotes.append(today)
    if (updates or site_changed) and _is_worked_out(old_answer, script):
        return None
    return substitute(old_answer, updates), quotes


def _most_alike(before: str, page: Observation, goal: str) -> str | None:
    """The lines that are today's version of `before`. They must still name whatever the goal asks about."""
    lines, size = page.full_text.splitlines(), before.count("\n") + 1
    windows = list(dict.fromkeys("\n".join(lines[start : start + size]) for start in range(len(lines))))
    old = tokens(before)
    anchors = set(old) & set(tokens(goal))
    scored = [(_likeness(old, new), window) for window in windows if anchors <= set(new := tokens(window))]
    (best, window), (second, _) = sorted([*scored, (0.0, ""), (0.0, "")], reverse=True)[:2]
    if best == 1 or (best >= _ALIKE and best - second >= _CLEAR_LEAD):
        return window
    return before if not scored and says(page.text, before) else None


def _likeness(old: list[str], new: list[str]) -> float:
    """A number in the place of another counts as half a match."""
    shapes = [["0" if token[-1].isdigit() else token for token in side] for side in (old, new)]
    return (_matcher(old, new).ratio() + _matcher(*shapes).ratio()) / 2


def _changed_values(before: str, today: str) -> list[tuple[str, str]] | None:
    """None when words were added or dropped: "in stock" is not "not in stock"."""
    old, new = list(TOKEN.finditer(before)), list(TOKEN.finditer(today))
    edits = _matcher(*([match[0].casefold() for match in side] for side in (old, new))).get_opcodes()
    if any(
        kind in ("insert", "delete") or (kind == "replace" and j - i > _SENTENCE_TOKENS) for kind, i, j, *_ in edits
    ):
        return None
    return [
        (before[old[i].start() : old[j - 1].end()], today[new[k].start() : new[m - 1].end()])
        for kind, i, j, k, m in edits
        if kind == "replace"
    ]


def _is_worked_out(answer: str, script: Script) -> bool:
    """Whether the answer holds a number or a verdict that was on no page and in no goal."""
    given = set(tokens(substitute(" ".join([script.task.goal, *script.contexts]), script.changes.texts)))
    return any(token[-1].isdigit() or token in ("yes", "no", "not") for token in set(tokens(answer)) - given)


def _count(text: str, value: str) -> int:
    marked: Mapping[str, str] = {value: "\0"}
    return substitute(text, marked).count("\0")


def _matcher(old: list[str], new: list[str]) -> SequenceMatcher[str]:
    return SequenceMatcher(None, old, new, autojunk=False)
