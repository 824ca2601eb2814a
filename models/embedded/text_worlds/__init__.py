"""The embedded reasoner in text worlds."""

from .policy import applies, judge, propose

__all__ = ["applies", "judge", "propose"]
