"""Reading what sira stored. A later format may have any shape, and must never pass for damage."""

from contextlib import suppress
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from .errors import SetupError

Stored = TypeVar("Stored", bound=BaseModel)


class _Versioned(BaseModel):
    version: int


def loaded(shape: type[Stored], text: str | bytes, source: object, remedy: str = "") -> Stored:
    """The default of the shape's `version` is today's format. The remedy is for damage."""
    known: int = shape.model_fields["version"].default
    try:
        record: Any = shape.model_validate_json(text)
    except ValidationError:
        check_stored_version(text, known, source)
        raise SetupError(f"{source} is damaged{f': {remedy}' * bool(remedy)}.") from None
    check_version(record.version, known, source)
    return record


def check_stored_version(text: str | bytes, known: int, source: object) -> None:
    """Of a JSON object. Any other text is left to its reader."""
    with suppress(ValidationError):
        check_version(_Versioned.model_validate_json(text).version, known, source)


def check_version(version: int, known: int, source: object) -> None:
    if version > known:
        raise SetupError(f"{source} comes from a newer sira (format {version}; this one reads {known}): upgrade sira.")
