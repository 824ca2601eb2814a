"""Whether a write may leave. The guard acts on the answer, and the actor asks again for itself."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from ..actions import FILLING, LOOKING
from ..deeds.fellows import look_alike
from ..state import Move, Risk, Step, Write
from ..tools.loop import wait
from ..world.naming import is_named
from .checking import acts_later, checked
from .covering import is_covered_for_its_page, is_covered_for_its_row
from .repeats import ACTION, agree, differing, has_left, is_same, write_of
from .run import Prospect, Run
from .screening import risk_of

_FIELD_ROLES = ("textbox", "combobox", "checkbox", "radio", "option")
_RAISED = "the model judged that it cannot be undone"
_READ_ONLY = "this run is read-only, and may change nothing"
_UNREADABLE = (
    "Here a change does not show in a request that can be held, so read-only and dry runs stop only "
    "what a control's words or the model give away."
)
_NAMES_AN_AMOUNT = re.compile(r"price|amount|total|cost|sum|fee|cents|qty|quantity", re.IGNORECASE)
_DECIMAL = re.compile(r"\D{0,4}\d+[.,]\d\d\D{0,4}")


class Ruling(NamedTuple):
    """`skip` drops the request and lets its action go on; `rebuild` wants to see it made once more."""

    verdict: Literal["go", "ask", "skip", "refuse", "stop", "rebuild"]
    write: Write
    reason: str = ""


def prospect_of(move: Move, run: Run) -> Prospect:
    """Code decides, and the model's flag adds to that. In a sequence it falls on whatever may set things off."""
    command, settings = move.command, run.parts.settings
    aim, sends_nothing = risk_of(command, run.parts, run), settings.read_only or settings.dry_run
    is_raised = move.raised and command.name not in run.parts.own_actions and not _only_prepares(move, run)
    is_approved = is_same_aim(aim, move.approved)
    if command.name in run.parts.own_actions or not (aim.reason or is_raised or is_approved or sends_nothing):
        return Prospect(aim)
    writes = None if command.name in run.parts.tools else run.writes
    can_tell = writes is not None and wait(writes.can_tell(command))
    if sends_nothing and not can_tell and command.name not in (*LOOKING, *run.parts.tools):
        run.accounts.notice(_UNREADABLE)
    risk = aim if aim.reason else None
    if is_raised and not risk:
        risk = aim.model_copy(update={"reason": _RAISED, "target": aim.target or str(command)})
    if writes is None or not can_tell:
        return Prospect(aim, risk, is_unseen=risk is not None)
    # A script may do what no request shows, so the model's doubt about one is put to a person first.
    is_asked_first = is_raised and not (settings.dry_run or move.sends or wait(writes.will_send(command)))
    risk = risk if is_asked_first else move.approved if is_approved else None
    return Prospect(aim, risk, is_suspect=is_raised or is_approved)


def ruling_beforehand(risk: Risk, is_unseen: bool, move: Move, run: Run) -> Ruling:
    write, settings, deeds = write_of(risk), run.parts.settings, run.log.deeds
    if settings.read_only:
        return Ruling("refuse", write, _READ_ONLY)
    write, slip = checked(write, move, run)
    if slip:
        return Ruling("refuse", write, slip)
    if settings.dry_run:
        return Ruling("stop", write)
    if is_unseen:
        write = write.model_copy(update={"repeats": len(run.repeated_by(write))})
    if write.repeats:
        return Ruling("go", write) if _is_granted(write, deeds.granted) else _repeat(write, run)
    if (
        is_same_aim(risk, move.approved)
        or write.kind in deeds.allowed | run.harmless
        or is_covered_for_its_row(write, run)
    ):
        return Ruling("go", write)
    return (
        Ruling("refuse", write, "the user rejected it") if _was_rejected(write, deeds.writes) else Ruling("ask", write)
    )


def ruling_on(write: Write, move: Move, run: Run) -> Ruling:
    settings, deeds, is_unprompted = run.parts.settings, run.log.deeds, write.timing == "unprompted"
    if settings.read_only:
        return Ruling("skip" if is_unprompted else "refuse", write, _READ_ONLY)
    write, slip = checked(write, move, run)
    if slip:
        return Ruling("refuse", write, slip)
    if settings.dry_run:
        return Ruling("skip" if is_unprompted or write.timing == "autosave" else "stop", write)
    if write.kind in run.harmless:
        return Ruling("go", write)
    fellows = _fellows(write, deeds.of_this_step)
    earlier = [each for each in run.repeated_by(write) if each.id not in {one.id for one in fellows}]
    if any(write.action == each.action or write.timing in ("unprompted", "autosave") for each in earlier[-1:]):
        return Ruling("skip", write, "the page sent it again by itself")
    write = write.model_copy(update={"repeats": len(earlier)})
    if deeds.granted and _is_granted(write, deeds.granted, move.rebuilt):
        return Ruling("go", write.model_copy(update={"alike": deeds.granted.alike}))
    if is_covered_for_its_page(write, run):
        return Ruling("go", write)
    if earlier:
        return _repeat(write, run)
    if _was_rejected(write, deeds.writes):
        return Ruling("skip" if is_unprompted else "refuse", write, "the user rejected it")
    is_covered = write.kind in deeds.allowed or (
        fellows and len(fellows) < max(len(write.records), 1 + fellows[0].alike)
    )
    if is_covered or _is_a_retry(write, deeds.writes) or is_approved_beforehand(write, move, run):
        return Ruling("go", write)
    if is_covered_for_its_row(write, run):
        return Ruling("go", write)
    may_be_minted = deeds.granted and _hidden_differences(write, deeds.granted) and not move.rebuilt
    return Ruling("rebuild" if may_be_minted and move.began else "ask", write)


