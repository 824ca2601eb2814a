"""ground: turn the chosen intention into exact commands. A proposal that already has them costs no model call."""

from ..runtime.chains import Stopped, readied
from ..runtime.parts import Parts
from ..runtime.procedures import expanded
from ..runtime.run import Run
from ..runtime.situation import situation_of
from ..state import Move, State
from ..world.elements import target_of


def ground(state: State, parts: Parts, run: Run) -> State:
    choice = state.get("choice")
    if choice is None or state.get("session", run.session_id) != run.session_id:  # chosen in a browser that is gone
        return {"choice": None, "move": None}
    commands = choice.commands or parts.reasoner.ground(situation_of(state, parts, run), choice)
    move = Move(
        turn=run.turn_of(state),
        intent=choice.intent,
        purpose=choice.purpose,
        part=choice.part,
        commands=commands,
        targets=[target_of(command, run.observation) for command in commands],
        prediction=choice.prediction,
        raised=choice.risky,
        sends=choice.sends,
    )
    try:
        ready = readied(expanded(move, state, parts, run), run.observation, list(parts.tools))
    except (Stopped, ValueError) as stop:
        ready = move.refused("guard", str(stop))
    return {"choice": None, "move": ready or move.refused("guard", "the page shows it, so choose an action")}
