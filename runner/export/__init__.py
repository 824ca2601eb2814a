"""A solved run as a Playwright script."""

from .script import export

__all__ = ["export"]
