"""With SIRA_DATABASE_URL, the commands keep runs and memory in Postgres, so that machines need share no disk."""

import atexit
import importlib
import os
import re
import time
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from ..archive import Archive
from ..errors import SetupError
from ..files import write_atomically
from ..journal.store import run_folder
from ..runtime.logbook import recorded

if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver
    from langgraph.store.base import BaseStore

DATABASE_VARIABLE = "SIRA_DATABASE_URL"
JOB_FILE = "job.json"
_SETUP_LOCK = 0x51AA
_SECONDS_TO_CONNECT = 10


class Database(NamedTuple):
    saver: "BaseCheckpointSaver[Any]"
    store: "BaseStore"


def database() -> Database | None:
    return _connected(url) if (url := os.environ.get(DATABASE_VARIABLE)) else None


def shared_store() -> "BaseStore | None":
    return found.store if (found := database()) else None


def fetch_run(run_id: str) -> None:
    """Brings this machine's copy of a run's journal and job up to date, if the database has the run."""
    store = shared_store() if re.fullmatch(r"\w[\w.-]*", run_id) else None
    if store and (job := Archive(store, "runs", run_id).read(JOB_FILE)) and recorded(run_id, store, level=True):
        write_atomically(run_folder(run_id) / JOB_FILE, job)


@cache
def _connected(url: str) -> Database:
    try:
        psycopg, pools, savers, stores = map(
            importlib.import_module,
            ("psycopg", "psycopg_pool", "langgraph.checkpoint.postgres", "langgraph.store.postgres"),
        )
    except ImportError:
        raise SetupError(
            f"{DATABASE_VARIABLE} needs Postgres's drivers: install sira with its `postgres` extra."
        ) from None
    options = {"autocommit": True, "prepare_threshold": 0, "row_factory": psycopg.rows.dict_row}
    try:
        with psycopg.connect(url, connect_timeout=_SECONDS_TO_CONNECT, **options) as connection:
            # Workers start at once. One that waited on the lock would block the other's CREATE INDEX CONCURRENTLY.
            while not connection.execute(f"SELECT pg_try_advisory_lock({_SETUP_LOCK}) AS held").fetchone()["held"]:
                time.sleep(0.1)
            savers.PostgresSaver(connection).setup()
            stores.PostgresStore(connection).setup()
    except psycopg.Error as error:
        is_malformed = isinstance(error, psycopg.ProgrammingError) and error.sqlstate is None  # it would be echoed
        cause = "write it as postgresql://user:password@host/name" if is_malformed else " ".join(str(error).split())
        raise SetupError(f"Cannot use the database in {DATABASE_VARIABLE}: {cause}") from None
    check = pools.ConnectionPool.check_connection
    pool = pools.ConnectionPool(url, min_size=1, max_size=4, kwargs=options, check=check, open=True)
    atexit.register(pool.close)
    return Database(savers.PostgresSaver(pool), stores.PostgresStore(pool))
