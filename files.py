"""Reading text files as people save them, and writing files and lines that are whole or absent."""

import errno
import math
import os
import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from .errors import SetupError

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]  # UTF-16 and UTF-32 with their byte order marks
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")


class Reading(NamedTuple):
    text: str
    encoding: str
    is_guessed: bool  # nothing in the file vouches for the encoding


def read_text(path: str | Path, max_bytes: int) -> str:
    return reading_of(path, max_bytes).text


def reading_of(path: str | Path, max_bytes: int, encoding: str | None = None) -> Reading:
    """UTF-8, UTF-16, UTF-32 or Windows-1252, unless one is named. A binary or oversized file is refused by name."""
    try:
        with Path(path).open("rb") as file:
            raw = file.read(max_bytes + 1)
    except OSError as error:
        raise SetupError(f"Cannot read {path}: {error.strerror}.") from None
    if len(raw) > max_bytes:
        raise SetupError(f"{path} is too large: the limit is {max_bytes:,} bytes.")
    if reading := decoded(raw) if encoding is None else _decoded_as(raw, encoding, path):
        return reading
    raise SetupError(
        f"{path} is not a text file{f' in {encoding}' * bool(encoding)}: save it as plain text, best in UTF-8."
    )


def decoded(raw: bytes, stray: float = 0.0) -> Reading | None:
    """None if it is not text. `stray` is the share of control characters that is forgiven, and dropped."""
    from charset_normalizer import from_bytes

    # A sample of one byte leaves the choice to what decodes. By tidiness, "5€" in a short UTF-8 sheet is Windows-1252.
    match = from_bytes(
        raw, cp_isolation=_ENCODINGS, steps=1, chunk_size=1, threshold=math.inf, preemptive_behaviour=False
    ).best()
    if match is None or (text := _as_text(str(match), stray)) is None:
        return None
    return Reading(text, match.encoding, is_guessed=match.encoding == "cp1252")


def _decoded_as(raw: bytes, encoding: str, path: str | Path) -> Reading | None:
    try:
        text = _as_text(raw.decode(encoding).removeprefix("\ufeff"), 0)
    except LookupError:
        raise SetupError(f"There is no encoding {encoding!r}: name one such as utf-8, cp1250 or shift_jis.") from None
    except UnicodeDecodeError as error:
        line = raw[: error.start].count(b"\n") + 1
        raise SetupError(f"{path}, line {line}: this is not {encoding}. Save the whole file in one encoding.") from None
    except ValueError:
        return None
    return None if text is None else Reading(text, encoding, False)


def _as_text(text: str, stray: float) -> str | None:
    """With any line ends made alike."""
    clean, dropped = _CONTROL_CHARACTER.subn("", text)
    if dropped > stray * len(text) or text.startswith("%PDF-"):
        return None
    return clean.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def write_atomically(path: Path, text: str) -> None:
    """Survives a crash, and is readable by its owner only."""
    descriptor, partial = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(descriptor)
        Path(partial).replace(path)
    except OSError as error:
        Path(partial).unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from None


def full_disk_behind(error: BaseException) -> OSError | None:
    """The error itself, or the one in whose place it was raised."""
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return error
    return full_disk_behind(error.__context__) if error.__context__ else None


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
