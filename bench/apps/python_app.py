"""What MLflow and Streamlit share: a Python of their own with outbound calls off, and one SQLite file."""

import shutil
from pathlib import Path
from typing import ClassVar

from .app import App, empty
from .database import copy_database
from .sources import PyPI


class PythonApp(App):
    program: ClassVar[PyPI]

    def prepare(self) -> None:
        self.database = self.folder / "app.db"
        empty(self.folder / "offline")
        shutil.copy(Path(__file__).with_name("offline.py"), self.folder / "offline" / "sitecustomize.py")
        # No other program either: MLflow's assistant would start any coding agent that it finds.
        self.python = ("env", f"PYTHONPATH={self.folder / 'offline'}", "PATH=", self.program.python, "-P")

    def restore(self, seeded: Path) -> None:
        copy_database(seeded / "app.db", self.database)
