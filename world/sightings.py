"""Text that was really observed: the only thing that a quote may rest on."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator

from ..state import Evidence, Observation

_MAX_CHARACTERS = 4_000_000
_MAX_LINES_QUOTED = 4
_BARE_VALUE_TOKENS = 3
TOKEN = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|(?<!\w)-?\d+(?:[.,]\d+)*|[^\W_\u3040-\u30ff\u3400-\u9fff]+|[$€£¥%]")

_Pages = Callable[[], Iterable[tuple[str, str]]]  # (source, text)


class Sightings:
    def __init__(self, just_shown: _Pages = tuple, documents: _Pages = tuple) -> None:
        """Both give pages of opened files, which are never forgotten. Those `just_shown` go before the web page."""
        self._just_shown, self._documents = just_shown, documents
        self._urls: dict[str, str] = {}  # by text, oldest first
        self._size = 0

    @property
    def texts(self) -> list[tuple[str, str]]:
        """(address, text), oldest first."""
        return [(url, text) for text, url in self._urls.items()]

    def saw(self, observation: Observation) -> None:
        values = "\n".join(f"{each.name} {each.value}" for each in observation.elements if each.value)
        for text in (observation.title, observation.dialog or "", observation.text, values, observation.full_text):
            self.add(observation.url, text)

    def add(self, url: str, text: str) -> None:
        if self._urls.pop(text, None) is None:
            self._size += len(text)
        self._urls[text] = url
        while self._size > _MAX_CHARACTERS and len(self._urls) > 1:
            oldest = next(iter(self._urls))
            self._size -= len(oldest)
            del self._urls[oldest]

    def find(self, quote: str) -> Evidence | None:
        """The latest page that holds these words in this order. Case, spacing and punctuation do not count."""
        for url, text in self._latest_first():
            if says(text, quote):
                return Evidence(url=url, quote=quote.strip())
        return None

    def around(self, quote: str) -> str:
        """The lines that hold the quote, with the line above when they are a bare value that it labels."""
        lines = next((text for _, text in self._latest_first() if says(text, quote)), "").splitlines()
        for size in range(1, _MAX_LINES_QUOTED + 1):
            for start in range(len(lines) - size + 1):
                if says(held := "\n".join(lines[start : start + size]), quote):
                    is_bare = start > 0 and len(tokens(held)) < _BARE_VALUE_TOKENS
                    return f"{lines[start - 1]}\n{held}" if is_bare else held
        return quote

    def _latest_first(self) -> Iterator[tuple[str, str]]:
        yield from self._just_shown()
        yield from ((url, text) for text, url in reversed(self._urls.items()))
        yield from self._documents()


def says(text: str, quote: str) -> bool:
    wanted = tokens(quote)
    if not wanted:
        return False
    plain = _plain(text)
    return max(wanted, key=len) in plain and f" {' '.join(wanted)} " in f" {' '.join(TOKEN.findall(plain))} "


def tokens(text: str) -> list[str]:
    return TOKEN.findall(_plain(text))


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
