from sira.bench.apps.running import stop_all


def pytest_runtest_teardown(item, nextitem):
    """The tests of this folder share the apps, and those of other folders must not find them running."""
    if nextitem is None or nextitem.path.parent != item.path.parent:
        stop_all()
