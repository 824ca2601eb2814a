"""Reads a file by what it is, since a download's name may say nothing or the wrong thing."""

import re
import zipfile
from pathlib import Path

from ..files import decoded
from ..tables.room import Room
from .content import MAX_TABLES, Content, FileError, check_length, check_unpacked, is_pdf
from .delimited import is_tabular, read_delimited
from .records import read_records

_READABLE = "CSV, xlsx, JSON, PDF, docx and text can be read."
_OLD_OFFICE = bytes.fromhex("d0cf11e0a1b11ae1")  # also the wrapping of a new document that has a password
_BINARY_KINDS = {".pdf": "PDF", ".xlsx": "workbook", ".xlsm": "workbook", ".docx": "Word document"}
_DELIMITED, _JSON_LINES = (".csv", ".tsv", ".tab"), (".jsonl", ".ndjson")
_PROSE = (".md", ".markdown", ".rst", ".log", ".html", ".htm", ".xml", ".yaml", ".yml")
_STRAY_CONTROLS = 0.01  # an export may pad a value with NUL, or pass on what someone pasted
_FENCED = re.compile(r"\A\s*```\w*\n(.*\n)```\s*\Z", re.DOTALL)  # as it was copied from a chat
_WEB_PAGE = re.compile(r"\s*<(!doctype html|html)", re.IGNORECASE)


def content_of(path: Path, room: Room) -> Content:
    with path.open("rb") as file:
        head = file.read(1024)
    suffix = path.suffix.lower()
    if not head:
        raise FileError("it is empty.")
    if is_pdf(head):
        from .pdf import read_pdf  # each of these libraries is slow to import

        return read_pdf(path)
    if head.startswith(_OLD_OFFICE):
        if suffix in _BINARY_KINDS:
            raise FileError("it is encrypted and needs a password, or is in an old Office format.")
        raise FileError(f"it is in an old Office format, or encrypted. {_READABLE}")
    content = _packed(path, room) if head.startswith(b"PK\x03\x04") else _written(path.read_bytes(), suffix, room)
    check_length(len(content.pages), sum(map(len, content.pages)))
    if len(content.grids) > MAX_TABLES:
        raise FileError(f"it is too large: the limit is {MAX_TABLES} tables in a file.")
    return content


def _packed(path: Path, room: Room) -> Content:
    try:
        with zipfile.ZipFile(path) as archive:
            check_unpacked(archive)
            folders = {name.partition("/")[0] for name in archive.namelist()}
    except zipfile.BadZipFile:
        raise FileError("it is damaged, or was cut short.") from None
    if "xl" in folders:
        from .workbook import read_workbook

        return Content(grids=read_workbook(path, room))
    if "word" in folders:
        from .word import read_word

        return read_word(path)
    raise FileError(f"it is an archive, or another program's document. {_READABLE}")


def _written(raw: bytes, suffix: str, room: Room) -> Content:
    reading = decoded(raw, _STRAY_CONTROLS)
    if reading and _WEB_PAGE.match(reading.text) and suffix not in (*_PROSE, ".txt"):
        raise FileError("it holds a web page and not what its name says: the site may have wanted a login.")
    if suffix in _BINARY_KINDS and not (reading and is_tabular(reading.text)):
        raise FileError(f"it is damaged, or no {_BINARY_KINDS[suffix]}.")
    if reading is None:
        raise FileError(f"it is not text in UTF-8, UTF-16, UTF-32 or Windows-1252. {_READABLE}")
    text, notes = reading.text, [f"its encoding was taken to be {reading.encoding}"] * reading.is_guessed
    text = text if suffix in _PROSE or text.count("```") != 2 else _FENCED.sub(r"\1", text)
    if not text.strip():
        raise FileError("it is empty.")
    if suffix in (".json", *_JSON_LINES) or (suffix not in _PROSE and re.match(r'\s*(\[\s*)?\{\s*"', text)):
        return Content(grids=read_records(text, room, is_lines=suffix in _JSON_LINES), notes=notes)
    if suffix in _DELIMITED or (suffix not in _PROSE and is_tabular(text)):
        return Content(grids=[read_delimited(text, room)], notes=notes)
    return Content(pages=text.rstrip().split("\f"), is_paginated=False, notes=notes)
