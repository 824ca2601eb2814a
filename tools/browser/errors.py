"""What can go wrong inside a session. `act` turns each into a failed result."""

from ...errors import SiraError


class Refusal(SiraError):
    """The action cannot be done. The message tells the agent why."""


class ProtocolError(SiraError):
    """The browser rejected a command, most often because the page changed under it."""


class DialogOpen(SiraError):
    """The page is frozen until its dialog is answered."""
