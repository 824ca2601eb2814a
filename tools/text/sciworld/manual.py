"""What a model is told about ScienceWorld."""

from ..example import worked_example
from .tasks import ROOMS, target_of
from .training import training

DESCRIPTION = f"""\
You are doing a science task in a house, played as a text game. Its places are: {", ".join(ROOMS)}. \
Arriving shows nothing until you look around. Focusing on the wrong thing ends the task as a failure. \
When you are shown a numbered list, your next command must be one of its numbers.
Commands:
- teleport to PLACE
- look around: list what is here
- look at THING
- look in THING
- read THING
- open THING
- close THING
- pick up THING
- put down THING
- move THING to CONTAINER
- pour THING in CONTAINER
- dunk THING in LIQUID
- mix CONTAINER
- activate THING
- deactivate THING
- use THING on THING
- connect THING to THING: join electrical terminals
- disconnect THING
- eat THING
- flush THING
- focus on THING: declare that the task is about it
- wait: ten moments pass
- wait1: one moment passes
- inventory
- task"""


def example(task: str, own_text: str) -> str:
    """A training variation of the same task, as the engine solves it; of a sister task if its text is the episode's."""
    examples, topic = training().examples, task.split("-")[:2]
    sisters = [name for name in examples if name.split("-")[:2] == topic] if task in examples else []
    ranked = sorted(sisters, key=lambda name: (examples[name].task == own_text, name != task))
    solved = examples[ranked[0]] if ranked else None
    if solved is None:
        return ""
    target, state = target_of(solved.task), "I have just begun"
    walks = (command for command, _ in solved.turns if command.startswith("teleport to "))
    room = next(walks, ROOMS[0]).removeprefix("teleport to ")
    turns = [(f"I need the {target} first.", f"query where is {target}", f"{target} may be at: {room} (1.00).")]
    for command, reply in solved.turns:
        turns.append((f"{state}, and for the task the next step is to {command}.", command, reply))
        if command.startswith("teleport to "):
            state = f"I am in the {command.removeprefix('teleport to ')}"
    return worked_example(solved.task, turns)
