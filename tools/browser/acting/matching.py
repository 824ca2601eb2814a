"""Which option a text means."""

import re
from collections.abc import Sequence

from ....state import Record
from ..seeing.snapshot import clip


class Choice(Record):
    text: str
    parts: list[str] = []  # that are set apart in it, as a name is from its description
    value: str = ""
    disabled: bool = False
    chosen: bool = False


def exact(wanted: str, choices: Sequence[Choice]) -> Choice | None:
    same = [choice for choice in choices if folded(choice.text) == folded(wanted)]
    return min(same, key=lambda choice: (choice.disabled, choice.text != wanted), default=None)


def closest(wanted: str, choices: Sequence[Choice]) -> Choice | None:
    """The option with that text, else that value, else the only one with that name before or beside its details."""
    target = folded(wanted)
    if found := exact(wanted, choices) or next(
        (choice for choice in choices if wanted and choice.value == wanted), None
    ):
        return found
    named = [choice for choice in choices if target in map(folded, choice.parts)]
    starting = [choice for choice in choices if re.match(rf"{re.escape(target)} ?[(,–-]", folded(choice.text))]
    fitting = {choice.text: choice for choice in named or starting}
    return next(iter(fitting.values())) if target and len(fitting) == 1 else None


def listing(wanted: str, choices: Sequence[Choice]) -> str:
    """Of a long list, those that share a word with what was wanted come first."""
    texts = list(dict.fromkeys(choice.text for choice in choices))
    if len(texts) > 20:
        texts.sort(key=lambda text: -sum(word in folded(text) for word in folded(wanted).split()))
    return clip(", ".join(map(repr, texts)), 400) or "none"


def folded(text: str) -> str:
    return " ".join(text.casefold().split())
