"""Where things may be, and what the model is told about that."""

from .queries import Beliefs
from .session import Searchable, SessionBeliefs

__all__ = ["Beliefs", "Searchable", "SessionBeliefs"]
