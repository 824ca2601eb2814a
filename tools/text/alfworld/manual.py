"""What a model is told about ALFWorld."""

from ..example import worked_example
from .goal import Goal

_DESCRIPTION = """\
You are in a household, played as a text game. Things and places have numbers, such as apple 2 or drawer 1, and \
commands must use them. You can hold one thing at a time, and must be at a place to act on it. \
"Nothing happens." means that the command was not possible.
Commands:
- go to PLACE
- open PLACE
- close PLACE
- examine PLACE: list its contents again
- take THING from PLACE
- {put}
- clean THING with PLACE: at a sinkbasin, holding the thing
- heat THING with PLACE: at a microwave, holding the thing
- cool THING with PLACE: at a fridge, holding the thing
- use THING: switch on a lamp, to see what you hold by its light
- look
- inventory"""
_APPLIANCES = {"clean": "sinkbasin 1", "heat": "microwave 1", "cool": "fridge 1"}


def description(old_dialect: bool) -> str:
    return _DESCRIPTION.format(put="put THING in/on PLACE" if old_dialect else "move THING to PLACE")


def example(goal: Goal, old_dialect: bool) -> str:
    """An invented episode with the same form of task."""

    def go(thought: str, place: str, spot: int, view: str) -> tuple[str, str, str]:
        return thought, f"go to {place}", f"You arrive at {f'loc {spot}' if old_dialect else place}. {view}"

    def take(cup: str) -> tuple[str, str, str]:
        reply = f"You pick up the {cup} from the cabinet 1."
        return f"I can see {cup}, which the task needs.", f"take {cup} from cabinet 1", reply

    def deliver(cup: str, there: str) -> list[tuple[str, str, str]]:
        verb, link = ("put", "in/on") if old_dialect else ("move", "to")
        reply = f"You {verb} the {cup} {link} the shelf 1."
        return [
            go(f"I hold {cup}, and it belongs on a shelf.", "shelf 1", 2, f"On the shelf 1, you see {there}."),
            (f"I am at the shelf with {cup}.", f"{verb} {cup} {link} shelf 1", reply),
        ]

    inside = "The cabinet 1 is open. In it, you see"
    turns = [
        ("I need a cup and have seen none.", "query where is cup", "cup may be at: cabinet 1 (0.50), shelf 1 (0.50)."),
        go("I have no cup yet, and a cabinet may hold one.", "cabinet 1", 5, "The cabinet 1 is closed."),
        ("A cup may be inside.", "open cabinet 1", f"You open the cabinet 1. {inside} a cup 2, and a cup 1."),
        take("cup 1"),
    ]
    if goal.lamp:
        task = "look at cup under the desklamp."
        turns.append(go("I hold the cup and need the lamp.", "shelf 1", 2, "On the shelf 1, you see a desklamp 1."))
        turns.append(("The lamp is here and I hold the cup.", "use desklamp 1", "You turn on the desklamp 1."))
    elif goal.treatment:
        verb, appliance = goal.treatment, _APPLIANCES[goal.treatment]
        task = f"{verb} some cup and put it in shelf."
        view = f"On the {appliance}, you see nothing." if verb == "clean" else f"The {appliance} is closed."
        reply = f"You {verb} the cup 1 using the {appliance}."
        turns.append(go(f"I hold the cup and must {verb} it.", appliance, 7, view))
        turns.append(("I can do that here, still holding it.", f"{verb} cup 1 with {appliance}", reply))
        turns += deliver("cup 1", "nothing")
    else:
        task = "put two cup in shelf." if goal.count > 1 else "put a cup in shelf."
        turns += deliver("cup 1", "nothing")
        if goal.count > 1:
            turns += [go("One cup is placed; I saw another.", "cabinet 1", 5, f"{inside} a cup 2."), take("cup 2")]
            turns += deliver("cup 2", "a cup 1")
    room = "You see a cabinet 1, a fridge 1, a microwave 1, a shelf 1, and a sinkbasin 1."
    return worked_example(f"{room}\nYour task is to: {task}", turns)
