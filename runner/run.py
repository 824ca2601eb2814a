"""One run of a job, checkpointed in its folder so that any process can go on with it."""

from collections.abc import Callable, Generator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from langchain_core.runnables import Runnable, RunnableConfig
from langgraph import types
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.store.base import BaseStore

from ..archive import Archive
from ..errors import SetupError
from ..files import write_atomically
from ..formats import loaded
from ..graph.agent import create_sira
from ..graph.compiled import Agent
from ..graph.routes import after_guard
from ..journal.events import Event, Finished
from ..journal.store import JOURNAL_FILE, find_run, new_run_id, read_journal, run_folder
from ..runtime.visit import close_paused
from ..state import Decision, Move, Request, Result
from .addresses import KeptPasswords, concealed, restored
from .checkpoint_file import checkpoints_in
from .database import JOB_FILE, database, fetch_run, shared_store
from .decisions import check_request
from .job import FORMAT_VERSION, Job
from .setup import agent_arguments

_CHECKPOINT_FILE = "checkpoints.sqlite"


class Person:
    """Whoever attends a run. By default nobody does, so a request pauses it."""

    def before_action(self, move: Move) -> None:
        pass

    def decide(self, request: Request) -> Decision | None:
        return None


def run_job(
    job: Job,
    *,
    run_id: str | None = None,
    on_event: Callable[[Event], None] | None = None,
    person: Person | None = None,
    keep_browser: bool = False,
) -> Result:
    """With `keep_browser`, a paused run's browser stays open for `resume_run` in this process."""
    if not job.goal.strip():
        raise SetupError("No goal was given: say what the agent should do.")
    job = restored(job)
    arguments = agent_arguments(job)
    agent = create_sira(**arguments)
    folder = run_folder(run_id or new_run_id())
    redact = arguments["environment"].vault.redact
    data = {key: redact(text) for key, text in job.data.items()}
    job = job.model_copy(update={"version": FORMAT_VERSION, "goal": redact(job.goal), "data": data})
    job, passwords = concealed(job)
    _store_job(job, folder)
    KeptPasswords(folder.name, shared_store()).keep(passwords)
    return _drive(agent, job, folder, None, on_event, person or Person(), keep_browser)


def resume_run(
    run: str | Path,
    decision: Decision | None = None,
    *,
    on_event: Callable[[Event], None] | None = None,
    person: Person | None = None,
    keep_browser: bool = False,
    change: Callable[[Job], Job] | None = None,
) -> Result:
    """Go on with a paused or killed run. The decision answers the request that it paused at, and no later one.

    Once read-only or a dry run, it stays so, whatever the `change`.
    """
    fetch_run(Path(run).name)
    folder = find_run(run)
    events = read_journal(folder)
    if decision and decision.request:
        check_request(events, decision.request)
    for event in events[-1:]:
        if isinstance(event, Finished) and event.result.status != "paused":
            return event.result
    if folder.resolve() != run_folder(folder.name).resolve():
        raise SetupError(f"Set SIRA_HOME to {folder.parent.parent} to resume this run.")
    stored = stored_job(folder)
    if stored is None:
        raise SetupError("This run was started from Python: resume it there, with its checkpointer.")
    job = (change(stored) if change else stored).restrained(stored.restraints)
    job = restored(job, KeptPasswords(folder.name, shared_store()).read())
    agent = create_sira(**agent_arguments(job))
    if job.restraints != stored.restraints:
        _store_job(stored.restrained(job.restraints), folder)
    return _drive(agent, job, run_folder(folder.name), decision, on_event, person or Person(), keep_browser)


def _store_job(job: Job, folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(folder / JOB_FILE, job.model_dump_json(indent=2))
        (folder / JOURNAL_FILE).touch()
    except OSError as error:
        raise SetupError(f"Cannot write to {folder}: {error.strerror}. Set SIRA_HOME to another folder.") from None
    if store := shared_store():
        Archive(store, "runs", folder.name).write(JOB_FILE, job.model_dump_json(indent=2))


def stored_job(folder: Path) -> Job | None:
    path = folder / JOB_FILE
    return loaded(Job, path.read_bytes(), path) if path.exists() else None


def _drive(
    agent: Agent,
    job: Job,
    folder: Path,
    decision: Decision | None,
    on_event: Callable[[Event], None] | None,
    person: Person,
    keep_browser: bool,
) -> Result:
    config: RunnableConfig = {"configurable": {"thread_id": folder.name, "sira_run_id": folder.name}}
    with _persistence(folder) as (agent.checkpointer, agent.store):
        snapshot = agent.get_state(config)
        given: Any = None if snapshot.values.get("messages") else {"messages": job.goal, "data": job.data}
        if decision and snapshot.interrupts:
            given = types.Command(resume=decision.model_dump())
        elif decision and decision.type != "approve":  # going on would do what the person is trying to prevent
            raise SetupError(f"The run {folder.name} was interrupted and awaits no decision: resume it without one.")
        try:
            while True:
                _stream(agent, given, config, on_event, person)
                snapshot = agent.get_state(config)
                result: Result = snapshot.values["result"]
                if not snapshot.interrupts:
                    KeptPasswords(folder.name, shared_store()).forget()
                    return result
                request = Request.model_validate(snapshot.interrupts[0].value)
                if (decision := person.decide(request)) is None:
                    return result.model_copy(update={"request": request})
                given = types.Command(resume=decision.model_dump())
        finally:
            if not keep_browser:
                close_paused(folder.name)


@contextmanager
def _persistence(folder: Path) -> Generator[tuple[BaseCheckpointSaver[Any], BaseStore | None]]:
    """A run stays where it began."""
    path = folder / _CHECKPOINT_FILE
    if not path.exists() and (shared := database()):
        yield shared
        return
    with checkpoints_in(path) as saver:
        yield saver, None


def _stream(
    agent: Runnable[Any, Any],
    given: Any,
    config: RunnableConfig,
    on_event: Callable[[Event], None] | None,
    person: Person,
) -> None:
    chunks: Any = agent.stream(given, config, stream_mode=["updates", *(["custom"] if on_event else [])])
    with closing(chunks):
        for mode, chunk in chunks:
            if mode == "custom" and on_event:
                on_event(chunk)
            elif mode == "updates" and "__metadata__" in chunk:  # stored before a kill, and so plain data
                continue
            elif mode == "updates" and (update := chunk.get("guard")) and _begins_an_action(update):
                person.before_action(update["move"])  # the graph waits until the next chunk is asked for


def _begins_an_action(update: Any) -> bool:
    """A held write goes from the guard to the actor too."""
    return after_guard(update) == "actor" and update["move"].write is None
