"""The names on the card of the paper's published trajectories: task configs, environment classes and model configs."""

import re
from typing import Any, NamedTuple

from ...errors import SetupError
from ...settings import Settings
from .conditions import condition_named, permutation

_TASK_CONFIG = re.compile(r"(alfworld|sciworld|babyai)(?:_(react|reflact)(?:_(\w+))?)?")
_SUFFIXES = {"original": "", "regular": "", "wm_walle": "walle_wm", "wm_push_walle_oracle": "wm_push_walle"}
_WORLD_CLASSES = {"alfworld": "AlfWorld", "sciworld": "SciWorld", "babyai": "BabyAI"}
_CLASS_PREFIXES = {  # by folder
    **dict.fromkeys(("original", "regular"), ""),
    **dict.fromkeys(("wm", "wm_push"), "WM"),
    **dict.fromkeys(("wm_walle", "wm_push_walle"), "WalleWM"),
    **dict.fromkeys(("walle_oracle_wm", "wm_push_walle_oracle"), "WalleWMOracle"),
    "walle": "Walle",
    "walle_oracle": "WalleOracle",
    "wm_det": "DeterministicWM",
    "wm_no_prob": "NoProbWM",
}


class ModelConfig(NamedTuple):
    model: str
    tag: str
    server: str
    output_cap: int = 512
    extra_body: dict[str, Any] | None = None


MODEL_CONFIGS = {
    "react_llama8b": ModelConfig("meta-llama/Llama-3.1-8B-Instruct", "Llama-3.1-8B-Instruct", "your vLLM server"),
    "openrouter_llama8b": ModelConfig("meta-llama/llama-3.1-8b-instruct", "Llama-3.1-8B-Instruct", "OpenRouter"),
    "qwen3_14b": ModelConfig(
        "Qwen/Qwen3-14B",
        "Qwen3-14B",
        "your vLLM server",
        extra_body={"chat_template_kwargs": {"enable_thinking": False}},
    ),
    "openrouter_qwen3_14b": ModelConfig(
        "qwen/qwen3-14b",
        "Qwen3-14B",
        "OpenRouter",
        extra_body={
            "reasoning": {"enabled": False, "effort": "none"},
            "enable_thinking": False,
            "provider": {"order": ["alibaba"], "allow_fallbacks": False, "require_parameters": True},
        },
    ),
    "litellm_claude_sonnet": ModelConfig("aws/claude-sonnet-4-6", "claude-sonnet-4-6", "your LiteLLM proxy", 1024),
}


def mode_and_condition(name: str, world: str, mode: str | None) -> tuple[str | None, str]:
    """From a condition's name, or from a task config's, which says the agent too."""
    if not (match := _TASK_CONFIG.fullmatch(name)):
        return mode, condition_named(name)
    agent = match[2] or "react"
    if match[1] != world or mode not in (None, agent):
        raise SetupError(f"{name} is {agent} on {match[1]}: run `sira bench {match[1]}` with it, and no other --mode.")
    return agent, condition_named(match[3] or "original")


def task_config(world: str, mode: str, settings: Settings) -> str:
    folder = permutation(world, settings)
    name = "_".join(filter(None, [world, mode, _SUFFIXES.get(folder, folder)]))
    return "alfworld" if name == "alfworld_react" else name


def task_class(world: str) -> str:
    return f"{_WORLD_CLASSES[world]}Task"


def env_class(world: str, settings: Settings) -> str | None:
    """None for a condition that the paper does not have."""
    prefix = _CLASS_PREFIXES.get(permutation(world, settings))
    return None if prefix is None else f"{prefix}{_WORLD_CLASSES[world]}Env"
