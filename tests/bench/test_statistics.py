import pytest
from hypothesis import given
from hypothesis import strategies as st

from sira.bench.results import Episode, append_result, read_results
from sira.bench.statistics import clustered_wilson, mcnemar, paired_interval, wilson
from sira.bench.suite import Attempt, Grade
from sira.bench.summary import compare_modes, summarise_mode
from sira.errors import SetupError
from sira.state import Usage


def episode(task, mode, success, outcome="answered", family="", **attempt):
    attempt = Attempt(outcome=outcome, **attempt)
    return Episode(task=str(task), mode=mode, seed=1, family=family, attempt=attempt, grade=Grade(success=success))


@pytest.mark.parametrize(
    ("successes", "trials", "interval"),
    [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611)), (1, 29, (0.0061, 0.1718)), (10, 10, (0.7225, 1))],
)
def test_wilson_gives_the_textbook_intervals(successes, trials, interval):
    assert wilson(successes, trials) == pytest.approx(interval, abs=1e-4)


@pytest.mark.parametrize(
    ("lost", "won", "p"), [(0, 4, 0.125), (0, 0, 1), (3, 3, 1), (1, 9, 22 / 1024), (9, 1, 22 / 1024)]
)
def test_mcnemar_is_exact(lost, won, p):
    assert mcnemar(lost, won) == pytest.approx(p)


def test_mcnemar_takes_thousands_of_pairs():
    assert mcnemar(1000, 1100) == pytest.approx(0.0307, abs=1e-3)


@given(st.lists(st.booleans(), min_size=1, max_size=40), st.integers(1, 5))
def test_repeating_the_same_results_does_not_narrow_the_interval(results, repeats):
    repeated = clustered_wilson([[result] * repeats for result in results])
    assert repeated == pytest.approx(wilson(sum(results), len(results)))


def test_the_bootstrap_resamples_whole_families():
    families = [[1] * 6] * 5 + [[0] * 6] * 5
    assert paired_interval(families) == pytest.approx((0.2, 0.8))
    assert paired_interval([[each] for family in families for each in family]) == pytest.approx((0.37, 0.63), abs=0.02)


def test_agents_that_never_differ_on_a_few_tasks_are_not_proved_equal():
    assert paired_interval([[0]] * 20) == pytest.approx((-0.161, 0.161), abs=1e-3)


def test_modes_are_compared_task_by_task():
    first, second = [1, 1, 0, 0, 0, 0], [1, 0, 1, 1, 1, 0]
    episodes = [
        episode(n, mode, won) for mode, all_won in (("a", first), ("b", second)) for n, won in enumerate(all_won)
    ]
    [pair] = compare_modes([*episodes, episode("unpaired", "a", True)], ["a", "b"])
    assert (pair.pairs, pair.only_first, pair.only_second, pair.p) == (6, 1, 3, 0.625)
    assert pair.low < pair.difference == pytest.approx(1 / 3)


def test_a_crash_is_a_failure_but_does_not_make_a_mode_look_cheap():
    solved = episode(1, "a", True, usage=Usage(requests=4, cost=0.5), predictions={"preview": (2, 3)})
    wrong = episode(2, "a", False, claimed=True, usage=Usage(requests=2, cost=None), predictions={"preview": (0, 1)})
    summary = summarise_mode([solved, wrong, episode(3, "a", False, "crashed")], [])
    assert (summary.success.successes, summary.success.episodes, summary.false_claims) == (1, 3, 1)
    assert (summary.means.requests, summary.means.cost) == (3, None)
    assert summary.outcomes == {"answered": 2, "crashed": 1}
    assert summary.predictions == {"preview": (2, 4)}


def test_results_survive_a_line_that_was_cut_off(tmp_path):
    append_result(tmp_path, episode(1, "a", True))
    with (tmp_path / "results.jsonl").open("a") as file:
        file.write('{"version": 1, "task": "2", "mo')
    assert [each.task for each in read_results(tmp_path)] == ["1"]
    append_result(tmp_path, episode(3, "a", True))
    assert [each.task for each in read_results(tmp_path)] == ["1", "3"]


def test_damaged_results_are_named(tmp_path):
    (tmp_path / "results.jsonl").write_text("nonsense\n")
    with pytest.raises(SetupError, match="damaged at line 1"):
        read_results(tmp_path)
