"""Memory as items of LangGraph's store, under ("sira", "memory", namespace, kind, site or world). Calls block."""

import logging
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, cast

from langgraph.store.base import BaseStore, GetOp, Item, PutOp
from pydantic import BaseModel, ValidationError

from ..archive import label
from ..errors import SetupError

VERSION = 1
_ROOT = ("sira", "memory")
_ALL = 1_000_000  # a store pages by time of writing, so paging would skip items while other runs write


class Entry(BaseModel):
    version: int = VERSION
    namespace: str = ""
    scope: str = ""
    text: str = ""  # JSON in a string, since Postgres takes no NUL character in a value

    @property
    def is_newer(self) -> bool:
        """Written by a later sira that shares the store: it is neither read nor replaced."""
        return self.version > VERSION


class Drawer:
    """The items of one kind about one site or world. A damaged item counts as absent."""

    def __init__(self, store: BaseStore, namespace: str, kind: str, scope: str) -> None:
        self._store, self.namespace, self.scope = store, namespace, scope
        self._place = (*_ROOT, label(namespace), kind, label(scope))

    def all(self) -> dict[str, Entry]:
        return {item.key: entry for item in _items(self._store, self._place) if (entry := _entry(item))}

    def get(self, keys: Sequence[str]) -> dict[str, Entry]:
        items = cast(list[Item | None], self._store.batch([GetOp(self._place, key, refresh_ttl=False) for key in keys]))
        return {item.key: entry for item in items if item and (entry := _entry(item))}

    def put(self, texts: Mapping[str, str | None], seconds: float | None = None) -> None:
        """None removes an item. A store that can expire items is told to after `seconds`."""
        minutes = seconds / 60 if seconds and self._store.supports_ttl else None
        # Unindexed, or pages would be sent to the store's embedding model.
        puts = [PutOp(self._place, key, self._value(text), index=False, ttl=minutes) for key, text in texts.items()]
        if puts:
            self._store.batch(puts)

    def _value(self, text: str | None) -> dict[str, Any] | None:
        return None if text is None else Entry(namespace=self.namespace, scope=self.scope, text=text).model_dump()


def drawers(store: BaseStore, namespace: str | None, kind: str) -> Iterator[Drawer]:
    for place in _places(store, namespace):
        if place[3:4] == (kind,):
            # A label cannot be turned back into its name, so each item carries the names.
            for item in store.search(place, limit=1, refresh_ttl=False):
                if entry := _entry(item):
                    yield Drawer(store, entry.namespace, kind, entry.scope)


def erase(store: BaseStore, namespace: str | None, scope: str | None) -> None:
    for place in _places(store, namespace):
        if scope is None or place[-1] == label(scope):
            store.batch([PutOp(place, item.key, None) for item in _items(store, place)])


@contextmanager
def as_hint() -> Generator[None]:
    """Memory is a hint, so a failing store does not end the run."""
    try:
        yield
    except SetupError as error:
        logging.getLogger("sira").warning("%s Until then, memory may have gaps.", error)
    except Exception as error:  # each store raises kinds of its own, and may quote what it was given
        logging.getLogger("sira").warning("The store failed (%s), so memory may have gaps.", type(error).__name__)


def _places(store: BaseStore, namespace: str | None) -> list[tuple[str, ...]]:
    prefix = _ROOT if namespace is None else (*_ROOT, label(namespace))
    return [place for place in store.list_namespaces(prefix=prefix, limit=_ALL) if place[: len(prefix)] == prefix]


def _items(store: BaseStore, place: tuple[str, ...]) -> list[Item]:
    """Some stores match a prefix by its letters, and so take `ada` for `adam`."""
    return [item for item in store.search(place, limit=_ALL, refresh_ttl=False) if item.namespace == place]


def _entry(item: Item) -> Entry | None:
    try:
        return Entry.model_validate(item.value)
    except ValidationError:
        return None
