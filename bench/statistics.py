"""Intervals and tests for success rates. All intervals are 95%."""

import math
from collections.abc import Sequence

import numpy as np

_Z = 1.959964
_RESAMPLES = 10_000


def wilson(successes: float, trials: float) -> tuple[float, float]:
    if not trials:
        return 0.0, 1.0
    centre = successes + _Z**2 / 2
    spread = _Z * math.sqrt(successes * (trials - successes) / trials + _Z**2 / 4)
    return max(0.0, (centre - spread) / (trials + _Z**2)), min(1.0, (centre + spread) / (trials + _Z**2))


def clustered_wilson(groups: Sequence[Sequence[bool]]) -> tuple[float, float]:
    """Wilson's interval where results in one group move together, and so count as fewer (Kish's design effect)."""
    trials = sum(map(len, groups))
    if not trials:
        return 0.0, 1.0
    rate = sum(map(sum, groups)) / trials
    variance = sum((sum(group) - rate * len(group)) ** 2 for group in groups) / trials**2
    if rate in (0, 1) or len(groups) == 1:
        effective = len(groups)
    else:
        effective = min(trials, rate * (1 - rate) / variance) if variance else trials
    return wilson(rate * effective, effective)


def mcnemar(only_first: int, only_second: int) -> float:
    """The exact two-sided p-value, from the pairs on which two agents disagree."""
    pairs = only_first + only_second
    tail = sum(math.comb(pairs, count) for count in range(min(only_first, only_second) + 1))
    return min(1.0, 2 * tail / 2**pairs)


def paired_interval(groups: Sequence[Sequence[float]]) -> tuple[float, float]:
    """A seeded bootstrap interval for the mean of paired differences. Whole groups are resampled."""
    sums, sizes = np.array([sum(group) for group in groups]), np.array([len(group) for group in groups])
    drawn = np.random.default_rng(0).integers(len(groups), size=(_RESAMPLES, len(groups)))
    low, high = np.percentile(sums[drawn].sum(axis=1) / sizes[drawn].sum(axis=1), [2.5, 97.5])
    # Resampling equal groups shows no doubt at all, though a share of different ones may have gone unseen.
    margin = wilson(0, len(groups))[1] if math.isclose(low, high) else 0.0
    return max(-1.0, float(low) - margin), min(1.0, float(high) + margin)
