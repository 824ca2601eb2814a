"""What a request cost, by the price list that genai-prices ships. Nothing is fetched."""

from contextlib import suppress
from typing import NamedTuple, cast

from genai_prices import Usage, calc_price
from langchain_core.messages.ai import UsageMetadata


class Tokens(NamedTuple):
    sent: int = 0  # with those read from and written to the cache
    received: int = 0  # with the reasoning
    read: int = 0
    written: int = 0


def tokens_of(usage: UsageMetadata) -> Tokens:
    details = cast(dict[str, int | None], usage.get("input_token_details", {}))

    def total(*endings: str) -> int:  # OpenAI's service tiers put their name in front
        return sum(count or 0 for name, count in details.items() if name.endswith(endings))

    # LangChain gives Claude's writes by their lifetime instead, when it knows that. We ask for five minutes.
    written = total("cache_creation") or total("ephemeral_5m_input_tokens", "ephemeral_1h_input_tokens")
    return Tokens(usage["input_tokens"], usage["output_tokens"], total("cache_read"), written)


def cost_of(model: str, provider: str, sent: int, received: int, read: int = 0, written: int = 0) -> float | None:
    """US dollars, or None when the price is unknown. The provider is a base URL or a name."""
    read = min(read, sent)
    usage = Usage(
        input_tokens=sent, output_tokens=received, cache_read_tokens=read, cache_write_tokens=min(written, sent - read)
    )
    with suppress(LookupError):
        if "://" in provider:
            return float(calc_price(usage, model, provider_api_url=provider).total_price)
        if provider:
            return float(calc_price(usage, model, provider_id=provider).total_price)
    # Behind a proxy a closed model still has its maker's price. An open one may run on the user's own machine.
    if model.startswith(("gpt-", "chatgpt-", "o1", "o3", "o4", "claude-", "gemini-")) and "-oss" not in model:
        with suppress(LookupError):
            return float(calc_price(usage, model).total_price)
    return None
