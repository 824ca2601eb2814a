"""The chat model that is used when none is named."""

DEFAULT_CHAT_MODEL = "gpt-6.1-terra"
# Stands for the name when there is only a base URL. The default's name is sent, which a gateway needs, but a server
# such as llama.cpp ignores it: so that model's price and abilities are not assumed.
UNNAMED = "unnamed"
