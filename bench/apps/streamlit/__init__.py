"""A sales dashboard on Streamlit, whose every update comes over a WebSocket after a slow query."""

import random
from collections.abc import Sequence
from pathlib import Path

from ...records import Records
from ..database import connect, read_records
from ..python_app import PythonApp
from ..sources import PyPI
from .dashboard import PRODUCTS, QUARTERS, REGIONS

HERE = Path(__file__).parent
_SCHEMA = """
    create table orders (id integer primary key, customer, region, product, quarter, amount);
    create table restock (id integer primary key, product, region, quantity, urgent, note);
    create table flags (id primary key, value);
    insert into flags values ('auto_reorder', 0);
"""


class Streamlit(PythonApp):
    name = "streamlit"
    program = PyPI("streamlit", HERE / "requirements.txt")
    sources = (program,)
    environment = {
        "STREAMLIT_SERVER_ADDRESS": "127.0.0.1",
        "STREAMLIT_BROWSER_SERVER_ADDRESS": "127.0.0.1",  # or it asks the internet for its own address
        "STREAMLIT_BROWSER_GATHER_USAGE_STATS": "false",
        "STREAMLIT_SERVER_HEADLESS": "true",
        "STREAMLIT_SERVER_FILE_WATCHER_TYPE": "none",
        "STREAMLIT_CLIENT_TOOLBAR_MODE": "minimal",
    }
    health_page = "/_stcore/health"

    def seed(self, into: Path) -> None:
        pick = (dice := random.Random(5)).choice
        trees, trades = ("Alder", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Oak"), ("Outdoor", "Sports", "Trading")
        orders = [
            (n, f"{pick(trees)} {pick(trades)}", pick(REGIONS), pick(PRODUCTS), pick(QUARTERS), dice.randint(50, 5000))
            for n in range(1000, 1600)
        ]
        with connect(into / "app.db") as database:
            database.executescript(f"begin; {_SCHEMA}")
            database.executemany("insert into orders values (?, ?, ?, ?, ?, ?)", orders)
            database.commit()

    def server_command(self) -> Sequence[str | Path]:
        return *self.python, "-m", "streamlit", "run", HERE / "dashboard.py", "--server.port", str(self.port)

    def records(self) -> Records:
        return read_records(self.database, views={})
