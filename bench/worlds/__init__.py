"""The BB-WM paper's benchmarks, written in its folder layout."""

from .benchmark import describe, run_world
from .catalogue import WORLDS
from .summary import summarise_worlds

__all__ = ["WORLDS", "describe", "run_world", "summarise_worlds"]
