"""Why a reply ended. Each provider has its own field and words for it."""

from typing import Any, cast

from langchain_core.messages import AIMessage

_FIELDS = ("finish_reason", "stop_reason", "stopReason", "done_reason")
_CUT_OFF = {"length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"}
_BLOCKED = {
    *("refusal", "content_filter", "content_filtered", "guardrail_intervened"),
    *("safety", "recitation", "blocklist", "prohibited_content", "spii", "image_safety"),
}


def is_cut_off(reply: AIMessage) -> bool:
    return bool(_reasons(reply) & _CUT_OFF)


def refusal_of(reply: AIMessage) -> str:
    """The reason, if the model declined or the provider's filter blocked the prompt or the reply."""
    about = reply.response_metadata
    blocks = [block for block in reply.content if isinstance(block, dict)]
    if said := reply.additional_kwargs.get("refusal") or next(filter(None, map(_refusal_in, blocks)), None):
        return str(said)
    feedback, details = part_of(about, "prompt_feedback"), part_of(about, "stop_details")
    if not (reasons := [*_reasons(reply) & _BLOCKED, *filter(None, [feedback.get("block_reason")])]):
        return ""
    ratings: list[dict[str, Any]] = about.get("safety_ratings") or feedback.get("safety_ratings") or []
    filters = part_of(about, "content_filter_results")
    words = [
        *reasons,
        *(rating.get("category") for rating in ratings if rating.get("blocked")),
        *(name for name in filters if part_of(filters, name).get("filtered")),
        *(details.get("category"), details.get("explanation"), feedback.get("block_reason_message")),
    ]
    return ", ".join(str(getattr(word, "value", word)) for word in words if word)


def _refusal_in(block: dict[str, Any]) -> str | None:
    return block.get("refusal") or part_of(block, "value").get("refusal")  # the latter in LangChain's v1 output


def _reasons(reply: AIMessage) -> set[str]:
    about = reply.response_metadata
    reasons = [*map(about.get, _FIELDS), part_of(about, "incomplete_details").get("reason")]
    return {str(reason).lower() for reason in reasons if reason}


def part_of(whole: dict[str, Any], name: str) -> dict[str, Any]:
    return cast(dict[str, Any], part) if isinstance(part := whole.get(name), dict) else {}
