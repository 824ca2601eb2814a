"""What a request cost, by the price list that genai-prices ships. Nothing is fetched."""

from contextlib import suppress

from genai_prices import Usage, calc_price


def cost_of(model: str, provider: str, input_tokens: int, output_tokens: int, cached_tokens: int = 0) -> float | None:
    """US dollars, or None when the price is unknown. The provider is a base URL or a name."""
    usage = Usage(
        input_tokens=input_tokens, output_tokens=output_tokens, cache_read_tokens=min(cached_tokens, input_tokens)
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
