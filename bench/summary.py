"""From episodes to the figures of a run."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations
from statistics import fmean

from ..state import Record
from .results import Episode
from .statistics import clustered_wilson, mcnemar, paired_interval


class Rate(Record):
    successes: int
    episodes: int
    low: float
    high: float

    @property
    def share(self) -> float:
        return self.successes / self.episodes


class Means(Record):
    """For one episode. A crash leaves no accounts, so it is left out here."""

    steps: float
    requests: float
    tokens: float
    characters: float
    page_loads: float
    seconds: float
    cost: float | None  # US dollars; None when a price is unknown


class ModeSummary(Record):
    success: Rate
    scores: dict[str, float]
    means: Means | None
    outcomes: dict[str, int]
    false_claims: int  # the agent reported success, and the grader disagreed
    predictions: dict[str, tuple[int, int]]
    by_constraints: dict[int, Rate]


class Comparison(Record):
    """The second mode's success less the first's, on the same tasks and seeds."""

    first: str
    second: str
    pairs: int
    only_first: int
    only_second: int
    difference: float
    low: float
    high: float
    p: float


class Summary(Record):
    version: int = 1
    title: str
    folder: str
    graded: bool = True
    modes: dict[str, ModeSummary]
    comparisons: list[Comparison]


def summarise_mode(episodes: Sequence[Episode], scores: Sequence[str]) -> ModeSummary:
    predictions: dict[str, tuple[int, int]] = {}
    for episode in episodes:
        for source, (held, checked) in episode.attempt.predictions.items():
            so_far = predictions.get(source, (0, 0))
            predictions[source] = (so_far[0] + held, so_far[1] + checked)
    sizes = sorted({episode.constraints for episode in episodes if episode.constraints is not None})
    return ModeSummary(
        success=_rate(episodes),
        scores={name: fmean(episode.grade.scores.get(name, 0) for episode in episodes) for name in scores},
        means=_means(episodes),
        outcomes=dict(Counter(episode.attempt.outcome for episode in episodes).most_common()),
        false_claims=sum(episode.attempt.claimed and not episode.grade.success for episode in episodes),
        predictions=predictions,
        by_constraints={size: _rate([e for e in episodes if e.constraints == size]) for size in sizes},
    )


def compare_modes(episodes: Sequence[Episode], modes: Sequence[str]) -> list[Comparison]:
    success = {episode.key: episode.grade.success for episode in episodes}
    comparisons: list[Comparison] = []
    for first, second in combinations(modes, 2):
        paired = [e for e in episodes if e.mode == first and (e.task, second, e.seed) in success]
        groups = [[success[e.task, second, e.seed] - e.grade.success for e in group] for group in _families(paired)]
        differences = [difference for group in groups for difference in group]
        if not differences:
            continue
        low, high = paired_interval(groups)
        comparisons.append(
            Comparison(
                first=first,
                second=second,
                pairs=len(differences),
                only_first=differences.count(-1),
                only_second=differences.count(1),
                difference=fmean(differences),
                low=low,
                high=high,
                p=mcnemar(differences.count(-1), differences.count(1)),
            )
        )
    return comparisons


def _families(episodes: Sequence[Episode]) -> list[list[Episode]]:
    """In a fixed order, so that the bootstrap does not depend on which worker finished first."""
    groups: defaultdict[str, list[Episode]] = defaultdict(list)
    for episode in episodes:
        groups[episode.family or episode.task].append(episode)
    return [groups[name] for name in sorted(groups)]


def _rate(episodes: Sequence[Episode]) -> Rate:
    low, high = clustered_wilson([[episode.grade.success for episode in group] for group in _families(episodes)])
    return Rate(successes=sum(e.grade.success for e in episodes), episodes=len(episodes), low=low, high=high)


def _means(episodes: Sequence[Episode]) -> Means | None:
    attempts = [episode.attempt for episode in episodes if episode.attempt.outcome != "crashed"]
    if not attempts:
        return None
    costs = [attempt.usage.cost for attempt in attempts if attempt.usage.cost is not None]
    return Means(
        steps=fmean(attempt.steps for attempt in attempts),
        requests=fmean(attempt.usage.requests for attempt in attempts),
        tokens=fmean(attempt.usage.input_tokens + attempt.usage.output_tokens for attempt in attempts),
        characters=fmean(attempt.characters for attempt in attempts),
        page_loads=fmean(attempt.page_loads for attempt in attempts),
        seconds=fmean(attempt.seconds for attempt in attempts),
        cost=fmean(costs) if len(costs) == len(attempts) else None,
    )
