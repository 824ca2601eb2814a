"""What a run knows without asking a model: its beliefs, the validity rules and its experience."""

from collections.abc import Callable, Sequence

from ..settings import Settings
from ..state import Observation, Place, Preview, Step
from ..tools.environment import Session
from ..world.beliefs import Beliefs
from ..world.beliefs_session import Searchable, SessionBeliefs
from ..world.experience import Experience
from ..world.frontier import Frontier
from ..world.rules import Rules, scope_of

_PLACES_OFFERED = 40


class Foresight:
    def __init__(
        self, settings: Settings, goal: str, session: Session, relevance: Callable[[Sequence[str]], list[float]]
    ) -> None:
        self._settings = settings
        self._rules: dict[str, Rules] = {}
        self.search = SessionBeliefs(settings, session) if isinstance(session, Searchable) else None
        self.frontier = Frontier(settings, goal, relevance)
        self.experience = Experience(settings)
        self.previews: dict[str, Preview] = {}

    @property
    def beliefs(self) -> Beliefs:
        return self.search or self.frontier.beliefs

    def saw(self, observation: Observation) -> None:
        if self._settings.belief != "off":
            self.beliefs.update(observation.events)
            self.frontier.saw(observation)

    def places(self) -> list[Place]:
        return [] if self._settings.belief == "off" else self.beliefs.shown()[:_PLACES_OFFERED]

    def summary(self) -> str:
        """The belief in words, where it is pushed to the model."""
        return self.search.summary() if self.search and self._settings.belief == "push" else ""

    def rules(self, observation: Observation) -> Rules:
        scope = scope_of(observation)
        if scope not in self._rules:
            self._rules[scope] = Rules(self._settings, scope)
        return self._rules[scope]

    def learn(self, step: Step, before: Observation, after: Observation) -> None:
        self.experience.learn(step, before, after)
        if self._settings.gate == "learned":
            self.rules(before).learn(step.command, before, step.result)

    def close(self) -> None:
        if self.search:
            self.search.remember()
        self.experience.close()
