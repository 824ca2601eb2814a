"""The reasoner that thinks with any LangChain chat model."""

from .providers import chat_model
from .reasoner import ChatReasoner

__all__ = ["ChatReasoner", "chat_model"]
