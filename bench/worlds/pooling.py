"""Episodes of other models or settings must not be averaged with those that a folder holds."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import SetupError
from ...formats import check_stored_version
from .records import FORMAT_VERSION

CONFIG_FILE = "run_config.json"
_MAY_DIFFER = ("timeout", "concurrency", "screenshots", "output_cap_field")  # between runs into one folder


class Terms(NamedTuple):
    model: str
    settings: dict[str, Any]


def check_folder(folder: Path, config: dict[str, Any], *, override: bool) -> None:
    nearest = next(each for each in (folder, *folder.parents) if each.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise SetupError(f"Cannot write results below {nearest}: choose another --out.")
    now = _terms(config)
    cell = folder if config["cli_args"]["run"] is None else folder.parent
    for run in (cell, *sorted(cell.glob("run[0-9]*"))):  # the summary averages them
        if (earlier := terms_in(run)) and earlier.model != now.model:
            raise SetupError(
                f"{run} was played by {earlier.model}, not {now.model}: give this model a folder with --set tag=NAME."
            )
    if override or not (earlier := terms_in(folder)):
        return
    for name, value in now.settings.items():
        if earlier.settings.get(name, value) != value and name not in _MAY_DIFFER:
            raise SetupError(
                f"{folder} was played with {name}={earlier.settings[name]!r}, not {value!r}: "
                "choose another --out or --run, or replace it with --set override=true."
            )


def terms_in(folder: Path) -> Terms | None:
    path = folder / CONFIG_FILE
    if not path.exists():
        return None
    try:
        check_stored_version(raw := path.read_bytes(), FORMAT_VERSION, path)
        return _terms(json.loads(raw))
    except SetupError:
        raise
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        raise SetupError(f"{path} is damaged: delete it if you know which model and settings played there.") from None


def _terms(config: dict[str, Any]) -> Terms:
    """The paper's own files have no `settings`, and earlier releases' have an unused `max_steps` among them."""
    task = config["exp_config"]
    usual = "per task" if task["benchmark"] == "sciworld" else task["env_config"]["max_steps"]
    # Servers spell one model's name in different cases.
    model = config["agent_config"]["config"]["model_name"].removeprefix("openai:").casefold()
    return Terms(model, {**config.get("settings", {}), "max_steps": config["cli_args"].get("max_steps") or usual})
