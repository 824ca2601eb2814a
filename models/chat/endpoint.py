"""One chat model: how a single request is sent to it, and what it has turned out not to accept."""

import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast
from urllib.parse import urlsplit

from langchain_core.language_models import BaseChatModel, LanguageModelLike
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langchain_core.outputs import ChatGeneration
from langchain_core.runnables import RunnableConfig, ensure_config
from langchain_core.runnables.config import merge_configs
from langgraph.constants import TAG_NOSTREAM
from pydantic import SecretStr

from ...settings import Settings
from .failures import Failure

# What a request can do without, and how a refusal names it.
_DISPENSABLE = {
    "images": r"image|vision|multi-?modal|content\W+must be a string",
    "n": r"(?<![\w\\])n\b|candidate_?count|multiple (candidates|choices|completions)|one completion choice",
    "top_p": r"top_p",
    "temperature": r"temperature",
    "response_format": r"response_?format|json_?schema|json mode|structured output|guided|grammar",
    "stop": r"\bstop\b",
    "system": r"system (role|message|prompt)|developer instruction|roles must alternate|support 'system'",
    "max_tokens": r"max_tokens",
    "max_completion_tokens": r"max_completion_tokens",
}
_CAP_FIELDS = ("max_tokens", "max_completion_tokens")


@dataclass(frozen=True, kw_only=True)
class ModelRequest:
    role: str
    messages: Sequence[BaseMessage]
    parameters: dict[str, Any]  # by their names in OpenAI's API
    timeout: float
    system: bool = True  # whether a system message may be sent as one


class Endpoint:
    def __init__(self, model: LanguageModelLike) -> None:
        self._model: Any = _without_retries(model)
        self._is_openai = hasattr(self._model, "root_client") and isinstance(model, BaseChatModel)
        self._completions = self._is_openai and not self._model.use_responses_api
        self._lock = threading.Lock()
        names = (getattr(model, field, None) for field in ("model_name", "model", "model_id", "deployment_name"))
        self.name = next((name for name in names if name and isinstance(name, str)), type(model).__name__)
        address = urlsplit(str(getattr(getattr(model, "root_client", None), "base_url", "")))
        self.address = address._replace(netloc=address.netloc.rpartition("@")[2], query="").geturl().rstrip("/")
        self.answered = False
        self.faults: list[str] = []  # refusals of the key, the model or the quota
        self.room: int | None = None  # the characters that fit, once a prompt has overflowed
        self.refused: set[str] = set()
        if not self._completions:
            self.refused |= {"n", "response_format"} | ({"stop"} if self._is_openai else set[str]())
        if getattr(model, "streaming", False):
            self.refused.add("n")
        profile: dict[str, Any] = getattr(model, "profile", None) or {}
        if profile.get("temperature") is False:
            self.refused |= {"temperature", "top_p"}

    def parameters(self, wanted: dict[str, Any], settings: Settings, refused: set[str]) -> dict[str, Any]:
        """What was wanted, less what is refused. The model's own sampling stands, unless variety is needed."""
        own = {name: getattr(self._model, name, None) for name in ("temperature", "top_p")}
        own = {name: value for name, value in own.items() if value is not None}
        chosen = own | wanted if wanted.get("temperature") else wanted | own
        chosen = {name: value for name, value in chosen.items() if value is not None and name not in refused}
        cap = settings.output_cap or getattr(self._model, "max_tokens", None)
        return chosen | {self._cap_field(settings, refused): cap} if cap else chosen

    def _cap_field(self, settings: Settings, refused: set[str]) -> str:
        if settings.output_cap_field != "auto":
            return settings.output_cap_field
        # Other servers may ignore the new name in silence, while one that dislikes the old name says so.
        host = urlsplit(self.address).hostname or ""
        order = _CAP_FIELDS[::-1] if host.endswith((".openai.com", ".azure.com")) else _CAP_FIELDS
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
        """One message for each sample that came back."""
        messages = list(request.messages) if request.system else _without_system(request.messages)
        own = RunnableConfig(tags=[TAG_NOSTREAM], metadata={"sira_role": request.role}, run_name=request.role)
        config = merge_configs(ensure_config(), own)
        parameters = dict(request.parameters)
        stop = parameters.pop("stop", None)
        if not isinstance(self._model, BaseChatModel):
            reply = self._model.invoke(messages, config)
            return [reply if isinstance(reply, AIMessage) else AIMessage(str(reply))]
        cap = next((parameters[name] for name in _CAP_FIELDS if name in parameters), None)
        fields: dict[str, Any] = {name: parameters.pop(name, None) for name in ("temperature", "top_p")}
        options: dict[str, Any] = {}
        if self._is_openai:
            # Through extra_body LangChain does not rename the cap, and the SDK leaves the parsing to us.
            body: dict[str, Any] = {
                **(parameters if self._completions else {}),
                **(cast(Any, self._model).extra_body or {}),
            }
            fields |= {"n": None, "max_tokens": None if self._completions else cap}
            options = {"extra_body": body | settings.extra_body, "timeout": request.timeout}
        elif cap:
            fields |= dict.fromkeys(("max_tokens", "max_output_tokens", "num_predict"), cap)
        result = _changed(self._model, fields).generate(
            [messages],
            stop=stop,
            callbacks=config.get("callbacks"),
            tags=config.get("tags"),
            metadata=config.get("metadata"),
            run_name=request.role,
            **options,
        )
        return [cast(AIMessage, cast(ChatGeneration, generation).message) for generation in result.generations[0]]

    def timeout(self, settings: Settings) -> float:
        own = getattr(self._model, "request_timeout", None)
        return own if isinstance(own, int | float) and "timeout" not in settings.model_fields_set else settings.timeout


