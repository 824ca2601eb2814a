"""SiRA's modules as published: sampled intentions, a note and a prediction for each, and a sampled critic."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ...errors import UnusableReply
from ...state import Candidate, Prediction
from ..reasoner import Proposal, Situation
from .briefing import Briefing, compose, page_data
from .client import Client
from .excerpts import clip
from .exchange import Question
from .parsing import parse_reply, plain_text
from .replies import Assessment, Groups, Intention

_FOCUSED, _VARIED = 0.5, 0.95  # the published top-p for one sample and for many


def encode(client: Client, situation: Situation) -> str:
    def parts(brief: Briefing) -> list[str]:
        error = next((step.result.error for step in situation.history[-1:]), None) or ""
        return [brief.task(), page_data("The last action failed", clip(error, 400)), brief.outputs(), brief.page()]

    prompt = compose("encoder", situation, parts, world=True, images=situation.images)
    return client.ask(Question("encoder", prompt, plain_text, top_p=_FOCUSED), situation)


def propose(client: Client, situation: Situation) -> Proposal:
    def parts(brief: Briefing) -> list[str]:
        past = [brief.task(), brief.findings(), brief.history(), brief.places(), brief.warnings()]
        return [*past, brief.state()] if described else [*past, brief.outputs(), brief.page()]

    described = situation.settings.encoder == "separate" or bool(situation.imagined)
    count = situation.settings.proposals
    prompt = compose("intention", situation, parts, actions=True, images=() if described else situation.images)
    question = Question("policy", prompt, lambda text: parse_reply(text, Intention), Intention, top_p=_top_p(count))
    votes = Counter(" ".join(reply.intent.split()) for reply in client.sample(question, situation, count))
    groups = _clusters(client, situation, [intent for intent, _ in votes.most_common()])
    # A group takes the words of its most proposed member, since rewording can drop a detail.
    weights = Counter({max(group, key=votes.__getitem__): sum(votes[intent] for intent in group) for group in groups})
    heaviest = weights.most_common(situation.settings.candidates)
    return Proposal(candidates=[Candidate(intent=intent, confidence=n / votes.total()) for intent, n in heaviest])


def _clusters(client: Client, situation: Situation, intents: Sequence[str]) -> list[list[str]]:
    """Each intent is in exactly one group, whatever the model replies."""
    ungrouped = dict(enumerate(intents, start=1))
    listing = "\n".join(f"{number}. {clip(intent, 500)}" for number, intent in ungrouped.items())
    prompt = compose("cluster", situation, lambda _: [page_data("Intentions", listing)], actions=True)
    question = Question("cluster", prompt, lambda text: parse_reply(text, Groups), Groups, top_p=_FOCUSED)
    try:
        proposed = client.ask(question, situation).groups if len(intents) > 1 else []
    except UnusableReply:
        situation.meter.notice("The model could not group its intentions, so only identical ones were merged.")
        proposed = []
    groups = [[ungrouped.pop(number) for number in sorted(group.members) if number in ungrouped] for group in proposed]
    return [group for group in groups if group] + [[intent] for intent in ungrouped.values()]


def remember(client: Client, situation: Situation, candidate: Candidate) -> str:
    """The note is written from what was seen before the step, so one from planning serves again for the real step."""
    inputs = (len(situation.history), situation.belief, *(step.intent for step in situation.imagined), candidate.intent)
    notes: dict[tuple[object, ...], str] = situation.scratch.setdefault("notes", {})
    if inputs not in notes:
        prompt = compose("memory", situation, lambda brief: [*_context(brief), _intended(candidate)])
        notes[inputs] = client.ask(Question("memory", prompt, plain_text, top_p=_FOCUSED), situation)
    return notes[inputs]


def predict(client: Client, situation: Situation, candidates: Sequence[Candidate]) -> list[Prediction | None]:
    def imagine(candidate: Candidate) -> Prediction | None:
        def parts(brief: Briefing) -> list[str]:
            return [*_context(brief), page_data("Note on this state", clip(note, 2000)), _intended(candidate)]

        try:
            note = remember(client, situation, candidate)
            prompt = compose("world_model", situation, parts, actions=True)
            state = client.ask(Question("world_model", prompt, plain_text, top_p=_FOCUSED), situation)
        except UnusableReply:
            situation.meter.notice("The model gave no usable prediction for an option.")
            return None
        return Prediction(source="imagination", summary=state, note=note)

    return client.each(["memory", "world_model"], imagine, candidates)


def judge(client: Client, situation: Situation, candidates: Sequence[Candidate]) -> list[float | None]:
    count = situation.settings.critic_samples

    def assess(candidate: Candidate) -> float | None:
        if candidate.prediction is None:
            return None
        after = replace(situation, imagined=[*situation.imagined, candidate])
        prompt = compose("critic", after, lambda brief: [brief.task(), brief.checklist(), brief.notes(), brief.state()])
        question = Question(
            "critic", prompt, lambda text: parse_reply(text, Assessment), Assessment, top_p=_top_p(count)
        )
        try:
            replies = client.sample(question, situation, count)
        except UnusableReply:
            situation.meter.notice("The model gave no usable score for an option.")
            return None
        return sum(1.0 if reply.success else 0.5 if reply.on_track else 0.0 for reply in replies) / len(replies)

    return client.each(["critic"], assess, candidates)


def _context(brief: Briefing) -> list[str]:
    return [brief.task(), brief.notes(), brief.state()]


def _intended(candidate: Candidate) -> str:
    return page_data("Intended step", candidate.intent)


def _top_p(samples: int) -> float:
    return _VARIED if samples > 1 else _FOCUSED
