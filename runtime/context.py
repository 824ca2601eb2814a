"""What one call brings: who it is for, where it starts, and their secrets and login."""

import difflib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from types import MappingProxyType
from typing import Any, cast

from pydantic import TypeAdapter, ValidationError

from ..errors import SetupError
from ..state import Scope
from ..tools.secrets import NOWHERE, URL_PASSWORD, Secret, Vault, without_password
from ..world.elements import digest


@dataclass(frozen=True, kw_only=True)
class Context:
    """The graph's context: `agent.invoke(task, thread, context=Context(...))`.

    A run remembers all of it but `secrets` and `storage_state`, which reach no checkpoint.
    """

    start_url: str | None = None
    secrets: Mapping[str, str | Secret] | None = field(default=None, repr=False)
    storage_state: Mapping[str, Any] | list[dict[str, Any]] | str | os.PathLike[str] | None = field(
        default=None, repr=False
    )
    allowed_domains: Sequence[str] | None = None
    namespace: str | None = None


_NAMES = [each.name for each in fields(Context)]
_ADAPTER = TypeAdapter(Context)


def context_of(given: object) -> Context:
    """Inside a host graph the context is the host's, and may be of any class."""
    if isinstance(given, Context):
        given = {name: getattr(given, name) for name in _NAMES}
    if not isinstance(given, Mapping):
        return Context()
    values = {name: value for name, value in cast(Mapping[str, Any], given).items() if name in _NAMES}
    if isinstance(values.get("allowed_domains"), str):
        values["allowed_domains"] = [values["allowed_domains"]]
    try:
        return _ADAPTER.validate_python(values)
    except ValidationError as error:
        problem = error.errors()[0]
        raise SetupError(f"Bad {problem['loc'][0]} in the context: {problem['msg']}.") from None


def passed_on(given: object) -> object:
    """LangGraph would refuse a dict with keys of the app's own, which its tools may want."""
    if not isinstance(given, dict) or not (others := cast(dict[str, Any], given).keys() - _NAMES):
        return cast(object, given)
    for name in others:
        if similar := difflib.get_close_matches(name, _NAMES, n=1, cutoff=0.85):
            raise SetupError(f"Unknown key {name!r} in the context: did you mean {similar[0]!r}?")
    return MappingProxyType(cast(dict[str, Any], given))


def hider(context: Context, vault: Vault) -> Vault:
    """A vault for redacting alone, which needs no start URL."""
    password = without_password(context.start_url or "")[1]
    anywhere = NOWHERE.replace("//", f"//:{password}@") if password else NOWHERE
    return vault.extended(context.secrets or {}, anywhere) if context.secrets or password else vault


def scope_of(context: Context, vault: Vault, tool_url: str | None) -> Scope:
    redact = hider(context, vault).redact
    return Scope(
        start_url=context.start_url and redact(context.start_url),
        tool_url=tool_url and redact(tool_url),
        allowed_domains=None if context.allowed_domains is None else list(context.allowed_domains),
        namespace=context.namespace,
        secrets=sorted(context.secrets or {}),
        login="" if context.storage_state is None else digest(context.storage_state),
    )


def conflict(run: Scope, call: Scope) -> str | None:
    """The first thing that the call gives otherwise than the run had it. What it leaves out is no conflict."""
    names = ("namespace", "start_url", "allowed_domains")
    return next((name for name in names if getattr(call, name) not in (None, getattr(run, name))), None)


def completed(context: Context, run: Scope) -> Context:
    """The call's context, with what it leaves out as the run had it."""
    if missing := sorted(set(run.secrets) - set(context.secrets or {})):
        raise SetupError(
            f"Secrets are not stored, and this call lacks {', '.join(missing)}: "
            "pass context=Context(secrets=...) again."
        )
    if context.start_url is None and f"{{{{{URL_PASSWORD}}}}}" in (run.start_url or ""):
        raise SetupError("The password in a start URL is not stored: pass context=Context(start_url=...) again.")
    # The graph's own login must not stand in for the caller's.
    login: Any = {} if run.login and context.storage_state is None else context.storage_state
    return replace(
        context,
        start_url=context.start_url or run.start_url,
        storage_state=login,
        allowed_domains=run.allowed_domains,
        namespace=run.namespace,
    )