def culprit_of(request: ModelRequest, failure: Failure, settings: Settings, refused: set[str]) -> str | None:
    """The part of the request that the failure blames, or else the likeliest, if the request can do without it."""
    sent = set(request.parameters)
    if count_images(request.messages) and "images" not in refused:
        sent.add("images")
    if request.system and isinstance(request.messages[0], SystemMessage):
        sent.add("system")
    if settings.output_cap_field != "auto" or refused & set(_CAP_FIELDS):
        sent -= set(_CAP_FIELDS)  # a cap is renamed once, and never dropped
    named = (name for name, words in _DISPENSABLE.items() if name in sent and re.search(words, failure.wording))
    likely = (name for name in ("n", "response_format", "images") if name in sent and failure.kind == "rejected")
    return next(named, None) or next(likely, None)


def count_images(messages: Sequence[BaseMessage]) -> int:
    blocks = (block for message in messages if isinstance(message.content, list) for block in message.content)
    return sum(isinstance(block, dict) and block.get("type") == "image_url" for block in blocks)


def _without_retries(model: LanguageModelLike) -> LanguageModelLike:
    """A copy that sends each request once, so that every request is counted."""
    if not isinstance(model, BaseChatModel):
        return model
    update: dict[str, Any] = {"max_retries": 1 if "Google" in type(model).__name__ else 0}  # Google counts tries
    if hasattr(root := getattr(model, "root_client", None), "with_options"):
        client = cast(Any, root).with_options(max_retries=0)
        update |= {"root_client": client, "client": client.chat.completions}
        # A host that streams tokens would switch streaming on, which merges samples and can lose the usage.
        update["disable_streaming"] = not getattr(model, "streaming", False)
    copy = _changed(model, update)
    for name in list(vars(copy)) if copy is not model else []:
        if isinstance(getattr(type(copy), name, None), cached_property):  # a client built with the old setting
            delattr(copy, name)
    return copy


def _changed(model: BaseChatModel, fields: dict[str, Any]) -> BaseChatModel:
    """The user's object is never altered. It is copied only if need be, since a model may keep state."""
    known = type(model).model_fields
    update = {name: value for name, value in fields.items() if name in known and getattr(model, name) != value}
    return model.model_copy(update=update) if update else model


def _without_system(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    if len(messages) < 2 or not isinstance(messages[0], SystemMessage):
        return list(messages)
    system, first, *rest = messages
    if isinstance(first.content, str):
        return [HumanMessage(f"{system.text}\n\n{first.content}"), *rest]
    return [HumanMessage([{"type": "text", "text": system.text}, *first.content]), *rest]
