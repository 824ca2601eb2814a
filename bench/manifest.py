"""What a run's results depend on. It is kept beside them, and a rerun must match it."""

import hashlib
import json
import platform
from collections.abc import Iterable
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from pydantic import JsonValue

from ..errors import SetupError
from ..files import write_atomically
from ..formats import loaded
from ..models import chat
from ..state import Record
from .experiment import BASELINES, Experiment
from .judge import PROMPTS

MANIFEST_FILE = "manifest.json"
_PACKAGES = (
    "sira-graph",
    "browser-use",
    "langgraph",
    "langchain-openai",
    "onnxruntime",
    "miniwob",
    "django",
    "simplemma",
)


class Conditions(Record):
    """Results may be pooled only when all of this is the same."""

    suite: str
    split: str | None
    data: str | None  # a file's hash, or a folder's path
    model: str
    base_url: str | None
    judge: str | None
    overrides: dict[str, JsonValue]
    warmed_on: list[str]  # the tasks that were halved for warming; none when memory is cold
    yes: bool
    prompts: dict[str, str]
    versions: dict[str, str]

    @property
    def digest(self) -> str:
        """Names the default folder, which a change to sira's own code leaves behind too."""
        return _hash((self.model_dump_json() + _code_hash()).encode())


class Manifest(Record):
    version: int = 1
    conditions: Conditions
    settings: dict[str, dict[str, JsonValue]]  # by mode
    seeds: list[int]
    code: list[str]  # a hash of sira's source, for each state of it that has run here
    machine: str


def conditions_of(experiment: Experiment) -> Conditions:
    data, address = experiment.data, experiment.base_url
    prompts = [*Path(chat.__file__).parent.glob("prompts/**/*.*"), *PROMPTS.glob("*.txt")]
    return Conditions(
        suite=experiment.suite,
        split=experiment.split,
        data=data and (_hash(data.read_bytes()) if data.is_file() else str(data)),
        model=experiment.model,
        base_url=address and address.rpartition("@")[2].partition("?")[0],  # either may hold a key
        judge=experiment.judge,
        overrides={
            name: _hash(json.dumps(value).encode()) if name == "extra_body" else value  # and so may this
            for name, value in sorted(experiment.settings.items())
        },
        warmed_on=[task.id for task in experiment.tasks()] if experiment.warm else [],
        yes=experiment.yes,
        prompts={path.name: _hash(path.read_bytes()) for path in sorted(prompts)},
        versions={"python": platform.python_version(), **dict(_installed(_PACKAGES))},
    )


def record_manifest(experiment: Experiment, conditions: Conditions, folder: Path, *, has_results: bool) -> None:
    """Adds this run's modes and seeds to those of earlier runs in the folder."""
    path = folder / MANIFEST_FILE
    earlier = Manifest(conditions=conditions, settings={}, seeds=[], code=[], machine="")
    if has_results:
        try:
            earlier = loaded(Manifest, path.read_bytes(), path, "choose another --out")
        except OSError:
            raise SetupError(
                f"{folder} holds results, but no readable {MANIFEST_FILE}: choose another --out."
            ) from None
    differing = [name for name, value in conditions if value != getattr(earlier.conditions, name)]
    if differing:
        raise SetupError(f"{folder} holds results with other {' and '.join(differing)}: choose another --out.")
    settings = {
        mode: experiment.settings_of(mode).model_dump(
            mode="json", include={"max_steps"} if mode in BASELINES else None, exclude={"extra_body"}
        )
        for mode in experiment.modes
    }
    manifest = Manifest(
        conditions=conditions,
        settings=earlier.settings | settings,
        seeds=sorted({*earlier.seeds, *experiment.seeds}),
        code=list(dict.fromkeys([*earlier.code, _code_hash()])),
        machine=platform.platform(),
    )
    write_atomically(path, manifest.model_dump_json(indent=2))


def _code_hash() -> str:
    root = Path(__file__).parent.parent
    packages = [marker.parent for marker in root.glob("*/__init__.py")]
    files = [
        *root.glob("*.py"),
        *(path for each in packages for kind in ("py", "js") for path in each.rglob(f"*.{kind}")),
    ]
    return _hash(b"".join(path.read_bytes() for path in sorted(files)))


def _installed(packages: Iterable[str]) -> Iterable[tuple[str, str]]:
    for package in packages:
        with suppress(metadata.PackageNotFoundError):
            yield package, metadata.version(package)


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]
