"""Tables on disk and in the store. A step names its tables by key, so a fork finds those of its parent."""

import re
import secrets
from pathlib import Path
from typing import TYPE_CHECKING

from ..archive import Archive
from ..errors import SetupError
from ..formats import loaded
from .table import Table

if TYPE_CHECKING:
    from langgraph.store.base import BaseStore

_FOLDER = "tables"
_KEY = re.compile(r"(\w[\w.-]*)/(t\d+-\w+)")


def save(table: Table, run_id: str, store: "BaseStore | None") -> str:
    """Its key. It is on disk in any case, for the report."""
    name, text = f"{table.name}-{secrets.token_hex(4)}", table.model_dump_json()
    for place in (None, store) if store else (None,):
        Archive(place, "runs", run_id, _FOLDER).write(f"{name}.json", text)
    return f"{run_id}/{name}"


def load(key: str, store: "BaseStore | None") -> Table:
    run_id, file = _parts(key)
    archive = Archive(store, "runs", run_id, _FOLDER)
    text = archive.read(file)
    if text is not None and not (archive.folder / file).exists():
        Archive(None, "runs", run_id, _FOLDER).write(file, text)
    return _table_in(text, archive.folder / file)


def load_beside(key: str, run_folder: Path) -> Table:
    """For a run that is given by its folder, which may have been moved."""
    run_id, file = _parts(key)
    paths = [folder / _FOLDER / file for folder in (run_folder, run_folder.parent / run_id)]
    path = next(filter(Path.exists, paths), None)
    return _table_in(path and path.read_text(encoding="utf-8", errors="replace"), path or paths[0])


def _parts(key: str) -> tuple[str, str]:
    if not (match := _KEY.fullmatch(key)):
        raise SetupError(f"A step names the table {key!r}, which is no table's key.")
    return match[1], f"{match[2]}.json"


def _table_in(text: str | None, path: Path) -> Table:
    if text is None:
        raise SetupError(f"The table {path} is gone: resume with the SIRA_HOME or the store that the run began with.")
    return loaded(Table, text, f"The table {path}")
