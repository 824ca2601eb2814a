"""Joins what was read of a list, page by page, into headers and cells."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from ..deeds.addresses import link_reason, url_reason
from ..links import same_site, without_credentials
from .cards import card_columns
from .cells import Value
from .drawn import Cell, Drawn, Link, Row

LINK, PAGE = "link", "page"
_ACTIONS = re.compile(r"(actions?|aktion(en)?|acciones|operations?|select( all| row)?|)", re.IGNORECASE)
_FEW_BUTTONS = 3
_LOGIN = re.compile(r"^(\w+://)[^/?#]*@")  # a relative link inherits the page's, and the browser remembers it


@dataclass
class _Page:
    headers: dict[int, list[str]] = field(default_factory=dict[int, list[str]])
    by_id: dict[int, tuple[Row, str]] = field(default_factory=dict[int, tuple[Row, str]])  # with its address

    @property
    def rows(self) -> list[tuple[Row, str]]:
        rows = list(self.by_id.values())
        return sorted(rows, key=lambda one: one[0]["index"] or 0) if all(row["index"] for row, _ in rows) else rows

    @property
    def contents(self) -> list[str]:
        return [_content(row) for row, _ in self.rows]

    def names(self) -> dict[int, tuple[str, int]]:
        """By the column's number: its name, and how many before it have that name."""
        numbers = {int(key) for row, _ in self.by_id.values() for key in row.get("cells", {})} | set(self.headers)
        seen = Counter[str]()
        names: dict[int, tuple[str, int]] = {}
        for number in sorted(numbers):
            name = " ".join(dict.fromkeys(filter(None, self.headers.get(number, []))))
            names[number] = name, seen[name]
            seen[name] += 1
        return names


class Gathering:
    def __init__(self) -> None:
        self.count = 0
        self.sums: list[str] = []
        self.has_shut_rows = False
        self._pages: list[_Page] = []
        self._seen: set[int] = set()
        self._group = ""  # its band may be on an earlier page, or scrolled away

    @property
    def pages(self) -> int:
        return len(self._pages)

    def begin_page(self) -> None:
        self._pages.append(_Page())

    def add(self, drawn: Drawn) -> None:
        page = self._pages[-1]
        for key, names in drawn["headers"].items():
            known = page.headers.get(int(key), [])
            page.headers[int(key)] = names if sum(map(bool, names)) >= sum(map(bool, known)) else known
        for row in drawn["rows"]:
            earlier, url = page.by_id.get(row["id"], (None, drawn["url"]))
            if earlier and "cells" in earlier and "cells" in row:  # other columns may have been drawn then
                row["cells"] = earlier["cells"] | row["cells"]
                row["links"] = list({link["slot"]: link for link in (*earlier["links"], *row["links"])}.values())
            self._group = row["group"] = row.get("group") or (earlier or {}).get("group") or self._group
            self.count += earlier is None
            page.by_id[row["id"]] = row, url
        self.sums = drawn["sums"] or self.sums
        self.has_shut_rows |= drawn["shut"] > 0

    def end_page(self, start: int | None = None) -> bool:
        """False if the page was read before, and then it is forgotten. `start` is the number of its first row."""
        contents = self._pages[-1].contents
        earlier = self._pages[-2].contents if self.pages > 1 else []
        if (mark := hash((start, *contents))) in self._seen:
            self.count -= len(self._pages.pop().by_id)
            return False
        if (
            0 < len(earlier) < len(contents) and contents[: len(earlier)] == earlier
        ):  # a longer version of the page before
            self.count -= len(self._pages.pop(-2).by_id)
        self._seen.add(mark)
        return True

    def table(self, total: int | None) -> tuple[list[str], list[list[Value]], int]:
        """Headers, cells, and the number of rows that were left out because a later page showed them again."""
        placed = [(row, url, names) for page in self._pages for names in [page.names()] for row, url in page.rows]
        links = _own_links([row for row, _, _ in placed], placed[0][1] if placed else "")
        repeats = self._repeats(links, total)
        kept = [at for at in range(len(placed)) if at not in repeats]
        rows = [placed[at][0] for at in kept]
        if any("fields" in row for row in rows):
            columns = card_columns([row.get("fields", []) for row in rows])
        else:
            named: dict[tuple[str, int], dict[int, Cell]] = {
                name: {} for page in self._pages for name in page.names().values()
            }
            for number, at in enumerate(kept):
                for key, cell in placed[at][0].get("cells", {}).items():
                    named[placed[at][2][int(key)]][number] = cell
            columns = [(name, cells) for (name, _), cells in named.items() if _holds_data(name, cells, len(rows))]
        texts = [(name, _texts(cells)) for name, cells in columns]
        for name in ("group", "details"):
            if own := {number: str(row.get(name)) for number, row in enumerate(rows) if row.get(name)}:
                texts.append((name, own))
        taken = {name.casefold() for name, _ in texts}
        headers = [*(name for name, _ in texts), *(f"row {name}" if name in taken else name for name in (LINK, PAGE))]
        addresses = {url: without_credentials(url) for url in {url for _, url, _ in placed}}
        cells: list[list[Value]] = [
            [*(own.get(number, "") for _, own in texts), without_credentials(links[at]), addresses[placed[at][1]]]
            for number, at in enumerate(kept)
        ]
        return headers, cells, len(repeats)

    def _repeats(self, links: Sequence[str], total: int | None) -> set[int]:
        """Equal rows on two pages are one record if a link, the total or a regular overlap says so."""
        pages = [page.contents for page in self._pages]
        repeats: set[int] = set()
        earlier: set[str] = set()
        start, are_links_own = 0, True
        for contents in pages:
            repeats |= {start + at for at, content in enumerate(contents) if content in earlier}
            own = [link for link in links[start : start + len(contents)] if link]
            are_links_own &= len(set(own)) == len(contents)
            earlier.update(contents)
            start += len(contents)
        if total is not None and start - len(repeats) == total:
            return repeats
        has_twins = any(len(set(contents)) < len(contents) for contents in pages)
        overlaps = len(pages) > 2 and all(after and after[0] in before for before, after in pairwise(pages))
        return repeats if are_links_own or (overlaps and not has_twins and start != total) else set()


