"""run_config.json and the labels in metrics.json, in the paper's fields."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast
from urllib.parse import urlsplit

from ...models.choice import EMBEDDED
from ...tools.text.sciworld.engine import simplifications
from .card import env_class, task_class, task_config
from .catalogue import BUDGETS
from .conditions import Choices, permutation, uses_oracle
from .play import Contender
from .records import FORMAT_VERSION, Played, Sampling

REDACTED = "***REDACTED***"
_SECRET_NAME = re.compile(r"key|secret|password|authorization|credential|token$", re.IGNORECASE)


@dataclass(frozen=True)
class Assignment:
    """What the user asked for."""

    world: str
    out: Path
    data: Path | None
    split: str  # unseen or seen
    run: int | None
    limit: int | None
    model: str
    model_config: str | None  # the card's name for it, if that was given
    base_url: str | None
    choices: Choices

    @property
    def split_folder(self) -> str:
        return f"{self.split}_zipf" if self.choices.placement == "zipf" else self.split

    @property
    def model_folder(self) -> str:
        name = self.choices.tag or self.model.removeprefix("openai:").rstrip("/").rpartition("/")[2]
        return re.sub(r"[^\w.+-]|^\.", "_", name) or "model"


def _sampling(contender: Contender, episodes: Sequence[Played]) -> Sampling:
    """As it was sent, for a model may take less than the settings ask. Where no episode says, as they ask."""
    settings = contender.settings
    asked = Sampling(temperature=0.0 if settings.proposals == 1 else 1.0, max_completion_tokens=settings.output_cap)
    return next((each.ending.sampling for each in reversed(episodes) if each.ending.sampling), asked)


def labels(assignment: Assignment, contender: Contender, episodes: Sequence[Played]) -> dict[str, Any]:
    world, settings = assignment.world, contender.settings
    folder = permutation(world, settings)
    has_example = world != "babyai" and settings.policy in ("react", "reflact") and assignment.model != EMBEDDED
    return {
        "method": f"{contender.mode}_{folder}",
        "model": assignment.model_folder,
        "split": assignment.split_folder,
        "max_steps": settings.max_steps if contender.own_budget else BUDGETS[world],
        "temperature": _sampling(contender, episodes).temperature,
        "debug": False,
        "icl_path": f"sira.tools.text.{world}.manual" if has_example else None,
        "icl_format": "first" if has_example else None,
        "simplification": simplifications("") if world == "sciworld" else None,
        "agent": contender.mode,
        "permutation": folder,
        "families": assignment.choices.families or None,
        "oracle": uses_oracle(world, settings),
        "version": FORMAT_VERSION,
    }


def run_config(assignment: Assignment, contender: Contender, episodes: Sequence[Played] = ()) -> dict[str, Any]:
    world, settings, choices, label = (
        assignment.world,
        contender.settings,
        assignment.choices,
        labels(assignment, contender, episodes),
    )
    endpoint = {"api_base": _without_credentials(assignment.base_url), "api_key": os.environ.get("OPENAI_API_KEY")}
    config = {
        "version": FORMAT_VERSION,
        "output_path": str(contender.folder),
        "split": assignment.split_folder,
        "exp_config": {
            "benchmark": world,
            "agent": contender.mode,
            "permutation": label["permutation"],
            "task": {"task_class": task_class(world), "filepath": assignment.data and str(assignment.data)},
            "env_config": {
                "env_class": env_class(world, settings),
                "instruction_path": f"sira.tools.text.{world}",
                **{name: label[name] for name in ("max_steps", "icl_path", "icl_format", "simplification", "oracle")},
                "walle_max_retries": settings.max_refusals,
                "push_mode": "belief" if settings.belief == "push" else "none",
                "placement": choices.placement,
                "num_dists": 0 if world == "babyai" else None,
                "prompt_max_obs": settings.turn_window,
                "prompt_compact_walle": settings.turn_window is not None,
            },
        },
        "agent_config": {
            "agent_class": "embedded" if assignment.model == EMBEDDED else "OpenAIAgent",
            "config": {
                **endpoint,
                "model_name": assignment.model,
                "model_tag": choices.tag,
                **_sampling(contender, episodes).model_dump(),
                "extra_body": settings.extra_body,
            },
        },
        "cli_args": {
            **dict.fromkeys(("exp_path", "agent_path")),
            **endpoint,
            "exp_config": task_config(world, contender.mode, settings),
            "agent_config": assignment.model_config,
            "method": label["method"],
            "split": "test" if assignment.split == "unseen" else "dev",
            "run": assignment.run,
            "part_num": 1,
            "part_idx": -1,
            "model_name": assignment.model,
            "max_steps": settings.max_steps if contender.own_budget else None,
            "debug": False,
            "debug_n": assignment.limit,
            "override": choices.override,
            "families": label["families"],
            "output_dir": str(assignment.out),
            "placement": choices.placement,
        },
        "settings": settings.model_dump(mode="json") | {"max_steps": label["max_steps"]},
    }
    return _redacted(config)


def _redacted(value: Any, name: str = "") -> Any:
    if value is not None and _SECRET_NAME.search(name):
        return REDACTED
    if isinstance(value, Mapping):
        return {key: _redacted(part, str(key)) for key, part in cast(Mapping[Any, Any], value).items()}
    return [_redacted(part) for part in cast(list[Any], value)] if isinstance(value, list) else value


def _without_credentials(url: str | None) -> str | None:
    if url is None:
        return None
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query=parts.query and REDACTED).geturl()
