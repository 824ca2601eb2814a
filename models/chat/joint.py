"""The frugal way to think: one request proposes, one foresees every option, and one compares them."""

import random
from collections.abc import Sequence
from typing import Literal

from ...actions import EXPECT, parse_command
from ...state import Candidate, Command, Finding, Observation, Prediction, Preview
from ..reasoner import Proposal, Situation
from .briefing import Briefing, compose, page_data
from .client import Client
from .excerpts import clip, excerpt
from .exchange import Question
from .parsing import parse_reply
from .replies import Changes, Option, Plan, Scores

_PREVIEW_CHARACTERS = 1_200
_GLANCE_CHARACTERS = 3_000
# Last in the prompt: told only at its start, a small model notes the answer and goes on clicking.
_FINISH = (
    "First decide: does this page show the answer, or that the task is done? "
    "Then your command is finish('the answer', ['exact words']). If not, chain the commands that lead on."
)
_EFFECTS: dict[str, Literal["fails", "nothing", "changes", "navigates"]] = {
    name: name for name in ("fails", "nothing", "changes", "navigates")
}


def propose(client: Client, situation: Situation) -> Proposal:
    def parts(brief: Briefing) -> list[str]:
        past = [brief.task(), brief.wanted(), brief.checklist(), brief.findings(), brief.steps()]
        if situation.imagined:
            return [*past, _imagined_path(brief), "Give options for the step after those: intents, and no commands."]
        return [
            *past,
            brief.belief(),
            brief.outputs(),
            brief.tables(),
            brief.procedures(),
            brief.places(),
            brief.warnings(),
            brief.page(),
            brief.deadline(),
            _FINISH,
        ]

    images = () if situation.imagined else situation.images
    prompt = compose("policy", situation, parts, world=True, actions=True, images=images)
    question = Question("policy", prompt, lambda text: proposal_of(parse_reply(text, Plan), situation), Plan)
    first, *others = client.sample(question, situation, situation.settings.proposals)
    candidates = _merged(
        [candidate for proposal in (first, *others) for candidate in proposal.candidates], 1 + len(others)
    )
    return first.model_copy(update={"candidates": candidates[: situation.settings.candidates]})


def proposal_of(plan: Plan, situation: Situation) -> Proposal:
    options = sorted(plan.options, key=lambda option: -option.confidence)
    total = max(1.0, sum(option.confidence for option in options))
    candidates: list[Candidate] = []
    for option in options:
        try:
            candidates.append(_candidate(option, option.confidence / total, situation))
        except ValueError:
            if not candidates:  # the favourite is worth a repair; a runner-up is not
                raise
    if situation.imagined:
        return Proposal(candidates=candidates)
    url = situation.observation.url
    return Proposal(
        candidates=candidates,
        belief=plan.belief.strip() or None if situation.settings.encoder == "merged" else None,
        findings=[
            *(Finding(text=text, withdrawn=True) for text in plan.wrong if text.strip()),
            *(Finding(text=noted.text, quote=noted.quote, url=url) for noted in plan.findings if noted.text),
        ],
        checklist=[item for item in plan.checklist if item.strip()],
    )


def _candidate(option: Option, confidence: float, situation: Situation) -> Candidate:
    written = [text for text in option.commands if text.strip()]
    intent = option.intent.strip() or "; ".join(written)
    if not intent:
        raise ValueError("an option needs an intent and its commands")
    # The element numbers of a page that was only imagined mean nothing.
    actions = [*situation.actions, *situation.procedures, EXPECT]
    commands = [] if situation.imagined else [parse_command(text, actions) for text in written]
    commands = [_without_echo(command, situation.observation) for command in commands]
    return Candidate(intent=intent, commands=commands, confidence=confidence, risky=option.risky, sends=option.sends)


def _without_echo(command: Command, page: Observation) -> Command:
    """In `click(7, "Tents")` the second argument says again what is clicked, and is no mouse button."""
    said, target = str(command.args.get("button")).casefold(), page.element(command.args.get("ref"))
    if command.name != "click" or not target or said in ("left", "right", "middle"):
        return command
    is_echo = said in (target.name.casefold(), target.role)
    return Command(name="click", args={k: v for k, v in command.args.items() if k != "button"}) if is_echo else command


