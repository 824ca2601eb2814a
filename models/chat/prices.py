"""What a request cost, by the price list that genai-prices ships. Nothing is fetched."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple, cast

from genai_prices import Usage, calc_price
from genai_prices.types import PriceCalculation
from langchain_core.messages.ai import UsageMetadata

from .endings import part_of

_TIERED_BY = ("service_tier", "speed", "inference_geo")
_STANDARD = ("default", "auto", "standard", "on_demand", "global", "not_available")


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


def tier_of(about: dict[str, Any]) -> dict[str, str]:
    """How a reply says that it was served, where that is not the standard way."""
    bedrocks = {
        "service_tier": part_of(about, "serviceTier").get("type"),
        "speed": part_of(about, "performanceConfig").get("latency"),
    }
    parts = (about, part_of(about, "usage"), bedrocks)  # Anthropic says it in the usage
    said = {name: value for part in parts for name, value in part.items() if value}
    return {name: str(said[name]) for name in _TIERED_BY if said.get(name, "default") not in _STANDARD}


def cost_of(model: str, provider: str, tokens: Tokens, tier: Mapping[str, str] | None = None) -> float | None:
    """US dollars, or None when the price is unknown. The provider is a base URL or a name."""
    sent, received, read, written = tokens
    read = min(read, sent)
    usage = Usage(
        input_tokens=sent, output_tokens=received, cache_read_tokens=read, cache_write_tokens=min(written, sent - read)
    )
    if (listed := _listed(usage, model, provider)) is None:
        return None
    if not tier:
        return float(listed.total_price)
    # The list gives the standard price for a tier that it lacks, and before 0.4 it has none.
    variants: list[Any] = getattr(listed.model, "price_variants", None) or []
    if listed.model not in listed.provider.models or all(variant.when != tier for variant in variants):
        return None
    return float(listed.model.calc_price(usage, listed.provider, price_context=tier).total_price)


def _listed(usage: Usage, model: str, provider: str) -> PriceCalculation | None:
    with suppress(LookupError):
        if "://" in provider:
            return calc_price(usage, model, provider_api_url=provider)
        if provider:
            return calc_price(usage, model, provider_id=provider)
    # Behind a proxy a closed model still has its maker's price. An open one may run on the user's own machine.
    if model.startswith(("gpt-", "chatgpt-", "o1", "o3", "o4", "claude-", "gemini-")) and "-oss" not in model:
        with suppress(LookupError):
            return calc_price(usage, model)
    return None
