"""One chat model: what its profile says that it takes, and what it has turned out not to accept."""

import re
import threading
from collections.abc import Sequence
from typing import Any, cast
from urllib.parse import urlsplit

from langchain_core.messages import AIMessage, BaseMessage, SystemMessage
from langchain_core.runnables import RunnableConfig, ensure_config
from langchain_core.runnables.config import merge_configs
from langgraph.constants import TAG_NOSTREAM
from pydantic import SecretStr

from ...settings import MODES, Settings
from ..default import UNNAMED
from . import dialects
from .dialects import CAP_FIELDS, ModelRequest
from .failures import Failure
from .prices import Tokens, cost_of, tier_of
from .wrappers import Unwrapped

# What a request can do without, and how a refusal names it.
_DISPENSABLE = {
    "cache": r"prompt_cache|cache_?control|cache_?point|prompt caching",
    "images": r"image|vision|multi-?modal|content\W+must be a string",
    "n": r"(?<![\w\\])n\b|candidate_?count|multiple (candidates|choices|completions)|one completion choice",
    "top_p": r"top_?p\b",
    "temperature": r"temperature",
    "reasoning_effort": r"reasoning[_.]effort",
    "response_format": r"response_?format|schema|json mode|structured output|guided|grammar|output_?(config|format)"
    r"|text\.format",
    "stop": r"\bstop(\b|_?sequences)",
    "system": r"system (role|message|prompt)|developer instruction|roles must alternate|support 'system'",
    "max_tokens": r"max_tokens",
    "max_completion_tokens": r"max_completion_tokens",
}
_ABILITIES = {
    "temperature": {"temperature", "top_p"},
    "structured_output": {"response_format"},
    "image_inputs": {"images"},
}
_NOT_IN_DIALECT = {
    "completions": set[str](),
    "responses": {"n", "stop"},
    "google": set[str](),
    "anthropic": {"n", "top_p"},  # Claude takes a temperature or top_p, and not both
    "bedrock": {"n", "top_p"},
    "opaque": {"n", "response_format"},
}
_GEMINI_CANDIDATES = 8
_PROMPT_CHARACTERS_PER_TOKEN = 2.5  # of a context: pages take about three, and the reply needs room too


