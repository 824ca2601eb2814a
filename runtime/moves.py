"""A move after a pause or a kill. The journal may be ahead of it, and its refs may be another page's."""

from ..state import Command, Move, Observation, State
from ..tools.loop import wait
from ..world.elements import retarget, target_of
from . import holding
from .recovery import provoke, shown_with
from .run import Run

_GONE = "What was approved is no longer on the page, so the agent plans afresh."


def still_valid(state: State, run: Run) -> Move | None:
    """A write that is no longer held is to be made again, by its command."""
    move, planned_on, deeds = state.get("move"), state.get("page"), run.log.deeds
    if move is None or move.turn != run.turn_of(state):
        return None
    if move.write and (held := holding.held(run)) and held.id == move.write.id:
        return move
    is_approved = bool(move.approved or move.write or deeds.granted)
    if move.write and deeds.awaits_a_late_write and (steps := run.steps_done()):
        wait(provoke(run.session, steps[-1]))
    move = move.model_copy(update={"write": None, "began": False})
    if state.get("session", run.session_id) == run.session_id:
        return move
    if is_approved and not holding.held(run):
        wait(shown_with(run.session, move.targets[:1]))
    page = run.observe()
    if not is_approved and (planned_on is None or planned_on.url != page.url):
        return None
    if (found := _retargeted(move, page, is_approved)) is None and is_approved:
        run.accounts.notice(_GONE)
    return found


def cut_short(state: State, run: Run) -> Move:
    """The move during which a write left. It keeps a write that is still to be decided."""
    move, turn, deeds = state.get("move"), run.turn_of(state), run.log.deeds
    acting = deeds.acting
    if move and move.turn == turn and (acting is None or acting.command == move.command):
        write = None if move.write is None or deeds.knows(move.write) else move.write
        return move.model_copy(update={"write": write, "began": acting is not None, "result": None})
    command = acting.command if acting else Command(name="wait", args={"seconds": 0})
    intent = acting.intent if acting else "Wait for the page"
    return Move(turn=turn, intent=intent, commands=[command], targets=[None], risk=acting and acting.risk, began=True)


def _retargeted(move: Move, page: Observation, is_approved: bool) -> Move | None:
    """A point is trusted only where its request will be compared with an approved one."""
    commands: list[Command] = []
    for index, (command, target) in enumerate(zip(move.commands, move.targets, strict=True)):
        found = retarget(command, target, page)
        if found and "to" in found.args:
            found = retarget(found, move.onto, page, "to") if move.onto and index == 0 else None
        if found is None or ("x" in found.args and not (is_approved and index == 0)):
            break
        commands.append(found)
    if not commands or (len(commands) < len(move.commands) and not is_approved):
        return None
    return move.model_copy(update={"commands": commands, "targets": [target_of(each, page) for each in commands]})
