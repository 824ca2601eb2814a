"""The SQLite file behind experience. Each statement is a transaction of its own, so any number of runs can share it."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Literal, NamedTuple

from ...errors import SetupError
from ...settings import sira_home

FORMAT_VERSION = 1
KEPT_SECONDS = 30 * 24 * 3600
KEY_COLUMNS = {"pages": 1, "transitions": 2, "sources": 1}  # by table: how many follow the site in its key
TABLES = tuple(KEY_COLUMNS)
SITE = "namespace = ? AND site = ?"
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS pages (
    namespace TEXT, site TEXT, url TEXT, state TEXT, outline TEXT, seen REAL, PRIMARY KEY (namespace, site, url)
);
CREATE TABLE IF NOT EXISTS transitions (
    namespace TEXT, site TEXT, state TEXT, action TEXT,
    effect TEXT, url TEXT, title TEXT, shows TEXT, next_state TEXT, seen REAL,
    PRIMARY KEY (namespace, site, state, action)
);
CREATE TABLE IF NOT EXISTS sources (
    namespace TEXT, site TEXT, source TEXT, hits INTEGER, misses INTEGER, seen REAL,
    PRIMARY KEY (namespace, site, source)
);
PRAGMA user_version = {FORMAT_VERSION};
"""
_CHOSEN = "(:namespace IS NULL OR namespace = :namespace) AND (:site IS NULL OR site = :site)"


class SiteMemory(NamedTuple):
    namespace: str
    site: str
    pages: int
    transitions: int
    last_seen: float


def memory_path() -> Path:
    return sira_home() / "memory" / "experience.sqlite"


def open_database(memory: Literal["off", "read_only", "on"]) -> sqlite3.Connection:
    """Unless memory is on, this is a private copy that ends with the run."""
    path = memory_path()
    try:
        if memory == "on":
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
        database = _connect(str(path) if memory == "on" else ":memory:")
        if memory == "read_only" and path.exists():
            with closing(_connect(f"{path.as_uri()}?mode=ro")) as stored:
                stored.backup(database)
        version = database.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            database.close()
            raise SetupError(f"{path} comes from a newer sira: upgrade, or set memory=off.")
        if version < FORMAT_VERSION:
            database.executescript(f"BEGIN IMMEDIATE; {_SCHEMA} COMMIT;")
    except (OSError, sqlite3.Error) as error:
        raise SetupError(f"Cannot open the memory in {path}: {error}. Delete it, or set memory=off.") from None
    return database


def list_sites(database: sqlite3.Connection, namespace: str | None = None, site: str | None = None) -> list[SiteMemory]:
    rows = " UNION ALL ".join(f"SELECT namespace, site, '{table}' AS kind, seen FROM {table}" for table in TABLES)
    query = (
        f"SELECT namespace, site, sum(kind = 'pages'), sum(kind = 'transitions'), max(seen) FROM ({rows})"
        f" WHERE {_CHOSEN} GROUP BY namespace, site ORDER BY namespace, site"
    )
    return [SiteMemory(*row) for row in database.execute(query, {"namespace": namespace, "site": site})]


def forget_sites(namespace: str | None = None, site: str | None = None) -> None:
    if memory_path().exists():
        with closing(open_database("on")) as database:
            for table in TABLES:
                database.execute(f"DELETE FROM {table} WHERE {_CHOSEN}", {"namespace": namespace, "site": site})


def _connect(name: str) -> sqlite3.Connection:
    database = sqlite3.connect(name, timeout=30, isolation_level=None, check_same_thread=False, uri=True)
    database.execute("PRAGMA synchronous = OFF")  # memory is a hint: it is not worth a disk flush per step
    database.execute("PRAGMA secure_delete = ON")  # what is forgotten leaves the file
    return database
