"""Finding Chromium, starting it and connecting to it."""

from .locate import find_chromium

__all__ = ["find_chromium"]
