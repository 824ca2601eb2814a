"""A run's checkpoints in SQLite, in a folder that several machines may share."""

import sqlite3
from collections.abc import Generator
from contextlib import closing, contextmanager
from pathlib import Path

from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver

from .. import state
from ..errors import SetupError

_RECORDS = [value for value in vars(state).values() if isinstance(value, type) and issubclass(value, state.Record)]
# A write-ahead log needs shared memory, which a network file system lacks. Under an exclusive lock, a file that an
# earlier release left with one is converted without it. The run's journal holds what must survive a power cut.
_PRAGMAS = ("locking_mode = EXCLUSIVE", "journal_mode = DELETE", "locking_mode = NORMAL", "synchronous = OFF")
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


@contextmanager
def checkpoints_in(path: Path) -> Generator[SqliteSaver]:
    damaged = SetupError(f"{path} is damaged: delete it, and the run will go on from its journal.")
    try:
        with closing(sqlite3.connect(path, timeout=30, check_same_thread=False)) as connection:
            for pragma in _PRAGMAS:
                connection.execute(f"PRAGMA {pragma}").fetchall()
            if not _is_whole(path, connection):
                raise damaged
            # Format 1 named the records' classes.
            saver = SqliteSaver(connection, serde=JsonPlusSerializer(allowed_msgpack_modules=_RECORDS))
            connection.set_authorizer(_keep_the_journal_mode)
            saver.setup()
            connection.set_authorizer(None)
            yield saver
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", None)
        if code in _DAMAGE:
            raise damaged from None
        remedy = " Make room, and resume the run." if code == sqlite3.SQLITE_FULL else ""
        raise SetupError(f"Cannot use {path}: {error}.{remedy}") from None


def _is_whole(path: Path, connection: sqlite3.Connection) -> bool:
    """SQLite itself takes the missing end of a last page for zeros."""
    [(verdict,)] = connection.execute("PRAGMA quick_check(1)").fetchall()
    [(page_size,)] = connection.execute("PRAGMA page_size").fetchall()
    return verdict == "ok" and path.stat().st_size % page_size == 0


def _keep_the_journal_mode(action: int, name: str | None, *_: str | None) -> int:
    """The saver asks for a write-ahead log as it makes its tables."""
    return sqlite3.SQLITE_IGNORE if (action, name) == (sqlite3.SQLITE_PRAGMA, "journal_mode") else sqlite3.SQLITE_OK
