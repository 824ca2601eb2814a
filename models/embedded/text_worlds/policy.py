"""The embedded policy for text worlds. It reads the goal, the world's commands, what was seen and the belief."""

import re
from collections.abc import Sequence

from ....actions import GIVE_UP
from ....state import Candidate, Command, Fact, Step
from ...reasoner import Proposal, Situation
from .errands import Forms, errands_of
from .grid import Grid
from .places import House

_CONFIDENCES = (0.5, 0.3, 0.2)
_TRIES = 2  # of a command that the world itself turns down


def applies(situation: Situation) -> bool:
    return any(action.name == "do" and action.required == ("command",) for action in situation.actions)


def propose(situation: Situation) -> Proposal:
    failed = [_said(step) for step in situation.history if not step.result.ok and not step.refused]
    commands = [command for command in _next_commands(situation) if failed.count(command) < _TRIES]
    if not commands:
        reason = "The embedded reasoner knows no next step: it can search, fetch, treat and place things."
        return Proposal(
            candidates=[Candidate(intent=reason, commands=[Command(name=GIVE_UP.name, args={"reason": reason})])]
        )
    confidences = _CONFIDENCES if len(commands) > 1 else (1.0,)
    return Proposal(
        candidates=[
            Candidate(intent=command, commands=[Command(name="do", args={"command": command})], confidence=confidence)
            for command, confidence in zip(commands, confidences, strict=False)
        ]
    )


def judge(situation: Situation, candidates: Sequence[Candidate]) -> list[float | None]:
    """The chance of a find for each step spent, beside the best candidate's."""
    costs = {place.id: place.cost for place in situation.places}
    yields: list[float | None] = []
    for candidate in candidates:
        prediction = candidate.prediction
        cost = next((cost for place, cost in costs.items() if candidate.intent.endswith(f" {place}")), 1.0)
        if prediction and prediction.effect == "fails":
            yields.append(0.0)
        else:
            yields.append(
                None if prediction is None or prediction.probability is None else prediction.probability / cost
            )
    best = max(filter(None, yields), default=0)
    return [value / best if value is not None and best else None for value in yields]


def _next_commands(situation: Situation) -> list[str]:
    seen, forms = situation.observation, Forms(situation.world)
    if re.search(r"^0:\s", seen.text, re.MULTILINE):
        return ["0"]  # the world asks which of several things is meant
    stated = re.search(r"Your task is to.*", situation.opening)
    errands = errands_of(stated[0] if stated else situation.goal, forms)
    facts = {event.key: event.value for event in seen.events if isinstance(event, Fact)}
    worked = [step for step in situation.history if step.result.ok and step.command.name == "do"]
    if "pose" in facts:
        return Grid(facts, seen.elements, situation.places).next_commands(errands, [_said(step) for step in worked])
    done = [_said(step) for step in worked]
    return House(forms, seen.elements, str(facts.get("sought", "")), situation.places, done).next_commands(errands)


def _said(step: Step) -> str:
    return str(step.command.args.get("command", ""))