def _content(row: Row) -> str:
    cells = [*(cell for _, cell in sorted(row.get("cells", {}).items())), *row.get("fields", [])]
    return "\n".join([*(cell["text"] for cell in cells), *(link["href"] for link in row["links"])])


def _holds_data(name: str, cells: dict[int, Cell], rows: int) -> bool:
    """Not the boxes that select rows, nor the buttons that act on them."""
    if not _ACTIONS.fullmatch(name):
        return True
    filled = [cell for cell in cells.values() if cell["text"]]
    kinds, texts = {cell.get("kind", "") for cell in filled}, {cell["text"] for cell in filled}
    if kinds == {"tick"}:
        return any("yes" in text for text in texts)
    is_repetitive = len(texts) <= max(1, min(_FEW_BUTTONS, rows // 2))
    return not (kinds <= {"control"} or (kinds <= {"control", "link"} and is_repetitive))


def _texts(cells: Mapping[int, Cell]) -> dict[int, str]:
    """A button that is the same all down a column, such as "Copy", is no part of its values."""
    buttons = [cell["buttons"] for cell in cells.values() if "buttons" in cell]
    are_fixed = len(set(buttons)) <= min(_FEW_BUTTONS, len(buttons) // 2)
    return {at: cell.get("bare", cell["text"]) if are_fixed else cell["text"] for at, cell in cells.items()}


def _own_links(rows: Sequence[Row], page: str) -> list[str]:
    """The link that differs from row to row leads to the row's own page. One that acts on the row never counts."""
    slots: defaultdict[str, dict[int, Link]] = defaultdict(dict)
    for at, row in enumerate(rows):
        for link in row["links"]:
            slots[link["slot"]].setdefault(at, link)
    is_card = any("fields" in row for row in rows)

    def merit(links: dict[int, Link]) -> tuple[float, ...]:
        first, texts = next(iter(links.values())), [link["text"] for link in links.values()]
        distinct = len({link["href"] for link in links.values()}) / len(rows)
        is_worded = len(set(texts)) > len(links) / 2
        length = sum(map(len, texts)) / len(links) if is_card else 0
        is_view = not re.search(r"\bedit\b", first["href"])
        return min(distinct, 0.8), first["isTitle"], is_worded, same_site(first["href"], page), is_view, length

    def acts(link: Link) -> bool:
        return bool(url_reason(link["href"]))

    def is_command(links: dict[int, Link]) -> bool:
        first = next(iter(links.values()))
        is_fixed = len({link["text"] for link in links.values()}) == 1
        return all(map(acts, links.values())) or (is_fixed and bool(link_reason(first["text"], first["href"])))

    ranked = sorted((links for links in slots.values() if not is_command(links)), key=merit, reverse=True)
    if not ranked or len({link["href"] for link in ranked[0].values()}) <= len(ranked[0]) / 2:
        return [""] * len(rows)
    # A row that is drawn a little differently has the same kind of address in another slot.
    kinds = {re.sub(r"\d+", "0", link["href"]) for link in ranked[0].values()}

    def own(at: int) -> str:
        like = (link for link in rows[at]["links"] if re.sub(r"\d+", "0", link["href"]) in kinds)
        link = ranked[0].get(at) or next(like, None)
        return _LOGIN.sub(r"\1", link["href"]) if link else ""

    return [own(at) for at in range(len(rows))]
