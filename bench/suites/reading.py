"""Reading the files that suites are given."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from ...errors import SetupError
from ...files import read_text

T = TypeVar("T")
MAX_BYTES = 50_000_000


def read_json(path: Path, shape: TypeAdapter[T], expected: str) -> T:
    try:
        return shape.validate_json(read_text(path, MAX_BYTES))
    except ValidationError as error:
        problem = error.errors()[0]
        where = " ".join(f"item {part + 1}" if isinstance(part, int) else repr(part) for part in problem["loc"])
        raise SetupError(f"{path} is not {expected}: {where}{': ' if where else ''}{problem['msg']}.") from None


def choose_split(suite: str, split: str | None, splits: Sequence[str]) -> str:
    """The first split is the default."""
    if split is not None and split not in splits:
        raise SetupError(f"{suite} has no split {split!r}: choose from {', '.join(splits)}.")
    return split or splits[0]


def refuse_data(suite: str, data: Path | None) -> None:
    if data is not None:
        raise SetupError(f"{suite} brings its own tasks and takes no --data.")
