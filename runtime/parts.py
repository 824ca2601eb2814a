"""What `create_sira` binds into the nodes. None of it changes during a run."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from langchain_core.tools import BaseTool
from pydantic import BaseModel, TypeAdapter, ValidationError

from ..actions import DATA_ACTIONS, OWN_ACTIONS, Action
from ..errors import RefusedAddress, SetupError
from ..models.reasoner import Reasoner, Situation
from ..settings import Settings
from ..state import Candidate, Decision, Observation, Prediction, Request, Result
from ..tools.caller import resolved
from ..tools.environment import Environment, Shared
from ..tools.secrets import KeepsSecrets, Vault
from ..world.knowledge import Knowledge
from .context import Context

_Verdict = bool | Decision | None
_Scores = Sequence[float | None]
_Predictions = Sequence[Prediction | str | None]
Approver = Callable[[Request], _Verdict | Awaitable[_Verdict]]
Check = Callable[[Result, Observation], bool | str | Awaitable[bool | str]]
Critic = Callable[[Situation, Sequence[Candidate]], _Scores | Awaitable[_Scores]]
Predictor = Callable[[Situation, Sequence[Candidate]], _Predictions | Awaitable[_Predictions]]


@dataclass(frozen=True, kw_only=True)
class Parts:
    reasoner: Reasoner
    environment: Environment
    mode: str
    settings: Settings
    knowledge: Knowledge
    tools: Mapping[str, BaseTool]
    response_format: type[BaseModel] | None
    approve: Approver | None
    check: Check | None
    critic: Critic | None
    predictor: Predictor | None

    @property
    def vault(self) -> Vault:
        return self.environment.vault if isinstance(self.environment, KeepsSecrets) else Vault()

    @property
    def data_actions(self) -> list[Action]:
        """The published methods keep to their own actions."""
        if self.settings.policy != "commands" or not isinstance(self.environment, Shared):
            return []
        taken = {*self.tools, *(action.name for action in self.environment.actions)}
        return [action for action in DATA_ACTIONS if action.name not in taken]

    @property
    def own_actions(self) -> frozenset[str]:
        """Those that the agent carries out itself, and not the environment or a tool."""
        return OWN_ACTIONS | {action.name for action in self.data_actions}

    @property
    def keeps_thread(self) -> bool:
        return isinstance(self.environment, Shared) and self.environment.keep == "thread"

    @property
    def proposes_for_free(self) -> bool:
        return getattr(self.reasoner, "proposes_for_free", False)

    @property
    def verifies(self) -> bool:
        return self.settings.verify or getattr(self.reasoner, "always_verifies", False)

    def predict(self, situation: Situation, candidates: Sequence[Candidate]) -> list[Prediction | None]:
        if self.predictor is None:
            return self.reasoner.predict(situation, candidates)
        told = _one_each("predictor", self.predictor(situation, candidates), candidates, Prediction | str | None)
        return [Prediction(source="imagination", summary=each) if isinstance(each, str) else each for each in told]

    def judge(self, situation: Situation, candidates: Sequence[Candidate]) -> list[float | None]:
        if self.critic is None:
            return self.reasoner.judge(situation, candidates)
        return _one_each("critic", self.critic(situation, candidates), candidates, float | None)

    def for_caller(self, context: Context, tool_url: str | None) -> "Parts":
        environment, settings = self.environment, self.settings
        if context != Context(namespace=context.namespace):
            environment = _shared(environment).for_caller(
                start_url=context.start_url,
                secrets=context.secrets,
                storage_state=context.storage_state,
                allowed_domains=context.allowed_domains,
            )
        if tool_url:  # after the caller's secrets have got their origins
            try:
                environment = _shared(environment).for_caller(start_url=tool_url)
            except SetupError as error:
                raise RefusedAddress(str(error)) from None
        if context.namespace is not None:
            settings = settings.model_copy(update={"namespace": context.namespace})
        elif context.secrets or context.storage_state is not None:  # what one login sees is not for every caller
            settings = settings.model_copy(update={"memory": "off"})
        return replace(self, environment=environment, settings=settings)


def _one_each(role: str, reply: object, candidates: Sequence[Candidate], kind: Any) -> list[Any]:
    reply = resolved(reply)
    with suppress(ValidationError):
        if len(answers := TypeAdapter(list[kind]).validate_python(reply)) == len(candidates):
            return answers
    raise SetupError(
        f"Your {role} must give one answer for each of the {len(candidates)} candidates, not {reply!r:.80}."
    )


def _shared(environment: Environment) -> Shared:
    if not isinstance(environment, Shared):
        raise SetupError(f"A {type(environment).__name__} takes no URL, secrets, login or domains per call.")
    return environment
