"""WebArena's task files, in the original format or webarena-verified's, with the sites' addresses filled in."""

import os
import random
import re
from pathlib import Path
from typing import Literal

from pydantic import AliasChoices, Field, TypeAdapter, field_validator

from ....errors import SetupError
from ....state import Record
from ..reading import read_json

SITES = ("SHOPPING", "SHOPPING_ADMIN", "REDDIT", "GITLAB", "MAP", "WIKIPEDIA", "HOMEPAGE")
_PLACEHOLDER = re.compile(rf"__({'|'.join(SITES)})__")
_ALL_TASKS, _PAPER_TASKS, _PAPER_SEED = 812, 100, 42


class Expected(Record):
    exact_match: str | None = None
    must_include: list[str] = []
    fuzzy_match: list[str] | Literal["N/A"] = []


class PageCheck(Record):
    url: str
    locator: str = ""
    prep_actions: list[str] = []
    required_contents: Expected


class Checks(Record):
    eval_types: list[Literal["string_match", "url_match", "program_html"]] = Field(min_length=1)
    reference_answers: Expected | None = None
    reference_url: str | None = None
    program_html: list[PageCheck] | None = None
    string_note: str = ""


class ArenaTask(Record):
    task_id: int
    intent: str
    sites: list[str]
    start_url: str = Field(validation_alias=AliasChoices("start_url", "start_urls"))
    require_login: bool = True
    storage_state: str | None = None
    intent_template_id: int | None = None
    eval: Checks | None  # None in webarena-verified's tasks, which only its own scorer can grade

    @field_validator("start_url", mode="before")
    @classmethod
    def _join(cls, value: str | list[str]) -> str:
        return " |AND| ".join(value) if isinstance(value, list) else value

    @field_validator("eval", mode="before")
    @classmethod
    def _skip_verified(cls, value: object) -> object:
        return None if isinstance(value, list) else value

    def with_addresses(self) -> "ArenaTask":
        return self.model_validate_json(_PLACEHOLDER.sub(lambda name: address(name[1]), self.model_dump_json()))


def address(site: str) -> str:
    """From WebArena's own environment variables, with or without BrowserGym's WA_ before them."""
    name = site.upper()
    url = (os.environ.get(name) or os.environ.get(f"WA_{name}") or "").strip().rstrip("/")
    if not re.fullmatch(r'https?://[^\s"\\]+', url):
        raise SetupError(f"Set {name} to the address of WebArena's {site.lower()} site, starting with http://.")
    return url


def account(site: str) -> tuple[str, str]:
    names = f"{site.upper()}_USER", f"{site.upper()}_PASSWORD"
    if not all(map(os.environ.get, names)):
        raise SetupError(f"Set {names[0]} and {names[1]} to the account on WebArena's {site} site.")
    return os.environ[names[0]], os.environ[names[1]]


def read_tasks(path: Path) -> list[ArenaTask]:
    """From one file of tasks, or from a folder with a file for each."""
    if not path.is_dir():
        return read_json(path, TypeAdapter(list[ArenaTask]), "a list of WebArena tasks")
    files = [file for file in path.glob("*.json") if file.stem.isdecimal()]
    tasks = [read_json(file, TypeAdapter(ArenaTask), "a WebArena task") for file in files]
    return sorted(tasks, key=lambda task: task.task_id)


def paper_sample() -> set[int]:
    ids = list(range(_ALL_TASKS))
    random.Random(_PAPER_SEED).shuffle(ids)
    return set(ids[:_PAPER_TASKS])
