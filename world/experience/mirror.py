"""Keeps a private copy of the database in step with LangGraph's store.

Each row is an item of its own, and only rows that changed are written, so concurrent runs keep each other's.
"""

import sqlite3
import time
from contextlib import suppress

from langgraph.store.base import BaseStore
from pydantic import BaseModel, ValidationError

from ..elements import digest
from ..stored import Drawer, Entry, as_hint
from .database import KEPT_SECONDS, KEY_COLUMNS, SITE

KIND = "experience"


class _Row(BaseModel):
    table: str
    cells: list[str | int] | None  # after the site and before `seen`; None hides a row that the disk still has
    seen: float

    @property
    def expired(self) -> bool:
        return self.seen < time.time() - KEPT_SECONDS


class Mirror:
    """One site's rows. The copy starts with what is on disk, which the store's items override."""

    def __init__(self, database: sqlite3.Connection, store: BaseStore, namespace: str, site: str) -> None:
        self._database, self._site = database, (namespace, site)
        self._drawer = Drawer(store, namespace, KIND, site)
        self._agreed = self._rows()  # as last read or written
        self._on_disk = set(self._agreed)
        self._offered = dict(self._agreed)  # likewise, but also when the store failed

    def load(self) -> None:
        stored = {key: row for key, entry in self._drawer.all().items() if (row := _row_of(entry))}
        for table in KEY_COLUMNS:
            self._database.execute(f"DELETE FROM {table} WHERE {SITE}", self._site)
        for row in (self._agreed | stored).values():
            if row.cells and not row.expired:
                values = (*self._site, *row.cells, row.seen)
                with suppress(sqlite3.Error):  # a damaged item
                    self._database.execute(f"REPLACE INTO {row.table} VALUES ({','.join('?' * len(values))})", values)
        # An expired item is agreed on but not in the copy, so the next save removes it.
        self._offered = self._rows()
        self._agreed = self._offered | {key: row for key, row in stored.items() if row.expired}

    @property
    def has_news(self) -> bool:
        """Since the last save, whether or not that worked."""
        return self._rows() != self._offered

    def save(self) -> None:
        rows = self._offered = self._rows()
        changed = [key for key in rows | self._agreed if rows.get(key) != self._agreed.get(key)]
        if not changed:
            return
        with as_hint():
            entries, texts = self._drawer.get(changed), dict[str, str | None]()
            for key in changed:
                entry = entries.get(key, Entry())
                theirs = _row_of(entry)
                if not entry.is_newer and (row := self._merged(key, rows.get(key), theirs)) != theirs:
                    texts[key] = row and row.model_dump_json()
            self._drawer.put(texts, KEPT_SECONDS)
            self._agreed = rows

    def _merged(self, key: str, mine: _Row | None, theirs: _Row | None) -> _Row | None:
        """What the store should hold, given that another run may have written meanwhile."""
        old = self._agreed.get(key)
        if mine is None:
            if old is None or (theirs and theirs.seen > old.seen):
                return theirs
            return _Row(table=old.table, cells=None, seen=time.time()) if key in self._on_disk else None
        if theirs is None or theirs.expired:
            return mine
        if mine.table == "sources" and mine.cells and theirs.cells:
            counted = old.cells[1:] if old and old.cells and old.seen == mine.seen else [0, 0]
            counts = zip(theirs.cells[1:], mine.cells[1:], counted, strict=True)
            sums = [int(stored) + int(now) - int(before) for stored, now, before in counts]
            return theirs.model_copy(update={"cells": [mine.cells[0], *sums]})
        return mine if mine.seen >= theirs.seen else theirs

    def _rows(self) -> dict[str, _Row]:
        return {
            f"{table}-{digest(*cells[:columns])}": _Row(table=table, cells=cells, seen=seen)
            for table, columns in KEY_COLUMNS.items()
            for _, _, *cells, seen in self._database.execute(f"SELECT * FROM {table} WHERE {SITE}", self._site)
        }


def _row_of(entry: Entry) -> _Row | None:
    with suppress(ValidationError):
        row = _Row.model_validate_json(entry.text)
        return row if row.table in KEY_COLUMNS and not entry.is_newer else None
    return None
