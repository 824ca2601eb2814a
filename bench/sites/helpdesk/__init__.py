"""A help desk whose every address serves the same empty shell: a script draws each page from a JSON API."""

import json
import threading
from pathlib import Path

from ..web import Response, WebRequest, as_file, as_json
from .seed import Row, seeded_tables

_FILES = Path(__file__).parent


class Helpdesk:
    def __init__(self) -> None:
        self._tables = seeded_tables()
        self._lock = threading.Lock()

    def records(self) -> dict[str, Row]:
        with self._lock:
            return {f"{table}/{key}": dict(row) for table, rows in self._tables.items() for key, row in rows.items()}

    def respond(self, request: WebRequest) -> Response:
        match request.path.strip("/").split("/"):
            case ["app.js" | "app.css" as name]:
                return as_file(_FILES / name)
            case ["api", table, *key] if table in self._tables:
                with self._lock:
                    return self._api(request, self._tables[table], "".join(key))
            case _:
                return as_file(_FILES / "shell.html")

    def _api(self, request: WebRequest, rows: dict[str, Row], key: str) -> Response:
        match request.method:
            case "GET" if not key:
                return as_json([{**row, "id": key} for key, row in rows.items()])
            case "POST" if not key:
                key = str(max(map(int, rows), default=0) + 1)
                rows[key] = json.loads(request.body)
            case "PATCH" if key in rows:
                rows[key] |= json.loads(request.body)
            case "DELETE" if key in rows:
                del rows[key]
            case _:
                return as_json({"error": "Not found"}, 404)
        return as_json({"id": key})
