"""The user's notes about sites and tasks: all of them when they are few, the relevant entries when they are many."""

import re
import textwrap
from collections.abc import Callable, Iterable
from pathlib import Path

from ..errors import SetupError
from ..files import read_text
from ..ranking import bm25

MAX_FILE_BYTES = 2_000_000
_PROMPT_CHARACTERS = 6_000
_ENTRY_CHARACTERS = 2_000
_SYSTEM_FILES = {"thumbs.db", "desktop.ini"}
# A heading, a rule, or the first line of a worked example.
_ENTRY_START = re.compile(r"^(?=#{1,6} |-{3,}$|Objective:)", re.MULTILINE)


class Knowledge:
    def __init__(self, paths: str | Path | Iterable[str | Path] | None = None) -> None:
        self._texts: dict[Path, str] = {}
        self._entries: list[str] = []
        for path in [paths] if isinstance(paths, str | Path) else paths or []:
            self.add(path)

    def add(self, path: str | Path) -> None:
        """Read a file, or every file in a folder. A file that is added again replaces its earlier text."""
        if not str(path).strip():
            raise SetupError("The knowledge path is empty: give a file or a folder.")
        self._texts |= {file.resolve(): _tidy(read_text(file, MAX_FILE_BYTES)) for file in _files(Path(path))}
        self._entries = list(dict.fromkeys(entry for text in self._texts.values() for entry in _entries(text)))

    def relevant(self, query: str, notice: Callable[[str], None] = lambda text: None) -> str:
        """`notice` is told when something is left out."""
        whole = "\n\n".join(text for text in self._texts.values() if text)
        if len(whole) <= _PROMPT_CHARACTERS:
            return whole
        scores = bm25(query, self._entries)
        fitting = [index for index, score in enumerate(scores) if score > 0]
        chosen: list[int] = []
        room = _PROMPT_CHARACTERS
        for index in sorted(fitting, key=lambda index: -scores[index]) or range(len(scores)):
            size = len(self._entries[index]) + 2
            if size <= room:
                chosen.append(index)
                room -= size
        if len(chosen) < len(self._entries):
            which = (
                "only the entries that share words with the goal or the page's title and address"
                if fitting
                else "only its first entries, as none shares a word with the goal or the page's title and address"
            )
            notice(f"The knowledge is over {_PROMPT_CHARACTERS:,} characters, so the model is given {which}.")
        return "\n\n".join(self._entries[index] for index in sorted(chosen))


def _files(path: Path) -> list[Path]:
    path = path.expanduser()
    if not path.is_dir():
        return [path]
    files = [file for file in sorted(path.rglob("*")) if file.is_file() and not _is_hidden(file.relative_to(path))]
    if not files:
        raise SetupError(f"The knowledge folder {path} holds no files.")
    return files


def _is_hidden(path: Path) -> bool:
    """What editors and file managers leave beside the user's files."""
    return path.name.lower() in _SYSTEM_FILES or any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)


def _tidy(text: str) -> str:
    return "\n".join(line.rstrip() for line in text.split("\n")).strip()


def _entries(text: str) -> list[str]:
    """Sections stay whole where they can. The parts of a long one each keep its heading."""
    entries: list[str] = []
    for section in filter(None, (part.strip().removeprefix("---").strip() for part in _ENTRY_START.split(text))):
        if len(section) <= _ENTRY_CHARACTERS:
            entries.append(section)
            continue
        first, _, rest = section.partition("\n")
        titled = _ENTRY_START.match(first) and len(first) < 200
        entries += [f"{first}\n{part}" for part in _parts(rest)] if titled else _parts(section)
    return entries


def _parts(text: str) -> list[str]:
    parts: list[str] = []
    for paragraph in filter(None, map(str.strip, text.split("\n\n"))):
        if len(paragraph) <= _ENTRY_CHARACTERS:
            parts.append(paragraph)
        else:
            parts += [piece for line in paragraph.split("\n") for piece in textwrap.wrap(line, _ENTRY_CHARACTERS)]
    return parts
