"""Chromium as an environment."""

from .browser import Browser

__all__ = ["Browser"]
