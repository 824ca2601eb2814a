"""Each provider's API on loopback, from its published request and reply formats, behind its real LangChain package.

Every client is given a key and this server's address, so that none looks for credentials or another host.
"""

import json
from dataclasses import dataclass

from support.site import Reply, Site

BUY = json.dumps({"options": [{"intent": "Buy", "commands": ["click(2)"]}], "intent": "Buy"})
KEY = "test-key"


@dataclass
class Said:
    text: str = BUY
    end: str = ""  # the provider's own word, if not its ordinary one
    more: dict | None = None  # further fields, beside that word
    served: dict | None = None  # further fields of the whole reply, and of its usage
    fresh: int = 1000
    read: int = 0
    written: int = 0
    output: int = 100

    @property
    def sent(self):
        return self.fresh + self.read + self.written


def as_json(body, status=200, **headers):
    return Reply(json.dumps(body), status, {"Content-Type": "application/json", **headers})


def _completions(said, asked):
    message = {"role": "assistant", "content": said.text}
    choice = {"message": message, "finish_reason": said.end or "stop", **(said.more or {})}
    return {
        **{"id": "c", "object": "chat.completion", "created": 1, "model": asked["model"], "system_fingerprint": "f"},
        "choices": [{"index": index, **choice} for index in range(asked.get("n", 1))],
        "usage": {
            **{"prompt_tokens": said.sent, "completion_tokens": said.output, "total_tokens": said.sent + said.output},
            "prompt_tokens_details": {"cached_tokens": said.read, "cache_write_tokens": said.written},
        },
    }


def _responses(said, asked):
    part = said.more or {"type": "output_text", "text": said.text, "annotations": []}
    return {
        **{"id": "resp_1", "object": "response", "created_at": 1, "model": asked["model"], "text": asked.get("text")},
        "status": "incomplete" if said.end else "completed",
        "incomplete_details": {"reason": said.end} if said.end else None,
        "output": [{"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": [part]}],
        "usage": {
            **{"input_tokens": said.sent, "output_tokens": said.output, "total_tokens": said.sent + said.output},
            "input_tokens_details": {"cached_tokens": said.read, "cache_write_tokens": said.written},
            "output_tokens_details": {"reasoning_tokens": said.output // 2},
        },
    }


def _anthropic(said, asked):
    return {
        **{"id": "msg_1", "type": "message", "role": "assistant", "model": asked["model"], **(said.more or {})},
        "content": [{"type": "text", "text": said.text}] if said.text else [],
        "stop_reason": said.end or "end_turn",
        "usage": {
            **{"input_tokens": said.fresh, "output_tokens": said.output},
            **{"cache_read_input_tokens": said.read, "cache_creation_input_tokens": said.written},
            "cache_creation": {"ephemeral_5m_input_tokens": said.written, "ephemeral_1h_input_tokens": 0},
        },
    }


def _google(said, asked):
    content = {"role": "model", "parts": [{"text": said.text}]}
    candidate = {"content": content, "finishReason": said.end or "STOP", **(said.more or {})}
    return {
        "candidates": [candidate] * asked["generationConfig"].get("candidateCount", 1),
        "usageMetadata": {
            **{"promptTokenCount": said.sent, "cachedContentTokenCount": said.read},
            **{"candidatesTokenCount": said.output // 2, "thoughtsTokenCount": said.output // 2},
            "totalTokenCount": said.sent + said.output,
        },
    }


def _ollama(said, asked):
    return {
        **{"model": asked["model"], "message": {"role": "assistant", "content": said.text}},
        **{"done": True, "done_reason": said.end or "stop", "prompt_eval_count": said.sent, "eval_count": said.output},
    }


def _bedrock(said, asked):
    return {
        "output": {"message": {"role": "assistant", "content": [{"text": said.text}]}},
        "stopReason": said.end or "end_turn",
        "usage": {
            **{"inputTokens": said.fresh, "outputTokens": said.output, "totalTokens": said.sent + said.output},
            **{"cacheReadInputTokens": said.read, "cacheWriteInputTokens": said.written},
        },
        "metrics": {"latencyMs": 1},
    }


# The usual model, the path, and the reply's format.
_APIS = {
    "openai": ("gpt-6.1-terra", "/chat/completions", _completions),
    "responses": ("gpt-6.1-terra", "/responses", _responses),
    "azure": ("gpt-6.1-terra", "/openai/deployments/ours/chat/completions", _completions),
    "openrouter": ("openai/gpt-5.4", "/chat/completions", _completions),
    "anthropic": ("claude-sonnet-5-5", "/v1/messages", _anthropic),
    "google": ("gemini-3.5-flash", "/v1beta/models/{}:generateContent", _google),
    "ollama": ("qwen3", "/api/chat", _ollama),
    "bedrock": ("us.anthropic.claude-sonnet-4-6", "/model/{}/converse", _bedrock),
}


class Vendor(Site):
    """The script holds a Said, a Reply or a function from the request to either. Its last entry repeats."""

    def __init__(self, api, *script, model=None):
        usual, path, self._format = _APIS[api]
        self.api, self.model, self._script = api, model or usual, script or [Said()]
        super().__init__({path.format(self.model): self._serve})

    @property
    def asked(self):
        return [json.loads(hit.body) for hit in self.hits]

    def _serve(self, hit):
        asked, said = json.loads(hit.body), self._script[min(len(self.hits), len(self._script)) - 1]
        said = said(asked) if callable(said) else said
        if isinstance(said, Reply):
            return said
        body = self._format(said, asked | {"model": self.model})
        for name, value in (said.served or {}).items():
            body[name] = body[name] | value if name in body else value
        return as_json(body)

    def chat(self, **options):
        from langchain.chat_models import init_chat_model

        here = {"base_url": self.origin, "api_key": KEY}
        provider, given = {
            "responses": ("openai", here | {"use_responses_api": True}),
            "azure": ("azure_openai", {"azure_endpoint": self.origin, "api_key": KEY, "api_version": "2024-10-21"}),
            "google": ("google_genai", here | {"vertexai": False}),
            "ollama": ("ollama", {"base_url": self.origin}),
            "bedrock": ("bedrock_converse", {}),
        }.get(self.api, (self.api, here))
        if self.api == "bedrock":
            import boto3

            session = boto3.Session(KEY, KEY, region_name="us-east-1")
            given = {"client": session.client("bedrock-runtime", endpoint_url=self.origin)}
            given |= {"bedrock_client": session.client("bedrock", endpoint_url=self.origin), "region_name": "us-east-1"}
        name = "ours" if self.api == "azure" else self.model
        return init_chat_model(name, model_provider=provider, **given, **options)
