import pytest

from sira.bench.apps.running import stop_all


@pytest.fixture(scope="package", autouse=True)
def apps_end_with_these_tests():
    yield
    stop_all()
