"""Finding the chat models inside `bind`, `with_config`, `with_retry` and `with_fallbacks`."""

from dataclasses import dataclass, field, replace
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableBinding, RunnableConfig, RunnableWithFallbacks
from langchain_core.runnables.config import merge_configs
from langchain_core.runnables.retry import RunnableRetry


@dataclass(frozen=True)
class Unwrapped:
    model: Any
    arguments: dict[str, Any] = field(default_factory=dict[str, Any])
    config: RunnableConfig = field(default_factory=RunnableConfig)
    yields_on: tuple[type[BaseException], ...] = ()  # the errors on which the next model is asked


def unwrap(model: Any) -> list[Unwrapped]:
    """In the order in which they are tried. Each then gets a request made for it, and each request is counted."""
    return _unwrap(Unwrapped(model))


def _unwrap(outer: Unwrapped) -> list[Unwrapped]:
    model: Any = outer.model
    kind: type[Any] = outer.model.__class__
    if issubclass(kind, RunnableWithFallbacks):
        yields_on = (*outer.yields_on, *model.exceptions_to_handle)
        return [inner for each in model.runnables for inner in _unwrap(replace(outer, model=each, yields_on=yields_on))]
    if issubclass(kind, RunnableBinding | RunnableRetry) and not model.config_factories:
        config = merge_configs(model.config, outer.config)
        return _unwrap(replace(outer, model=model.bound, arguments=model.kwargs | outer.arguments, config=config))
    if issubclass(kind, BaseChatModel):
        fields = {name: value for name, value in outer.arguments.items() if name in kind.model_fields}
        arguments = {name: value for name, value in outer.arguments.items() if name not in fields}
        return [replace(outer, model=changed(model, fields), arguments=arguments)]
    return [outer]


def changed(model: BaseChatModel, fields: dict[str, Any]) -> BaseChatModel:
    """The user's object is never altered. It is copied only if need be, since a model may keep state."""
    known = type(model).model_fields
    update = {name: value for name, value in fields.items() if name in known and getattr(model, name) != value}
    return model.model_copy(update=update) if update else model