def _merged(candidates: Sequence[Candidate], samples: int) -> list[Candidate]:
    alike: dict[str, list[Candidate]] = {}
    for candidate in candidates:
        alike.setdefault(_commands(candidate) or candidate.intent.casefold(), []).append(candidate)
    merged = [
        group[0].model_copy(
            update={
                "confidence": sum(candidate.confidence for candidate in group) / samples,
                "risky": any(candidate.risky for candidate in group),
            }
        )
        for group in alike.values()
    ]
    return sorted(merged, key=lambda candidate: -candidate.confidence)


def predict(client: Client, situation: Situation, candidates: Sequence[Candidate]) -> list[Prediction | None]:
    def parts(brief: Briefing) -> list[str]:
        options = (option_line(number, candidate, situation) for number, candidate in enumerate(candidates, start=1))
        now = _imagined_path(brief) if situation.imagined else brief.page()
        return [brief.task(), brief.steps(), now, page_data("Options", "\n".join(options))]

    prompt = compose("joint_world_model", situation, parts, world=True)
    reply = client.ask(Question("world_model", prompt, lambda text: parse_reply(text, Changes), Changes), situation)
    predictions = {
        change.option: Prediction(
            source="imagination", summary=change.change, effect=_EFFECTS.get(change.effect.lower())
        )
        for change in reply.predictions
    }
    return [predictions.get(number) for number in range(1, len(candidates) + 1)]


def judge(client: Client, situation: Situation, candidates: Sequence[Candidate]) -> list[float | None]:
    # Models favour a position. The seed makes the same situation give the same prompt.
    order = list(range(len(candidates)))
    random.Random(f"{situation.goal} {len(situation.history)} {len(situation.imagined)}").shuffle(order)

    def parts(brief: Briefing) -> list[str]:
        options = (
            f"{option_line(number, candidates[index], situation)}\n{_foreseen(candidates[index], brief)}"
            for number, index in enumerate(order, start=1)
        )
        now = _imagined_path(brief) if situation.imagined else brief.page(_GLANCE_CHARACTERS)
        past = [brief.task(), brief.checklist(), brief.findings(), brief.steps(), brief.belief("Belief")]
        return [*past, now, page_data("Options", "\n".join(options))]

    question = Question(
        "critic", compose("joint_critic", situation, parts), lambda text: parse_reply(text, Scores), Scores
    )
    replies = client.sample(question, situation, situation.settings.critic_samples)
    given = [
        [score.score for reply in replies for score in reply.scores if score.option == order.index(index) + 1]
        for index in range(len(candidates))
    ]
    return [sum(scores) / len(scores) if scores else None for scores in given]


def _commands(candidate: Candidate) -> str:
    return "; ".join(map(str, candidate.commands))


def option_line(number: int, candidate: Candidate, situation: Situation) -> str:
    commands = f" | {clip(_commands(candidate), 1000)}" if candidate.commands and not situation.imagined else ""
    return f"Option {number}: {clip(candidate.intent, 300)}{commands}"


def _foreseen(candidate: Candidate, brief: Briefing) -> str:
    prediction = candidate.prediction
    if prediction is None:
        return "No prediction."
    chance = "" if prediction.probability is None else f" Chance that it is there: {prediction.probability:.0%}."
    lines = [f"Predicted by {prediction.source}: {clip(prediction.summary, 200 + 1300 * brief.fit.scale)}{chance}"]
    if preview := _preview(prediction, brief.situation):
        lines.append(excerpt(preview.full_text, _PREVIEW_CHARACTERS * brief.fit.scale, brief.situation.goal))
    return "\n".join(lines)


def _preview(prediction: Prediction, situation: Situation) -> Preview | None:
    if prediction.source not in ("preview", "rehearsal"):
        return None
    return next((page for url, page in situation.previews.items() if prediction.url in (url, page.url)), None)


def _imagined_path(brief: Briefing) -> str:
    steps = (f"{clip(step.intent, 300)}\n{_foreseen(step, brief)}" for step in brief.situation.imagined)
    return page_data("Suppose that these steps came next", "\n".join(steps))
