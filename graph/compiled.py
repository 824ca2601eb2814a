"""The compiled graph. It differs from LangGraph's only in closing the browser when a call ends, however it ends."""
# pyright: reportUnknownMemberType=false

import asyncio
import sys
from collections.abc import AsyncGenerator, AsyncIterator, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any, cast

from langchain_core.messages import convert_to_messages
from langchain_core.runnables import RunnableConfig
from langgraph.errors import GraphInterrupt
from langgraph.graph.state import CompiledStateGraph

from ..runtime.parts import Parts
from ..runtime.visit import Visit
from .binding import VISIT_KEY

_END = object()


class Agent(CompiledStateGraph[Any, None, Any, Any]):
    def __init__(self, *, parts: Parts, **graph: Any) -> None:
        super().__init__(**graph)
        self.parts = parts

    @classmethod
    def of(cls, graph: CompiledStateGraph[Any, None, Any, Any], parts: Parts) -> "Agent":
        graph.__class__ = cls  # StateGraph.compile() cannot be told which class to build
        agent = cast(Agent, graph)
        agent.parts = parts
        return agent

    def stream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Iterator[Any]:
        visit, context = Visit(self.parts), copy_context()
        chunks = cast(
            Generator[Any], super().stream(self._without_secrets(input), _with_visit(config, visit), **options)
        )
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
        visit = Visit(self.parts)
        chunks = super().astream(self._without_secrets(input), _with_visit(config, visit), **options)
        try:
            async for chunk in chunks:
                yield chunk
        except BaseException as error:
            _abandon_unless_paused(visit, error)
            await cast(AsyncGenerator[Any], chunks).aclose()
            raise
        finally:
            await asyncio.shield(asyncio.to_thread(visit.end))

    def _without_secrets(self, given: Any) -> Any:
        """Input is checkpointed and traced before any node sees it."""
        vault = self.parts.vault
        if not vault.names or not isinstance(given, dict):
            return given
        clean = dict(cast(dict[str, Any], given))
        messages = clean.get("messages", [])
        clean["messages"] = [
            message.model_copy(update={"content": text})
            if (text := vault.redact(message.text)) != message.text
            else message
            for message in convert_to_messages(cast(list[Any], messages) if isinstance(messages, list) else [messages])
        ]
        if isinstance(data := clean.get("data"), dict):
            clean["data"] = {key: vault.redact(str(value)) for key, value in cast(dict[str, Any], data).items()}
        return clean


def _abandon_unless_paused(visit: Visit, error: BaseException) -> None:
    if not isinstance(error, GraphInterrupt):  # how a pause reaches a host graph
        visit.abandon()


def _with_visit(config: RunnableConfig | None, visit: Visit) -> RunnableConfig:
    config = config or {}
    # Every cycle has its own limit, and a host chain would impose 25.
    return {
        **config,
        "recursion_limit": sys.maxsize // 2,
        "configurable": {**config.get("configurable", {}), VISIT_KEY: visit},
    }
