"""The reasoner that needs no key: a small embedding model, and rules about how pages work."""

from .reasoner import EmbeddedReasoner

__all__ = ["EmbeddedReasoner"]
