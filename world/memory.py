"""Everything that is remembered about a site or world, for listing and forgetting."""

from contextlib import closing

from langgraph.store.base import BaseStore
from pydantic import BaseModel

from .beliefs.priors import PRIORS
from .consents import MARKS, unmark
from .experience import site_of
from .experience.database import SiteMemory, forget_sites, list_sites, open_database
from .experience.mirror import KIND, Mirror
from .procedures.book import BOOKS
from .rules import RULEBOOKS
from .stored import drawers, erase


class Remembered(BaseModel):
    namespace: str
    site: str
    pages: int = 0
    transitions: int = 0
    rules: list[str] = []
    priors: int = 0  # kinds of thing whose places were counted
    harmless: list[str] = []  # kinds of request that a person marked
    procedures: list[str] = []
    last_seen: float | None = None


def remembered(
    namespace: str | None = None, site: str | None = None, store: BaseStore | None = None
) -> list[Remembered]:
    """A host without a port stands for all its ports."""
    entries = {(row.namespace, row.site): Remembered(**row._asdict()) for row in _sites(namespace, store)}

    def entry(space: str, scope: str) -> Remembered:
        return entries.setdefault((space, scope), Remembered(namespace=space, site=scope))

    for book in RULEBOOKS.all(namespace, store=store):
        entry(book.namespace, book.scope).rules = [str(rule) for rule in book.rules]
    for tallies in PRIORS.all(namespace, store=store):
        entry(tallies.namespace, tallies.scope).priors = len(tallies.finds)
    for marks in MARKS.all(namespace, store=store):
        if marks.kinds:
            entry(marks.namespace, marks.scope).harmless = marks.kinds
    for shelved in BOOKS.all(namespace, store=store):
        if shelved.procedures:
            entry(shelved.namespace, shelved.scope).procedures = [
                f"{each.name}({', '.join(each.parameters)}): {each.about}" for each in shelved.procedures
            ]
    return [each for _, each in sorted(entries.items()) if _is_meant(site, each.site)]


def forget(namespace: str | None = None, site: str | None = None, store: BaseStore | None = None) -> list[Remembered]:
    """Returns what was forgotten. With a store, what is on disk goes too, or it would be heard again."""
    entries = remembered(namespace, site, store)
    scopes = [(entry.namespace, entry.site) for entry in entries] if site is not None else [(namespace, None)]
    for space, scope in scopes:
        forget_sites(space, scope)
        RULEBOOKS.forget(space, scope)
        PRIORS.forget(space, scope)
        MARKS.forget(space, scope)
        BOOKS.forget(space, scope)
    if store is not None:
        if site is not None:  # a site whose items have all expired is not listed
            scopes += [
                (each.namespace, each.scope) for each in drawers(store, namespace, KIND) if _is_meant(site, each.scope)
            ]
        for space, scope in set(scopes):
            erase(store, space, scope)
    return entries


def forget_mark(
    kind: str, namespace: str | None = None, site: str | None = None, store: BaseStore | None = None
) -> list[Remembered]:
    """Returns what was forgotten."""
    entries = [entry for entry in remembered(namespace, site, store) if kind in entry.harmless]
    for entry in entries:
        unmark(entry.namespace, entry.site, kind, store)
    return [Remembered(namespace=entry.namespace, site=entry.site, harmless=[kind]) for entry in entries]


def _sites(namespace: str | None, store: BaseStore | None) -> list[SiteMemory]:
    with closing(open_database("read_only")) as database:
        if store is not None:
            for drawer in drawers(store, namespace, KIND):
                Mirror(database, store, drawer.namespace, drawer.scope).load()
        return list_sites(database, namespace)


def _is_meant(asked: str | None, site: str) -> bool:
    wanted = asked and (site_of(asked) or asked.partition("/")[0]).lower()
    return wanted in (None, site, site.rpartition(":")[0])
