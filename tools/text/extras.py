"""Imports of the optional engines."""

import importlib
from typing import Any

from ...errors import SetupError


def require(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        advice = f"install it with `pip install 'sira-graph[{extra}]'`, or `make setup-all` in a checkout"
        raise SetupError(f"This world needs the {extra} extra ({error.name or module} is missing): {advice}.") from None
