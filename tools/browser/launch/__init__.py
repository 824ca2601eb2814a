"""Finding Chromium, starting it and connecting to it."""

from .process import find_chromium

__all__ = ["find_chromium"]
