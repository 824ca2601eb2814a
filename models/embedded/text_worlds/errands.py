"""Reads an instruction as a list of errands, and a world's description as the commands that it takes."""

import re
from dataclasses import dataclass
from typing import Literal

# A number is dropped too: an errand is repeated until the world ends the episode.
_ARTICLE = re.compile(r"^(?:a\(n\)|an?|the|some|two|three) ")
_MADE_BY = {"hot": "heat", "cold": "cool"}
_BACK_REFERENCES = {"it", "them", "thing", "substance"}


@dataclass(frozen=True)
class Errand:
    act: Literal["hold", "reach", "put", "put_beside", "treat", "use", "focus", "unknown"]
    thing: str
    other: str = ""  # where to put it, or the verb that treats it
    room: str = ""  # where that other thing is


@dataclass(frozen=True)
class Form:
    """A line such as `- heat THING with PLACE: at a microwave`."""

    pattern: str
    note: str

    def fill(self, thing: str = "", place: str = "") -> str:
        return re.sub(r"[A-Z]{2,}", lambda slot: thing if slot[0] == "THING" else place, self.pattern)


class Forms:
    def __init__(self, description: str) -> None:
        self._forms = [Form(*found) for found in re.findall(r"^- ([^:\n]+):? ?(.*)$", description, re.MULTILINE)]

    def find(self, pattern: str) -> Form | None:
        return next((form for form in self._forms if re.fullmatch(pattern, form.pattern)), None)

    def treatment(self, verb: str) -> Form | None:
        return self.find(f"{re.escape(verb)} THING with PLACE")


def errands_of(goal: str, forms: Forms) -> list[Errand]:
    """In the order in which to do them. A clause that is no simple errand is kept as `unknown`."""
    text = re.sub(r"your task is to:? ", "", goal.lower())
    sentences = [sentence.strip() for sentence in re.split(r"\.(?:\s|$)", text) if sentence.strip()]
    if any(sentence.startswith(("first, ", "focus on ")) for sentence in sentences[1:]):
        # The steps are spelled out: the opening sentence only says what they are about.
        topic = re.sub(r"^(?:.* of|\w+) ", "", sentences[0])
        sentences = [s for s in sentences[1:] if re.match(r"first|then|next|if |focus ", s)]
    else:
        topic = ""
    errands: list[Errand] = []
    for sentence in sentences:
        ordered = " then ".join(reversed(sentence.split(" after you ")))
        for clause in re.split(r",? (?:and then|then|and) ", re.sub(r"^(?:first|then|next), ", "", ordered)):
            errands += _clause(clause, errands[-1] if errands else Errand("unknown", _bare(topic)), forms)
    return errands


def _clause(clause: str, last: Errand, forms: Forms) -> list[Errand]:
    def about(phrase: str) -> tuple[str, list[Errand]]:
        """The thing, and the treatment that an adjective asks for."""
        first, _, rest = (name := _bare(phrase)).partition(" ")
        verb = _MADE_BY.get(first, first)
        if name in _BACK_REFERENCES:
            return last.thing, []
        return (rest, [Errand("treat", rest, verb)]) if rest and forms.treatment(verb) else (name, [])

    if found := re.fullmatch(r"(?:put|move|place) (.+?) (next to|in|on|to) (.+?)(?: in the (.+))?", clause):
        thing, before = about(found[1])
        act = "put_beside" if found[2] == "next to" else "put"
        return [*before, Errand(act, thing, _bare(found[3]), found[4] or "")]
    if found := re.fullmatch(r"(?:look at|examine) (.+) (?:under|with) (.+)", clause):
        return [Errand("hold", about(found[1])[0]), Errand("use", _bare(found[2]))]
    if found := re.fullmatch(r"(pick up|take|find|go to|focus on) ((?!.* that ).+)", clause):
        thing, before = about(found[2])
        act = "reach" if found[1] == "go to" else "focus" if found[1] == "focus on" else "hold"
        return [*before, Errand(act, thing)]
    verb, _, phrase = clause.partition(" ")
    return [Errand("treat", about(phrase)[0], verb) if forms.treatment(verb) else Errand("unknown", clause)]


def _bare(phrase: str) -> str:
    return _ARTICLE.sub("", phrase.strip())
