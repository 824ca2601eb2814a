"""Errors whose message is one line that names the cause."""


class SiraError(Exception):
    """Something went wrong that a person can understand from the message alone."""


class SetupError(SiraError, ValueError):
    """Bad usage or set-up: no goal, an unknown setting, a refused key, no browser."""


class RefusedAddress(SetupError):
    """The page that a calling model wants to start on is not allowed."""


class ModelError(SiraError):
    """The model's provider kept failing."""


class UnusableReply(ModelError):
    """The model kept replying with something that cannot be read."""


class SessionLost(SiraError):
    """The browser or engine crashed, or cannot be observed."""


class LoginGone(SiraError):
    """A fork's page needs a login that is no longer kept."""


class BudgetSpent(SiraError):
    """A limit on tokens, money or time was reached."""
