"""One episode through the graph, and its journal in the paper's terms."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, cast

from ...actions import QUERY, UNREADABLE
from ...errors import SetupError
from ...graph.agent import create_sira
from ...journal.events import Acted, Planned
from ...journal.store import read_journal
from ...models.chat import ChatReasoner, chat_model
from ...models.chat.turns import instruction, observation_of
from ...models.choice import EMBEDDED
from ...settings import Mode, Settings
from ...state import Result, Step
from ...tools.text.babyai.world import UNKNOWN
from ...tools.text.sciworld.tasks import SUCCESS_SCORE
from ...tools.text.session import TextWorld, Turn
from .catalogue import Episode
from .records import ChatTurn, Ending, Played, Sampling

_RETRIED = {"model_error": "agent_error", "unusable_reply": "agent_error", "session_lost": "env_error"}


@dataclass(frozen=True)
class Contender:
    """An agent, and the folder for its episodes."""

    mode: str
    settings: Settings
    own_budget: bool  # max_steps was given, and replaces each episode's
    folder: Path


@dataclass(frozen=True)
class Match:
    """All the contenders play one episode in a row, since loading it costs more than playing it."""

    world: str
    episode: Episode
    contenders: list[Contender]
    model: str
    base_url: str | None
    variables: dict[str, str]  # of the environment, for a worker that does not inherit them


def play(match: Match) -> list[Played] | SetupError:
    """The error is returned, so that it arrives whole from another process."""
    os.environ.update(match.variables)
    try:
        return [_play(match, contender) for contender in match.contenders]
    except SetupError as error:
        return error


def _play(match: Match, contender: Contender) -> Played:
    episode, settings = match.episode, contender.settings
    if not contender.own_budget:
        settings = settings.model_copy(update={"max_steps": episode.budget})
    takes_turns = settings.policy in ("react", "reflact")
    world = episode.environment(example=takes_turns)
    model = EMBEDDED if match.model == EMBEDDED else _chat_reasoner(match.model, match.base_url)
    agent: Any = create_sira(model, world, mode=cast(Mode, contender.mode), settings=settings.model_dump())
    result: Result = agent.invoke({"messages": world.task})["result"]
    if result.outcome == "setup_error":
        raise SetupError(result.reason)

    events = read_journal(Path(result.run_dir))
    steps = [event.record for event in events if isinstance(event, Acted)]
    turns = [ChatTurn(role="user", content=world.opening)]
    if takes_turns and match.model != EMBEDDED:
        turns[0].content = f"{instruction(settings, world.description)}\n\nNow your own task.\n\n{world.opening}"
    for event in events:
        if isinstance(event, Planned) and event.belief and settings.belief == "push":
            turns[-1].content = f"{turns[-1].content}\n{event.belief}"
        elif isinstance(event, Acted):
            said = event.record.intent if takes_turns else f"{event.record.intent}\nAction: {event.record.command}"
            turns += [
                ChatTurn(role="assistant", content=said),
                ChatTurn(role="user", content=observation_of(event.record)),
            ]
    ending = _ending(match, world, settings, result, steps)
    if isinstance(model, str):
        ending.sampling = Sampling()
    elif (sent := model.last_sent("policy")) is not None:
        cap = sent.get("max_tokens") or sent.get("max_completion_tokens")
        ending.sampling = Sampling(temperature=sent.get("temperature"), max_completion_tokens=cap)
    return Played(turns, ending)


@cache
def _chat_reasoner(model: str, base_url: str | None) -> ChatReasoner:
    """One for all episodes: it remembers what the server refuses."""
    return ChatReasoner(chat_model(model, base_url))


def _ending(match: Match, world: TextWorld[Any], settings: Settings, result: Result, steps: Sequence[Step]) -> Ending:
    rewards = [turn.reward for turn in world.turns]
    best, scored = max(rewards, default=0), match.world == "sciworld"
    success = best >= SUCCESS_SCORE if scored else best > 0
    return Ending(
        steps=steps[-1].number if steps else 0,
        reward=success if match.world == "alfworld" else best,
        finished=result.outcome not in _RETRIED,
        success=success,
        terminate_reason=_reason(result, steps, world.turns, success),
        query_steps=sum(step.command.name == QUERY.name and not step.refused for step in steps),
        walle_rejections=sum(step.refused for step in steps),
        max_steps=None if match.world == "alfworld" else settings.max_steps,
        reward_trace=rewards if scored else [],
        trial=match.episode.trial,
        run_id=result.run_id,
        **result.usage.model_dump(include={"requests", "input_tokens", "output_tokens", "cost"}),
    )


def _reason(result: Result, steps: Sequence[Step], turns: Sequence[Turn], success: bool) -> str:
    if result.outcome in _RETRIED:
        return f"{_RETRIED[result.outcome]}: {result.reason}"
    if result.outcome == "world_ended":
        return "success" if success else "max_steps" if turns and turns[-1].is_out_of_steps else "env_done"
    if result.outcome == "action_errors":
        unreadable = steps[-1].command.name == UNREADABLE.name or steps[-1].result.error == UNKNOWN
        return "format_error_limit" if unreadable else "noop_loop"
    return result.outcome
