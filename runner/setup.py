"""From a job's plain data to the objects that `create_sira` takes."""

import os
from pathlib import Path
from typing import Any

from ..errors import SetupError
from ..models.choice import EMBEDDED, default_model, reasoner_for
from ..settings import resolve_settings
from ..tools.browser import Browser
from ..tools.secrets import Secret
from .database import fetch_run
from .job import Job
from .replay.reasoner import Replayer
from .replay.script import load_script


def agent_arguments(job: Job) -> dict[str, Any]:
    resolve_settings(job.mode, job.settings)  # the quickest mistake to report comes first
    arguments: dict[str, Any] = {
        "environment": browser_from(job.url, job.secrets, job.browser),
        "mode": job.mode,
        "settings": job.settings,
        "knowledge": job.knowledge,
        "approve": _approve_all if job.yes else None,
    }
    if job.result_schema is not None:
        from ..models.chat.json_schema import schema_model

        arguments["response_format"] = schema_model(job.result_schema)
    if job.replay_of:
        fetch_run(Path(job.replay_of).name)
        script = load_script(Path(job.replay_of), job.data)
        return {**arguments, "model": Replayer(script, lambda: reasoner_for(model_of(job)))}
    return {**arguments, "model": model_of(job)}


def browser_from(url: str | None, secrets: list[str], keywords: dict[str, Any]) -> Browser:
    """The secrets and `basic_auth` name environment variables."""
    if auth := keywords.get("basic_auth"):
        (secret,) = _secrets([auth]).values()
        keywords = keywords | {"basic_auth": secret}
    return Browser(url, secrets=_secrets(secrets), **keywords)


def model_of(job: Job) -> Any:
    """The `model` argument of `create_sira`."""
    name = job.model or default_model(job.base_url)
    if name == EMBEDDED:
        return name
    from ..models.chat import chat_model

    return chat_model(name, job.base_url)


def _secrets(specs: list[str]) -> dict[str, Secret]:
    origins: dict[str, list[str]] = {}
    for name, _, origin in (spec.partition("@") for spec in specs):
        if "=" in name:
            raise SetupError("--secret takes the name of an environment variable, not a value.")
        if name not in os.environ:
            raise SetupError(f"The secret {name} is not set: put its value in an environment variable of that name.")
        origins.setdefault(name, []).extend([origin] if origin else [])
    return {name: Secret(os.environ[name], allowed) for name, allowed in origins.items()}


def _approve_all(request: object) -> bool:
    return True
