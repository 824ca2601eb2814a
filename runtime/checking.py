"""A held write is checked before anyone is asked, and a slip goes back to the planner unsent."""

from ..actions import EXPECT, LOOKING
from ..state import Move, Write
from ..world.slips import Scene, is_as_foretold, lost_entry, unlike_the_task, unlike_what_was_foretold
from .repeats import ACTION, is_same
from .run import Run

_INSIST = "If it is right after all, do it again, and list those values in sends"


def acts_later(move: Move, run: Run) -> bool:
    return any(each.name not in run.parts.own_actions | {EXPECT.name, *LOOKING} for each in move.commands[1:])


def checked(write: Write, move: Move, run: Run) -> tuple[Write, str | None]:
    """The write, marked if it is all that was foretold, and what is wrong with it."""
    deeds = run.log.deeds
    is_its_own = write.method == ACTION or (move.began and write.timing != "unprompted")
    if not is_its_own or any(each.confirmed for each in deeds.of_this_step):
        return write, None
    scene = Scene(
        write=write,
        form=move.aim.form,
        page=run.observation,
        target=move.targets[0],
        steps=run.log.steps_at_hand,
        goal=run.goal,
        checklist=run.log.checklist,
        data=list(run.log.started.data.values()),
    )
    sends = [] if acts_later(move, run) else move.sends
    if slip := unlike_what_was_foretold(sends, scene):
        return write, f"{slip}, against what sends listed"
    write = write.model_copy(update={"confirmed": is_as_foretold(sends, scene)})
    insists = bool(sends) and any(each.refused_by == "guard" and is_same(each, write) for each in deeds.writes)
    # Once the user has had a say, the checklist may be out of date. A form that saves as it goes is not complete yet.
    if insists or deeds.granted or deeds.has_advice or write.timing == "autosave" or deeds.of_this_step:
        return write, None
    slip = lost_entry(scene) or (None if run.log.passes.open else unlike_the_task(scene))  # a table says which
    return write, slip and f"{slip}. {_INSIST}"
