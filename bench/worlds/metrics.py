"""The paper's metrics.json, from a folder's episodes."""

import statistics
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from pydantic import BaseModel

from ...tools.text.alfworld.engine import NO_EFFECT as ALFWORLD_NO_EFFECT
from ...tools.text.babyai.world import UNKNOWN
from ...tools.text.sciworld.world import NO_EFFECT as SCIWORLD_NO_EFFECT
from .records import Ending, Played

_FORMAT_ERRORS = ("Observation: Format error:", f"Observation: {UNKNOWN}")
_NO_EFFECTS = tuple(f"Observation: {text.rstrip('.')}" for text in (ALFWORLD_NO_EFFECT, SCIWORLD_NO_EFFECT))


class Metrics(BaseModel):
    sr_at_1: float
    progression_percentage: float
    n_success: int
    n_tasks: int
    avg_reward: float | None
    std_reward: float | None
    avg_ar_per_step: float | None
    std_ar_per_step: float | None
    n_ar_per_step_tasks: int
    steps_to_goal_solved_mean: float | None
    steps_to_goal_solved_std: float | None
    queries_solved_mean: float | None
    rejections_solved_mean: float | None
    n_solved_for_steps: int
    total_steps: int
    total_format_errors: int
    format_error_rate: float
    total_noops: int
    noop_error_rate: float
    total_queries: int
    total_walle_rejections: int
    terminate_reasons: dict[str, int]
    # Queries and refusals cost no step, but they do cost requests.
    total_requests: int
    total_input_tokens: int
    total_output_tokens: int
    total_cost: float | None


def metrics_of(episodes: Sequence[Played]) -> Metrics:
    endings = [episode.ending for episode in episodes]
    solved = [ending for ending in endings if ending.success]
    rewards = [float(ending.reward or 0) for ending in endings]
    per_step = [float(ending.reward or 0) / steps for ending in endings if (steps := _charged_steps(ending))]
    steps = sum(ending.steps for ending in endings)
    format_errors = sum(text.startswith(_FORMAT_ERRORS) for episode in episodes for text in _observations(episode))
    noops = sum(map(_noops, episodes))
    costs = [ending.cost for ending in endings if ending.cost is not None]
    rate = len(solved) / max(1, len(endings))
    return Metrics(
        sr_at_1=rate,
        progression_percentage=100 * rate,
        n_success=len(solved),
        n_tasks=len(endings),
        avg_reward=mean(rewards),
        std_reward=_deviation(rewards),
        avg_ar_per_step=mean(per_step),
        std_ar_per_step=_deviation(per_step),
        n_ar_per_step_tasks=len(per_step),
        steps_to_goal_solved_mean=mean([ending.steps for ending in solved]),
        steps_to_goal_solved_std=_deviation([ending.steps for ending in solved]),
        queries_solved_mean=mean([ending.query_steps for ending in solved]),
        rejections_solved_mean=mean([ending.walle_rejections for ending in solved]),
        n_solved_for_steps=len(solved),
        total_steps=steps,
        total_format_errors=format_errors,
        format_error_rate=format_errors / max(1, steps),
        total_noops=noops,
        noop_error_rate=noops / max(1, steps),
        total_queries=sum(ending.query_steps for ending in endings),
        total_walle_rejections=sum(ending.walle_rejections for ending in endings),
        terminate_reasons=Counter(str(ending.terminate_reason) for ending in endings),
        total_requests=sum(ending.requests for ending in endings),
        total_input_tokens=sum(ending.input_tokens for ending in endings),
        total_output_tokens=sum(ending.output_tokens for ending in endings),
        total_cost=sum(costs) if len(costs) == len(endings) else None,
    )


def mean(values: Sequence[float]) -> float | None:
    return statistics.fmean(values) if values else None


def _deviation(values: Sequence[float]) -> float | None:
    return statistics.stdev(values) if len(values) > 1 else 0.0 if values else None


def _charged_steps(ending: Ending) -> int:
    return (ending.terminate_reason in ("max_steps", "noop_loop") and ending.max_steps) or ending.steps


def _observations(episode: Played) -> list[str]:
    return [turn.content or "" for turn in episode.turns[1:] if turn.role == "user"]


def _noops(episode: Played) -> int:
    """By the engine's words; in BabyAI, by a view that is the same as the one before."""
    texts = [turn.content or "" for turn in episode.turns if turn.role == "user"]
    views = [lines for text in texts if (lines := _view(text))]
    return sum(text.startswith(_NO_EFFECTS) for text in texts[1:]) + sum(a == b for a, b in pairwise(views))


def _view(text: str) -> list[str]:
    lines = text.removeprefix("Observation: ").splitlines()
    return [line for line in lines if line.startswith(("You see a", "You carry a")) and not line.endswith(".")]
