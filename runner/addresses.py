"""A job's addresses without the secrets and passwords in them, as they are stored, and with them again."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from langgraph.store.base import BaseStore

from ..archive import Archive
from ..errors import SetupError
from ..formats import check_stored_version
from ..tools.secrets import NOWHERE, URL_PASSWORD, Secret, Vault, without_password
from .job import Job

FORMAT_VERSION = 1
_FILE = "passwords.json"
_PASSWORDS = {
    "url": URL_PASSWORD,
    "base_url": "BASE_URL_PASSWORD",
    "proxy": "PROXY_PASSWORD",
    "cdp_url": "CDP_URL_PASSWORD",
}


def hider_of(job: Job) -> Vault:
    """Hides those of the job's secrets that are set in this process."""
    names = [spec.partition("@")[0] for spec in job.secrets]
    return Vault({name: Secret(os.environ[name], [NOWHERE]) for name in names if os.environ.get(name, "").strip()})


def concealed(job: Job) -> tuple[Job, dict[str, str]]:
    """The job with placeholders in its addresses, and the passwords among them that no variable holds."""
    vault, marks, passwords, addresses = hider_of(job), dict(job.concealed), dict[str, str](), _addresses(job)
    for key, given in addresses.items():
        address = vault.redact(given)
        for name in vault.names:
            # Never a placeholder that came with the address: that one is filled in only at the secret's origins.
            if _placeholder(name) in address and _placeholder(name) not in given:
                marks[name] = "plain" if os.environ[name] in given else "encoded"
        addresses[key], password = without_password(address, _PASSWORDS[key])
        if password:
            marks[_PASSWORDS[key]], passwords[_PASSWORDS[key]] = "plain", password
    return _with(job, addresses, marks), passwords


def restored(job: Job, passwords: Mapping[str, str] | None = None) -> Job:
    """From the passwords that were kept, or else from variables of the same names."""
    values, addresses = {**os.environ, **(passwords or {})}, _addresses(job)
    for key in addresses:
        for name, spelling in reversed(job.concealed.items()):  # a password may hold a secret
            if _placeholder(name) not in addresses[key]:
                continue
            if name not in values:
                raise SetupError(
                    f"The run's {key} was stored without its secret: put that in the environment variable {name}."
                )
            value = values[name] if spelling == "plain" else quote(values[name], safe="")
            is_password = name == _PASSWORDS[key]
            addresses[key] = addresses[key].replace(_placeholder(name), _in_login(value) if is_password else value)
    return _with(job, addresses, {})


class KeptPasswords:
    """Like its login, they stay with a run until it ends, so that any process can go on with it."""

    def __init__(self, run_id: str, store: BaseStore | None) -> None:
        self._archive = Archive(store, "runs", run_id)

    def read(self) -> dict[str, str]:
        text = self._archive.read(_FILE) or ""
        check_stored_version(text, FORMAT_VERSION, self._archive.folder / _FILE)
        with suppress(ValueError, LookupError, TypeError):  # then their variables are asked for
            return dict(json.loads(text)["passwords"])
        return {}

    def keep(self, passwords: Mapping[str, str]) -> None:
        if passwords:
            self._archive.write(_FILE, json.dumps({"version": FORMAT_VERSION, "passwords": passwords}))

    def forget(self) -> None:
        self._archive.remove(_FILE)


def _addresses(job: Job) -> dict[str, str]:
    given = {**job.browser, "url": job.url, "base_url": job.base_url}
    return {key: address for key in _PASSWORDS if isinstance(address := given.get(key), str)}


def _with(job: Job, addresses: Mapping[str, str], marks: Mapping[str, str]) -> Job:
    own: dict[str, Any] = {key: address for key, address in addresses.items() if key not in job.browser}
    browser = job.browser | {key: address for key, address in addresses.items() if key in job.browser}
    return job.model_copy(update={**own, "browser": browser, "concealed": marks})


def _in_login(password: str) -> str:
    return re.sub(r"[/?#\\]", lambda match: quote(match[0], safe=""), password)


def _placeholder(name: str) -> str:
    return f"{{{{{name}}}}}"
