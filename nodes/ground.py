"""ground: turn the chosen intention into exact commands. A proposal that already has them costs no model call."""

from itertools import takewhile

from ..actions import OWN_ACTIONS
from ..runtime.run import Run
from ..state import Move, State
from ..world.elements import target_of


def ground(state: State, run: Run) -> State:
    choice = state.get("choice")
    if choice is None or state.get("session") != run.session_id:  # chosen in a browser that is gone
        return {"choice": None, "move": None}
    first, *rest = choice.commands or run.parts.reasoner.ground(run.situation(state.get("belief", "")), choice)
    # Finishing and asking need a look at what the earlier commands did.
    commands = [first, *takewhile(lambda command: not OWN_ACTIONS & {first.name, command.name}, rest)]
    move = Move(
        turn=len(run.history.steps),
        intent=choice.intent,
        purpose=choice.purpose,
        part=choice.part,
        commands=commands,
        targets=[target_of(command, run.observation) for command in commands],
        prediction=choice.prediction,
        raised=choice.risky,
    )
    return {"choice": None, "move": move}
