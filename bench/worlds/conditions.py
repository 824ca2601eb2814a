"""The paper's conditions as settings, and the folder name that settings earn."""

import re
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from ...errors import SetupError
from ...settings import Settings

_BELIEF = {"belief": "query", "belief_view": "probabilities", "prior": "paper", "gate": "off"}

# Name -> its folder on ALFWorld, and its settings.
CONDITIONS: dict[str, tuple[str, dict[str, str]]] = {
    "original": ("original", {"belief": "off", "gate": "off"}),
    "belief": ("wm", _BELIEF),
    "wall-e": ("walle", {"belief": "off", "gate": "paper"}),
    "bb-wm": ("wm_walle", {**_BELIEF, "gate": "paper"}),
    "memory": ("wm_det", {**_BELIEF, "belief_view": "seen"}),
    "belief-noprob": ("wm_no_prob", {**_BELIEF, "belief_view": "candidates"}),
    "push": ("wm_push", {**_BELIEF, "belief": "push"}),
    "push-wall-e": ("wm_push_walle", {**_BELIEF, "belief": "push", "gate": "paper"}),
    "ours": ("ours", {**_BELIEF, "belief": "push", "prior": "learned", "gate": "learned"}),
}
_ORACLE_FOLDERS = {"walle": "walle_oracle", "wm_walle": "walle_oracle_wm", "wm_push_walle": "wm_push_walle_oracle"}
_ALIASES = {
    "regular": "original",
    "walle_oracle": "wall-e",
    "walle_wm": "bb-wm",
    "walle_oracle_wm": "bb-wm",
    "wm_push_walle_oracle": "push-wall-e",
    "noprob": "belief-noprob",
}


class Choices(BaseModel):
    """The keys of --set that belong to the benchmark and not to the agent."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    condition: list[str] = []
    placement: Literal["original", "zipf"] = "original"
    tag: str | None = None
    families: list[str] = []
    per_task: int | None = Field(None, ge=1)
    override: bool = False

    @field_validator("condition", "families", mode="before")
    @classmethod
    def _split_commas(cls, value: object) -> object:
        return [name.strip() for name in value.split(",") if name.strip()] if isinstance(value, str) else value


def split_choices(given: Mapping[str, Any]) -> tuple[Choices, dict[str, Any]]:
    try:
        choices = Choices.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        raise SetupError(f"Bad value {problem['input']!r} for {problem['loc'][0]}: {problem['msg']}.") from None
    return choices, {name: value for name, value in given.items() if name not in Choices.model_fields}


def condition_named(name: str) -> str:
    """By the paper's name or by its folder's, in any case and with any punctuation."""
    names = {**{folder: key for key, (folder, _) in CONDITIONS.items()}, **_ALIASES, **{key: key for key in CONDITIONS}}
    spelled = {re.sub("[^a-z]", "", alias): key for alias, key in names.items()}
    if (key := spelled.get(re.sub("[^a-z]", "", name.lower()))) is None:
        raise SetupError(f"Unknown condition {name!r}: choose from {', '.join(CONDITIONS)}.")
    return key


def uses_oracle(world: str, settings: Settings) -> bool:
    return settings.gate == "paper" and world != "alfworld"


def permutation(world: str, settings: Settings) -> str:
    values = settings.model_dump()
    oracle = uses_oracle(world, settings)
    for folder, wanted in CONDITIONS.values():
        if all(values[name] == value for name, value in wanted.items()):
            return (
                _ORACLE_FOLDERS[folder]
                if oracle
                else "regular"
                if (world, folder) == ("sciworld", "original")
                else folder
            )
    belief = "no_belief" if settings.belief == "off" else f"{settings.belief}_{settings.belief_view}_{settings.prior}"
    return f"{belief}_gate_{'oracle' if oracle else settings.gate}"
