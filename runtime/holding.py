"""A run's dealings with the write that its session holds."""

import secrets

from ..journal.events import Wrote
from ..state import ActionResult, Move, Write
from ..tools.loop import wait
from .questions import fate_of, name_of
from .recovery import rebuild
from .repeats import is_same
from .run import Run

HELD_BACK = ActionResult(summary="held back")


def held(run: Run) -> Write | None:
    return wait(run.writes.held()) if run.writes else None


def enter(run: Run, write: Write, **changes: object) -> None:
    write = write.model_copy(update={"id": write.id or secrets.token_hex(4), **changes})
    run.log.emit(Wrote(write=write), durably=write.fate != "held")
    if run.resumable:
        run.ledger.enter(write)


def note_late_answers(run: Run) -> None:
    """A slow server may have answered since its write was entered as unknown."""
    unknown = [write for write in run.log.deeds.writes if write.fate == "unknown"]
    for write in unknown if unknown and run.lease and run.writes else []:
        _note_answer(write, run)


def send(write: Write, run: Run) -> ActionResult | None:
    """It is on disk before it leaves: a checkpoint alone would let a killed or forked run send it twice.

    None if the page has given the request up meanwhile.
    """
    run.save_login()
    write = write.model_copy(update={"fate": "unknown"})
    run.log.emit(Wrote(write=write), durably=True)
    try:
        is_ours = run.claim(write)
    except BaseException:
        run.log.emit(Wrote(write=write.model_copy(update={"fate": "refused", "refused_by": "guard"})))
        raise
    if not is_ours:
        enter(run, write, fate="refused", refused_by="guard", repeats=write.repeats + 1)
        take_back(run)
        return ActionResult.failure("another run of this task has just sent the same")
    result = wait(run.writes.send(write)) if run.writes else None
    if result is None:
        enter(run, write, fate="refused", refused_by="network")
    else:
        run.save_login()  # before the fate, so that a resumed run finds the page that followed
        _note_answer(write, run)
    return result


def skip(write: Write, run: Run) -> ActionResult:
    """The page gets the answer of before, if there was one, and so has no reason to try again."""
    known = [each for each in run.log.deeds.writes if is_same(each, write)]
    is_dry = run.parts.settings.dry_run and not run.parts.settings.read_only
    if not any(each.fate == "held" or each.refused_by in ("guard", "person") for each in known):
        enter(run, write, **({} if is_dry else {"fate": "refused", "refused_by": "guard"}))
    like = next((each for each in reversed(known) if each.fate == "sent"), None)
    return wait(run.writes.skip(write, like)) if run.writes else HELD_BACK


def take_back(run: Run, *, rebuilds: bool = False, afresh: bool = False) -> None:
    """Ends the action under way, with nothing sent. `rebuilds` enters again what a reload has cleared."""
    run.under_way = run.paging = None
    if run.lease and run.writes and wait(run.writes.take_back(afresh=afresh)):
        run.note_reload()
        if rebuilds:
            wait(rebuild(run.session, run.steps_to_redo()))
        run.observe()


def drop_if_abandoned(move: Move | None, run: Run) -> None:
    """After an edit, by a person or of the state, the action under way is not wanted any more."""
    if run.under_way and not (move and move.write and move.command == run.under_way):
        take_back(run, rebuilds=True)


def told(writes: list[Write]) -> str:
    return "; ".join(f"{name_of(write)} {fate_of(write)}" for write in writes)


def _note_answer(write: Write, run: Run) -> None:
    now = run.writes.fates.get(write.id) if run.writes else None
    if now and now.fate != "held" and (now.fate, now.status) != (write.fate, write.status):
        enter(run, write, fate=now.fate, status=now.status, refused_by=now.refused_by)
