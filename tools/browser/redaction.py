"""Redaction of whole structures."""

from typing import Any, cast

from ..secrets import Vault


def redact_all(value: Any, vault: Vault) -> Any:
    """Every string within lists and dicts."""
    if isinstance(value, dict):
        return {key: redact_all(inner, vault) for key, inner in cast("dict[str, Any]", value).items()}
    if isinstance(value, list):
        return [redact_all(inner, vault) for inner in cast("list[Any]", value)]
    return vault.redact(value) if isinstance(value, str) else value
