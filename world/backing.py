"""The observed lines that bear out an answer which came with no quotes."""

import re
from collections.abc import Sequence

from ..state import Evidence
from .sightings import tokens

_REF = re.compile(r"(?<=\[)\d+ ")  # a control's number is ours, not the page's
_WITHIN_A_SENTENCE = re.compile(r"(?<=[^.!?\s] )\w{2,}")
_SHORTEST_WORD = 4
_BARE_VALUE_TOKENS = 2
_LONGEST_QUOTE = 300


def lines_behind(answer: str, goal: str, pages: Sequence[tuple[str, str]]) -> list[Evidence]:
    """Of what the answer adds to the goal, pages must show every figure and name; with no figure, half the words too.

    `pages` are (address, text), oldest first. Nothing is returned if they fall short.
    """
    said = set(tokens(answer))
    news = said - set(tokens(goal))
    figures = {token for token in news if token[-1].isdigit()}
    names = news & {token for word in _WITHIN_A_SENTENCE.findall(answer) if word[0].isupper() for token in tokens(word)}
    words = set[str]() if figures else names | {token for token in news if len(token) >= _SHORTEST_WORD}
    wanted = figures | names | words
    best: dict[str, tuple[int, Evidence]] = {}
    for url, text in pages:
        for line in _REF.sub("", text).splitlines():
            shown = set(tokens(line))
            shared = len(shown & said)
            is_chance = shared == 1 and len(shown) > _BARE_VALUE_TOKENS
            for token in (shown & wanted) - (figures if is_chance else set[str]()):
                if token not in best or shared >= best[token][0]:
                    best[token] = shared, Evidence(url=url, quote=_around(token, line.strip()))
    if not (figures | names) <= best.keys() or 2 * len(words & best.keys()) < len(words):
        return []
    return list(dict.fromkeys(evidence for _, evidence in best.values()))


def _around(token: str, line: str) -> str:
    if len(line) <= _LONGEST_QUOTE:
        return line
    return next((part for part in re.split(r"(?<=[.!?;]) ", line) if token in tokens(part)), line)
