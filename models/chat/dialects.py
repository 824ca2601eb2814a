"""How each provider's LangChain package takes a request, and sends it exactly once."""

from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace
from typing import Any, Literal, cast

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langchain_core.outputs import ChatGeneration
from langchain_core.runnables import RunnableConfig

from .wrappers import changed

# "completions" and "responses" are OpenAI's two APIs. An "opaque" runnable takes nothing but messages.
Dialect = Literal[
    "completions", "responses", "anthropic", "google", "ollama", "bedrock", "openrouter", "other", "opaque"
]

CAP_FIELDS = ("max_tokens", "max_completion_tokens")
_CLASSES: dict[str, Dialect] = {
    "ChatAnthropic": "anthropic",
    "ChatGoogleGenerativeAI": "google",
    "ChatOllama": "ollama",
    "ChatBedrockConverse": "bedrock",
    "ChatOpenRouter": "openrouter",
}
_OLLAMA_CONTEXT = 16_384  # its own default can be 4,096, past which it drops the prompt's start in silence
_is_ours: ContextVar[bool] = ContextVar("sira_request", default=False)


@dataclass(frozen=True, kw_only=True)
class ModelRequest:
    role: str
    messages: Sequence[BaseMessage]
    parameters: dict[str, Any]  # by their names in OpenAI's API
    timeout: float
    system: bool = True  # whether a system message may be sent as one
    cached: Sequence[int] | None = None  # the messages that end a prefix worth caching; None leaves it to the provider


def dialect_of(model: Any, arguments: dict[str, Any]) -> Dialect:
    if not isinstance(model, BaseChatModel):
        return "opaque"
    if hasattr(model, "root_client"):
        # The package also picks Responses by the model's name and by some arguments.
        chooses = getattr(model, "_use_responses_api", None)
        return "responses" if chooses and chooses(getattr(model, "model_kwargs", {}) | arguments) else "completions"
    names = [kind.__name__ for kind in type(model).__mro__ if kind.__name__ in _CLASSES]
    return _CLASSES[names[0]] if names else "other"


def prepared(model: Any, dialect: Dialect) -> Any:
    """A copy that sends each request once, so that every request is counted."""
    if dialect == "opaque":
        return model
    update: dict[str, Any] = {"max_retries": 1 if "Google" in type(model).__name__ else 0}  # Google counts tries
    if hasattr(root := getattr(model, "root_client", None), "with_options"):
        client = cast(Any, root).with_options(max_retries=0)
        update |= {"root_client": client, "client": client.chat.completions}
    if dialect != "other":
        # A host that streams tokens would switch streaming on, which merges samples and can lose the usage.
        update["disable_streaming"] = not getattr(model, "streaming", False)
    if dialect == "ollama":
        update["num_ctx"] = model.num_ctx or _OLLAMA_CONTEXT
    if events := getattr(getattr(getattr(model, "client", None), "meta", None), "events", None):
        events.register_first("needs-retry.bedrock-runtime", _veto_retry, unique_id="sira")
    copy = changed(model, update)
    for name in list(vars(copy)) if copy is not model else []:
        if isinstance(getattr(type(copy), name, None), cached_property):  # a client built with the old setting
            delattr(copy, name)
    return copy


def _veto_retry(**_: object) -> bool | None:
    """A boto3 client cannot be copied with other retries. The hook leaves its owner's own requests alone."""
    return False if _is_ours.get() else None


def send(
    model: Any, dialect: Dialect, request: ModelRequest, arguments: dict[str, Any], config: RunnableConfig
) -> list[AIMessage]:
    """One message for each sample that came back. It runs in a context of its own."""
    messages = [
        _marked(message, dialect) if index in (request.cached or ()) else message
        for index, message in enumerate(request.messages)
    ]
    messages = messages if request.system else _without_system(messages)
    if dialect == "opaque":
        reply = model.invoke(messages, config, **arguments)
        return [reply if isinstance(reply, AIMessage) else AIMessage(str(reply))]
    _is_ours.set(True)
    fields, options = _translated(model, dialect, request, arguments)
    bodies: list[Any] = []
    is_lossy = hasattr(model, "azure_endpoint") or "n" in request.parameters
    if dialect == "completions" and is_lossy and not model.streaming:
        fields["client"] = _recording(model.client, bodies)
    try:
        result = changed(model, fields).generate(
            [messages],
            callbacks=config.get("callbacks"),
            tags=config.get("tags"),
            metadata=config.get("metadata"),
            run_name=request.role,
            **options,
        )
    except ValueError as error:
        if bodies and "content filter" in str(error):
            return _filtered(bodies[-1].http_response.json())
        raise
    replies = [cast(AIMessage, cast(ChatGeneration, generation).message) for generation in result.generations[0]]
    for reply in replies[:1] if bodies else []:
        reply.response_metadata |= _served_by(bodies[-1].http_response.json())
    return replies


