"""The graph and its builder. They differ from LangGraph's in what is done as a call begins, and as it ends."""
# pyright: reportUnknownMemberType=false

import asyncio
import sys
from collections.abc import AsyncGenerator, AsyncIterator, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from copy import copy
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, cast, overload

from langchain_core.runnables import RunnableConfig, ensure_config
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.errors import GraphInterrupt
from langgraph.graph import StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, StateSnapshot

from ..errors import SetupError
from ..journal.events import Started
from ..runtime.context import Context, completed, context_of, hider, passed_on
from ..runtime.inputs import without_secrets
from ..runtime.logbook import recorded
from ..runtime.parts import Parts
from ..runtime.visit import Visit
from ..state import Input, Output, Scope, State
from ..tools.caller import current_runtime, off_the_loop
from .binding import PLANNING_KEY, TOOL_URL_KEY, VISIT_KEY
from .checkpoints import saver_in, storing_plainly
from .planner import Planner

_END = object()
Graph = CompiledStateGraph[State, Context, Any, Output]


class Builder(StateGraph[State, Context, Any, Output]):
    def __init__(self, parts: Parts, name: str) -> None:
        super().__init__(State, Context, input_schema=Input, output_schema=Output)
        self._parts, self._name = parts, name

    def compile(self, checkpointer: Any = None, *, name: str | None = None, **options: Any) -> "Agent":
        graph = super().compile(checkpointer, name=name or self._name, **options)
        self.compiled = False  # or LangGraph warns of each change that is made for the next compilation
        for key, node in self.nodes.items():
            if isinstance(planner := cast(object, node.runnable), Planner):
                graph.nodes[key].subgraphs = [cast(Any, planner.graph)]
        graph.__class__ = Agent  # StateGraph.compile() cannot be told which class to build
        agent = cast(Agent, graph)
        agent.parts = self._parts
        return agent


