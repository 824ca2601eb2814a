"""Word matching, for when no model is at hand."""

import math
import re
from collections import Counter
from collections.abc import Sequence

# Scripts written without spaces are matched by character.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")
_SUFFIX = re.compile(r"(?<=\w{3})(ing|ed|es|e|(?<!s)s)$")
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75


def words(text: str) -> list[str]:
    """Lower-case words without their common English endings."""
    return [_SUFFIX.sub("", word) for word in _WORD.findall(text.casefold())]


def bm25(query: str, texts: Sequence[str]) -> list[float]:
    """How well each text matches the query; 0 when they share no word."""
    counts = [Counter(words(text)) for text in texts]
    lengths = [count.total() for count in counts]
    mean_length = sum(lengths) / len(lengths) if any(lengths) else 1
    scores = [0.0] * len(texts)
    for word in set(words(query)):
        holders = [index for index, count in enumerate(counts) if word in count]
        rarity = math.log(1 + (len(texts) - len(holders) + 0.5) / (len(holders) + 0.5))
        for index in holders:
            damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * lengths[index] / mean_length)
            scores[index] += rarity * counts[index][word] * (_SATURATION + 1) / (counts[index][word] + damping)
    return scores
