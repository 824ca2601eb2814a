"""ReAct and ReflAct: one request per turn, on a transcript rebuilt from the run's history."""

import re
from collections.abc import Sequence

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from ...actions import QUERY, UNREADABLE, parse_command
from ...settings import Settings
from ...state import Candidate, Command, Step
from ..reasoner import Proposal, Situation
from .briefing import prompt_file
from .client import Client
from .excerpts import UNTRUSTED_RULE, address, clip, excerpt, untrusted
from .exchange import Fit, Question

FORMAT_ERROR = "Format error:"
REFUSED = "[World model]"
_STOP = ("\nObservation:", "\nTask:", "\n---")
_ACTION = re.compile(r"\bAction\**:\**\s*([^\n]*)")
_QUERY = re.compile(r"query\b(?!\()\s*:?\s*(.*)", re.IGNORECASE)
_PAGE_CHARACTERS, _OLD_RESULT_CHARACTERS = 12_000, 2_000


def propose_turn(client: Client, situation: Situation) -> Proposal:
    if _speaks(situation) and situation.history and situation.history[-1].number >= situation.settings.max_steps:
        # The guard is about to end the run, so a request would be wasted.
        return Proposal(candidates=[Candidate(intent="", commands=[_unreadable("no steps are left")])])
    pushed: dict[int, str] = situation.scratch.setdefault("pushed", {})
    if situation.settings.belief == "push" and situation.belief and not situation.imagined:
        pushed[len(situation.history)] = situation.belief
    reply = client.ask(Question("policy", lambda fit: _messages(situation, pushed, fit), str, stop=_STOP), situation)
    return Proposal(candidates=[Candidate(intent=reply, commands=[read_turn(reply, situation)])])


def read_turn(reply: str, situation: Situation) -> Command:
    marked = _ACTION.search(reply)
    action = marked[1].strip().strip("`*").strip() if marked else ""
    if not action:
        return _unreadable("the turn has no action. End it with a line `Action: <action>`.")
    if situation.settings.belief == "query" and (asked := _QUERY.fullmatch(action)):
        return Command(name=QUERY.name, args={"question": asked[1]})
    if _speaks(situation):
        return Command(name="do", args={"command": action})
    try:
        return parse_command(action, situation.actions)
    except ValueError as error:
        return _unreadable(f"{error}.")


def instruction(settings: Settings, description: str) -> str:
    """How to take turns in this world, with its example if it has one."""
    world, _, example = description.partition("\n\nExample:\n\n")
    asks = settings.belief == "query"
    parts = [
        prompt_file(f"turns_{settings.policy}"),
        "\n".join(line for line in world.splitlines() if asks or not line.startswith("Queries")),
        prompt_file("turns_queries").format(limit=settings.max_queries) if asks else "",
        prompt_file("turns_gate") if settings.gate != "off" else "",
        example and f"An example:\n\n{_adapted(example, settings)}",
    ]
    return "\n\n".join(part for part in parts if part)


def _first_message(situation: Situation) -> str:
    """The paper sends no system message."""
    speaks = _speaks(situation)
    calls = [str(action) for action in situation.actions if action.name not in (QUERY.name, UNREADABLE.name)]
    parts = [
        instruction(situation.settings, situation.world),
        "" if speaks else "\n".join(["An action is one of these calls:", *calls, UNTRUSTED_RULE]),
        situation.knowledge,
        "\n".join(f"{name}: {value}" for name, value in situation.data.items()),
        "\n".join(f"Earlier, {role}: {text}" for role, text in situation.conversation),
        "Now your own task.",
        "" if speaks and situation.goal.rstrip(".") in situation.opening else f"Task: {situation.goal}",
        situation.opening if speaks else "",
    ]
    return "\n\n".join(part for part in parts if part)


def observation_of(step: Step) -> str:
    """What the model is told after a turn."""
    result = step.result
    if step.refused:
        return f"Observation: {REFUSED} {result.error}"
    if step.command.name == UNREADABLE.name:
        return f"Observation: {FORMAT_ERROR} {result.error}"
    return f"Observation: {result.output or result.summary or result.error or 'Done.'}"


def _messages(situation: Situation, pushed: dict[int, str], fit: Fit) -> list[BaseMessage]:
    def told(text: str, turn: int) -> HumanMessage:
        belief = pushed.get(turn, "")
        if not _speaks(situation) and turn == len(situation.history):
            page = situation.observation
            text += "\n\n" + untrusted(
                f"{address(page.url, 300)}\n{excerpt(page.text, _PAGE_CHARACTERS * fit.scale, situation.goal)}"
            )
            belief = belief and untrusted(belief)
        elif not _speaks(situation):
            belief = ""
        return HumanMessage(f"{text}\n{belief}".strip())

    messages: list[BaseMessage] = [told(_first_message(situation), 0)]
    for turn, step in _recent(situation, fit):
        seen = observation_of(step)
        if not _speaks(situation):
            seen = f"Observation: {untrusted(clip(seen.removeprefix('Observation: '), _OLD_RESULT_CHARACTERS))}"
        messages += [AIMessage(step.intent or "(nothing)"), told(seen, turn)]
    return messages


def _recent(situation: Situation, fit: Fit) -> Sequence[tuple[int, Step]]:
    turns = list(enumerate(situation.history, start=1))
    if window := situation.settings.turn_window:
        # A refusal matters only until the next try.
        turns = [(turn, step) for turn, step in turns if not step.refused or turn == len(turns)][-window:]
    return turns[-max(1, int(len(turns) * fit.scale)) :]


def _adapted(example: str, settings: Settings) -> str:
    """The example thinks in every turn and asks the world model; keep what this policy would write."""
    if settings.belief_view == "seen":
        example = re.sub(r" may be at: .*", " has not been seen.", example)
    elif settings.belief_view == "candidates":
        example = re.sub(r" \(\d\.\d\d\)", "", example).replace(" may be at: ", " may be at, in no order: ")
    opening, *turns = example.split("\n\n")
    turns = [turn for turn in turns if settings.belief == "query" or "\nAction: query " not in turn]
    if settings.policy == "reflact":
        turns = [turn.replace("Thought:", "Reflection:", 1) for turn in turns]
    else:
        turns = [turn if index % 3 == 0 else turn.partition("\n")[2] for index, turn in enumerate(turns)]
    return "\n".join([opening, *turns])


def _speaks(situation: Situation) -> bool:
    """Whether the world takes plain words rather than calls."""
    return any(action.name == "do" and action.required == ("command",) for action in situation.actions)


def _unreadable(reason: str) -> Command:
    return Command(name=UNREADABLE.name, args={"reason": reason})
