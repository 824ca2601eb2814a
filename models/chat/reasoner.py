"""The Reasoner on chat models. Each method picks its way of thinking from the settings."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from ...actions import parse_command
from ...errors import UnusableReply
from ...ranking import bm25
from ...state import Candidate, Command, Evidence, Finding, Prediction
from ..reasoner import Proposal, Situation, Verdict, Weighed
from . import engines as instructing
from . import joint, reading, sampled, structured, weighing
from .briefing import Briefing, compose, page_data
from .client import Client
from .engines import EngineFunction, Engines
from .exchange import Question
from .instruct import Instructor
from .parsing import parse_reply
from .providers import Models
from .replies import Grounding


class ChatReasoner:
    """`model` is a chat model, a name such as "openai:NAME", or a mapping of roles to either, with a "default"."""

    def __init__(self, model: Models, *, engines: Mapping[str, EngineFunction] | None = None) -> None:
        self._engines = Engines(engines)
        self._client = Client(model)
        self._instructor = Instructor()

    @property
    def name(self) -> str:
        return self._client.model_name("policy")

    def last_sent(self, role: str) -> dict[str, Any] | None:
        """The parameters of the role's last answered request, by their names in OpenAI's API."""
        return self._client.last_sent(role)

    def encode(self, situation: Situation) -> str:
        return sampled.encode(self._client, situation)

    def propose(self, situation: Situation) -> Proposal:
        match situation.settings.policy:
            case "commands":
                return joint.propose(self._client, situation)
            case "intentions":
                return sampled.propose(self._client, situation)
            case "instruct":
                return instructing.propose(self._client, situation, self._instructor, self._engines)
            case "react" | "reflact":
                from .turns import propose_turn

                return propose_turn(self._client, situation)

    def predict(self, situation: Situation, candidates: Sequence[Candidate]) -> list[Prediction | None]:
        predict = joint.predict if situation.settings.critic == "joint" else sampled.predict
        try:
            return predict(self._client, situation, candidates) if candidates else []
        except UnusableReply as error:
            situation.meter.notice(f"{error} The policy's own ranking stands.")
            return [None] * len(candidates)

    def judge(self, situation: Situation, candidates: Sequence[Candidate]) -> list[float | None]:
        judge = joint.judge if situation.settings.critic == "joint" else sampled.judge
        try:
            return judge(self._client, situation, candidates) if candidates else []
        except UnusableReply as error:
            situation.meter.notice(f"{error} The policy's own ranking stands.")
            return [None] * len(candidates)

    def weigh(self, situation: Situation, candidates: Sequence[Candidate]) -> Weighed | None:
        if (situation.settings.policy, situation.settings.critic) != ("commands", "joint"):
            return None
        try:
            return weighing.weigh(self._client, situation, candidates)
        except UnusableReply as error:
            situation.meter.notice(f"{error} The options are scored by themselves.")
            return None

    def ground(self, situation: Situation, candidate: Candidate) -> list[Command]:
        def parts(brief: Briefing) -> list[str]:
            past = [brief.task(), brief.findings(), brief.history(), brief.belief("Belief"), brief.outputs()]
            return [*past, brief.warnings(), brief.page(), page_data("Intended step", candidate.intent)]

        def read(text: str) -> list[Command]:
            written = (
                parse_reply(text, Grounding).command if text.startswith(("{", "```")) or '"command"' in text else text
            )
            return [parse_command(written, situation.actions)]

        if commands := self._engines.commands("navigation", candidate.intent, situation):
            return commands
        prompt = compose("actor", situation, parts, world=True, actions=True, images=situation.images[:1])
        return self._client.ask(Question("actor", prompt, read, Grounding), situation)

    def remember(self, situation: Situation, candidate: Candidate) -> str:
        return sampled.remember(self._client, situation, candidate)

    def verify(self, situation: Situation, answer: str, evidence: Sequence[Evidence]) -> Verdict:
        return reading.verify(self._client, situation, answer, evidence)

    def extract(self, situation: Situation, question: str) -> Finding | None:
        if "extraction" not in self._engines:
            return reading.extract(self._client, situation, question)
        # The user's engine reads the page, so asking it again with screenshots would add nothing.
        answer = None if situation.images else self._engines.answer("extraction", question, situation)
        return Finding(text=answer, quote=answer, url=situation.observation.url) if answer else None

    def structure(self, situation: Situation, answer: str, schema: type[BaseModel]) -> BaseModel:
        return structured.structure(self._client, situation, answer, schema)

    def relevance(self, goal: str, texts: Sequence[str]) -> list[float]:
        scores = bm25(goal, texts)
        best = max(scores, default=0)
        return [score / best if best else 0.0 for score in scores]
