"""Games that are still in their archive."""

import hashlib
import lzma
import re
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from ....errors import SetupError
from ....settings import sira_home

GAME_FILE = "game.tw-pddl"
LARGEST_GAME = 20_000_000
_ARCHIVE = re.compile(r"\.(?:zip|tar|tgz|tar\.(?:gz|xz|bz2))$")


def archives_at(path: Path) -> list[Path]:
    """The file itself, or the archives below the folder whose names speak of ALFWorld."""
    files = [path] if path.is_file() else [file for file in path.rglob("*") if re.search("alfworld|tw-pddl", file.name)]
    return sorted(file for file in files if _ARCHIVE.search(file.name) and file.is_file())


def unpacked(archive: Path) -> Path:
    """A folder under SIRA_HOME with the archive's game files, made once."""
    try:
        with archive.open("rb") as file:
            folder = sira_home() / "games" / hashlib.file_digest(file, "sha256").hexdigest()[:16]
        if not folder.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as partial:
                _unpack(archive, Path(partial, "games"), folder)
    except (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, zlib.error) as error:
        raise SetupError(f"Cannot unpack {archive}: {str(error).splitlines()[0].rstrip(':')}.") from None
    return folder


def _unpack(archive: Path, partial: Path, folder: Path) -> None:
    partial.mkdir()
    for name, content in _games_in(archive):
        target = partial.joinpath(*(part for part in PurePosixPath(name).parts if part.strip("./")))
        target.parent.mkdir(parents=True, exist_ok=True)
        with content, target.open("wb") as file:
            shutil.copyfileobj(content, file)
    try:
        partial.rename(folder)
    except OSError:
        if not folder.exists():  # else another run was quicker
            raise


def _games_in(archive: Path) -> Iterator[tuple[str, IO[bytes]]]:
    if archive.suffix == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            for entry in zipped.infolist():
                if entry.filename.endswith(GAME_FILE) and entry.file_size <= LARGEST_GAME:
                    yield entry.filename, zipped.open(entry)
        return
    with tarfile.open(archive) as tar:
        for member in tar:
            wanted = member.isfile() and member.name.endswith(GAME_FILE) and member.size <= LARGEST_GAME
            if wanted and (content := tar.extractfile(member)):
                yield member.name, content
