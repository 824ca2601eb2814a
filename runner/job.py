"""A task as plain data, so that it can be stored with its run and sent to another process."""

from collections.abc import Iterable
from typing import Literal

from pydantic import Field, JsonValue

from ..settings import resolve_settings
from ..state import Record

FORMAT_VERSION = 2


class Job(Record):
    version: int = Field(default=FORMAT_VERSION, le=FORMAT_VERSION)
    goal: str
    url: str | None = None
    data: dict[str, str] = {}
    secrets: list[str] = []  # names of environment variables, each with an optional "@origin"
    model: str | None = None  # None: OpenAI's default if a key or base URL is set, else embedded
    base_url: str | None = None
    mode: str = "adaptive"
    settings: dict[str, JsonValue] = {}
    knowledge: list[str] = []
    result_schema: dict[str, JsonValue] | None = None  # JSON Schema
    replay_of: str | None = None  # the folder of the run to repeat
    yes: bool = False
    browser: dict[str, JsonValue] = {}  # keywords of Browser
    concealed: dict[str, Literal["plain", "encoded"]] = {}  # the secrets taken out of its addresses, and their spelling

    @property
    def restraints(self) -> set[str]:
        """Those of the settings `read_only` and `dry_run` that are on."""
        settings = resolve_settings(self.mode, self.settings)
        return {name for name in ("read_only", "dry_run") if getattr(settings, name)}

    def restrained(self, names: Iterable[str]) -> "Job":
        return self.model_copy(update={"settings": self.settings | dict.fromkeys(names, True)})
