"""Three text worlds. Each needs its extra, which is imported only when a game is opened."""

from .alfworld.world import AlfWorld
from .babyai.world import BabyAI
from .sciworld.world import ScienceWorld

__all__ = ["AlfWorld", "BabyAI", "ScienceWorld"]
