"""Removing secrets from more than one plain text."""

import re
from collections.abc import Sequence
from typing import Any, cast

from ..secrets import Vault

_PLACEHOLDERS = re.compile(r"(\{\{\w+\}\})+")
_SHORTEST_REGROUPED = 4
_LONGEST_PIECE = 5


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
        regrouped = vault.bounded(name, r"[\W_]*".join(map(re.escape, _bare(secret))))
        if len(_bare(secret)) >= _SHORTEST_REGROUPED and re.search(regrouped, _PLACEHOLDERS.sub("", value).casefold()):
            return f"{{{{{name}}}}}"
    return "•" * min(len(value), 40) if is_password and not _PLACEHOLDERS.fullmatch(value) else value


def spread_secrets(values: Sequence[str], vault: Vault) -> dict[int, str]:
    """The placeholders, by index, for neighbouring fields that each hold a piece of a secret."""
    pieces = [(index, bare) for index, value in enumerate(values) if (bare := _bare(value))]
    found: dict[int, str] = {}
    for name, secret in zip(vault.names, map(_bare, vault.values), strict=True):
        for start in range(len(pieces) if len(secret) >= _SHORTEST_REGROUPED else 0):
            rest, end = secret, start
            while end < len(pieces) and len(pieces[end][1]) <= _LONGEST_PIECE and rest.startswith(pieces[end][1]):
                rest, end = rest.removeprefix(pieces[end][1]), end + 1
            if not rest:
                found |= {index: f"{{{{{name}}}}}" for index, _ in pieces[start:end]}
    return found


def _bare(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()