def _translated(
    model: Any, dialect: Dialect, request: ModelRequest, arguments: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The model's fields to change, and the call's options."""
    rest = dict(request.parameters)
    cap = next((rest[name] for name in CAP_FIELDS if name in rest), None)
    fields: dict[str, Any] = {name: rest.pop(name, None) for name in ("temperature", "top_p")}
    options: dict[str, Any] = {"stop": rest.pop("stop", None)}
    if effort := rest.pop("reasoning_effort", None):
        fields["reasoning_effort"] = effort
    if dialect != "completions" and (schema := rest.get("response_format")):
        options |= {"format": schema["json_schema"]["schema"]} if dialect == "ollama" else {"response_format": schema}
    if dialect in ("completions", "responses"):
        # Through extra_body LangChain does not rename the cap, and the SDK leaves the parsing to us.
        body = rest if dialect == "completions" else {}
        fields |= {"n": None, "max_tokens": None if dialect == "completions" else cap}
        body |= _cache_options(model, request, arguments) | (model.extra_body or {}) | arguments.get("extra_body", {})
        return fields, options | {"timeout": request.timeout} | arguments | {"extra_body": body}
    if cap:
        fields |= dict.fromkeys(("max_tokens", "max_output_tokens", "num_predict"), cap)
    if dialect == "google":
        fields["n"] = rest.get("n", 1)
    if dialect == "openrouter":
        options["retries"] = None  # with max_retries=0 its SDK's own apply
    return fields, options | arguments


def _cache_options(model: Any, request: ModelRequest, arguments: dict[str, Any]) -> dict[str, Any]:
    """Left to itself OpenAI writes the whole prompt to its cache, for a fee, and no later step starts with it."""
    if request.cached is None:
        return {}
    own: dict[str, Any] = {**model.model_kwargs, **arguments}
    own = {"prompt_cache_options": getattr(model, "prompt_cache_options", None), **own}
    options = {"prompt_cache_options": {"mode": "explicit"}, "prompt_cache_key": f"sira-{request.role}"}
    return {name: value for name, value in options.items() if own.get(name) is None}


def _marked(message: BaseMessage, dialect: Dialect) -> BaseMessage:
    content: list[Any] = [message.content] if isinstance(message.content, str) else message.content
    blocks: list[Any] = [{"type": "text", "text": block} if isinstance(block, str) else block for block in content]
    if dialect == "bedrock":
        blocks.append({"cachePoint": {"type": "default"}})
    elif dialect == "anthropic":
        blocks[-1] = blocks[-1] | {"cache_control": {"type": "ephemeral"}}
    else:
        blocks[-1] = blocks[-1] | {"prompt_cache_breakpoint": {"mode": "explicit"}}
    return message.model_copy(update={"content": blocks})


def _without_system(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    if len(messages) < 2 or not isinstance(messages[0], SystemMessage):
        return list(messages)
    system, first, *rest = messages
    if isinstance(first.content, str):
        return [HumanMessage(f"{system.text}\n\n{first.content}"), *rest]
    return [HumanMessage([{"type": "text", "text": system.text}, *first.content]), *rest]


def _recording(client: Any, responses: list[Any]) -> Any:
    """LangChain drops the model and tier of a reply with several samples, and all of one that Azure filtered."""

    def create(**payload: Any) -> Any:
        responses.append(client.with_raw_response.create(**payload))
        return responses[-1]

    return SimpleNamespace(create=client.create, with_raw_response=SimpleNamespace(create=create))


def _served_by(body: dict[str, Any]) -> dict[str, Any]:
    about = {"model_name": body.get("model"), "service_tier": body.get("service_tier")}
    return {name: value for name, value in about.items() if value}


def _filtered(body: dict[str, Any]) -> list[AIMessage]:
    used: dict[str, Any] = body.get("usage") or {}
    details: dict[str, Any] = used.get("prompt_tokens_details") or {}
    usage = {
        "input_tokens": used.get("prompt_tokens", 0),
        "output_tokens": used.get("completion_tokens", 0),
        "total_tokens": used.get("total_tokens", 0),
        "input_token_details": {
            "cache_read": details.get("cached_tokens") or 0,
            "cache_creation": details.get("cache_write_tokens") or 0,
        },
    }
    return [
        AIMessage(
            choice.get("message", {}).get("content") or "",
            response_metadata=choice | _served_by(body),
            usage_metadata=usage,
        )
        for choice in body["choices"]
    ]
