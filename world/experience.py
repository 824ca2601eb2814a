"""Transitions that really happened, kept per site, and how well each source of prediction has done there."""

import re
import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from urllib.parse import unquote_plus, urlsplit

from ..errors import SetupError
from ..settings import Settings, sira_home
from ..state import Command, Element, Observation, Prediction, Source, Step
from .elements import action_key, destination, digest
from .loops import did_nothing

FORMAT_VERSION = 1
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS transitions (
    namespace TEXT, site TEXT, state TEXT, action TEXT, effect TEXT, url TEXT, title TEXT, seen REAL,
    PRIMARY KEY (namespace, site, state, action)
);
CREATE TABLE IF NOT EXISTS sources (
    namespace TEXT, site TEXT, source TEXT, hits INTEGER, misses INTEGER, PRIMARY KEY (namespace, site, source)
);
PRAGMA user_version = {FORMAT_VERSION};
"""


def memory_path() -> Path:
    return sira_home() / "memory" / "experience.sqlite"


class Experience:
    def __init__(self, settings: Settings) -> None:
        self._namespace = settings.namespace
        self._typed: set[str] = set()
        path = memory_path()
        try:
            if settings.memory == "on":
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._db = _connect(path if settings.memory == "on" else ":memory:")
            if settings.memory == "read_only" and path.exists():
                with closing(_connect(path)) as stored:
                    stored.backup(self._db)
            if self._db.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise SetupError(f"{path} comes from a newer sira: upgrade, or set memory=off.")
            self._db.executescript(_SCHEMA)
        except (OSError, sqlite3.Error) as error:
            raise SetupError(f"Cannot open the memory in {path}: {error}. Move it away, or set memory=off.") from None

    def close(self) -> None:
        self._db.close()

    def learn(self, step: Step, before: Observation, after: Observation) -> None:
        """A transition that turns out differently replaces the old one."""
        site = urlsplit(before.url).netloc
        if step.prediction and step.matched is not None:
            self._db.execute(
                "INSERT INTO sources VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
                " SET hits = hits + excluded.hits, misses = misses + excluded.misses",
                (self._namespace, site, step.prediction.source, step.matched, not step.matched),
            )
        if typed := str(step.command.args.get("text") or "").strip():
            self._typed.add(typed.casefold())
        if not site or step.command.name not in ("click", "navigate"):
            return
        key = (self._namespace, site, *_key(before, step.command, step.target))
        if not step.result.ok or self._echoes_input(f"{unquote_plus(after.url)} {after.title}"):
            self._db.execute("DELETE FROM transitions WHERE (namespace, site, state, action) = (?, ?, ?, ?)", key)
            return
        effect = "navigates" if step.result.navigated else "nothing" if did_nothing(step) else "changes"
        self._db.execute(
            "REPLACE INTO transitions VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (*key, effect, after.url, after.title, time.time()),
        )

    def predict(self, observation: Observation, command: Command, target: Element | None) -> Prediction | None:
        row = self._db.execute(
            "SELECT effect, url, title FROM transitions WHERE (namespace, site, state, action) = (?, ?, ?, ?)",
            (self._namespace, urlsplit(observation.url).netloc, *_key(observation, command, target)),
        ).fetchone()
        if row is None:
            return None
        effect, url, title = row
        summary = {"navigates": f"Opens {title!r} at {url}", "nothing": "Does nothing"}.get(effect, "Changes the page")
        return Prediction(source="experience", summary=summary, effect=effect, url=url, title=title)

    def ranked(self, sources: Sequence[Source], url: str) -> list[Source]:
        """The given order, but with the sources that are mostly wrong on this site last."""
        rows = self._db.execute(
            "SELECT source FROM sources WHERE (namespace, site) = (?, ?) AND misses > hits + 1",
            (self._namespace, urlsplit(url).netloc),
        )
        distrusted = {source for (source,) in rows}
        return sorted(sources, key=lambda source: source in distrusted)

    def _echoes_input(self, text: str) -> bool:
        return "{{" in text or any(re.search(rf"(?<!\w){re.escape(t)}(?!\w)", text.casefold()) for t in self._typed)


def _connect(path: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
    connection.execute("PRAGMA synchronous = OFF")  # memory is a hint: it is not worth a disk flush per step
    return connection


def _key(observation: Observation, command: Command, target: Element | None) -> tuple[str, str]:
    if url := destination(command, target, observation.url):
        return "", digest(url)  # a link leads to the same place from anywhere
    controls = sorted({(each.role, each.name, bool(each.value), bool(each.checked)) for each in observation.elements})
    return digest(urlsplit(observation.url).path, controls), action_key(command, target)
