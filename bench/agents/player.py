"""What a benchmark needs of an agent."""

from collections.abc import Callable
from dataclasses import dataclass

from ...settings import Settings
from ..suite import Attempt, Page


@dataclass(frozen=True, kw_only=True)
class Entrant:
    mode: str
    settings: Settings
    model: str
    base_url: str | None = None
    approves: bool = False  # risky actions


@dataclass(frozen=True)
class Player:
    """An agent whose browser is open on a trial's first page."""

    page: Page
    play: Callable[[str], Attempt]
