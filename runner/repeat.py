"""Replay, from Python and as a job."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..errors import SetupError
from ..graph.agent import create_sira
from ..journal.store import find_run
from ..models.choice import reasoner_for
from ..state import Result
from ..tools.environment import Environment
from .addresses import restored
from .job import Job
from .replay.reasoner import Replayer
from .replay.script import load_script
from .run import stored_job
from .setup import agent_arguments

_EXTRA_STEPS = 30


def replay(
    run: str | Path,
    model: Any = None,
    environment: Environment | None = None,
    *,
    data: Mapping[str, str] | None = None,
    **options: Any,
) -> Result:
    """Repeat a solved run with no model request. The model is asked only if the replay has to hand over.

    `run` is a run's id or folder, and `options` are keywords of `create_sira`, such as `approve`.
    """
    if "checkpointer" in options:
        raise SetupError("replay() takes no checkpointer: decide with `approve`, or use `sira replay`.")
    job = replay_job(run, data or {})
    if environment is None:
        environment = agent_arguments(restored(job))["environment"]
    replayer = Replayer(load_script(Path(job.replay_of or ""), job.data), lambda: reasoner_for(model))
    options.setdefault("settings", job.settings)
    agent = create_sira(replayer, environment, **options)
    return agent.invoke({"messages": job.goal, "data": job.data})["result"]  # pyright: ignore[reportUnknownMemberType]


def replay_job(run: str | Path, data: Mapping[str, str]) -> Job:
    """The run's own job with the new data. Consent is not carried over."""
    folder = find_run(run)
    script = load_script(folder, data)
    job = stored_job(folder) or Job(goal=script.task.goal, url=script.start_url, secrets=script.task.secrets)
    changes = {
        "goal": script.task.goal,
        "data": script.task.data,
        "settings": {"max_steps": len(script.calls) + _EXTRA_STEPS, **job.settings},
        "replay_of": str(folder),
        "yes": False,
    }
    return job.model_copy(update=changes)
