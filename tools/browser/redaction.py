"""Removing secrets from more than one plain text."""

import re
from typing import Any, cast

from ..secrets import Vault

_PLACEHOLDERS = re.compile(r"(\{\{\w+\}\})+")
_SHORTEST_REGROUPED = 4


def redact_all(value: Any, vault: Vault) -> Any:
    """Every string within lists and dicts."""
    if isinstance(value, dict):
        return {key: redact_all(inner, vault) for key, inner in cast("dict[str, Any]", value).items()}
    if isinstance(value, list):
        return [redact_all(inner, vault) for inner in cast("list[Any]", value)]
    return vault.redact(value) if isinstance(value, str) else value


def shown_value(value: str, vault: Vault, *, is_password: bool) -> str:
    """A field's value. A field may have regrouped a secret, as it does the digits of a card."""
    value = vault.redact(value)
    for name, secret in zip(vault.names, vault.values, strict=True):
        if len(_bare(secret)) >= _SHORTEST_REGROUPED and _bare(secret) in _bare(_PLACEHOLDERS.sub("", value)):
            return f"{{{{{name}}}}}"
    return "•" * min(len(value), 40) if is_password and not _PLACEHOLDERS.fullmatch(value) else value


def _bare(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()
