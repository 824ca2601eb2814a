"""A list's rows as a page draws them, before they are a table."""

from typing import NotRequired, TypedDict


class Cell(TypedDict):
    text: str
    kind: NotRequired[str]  # it is nothing but a "tick", a "link", a "control" or an "icon"
    buttons: NotRequired[str]
    bare: NotRequired[str]  # the text without its buttons


class CardField(Cell):
    path: list[str]  # from the card down, each a tag and its classes
    label: str  # the words that the card puts before it
    name: str  # what its markup calls it
    href: str  # if it is a link and nothing else
    lead: NotRequired[str]  # "Price" in "Price: 5"
    rest: NotRequired[str]


class Link(TypedDict):
    slot: str  # the same for the like link of every row
    href: str
    text: str
    isTitle: bool


class Row(TypedDict):
    id: int  # the same each time that it is read on one page
    index: int | None  # by the page's own numbering
    isNew: bool
    links: list[Link]
    cells: NotRequired[dict[str, Cell]]  # by the column's number
    fields: NotRequired[list[CardField]]
    group: NotRequired[str]
    details: NotRequired[str]


class Drawn(TypedDict):
    url: str
    headers: dict[str, list[str]]  # by the column's number, from the top down
    rows: list[Row]  # those that are new or have changed
    sums: list[str]
    shut: int  # rows that hide others
    isAll: bool  # no row that was read has been taken away, as a virtual list does
    isDoubtful: bool  # more may be about to be drawn
