"""Reading and restoring an app's SQLite database while the app has it open."""

import sqlite3
from collections.abc import Collection, Mapping
from contextlib import closing
from pathlib import Path

from ..records import Records


def connect(path: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(path, timeout=60, isolation_level=None))


def copy_database(source: Path, target: Path) -> None:
    with connect(source) as original, connect(target) as copy:
        original.backup(copy)


def read_records(
    path: Path, *, views: Mapping[str, str], skipped_tables: Collection[str] = (), skipped_columns: Collection[str] = ()
) -> Records:
    """Every row of every table, so that nothing changes unseen. A view is the query to use for a table, with an id."""
    records: dict[str, Mapping[str, object]] = {}
    with connect(path) as database:
        database.row_factory = sqlite3.Row
        database.execute("begin")
        listed = database.execute("select name from sqlite_master where type = 'table' and name not like 'sqlite_%'")
        for table in sorted({name for (name,) in listed} - set(skipped_tables)):
            for row in map(dict[str, object], database.execute(views.get(table, f'select * from "{table}"'))):
                fields = {column: value for column, value in row.items() if column not in skipped_columns}
                key = fields.get("id", tuple(fields.values()))
                records[f"{table}/{key}"] = {"table": table, **fields}
    return records
