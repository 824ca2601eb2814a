"""The chat model that is used when none is named."""

DEFAULT_CHAT_MODEL = "gpt-6.1-terra"
