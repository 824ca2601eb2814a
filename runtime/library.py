"""The documents that a run's steps have opened."""

from collections.abc import Iterable, Iterator
from itertools import takewhile

from ..documents import document as stored
from ..documents.document import Document
from ..state import Step
from .logbook import Logbook


class Library:
    def __init__(self, log: Logbook) -> None:
        self._log = log
        self._loaded: dict[str, Document | None] = {}

    def get(self, key: str) -> Document | None:
        if key not in self._loaded:
            self._loaded[key] = stored.load(key, self._log.store)
        return self._loaded[key]

    def add(self, document: Document) -> str:
        """Its key. It is the run's once a step that names the key is recorded."""
        key = stored.save(document, self._log.started.run_id, self._log.store)
        self._loaded[key] = document
        return key

    def latest_first(self) -> dict[str, Document]:
        keys = (step.result.document for step in reversed(self._log.steps) if step.result.document)
        return {key: document for key in keys if (document := self.get(key))}

    def just_shown(self) -> Iterator[tuple[str, str]]:
        """(source, text) of the pages that were shown since the web page last changed."""
        steps = reversed(self._log.steps)
        return self._pages(_shown_in(takewhile(lambda step: not (step.result.changed or step.result.navigated), steps)))

    def pages(self) -> Iterator[tuple[str, str]]:
        """All of them. Those that were shown come first, for words that stand on several."""
        documents = self.latest_first().items()
        every = [(key, index + 1) for key, document in documents for index in range(len(document.pages))]
        return self._pages([*_shown_in(reversed(self._log.steps)), *every])

    def _pages(self, places: Iterable[tuple[str, int]]) -> Iterator[tuple[str, str]]:
        for key, number in dict.fromkeys(places):
            if document := self.get(key):
                yield document.source_of(number), document.pages[number - 1]


def _shown_in(steps: Iterable[Step]) -> list[tuple[str, int]]:
    return [(step.result.document, number) for step in steps for number in step.result.pages]