class Endpoint:
    def __init__(self, given: Unwrapped) -> None:
        self._given = given
        self._dialect: dialects.Dialect = dialects.dialect_of(given.model, given.arguments)
        self._model = model = dialects.prepared(given.model, self._dialect)
        self._is_openai = self._dialect in ("completions", "responses")
        self._profile: dict[str, Any] = getattr(model, "profile", None) or {}
        self._lock = threading.Lock()
        names = (getattr(model, field, None) for field in ("model_name", "model", "model_id", "deployment_name"))
        self.name = next((name for name in names if name and isinstance(name, str)), type(model).__name__)
        self.address = _address(model)
        self.yields_on = given.yields_on
        self.answered: dict[str, dict[str, Any]] = {}  # by role: the parameters of its last answered request
        self.faults: list[str] = []  # refusals of the key, the model or the quota
        # The characters that fit, once a prompt has overflowed. Ollama never says that one has.
        self.room = int(model.num_ctx * _PROMPT_CHARACTERS_PER_TOKEN) if self._dialect == "ollama" else None
        self.most_samples = _GEMINI_CANDIDATES if self._dialect == "google" else None
        self.refused = set(_NOT_IN_DIALECT.get(self._dialect, {"n"}))
        self.refused.update(*(names for ability, names in _ABILITIES.items() if self._profile.get(ability) is False))
        if getattr(model, "streaming", False):
            self.refused.add("n")
        cache: Any = self._profile.get("cache")
        is_explicit = bool(cache and cache.get("explicit")) and (self._is_openai or self._dialect == "bedrock")
        self.takes_cache_marks = is_explicit or (self._dialect == "anthropic" and cache is not False)
        self.reasons = self._reasons_by_default()

    def _reasons_by_default(self) -> bool:
        if effort := self._own_effort():
            return effort != "none"
        if self._dialect == "anthropic" and self._model.thinking:
            return self._model.thinking.get("type") != "disabled"
        if "claude" in self.name and self._profile.get("temperature"):  # these think only when asked to
            return False
        if self._dialect == "ollama":
            return bool(self._model.reasoning)
        # Google warns that Gemini 3 loops at temperature 0, and a gateway's name for it has no profile.
        return self._profile.get("reasoning_output", bool(re.search(r"gemini-[3-9]", self.name)))

    def _own_effort(self) -> str | None:
        own = {name: getattr(self._model, name, None) for name in ("reasoning", "reasoning_effort")}
        own.update(getattr(self._model, "extra_body", None) or {})
        reasoning = cast(dict[str, Any], own["reasoning"]) if isinstance(own.get("reasoning"), dict) else None
        return own.get("reasoning_effort") or (reasoning.get("effort", "default") if reasoning else None)

    def samples_at_once(self, wanted: int, refused: set[str]) -> int:
        return 1 if "n" in refused else min(wanted, self.most_samples or wanted)

    def parameters(self, wanted: dict[str, Any], settings: Settings, refused: set[str]) -> dict[str, Any]:
        """What was wanted, less what is refused. The model's own sampling stands, unless variety is needed."""
        wanted, reasons, varied = dict(wanted), self.reasons, bool(wanted["temperature"])
        # The published methods sample, or cap a turn, and a model that is reasoning allows neither.
        if (
            reasons
            and (varied or wanted["top_p"] or has_turn_cap(settings))
            and self._can_stop_reasoning(settings, refused)
        ):
            wanted["reasoning_effort"], reasons = "none", False
        own = {name: getattr(self._model, name, None) for name in ("temperature", "top_p")}
        own = {name: value for name, value in own.items() if value is not None}
        if reasons:
            wanted |= {"temperature": 1.0 if varied and "temperature" in own else None, "top_p": None}
            wanted |= {"stop": None} if self._is_openai else {}
        chosen = own | wanted if varied else wanted | own
        chosen = {name: value for name, value in chosen.items() if value is not None and name not in refused}
        cap = None if reasons and has_turn_cap(settings) else settings.output_cap
        cap = cap or getattr(self._model, "max_tokens", None)
        return chosen | {self._cap_field(settings, refused): cap} if cap else chosen

    def _can_stop_reasoning(self, settings: Settings, refused: set[str]) -> bool:
        is_chosen = self._own_effort() or settings.extra_body.keys() & {"reasoning", "reasoning_effort"}
        can = "none" in self._profile.get("reasoning_effort_levels", ()) and "reasoning_effort" not in refused
        return self._is_openai and can and not is_chosen

    def _cap_field(self, settings: Settings, refused: set[str]) -> str:
        if settings.output_cap_field != "auto":
            return settings.output_cap_field
        # Other servers may ignore the new name in silence, while one that dislikes the old name says so.
        host = urlsplit(self.address).hostname or ""
        is_new = host.endswith((".openai.com", ".azure.com")) or self._profile.get("reasoning_effort_levels")
        order = CAP_FIELDS[::-1] if is_new and self._is_openai else CAP_FIELDS
        return order[1] if order[0] in refused else order[0]

    def refuse(self, name: str) -> None:
        with self._lock:
            self.refused = self.refused | {name}

    def without_keys(self, text: str) -> str:
        fields = cast(dict[str, object], vars(self._model))
        keys = [value.get_secret_value() for value in fields.values() if isinstance(value, SecretStr)]
        for key in keys:
            text = text.replace(key, "[key]") if len(key) > 5 else text
        return re.sub(r"\bsk-[\w*.-]{6,}", "[key]", text)

    def send(self, request: ModelRequest, settings: Settings) -> list[AIMessage]:
        own = RunnableConfig(tags=[TAG_NOSTREAM], metadata={"sira_role": request.role}, run_name=request.role)
        arguments = self._given.arguments | ({"extra_body": settings.extra_body} if self._is_openai else {})
        config = merge_configs(ensure_config(), self._given.config, own)
        return dialects.send(self._model, self._dialect, request, arguments, config)

    def cost(self, tokens: Tokens, about: dict[str, Any]) -> float | None:
        """A deployment's name says nothing of its price; the reply names the model behind it."""
        provider = self.address if self._is_openai else str(about.get("model_provider", ""))
        names = [self.name, str(about.get("model_name"))]
        if self._dialect != "opaque" and UNNAMED in (self._model.metadata or {}):
            names = [name for name in names if name != self.name]  # a server may only echo what it was sent
        # The reply has the last word: a request for one tier may be served by another.
        tier = tier_of({"service_tier": getattr(self._model, "service_tier", None), **about})
        return next((cost for name in names if (cost := cost_of(name, provider, tokens, tier)) is not None), None)

    def learn_caching(self, tokens: Tokens) -> None:
        """A deployment or gateway has no profile, but its usage shows that it charges for writing its cache."""
        self.takes_cache_marks |= self._is_openai and tokens.written > 0 and "claude" not in self.name

    def timeout(self, settings: Settings) -> float:
        own = getattr(self._model, "request_timeout", None) if self._dialect != "openrouter" else None  # its is in ms
        return own if isinstance(own, int | float) and "timeout" not in settings.model_fields_set else settings.timeout


def has_turn_cap(settings: Settings) -> bool:
    """Whether the output cap is the method's own, which was meant for the reply and not for hidden reasoning."""
    return settings.output_cap is not None and settings.output_cap == MODES.get(settings.policy, {}).get("output_cap")


def culprit_of(request: ModelRequest, failure: Failure, settings: Settings, refused: set[str]) -> str | None:
    """The part of the request that the failure blames, or else the likeliest, if the request can do without it."""
    sent = set(request.parameters) | ({"cache"} if request.cached is not None else set[str]())
    if count_images(request.messages) and "images" not in refused:
        sent.add("images")
    if request.system and isinstance(request.messages[0], SystemMessage):
        sent.add("system")
    if settings.output_cap_field != "auto" or refused & set(CAP_FIELDS):
        sent -= set(CAP_FIELDS)  # a cap is renamed once, and never dropped
    named = (name for name, words in _DISPENSABLE.items() if name in sent and re.search(words, failure.wording))
    likely = (
        name for name in ("n", "response_format", "images", "cache") if name in sent and failure.kind == "rejected"
    )
    return next(named, None) or next(likely, None)


def count_images(messages: Sequence[BaseMessage]) -> int:
    blocks = (block for message in messages if isinstance(message.content, list) for block in message.content)
    return sum(isinstance(block, dict) and block.get("type") == "image_url" for block in blocks)


def _address(model: Any) -> str:
    """Without the credentials that a URL may hold."""
    holder = getattr(model, "root_client", model)
    url = urlsplit(str(getattr(holder, "base_url", None) or getattr(model, "anthropic_api_url", None) or ""))
    return url._replace(netloc=url.netloc.rpartition("@")[2], query="").geturl().rstrip("/")
