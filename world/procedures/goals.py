"""The values in a goal, and what is left of it without them."""

import keyword
import re
from collections.abc import Collection, Iterable, Mapping

from ...ranking import words
from .shapes import places_of, plain_words

GAP = "…"
_SMALL = frozenset(
    "a all an and any are as at be by each every for from has have how i in into is it its many me much my of on or "  # noqa: SIM905
    "our please s that the their then this to under was what which who whose with".split()
)
_QUOTED = re.compile(r"""(?<!\w)(?:'(.+?)'|"(.+?)"|“(.+?)”|\u2018(.+?)\u2019)(?!\w)""", re.DOTALL)
_WORD = re.compile(r"\{\{\w+\}\}|[^\W_]+(?:[-_./:@+][^\W_]+)*")
_RESERVED = ("ref", "to", "x")  # these say where to act
_NAME_WORDS = 3


class Goal:
    def __init__(self, text: str, given: Iterable[str] = ()) -> None:
        self.text = text
        quoted = [next(filter(None, found.groups())) for found in _QUOTED.finditer(text)]
        # What its spelling, or the user, sets apart as a value.
        self.marked = [
            each
            for each in dict.fromkeys([*given, *quoted, *_names_in(_QUOTED.sub(_blanked, text))])
            if plain_words(each)
        ]

    def marks(self, phrase: str) -> bool:
        return any(places_of(phrase, each) for each in self.marked if _is_telling(phrase, each))

    def spelling_of(self, phrase: str) -> str:
        return next((found[0] for found in places_of(phrase, self.text)), "")

    def shared_with(self, text: str) -> list[str]:
        """The longest phrases of the goal that the text has too."""
        tokens, phrases, start = list(_WORD.finditer(self.text)), list[str](), 0
        while start < len(tokens):
            end = start
            while end < len(tokens) and places_of(self.text[tokens[start].start() : tokens[end].end()], text):
                end += 1
            telling = [each for each in tokens[start:end] if each[0].casefold() not in _SMALL]
            phrases += [self.text[telling[0].start() : telling[-1].end()]] if telling else []
            start = max(end, start + 1)
        return list(dict.fromkeys(phrases))

    def word_for(self, value: str) -> str:
        """As in "the label 'bug'" and "the Web Shop project"."""
        for found in places_of(value, self.text)[:1]:
            before, after = plain_words(self.text[: found.start()])[-2:], plain_words(self.text[found.end() :])[:1]
            near = after if before[-1:] == ["the"] else before[1:] if before[:1] == ["the"] else []
            return next((each for each in near if each not in _SMALL and not self.marks(each)), "")
        return ""

    def without(self, values: Mapping[str, str], shown: Iterable[str]) -> str:
        """`values` gives each one's parameter. What else may be a value, or was `shown` in a record, leaves a gap."""
        private = {word for text in shown for word in plain_words(text)} - _SMALL
        labels = dict.fromkeys([*self.marked, *private], GAP) | {old: f"{{{name}}}" for old, name in values.items()}
        spans: dict[int, tuple[int, str]] = {}
        for old in sorted(labels, key=lambda old: (old not in values, -len(old))):
            for found in places_of(old, self.text):
                if all(end <= found.start() or found.end() <= start for start, (end, _) in spans.items()):
                    spans[found.start()] = found.end(), labels[old]
        for old in self.marked:  # a part of it was a value
            for found in places_of(old, self.text):
                for word in re.compile(r"[^\W_]+").finditer(self.text, found.start(), found.end()):
                    if all(end <= word.start() or word.end() <= start for start, (end, _) in spans.items()):
                        spans[word.start()] = word.end(), GAP
        text = self.text
        for start, (end, label) in sorted(spans.items(), reverse=True):
            text = text[:start] + label + text[end:]
        return re.sub(f"{GAP}( {GAP})+", GAP, " ".join(text.split()))


def telling_words(text: str) -> set[str]:
    return set(words(" ".join(word for word in plain_words(text) if word not in _SMALL)))


def name_for(about: str) -> str:
    """Two words of its longest clause."""
    clause = max(re.split(r"[.,;:?!]", re.sub(r"\{\w+\}", "", about)), key=len)
    chosen = [word for word in plain_words(clause) if word not in _SMALL and word.isascii()][:2]
    return "_".join(["do", "task"][: 2 - len(chosen)] + chosen)


def identifier(label: str, taken: Collection[str], default: str) -> str:
    name = "_".join([word for word in plain_words(label) if word.isascii()][:_NAME_WORDS])
    name = name if name.isidentifier() else default
    name += "_" * (keyword.iskeyword(name) or name in _RESERVED)
    return next(each for each in (name, *(f"{name}_{n}" for n in range(2, len(taken) + 3))) if each not in taken)


def _blanked(quoted: re.Match[str]) -> str:
    return "''" if quoted[0][-2] not in ".?!" else "."


def _names_in(text: str) -> list[str]:
    """Runs of capitalised words that begin no sentence, and words with digits or signs in them."""
    spans: list[tuple[int, int]] = []
    was_capital = False
    for found in _WORD.finditer(text):
        word, before = found[0], text[: found.start()]
        is_capital = word != word.lower() and word != "I" and not re.search(r"(^|[.?!\n]['\"”]?)\s*$", before)
        if is_capital and was_capital and text[spans[-1][1] : found.start()] == " ":
            spans[-1] = spans[-1][0], found.end()
        elif (is_capital or not word.isalpha()) and not word.startswith("{{"):
            spans.append(found.span())
        was_capital = is_capital and not word.startswith("{{")
    return [text[start:end] for start, end in spans]


def _is_telling(phrase: str, value: str) -> bool:
    """A word of a quoted sentence is not a value of its own, while a folder of a path is."""
    return plain_words(phrase) == plain_words(value) or " " not in value
