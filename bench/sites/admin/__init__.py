"""A real Django admin for a small bookshop, served on loopback with a freshly seeded database."""

import importlib.util
import sqlite3
import tempfile
from collections.abc import Generator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from ....errors import SetupError
from ..serve import serve

Row = dict[str, str | int | float | None]

USERNAME, PASSWORD = "manager", "shelf-ladder-42"


@dataclass(frozen=True)
class Admin:
    url: str  # of the admin's index, which asks for the login first
    database: Path
    username: str = USERNAME
    password: str = PASSWORD

    def rows(self, table: str) -> list[Row]:
        """A table as it is now, such as `store_book` or `auth_user`."""
        with closing(sqlite3.connect(self.database)) as connection:
            connection.row_factory = sqlite3.Row
            return [dict(row) for row in connection.execute(f'SELECT * FROM "{table}" ORDER BY 1')]

    def dump(self) -> dict[str, list[Row]]:
        """Every table that a task may change, without the logs and sessions that any visit changes."""
        tables = ("publisher", "author", "genre", "book", "book_genres", "customer", "order", "orderline")
        users = [{**user, "last_login": None} for user in self.rows("auth_user")]
        shop = {f"store_{table}": self.rows(f"store_{table}") for table in tables}
        return shop | {"auth_user": users, "auth_group": self.rows("auth_group")}


@contextmanager
def serve_admin(port: int = 0) -> Generator[Admin]:
    """Each use has a database of its own, also when several run at once."""
    if importlib.util.find_spec("django") is None:
        raise SetupError("The admin site needs Django: pip install 'sira-graph[bench]'.")
    from .project import application, seeded_database

    with tempfile.TemporaryDirectory(prefix="sira-admin-") as folder:
        database = Path(folder) / "store.sqlite3"
        database.write_bytes(seeded_database())
        with serve(application(database), port) as origin:
            yield Admin(f"{origin}/admin/", database)
