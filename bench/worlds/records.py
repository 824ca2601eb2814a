"""An episode's file: its chat turns, then one object that says how it went."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from ...errors import SetupError
from ...files import read_text, write_atomically
from ...formats import check_stored_version

FORMAT_VERSION = 1
_LARGEST = 50_000_000
_EPISODE_FILE = re.compile(r"(?:.+_)?\d+\.json")


class ChatTurn(BaseModel):
    role: str
    content: str | None = ""


class Sampling(BaseModel):
    """What the policy's requests carried. None was not sent."""

    temperature: float | None = None
    max_completion_tokens: int | None = None


class Ending(BaseModel):
    """The paper's fields, then ours. The defaults are for the paper's own files."""

    steps: int
    reward: bool | float | None = None
    finished: bool = True
    success: bool
    terminate_reason: str | None = None
    error: str | None = None
    gated_steps: int = 0
    query_steps: int = 0
    walle_rejections: int = 0
    max_steps: int | None = None
    reward_trace: list[float] = []

    version: int = FORMAT_VERSION
    trial: str | None = None
    run_id: str = ""
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    sampling: Sampling | None = None  # None if no request was answered, and in the first release


@dataclass(frozen=True)
class Played:
    turns: list[ChatTurn]
    ending: Ending

    def save(self, path: Path) -> None:
        write_atomically(path, json.dumps([part.model_dump() for part in (*self.turns, self.ending)], indent=1))

    @classmethod
    def load(cls, path: Path) -> "Played":
        text = read_text(path, _LARGEST)
        try:
            *turns, ending = json.loads(text)
            check_stored_version(json.dumps(ending), FORMAT_VERSION, path)
            return cls(TypeAdapter(list[ChatTurn]).validate_python(turns), Ending.model_validate(ending))
        except SetupError:
            raise
        except (ValueError, TypeError, ValidationError):
            raise SetupError(f"{path} is not an episode: delete it, and it will be played again.") from None


def is_episode_file(name: str) -> bool:
    return bool(_EPISODE_FILE.fullmatch(name)) and not name.startswith(".")


def read_folder(folder: Path) -> list[Played]:
    return [Played.load(path) for path in sorted(folder.iterdir()) if is_episode_file(path.name)]
