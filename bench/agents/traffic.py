"""Counting what passes between a baseline and its OpenAI-compatible server, retries included."""

import json
from contextlib import suppress
from typing import Any

import httpx

from ...models.chat.prices import Tokens, cost_of, tier_of
from ...state import Usage


def request_text(body: dict[str, Any]) -> str:
    """All the text of a chat request: its schemas, then its messages. Images are left out."""
    texts = [json.dumps(body[key]) for key in ("tools", "response_format") if key in body]
    for message in body["messages"]:
        content: Any = message.get("content") or ""
        texts += [content] if isinstance(content, str) else [part.get("text", "") for part in content]
    return "".join(texts)


class Traffic:
    def __init__(self) -> None:
        self.characters = 0
        self.refusal = ""  # of the key or the model's name
        self._requests = 0
        self._tokens: list[Tokens] = []
        self._tiers: list[dict[str, str]] = []

    async def sent(self, request: httpx.Request) -> None:
        self._requests += 1
        self.characters += len(request_text(json.loads(request.content)))

    async def received(self, response: httpx.Response) -> None:
        if response.status_code in (401, 403, 404):
            self.refusal = f"The model's server answered {response.status_code}: check the key and the model's name."
        with suppress(ValueError, KeyError, TypeError):
            body: dict[str, Any] = json.loads(await response.aread())
            used: dict[str, Any] = body["usage"]
            details: dict[str, Any] = used.get("prompt_tokens_details") or {}
            read, written = details.get("cached_tokens") or 0, details.get("cache_write_tokens") or 0
            self._tokens.append(Tokens(used["prompt_tokens"], used["completion_tokens"], read, written))
            self._tiers.append(tier_of(body))

    def usage(self, model: str, address: str) -> Usage:
        costs = [cost_of(model, address, *billed) for billed in zip(self._tokens, self._tiers, strict=True)]
        return Usage(
            requests=self._requests,
            input_tokens=sum(tokens.sent for tokens in self._tokens),
            output_tokens=sum(tokens.received for tokens in self._tokens),
            cost=None if None in costs else sum(cost or 0 for cost in costs),
        )
