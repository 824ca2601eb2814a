"""Independent settings, and the modes that are presets of them."""

import difflib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import platformdirs
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from .errors import SetupError
from .state import Source


class Settings(BaseModel):
    """The defaults are the `adaptive` mode."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    # Thinking
    encoder: Literal["merged", "separate"] = "merged"
    policy: Literal["commands", "intentions", "instruct", "react", "reflact"] = "commands"
    proposals: int = Field(default=1, ge=1)
    candidates: int = Field(default=4, ge=1)
    simulate: Literal["never", "contested", "always"] = "contested"
    margin: float = Field(default=0.25, ge=0, le=1)
    sources: tuple[Source, ...] = ("rules", "experience", "rehearsal", "preview", "belief", "imagination")
    preview: bool = True
    critic: Literal["joint", "sampled"] = "joint"
    critic_samples: int = Field(default=1, ge=1)
    policy_weight: float = Field(default=0.4, ge=0, le=1)
    search: Literal["best_first", "depth_first"] = "best_first"
    depth: int = Field(default=1, ge=1)
    expansions: int = Field(default=10, ge=1)
    verify: bool = True
    rows: bool = False
    turn_window: int | None = Field(default=None, ge=1)
    vision: Literal["off", "on_request", "always"] = "on_request"

    # Learning
    memory: Literal["off", "read_only", "on"] = "on"
    namespace: str = "default"
    belief: Literal["off", "query", "push"] = "push"
    belief_view: Literal["probabilities", "candidates", "seen"] = "probabilities"
    prior: Literal["learned", "paper", "uniform"] = "learned"
    gate: Literal["off", "learned", "paper"] = "learned"

    # Limits
    max_steps: int = Field(default=30, ge=1)
    max_tokens: int | None = Field(default=None, ge=1)
    max_cost: float | None = Field(default=None, gt=0)
    max_seconds: float | None = Field(default=None, gt=0)
    max_page_loads: int | None = Field(default=None, ge=1)
    max_failures: int = Field(default=4, ge=1)
    max_refusals: int = Field(default=5, ge=1)
    max_queries: int = Field(default=10, ge=1)
    loop_check: bool = True

    # Writing
    read_only: bool = False
    dry_run: bool = False

    # The provider
    concurrency: int = Field(default=8, ge=1)
    timeout: float = Field(default=120, gt=0)
    output_cap: int | None = Field(default=None, ge=1)
    output_cap_field: Literal["auto", "max_tokens", "max_completion_tokens"] = "auto"
    extra_body: dict[str, Any] = {}

    # The journal
    screenshots: bool = True

    @field_validator("sources", mode="before")
    @classmethod
    def _split_commas(cls, value: object) -> object:
        return [name.strip() for name in value.split(",") if name.strip()] if isinstance(value, str) else value


_UNAIDED: dict[str, Any] = {"simulate": "never", "memory": "off", "belief": "off", "gate": "off", "verify": False}
_REACTIVE: dict[str, Any] = {**_UNAIDED, "encoder": "separate", "policy": "intentions", "vision": "off"}
_TURN_TAKING: dict[str, Any] = {
    **_UNAIDED,
    "prior": "paper",
    "vision": "off",
    "max_failures": 10,
    "loop_check": False,
    "output_cap": 512,
}

Mode = Literal["adaptive", "paper", "reactive", "instruct", "react", "reflact"]
MODES: dict[str, dict[str, Any]] = {
    "adaptive": {},
    "paper": {
        **_REACTIVE,
        "proposals": 20,
        "candidates": 5,
        "simulate": "always",
        "sources": ("imagination",),
        "critic": "sampled",
        "critic_samples": 20,
        "policy_weight": 0,
        "search": "depth_first",
    },
    "reactive": _REACTIVE,
    "instruct": {**_UNAIDED, "policy": "instruct", "vision": "always"},
    "react": {**_TURN_TAKING, "policy": "react"},
    "reflact": {**_TURN_TAKING, "policy": "reflact"},
}


def resolve_settings(mode: str = "adaptive", overrides: Settings | Mapping[str, Any] | None = None) -> Settings:
    """The mode's preset, changed by the settings that were given explicitly."""
    if mode not in MODES:
        raise SetupError(f"Unknown mode {mode!r}: choose from {', '.join(MODES)}.")
    given = overrides.model_dump(exclude_unset=True) if isinstance(overrides, Settings) else dict(overrides or {})
    for name in given.keys() - Settings.model_fields.keys():
        similar = difflib.get_close_matches(name, Settings.model_fields, n=1)
        hint = f"did you mean {similar[0]!r}?" if similar else f"choose from {', '.join(Settings.model_fields)}."
        raise SetupError(f"Unknown setting {name!r}: {hint}")
    try:
        return Settings.model_validate(MODES[mode] | given)
    except ValidationError as error:
        problem = error.errors()[0]
        raise SetupError(f"Bad value {problem['input']!r} for setting {problem['loc'][0]}: {problem['msg']}.") from None


def sira_home() -> Path:
    """Where runs and memory live."""
    return Path(os.environ.get("SIRA_HOME") or platformdirs.user_data_dir("sira")).expanduser().absolute()
