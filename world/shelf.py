"""Versioned JSON documents, one per namespace and scope: in LangGraph's store if there is one, else in locked files."""

import hashlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from filelock import FileLock
from langgraph.store.base import BaseStore
from pydantic import BaseModel, ValidationError

from ..errors import SetupError
from ..files import write_atomically
from ..formats import check_stored_version
from ..settings import Settings, sira_home
from .stored import VERSION, Drawer, Entry, as_hint, drawers

_KEY = "all"


class Stored(BaseModel):
    version: int = VERSION
    namespace: str = ""
    scope: str = ""


S = TypeVar("S", bound=Stored)


class Shelf(Generic[S]):
    """All the documents of one kind."""

    def __init__(self, name: str, shape: type[S]) -> None:
        self._name, self._shape = name, shape

    def load(self, settings: Settings, scope: str, store: BaseStore | None = None) -> S:
        """What the store lacks is read from disk, where it is from before the graph had a store."""
        stored = None
        if settings.memory != "off":
            if store is not None:
                with as_hint():
                    stored = self._parse(self._entry(Drawer(store, settings.namespace, self._name, scope)))
            stored = stored or self._read(self._path(settings.namespace, scope))
        return stored or self._shape(namespace=settings.namespace, scope=scope)

    def change(
        self, settings: Settings, scope: str, edit: Callable[[S], object], store: BaseStore | None = None
    ) -> S | None:
        """Edit the newest version, which another run may have written meanwhile. None if the store did not take it."""
        if store is None:
            return self._change_file(settings, scope, edit)
        with as_hint():
            drawer = Drawer(store, settings.namespace, self._name, scope)
            if not (entry := self._entry(drawer)).is_newer:
                stored = self._parse(entry) or self.load(settings, scope)
                edit(stored)
                drawer.put({_KEY: stored.model_dump_json()})
                return stored
        return None

    def all(self, namespace: str | None = None, scope: str | None = None, store: BaseStore | None = None) -> list[S]:
        found = [self._read(path) for path in sorted(self._folder.glob("*.json"))]
        if store is not None:
            found += [self._parse(self._entry(drawer)) for drawer in drawers(store, namespace, self._name)]
        latest = {(each.namespace, each.scope): each for each in found if each}
        return [each for each in latest.values() if namespace in (None, each.namespace) and scope in (None, each.scope)]

    def forget(self, namespace: str | None = None, scope: str | None = None) -> int:
        """Returns the number of files removed."""
        everything = namespace is None and scope is None
        chosen = (
            self._path(stored.namespace, stored.scope) for stored in ([] if everything else self.all(namespace, scope))
        )
        paths = list(self._folder.glob("*.json") if everything else chosen)
        for path in paths:
            path.unlink(missing_ok=True)
        return len(paths)

    def _change_file(self, settings: Settings, scope: str, edit: Callable[[S], object]) -> S:
        path = self._path(settings.namespace, scope)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(path.parent / ".lock"):
                stored = self.load(settings, scope)
                edit(stored)
                write_atomically(path, stored.model_dump_json())
        except OSError as error:
            raise SetupError(f"Cannot write {path}: {error.strerror}.") from None
        return stored

    def _entry(self, drawer: Drawer) -> Entry:
        return drawer.get([_KEY]).get(_KEY, Entry())

    def _parse(self, entry: Entry) -> S | None:
        try:
            stored = self._shape.model_validate_json(entry.text)
        except ValidationError:
            return None
        return None if entry.is_newer else stored

    @property
    def _folder(self) -> Path:
        return sira_home() / "memory" / self._name

    def _path(self, namespace: str, scope: str) -> Path:
        digest = hashlib.sha256(f"{namespace}\0{scope}".encode()).hexdigest()[:12]
        return self._folder / f"{re.sub(r'[^a-zA-Z0-9]+', '-', scope)[:40]}-{digest}.json"

    def _read(self, path: Path) -> S | None:
        """A damaged file counts as absent: all that it held can be learned again."""
        try:
            raw = path.read_bytes()
            check_stored_version(raw, VERSION, path)
            return self._shape.model_validate_json(raw)
        except (OSError, ValidationError):
            return None