class Agent(CompiledStateGraph[State, Context, Any, Output]):
    builder: Builder  # pyright: ignore[reportIncompatibleVariableOverride]

    def __init__(self, *, parts: Parts, **graph: Any) -> None:
        super().__init__(**graph)
        self.parts = parts

    if TYPE_CHECKING:  # LangGraph types every output as a plain dict

        @overload
        def invoke(self, input: Any, config: Any = None, *, version: Literal["v1"] = ..., **options: Any) -> Output: ...
        @overload
        def invoke(self, input: Any, config: Any = None, *, version: Literal["v2"], **options: Any) -> Any: ...
        def invoke(self, *args: Any, **options: Any) -> Any: ...  # pyright: ignore[reportIncompatibleMethodOverride]

        @overload
        async def ainvoke(
            self, input: Any, config: Any = None, *, version: Literal["v1"] = ..., **options: Any
        ) -> Output: ...
        @overload
        async def ainvoke(self, input: Any, config: Any = None, *, version: Literal["v2"], **options: Any) -> Any: ...
        async def ainvoke(self, *args: Any, **options: Any) -> Any: ...  # pyright: ignore[reportIncompatibleMethodOverride]

    def stream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Iterator[Any]:
        graph, config = self._storing_plainly(config)
        input, visit = self._prepare(input, config, options)
        if _goes_on(input, graph, config, visit):
            self._check_resumable(input, graph.get_state(config), options["context"])
        chunks, context = cast(Generator[Any], graph.stream(input, config, **options)), copy_context()
        # On Ctrl-C LangGraph waits for the node at work, so it runs in a thread and this one tells the node to stop.
        thread = ThreadPoolExecutor(1, "sira-graph")
        try:
            while (chunk := thread.submit(context.run, next, chunks, _END).result()) is not _END:
                yield chunk
        except BaseException as error:
            _abandon_unless_paused(visit, error)
            raise
        finally:
            try:
                thread.shutdown()
                context.run(chunks.close)
            finally:
                visit.end()

    async def astream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> AsyncIterator[Any]:
        graph, config = self._storing_plainly(config)
        input, visit = self._prepare(input, config, options)
        if _goes_on(input, graph, config, visit):
            snapshot = await graph.aget_state(config)
            await off_the_loop(partial(self._check_resumable, input, snapshot, options["context"]))
        chunks = graph.astream(input, config, **options)
        try:
            async for chunk in chunks:
                yield chunk
        except BaseException as error:
            _abandon_unless_paused(visit, error)
            await cast(AsyncGenerator[Any], chunks).aclose()
            raise
        finally:
            await asyncio.shield(off_the_loop(visit.end))

    def bulk_update_state(self, config: RunnableConfig, supersteps: Any) -> RunnableConfig:
        graph, config = self._storing_plainly(config)
        return graph.bulk_update_state(config, self._edits(supersteps))

    async def abulk_update_state(self, config: RunnableConfig, supersteps: Any) -> RunnableConfig:
        graph, config = self._storing_plainly(config)
        return await graph.abulk_update_state(config, self._edits(supersteps))

    def _edits(self, supersteps: Any) -> Any:
        vault = self.parts.vault
        return [[(without_secrets(values, vault), *rest) for values, *rest in step] for step in supersteps]

    def _storing_plainly(self, config: RunnableConfig | None) -> tuple[Graph, RunnableConfig]:
        """This graph as LangGraph's own class, and the whole config of a call, which a host may have begun."""
        graph = cast(Graph, copy(self))
        graph.__class__ = CompiledStateGraph
        graph.checkpointer = storing_plainly(self.checkpointer)
        given = {**(self.config or {}).get("configurable", {}), **(config or {}).get("configurable", {})}
        inherited = {} if "thread_id" in given else ensure_config().get("configurable", {})
        options = {key: storing_plainly(value) for key, value in (inherited | given).items()}
        saves = isinstance(self.checkpointer, BaseCheckpointSaver) and current_runtime().execution_info is None
        if saves and options.get("thread_id") in (None, ""):  # a host graph's checkpointer, or none, is used instead
            raise SetupError('With a checkpointer each call needs a thread: pass {"configurable": {"thread_id": ...}}.')
        return graph, {**(config or {}), "configurable": options}

    def _prepare(self, given: Any, config: RunnableConfig, options: dict[str, Any]) -> tuple[Any, Visit]:
        """Puts the visit into the config. The input is checkpointed and traced before any node sees it."""
        host, configurable = current_runtime(), config.setdefault("configurable", {})
        options["context"] = passed_on(options.get("context"))
        vault = hider(context_of(options["context"] or host.context), self.parts.vault)
        if isinstance(given, dict):
            vault.warn_of_short_ones()
        is_embedded = host.execution_info is not None
        is_heard = is_embedded or "custom" in (options.get("stream_mode") or self.stream_mode)
        visit = Visit(self.parts, is_heard=is_heard, is_embedded=is_embedded, tool_url=configurable.get(TOOL_URL_KEY))
        configurable |= {VISIT_KEY: visit, PLANNING_KEY: None, TOOL_URL_KEY: None}
        config["recursion_limit"] = sys.maxsize // 2  # every cycle has its own limit, and a host chain would impose 25
        return without_secrets(given, vault), visit

    def _check_resumable(self, given: Any, snapshot: StateSnapshot, context: object) -> None:
        if not snapshot.values.get("messages") and not snapshot.tasks:
            raise SetupError("There is nothing to resume: this thread has no run, so it is not paused.")
        if given is None:
            return
        if not snapshot.tasks:
            raise SetupError("There is nothing to resume: this thread's run has ended, and is not paused.")
        # LangGraph stores a reply before any node runs, and a secret that this call lacks could not be hidden in it.
        caller, run_id = context_of(context or current_runtime().context), snapshot.values.get("run_id")
        completed(caller, Scope.model_validate(snapshot.values.get("context") or {}))
        events = recorded(run_id, self.store, level=False) if run_id else []
        needed = {name for event in events if isinstance(event, Started) for name in event.secrets}
        if missing := sorted(needed - set(hider(caller, self.parts.vault).offered)):
            raise SetupError(f"Secrets are not stored, and this agent lacks {', '.join(missing)}: give them again.")


def _goes_on(given: Any, graph: Graph, config: RunnableConfig, visit: Visit) -> bool:
    """Whether the caller means to go on with a run, and its state can be looked up."""
    is_resume = isinstance(given, Command) and given.resume is not None and not given.goto
    has_saver = bool(cast(object, graph.checkpointer) or saver_in(config.get("configurable", {})))
    if is_resume and not has_saver:
        raise SetupError("There is nothing to resume: a run can pause only if the agent has a checkpointer.")
    return has_saver and (is_resume or given is None) and not visit.is_embedded


def _abandon_unless_paused(visit: Visit, error: BaseException) -> None:
    if not isinstance(error, GraphInterrupt):  # how a pause reaches a host graph
        visit.abandon()
