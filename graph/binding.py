"""Gives each node its live run, and turns a named failure into an ending."""

from collections.abc import Callable, Generator
from contextlib import contextmanager
from contextvars import copy_context
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.config import get_stream_writer

from ..errors import BudgetSpent, ModelError, SessionLost, SetupError, SiraError, UnusableReply
from ..journal.events import Started
from ..journal.store import new_run_id
from ..nodes.begin import begin, task_of
from ..nodes.finish import finish
from ..runtime.run import Run
from ..runtime.visit import Visit
from ..state import Ending, Outcome, State

VISIT_KEY = "__sira_visit"  # LangGraph leaves keys with two underscores out of traces and checkpoints
_CHECKPOINTER_KEY = "__pregel_checkpointer"
_OUTCOMES: dict[type[SiraError], Outcome] = {  # the most specific first
    BudgetSpent: "budget",
    UnusableReply: "unusable_reply",
    ModelError: "model_error",
    SessionLost: "session_lost",
    SiraError: "setup_error",
}


def bind(node: Callable[[Any, Run], Any], *, nested: bool = False) -> Callable[..., Any]:
    """Once the run has an ending, nodes pass until a router reaches `finish`. A checkpoint lacks the belief."""

    def bound(state: Any, config: RunnableConfig) -> Any:
        if state.get("ending"):
            return {}
        with _working_on(state["run_id"], config, nested=nested) as run:
            try:
                return node({"belief": run.history.belief, **state}, run)
            except SiraError as error:
                if isinstance(error, SetupError) and run.history.was_resumed:
                    raise  # a site that is down or a missing key must not cost a run that has work behind it
                outcome = _OUTCOMES[next(kind for kind in _OUTCOMES if isinstance(error, kind))]
                return {"ending": Ending(outcome=outcome, reason=run.parts.vault.redact(str(error)))}

    return bound


def bound_begin(state: State, config: RunnableConfig) -> State:
    options = config.get("configurable", {})
    run_id = str(options.get("sira_run_id") or new_run_id())
    with _working_on(run_id, config, started=task_of(state, options[VISIT_KEY].parts, run_id)) as run:
        return begin(state, run)


def bound_finish(state: State, config: RunnableConfig) -> State:
    with _working_on(state.get("run_id", ""), config) as run:
        return finish({"belief": run.history.belief, **state}, run)


@contextmanager
def _working_on(
    run_id: str, config: RunnableConfig, *, started: Started | None = None, nested: bool = False
) -> Generator[Run]:
    options = config.get("configurable", {})
    visit: Visit = options[VISIT_KEY]
    with visit.busy:
        run = visit.run(run_id, started)
        if not nested:  # the planner writes through the agent's stream, so that it is heard without `subgraphs=True`
            context, write = copy_context(), get_stream_writer()
            run.listener = lambda event: context.copy().run(write, event)
            run.resumable = bool(options.get(_CHECKPOINTER_KEY))
        while visit.opening_events:
            run.emit(visit.opening_events.pop())
        yield run
