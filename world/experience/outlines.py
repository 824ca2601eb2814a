"""What memory keeps of a page: its title, headings and controls, without anything that the user entered."""

import re
from collections.abc import Iterable
from urllib.parse import unquote_plus

from ...links import best_label, links_of, looks_read_only, page_address
from ...state import Element, Page, Passage, Preview

_HEADINGS, _LINKS, _CONTROLS = 30, 800, 80
_MAX_TEXT = 140
_NAME_WORDS = 4
_CONTROL_FIELDS = {"role", "name", "field", "input_type", "form", "submits", "landmark"}


class Withheld:
    """Values that must not be stored, however a page echoes them: in another case, URL-encoded or as a slug."""

    def __init__(self) -> None:
        self._phrases: set[str] = set()

    def add(self, values: Iterable[str]) -> None:
        for value in values:
            parts = _spelled(value).split()
            # A page greets "Ada Lovelace" as "Ada".
            names = [part for part in parts if len(part) > 2] if len(parts) <= _NAME_WORDS else []
            self._phrases.update(filter(None, [" ".join(parts), " ".join(parts[:_NAME_WORDS]), *names]))

    def shows(self, *texts: str) -> bool:
        text = " ".join(texts)
        if "{{" in unquote_plus(text):
            return True
        spelled = f" {_spelled(unquote_plus(text))} " if self._phrases else ""
        return any(f" {phrase} " in spelled for phrase in self._phrases)

    def bars(self, url: str, title: str) -> bool:
        """Whether the page as a whole is private: its address or title echoes a value, or it holds a token."""
        return self.shows(_after_host(url), title) or not looks_read_only(url)


def outline_of(page: Page, withheld: Withheld) -> Preview:
    headings = [text for text in dict.fromkeys(passage.heading for passage in page.passages) if text]
    headings = [text[:_MAX_TEXT] for text in headings[:_HEADINGS] if not withheld.shows(text)]
    links = [
        Element(ref=-1, role="link", name=best_label(found, len), href=url)
        for url, found in list(links_of(page).items())[:_LINKS]
        if not withheld.shows(_after_host(url), *(f"{link.name} {link.context}" for link in found))
    ]
    controls = [
        Element(ref=-2 - index, **element.model_dump(include=_CONTROL_FIELDS))
        for index, element in enumerate([each for each in page.elements if not each.href][:_CONTROLS])
        if not withheld.shows(element.name)
    ]
    passages = [Passage(text=text, heading=text) for text in headings]
    return Preview(url=page_address(page.url), title=page.title, passages=passages, elements=links + controls)


def _spelled(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def _after_host(url: str) -> str:
    return url.partition("://")[2].partition("/")[2]
