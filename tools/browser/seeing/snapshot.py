"""A tab at one moment, as one list of lines and controls."""

import time
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ....state import Element, Passage, Seam

LONGEST_NAME = 300
LONGEST_CONTEXT = 200
ON_HOVER = "on hover"
MARKS = dict.fromkeys(range(1, 5))

_Passages = dict[tuple[str, str, Seam | None, str], Passage]  # by a line's prefix, text, seam and heading


class Line(NamedTuple):
    prefix: str  # "## ", "- ", "| ", "Note: " or nothing
    text: str  # with the marks of page/seeing/lines.js
    refs: list[int]
    top: float  # the view runs from 0 to 1
    bottom: float
    zone: str = ""  # "front" in an open menu or dialog, "behind" under a modal
    seam: Seam | None = None

    @property
    def plain(self) -> str:
        return self.text.translate(MARKS).strip()

    @property
    def is_heading(self) -> bool:
        return self.prefix.startswith("#")

    @property
    def is_row(self) -> bool:
        return self.prefix == "| "

    @property
    def is_note(self) -> bool:
        """Our words about what the page does not show."""
        return self.prefix == "Note: "

    @property
    def in_view(self) -> bool:
        return self.bottom > 0 and self.top < 1


@dataclass
class Snapshot:
    url: str
    title: str = ""
    lines: list[Line] = field(default_factory=list[Line])
    elements: dict[int, Element] = field(default_factory=dict[int, Element])
    states: dict[int, list[str]] = field(default_factory=dict[int, list[str]])
    marked: dict[int, str] = field(default_factory=dict[int, str])  # an editor's value with its structure
    glimpses: dict[str, str] = field(default_factory=dict[str, str])  # texts that were shown lately, by occasion
    alerts: list[str] = field(default_factory=list[str])
    cut: bool = False
    recalled: int = 0  # how many of the page's elements did not have to be read again
    known_passages: _Passages = field(default_factory=_Passages)  # made for an earlier snapshot
    stamps: dict[str, str] = field(default_factory=dict[str, str])
    taken: float = field(default_factory=time.monotonic)

    @property
    def parts(self) -> list[str]:
        """What the page says that it does not show, such as the rest of a virtual list."""
        return [line.text for line in self.lines if line.is_note and line.zone != "behind"]

    @cached_property
    def passages(self) -> list[Passage]:
        passages: list[Passage] = []
        heading = ""
        known, self.known_passages = self.known_passages, {}
        for line in self.lines:
            key = (line.prefix, line.text, line.seam, heading)
            if (passage := known.get(key)) is None:
                text = line.plain
                if line.is_note or not text.strip("| "):
                    continue
                passage = Passage(
                    text=text, heading=text[:LONGEST_CONTEXT] if line.is_heading else heading, seam=line.seam
                )
            heading = passage.heading
            self.known_passages[key] = passage
            passages.append(passage)
        return passages


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
