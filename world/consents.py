"""The kinds of request that a person marked as harmless. They are not learned, so `memory` does not govern them."""

import re
from functools import partial

from langgraph.store.base import BaseStore

from ..settings import Settings
from .experience import site_of
from .shelf import Shelf, Stored
from .stored import as_hint


class Marks(Stored):
    kinds: list[str] = []


MARKS = Shelf("harmless", Marks)


def harmless_kinds(namespace: str, store: BaseStore | None) -> set[str]:
    """Of all sites, as a kind names its origin. If the marks cannot be read, the person is asked again."""
    with as_hint():
        return {kind for marks in MARKS.all(namespace, store=store) for kind in marks.kinds}
    return set()


def mark_harmless(namespace: str, url: str, kind: str, store: BaseStore | None) -> None:
    site = site_of(re.sub(r"^ws", "http", url))
    MARKS.change(Settings(namespace=namespace), site, partial(_add, kind), store)


def unmark(namespace: str, site: str, kind: str, store: BaseStore | None) -> None:
    """On disk too, which is read when the store lacks the site."""
    for place in [None] if store is None else [None, store]:
        if MARKS.all(namespace, site, place):
            MARKS.change(Settings(namespace=namespace), site, partial(_remove, kind), place)


def _add(kind: str, marks: Marks) -> None:
    marks.kinds = list(dict.fromkeys([*marks.kinds, kind]))


def _remove(kind: str, marks: Marks) -> None:
    marks.kinds = [each for each in marks.kinds if each != kind]
