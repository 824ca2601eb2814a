"""The procedures of one site and namespace: which fit a goal, and which are kept."""

import re
from collections.abc import Collection, Mapping

from ...actions import Action
from ..shelf import Shelf, Stored
from .goals import GAP, identifier, telling_words
from .records import Line, Procedure, Target
from .shapes import ANY_PART, mark_of

_KEPT, _OFFERED = 40, 2
_FAILURES_ALLOWED = 3
_FIT = 0.4  # the share of its goal's words
_ABOUT_SHOWN, _NAMES_SHOWN = 240, 3


class Book(Stored):
    procedures: list[Procedure] = []  # the latest first

    def fitting(self, goal: str) -> list[Procedure]:
        wanted = telling_words(goal)

        def fit(procedure: Procedure) -> float:
            own = telling_words(re.sub(r"\{\w+\}", "", procedure.about))
            return len(own & wanted) / max(1, len(own))

        return sorted((each for each in self.procedures if fit(each) >= _FIT), key=fit, reverse=True)[:_OFFERED]

    def note(self, outcomes: Mapping[str, bool]) -> None:
        """Whether each that was called did its part. One that keeps failing is retired."""
        noted = [_noted(each, outcomes[each.name]) if each.name in outcomes else each for each in self.procedures]
        self.procedures = [each for each in noted if each.failures < _FAILURES_ALLOWED]

    def add(self, new: Procedure, replacing: Collection[str] = ()) -> None:
        others = [each for each in self.procedures if each.name not in replacing and not _is_alike(each, new)]
        name = identifier(new.name, [each.name for each in others], "do_task")
        writes = any(line.changes and not line.signs_in for line in new.lines)
        is_blind = writes and GAP in new.about and not new.judged
        sealed = new.model_copy(update={"name": name, "lines": [_sealed(line, is_blind) for line in new.lines]})
        self.procedures = [sealed, *others][:_KEPT]


BOOKS = Shelf("procedures", Book)


def action_of(procedure: Procedure) -> Action:
    targets = [line.target for line in procedure.lines if line.action == "click" and not line.signs_in]
    names = [each.name for each in targets if each and each.name and each.role in ("link", "button", "tab")]
    told = [f'for "{procedure.about[:_ABOUT_SHOWN]}"']
    told += ["It signs in if need be"] * any(line.signs_in for line in procedure.lines)
    told += [f"Last clicks: {', '.join(names[-_NAMES_SHOWN:])}"] * bool(names)
    told += ["It changes nothing"] * (not any(line.changes and not line.signs_in for line in procedure.lines))
    if procedure.judged:
        told.append(
            f"Leave out {', '.join(procedure.judged)} until you see the page, then call it again with its words"
        )
    return Action(procedure.name, optional=tuple(procedure.parameters), help=". ".join(told))


def _noted(procedure: Procedure, worked: bool) -> Procedure:
    counts = {"successes": procedure.successes + worked, "failures": 0 if worked else procedure.failures + 1}
    return procedure.model_copy(update=counts)


def _is_alike(old: Procedure, new: Procedure) -> bool:
    return old.about == new.about and old.lines[0].page == _marked(new.lines[0].page)


def _sealed(line: Line, is_blind: bool) -> Line:
    """A part of an address may be a record's name that nothing gave away.

    Where no parameter stands for some of the goal's values, a fixed choice may have been worked out from them.
    """

    def sealed(target: Target | None) -> Target | None:
        return target and target.model_copy(update={"leads_to": _marked(target.leads_to)})

    by_hand = line.by_hand or (is_blind and isinstance(line.args.get("option"), dict))
    update = {"page": _marked(line.page), "target": sealed(line.target), "onto": sealed(line.onto), "by_hand": by_hand}
    return line.model_copy(update=update)


def _marked(shape: str) -> str:
    return "/".join(part if part in ("", ANY_PART) else mark_of(part) for part in shape.split("/"))
