import os
from unittest import mock

import pytest

from sira.bench.throughput import measure


@pytest.mark.heavy
def test_the_benchmark_runs_real_tasks_and_counts_their_memory():
    with mock.patch.dict(os.environ):
        got = measure(2, "1")
    assert got.passed == 2 and 0 < got.first_result <= got.seconds and got.parent_bytes > 0
