"""Everything that is remembered about a site or world, for listing and forgetting."""

from pydantic import BaseModel

from .beliefs.priors import PRIORS
from .experience import site_of
from .experience.database import forget_sites, list_sites
from .rules import RULEBOOKS


class Remembered(BaseModel):
    namespace: str
    site: str
    pages: int = 0
    transitions: int = 0
    rules: list[str] = []
    priors: int = 0  # kinds of thing whose places were counted
    last_seen: float | None = None


def remembered(namespace: str | None = None, site: str | None = None) -> list[Remembered]:
    """A host without a port stands for all its ports."""
    entries = {(row.namespace, row.site): Remembered(**row._asdict()) for row in list_sites(namespace)}

    def entry(space: str, scope: str) -> Remembered:
        return entries.setdefault((space, scope), Remembered(namespace=space, site=scope))

    for book in RULEBOOKS.all(namespace):
        entry(book.namespace, book.scope).rules = [str(rule) for rule in book.rules]
    for tallies in PRIORS.all(namespace):
        entry(tallies.namespace, tallies.scope).priors = len(tallies.finds)
    wanted = site and (site_of(site) or site.partition("/")[0]).lower()
    return [each for _, each in sorted(entries.items()) if wanted in (None, each.site, each.site.rpartition(":")[0])]


def forget(namespace: str | None = None, site: str | None = None) -> list[Remembered]:
    """Returns what was forgotten."""
    entries = remembered(namespace, site)
    scopes = [(entry.namespace, entry.site) for entry in entries] if site is not None else [(namespace, None)]
    for space, scope in scopes:
        forget_sites(space, scope)
        RULEBOOKS.forget(space, scope)
        PRIORS.forget(space, scope)
    return entries
