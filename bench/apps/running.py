"""The instances that this process keeps, since starting an app takes far longer than resetting it."""

import atexit
from contextlib import ExitStack

from .app import App

_instances: dict[type[App], App] = {}
_exits = ExitStack()


def instance_of(kind: type[App]) -> App:
    """The same one each time, and so the same origin, by which memory knows a site."""
    if kind not in _instances:
        _instances[kind] = _exits.enter_context(kind())
    return _instances[kind]


def freshly_seeded(kind: type[App]) -> App:
    if kind in _instances:
        _instances[kind].reset()
    return instance_of(kind)


@atexit.register
def stop_all() -> None:
    _instances.clear()
    _exits.close()
