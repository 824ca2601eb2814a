"""ground: turn the chosen intention into exact commands. A proposal that already has them costs no model call."""

from itertools import takewhile

from ..actions import OWN_ACTIONS
from ..runtime.parts import Parts
from ..runtime.run import Run
from ..runtime.situation import situation_of
from ..state import Move, State
from ..world.elements import target_of


def ground(state: State, parts: Parts, run: Run) -> State:
    choice = state.get("choice")
    if choice is None or state.get("session", run.session_id) != run.session_id:  # chosen in a browser that is gone
        return {"choice": None, "move": None}
    first, *rest = choice.commands or parts.reasoner.ground(situation_of(state, parts, run), choice)
    # Finishing and asking need a look at what the earlier commands did.
    commands = [first, *takewhile(lambda command: not OWN_ACTIONS & {first.name, command.name}, rest)]
    move = Move(
        turn=len(state.get("steps", [])),
        intent=choice.intent,
        purpose=choice.purpose,
        part=choice.part,
        commands=commands,
        targets=[target_of(command, run.observation) for command in commands],
        onto=target_of(first, run.observation, "to"),
        prediction=choice.prediction,
        raised=choice.risky,
    )
    return {"choice": None, "move": move}
