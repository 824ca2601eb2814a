"""Which reasoner a `model` argument means."""

import logging
import os
from collections.abc import Mapping
from typing import Any, cast

from langchain_core.runnables import Runnable

from ..errors import SetupError
from .default import DEFAULT_CHAT_MODEL, UNNAMED
from .reasoner import Reasoner

EMBEDDED = "embedded"
EMBEDDED_NOTICE = (
    "No model is configured, so the small embedded one is used: it finds pages, fills forms and quotes passages, "
    "but cannot reason. Set OPENAI_API_KEY for more."
)


def default_model(base_url: str | None = None) -> str:
    if base_url or os.environ.get("OPENAI_BASE_URL"):
        return UNNAMED
    if os.environ.get("OPENAI_API_KEY"):
        return UNNAMED if os.environ.get("OPENAI_API_BASE") else DEFAULT_CHAT_MODEL
    return EMBEDDED


def reasoner_for(model: object, engines: Mapping[str, Any] | None = None) -> Reasoner:
    """Each reasoner is imported only when it is wanted: both are slow to load."""
    if model is None and (model := default_model()) == EMBEDDED:
        logging.getLogger("sira").warning(EMBEDDED_NOTICE)
    if engines and (model == EMBEDDED or isinstance(model, Reasoner)):
        raise SetupError("`engines` needs a chat model. A WorldModel takes its own.")
    if model == EMBEDDED:
        from .embedded import EmbeddedReasoner

        return EmbeddedReasoner()
    if isinstance(model, Runnable | str | Mapping):
        from .chat import ChatReasoner

        return ChatReasoner(cast(Any, model), engines=engines)
    if isinstance(model, Reasoner):
        return model
    raise SetupError(f'The model must be a chat model, a name or "embedded", but is a {type(model).__name__}.')
