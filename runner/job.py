"""A task as plain data, so that it can be stored with its run and sent to another process."""

from pydantic import JsonValue

from ..state import Record


class Job(Record):
    version: int = 1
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
