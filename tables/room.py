"""How much a table holds. It imports nothing heavy, since the process that parses a file needs it too."""

from typing import NamedTuple

MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 500_000, 1_000, 5_000_000


class TableError(Exception):
    """Why a table cannot be made, in words for the model and the user. The run goes on."""


class Room(NamedTuple):
    rows: int = MAX_ROWS
    columns: int = MAX_COLUMNS
    cells: int = MAX_CELLS

    def check(self, rows: int, columns: int) -> None:
        if rows > self.rows or columns > self.columns or rows * columns > self.cells:
            limits = f"{self.rows:,} rows, {self.columns:,} columns and {self.cells:,} cells"
            raise TableError(f"it is too large for a table: the limit is {limits}")
