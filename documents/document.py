"""A file's pages as a run keeps them: on disk and in the store, under a key that a step names."""

import re
import secrets
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from ..archive import Archive
from ..formats import loaded
from ..state import Record
from .content import Content

if TYPE_CHECKING:
    from langgraph.store.base import BaseStore

FORMAT_VERSION = 1
_FOLDER = "documents"
_KEY = re.compile(r"(\w[\w.-]*)/(\w+)")
_PAGE_CHARACTERS = 4_000
_PART = re.compile(rf".{{1,{_PAGE_CHARACTERS}}}(?:\Z|\n)|.{{1,{_PAGE_CHARACTERS}}}\s|.{{{_PAGE_CHARACTERS}}}", re.S)


class Document(Record):
    version: int = FORMAT_VERSION
    name: str
    address: str = ""  # from which it was fetched
    stamp: str = ""  # tells whether a file is still the one that was read
    pages: list[str]
    scanned: list[int] = []
    withheld: list[int] = []  # the pages with a secret, which a picture would show
    is_pdf: bool = False
    notes: list[str] = []

    def source_of(self, number: int) -> str:
        return f"{self.address or self.name}#page={number}"


def document_of(content: Content, redact: Callable[[str], str], *, name: str, address: str, stamp: str) -> Document:
    pages = [redact(page) for page in content.pages]
    withheld = [number for number, page in enumerate(pages, start=1) if page != content.pages[number - 1]]
    parts = pages if content.is_paginated else [part for page in pages for part in _parts(page)]
    return Document(
        name=redact(name),
        address=address,
        stamp=stamp,
        pages=[page.encode(errors="replace").decode() for page in parts],
        scanned=content.scanned,
        withheld=withheld,
        is_pdf=content.is_pdf,
        notes=[*map(redact, content.notes), *["cut into pages by length"] * (len(parts) > len(pages))],
    )


def _parts(page: str) -> Iterator[str]:
    return (part.strip("\n") for part in _PART.findall(page) or [""])


def save(document: Document, run_id: str, store: "BaseStore | None") -> str:
    """Its key."""
    name = secrets.token_hex(6)
    Archive(store, "runs", run_id, _FOLDER).write(f"{name}.json", document.model_dump_json())
    return f"{run_id}/{name}"


def load(key: str, store: "BaseStore | None") -> Document | None:
    """None if it is gone: its file can be opened again."""
    match = _KEY.fullmatch(key)
    text = match and Archive(store, "runs", match[1], _FOLDER).read(f"{match[2]}.json")
    source = f"The stored document {key}"
    return None if text is None else loaded(Document, text, source, "delete it, and its file can be opened again")
