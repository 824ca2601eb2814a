"""A table's rows as values for a procedure. A slot names a column in one spelling, or a piece of the row's link."""

import re
from collections.abc import Sequence
from datetime import date
from functools import cached_property
from urllib.parse import quote, quote_plus, unquote_plus, urljoin

from ...tables.cells import Value
from ...tables.table import Table
from ...tables.wording import line_of
from ..procedures.shapes import plain_words

LINK, PAGE = "link", "page"  # the columns that `collect` adds
TYPED = ("shown", "value", "cents", "comma", "mdy", "dmy", "dots")
IN_ADDRESSES = ("url", "plus", "slug")
_DATES = {"mdy": "%m/%d/%Y", "dmy": "%d/%m/%Y", "dots": "%d.%m.%Y"}
_NAMING_CELLS, _NAMING_WIDTH = 3, 40


class Rows:
    """`strangers` follow the table's own rows. They were filtered out of it, and one may have been the example."""

    def __init__(self, table: Table, link: int | None, base: str, strangers: Sequence[list[Value]] = ()) -> None:
        self.table, self.link, self.base = table, link, base
        self._cells, self._values = [*table.cells, *strangers], [*table.rows, *strangers]

    def __len__(self) -> int:
        return len(self._cells)

    @cached_property
    def columns(self) -> list[int]:
        """Those that hold the rows' own data."""
        return [at for at in range(len(self.table.columns)) if at not in (self.link, self._page)]

    @cached_property
    def _page(self) -> int | None:
        added = _added(PAGE, self.table)
        return added if added in address_columns(self.table) else None

    def shown(self, row: int, column: int) -> str:
        return _text(self._cells[row][column])

    def spellings(self, row: int, column: int) -> dict[str, str]:
        shown, value = self.shown(row, column), self._values[row][column]
        ways = dict.fromkeys(TYPED, shown if value is not None else "") | {"shown": shown, "value": _text(value)}
        if isinstance(value, int | float) and round(value, 2) == value:
            ways |= {"cents": f"{value:.2f}", "comma": f"{value:.2f}".replace(".", ",")}
        elif self.table.columns[column].kind == "date" and re.fullmatch(r"\d{4}-\d\d-\d\d", str(value)):
            ways |= {way: date.fromisoformat(str(value)).strftime(form) for way, form in _DATES.items()}
        return ways | {"url": quote(shown, safe=""), "plus": quote_plus(shown), "slug": "-".join(plain_words(shown))}

    def slots(self, row: int) -> dict[str, str]:
        link = self.address(row)
        cells = {cell_slot(at, way): text for at in self.columns for way, text in self.spellings(row, at).items()}
        return {**cells, **{link_slot(at): piece for at, piece in enumerate(pieces_of(link))}, LINK: link}

    def address(self, row: int) -> str:
        return "" if self.link is None else self._address(row, self.link)

    def listed_at(self, row: int) -> str:
        return "" if self._page is None else self._address(row, self._page)

    @cached_property
    def list_pages(self) -> list[str]:
        return list(dict.fromkeys(map(self.listed_at, range(len(self)))))

    def name(self, row: int) -> str:
        """For a person."""
        cells = [text for at in self.columns if (text := self.shown(row, at))]
        longest = sorted(cells[1:], key=lambda text: -len(plain_words(re.sub(r"\d", "", text))))[: _NAMING_CELLS - 2]
        return line_of([*cells[:1], *longest], _NAMING_WIDTH) or self.address(row) or f"row {row + 1}"

    def title_of(self, slot: str) -> str:
        column = re.fullmatch(r"c(\d+)_\w+", slot)
        return self.table.names[int(column[1])] if column else LINK

    @cached_property
    def telling_pieces(self) -> list[int]:
        """The places in a link that tell one row's from another's."""
        links = [pieces for row in range(len(self)) if (pieces := pieces_of(self.address(row)))]
        seen = [{each[at] for each in links if at < len(each)} for at in range(max(map(len, links), default=0))]
        return [at for at, pieces in enumerate(seen) if len(pieces) > 1 or re.search(r"\d", "".join(pieces))]

    @property
    def has_own_links(self) -> bool:
        return self.link != self._page

    @property
    def is_from_a_list(self) -> bool:
        return self.link is not None and self.link == _added(LINK, self.table)

    def like_those_at(self, urls: Sequence[str]) -> list[list[Value]]:
        """A row with a link alone, for each address that differs from the links only where they do themselves."""
        model = next((link for row in range(len(self)) if (link := self.address(row))), "")
        pieces, width = pieces_of(model), len(self.table.columns)

        def is_alike(url: str) -> bool:
            own = pieces_of(url)
            return len(own) == len(pieces) and all(
                one == other or (at in self.telling_pieces and one.isdigit() == other.isdigit())
                for at, (one, other) in enumerate(zip(own, pieces, strict=True))
            )

        lists = {self.table.origin, *self.list_pages}
        alike = [url for url in dict.fromkeys(urls) if pieces[1:] and url not in lists and is_alike(url)]
        return [[url if at == self.link else None for at in range(width)] for url in alike]

    def _address(self, row: int, column: int) -> str:
        written = self.shown(row, column)
        try:
            address = urljoin(self.base, written) if _is_an_address(written) else ""
        except ValueError:
            return ""
        return address


def cell_slot(column: int, way: str = "shown") -> str:
    return f"c{column}_{way}"


def link_slot(place: int) -> str:
    return f"link{place}"


def pieces_of(url: str) -> list[str]:
    """Of all that follows the origin."""
    return [unquote_plus(piece) for piece in re.split(r"[/?&=#]", re.sub(r"^\w+://[^/]*", "", url)) if piece]


def plain_address(url: str) -> str:
    """A fragment counts only where it is a route."""
    address, _, fragment = url.partition("#")
    return (url if fragment.startswith(("/", "!")) else address).rstrip("/")


def is_within(url: str, link: str) -> bool:
    """The row's own page, or one under it."""
    url, link = plain_address(url), plain_address(link)
    return bool(link) and url.startswith(link) and url[len(link) :][:1] in ("", "/", "?", "&", "#")


def address_columns(table: Table) -> list[int]:
    """`link` comes first."""

    def holds_addresses(at: int) -> bool:
        texts = [text for row in table.cells if (text := _text(row[at]))]
        return 2 * sum(map(_is_an_address, texts)) > len(texts)

    found = [at for at, column in enumerate(table.columns) if column.kind == "text" and holds_addresses(at)]
    return sorted(found, key=lambda at: at != _added(LINK, table))


def strangers_to(table: Table, sources: Sequence[Table]) -> list[list[Value]]:
    """The rows of its sources that it lacks, in its own columns."""
    found: dict[tuple[Value, ...], None] = {}
    for source in sources:
        places = [source.names.index(name) if name in source.names else None for name in table.names]
        own = {tuple(None if at is None else cell for at, cell in zip(places, row, strict=True)) for row in table.rows}
        rows = (tuple(None if at is None else row[at] for at in places) for row in source.rows)
        found |= dict.fromkeys(row for row in rows if row not in own)
    return [list(row) for row in found]


def _added(name: str, table: Table) -> int | None:
    """`collect` puts "row" before the name where the list has a column of that name itself."""
    names = [each.lower() for each in table.names]
    return next((names.index(each) for each in (f"row {name}", name) if each in names), None)


def _is_an_address(text: str) -> bool:
    return text.startswith(("/", "http://", "https://"))


def _text(value: Value) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    return "" if value is None else str(value).strip()
