"""What a file can hold, and how much of it is read."""

import re
import zipfile
from dataclasses import dataclass, field

from ..errors import SetupError

MAX_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 400_000_000
MAX_PAGES, MAX_CHARACTERS = 5_000, 20_000_000
MAX_TABLES = 200

Value = str | int | float | None


class FileError(SetupError):
    """Why a file cannot be read, without its name."""


class RowError(FileError):
    def __init__(self, number: int, cause: str) -> None:
        super().__init__(f"row {number}: {cause}")


@dataclass
class Grid:
    headers: list[str]
    cells: list[list[Value]]
    part: str = ""  # the sheet, or the place in a JSON file
    notes: list[str] = field(default_factory=list[str])  # uncut, so that a secret in one is still recognised
    shortfall: str = ""
    numbers: list[int] = field(default_factory=list[int])  # of its rows in their sheet
    places: list[int] = field(default_factory=list[int])  # of its columns, likewise


@dataclass
class Content:
    grids: list[Grid] = field(default_factory=list[Grid])
    pages: list[str] = field(default_factory=list[str])
    scanned: list[int] = field(default_factory=list[int])  # by number, from 1
    is_paginated: bool = True  # False where the file does not say where its pages end
    is_pdf: bool = False
    notes: list[str] = field(default_factory=list[str])


def is_pdf(head: bytes) -> bool:
    """Servers put blank lines or a warning before it, which viewers forgive."""
    return re.search(rb"(\A\W*|[\n>])%PDF-\d", head[:1024]) is not None


def check_length(pages: int, characters: int) -> None:
    if pages > MAX_PAGES or characters > MAX_CHARACTERS:
        raise FileError(f"it is too long: the limit is {MAX_PAGES:,} pages and {MAX_CHARACTERS:,} characters.")


def check_unpacked(archive: zipfile.ZipFile, limit: int = MAX_UNPACKED_BYTES) -> None:
    """The sizes that it declares bind: `zipfile` unpacks no more than those."""
    if sum(member.file_size for member in archive.infolist()) > limit:
        raise FileError(f"it is too large: the limit is {limit:,} bytes, unpacked.")
