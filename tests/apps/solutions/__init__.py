"""A reference solution for each kind of task in `sira bench apps`. See screen.py."""

from importlib import import_module

from .screen import Screen


def solve(app, job, trial, seen):
    """The solution's generator, given the app's name and the first thing seen."""
    solution = getattr(import_module(f"{__name__}.{app}"), job.kind.replace("-", "_"))
    return solution(Screen(seen, trial.data, [str(path) for path in trial.uploads]), job)