def is_same_aim(aim: Risk, approved: Risk | None) -> bool:
    """The reason is left out: an earlier release gave others."""
    if approved is None:
        return False
    return (aim.url, aim.form) == (approved.url, approved.form) and aim.target in (approved.target, "")


def is_approved_beforehand(write: Write, move: Move, run: Run) -> bool:
    """Such an approval covers the first request, which may come after a confirm or a delay."""
    if any(each.method != ACTION and each.timing != "unprompted" for each in run.log.deeds.of_this_step):
        return False
    approved = move.risk if move.began else None
    if approved is None and (not move.began or move.command.name in ("dialog", "wait") or write.timing != "at_once"):
        approved = _unspent_approval(run.log.steps_at_hand)
    is_its_own = approved is not None and write.timing != "unprompted" and approved.target in write.control
    return approved is not None and is_its_own and agree(approved.form, write.fields)


def _unspent_approval(steps: Sequence[Step]) -> Risk | None:
    for step in reversed([each for each in steps if not each.refused]):
        if any(each.method != ACTION and each.timing != "unprompted" for each in step.writes):
            break
        if step.risk or step.command.name not in ("dialog", "wait"):
            return step.risk
    return None


def _only_prepares(move: Move, run: Run) -> bool:
    """In a chain that was planned ahead, the flag is about its last action."""
    target = move.targets[0]
    if acts_later(move, run) and (move.sends or any(map(is_named, move.commands))):
        return True
    fills = move.command.name in FILLING or (target is not None and target.role in _FIELD_ROLES)
    return move.command.name in LOOKING or (fills and len(move.commands) > 1)


def _repeat(write: Write, run: Run) -> Ruling:
    if run.resumable and not _was_rejected(write, run.log.deeds.writes):
        return Ruling("ask", write)
    return Ruling("refuse", write, "the same was sent before, and only the user can approve a repeat")


def _is_granted(write: Write, granted: Write | None, rebuilt: Write | None = None) -> bool:
    """A hidden value that is new at each load of the page is no difference."""
    if granted is None or write.repeats > granted.repeats:
        return False
    if is_same(write, granted) and (write.id == granted.id or not _shows_otherwise(write, granted)):
        return True
    hidden = _hidden_differences(write, granted)
    return bool(hidden and rebuilt) and all(rebuilt and write.content[n] != rebuilt.content.get(n) for n in hidden)


def _shows_otherwise(write: Write, granted: Write) -> bool:
    return not agree(write.fields, granted.fields)


def _hidden_differences(write: Write, granted: Write) -> list[str]:
    """None of them, unless they are all that differs and none is an amount."""
    names = differing(write.content, granted.content)
    hidden = {granted.content[n]: write.content[n] for n in names if n in write.unshown and n in granted.unshown}

    def renewed(text: str) -> str:
        """An address may repeat the value."""
        return hidden.get(text) or re.sub(r"[\w-]+", lambda part: hidden.get(part[0], part[0]), text)

    is_hidden = all(
        name in granted.content and renewed(granted.content[name]) == write.content.get(name) for name in names
    )
    if not is_hidden or (write.kind, write.records) != (granted.kind, granted.records):
        return []
    has_an_amount = any(_NAMES_AN_AMOUNT.search(n) or _DECIMAL.fullmatch(write.content.get(n, "")) for n in names)
    return [] if has_an_amount else names


def _fellows(write: Write, of_this_step: Sequence[Write]) -> list[Write]:
    """Those that its action sent for other rows. Their question listed or counted them."""
    return [each for each in of_this_step if look_alike(each, write) and has_left(each) and not is_same(each, write)]


def _was_rejected(write: Write, writes: Sequence[Write]) -> bool:
    return any(each.refused_by == "person" and is_same(each, write) for each in writes)


def _is_a_retry(write: Write, writes: Sequence[Write]) -> bool:
    return any(each.refused_by in ("site", "network") for each in [w for w in writes if is_same(w, write)][-1:])
