"""From what the user gave to a chat model for each role."""

import os
from collections.abc import Mapping
from typing import Any, cast
from urllib.parse import urlsplit

from langchain_core.language_models import BaseChatModel, LanguageModelLike
from langchain_core.runnables import Runnable
from pydantic import SecretStr

from ...errors import SetupError
from ..default import DEFAULT_CHAT_MODEL, UNNAMED

Model = str | LanguageModelLike
Models = Model | Mapping[str, Model]

# Each role, and the roles whose model it takes before the default one.
ROLES: dict[str, tuple[str, ...]] = {
    "encoder": (),
    "policy": (),
    "cluster": ("policy",),
    "memory": (),
    "world_model": (),
    "critic": (),
    "actor": (),
    "instructor": ("world_model", "policy"),
    "verifier": ("critic",),
    "extractor": (),
    "formatter": ("extractor",),
}


def models_by_role(models: Models) -> dict[str, LanguageModelLike]:
    given = dict(models) if isinstance(models, Mapping) else {"default": models}
    for role in given:
        if role != "default" and role not in ROLES:
            raise SetupError(f"Unknown model role {role!r}: choose from default, {', '.join(ROLES)}.")
    if "default" not in given:
        raise SetupError('A mapping of models needs a "default" entry, for the roles that it does not name.')
    named = {model: chat_model(model) for model in given.values() if isinstance(model, str)}
    built = {role: named[model] if isinstance(model, str) else _checked(model) for role, model in given.items()}
    return {
        role: next(built[name] for name in (role, *stand_ins, "default") if name in built)
        for role, stand_ins in ROLES.items()
    }


def _checked(model: object) -> LanguageModelLike:
    if not isinstance(model, Runnable):
        raise SetupError(f"A {type(model).__name__} is not a model: give a LangChain chat model or 'openai:NAME'.")
    return cast(LanguageModelLike, model)


def chat_model(name: str, base_url: str | None = None) -> BaseChatModel:
    """`provider:model`, or a bare name on OpenAI or on the OpenAI-compatible server at the base URL."""
    name = name.strip()
    provider, colon, model = name.partition(":")
    if not name or (colon and not model):
        raise SetupError(f"The model name {name!r} is incomplete: give one such as openai:{DEFAULT_CHAT_MODEL}.")
    address = base_url or os.environ.get("OPENAI_BASE_URL") or os.environ.get("OPENAI_API_BASE")
    if name == UNNAMED:
        default = _openai(DEFAULT_CHAT_MODEL, address)
        if not address or _host(address) == "api.openai.com":
            return default
        return default.model_copy(update={"profile": {}, "metadata": {UNNAMED: True}})
    if not colon or provider == "ft":  # OpenAI's fine-tuned models
        return _openai(name, address)
    if provider == "openai":
        return _openai(model, address)
    # "mistral:7b" and "deepseek:r1" are names on a local server, too.
    try:
        return _other_provider(provider, model, base_url)
    except (LookupError, ImportError) as error:
        if address and (isinstance(error, LookupError) or model[0].isdigit() or model == "latest"):
            return _openai(name, address)
        raise SetupError(str(error)) from None


def _openai(name: str, base_url: str | None) -> BaseChatModel:
    from langchain_openai import ChatOpenAI  # takes seconds to import

    key = os.environ.get("OPENAI_API_KEY", "").strip()
    if not key and (not base_url or _host(base_url) == "api.openai.com"):
        raise SetupError(f"The model {name} needs a key: set OPENAI_API_KEY, or give the base URL of your own server.")
    if not key.isascii() or not key.isprintable():
        raise SetupError("OPENAI_API_KEY holds a character that no key has: copy it again.")
    if base_url and not _host(base_url):
        raise SetupError(f"The base URL {base_url!r} is not a web address such as http://localhost:11434/v1.")
    return ChatOpenAI(model=name, base_url=base_url or None, api_key=SecretStr(key or "none"), max_retries=0)


def _host(url: str) -> str | None:
    try:
        parts = urlsplit(url)
        return parts.hostname if parts.scheme in ("http", "https") and parts.port != 0 else None
    except ValueError:
        return None


def _other_provider(provider: str, model: str, base_url: str | None) -> BaseChatModel:
    from langchain.chat_models import init_chat_model

    options: dict[str, Any] = {"base_url": base_url} if base_url else {}
    try:
        return cast(BaseChatModel, init_chat_model(model, model_provider=provider, **options))
    except ImportError as error:
        raise ImportError(f"Cannot load {provider}:{model}. {' '.join(str(error).split())}") from None
    except Exception as error:
        if str(error).startswith("Unsupported"):
            message = (
                f"Unknown provider {provider!r}: for a model named {provider}:{model}, give its server's base URL."
            )
            raise LookupError(message) from None
        # pydantic would print the arguments, and a key may be among them.
        reason = " ".join(str(error).partition("[type=")[0].split())
        raise SetupError(f"Cannot set up {provider}:{model}: {reason[:300]}") from None
