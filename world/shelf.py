"""Versioned JSON files under the memory folder, one per namespace and scope, safe under concurrent runs."""

import hashlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from ..errors import SetupError
from ..files import write_atomically
from ..settings import Settings, sira_home

VERSION = 1


class Stored(BaseModel):
    version: int = VERSION
    namespace: str = ""
    scope: str = ""


S = TypeVar("S", bound=Stored)


class Shelf(Generic[S]):
    """All the files of one kind."""

    def __init__(self, name: str, shape: type[S]) -> None:
        self._name, self._shape = name, shape

    def load(self, settings: Settings, scope: str) -> S:
        stored = None if settings.memory == "off" else self._read(self._path(settings.namespace, scope))
        return stored or self._shape(namespace=settings.namespace, scope=scope)

    def change(self, settings: Settings, scope: str, edit: Callable[[S], object]) -> S:
        """Edit the newest version of the file, which another run may have written meanwhile."""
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

    def all(self, namespace: str | None = None, scope: str | None = None) -> list[S]:
        found = (self._read(path) for path in sorted(self._folder.glob("*.json")))
        return [s for s in found if s and namespace in (None, s.namespace) and scope in (None, s.scope)]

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
            if (version := Stored.model_validate_json(raw).version) > VERSION:
                raise SetupError(f"{path} has format {version}, which needs a newer sira.")
            return self._shape.model_validate_json(raw)
        except (OSError, ValidationError):
            return None
