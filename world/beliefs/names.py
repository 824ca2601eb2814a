"""How things are named."""

import re
from functools import lru_cache

from ...ranking import words

HELD = "inventory"  # the place of what the agent carries
_NUMBER = re.compile(r"\s+\d+$")


def kind_of(name: str) -> str:
    """`apple 2` is an `apple`."""
    return _NUMBER.sub("", name)


def same_name(one: str, other: str) -> bool:
    """Spaces, case and plurals aside: `Desk lamps` is `desklamp`."""
    return _spelling(one) == _spelling(other)


@lru_cache(maxsize=4096)
def _spelling(name: str) -> str:
    return "".join(words(name.replace(" ", "")))
