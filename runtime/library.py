"""The documents that a run's steps have opened."""

from collections.abc import Iterator

from ..documents import document as stored
from ..documents.document import Document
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

    def pages(self) -> Iterator[tuple[str, str]]:
        """(source, text). Those that were shown come first, for words that stand on several pages."""
        documents = self.latest_first()
        results = (step.result for step in reversed(self._log.steps) if step.result.document in documents)
        shown = [(result.document, number) for result in results for number in result.pages]
        every = [(key, index + 1) for key, document in documents.items() for index in range(len(document.pages))]
        for key, number in dict.fromkeys([*shown, *every]):
            yield documents[key].source_of(number), documents[key].pages[number - 1]
