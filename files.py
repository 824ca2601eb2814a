"""Reading text files as people save them, and writing files and lines that are whole or absent."""

import codecs
import math
import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from .errors import SetupError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
ENCODINGS = ("utf_8", "utf_16", "utf_32", "cp1252", "utf_16_le", "utf_16_be")


class Reading(NamedTuple):
    text: str
    encoding: str
    is_guessed: bool  # nothing in the file vouches for the encoding


def read_text(path: str | Path, max_bytes: int) -> str:
    """UTF-8, UTF-16, UTF-32 or Windows-1252, with any line ends. A binary or oversized file is refused by name."""
    try:
        with Path(path).open("rb") as file:
            raw = file.read(max_bytes + 1)
    except OSError as error:
        raise SetupError(f"Cannot read {path}: {error.strerror}.") from None
    if len(raw) > max_bytes:
        raise SetupError(f"{path} is too large: the limit is {max_bytes:,} bytes.")
    for encoding in _likely_encodings(raw):
        try:
            text = raw.decode(encoding)
        except UnicodeDecodeError:
            continue
        if not _CONTROL_CHARACTER.search(text) and not text.startswith("%PDF-"):
            return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
    raise SetupError(f"{path} is not a text file: save it as plain text, best in UTF-8.")


def decoded(raw: bytes, encodings: Sequence[str] = ENCODINGS) -> Reading | None:
    """With any line ends made alike. None if it is not text."""
    from charset_normalizer import from_bytes

    # No threshold: the library would turn down a sheet for having many signs and few words.
    match = from_bytes(raw, cp_isolation=list(encodings), threshold=math.inf, preemptive_behaviour=False).best()
    if match is None or _CONTROL_CHARACTER.search(text := str(match)) or text.startswith("%PDF-"):
        return None
    is_guessed = not (match.bom or match.encoding in ("utf_8", "ascii"))
    return Reading(text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a"), match.encoding, is_guessed)


def _likely_encodings(raw: bytes) -> list[str]:
    for mark, encoding in _MARKS:
        if raw.startswith(mark):
            return [encoding]
    # UTF-16 without a mark shows as zeros in every other byte.
    even, odd = raw[0::2].count(0), raw[1::2].count(0)
    if max(even, odd) > len(raw) / 4:
        return ["utf-16-le" if odd > even else "utf-16-be"]
    return ["utf-8", "cp1252"]


def write_atomically(path: Path, text: str) -> None:
    """Survives a crash, and is readable by its owner only."""
    descriptor, partial = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    with os.fdopen(descriptor, "w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(descriptor)
    Path(partial).replace(path)


def append_line(path: Path, line: str, *, durably: bool = False) -> None:
    """Add a record to a JSON Lines file, in place of a last line that a crash cut off. One writer at a time."""
    with path.open("a+b") as file:
        file.seek(max(0, file.tell() - 1))
        if file.read(1) not in (b"", b"\n"):
            file.seek(0)
            file.truncate(file.read().rfind(b"\n") + 1)
        file.write(line.encode() + b"\n")
        if durably:
            file.flush()
            os.fsync(file.fileno())


def whole_lines(path: Path) -> list[bytes]:
    """A last line that a crash cut off is left out, and a missing file has no lines."""
    return path.read_bytes().split(b"\n")[:-1] if path.exists() else []
