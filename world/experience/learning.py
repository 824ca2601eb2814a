"""Pages and transitions that were really seen, kept per site, and how well each source of prediction has done there."""

import sqlite3
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from langgraph.store.base import BaseStore
from pydantic import ValidationError

from ...links import page_address
from ...ranking import bm25
from ...settings import Settings
from ...state import Command, Element, Observation, Page, Prediction, Preview, Source, Step
from ..elements import action_key, destination, digest
from ..loops import did_nothing
from ..stored import as_hint
from .database import KEPT_SECONDS, SITE, TABLES, open_database
from .mirror import Mirror
from .outlines import Withheld, outline_of

_KEPT_PER_SITE = {"pages": 500, "transitions": 5000}
_SEARCH_DEPTH, _SEARCH_STATES = 4, 200
_SHOWN = 12
_SIGHT = "preview sight"  # tallied beside the sources: whether a fetched page could be read at all
_BLIND_TRIES = 3


def site_of(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2] if url.startswith(("http://", "https://")) else ""


class Experience:
    """With a store, a site is read from it when first met, and what is learned goes there on `flush`."""

    def __init__(self, settings: Settings, store: BaseStore | None = None) -> None:
        self._namespace = settings.namespace
        self._withheld = Withheld()
        self._is_kept = settings.memory == "on"
        self._store = None if settings.memory == "off" else store
        self._database = open_database(settings.memory if self._store is None else "read_only")
        self._mirrors: dict[str, Mirror] = {}
        self._written: set[str] = set()
        for table in TABLES:
            self._run(f"DELETE FROM {table} WHERE seen < ?", time.time() - KEPT_SECONDS)

    def flush(self) -> None:
        if self._is_kept:
            for site, mirror in self._mirrors.items():
                self._trim(site)
                mirror.save()

    def close(self) -> None:
        """The store may be out of reach by now, so it is called only for what was learned since the last flush."""
        if self._store is None:
            for site in self._written:
                self._trim(site)
        elif any(mirror.has_news for mirror in self._mirrors.values()):
            self.flush()
        self._mirrors.clear()
        self._database.close()

    def withhold(self, values: Iterable[str]) -> None:
        """Keep these values, and whatever echoes them, out of memory."""
        self._withheld.add(values)

    def learn(self, step: Step, before: Observation, after: Observation) -> None:
        """What turns out differently replaces what was known."""
        self.withhold([str(step.command.args.get("text") or "")])
        if not site_of(before.url):
            return
        if step.prediction and step.matched is not None:
            self._tally(before.url, step.prediction.source, hit=step.matched)
        if step.number <= 1 and not step.command.args.get("text"):
            self.keep(before.url, before)
        broken = not step.result.ok or (step.result.status or 0) >= 400
        # The reply to a form is about what was entered, and will not be the same again.
        private = step.result.wrote or self._withheld.bars(after.url, after.title)
        if asked := destination(step.command, step.target, before.url):
            self._run(f"DELETE FROM pages WHERE {SITE} AND url = ?", *self._site(asked), page_address(asked))
            # Where a link redirects depends on the login, so only the page itself is kept.
            if not (broken or private):
                self.keep(after.url, after)
        elif step.result.navigated and not (broken or private):
            self.keep(after.url, after)
        if step.command.name in ("click", "hover"):
            key = (*self._site(before.url), _state(before), action_key(step.command, step.target))
            self._run(f"DELETE FROM transitions WHERE {SITE} AND state = ? AND action = ?", *key)
            if not (broken or private):
                effect = "navigates" if step.result.navigated else "nothing" if did_nothing(step) else "changes"
                outcome = (effect, after.url, after.title, self._news(before, after), _state(after), time.time())
                self._run("REPLACE INTO transitions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *key, *outcome)

    def keep(self, url: str, page: Page) -> None:
        """Remember the outline of a page that was observed or fetched."""
        if site_of(url) and not self._withheld.bars(page.url, page.title) and not self._withheld.bars(url, ""):
            self._written.add(site_of(url))
            outline = outline_of(page, self._withheld).model_dump_json(exclude_defaults=True)
            state = _state(page) if isinstance(page, Observation) else ""
            row = (*self._site(url), page_address(url), state, outline, time.time())
            self._run("REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?)", *row)

    def outline(self, url: str) -> Preview | None:
        rows = self._run(f"SELECT outline FROM pages WHERE {SITE} AND url = ?", *self._site(url), page_address(url))
        return next(iter(_outlines(rows)), None)

    def addresses(self, url: str) -> list[tuple[str, str]]:
        """(address, label) of the pages known on this site and of their links.

        A link with a query is left out: it mostly sorts or filters, and its label means nothing away from its page.
        """
        pages = _outlines(self._run(f"SELECT outline FROM pages WHERE {SITE} ORDER BY url", *self._site(url)))
        links = [
            (each.href, each.name) for page in pages for each in page.elements if each.href and "?" not in each.href
        ]
        known = [*((page.url, page.title) for page in pages), *links]
        return [(address, label) for address, label in dict.fromkeys(known) if site_of(address) == site_of(url)]

    def predict(self, goal: str, page: Observation, command: Command, target: Element | None) -> Prediction | None:
        """What this led to before, and the known steps beyond it that fit the goal best."""
        site = self._site(page.url)
        url = destination(command, target, page.url)
        rows: list[Any]
        if url and (outline := self.outline(url)):
            states = self._run(f"SELECT state FROM pages WHERE {SITE} AND url = ?", *self._site(url), page_address(url))
            shows = ", ".join(passage.text for passage in outline.passages[:_SHOWN])
            rows = [("navigates", outline.url, outline.title, shows, state) for (state,) in states]
        else:
            columns = "effect, url, title, shows, next_state"
            key = (*site, _state(page), action_key(command, target))
            rows = self._run(f"SELECT {columns} FROM transitions WHERE {SITE} AND state = ? AND action = ?", *key)
        if not rows:
            return None
        effect, url, title, shows, state = rows[0]
        first = {"navigates": f"Opens {title!r}: {shows}", "changes": f"Shows {shows or 'a change'}"}.get(effect)
        summary = "; ".join([first, *self._beyond(goal, site, state, _state(page))]) if first else "Does nothing"
        return Prediction(source="experience", summary=summary, effect=effect, url=url, title=title)

    def ranked(self, sources: Sequence[Source], url: str) -> list[Source]:
        """The given order, but with the sources that are mostly wrong on this site last."""
        rows = self._run(f"SELECT source FROM sources WHERE {SITE} AND misses > hits + 1", *self._site(url))
        return sorted(sources, key=lambda source: (source,) in rows)

    def count_preview(self, url: str, *, readable: bool) -> None:
        self._tally(url, _SIGHT, hit=readable)

    def preview_is_blind(self, url: str) -> bool:
        """Whether fetching this site's pages has nearly always met a login wall or an empty shell."""
        rows = self._run(f"SELECT hits, misses FROM sources WHERE {SITE} AND source = ?", *self._site(url), _SIGHT)
        return any(misses >= _BLIND_TRIES * (hits + 1) for hits, misses in rows)

    def _beyond(self, goal: str, site: tuple[str, str], start: str, origin: str) -> list[str]:
        """A breadth-first search over known transitions, which never goes back through where it began."""
        reached, level = {origin, start}, [start]
        sights: list[tuple[int, str]] = []
        for depth in range(1, _SEARCH_DEPTH + 1):
            query = f"SELECT shows, next_state FROM transitions WHERE {SITE} AND state = ?"
            rows = [row for state in level for row in self._run(query, *site, state) if row[1] not in reached]
            sights += [(depth, shows) for shows, _ in rows]
            level = list(dict.fromkeys(state for _, state in rows))[: max(0, _SEARCH_STATES - len(reached))]
            reached.update(level)
        fits = bm25(goal, [shows for _, shows in sights])
        best = sorted((-fit, depth, shows) for fit, (depth, shows) in zip(fits, sights, strict=True) if fit)[:2]
        return [f"{depth} known step{'s' * (depth > 1)} further: {shows}" for _, depth, shows in best]

    def _news(self, before: Page, after: Page) -> str:
        old, new = (
            dict.fromkeys([*(each.heading for each in page.passages), *(each.name for each in page.elements)])
            for page in (before, after)
        )
        fresh = [text for text in new if text and text not in old]
        return ", ".join(text[:60] for text in fresh[:_SHOWN] if not self._withheld.shows(text))

    def _tally(self, url: str, source: str, *, hit: bool) -> None:
        # `seen` is not renewed, so a verdict on a source expires and the source gets another chance.
        self._run(
            "INSERT INTO sources VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (namespace, site, source) DO UPDATE"
            " SET hits = hits + excluded.hits, misses = misses + excluded.misses",
            *(*self._site(url), source, hit, not hit, time.time()),
        )

    def _site(self, url: str) -> tuple[str, str]:
        site = site_of(url)
        if self._store is not None and site and site not in self._mirrors:
            with as_hint():
                self._mirrors[site] = Mirror(self._database, self._store, self._namespace, site)
                self._mirrors[site].load()
        return self._namespace, site

    def _trim(self, site: str) -> None:
        for table, kept in _KEPT_PER_SITE.items():
            oldest = f"SELECT rowid FROM {table} WHERE {SITE} ORDER BY seen DESC LIMIT -1 OFFSET ?"
            self._run(f"DELETE FROM {table} WHERE rowid IN ({oldest})", self._namespace, site, kept)

    def _run(self, statement: str, *values: object) -> list[Any]:
        """Memory is a hint, so a full disk or a long lock does not end the run."""
        with suppress(sqlite3.DatabaseError, UnicodeEncodeError):
            return self._database.execute(statement, values).fetchall()
        return []


def _outlines(rows: Sequence[tuple[str]]) -> list[Preview]:
    with suppress(ValidationError):
        return [Preview.model_validate_json(outline) for (outline,) in rows]
    return []


def _state(page: Page) -> str:
    """The same after a reload, with other refs, and when only the text has changed."""
    controls = {(each.role, each.name, bool(each.value), bool(each.checked)) for each in page.elements}
    parts = urlsplit(page_address(page.url))
    headings = sorted({passage.heading for passage in page.passages})
    return digest(parts.path, parts.fragment, sorted(controls), headings)
