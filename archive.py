"""Small text documents that outlive a process: in LangGraph's store if there is one, else under SIRA_HOME."""

import hashlib
import re
from collections.abc import Collection, Generator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from .errors import SetupError
from .files import write_atomically
from .settings import sira_home

if TYPE_CHECKING:
    from langgraph.store.base import BaseStore

_PAGE = 1000


class Archive:
    """The documents of one folder, such as `Archive(store, "runs", run_id)`. Calls block.

    With a store, a document that is only on disk is still read: it is from before the graph had a store.
    """

    def __init__(self, store: "BaseStore | None", *place: str) -> None:
        self.store = store
        self.folder = sira_home().joinpath(*place)
        self._namespace = ("sira", *map(label, place))

    def read(self, name: str) -> str | None:
        if self.store:
            with _store_errors():
                if item := self.store.get(self._namespace, name):
                    return item.value["text"]
        return _text_of(self.folder / name)

    def read_all(self, *, but: Collection[str] = ()) -> dict[str, str]:
        """By name, in the order of the names."""
        paths = (path for path in self.folder.glob("[!.]*") if path.name not in but)
        found = {path.name: text for path in paths if (text := _text_of(path)) is not None}
        offset = 0
        while self.store:
            with _store_errors():
                items = self.store.search(self._namespace, limit=_PAGE, offset=offset)
            own = (item for item in items if item.namespace == self._namespace and item.key not in but)
            found |= {item.key: item.value["text"] for item in own}
            offset += _PAGE
            if len(items) < _PAGE:
                break
        return dict(sorted(found.items()))

    def write(self, name: str, text: str) -> None:
        if self.store:
            with _store_errors():  # unindexed, or a login would be sent to the store's embedding model
                self.store.put(self._namespace, name, {"text": text}, index=False)
            return
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(self.folder / name, text)
        except OSError as error:
            raise SetupError(f"Cannot write {self.folder / name}: {error.strerror}.") from None

    def remove(self, name: str) -> None:
        (self.folder / name).unlink(missing_ok=True)
        if self.store:
            with _store_errors():
                self.store.delete(self._namespace, name)


def label(text: str) -> str:
    """The text itself if any store and file system takes it as a name, else a name that no other text gets."""
    if re.fullmatch(r"[A-Za-z0-9-]{1,64}", text):
        return text
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
    return f"{re.sub(r'[^A-Za-z0-9]+', '-', text)[:40]}_{digest}"


def _text_of(path: Path) -> str | None:
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
        return None


@contextmanager
def _store_errors() -> Generator[None]:
    try:
        yield
    except Exception as error:  # each store raises kinds of its own
        raise SetupError(f"The store failed: {' '.join(str(error).split())[:300] or type(error).__name__}") from error
